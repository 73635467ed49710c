"""A document is plain data plus the means to find each value again in the text that it came from."""

from __future__ import annotations

from typing import Any, Literal

from msgspec import Struct

from chipgate.fields.source import Source, Span
from chipgate.values.patterns import regex

Route = tuple[str | int, ...]
FaultKind = Literal["syntax", "type", "limit", "unread"]

_PLAIN_KEY = regex(r"[\w-]+")


def field_name(route: Route) -> str:
    steps = (f".{step}" if isinstance(step, str) and _PLAIN_KEY.fullmatch(step) else f"[{step}]" for step in route)
    return "".join(steps).removeprefix(".")


class Splice(Struct, frozen=True):
    """Replace `source.text[start:end]` by `text`."""

    start: int
    end: int
    text: str


class CannotEditError(Exception):
    """The edit might change more than it should. The message says why."""


class Document:
    """Data that has no text behind it, such as an object under admission. Parsers subclass it."""

    __slots__ = ("data", "hidden", "kustomized", "partial", "source", "type_faults")

    read_only: str | None = None  # why no fix may be written to it

    def __init__(self, data: Any, source: Source | None = None, *, partial: bool = False) -> None:
        self.data = data
        self.source = source
        # In a template, a kustomize patch or a patched base, what is absent may be supplied elsewhere.
        self.partial = partial
        self.kustomized = False  # kustomize writes it out anew before kubectl reads it
        self.type_faults: dict[Route, str] = {}
        self.hidden: set[Route] = set()  # where a reader met a placeholder in place of a mapping or a list

    @property
    def path(self) -> str | None:
        return self.source.path if self.source else None

    @property
    def original(self) -> Document:
        """The document that was parsed, of which this may be a view."""
        return self

    @property
    def origin(self) -> str | None:
        """The template or overlay that this was rendered from."""
        return None

    def locate(self, route: Route) -> Span | None:
        """Where the value at `route` is written; for an absent one, the key of its nearest ancestor."""
        return None

    def locate_key(self, route: Route) -> Span | None:
        return self.locate(route)

    def spelling(self, route: Route) -> str | None:
        """The scalar at `route` as it was typed, quotes included: `1.30` where the data holds 1.3."""
        return None

    def splices(self, route: Route, value: Any) -> list[Splice]:
        """The least change to the text that sets `route` to `value`, creating missing parents."""
        raise CannotEditError(self.read_only or "this input cannot be edited")

    def field(self, route: Route) -> str:
        """The route as its author would name it, such as `spec.containers[0].image`."""
        return field_name(route)


class DocumentView(Document):
    """A document seen with other data or as a fragment. Places and faults are still the original's."""

    __slots__ = ("_original",)

    def __init__(self, document: Document, data: Any, *, partial: bool) -> None:
        super().__init__(data, document.source, partial=partial)
        self._original = document.original
        self.type_faults, self.hidden = document.type_faults, document.hidden

    @property
    def original(self) -> Document:
        return self._original

    def locate(self, route: Route) -> Span | None:
        return self._original.locate(route)

    def spelling(self, route: Route) -> str | None:
        return self._original.spelling(route)

    def field(self, route: Route) -> str:
        return self._original.field(route)
