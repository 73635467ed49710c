"""The errors that callers are meant to catch, and the hint that most of them share."""

from collections.abc import Iterable


class ChipgateError(Exception):
    """Bad usage, a bad policy or a missing path. The message names the cause and is fit to print."""


class PolicyError(ChipgateError):
    """A policy file, or a plugin that it lists, cannot be used."""


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` most likely misspells."""
    from difflib import get_close_matches

    matches = get_close_matches(name[:100], list(known), n=1)
    return matches[0] if matches else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    match = nearest(name, known)
    return f"; did you mean {match}?" if match else ""
