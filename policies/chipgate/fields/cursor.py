"""A cursor over a document, and the values that it reads.

Reading never raises. A field of the wrong type is noted on the document and read as unknown, so a reader needs no
checks of its own and the rest of the document is still judged.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import Any, Final, Generic, Literal, TypeVar

from msgspec import Struct

from chipgate.fields.document import Document, DocumentView, Route
from chipgate.fields.placeholders import has_placeholder, is_stand_in
from chipgate.values.quantity import Quantity, parse_quantity

T_co = TypeVar("T_co", covariant=True)
T = TypeVar("T")

# written: in the input. defaulted: left out, and its consumer fills this in. derived: follows from other fields.
# linked: from another object, such as a ComputeClass. supplied: a fact about the target, from a flag or its nodes.
State = Literal["written", "defaulted", "derived", "linked", "supplied", "absent", "unknown"]


class _Hidden:
    def __repr__(self) -> str:
        return "HIDDEN"


class _Everything:
    def __contains__(self, key: object) -> bool:
        return True


_EVERYTHING: Final = _Everything()
HIDDEN: Final = _Hidden()  # the data of a place that cannot be seen, such as a field below a placeholder

_TYPE_NAMES = {dict: "a mapping", list: "a list", str: "text", bool: "a boolean", int: "a number", float: "a number"}
_LARGEST_INTEGER = 2**63


class Cursor(Struct, frozen=True, eq=False, gc=False):  # a document holds no cursor, so none is ever in a cycle
    """One place in a document. Its data is None where nothing, or null, is written."""

    data: Any
    document: Document
    parent: Cursor | None = None
    key: str | int = ""

    def __repr__(self) -> str:
        return f"Cursor({self.field})"

    @classmethod
    def root(cls, document: Document) -> Cursor:
        return cls(document.data, document)

    @property
    def route(self) -> Route:
        return () if self.parent is None else (*self.parent.route, self.key)

    @property
    def field(self) -> str:
        return self.document.field(self.route)

    @property
    def present(self) -> bool:
        return self.data is not None and self.data is not HIDDEN

    @property
    def opaque(self) -> bool:
        """Whether this collection may hold more than can be seen."""
        data = self.data
        if type(data) is dict:
            return self.document.partial or any(has_placeholder(key) for key in data if type(key) is str)
        return self.document.partial or not (data is None or type(data) is list)

    @property
    def possible_keys(self) -> Container[str]:
        """Any other key is certainly absent here, so a reader on the hot path need not look at it."""
        if type(self.data) is dict and not self.document.partial:
            return self.data
        return () if self.data is None and not self.document.partial else _EVERYTHING

    def __getitem__(self, key: str) -> Cursor:
        data = self.data
        if type(data) is dict:
            return Cursor(data.get(key), self.document, self, key)
        if data is not None:
            self._expect("a mapping")
            data = HIDDEN
        return Cursor(data, self.document, self, key)

    def elements(self) -> list[Cursor]:
        data = self.data
        if type(data) is list:
            document = self.document
            return [Cursor(element, document, self, index) for index, element in enumerate(data)]
        if data is not None:
            self._expect("a list")
        return []

    def entries(self) -> dict[str, Cursor]:
        data = self.data
        if type(data) is dict:
            document = self.document
            return {key: Cursor(entry, document, self, key) for key, entry in data.items()}
        if data is not None:
            self._expect("a mapping")
        return {}

    def follow(self, route: Route) -> Cursor:
        cursor = self
        for step in route:
            if isinstance(step, str):
                cursor = cursor[step]
            else:
                inside = type(cursor.data) is list and step < len(cursor.data)
                cursor = Cursor(cursor.data[step] if inside else None, cursor.document, cursor, step)
        return cursor

    def as_fragment(self) -> Cursor:
        """The same place, where whatever is absent below it is unknown."""
        view = DocumentView(self.document, self.document.data, partial=True)
        return Cursor(self.data, view, self.parent, self.key)

    def text(self, default: str | None = None) -> Value[str]:
        """Free text, or an enumeration such as `TERMINATE`."""
        if type(data := self.data) is str:
            return self.unknown() if has_placeholder(data) else Value(data, "written", self)
        return self._otherwise(default, "text")

    def name(self, default: str | None = None) -> Value[str]:
        """Text that is never all capitals when it is real: a label value, a machine type, a topology."""
        if type(data := self.data) is str:
            return self.unknown() if is_stand_in(data) else Value(data, "written", self)
        return self._otherwise(default, "text")

    def version(self, default: str | None = None) -> Value[str]:
        """A name that YAML may have read as a number. `Value.spelling` tells `1.30` from `1.3`."""
        if type(self.data) in (int, float):
            return Value(str(self.data), "written", self)
        return self.name(default)

    def integer(self, default: int | None = None, *, quoted: bool = False) -> Value[int]:
        """`quoted` is for consumers that also take the digits as text."""
        data = self.data
        if type(data) is int and abs(data) < _LARGEST_INTEGER:
            return Value(data, "written", self)
        if type(data) is float and data.is_integer() and abs(data) < _LARGEST_INTEGER:
            return Value(int(data), "written", self)
        if quoted and type(data) is str and len(data) < 19 and data.removeprefix("-").isdecimal():
            return Value(int(data), "written", self)
        return self._otherwise(default, "a whole number")

    def boolean(self, default: bool | None = None, *, quoted: bool = False) -> Value[bool]:
        data = self.data
        if type(data) is bool:
            return Value(data, "written", self)
        if quoted and type(data) is str and data.lower() in ("true", "false"):
            return Value(data.lower() == "true", "written", self)
        return self._otherwise(default, "true or false")

    def quantity(self) -> Value[Quantity]:
        data = self.data
        if type(data) is int:
            if abs(data) < _LARGEST_INTEGER:
                return Value(data, "written", self)
        elif type(data) in (str, float) and (quantity := parse_quantity(str(data))) is not None:
            return Value(quantity, "written", self)
        return self._otherwise(None, "a quantity such as 4, 500m or 16Gi")

    def unknown(self) -> Value[Any]:
        return Value(None, "unknown", self)

    def derived(self, value: T) -> Value[T]:
        """A value that follows from what is written here."""
        return Value(value, "derived", self)

    def refuse(self, reason: str) -> None:
        """Note that this field's consumer would refuse it; `input-type` reports the reason."""
        self.document.type_faults.setdefault(self.route, reason)

    def _quoted(self) -> Value[Any] | None:
        """The text that kustomize makes of a bare `on` or `no`, and of any value of an object's own annotation."""
        if type(self.data) not in (bool, int, float) or not self.document.original.kustomized:
            return None
        typed, route = self.document.spelling(self.route) or "", self.route
        is_word = type(self.data) is bool and typed.lower() not in ("", "true", "false")
        return Value(typed, "written", self) if is_word or route[:-1] == ("metadata", "annotations") else None

    def _otherwise(self, default: T | None, expected: str) -> Value[T]:
        if self.data is not None:
            if expected == "text" and (quoted := self._quoted()):
                return quoted
            self._expect(expected)
        elif not self.document.partial:
            return Value(default, "absent" if default is None else "defaulted", self)
        return Value(None, "unknown", self)

    def _expect(self, expected: str) -> None:
        data, is_collection = self.data, expected in ("a list", "a mapping")
        if data is HIDDEN:
            return
        if type(data) is str and is_stand_in(data):
            if is_collection:
                self.document.hidden.add(self.route)
            return
        found = _TYPE_NAMES.get(type(data), type(data).__name__)
        # A command or a NAME=value pair holds other values, which may be secret.
        if type(data) is str and not is_collection and "=" not in data and len(data.split()) < 3:
            found = f"the text {data[:60]!r}"
        elif type(data) in (bool, float) or (type(data) is int and abs(data) < _LARGEST_INTEGER):
            found = f"{found} ({str(data).lower()})"
        self.refuse(f"must be {expected}, but is {found}")


