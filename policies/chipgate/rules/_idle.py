"""Tells a container that only looks at its GPUs, or waits, from one that computes on them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from chipgate.documents.node import Value
from chipgate.subjects.workload import Container

_LOOKING = "nvidia-smi"
_WAITING = frozenset(
    ("sleep", "tail", "echo", "true", ":", "wait", "trap", "set", "date", "hostname", "ls", "cat", "grep")
)
_KEYWORDS = frozenset(("while", "until", "do", "done", "exec", "watch", "-n"))
_SHELLS = frozenset(("sh", "bash", "ash", "dash", "zsh"))
_LONGEST = 2000  # nothing that only waits needs more text


def only_looks(container: Container) -> bool:
    """Whether it runs `nvidia-smi`, which needs no CUDA, and nothing else of note."""
    programs = _programs(container)
    return _LOOKING in programs and programs - {_LOOKING} <= _WAITING


def is_idle(container: Container) -> bool:
    programs = _programs(container)
    return bool(programs) and programs - {_LOOKING} <= _WAITING


def _programs(container: Container) -> set[str]:
    words = container.command
    if not words or sum(len(word.value or "") for word in words) > _LONGEST:
        return set()
    first = (words[0].value or "").rpartition("/")[2]
    if first in _SHELLS:
        return set(_in_scripts([word for word in words[1:] if not (word.value or "").startswith("-")]))
    # One word is a program with its arguments behind it, unless the words are the lines of a script.
    lines = [word for word in words[1:] if " " in (word.value or "")]
    return set(_in_scripts([words[0], *lines]))


def _in_scripts(scripts: Sequence[Value[str]]) -> Iterator[str]:
    from chipgate.rules._shell_words import simple_commands

    for script in scripts:
        if script.value is None:
            yield ""
        for command in simple_commands(script):
            texts = (word.value or "" for word in command)
            if program := next((text for text in texts if text not in _KEYWORDS and not text.isdecimal()), None):
                yield program.rpartition("/")[2]
