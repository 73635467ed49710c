"""The GKE version that a cluster module asks for."""

from __future__ import annotations

import re

from chipgate.readers.terraform.term import Term
from chipgate.readers.toolkit.blueprint import Module

# `version_prefix` is compared as plain text and the newest match wins, so one that stops inside a number reaches
# further than it seems to: 1.3 takes in 1.39, and 1.34.1 takes in 1.34.12. The group is what all matches share.
_ANY_MINOR = re.compile(r"1(?:\.\d?)?", re.ASCII)
_UNFINISHED = re.compile(r"(1\.\d\d\.)1|(1\.\d\d\.\d\d?)-(?:g|gk|gke|gke\.\d{0,6})?", re.ASCII)


def cluster_version(cluster: Module) -> Term:
    """The default prefix is unknown: it differs between releases of gcluster, and a blueprint names none."""
    exact = cluster["min_master_version"]
    if not exact.absent and (cluster.embedded or exact.at.present):
        return exact
    prefix = cluster["version_prefix"]
    if type(prefix.data) is not str:
        return Term.unknown_at(prefix.at) if prefix.absent else prefix
    if _ANY_MINOR.fullmatch(prefix.data):
        return Term.unknown_at(prefix.at)
    shared = _UNFINISHED.fullmatch(prefix.data)
    return Term(shared[1] or shared[2], "derived", prefix.at) if shared else prefix
