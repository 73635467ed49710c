"""The common forms of a DRA device selector. CEL beyond them, and whatever would be an error, has an unknown value."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from msgspec import Struct

from chipgate.values.patterns import regex
from chipgate.values.quantity import Quantity, parse_quantity

LONGEST = 10 * 1024  # bytes, as the API server allows
_MOST_TOKENS = 256
_TOKEN = regex(r"""'[^'\\\n\0]*'|"[^"\\\n\0]*"|[A-Za-z_]\w*|\d+(?:\.\d+)?|&&|\|\||[=!<>]=|\.\?|\S""", re.ASCII)
# With these, the forms that we know are Python expressions of the same structure. They are parsed, and never run.
_AS_PYTHON = {"&&": "and", "||": "or", "!": "~", "true": "True", "false": "False", ".?": ". optional ."}
_NOT_CEL = frozenset(("and", "or", "~", "True", "False", "#", "\\", "'", '"'))
_RELATIONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_SIGNS: dict[type, str] = dict(zip(_RELATIONS, ("==", "!=", "<", "<=", ">", ">="), strict=True))
_ORDERINGS: dict[str, Callable[[Any, Any], bool | int]] = {
    "isGreaterThan": operator.gt,
    "isLessThan": operator.lt,
    "compareTo": lambda one, other: int(one > other) - int(one < other),
}
_SEARCHES = {"startsWith": str.startswith, "endsWith": str.endswith, "contains": str.__contains__}


class Amount(Struct, frozen=True, order=True):
    value: Quantity


class Version(Struct, frozen=True, order=True):
    numbers: tuple[int, ...]


Scalar = str | int | bool | Amount | Version


class Field(Struct, frozen=True):
    section: str  # attributes or capacity
    domain: str
    name: str


class Comparison(Struct, frozen=True):
    """A field held against a constant. `relation` is an operator, or a method such as `isGreaterThan`."""

    field: Field
    relation: str
    constant: Scalar | float
    required: bool  # the selector is false unless this is true


def parse_amount(text: str) -> Amount | None:
    return None if (quantity := parse_quantity(text)) is None else Amount(quantity)


def parse_version(text: str) -> Version | None:
    found = re.fullmatch(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})", text)
    return Version(tuple(map(int, found.groups()))) if found else None


def selects(expression: str, driver: str, fields: Mapping[Field, Scalar | None]) -> bool | None:
    """Whether it holds for a device. In `fields`, None is a value that is there but is not known."""
    value = _Evaluation(driver, fields).of(_parsed(expression))
    return value if type(value) is bool else None


def comparisons(expression: str) -> Iterator[Comparison]:
    tree = _parsed(expression)
    required = list(_conjuncts(tree))
    for node in ast.walk(tree) if tree else ():
        match node:
            case ast.Compare(ast.Call(ast.Attribute(left, "compareTo"), [right]), [sign], [ast.Constant(0)]):
                relation = f"compareTo{_SIGNS.get(type(sign))}"
            case ast.Compare(left, [sign], [right]) if type(sign) in _SIGNS:
                relation = _SIGNS[type(sign)]
            case ast.Call(ast.Attribute(left, "isGreaterThan" | "isLessThan" as method), [right]):
                relation = method
            case _:
                continue
        if (field := _field(left)) and isinstance(constant := _Evaluation("", {}).of(right), Scalar | float):
            yield Comparison(field, relation, constant, node in required)


def unguarded(expression: str) -> list[Field]:
    """The fields that it reads without first asking whether they are there."""
    tree = _parsed(expression)
    read, guarded = [], set()
    for node in ast.walk(tree) if tree else ():
        match node:
            case ast.Call(ast.Name("has"), [argument]) if field := _field(argument):
                guarded.add(field.name)
            case ast.Compare(ast.Constant(str(name)), [ast.In()]):
                guarded.add(name)
            case ast.expr() if field := _field(node):
                read.append(field)
    return [field for field in dict.fromkeys(read) if field.name not in guarded]


