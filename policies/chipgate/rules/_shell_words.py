"""Just enough shell to find the programs that a container starts. Nothing is expanded or run."""

from __future__ import annotations

import re
from collections.abc import Iterator

from chipgate.documents.node import Value

_TOKEN = re.compile(
    r"""\\\r?\n|\#[^\n]*+|\d?[<>]&[\d-]?|(?P<end>[;&|\n()])"""
    r"""|(?P<word>(?:\$\([^()]*+\)|[^\s;&|()'"\\]|\\[^\r\n]|'[^']*+'|"(?:[^"\\]|\\.)*+")++)""",
    re.DOTALL,
)
_QUOTES = str.maketrans("", "", "'\"")
_BRANCHING = re.compile(r"(?:^|[;&|\n(])[ \t]*+(?:if|case|function)\s|\|\||<<|\(\)|\{\{-?\s*+(?:if|else)\b|\{%")


def simple_commands(script: Value[str]) -> Iterator[list[Value[str]]]:
    """The words of each command in a script, without their quotes. All of them keep the script's place."""
    words: list[Value[str]] = []
    for token in _TOKEN.finditer(script.value or ""):
        if token["word"]:
            words.append(Value(token["word"].translate(_QUOTES), script.state, script.at))
        elif token["end"] and words:
            yield words
            words = []
    if words:
        yield words


def branches(script: str) -> bool:
    """Whether some of a script's commands may never run."""
    return _BRANCHING.search(script) is not None
