"""Runs tree-sitter, except on the odd text for which its recovery from errors takes quadratic time or memory."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_LONGEST_PIPELINE = 1000
_CHUNK = 256
_CHARACTERS_PER_READ = 4  # real scripts need one read for a hundred; a long run of stray brackets needs far more
_NOT_PLAIN = re.compile(r"[^\t\n -~]")
_CONTINUED_LINE = re.compile(r"(?:[^\n|\\]++|\|\s*+|\\.?)++", re.DOTALL)


def syntax_tree(text: str) -> Node | None:
    from tree_sitter import Parser

    if text.count("|") > _LONGEST_PIPELINE and any(
        line.count("|") > _LONGEST_PIPELINE for line in _CONTINUED_LINE.findall(text)
    ):
        return None
    # One byte for each character, so that the parser's offsets are ours.
    raw = _NOT_PLAIN.sub("_", text).encode("ascii") + b"\n"
    reads_left = len(raw) // _CHARACTERS_PER_READ + 1000

    def read(offset: int, _point: object) -> bytes:
        nonlocal reads_left
        reads_left -= 1
        return raw[offset : offset + _CHUNK] if reads_left > 0 else b""

    tree = Parser(_bash()).parse(read)
    return tree.root_node if reads_left > 0 else None


@cache
def _bash() -> Language:
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())
