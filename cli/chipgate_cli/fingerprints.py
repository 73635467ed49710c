"""A name for a finding that survives moved lines and reworded messages."""

import hashlib
import json

from chipgate.report import Finding


def fingerprint(finding: Finding) -> str:
    """Baselines and code scanning store this, so what goes into it must not change."""
    return hashlib.sha256(json.dumps([finding.subject, *finding.identity]).encode()).hexdigest()[:20]
