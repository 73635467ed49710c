"""From what each rule said about each alternative to one verdict on the subject."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from chipgate.documents.node import Node
from chipgate.rules.rule import Problem, Rule, Severity, Undecided

DISTANT = "if the object of that name in another folder is the one meant"


class Said(Struct, frozen=True):
    """One outcome of one rule. An undecided one has no severity."""

    rule: Rule
    outcome: Problem | Undecided
    severity: Severity | None = None

    @property
    def key(self) -> tuple[object, ...]:
        outcome = self.outcome
        text = outcome.message if isinstance(outcome, Problem) else outcome.reason
        return self.rule.id, outcome.at.document.original, outcome.at.route, text

    def without_denial(self, reason: str) -> Said:
        if self.severity != "error" or not isinstance(self.outcome, Problem):
            return self
        return Said(self.rule, replace(self.outcome, message=f"{self.outcome.message} ({reason})"), "warning")


def without_echoes(said: list[Said]) -> list[Said]:
    """One mistake is reported once: drops what a rule said if one that it defers to has already denied."""
    denied = {entry.rule.id for entry in said if entry.severity == "error"}
    return [entry for entry in said if denied.isdisjoint(entry.rule.quiet_after)] if denied else said


def across_alternatives(
    near: Sequence[list[Said]], distant: Sequence[list[Said]], filtered: Collection[Node]
) -> list[Said]:
    """An error stands only if no alternative survives. One that all of them share says nothing about which do.

    Any other becomes a warning, unless it is about a `filtered` reference, whose unsuitable machines are never tried.
    """
    errors = [{entry.key for entry in said if entry.severity == "error"} for said in near]
    shared = set.intersection(*errors)
    survivor = any(found == shared for found in errors)
    verdict: dict[object, Said] = {}
    for said in near:
        for entry in said:
            spared = survivor and entry.key not in shared and not entry.rule.any_alternative
            if not (spared and entry.severity == "error" and entry.outcome.at in filtered):
                verdict.setdefault(entry.key, entry.without_denial("another alternative can run") if spared else entry)
    for said in distant:
        for entry in said:
            verdict.setdefault(entry.key, entry.without_denial(DISTANT))
    return list(verdict.values())
