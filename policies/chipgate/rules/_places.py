"""Where a problem points, and what to write there."""

from __future__ import annotations

from chipgate.documents.node import NOWHERE, Node, Value
from chipgate.fixes import Edit, Fix
from chipgate.rules.rule import Label
from chipgate.subjects.subject import Subject


def place(value: Value[object], subject: Subject) -> Node:
    """A value that the target supplies has no place, so its subject stands in."""
    return subject.at if value.at is NOWHERE else value.at


def other_side(value: Value[object], text: str, at: Node = NOWHERE) -> tuple[Label, ...]:
    """A label on the other side of a mismatch, if that is written anywhere but `at`."""
    return (Label(value.at, text),) if value.given and value.at not in (NOWHERE, at) else ()


def replacing(at: Node, replacement: str | int) -> Fix:
    return Fix(f"write {replacement}", (Edit(at, replacement),))
