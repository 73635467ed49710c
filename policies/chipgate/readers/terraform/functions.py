"""Terraform's functions, as far as configurations use them to decide on hardware. Any other gives an unknown value.

Each takes terms, and gives a term or plain data. One that only selects gives the very term, which keeps its place.
"""

from __future__ import annotations

import json
import math
import re
from base64 import b64encode
from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

from chipgate.readers.terraform.term import Term
from chipgate.readers.terraform.values import (
    LONGEST,
    LONGEST_TEXT,
    InvalidError,
    SetTerm,
    UnknownError,
    as_set,
    data_of,
    distinct,
    identity,
    items,
    members,
    number,
    pairs,
    plain,
    text,
    truth,
    whole,
)


def _at_most(most: int, size: float) -> None:
    if size > most:
        raise UnknownError


def _coalesce(*terms: Term) -> Term:
    for term in terms:
        if term.unknown or (term.known and term.data != ""):
            return term
    raise InvalidError


def _coalescelist(*terms: Term) -> Term:
    for term in terms:
        if term.unknown or (term.known and items(term)):
            return term
    raise InvalidError


def _concat(*terms: Term) -> list[Term]:
    _at_most(LONGEST, sum(len(items(term)) for term in terms))
    return [element for term in terms for element in items(term)]


def _element(listed: Term, index: Term) -> Term:
    if not (elements := items(listed)):
        raise InvalidError
    return elements[whole(index) % len(elements)]


def _flatten(term: Term) -> list[Term]:
    flat: list[Term] = []
    waiting = items(term)[::-1]
    for _ in range(2 * LONGEST):
        if not waiting:
            return flat
        term = waiting.pop()
        if term.unknown or len(waiting) > LONGEST:
            break
        if type(term.data) is list:
            waiting += reversed(term.data)
        else:
            flat.append(term)
    raise UnknownError


def _format(pattern: Term, *values: Term) -> str:
    waiting = list(reversed(values))

    def verb(found: re.Match[str]) -> str:
        if found[0] == "%%":
            return "%"
        if not (waiting and found[2] in ("s", "d", "v")) or (found[1] and found[2] != "d"):
            raise UnknownError
        return format(whole(waiting.pop()), f"{found[1]}d") if found[2] == "d" else text(waiting.pop())

    _at_most(64, len(values))
    return re.sub(r"%(\d{0,2})(.?)", verb, text(pattern))


def _join(separator: Term, *lists: Term) -> str:
    between, texts = text(separator), [text(each) for each in _concat(*lists)]
    _at_most(LONGEST_TEXT, sum(map(len, texts)) + len(between) * len(texts))
    return between.join(texts)


def _jsonencode(term: Term) -> str:
    encoded = json.dumps(plain(term), separators=(",", ":"), ensure_ascii=False)
    return re.sub("[<>&\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", encoded)


def _length(term: Term) -> int:
    return len(_ascii(term) if type(term.data) is str else data_of(term, list, dict))


def _lookup(mapping: Term, key: Term, default: Term | None = None) -> Term:
    if (found := members(mapping).get(text(key), default)) is None:
        raise InvalidError
    return found


def _merge(*terms: Term) -> dict[str, Term]:
    mappings = [members(term) for term in terms if not term.absent]
    _at_most(8 * LONGEST, sum(map(len, mappings)))
    return {key: entry for mapping in mappings for key, entry in mapping.items()}


def _one(term: Term) -> Term:
    if len(elements := items(term)) > 1:
        raise InvalidError
    return elements[0] if elements else Term(None, "absent", term.at)


def _range(*terms: Term) -> range:
    numbers = range(*map(whole, terms))
    if len(terms) < 3 and numbers.stop < numbers.start:  # without a step, it counts towards its limit
        numbers = range(numbers.start, numbers.stop, -1)
    return numbers[: LONGEST + 1]


def _replace(whole_text: Term, old: Term, new: Term) -> str:
    if re.fullmatch("/.*/", text(old), re.DOTALL):  # a pattern in Go's syntax
        raise UnknownError
    _at_most(LONGEST_TEXT, text(whole_text).count(text(old)) * len(text(new)))
    return text(whole_text).replace(text(old), text(new))