class Value(Struct, Generic[T_co], frozen=True, gc=False):
    """What a reader found, and where. `value` is None exactly when the state is absent or unknown."""

    value: T_co | None
    state: State
    at: Cursor

    @property
    def supplied(self) -> bool:
        """From the target cluster or the policy, not from the input."""
        return self.state == "supplied"

    @property
    def linked(self) -> bool:
        """From another subject that the input names, such as a ComputeClass."""
        return self.state == "linked"

    @property
    def defaulted(self) -> bool:
        """Left out, so that the tool's default applies."""
        return self.state == "defaulted"

    @property
    def stated(self) -> bool:
        """Written in the input, or worked out from what is."""
        return self.state in ("written", "derived")

    @property
    def written(self) -> bool:
        return self.state == "written"

    @property
    def absent(self) -> bool:
        """Certainly left out, with no default."""
        return self.state == "absent"

    @property
    def unknown(self) -> bool:
        return self.state == "unknown"

    @property
    def given(self) -> bool:
        """Known, or at least written as a placeholder."""
        return self.value is not None or (self.state == "unknown" and self.at.present)

    @property
    def spelling(self) -> str | None:
        return self.at.document.spelling(self.at.route)

    def map(self, convert: Callable[[Any], T | None]) -> Value[T]:
        """The same place with its value converted; unknown where `convert` gives None."""
        if self.value is None:
            return Value(None, self.state, self.at)
        converted = convert(self.value)
        return Value(converted, "unknown" if converted is None else self.state, self.at)


NOWHERE: Final = Cursor(None, Document(None))
ABSENT: Final[Value[Any]] = Value(None, "absent", NOWHERE)
UNKNOWN: Final[Value[Any]] = Value(None, "unknown", NOWHERE)
