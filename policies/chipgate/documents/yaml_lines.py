"""A short cut for the commonest YAML: a block mapping in which every line can be understood alone.

Manifests repeat the same lines, so each distinct line is worked out once, which is several times faster than taking
libyaml's events, and spares the import of PyYAML. On anything else, valid or not, it gives up and libyaml decides.
"""

from __future__ import annotations

import re
from functools import lru_cache
from sys import intern
from typing import Any

from chipgate.documents.scalars import plain_value
from chipgate.documents.unreadable import UnreadableError

# These two keep all that is read here well inside the limit on depth.
_DEEPEST_COLUMN = 60
_MOST_BRACKETS = 50

_LINE = re.compile(r"( *+)(- ++)?(?:([A-Za-z0-9_][A-Za-z0-9_./-]{0,200}+):(?: ++|$))?")
_QUOTED = re.compile(r'"([^"\\]*+)"|\'([^\']*+)\'')
_FLAT = re.compile(r"(?:\[([^][{}#]*+)\]|\{([^][{}#]*+)\})(?: ++#.*)?")  # a flow collection with none inside it
_FLAT_ENTRY = re.compile(r' *+(?:([\w./-]{1,200}+): ++)?(?:"([\w ./-]*+)"|(\w[\w./-]*+(?: [\w./-]++)*+)) *+', re.ASCII)
_INDICATORS = "-?:,[]{}#&*!|>'\"%@`"

# What a line's value needs besides being stored.
_NOTHING, _OPENS, _COPY, _LITERAL, _GIVE_UP = range(5)

# The level of the collection that the line adds to, that of a mapping which it starts after a dash (or 0), its key, its
# value, and what that needs. A level is twice the column, plus one for a list, which may stand right below its key.
_Line = tuple[int, int, str | None, Any, int]
_OTHER: _Line = (0, 0, "", None, _GIVE_UP)


def load_by_lines(text: str) -> dict[str, Any] | None:
    """What `load_yaml` would give, or None if `text` needs a real parser."""
    lines = (text.replace("\r\n", "\n") if "\r" in text else text).split("\n")
    if lines[0] == "---":
        lines[0] = ""
    root: dict[str, Any] = {}
    top: Any = root
    top_level, open_key = 0, None
    stack: list[tuple[int, Any]] = []
    for number, line in enumerate(map(_understood, lines)):
        if line is None:
            continue
        level, item_level, key, value, needs = line
        if level > top_level and open_key is not None:
            stack.append((top_level, top))
            top[open_key] = top = [] if level & 1 else {}
            top_level = level
        while level < top_level:
            top_level, top = stack.pop()
        if level != top_level:
            return None
        if item_level:
            stack.append((top_level, top))
            top.append(top := {})
            top_level = item_level
        open_key = key if needs == _OPENS else None
        if needs == _COPY:
            value = _copied(value)
        elif needs >= _LITERAL:
            literal = _literal(lines, number + 1, top_level // 2, value) if needs == _LITERAL else None
            if literal is None:
                return None
            value, count = literal
            lines[number + 1 : number + 1 + count] = [""] * count  # so that the loop passes over them
        if key is None:
            top.append(value)
        else:
            top[key] = value
    return root or None


@lru_cache(maxsize=8192)
def _understood(line: str) -> _Line | None:
    """None for a blank line or a comment."""
    start = _LINE.match(line)
    if start is None or not line.isprintable():
        return _OTHER
    indent, dash, key = start.groups("")
    rest = line[start.end() :].rstrip(" ")
    is_empty = not rest or rest[0] == "#"
    if not key and (is_empty or not dash):
        return None if is_empty and not dash else _OTHER
    column = len(indent) + len(dash)
    if column > _DEEPEST_COLUMN:
        return _OTHER
    try:
        value, needs = (None, _OPENS) if is_empty else _value(rest)
    except (UnreadableError, OverflowError):
        return _OTHER
    return 2 * len(indent) + bool(dash), 2 * column if dash and key else 0, intern(key) or None, value, needs


def _value(text: str) -> tuple[Any, int]:
    if text[0] not in _INDICATORS or (text[0] == "-" and text[1:2] not in " "):
        text = text.partition(" #")[0].rstrip(" ")
        return (None, _GIVE_UP) if ": " in text or text[-1] == ":" else (plain_value(text), _NOTHING)
    if quoted := _QUOTED.fullmatch(text):
        return quoted[1] or quoted[2] or "", _NOTHING
    if text in ("|", "|-"):
        return text, _LITERAL
    if (flat := _FLAT.fullmatch(text)) and (collection := _flat_collection(flat[1], flat[2])) is not None:
        return collection, _COPY
    if text[0] in "[{'\"" and "*" not in text and text.count("[") + text.count("{") <= _MOST_BRACKETS:
        from chipgate.documents.yaml_data import load_yaml

        return load_yaml(f"key: {text}")["key"], _COPY
    return None, _GIVE_UP


def _flat_collection(listed: str | None, mapped: str | None) -> list[Any] | dict[str, Any] | None:
    """From what stands between the brackets or the braces. None unless every entry is a simple word or string."""
    inside = listed or mapped
    entries = []
    for entry in map(_FLAT_ENTRY.fullmatch, inside.split(",") if inside else ()):
        if entry is None or (entry[1] is None) != (mapped is None):
            return None
        entries.append((entry[1], plain_value(entry[3]) if entry[3] else entry[2]))
    return [value for _, value in entries] if mapped is None else dict(entries)


def _copied(value: Any) -> Any:
    if type(value) is list:
        return [_copied(element) for element in value]
    return {key: _copied(entry) for key, entry in value.items()} if type(value) is dict else value


def _literal(lines: list[str], first: int, parent_column: int, header: str) -> tuple[str, int] | None:
    """The text of the literal block scalar that starts at line `first`, and how many lines it takes."""
    opening = lines[first] if first < len(lines) else ""
    width = len(opening) - len(opening.lstrip(" "))
    if width <= parent_column or width == len(opening):
        return None
    indent, end = opening[:width], first
    while end < len(lines) and (lines[end].startswith(indent) or not lines[end].strip(" ")):
        end += 1
    content = [line[width:] for line in lines[first:end]]
    if not "".join(content).isprintable():
        return None
    text = "\n".join(content)
    has_last_break = end < len(lines) or text.endswith("\n")
    return text.rstrip("\n") + ("\n" if header == "|" and has_last_break else ""), end - first
