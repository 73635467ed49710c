"""Names of known hardware that were pasted with a character which is hard to see."""

from __future__ import annotations

from collections.abc import Callable

from chipgate.documents.node import Node
from chipgate.rules.rule import Problem
from chipgate.values.names import stray_character, without_strays


def spoiled_name(name: str, at: Node, known: Callable[[str], object]) -> Problem | None:
    """Unlike other names that the catalog lacks, this one cannot be new hardware."""
    stray = stray_character(name)
    if stray is None or not known(meant := without_strays(name)):
        return None
    return Problem(f"the name {meant} is written with {stray}, so it matches nothing", at, help=f"write {meant}")
