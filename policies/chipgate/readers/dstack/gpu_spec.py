"""dstack's `resources.gpu` and `cpu`, as core/models/resources.py of dstackai/dstack reads them."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, TypeVar

from msgspec import Struct

from chipgate.fields.cursor import ABSENT, Cursor, Value
from chipgate.fields.placeholders import is_stand_in
from chipgate.readers.launching import is_name_stand_in

T = TypeVar("T")

_VENDORS = {name: name for name in ("nvidia", "amd", "google", "intel", "tenstorrent")} | {
    "tpu": "google",
    "tt": "tenstorrent",
}
_GB_PER_UNIT = {"mb": 1 / 1024, "gb": 1, "tb": 1024, None: 1}
_COUNT = re.compile(r"[-+]?\d[\d_]{0,17}(?:\.0+)?", re.ASCII)
_MEMORY = re.compile(r"([-+]?(?:\d{1,18}(?:\.\d{0,18})?|\.\d{1,18})(?:e[-+]?\d{1,2})?)([mgt]b)?", re.ASCII)
_CAPABILITY = re.compile(r"\d{1,4}\.\d{1,4}", re.ASCII)
_BASE_60 = re.compile(r"[1-9]\d{0,5}(?::[0-5]?\d){1,3}", re.ASCII)


class Range(Struct, frozen=True):
    low: float | None
    high: float | None


class GpuSpec(Struct, frozen=True, kw_only=True):
    vendor: Value[str] = ABSENT
    names: tuple[Value[str], ...] = ()
    count: Value[Range] = ABSENT
    memory: Value[Range] = ABSENT
    total_memory: Value[Range] = ABSENT


class _RefusedError(Exception):
    """The message completes a sentence that starts with the field's name."""


def read_gpu_spec(cursor: Cursor) -> GpuSpec:
    """What dstack would refuse is noted on the document and read as unknown."""
    if type(cursor.data) is dict:
        return _of_mapping(cursor)
    if not cursor.present:
        return GpuSpec(count=cursor.integer().map(lambda count: Range(count, count)))
    return _parsed(cursor, lambda data: _of_tokens(data, cursor)).value or GpuSpec(count=cursor.unknown())


def read_cpu_count(cursor: Cursor) -> Value[Range]:
    """The count in `resources.cpu`, which may name an architecture beside it, as in `arm:8..`."""
    counted = cursor["count"] if type(cursor.data) is dict and not cursor.data.keys() & {"min", "max"} else cursor
    return _parsed(counted, _cpu_counts)


def read_memory(cursor: Cursor) -> Value[Range]:
    return _parsed(cursor, _memories)


def _cpu_counts(data: Any) -> Range | None:
    if type(data) is not str:
        return _counts(data)
    counts = [token for token in data.replace(" ", "").split(":") if ".." in token or token.isdigit()]
    return _counts(counts[0]) if len(counts) == 1 else None


def _of_mapping(cursor: Cursor) -> GpuSpec:
    count, listed = cursor["count"], cursor["name"]
    _parsed(cursor["compute_capability"], _capability)
    names = listed.elements() if type(listed.data) is list else [listed] if listed.present else []
    return GpuSpec(
        vendor=cursor["vendor"].text().map(lambda name: _VENDORS.get(name.lower())),
        names=tuple((name.text() if type(name.data) is str else name.version()).map(_name) for name in names),
        count=_parsed(count, _counts) if count.present or cursor.opaque else _one_or_more(cursor),
        memory=_parsed(cursor["memory"], _memories),
        total_memory=_parsed(cursor["total_memory"], _memories),
    )


