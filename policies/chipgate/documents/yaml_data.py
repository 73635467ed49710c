"""One YAML document to plain data, built from libyaml's events.

PyYAML's own loader takes over twice as long, types scalars unlike Kubernetes, and has no bound on depth or aliases.
"""

from __future__ import annotations

from collections.abc import Callable
from sys import intern
from typing import Any

from yaml import MarkedYAMLError
from yaml._yaml import CParser
from yaml.events import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent, StreamEndEvent
from yaml.reader import ReaderError

from chipgate.documents import limits
from chipgate.documents.scalars import plain_value, tagged_value
from chipgate.documents.unreadable import UnreadableError, not_text

_UNFINISHED = object()
_CHARACTERS_PER_VALUE = 64  # long text weighs as much as several values


def events(text: str) -> Callable[[], Any]:
    """A function that gives the next event at each call, from the first one after the stream's start."""
    next_event: Callable[[], Any] = CParser(text).get_event
    next_event()
    return next_event


def load_yaml(text: str) -> Any:
    """The data of the only document in `text`, or None if it is empty. Raises UnreadableError."""
    try:
        return _Builder(text).document()
    except MarkedYAMLError as error:
        raise _explained(error, text) from None
    except (ReaderError, UnicodeError):
        raise not_text(text) from None


def _explained(error: MarkedYAMLError, text: str) -> UnreadableError:
    problem = error.problem or "cannot be read"
    # These are noticed long after the place where the mistake is.
    noticed_late = error.context in ("while scanning a simple key", "while scanning a quoted scalar")
    mark = error.context_mark if noticed_late else error.problem_mark
    index = mark.index if mark else 0
    if "nesting depth" in problem:
        return UnreadableError("limit", limits.TOO_DEEP, index)
    if text.startswith("\t", index):
        return UnreadableError("syntax", "a tab is used to indent, where YAML takes only spaces", index)
    return UnreadableError("syntax", f"{problem} {error.context}" if error.context else problem, index)


class _Builder:
    __slots__ = ("_allowance", "_anchors", "_measured", "_next", "_text")

    def __init__(self, text: str) -> None:
        self._text = text
        self._next = events(text)
        self._anchors: dict[str, Any] = {}
        self._measured: dict[int, tuple[int, int, Any]] = {}
        self._allowance = min(limits.MAX_ALIASED_VALUES, limits.MAX_ALIASED_VALUES_PER_CHARACTER * len(text))

    def document(self) -> Any:
        if type(self._next()) is StreamEndEvent:
            return None
        data = self._value(self._next(), 0)
        self._next()
        if type(event := self._next()) is not StreamEndEvent:
            raise UnreadableError("syntax", "a document marker must start its own line", event.start_mark.index)
        return data

    def _value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is AliasEvent:
            return self._alias(event, depth)
        anchor = event.anchor
        if anchor is not None:
            self._anchors[anchor] = _UNFINISHED
        value: Any
        if kind is ScalarEvent:
            try:
                value = plain_value(event.value) if event.implicit[0] else tagged_value(event.tag, event.value)
            except OverflowError:
                raise UnreadableError("limit", limits.TOO_LARGE, event.start_mark.index) from None
        elif depth >= limits.MAX_DEPTH:
            raise UnreadableError("limit", limits.TOO_DEEP, event.start_mark.index)
        elif kind is MappingStartEvent:
            value = self._mapping(depth + 1)
            if event.flow_style and len(value) == 1:
                value = self._format_field(value, event.start_mark.index)
        else:
            value = []
            next_event = self._next
            while type(event := next_event()) is not SequenceEndEvent:
                value.append(self._value(event, depth + 1))
        if anchor is not None:
            self._anchors[anchor] = value
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        next_event, value_of = self._next, self._value
        while (kind := type(event := next_event())) is not MappingEndEvent:
            key = event.value if kind is ScalarEvent and event.anchor is None else self._odd_key(event, depth)
            if key == "<<" and kind is ScalarEvent and event.implicit[0]:
                self._merge(mapping, value_of(next_event(), depth), event.start_mark.index)
            else:
                mapping[intern(key)] = value_of(next_event(), depth)
        return mapping

    def _odd_key(self, event: Any, depth: int) -> str:
        key = self._value(event, depth)
        if type(event) is ScalarEvent:
            return str(event.value)
        if type(event) is not AliasEvent or type(key) in (dict, list):
            raise UnreadableError("syntax", "a key must be text, not a mapping or a list", event.start_mark.index)
        return str(key)

    def _format_field(self, mapping: dict[str, Any], index: int) -> Any:
        """`{chips}` is a mapping to YAML, but whoever writes it means a placeholder."""
        (key,) = mapping
        field = f"{{{key}}}"
        return field if key.isidentifier() and self._text.startswith(field, index) else mapping

    @staticmethod
    def _merge(mapping: dict[str, Any], merged: Any, index: int) -> None:
        for other in merged if type(merged) is list else [merged]:
            if type(other) is not dict:
                raise UnreadableError("syntax", "the merge key << takes a mapping or a list of mappings", index)
            for key, value in other.items():
                mapping.setdefault(key, value)

    def _alias(self, event: Any, depth: int) -> Any:
        name, index = event.anchor, event.start_mark.index
        if name not in self._anchors:
            raise UnreadableError("syntax", f"the alias *{name[:60]} has no anchor before it", index)
        value = self._anchors[name]
        if value is _UNFINISHED:
            raise UnreadableError("limit", f"the alias *{name[:60]} is inside the value that it stands for", index)
        size, height, _ = self._measure(value)
        self._allowance -= size
        if self._allowance < 0:
            raise UnreadableError("limit", "aliases expand to far more data than the text holds", index)
        if depth + height > limits.MAX_DEPTH:
            raise UnreadableError("limit", limits.TOO_DEEP, index)
        return value

    def _measure(self, value: Any) -> tuple[int, int, Any]:
        """The size and height of `value` once expanded, and the value itself so that its id is never reused."""
        if type(value) not in (dict, list):
            return 1 + (len(value) // _CHARACTERS_PER_VALUE if type(value) is str else 0), 0, value
        if id(value) not in self._measured:
            size = height = 1
            for child in value.values() if type(value) is dict else value:
                child_size, child_height, _ = self._measure(child)
                size, height = size + child_size, max(height, child_height + 1)
            self._measured[id(value)] = size, height, value
        return self._measured[id(value)]
