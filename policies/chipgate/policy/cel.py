"""A CEL expression about a job: what it reads, what is wrong with it, and its result where values may be unknown."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache
from math import prod
from typing import Any

from chipgate.errors import PolicyError, did_you_mean
from chipgate.subjects.job import CAPACITIES
from chipgate.values.patterns import regex

FIELDS = {
    "kind": "string",
    "name": "string",
    "namespace": "string",
    "labels": "map<string,string>",
    "annotations": "map<string,string>",
    "gpus": "int",
    "tpus": "int",
    "accelerators": "list<string>",
    "machine_types": "list<string>",
    "queue": "string",
    "capacity": "string",
    "groups": "list<map<string,dyn>>",
}
GROUP_FIELDS = {"name": "string", "pods": "int", "gpus": "int", "tpus": "int", "topology": "string", "images": "list"}

_LONGEST = 4096
_MOST_KEPT, _LONGEST_KEPT = 512, 1000  # results, and the characters of what each is for
# The library stops after 10,000 turns of loops, but counts no bytes. These keep it from building huge values.
_MOST_COPIES = 1000
_GROWING = ("replace", "format", "join")

_TEXT = r"""[bB]?(?:[rR](?:'{3}.*?'{3}|"{3}.*?"{3}|'[^']*'|"[^"]*")|'{3}(?:\\.|.)*?'{3}|"{3}(?:\\.|.)*?"{3}"""
_TEXT += r"""|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")"""
_TOKEN = regex(rf"//[^\n]*|({_TEXT}|\w+|[<>=!]=|&&|\|\||\S)", re.DOTALL)
_LOOP = regex(r"\. (?:all|exists|exists_one|map|filter|optMap|optFlatMap) \( (\w+) ,")
_ALWAYS_THERE = regex(
    rf"has \( job \. (\w+) \)|job \. \? (\w+)|(?<!labels)(?<!annotations) \. \? ({'|'.join(GROUP_FIELDS)})\b"
    rf"|has \( [^()]*(?<!labels)(?<!annotations) \. ({'|'.join(GROUP_FIELDS)}) \)"
)
_BEFORE_COMPARISON, _AFTER_COMPARISON = r"(?:^|(?<=[(,?:] )|(?<=&& )|(?<=\|\| ))", r"(?= ?$| [),?:]| &&| \|\|)"
_FUNCTIONS = (
    *("all", "exists", "exists_one", "map", "filter", "has", "size", "int", "double", "string", "orValue", "hasValue"),
    *("contains", "startsWith", "endsWith", "matches", "lowerAscii", "upperAscii", "split", "substring", "trim"),
)


class Expression:
    """Raises ValueError for one that cannot be used, and PolicyError where the library is missing."""

    def __init__(self, text: str) -> None:
        if len(text) > _LONGEST:
            raise ValueError(f"it is longer than {_LONGEST} characters; split it into several rules")
        self._texts: list[str] = []
        self._results: dict[str, bool | str] = {}
        # Its tokens with one blank between them, and each string as `$` and its number, so that patterns can read it.
        self._shape = " ".join(self._plain(token) for token in _TOKEN.findall(text) if token)
        self._refuse_misuse()
        typed, untyped = _environments()
        try:
            result = typed.compile(text).return_type().name()
            self._program = untyped.compile(text)
        except RuntimeError as error:
            raise ValueError(_explained(str(error), text)) from None
        if result != "BOOL":
            raise ValueError(f"the result must be true or false, but is of the type {result.lower()}")
        self._refuse_wrong_texts()
        self.fields = tuple(dict.fromkeys(re.findall(r"\bjob \. (\w+)", self._shape)))
        self.group_fields = tuple(name for name in GROUP_FIELDS if re.search(rf"(?<!job) \. {name}\b", self._shape))
        self.keys = {name: self._keys_read(name) for name in ("labels", "annotations")}
        self.thresholds = {name: self._thresholds(name) for name in ("gpus", "tpus")}

    def result(self, values: Mapping[str, Any]) -> bool | str:
        """Or else the error. A field that `values` lacks is an error only if the result depends on it."""
        # Most jobs of a cluster look alike to a rule, and a call into the library costs more than the rest of it.
        key = repr(values)
        if (result := self._results.get(key)) is None:
            result = self._evaluated(values)
            if len(self._results) >= _MOST_KEPT:
                self._results.clear()
            if len(key) <= _LONGEST_KEPT:
                self._results[key] = result
        return result

    def _evaluated(self, values: Mapping[str, Any]) -> bool | str:
        try:
            result = self._program.eval(data=values).value()
        except RuntimeError as error:
            return "it takes more than 10,000 steps" if "budget" in str(error) else "it cannot be evaluated on this job"
        return result if type(result) is bool else str(result)

    def _plain(self, token: str) -> str:
        if len(token) == 1 or token[-1] not in "'\"":
            return token
        self._texts.append(token)
        return f"${len(self._texts) - 1}"

    def _text(self, number: str) -> str:
        return str(_environments()[1].compile(self._texts[int(number)]).eval().value())

    def _refuse_misuse(self) -> None:
        if found := _ALWAYS_THERE.search(self._shape):
            name = found[found.lastindex or 0]
            if name in FIELDS or name in GROUP_FIELDS:
                raise ValueError(f"{name} is always there, so has() and .? do not apply; compare it with '', 0 or []")
        if found := re.search(rf"\. ({'|'.join(_GROWING)}) \(", self._shape):
            raise ValueError(f"{found[1]}() is not available, since its result has no bound")
        if prod(self._uses_of_loop_variables()) > _MOST_COPIES:
            raise ValueError("it has too many loops for its cost to be bounded; split it into several rules")

    def _uses_of_loop_variables(self) -> Iterator[int]:
        for loop in _LOOP.finditer(self._shape):
            depth, uses = 1, 0
            for token in self._shape[loop.end() :].split():
                depth += (token == "(") - (token == ")")
                uses += token == loop[1]
                if not depth:
                    break
            yield max(1, uses)

    def _refuse_wrong_texts(self) -> None:
        for number in re.findall(r"\. matches \( \$(\d+) \)", self._shape):
            tried = _environments()[1].compile(f"''.matches({self._texts[int(number)]})").eval().value()
            if type(tried) is not bool:
                raise ValueError(str(tried).partition(": ")[2])
        for compared in re.findall(r"job \. capacity (?:[=!]= \$\d+|in \[[ ,$\d]*\])(?! [.+])", self._shape):
            for word in map(self._text, re.findall(r"\d+", compared)):
                if word not in CAPACITIES:
                    hint = did_you_mean(word.lower(), CAPACITIES) or f"; it is one of {', '.join(CAPACITIES)}"
                    raise ValueError(f"job.capacity is never {word!r}{hint}")

    def _keys_read(self, name: str) -> frozenset[str] | None:
        """The keys of this map whose values it reads; None if that may be any."""
        tested = rf"has \( job \. {name} \. \w+ \)|\bin job \. {name}(?! [.\[])"
        rest = re.sub(tested, "", self._shape)
        found = re.findall(rf"job \. {name} (?:\[ (?:\? )?\$(\d+) \]|\. (?:\? )?(\w+)\b(?! \())", rest)
        if len(found) < rest.count(f"job . {name}"):
            return None
        return frozenset(self._text(number) if number else word for number, word in found)

    def _thresholds(self, name: str) -> tuple[int, ...] | None:
        """The numbers that this total is compared with; None if it is used in any other way."""
        comparison = rf"{_BEFORE_COMPARISON}job \. {name} (?:[<>]=?|[=!]=) (\d+){_AFTER_COMPARISON}"
        found = re.findall(comparison, self._shape)
        return tuple(map(int, found)) if len(found) == self._shape.count(f"job . {name}") else None


@cache
def _environments() -> tuple[Any, Any]:
    """One checks an expression, and knows a group's fields. The other runs it, on groups that may lack some."""
    try:
        from cel_expr_python import cel
        from cel_expr_python.ext import ext_optional, ext_strings
        from google.protobuf import descriptor_pb2, descriptor_pool
    except ImportError:
        raise PolicyError(
            "a site rule needs the package cel-expr-python: pip install 'chipgate[cel]'. "
            "It is built for Linux with glibc, macOS and Windows, and not for Alpine"
        ) from None
    file = descriptor_pb2.FileDescriptorProto(name="job.proto", package="chipgate", syntax="proto3")
    group = file.message_type.add(name="Group")
    for number, (name, kind) in enumerate(GROUP_FIELDS.items(), 1):
        field = group.field.add(name=name, number=number)
        field.type = field.TYPE_INT64 if kind == "int" else field.TYPE_STRING
        field.label = field.LABEL_REPEATED if kind == "list" else field.LABEL_OPTIONAL
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    # Each field is a variable of its own, so that a misspelt one is refused and an unknown one can be left out.
    variables = {f"job.{name}": cel.Type(kind) for name, kind in FIELDS.items()}
    typed = variables | {"job.groups": cel.Type.List(cel.Type("chipgate.Group"))}
    checks, runs = (
        cel.NewEnv(pool, variables=each, extensions=[ext_strings.ExtStrings(), ext_optional.ExtOptional()])
        for each in (typed, variables)
    )
    return checks, runs


def _explained(error: str, text: str) -> str:
    found = re.search(r"<input>:(\d+):(\d+): (.*?)(?: \[[A-Z_]+\])?$", error, re.MULTILINE)
    if found is None:
        return "it is nested too deeply" if "recursion" in error else error.partition("\n")[0]
    line, column, cause = found.groups()
    if field := re.match(r"undefined field '(\w+)'", cause):
        return f"a group has no field {field[1]}{_hint(field[1], GROUP_FIELDS)}"
    if name := re.match(r"undeclared reference to '([\w.]+)'", cause):
        if name[1].startswith("job."):
            written = name[1].split(".")[1]
            return f"job has no field {written}{_hint(written, FIELDS)}"
        known = (*(f"job.{each}" for each in FIELDS), *_FUNCTIONS)
        hint = did_you_mean(name[1], known) if name[1] != "job" else ""
        return f"there is no {name[1]}{hint or '; write job.FIELD, and put text in quotes'}"
    place = f"line {line}, column {column}" if "\n" in text.strip() else f"column {column}"
    return f"{cause} (at {place} of the expression)"


def _hint(name: str, known: Mapping[str, str]) -> str:
    return did_you_mean(name, known) or f"; it has {', '.join(known)}"