@lru_cache(maxsize=256)
def _parsed(expression: str) -> ast.expr | None:
    tokens = _TOKEN.findall(expression) if len(expression) <= LONGEST else []
    if len(tokens) > _MOST_TOKENS or not _NOT_CEL.isdisjoint(tokens):
        return None
    try:
        return ast.parse(" ".join(_AS_PYTHON.get(token, token) for token in tokens), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _conjuncts(node: ast.expr | None) -> Iterator[ast.expr]:
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        for part in node.values:
            yield from _conjuncts(part)
    elif node:
        yield node


def _field(node: ast.expr) -> Field | None:
    match node:
        case ast.Attribute(holder, name) if name != "optional":
            return _field_of(holder, name)
        case ast.Subscript(holder, ast.Constant(str(name))):
            return _field_of(holder, name)
    return None


def _field_of(holder: ast.expr, name: str) -> Field | None:
    match holder:
        case ast.Subscript(
            ast.Attribute(ast.Name("device"), "attributes" | "capacity" as part), ast.Constant(str(key))
        ):
            return Field(part, key, name)
    return None


class _Evaluation(Struct, frozen=True):
    driver: str
    fields: Mapping[Field, Scalar | None]

    def of(self, node: ast.expr | None) -> Any:
        match node:
            case ast.Constant(value):
                return value
            case ast.Attribute(ast.Name("device"), "driver"):
                return self.driver or None
            case ast.BoolOp(sign, parts):
                deciding, values = isinstance(sign, ast.Or), list(map(self.of, parts))
                if any(value is deciding for value in values):
                    return deciding
                return not deciding if all(type(value) is bool for value in values) else None
            case ast.UnaryOp(ast.Invert(), operand):
                return not value if type(value := self.of(operand)) is bool else None
            case ast.Compare(left, [sign], [right]):
                return self._related(left, sign, right)
            case ast.Call():
                return self._called(node)
        return self.fields.get(field) if node and (field := _field(node)) else None

    def _related(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> bool | None:
        one = self.of(left)
        if isinstance(sign, ast.In):
            if isinstance(right, ast.List):
                choices = list(map(self.of, right.elts))
                return one in choices if one is not None and all(type(each) is type(one) for each in choices) else None
            return field in self.fields if type(one) is str and (field := _field_of(right, one)) else None
        other = self.of(right)
        comparable = type(one) in (str, int) or (one is not None and isinstance(sign, ast.Eq | ast.NotEq))
        relation = _RELATIONS.get(type(sign))
        return relation(one, other) if relation and comparable and type(one) is type(other) else None

    def _called(self, call: ast.Call) -> Any:
        match call:
            case ast.Call(ast.Name("has"), [argument]) if field := _field(argument):
                return field in self.fields
            case ast.Call(ast.Name("quantity"), [ast.Constant(str(text))]):
                return parse_amount(text)
            case ast.Call(ast.Name("semver"), [ast.Constant(str(text))]):
                return parse_version(text)
            case ast.Call(ast.Attribute(ast.Attribute(ast.Attribute(holder, "optional"), name), "orValue"), [default]):
                return self.fields.get(field, self.of(default)) if (field := _field_of(holder, name)) else None
            case ast.Call(ast.Attribute(receiver, method), arguments):
                return _method(self.of(receiver), method, list(map(self.of, arguments)))
        return None


def _method(receiver: Any, method: str, arguments: list[Any]) -> Any:
    match receiver, arguments:
        case str(), [] if receiver.isascii() and method in ("lowerAscii", "upperAscii"):
            return receiver.lower() if method == "lowerAscii" else receiver.upper()
        case str(), [str(text)] if method in _SEARCHES:
            return _SEARCHES[method](receiver, text)
        case str(), [str(pattern)] if method == "matches":
            return _matches(receiver, pattern)
        case Amount() | Version(), [other] if type(other) is type(receiver) and method in _ORDERINGS:
            return _ORDERINGS[method](receiver, other)
    return None


def _matches(text: str, pattern: str) -> bool | None:
    """Only words, dots and `.*`: Python's own engine could take for ever over a pattern that RE2 runs at once."""
    if not (found := re.fullmatch(r"(\^?)((?:[\w -]|\.\*?)*)(\$?)", pattern)):
        return None
    start, body, end = found.groups()
    return fnmatchcase(text, ("" if start else "*") + body.replace(".*", "*").replace(".", "?") + ("" if end else "*"))
