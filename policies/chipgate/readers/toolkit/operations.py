"""HCL's operators and a few of its functions. Each gives None where the result cannot be known."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from chipgate.documents.node import Node
from chipgate.documents.placeholders import is_stand_in
from chipgate.readers.terraform.term import Term

# References can double a value at each step, so results are capped far above anything that describes hardware.
LONGEST = 1024
_LARGEST = 2**53

_ON_NUMBERS: dict[str, Callable[[float, float], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: left / right if right else None,
    "%": lambda left, right: math.fmod(left, right) if right else None,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_OF_NUMBERS: dict[str, Callable[[list[Any]], float]] = {
    "max": max,
    "min": min,
    "ceil": lambda numbers: math.ceil(numbers[0]),
    "floor": lambda numbers: math.floor(numbers[0]),
    "tonumber": lambda numbers: numbers[0],
}


def result(data: Any, at: Node) -> Term:
    if type(data) is float and data.is_integer():
        data = int(data)
    too_large = type(data) in (int, float) and not abs(data) < _LARGEST
    if data is None or too_large or (type(data) in (str, list, dict) and len(data) > LONGEST):
        return Term.unknown_at(at)
    return Term(data, "derived", at)


def truth(term: Term) -> bool | None:
    if type(term.data) is str:
        return {"true": True, "false": False}.get(term.data)
    return term.data if type(term.data) is bool else None


def unary(symbol: str, term: Term) -> Any:
    if symbol == "!":
        return None if (value := truth(term)) is None else not value
    return None if (number := _number(term)) is None else -number


def binary(symbol: str, left: Term, right: Term) -> Any:
    if symbol in ("==", "!="):
        comparable = all(term.absent or _text(term) is not None for term in (left, right))
        return (left.data == right.data) == (symbol == "==") if comparable else None
    if symbol in ("&&", "||"):
        truths = [truth(left), truth(right)]
        return None if None in truths else all(truths) if symbol == "&&" else any(truths)
    first, second = _number(left), _number(right)
    return None if first is None or second is None else _ON_NUMBERS[symbol](first, second)


def member(term: Term, key: Any) -> Term | None:
    data = term.data
    found: Term | None = None
    if type(data) is dict and type(key) is str:
        found = data.get(key)
    elif type(data) is list and type(key) is int and 0 <= key < len(data):
        found = data[key]
    return None if found is None or found.absent else found


def joined(parts: list[Term]) -> str | None:
    texts = [text for part in parts if (text := _text(part)) is not None]
    return "".join(texts) if len(texts) == len(parts) and sum(map(len, texts)) <= LONGEST else None


def call(name: str, arguments: list[Term]) -> Any:
    if not arguments:
        return None
    if name in _OF_NUMBERS:
        numbers = [_number(argument) for argument in arguments]
        return None if None in numbers else _OF_NUMBERS[name](numbers)
    if name == "concat" and _collections(arguments, list):
        return [element for argument in arguments for element in argument.data]
    if name == "merge" and _collections(arguments, dict):
        return {key: entry for argument in arguments for key, entry in argument.data.items()}
    if name == "length" and type(arguments[0].data) in (list, dict):
        return len(arguments[0].data)
    return _flattened(arguments[0]) if name == "flatten" else None


def _collections(terms: list[Term], kind: type) -> bool:
    return all(type(term.data) is kind for term in terms) and sum(len(term.data) for term in terms) <= LONGEST


def _flattened(term: Term) -> list[Term] | None:
    flat: list[Term] = []
    waiting = [term]
    for _ in range(LONGEST):
        if not waiting:
            return flat
        term = waiting.pop()
        if term.unknown or (type(term.data) is list and len(term.data) > LONGEST):
            break
        if type(term.data) is list:
            waiting += reversed(term.data)
        else:
            flat.append(term)
    return None


def _number(term: Term) -> float | None:
    data = term.data
    if type(data) is str and len(data) < 16 and data.isascii() and data.isdigit():
        return int(data)
    return data if type(data) in (int, float) and abs(data) < _LARGEST else None


def _text(term: Term) -> str | None:
    data = term.data
    if type(data) is str:
        return None if len(data) > LONGEST or (term.state == "written" and is_stand_in(data)) else data
    if type(data) is bool:
        return str(data).lower()
    return None if (number := _number(term)) is None else str(number)
