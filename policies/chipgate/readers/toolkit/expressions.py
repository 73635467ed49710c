"""Evaluates the `$(...)` and `((...))` in a blueprint's text: the part of HCL that decides hardware.

Whatever lies outside that part, such as a `for` expression or a function that we lack, is unknown.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from chipgate.documents.node import Node
from chipgate.readers.terraform.term import Term
from chipgate.readers.toolkit import operations

# Gives `vars.NAME` or `MODULE.OUTPUT`; None if that cannot be known.
Lookup = Callable[[str, str], Term | None]

_TOKEN = re.compile(r'\s*([A-Za-z_][\w-]*|\d+(?:\.\d+)?|"(?:[^"\\\n]|\\.)*"|[=!<>]=|&&|\|\||\S|\Z)', re.ASCII)
_PRECEDENCE = {"||": 1, "&&": 2, "==": 3, "!=": 3, "<": 4, "<=": 4, ">": 4, ">=": 4, "+": 5, "-": 5}
_PRECEDENCE |= dict.fromkeys("*/%", 6)
_LITERALS = {"true": True, "false": False}
_LONGEST_NUMBER = 18


class Nesting:
    """How deep evaluation has gone, through brackets and references alike."""

    LIMIT = 64

    def __init__(self) -> None:
        self.depth = 0


class _UnreadableError(Exception):
    pass


def evaluate(at: Node, lookup: Lookup, nesting: Nesting) -> Term:
    """The value of the text at `at`. Text that is one reference gives the very term that it refers to."""
    text: str = at.data
    depth = nesting.depth
    try:
        if text.startswith("((") and text.endswith("))"):
            return _Parser(at, lookup, nesting, raw=True).whole()
        return _interpolated(at, _Parser(at, lookup, nesting, raw=False))
    except _UnreadableError:
        nesting.depth = depth
        return Term.unknown_at(at)


def _interpolated(at: Node, parser: _Parser) -> Term:
    text: str = at.data
    if "$(" not in text:
        return Term(text, "written", at)
    parts: list[Term] = []
    position = 0
    while (start := text.find("$(", position)) >= 0:
        if text[start - 1 : start] == "\\":
            raise _UnreadableError  # literal text that only a shell would expand
        if start > position:
            parts.append(Term(text[position:start], "derived", at))
        term, position = parser.bracketed(start + 2)
        parts.append(term)
    if position < len(text):
        parts.append(Term(text[position:], "derived", at))
    return parts[0] if len(parts) == 1 else operations.result(operations.joined(parts), at)


class _Parser:
    """Evaluates as it parses. Raw Terraform says `var.x` and `module.id.out` for `vars.x` and `id.out`."""

    def __init__(self, at: Node, lookup: Lookup, nesting: Nesting, *, raw: bool) -> None:
        self._at = at
        self._lookup = lookup
        self._nesting = nesting
        self._raw = raw
        self._token = ""
        self._end = 0

    def whole(self) -> Term:
        self._take()
        term = self._expression()
        self._expect("")
        return term

    def bracketed(self, start: int) -> tuple[Term, int]:
        """The expression from `start`, and the position after the bracket that closes it."""
        self._end = start
        self._take()
        term = self._expression()
        if self._token != ")":
            raise _UnreadableError
        return term, self._end

    def _expression(self) -> Term:
        self._deepen()
        term = self._binary(1)
        if self._accept("?"):
            if_true = self._expression()
            self._expect(":")
            if_false = self._expression()
            condition = operations.truth(term)
            term = self._result(None) if condition is None else if_true if condition else if_false
        self._nesting.depth -= 1
        return term

    def _binary(self, weakest: int) -> Term:
        left = self._unary()
        while (precedence := _PRECEDENCE.get(self._token, 0)) >= weakest:
            operator = self._take()
            self._deepen()
            left = self._result(operations.binary(operator, left, self._binary(precedence + 1)))
            self._nesting.depth -= 1
        return left

    def _unary(self) -> Term:
        operators = []
        while self._token in ("-", "!"):
            operators.append(self._take())
        term = self._primary()
        while self._token in (".", "["):
            term = self._member(term)
        for operator in reversed(operators):
            term = self._result(operations.unary(operator, term))
        return term

    def _member(self, term: Term) -> Term:
        if self._take() == ".":
            key: Any = self._take()
        else:
            key = self._expression().data
            self._expect("]")
        return operations.member(term, key) or self._result(None)

    def _primary(self) -> Term:
        token = self._take()
        if token == "(":
            term = self._expression()
            self._expect(")")
            return term
        if token == "[":
            return self._result(self._sequence("]"))
        if token == "{":
            return self._result(self._mapping())
        if token.isascii() and (token[:1].isalpha() or token[:1] == "_"):
            return self._named(token)
        return self._result(_literal(token))

    def _named(self, word: str) -> Term:
        if word in _LITERALS:
            return self._result(_LITERALS[word])
        if word == "null":
            return Term(None, "absent", self._at)
        if self._accept("("):
            return self._result(operations.call(word, self._sequence(")")))
        self._expect(".")
        if self._raw and word == "module":
            word = self._take()
            self._expect(".")
        elif self._raw:
            word = "vars" if word == "var" else ""
        return self._lookup(word, self._take()) or self._result(None)

    def _sequence(self, closing: str) -> list[Term]:
        terms = []
        while not self._accept(closing):
            terms.append(self._expression())
            if self._token != closing:
                self._expect(",")
        return terms

    def _mapping(self) -> dict[str, Term]:
        members = {}
        while not self._accept("}"):
            key = self._take().strip('"')
            if "${" in key or self._take() not in ("=", ":"):
                raise _UnreadableError
            members[key] = self._expression()
            self._accept(",")
        return members

    def _result(self, data: Any) -> Term:
        return operations.result(data, self._at)

    def _deepen(self) -> None:
        self._nesting.depth += 1
        if self._nesting.depth > Nesting.LIMIT:
            raise _UnreadableError

    def _take(self) -> str:
        taken = self._token
        match = _TOKEN.match(self._at.data, self._end)
        if match is None or match[1] == '"':
            raise _UnreadableError
        self._token, self._end = match[1], match.end()
        return taken

    def _accept(self, token: str) -> bool:
        if self._token != token:
            return False
        self._take()
        return True

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise _UnreadableError


def _literal(token: str) -> str | float | None:
    if token.startswith('"'):
        return None if any(mark in token for mark in ("\\", "${", "%{")) else token[1:-1]
    if not (token.isascii() and token[:1].isdigit()) or len(token) > _LONGEST_NUMBER:
        raise _UnreadableError
    return float(token) if "." in token else int(token)
