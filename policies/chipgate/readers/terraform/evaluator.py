"""Evaluates HCL, for Terraform source and blueprints. A value that is only passed along keeps its place."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from chipgate.documents.hcl.expressions import ELEMENT, Expression, Loop
from chipgate.documents.hcl.grammar import LimitError
from chipgate.fields.cursor import Cursor, State
from chipgate.fields.placeholders import has_placeholder
from chipgate.readers.terraform import values
from chipgate.readers.terraform.functions import FUNCTIONS
from chipgate.readers.terraform.term import Term
from chipgate.readers.terraform.values import InvalidError, Namespace, SetTerm, UnknownError, result

Names = Mapping[str, Term]  # those that a loop binds
Lookup = Callable[[str, Cursor], Term]  # any other name, and where it is used

_ON_NUMBERS: dict[str, Callable[[Any, Any], Any]] = {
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
_DEEPEST_SHARED = 8


class Budget:
    """The work on one configuration. What lies too deep, through brackets and references alike, is unknown."""

    DEPTH = 96
    STEPS = 500_000

    def __init__(self) -> None:
        self.depth = 0
        self._steps = 0

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > self.STEPS:
            raise LimitError(f"the configuration takes more than {self.STEPS:,} steps to evaluate")


class Evaluator:
    """With a `place`, the expressions are in no file of the user's, and their results are reported there."""

    def __init__(
        self, lookup: Lookup, budget: Budget, place: Cursor | None = None, literals: State = "written"
    ) -> None:
        self._lookup = lookup
        self._budget = budget
        self._place = place
        self._literals = literals

    def value(self, expression: Expression, names: Names) -> Term:
        """Unknown also where Terraform would fail. Raises LimitError."""
        try:
            return self._value(expression, names)
        except InvalidError:
            return Term.unknown_at(self._place or expression.at)

    def stands_in(self, text: str) -> bool:
        """Whether written text is a placeholder, from which nothing can be computed."""
        return has_placeholder(text)

    def member(self, collection: Term, key: Term, at: Cursor) -> Term:
        data = collection.data
        if type(data) is Namespace:
            return data.member(values.text(key), at)
        if type(data) is dict:
            if (name := values.text(key)) not in data:
                raise InvalidError
            found: Term = data[name]
            return found
        elements = values.items(collection)
        if isinstance(collection, SetTerm) or not 0 <= (index := values.whole(key)) < len(elements):
            raise InvalidError
        return elements[index]

    def joined(self, parts: list[Term], at: Cursor) -> Term:
        try:
            texts = [values.text(self._operand(part)) for part in parts]
        except (UnknownError, InvalidError):
            return Term.unknown_at(at)
        return result("".join(texts) if sum(map(len, texts)) <= values.LONGEST_TEXT else None, at)

    def _value(self, expression: Expression, names: Names) -> Term:
        at, budget = self._place or expression.at, self._budget
        budget.spend()
        if budget.depth >= budget.DEPTH:
            return Term.unknown_at(at)
        budget.depth += 1
        try:
            return self._by_kind(expression, names, at)
        except UnknownError:
            return Term.unknown_at(at)
        finally:
            budget.depth -= 1

    def _by_kind(self, expression: Expression, names: Names, at: Cursor) -> Term:
        value, parts = expression.value, expression.parts
        match expression.kind:
            case "literal":
                return Term(value, "absent" if value is None else self._literals, at)
            case "name":
                return names.get(value) or self._lookup(value, at)
            case "member":
                return self.member(self._value(parts[0], names), self._operand(self._value(parts[1], names)), at)
            case "conditional":
                return self._conditional(parts, names, at)
            case "operator":
                return result(self._operation(value, parts, names), at)
            case "call":
                return self._call(value, parts, names, at)
            case "template":
                return self.joined([self._value(part, names) for part in parts], at)
            case "for":
                return result(self._loop(value, parts, names), at)
        return Term(self._collection(expression, names), "derived", at)

    def _conditional(self, parts: tuple[Expression, ...], names: Names, at: Cursor) -> Term:
        if (condition := self._operand(self._value(parts[0], names))).unknown:
            return self._shared(self.value(parts[1], names), self.value(parts[2], names), at)
        return self._value(parts[1 if values.truth(condition) else 2], names)

    def _shared(self, one: Term, other: Term, at: Cursor, depth: int = _DEEPEST_SHARED) -> Term:
        """What holds on both branches, as the rest of `pool` does in `unknown ? merge(pool, {...}) : pool`."""
        self._budget.spend()
        if one is other:
            return one
        left, right = one.data, other.data
        if depth and type(left) is type(right) is dict and left.keys() == right.keys():
            return Term({key: self._shared(left[key], right[key], at, depth - 1) for key in left}, "derived", at)
        return Term.unknown_at(at)

    def _collection(self, expression: Expression, names: Names) -> Any:
        parts = expression.parts
        if expression.kind == "splat":
            if (source := self._value(parts[0], names)).unknown:
                raise UnknownError
            elements = source.data if type(source.data) is list else [] if source.absent else [source]
            return [self._value(parts[1], {**names, ELEMENT: element}) for element in elements]
        terms = [self._value(part, names) for part in parts]
        if expression.kind == "tuple":
            return terms
        return dict(zip(map(values.text, terms[::2]), terms[1::2], strict=True))

    def _operation(self, symbol: str, parts: tuple[Expression, ...], names: Names) -> Any:
        if symbol in ("&&", "||"):
            return self._logical(symbol == "||", parts, names)
        terms = [self._operand(self._value(part, names)) for part in parts]
        if len(terms) == 1:
            return not values.truth(terms[0]) if symbol == "!" else -values.number(terms[0])
        if symbol in ("==", "!="):
            return _equal(*terms) == (symbol == "==")
        numbers = [values.number(term) for term in terms]
        found = _ON_NUMBERS[symbol](*numbers)
        # Terraform has more digits, so 0.1 * 30 is whole there.
        return round(found, 12) if type(found) is float and abs(found - round(found)) < 1e-12 else found

    def _logical(self, deciding: bool, parts: tuple[Expression, ...], names: Names) -> bool:
        """One side can decide alone. Whether the other may then fail depends on the version, so that is no failure."""
        truths = []
        for part in parts:
            with suppress(UnknownError, InvalidError):
                truths.append(values.truth(self._operand(self._value(part, names))))
        if deciding in truths:
            return deciding
        if len(truths) < len(parts):
            raise UnknownError
        return not deciding

    def _call(self, name: str, parts: tuple[Expression, ...], names: Names, at: Cursor) -> Term:
        if name in ("try", "can"):
            return self._attempt(name, parts, names, at)
        if (function := FUNCTIONS.get(name.removesuffix("..."))) is None:
            raise UnknownError
        arguments = [self._operand(self._value(part, names)) for part in parts]
        if name.endswith("..."):
            arguments += values.items(arguments.pop())
        self._budget.spend(sum(len(each.data) for each in arguments if type(each.data) in (list, dict)) // 8)
        try:
            found = function(*arguments)
        except (TypeError, ValueError, IndexError, OverflowError):  # the wrong number of arguments, or an odd one
            raise UnknownError from None
        if type(found) in (list, range):
            self._budget.spend(len(found) // 8)
            found = [each if isinstance(each, Term) else Term(each, "derived", at) for each in found]
        return found if isinstance(found, Term) else result(found, at)

    def _attempt(self, name: str, parts: tuple[Expression, ...], names: Names, at: Cursor) -> Term:
        for part in parts:
            with suppress(InvalidError):
                found = self._value(part, names)
                if name == "try":
                    return found
                values.plain(found)
                return result(True, at)
        if name == "try":
            raise InvalidError
        return result(False, at)

    def _loop(self, loop: Loop, parts: tuple[Expression, ...], names: Names) -> Any:
        listed: list[Term] = []
        keyed: dict[str, list[Term]] = {}
        for pair in values.pairs(self._value(parts[0], names)):
            inner = {**names, **dict(zip(reversed(loop.names), reversed(pair), strict=False))}
            if values.truth(self._value(parts[1], inner)):
                listed.append(self._value(parts[2], inner))
                if len(parts) > 3:
                    keyed.setdefault(values.text(self._value(parts[3], inner)), []).append(listed[-1])
        if len(parts) == 3:
            return listed
        if len(keyed) < len(listed) and not loop.groups:
            raise InvalidError
        return {key: Term(group, "derived", group[0].at) if loop.groups else group[0] for key, group in keyed.items()}

    def _operand(self, term: Term) -> Term:
        is_placeholder = term.state == "written" and type(term.data) is str and self.stands_in(term.data)
        return Term.unknown_at(term.at) if is_placeholder else term


def _equal(left: Term, right: Term) -> bool:
    if left.unknown or right.unknown:
        raise UnknownError
    if left.absent or right.absent:
        return left.absent == right.absent
    # A list differs from a tuple of the same elements, and which of the two a value is, is not kept here.
    if (same := values.identity(left) == values.identity(right)) and type(left.data) in (list, dict):
        raise UnknownError
    # A map of mixed values holds them all as text.
    is_mixed = {type(left.data), type(right.data)} in ({str, bool}, {str, int})
    if is_mixed and values.text(left) == values.text(right):
        raise UnknownError
    return same
