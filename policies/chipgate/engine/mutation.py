"""The safe fixes for one object, as the mutating webhook applies them."""

from __future__ import annotations

from typing import Any

from chipgate.engine.checker import Checker
from chipgate.fixes import Fix, compatible, fixed

# One fix can reveal the next: a machine type gives the accelerator, which gives the topology.
MOST_ROUNDS = 6


def safe_fixes(checker: Checker, obj: Any, namespace: str | None = None) -> list[Fix]:
    """In the order in which to apply them. After the last, there is nothing left to add."""
    applied: list[Fix] = []
    for _ in range(MOST_ROUNDS):
        findings = checker.check_object(obj, namespace).findings
        fixes = compatible(finding.fix for finding in findings if finding.fix and finding.fix.safe)
        if not fixes:
            break
        obj = fixed(obj, *fixes)
        applied += fixes
    return applied