def _setproduct(*terms: Term) -> Term:
    _at_most(LONGEST, math.prod(len(items(term)) or 1 for term in terms))
    rows = [Term(list(row), "derived", row[0].at) for row in product(*map(items, terms))]
    return (SetTerm if any(isinstance(term, SetTerm) for term in terms) else Term)(rows, "derived", terms[0].at)


def _slice(listed: Term, start: Term, end: Term) -> list[Term]:
    if not 0 <= whole(start) <= whole(end) <= len(items(listed)):
        raise InvalidError
    return items(listed)[whole(start) : whole(end)]


def _substr(term: Term, offset: Term, length: Term) -> str:
    rest = _ascii(term)[whole(offset) :]
    return rest if whole(length) < 0 else rest[: whole(length)]


def _zipmap(keys: Term, values: Term) -> dict[str, Term]:
    return dict(zip(map(text, items(keys)), items(values), strict=True))


def _ascii(term: Term) -> str:
    """Terraform counts what a reader would call one character."""
    if not (found := text(term)).isascii():
        raise UnknownError
    return found


def _those(left: Term, others: Iterable[Term], *, inside: bool) -> Term:
    sets = [set(map(identity, items(other))) for other in others]
    return as_set((each for each in items(left) if all((identity(each) in one) == inside for one in sets)), left.at)


def converted(term: Term, convert: Callable[[Term], Any]) -> Term:
    """At the same place. Digits in quotes still count as written there, since every reader of numbers takes them."""
    if term.absent or (type(data := convert(term)) is type(term.data) and data == term.data):
        return term
    return Term(data, term.state if type(term.data) is str else "derived", term.at)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": lambda term: abs(number(term)),
    "alltrue": lambda term: all(map(truth, items(term))),
    "anytrue": lambda term: any(map(truth, items(term))),
    "base64encode": lambda term: b64encode(text(term).encode(errors="replace")).decode(),
    "ceil": lambda term: math.ceil(number(term)),
    "coalesce": _coalesce,
    "coalescelist": _coalescelist,
    "compact": lambda term: [converted(each, text) for each in items(term) if not each.absent and text(each)],
    "concat": _concat,
    "contains": lambda listed, term: identity(term) in map(identity, items(listed)),
    "distinct": lambda term: distinct(items(term)),
    "element": _element,
    "endswith": lambda term, end: text(term).endswith(text(end)),
    "flatten": _flatten,
    "floor": lambda term: math.floor(number(term)),
    "format": _format,
    "index": lambda listed, term: list(map(identity, items(listed))).index(identity(term)),
    "join": _join,
    "jsonencode": _jsonencode,
    "keys": lambda term: sorted(members(term)),
    "length": _length,
    "lookup": _lookup,
    "lower": lambda term: _ascii(term).lower(),
    "max": lambda *terms: max(map(number, terms)),
    "merge": _merge,
    "min": lambda *terms: min(map(number, terms)),
    "one": _one,
    "pow": lambda base, power: math.pow(number(base), number(power)),
    "range": _range,
    "replace": _replace,
    "reverse": lambda term: items(term)[::-1],
    "setintersection": lambda left, *others: _those(left, others, inside=True),
    "setproduct": _setproduct,
    "setsubtract": lambda left, right: _those(left, [right], inside=False),
    "setunion": lambda *terms: as_set(_concat(*terms), terms[0].at),
    "slice": _slice,
    "sort": lambda term: sorted((converted(each, text) for each in items(term)), key=text),
    "split": lambda separator, term: text(term).split(text(separator)),
    "startswith": lambda term, start: text(term).startswith(text(start)),
    "strcontains": lambda term, part: text(part) in text(term),
    "substr": _substr,
    "sum": lambda term: sum(map(number, items(term))),
    "tobool": lambda term: converted(term, truth),
    "tolist": lambda term: term if term.absent else items(term),
    "tomap": lambda term: term if term.absent else members(term),
    "tonumber": lambda term: converted(term, number),
    "toset": lambda term: term if term.absent else as_set(items(term), term.at),
    "tostring": lambda term: converted(term, text),
    "trimprefix": lambda term, start: text(term).removeprefix(text(start)),
    "trimspace": lambda term: text(term).strip(),
    "trimsuffix": lambda term, end: text(term).removesuffix(text(end)),
    "upper": lambda term: _ascii(term).upper(),
    "values": lambda term: [value for _, value in pairs(term)] if members(term) else [],
    "zipmap": _zipmap,
}
