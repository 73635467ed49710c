"""Colour, progress and messages. Users' text never reaches a terminal with its control characters."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator, Sequence
from typing import TextIO

_CODES = {"error": "1;31", "warning": "1;33", "info": "1;36", "frame": "1;34", "help": "1;32", "bold": "1", "dim": "2"}
_PROGRESS_AFTER_SECONDS = 0.5


def printable(text: str) -> str:
    """Line breaks, escape sequences and direction overrides are spelled out rather than obeyed."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


class Paint:
    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled

    def __call__(self, style: str, text: str) -> str:
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self._enabled else text


def complain(message: str, kind: str = "error") -> None:
    prefix = Paint(wants_colour(sys.stderr))(kind, f"{kind}:")
    for line in message.split("\n"):
        print(f"chipgate: {prefix} {printable(line)}", file=sys.stderr)


def with_progress(paths: Sequence[str]) -> Iterator[str]:
    """Shows a bar once a run turns out to be long, and only on a terminal."""
    remaining = iter(paths)
    if not sys.stderr.isatty():
        yield from remaining
        return
    started, done = time.monotonic(), 0
    while time.monotonic() - started < _PROGRESS_AFTER_SECONDS and done < len(paths):
        yield next(remaining)
        done += 1
    if done < len(paths):
        from rich.console import Console
        from rich.progress import track

        console = Console(stderr=True)
        yield from track(remaining, "Reading", total=len(paths), completed=done, console=console, transient=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