def _of_tokens(data: Any, cursor: Cursor) -> GpuSpec | None:
    if type(data) not in (int, str):
        raise _RefusedError("must be a count, text such as H100:8, or a mapping")
    text = str(data).replace(" ", "")
    if _BASE_60.fullmatch(text) and cursor.document.spelling(cursor.route) == text:
        raise _RefusedError(f"is {text}, which dstack's YAML parser reads as one base-60 count; give memory a unit")
    tokens: dict[str, str] = {}
    for token in text.split(":"):
        if token.lower() not in _VENDORS and is_name_stand_in(token):
            return None
        part = _part(token)
        if part in tokens:
            raise _RefusedError(f"gives its {part} twice: {tokens[part][:40]} and {token[:40]}")
        tokens[part] = token

    def value(part: str, parse: Callable[[str], T | None]) -> Value[T]:
        return Value(tokens[part], "written", cursor).map(parse) if part in tokens else ABSENT

    return GpuSpec(
        vendor=value("vendor", lambda name: _VENDORS[name.lower()]),
        names=tuple(Value(name, "written", cursor).map(_name) for name in value("name", _names).value or ()),
        count=value("count", _counts) if "count" in tokens else _one_or_more(cursor),
        memory=value("memory", _memories),
    )


def _part(token: str) -> str:
    if not token:
        raise _RefusedError("has nothing on one side of a colon")
    if token.lower() in _VENDORS:
        return "vendor"
    if token[0].isalpha():
        return "name"
    return "memory" if any(character.isalpha() for character in token) else "count"


def _parsed(cursor: Cursor, parse: Callable[[Any], T | None]) -> Value[T]:
    if not cursor.present:
        return cursor.text().map(parse)
    if _stands_in(cursor.data) or (type(cursor.data) is dict and any(map(_stands_in, cursor.data.values()))):
        return cursor.unknown()
    try:
        return Value(cursor.data, "written", cursor).map(parse)
    except _RefusedError as refusal:
        cursor.refuse(str(refusal))
        return cursor.unknown()


def _stands_in(data: Any) -> bool:
    return type(data) is str and data.lower() not in _VENDORS and is_stand_in(data)


def _names(token: str) -> list[str]:
    names = token.split(",")
    if not all(names):
        raise _RefusedError("has an empty name beside a comma")
    return names


def _name(name: str) -> str | None:
    return None if is_name_stand_in(name) else name.removeprefix("tpu-")


def _one_or_more(cursor: Cursor) -> Value[Range]:
    return Value(Range(1, None), "defaulted", cursor)


def _counts(data: Any) -> Range:
    return _range(data, _count)


def _memories(data: Any) -> Range:
    return _range(data, _gigabytes)


def _range(data: Any, number: Callable[[str], float]) -> Range:
    if type(data) is dict and data.keys() <= {"min", "max"}:
        ends = [data.get("min"), data.get("max")]
    elif type(data) is str and ".." in data:
        ends = [end or None for end in data.replace(" ", "").split("..", 1)]
    else:
        ends = [data, data]
    if any(type(end) in (dict, list) for end in ends):
        raise _RefusedError("must be a value, a range such as 2..8, or a mapping of min and max")
    low, high = (None if end is None else number(_spelled(end)) for end in ends)
    if low is None and high is None:
        raise _RefusedError("has a range with neither end")
    if low is not None and high is not None and low > high:
        raise _RefusedError(f"has a range that runs backwards, from {low:g} to {high:g}")
    return Range(low, high)


def _spelled(end: Any) -> str:
    if type(end) is int and end.bit_length() > 63:
        raise _RefusedError("has a number that is too large")
    return str(end).replace(" ", "")


def _count(text: str) -> int:
    if not _COUNT.fullmatch(text):
        raise _RefusedError(f"has the count {text[:40]!r}, which is not a whole number")
    return int(text.partition(".")[0].replace("_", ""))


def _gigabytes(text: str) -> float:
    match = _MEMORY.fullmatch(text.lower())
    if match is None:
        raise _RefusedError(f"has the memory {text[:40]!r}, which is not a number of MB, GB or TB")
    return float(match[1]) * _GB_PER_UNIT[match[2]]


def _capability(data: Any) -> None:
    paired = type(data) is list and len(data) == 2
    if not (paired or (type(data) in (str, float) and _CAPABILITY.fullmatch(str(data).strip()))):
        raise _RefusedError("must have a major and a minor, such as 7.5")
