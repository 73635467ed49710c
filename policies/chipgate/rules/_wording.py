"""Phrases that the rules share."""

from collections.abc import Iterable


def listed(choices: Iterable[object], conjunction: str = "or") -> str:
    """`1, 2 or 4`"""
    *others, last = map(str, choices)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def doubted(message: str, doubt: str | None) -> str:
    return f"{message}; {doubt}" if doubt else message


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
