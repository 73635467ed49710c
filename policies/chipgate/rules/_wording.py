"""Phrases and labels that the rules share."""

from collections.abc import Iterable

from chipgate.documents.node import NOWHERE, Node, Value
from chipgate.rules.rule import Label


def listed(choices: Iterable[object]) -> str:
    """`1, 2 or 4`"""
    *others, last = map(str, choices)
    return f"{', '.join(others)} or {last}" if others else last


def gpu_count(count: object) -> str:
    return "1 GPU" if count == 1 else f"{count} GPUs"


def other_side(value: Value[object], text: str, at: Node) -> tuple[Label, ...]:
    """A label on `value`, unless it has no place of its own."""
    return () if value.at is NOWHERE or value.at is at else (Label(value.at, text),)


def doubted(message: str, doubt: str | None) -> str:
    return f"{message}; {doubt}" if doubt else message


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
