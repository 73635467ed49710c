"""What a check found. Lines and columns are worked out when they are first asked for."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from chipgate.documents.document import Span
from chipgate.documents.node import NOWHERE, Node
from chipgate.documents.placeholders import is_stand_in
from chipgate.fixes import Fix
from chipgate.rules.rule import Problem, Severity, Undecided
from chipgate.subjects.subject import Subject

if TYPE_CHECKING:
    from chipgate.policy.settings import Exemption

SCHEMA_VERSION = 1
_NAME_KEYS = ("name", "groupName", "id", "address", "key")


class Location(Struct, frozen=True):
    """A place in a file. Input that came with no text has only a field."""

    path: str | None
    span: Span | None
    field: str
    label: str | None = None
    source_line: str = ""

    def as_dict(self) -> dict[str, Any]:
        span = self.span
        position = {"line": span.line, "column": span.column} if span else {"line": None, "column": None}
        return {"path": self.path, **position, "field": self.field, "label": self.label}


def _locate(at: Node, label: str | None = None, span: Span | None = None) -> Location:
    source, route = at.document.source, at.route
    span = span or at.document.locate(route)
    text = source.line(span.line) if source and span else ""
    return Location(at.document.path, span, at.document.field(route), label, text)


class _Outcome:
    """What findings and unchecked items share: a rule, a subject and a place."""

    def __init__(self, rule: str, about: Subject, at: Node) -> None:
        self.rule = rule
        self._about = about
        self._at = about.at if at.document is NOWHERE.document else at
        # A value from outside any file, such as a flag, is reported at the subject that it went into.
        self._shown_at = self._at if self._at.document.source or not about.at.document.source else about.at

    @property
    def subject(self) -> str:
        return self._about.title

    @property
    def name(self) -> str:
        return self._about.name

    @property
    def namespace(self) -> str | None:
        return self._about.namespace

    @property
    def path(self) -> str | None:
        return self._shown_at.document.path

    @property
    def field(self) -> str:
        return self._at.field

    @property
    def address(self) -> str:
        """How to find it where there is no file: `research/Job/train spec.parallelism`."""
        return f"{self.namespace + '/' if self.namespace else ''}{self.subject} {self.field}".rstrip()

    @cached_property
    def location(self) -> Location:
        return _locate(self._shown_at)

    @property
    def line(self) -> int | None:
        return self.location.span.line if self.location.span else None

    @property
    def column(self) -> int | None:
        return self.location.span.column if self.location.span else None


class Finding(_Outcome):
    def __init__(self, rule: str, severity: Severity, problem: Problem, about: Subject) -> None:
        super().__init__(rule, about, problem.at)
        self.severity = severity
        self.message = problem.message
        self.help = problem.help
        self.fix: Fix | None = problem.fix
        self._problem = problem

    def __repr__(self) -> str:
        return f"<{self.severity}[{self.rule}] {self.subject} {self.field}: {self.message}>"

    @cached_property
    def location(self) -> Location:
        return _locate(self._shown_at, self._problem.label, self._problem.span)

    @property
    def origin(self) -> str | None:
        """For rendered input, the template or overlay that it came from."""
        return self._shown_at.document.original.origin

    @property
    def sentence(self) -> str:
        """The message and the help, for outputs that have one text field."""
        origin = f" (rendered from {self.origin})" if self.origin else ""
        return f"{self.subject if self.path else self.address}: {self.message}{origin}" + (
            f"\nhelp: {self.help}" if self.help else ""
        )

    @cached_property
    def related(self) -> tuple[Location, ...]:
        labels = self._problem.related
        return tuple(_locate(label.at, label.text) for label in labels if label.at.document is not NOWHERE.document)

    @property
    def identity(self) -> tuple[str, ...]:
        """The rule, the place by names rather than indexes, and the offending values. It survives unrelated edits."""
        places = (self._at, *(label.at for label in self._problem.related))
        unparsed = (self.location.source_line.strip(),) if self._problem.span else ()
        return (self.rule, _named_route(self._at), *map(_scalar, places), *unparsed)

    def as_dict(self) -> dict[str, Any]:
        span = self.location.span
        return {
            "rule": self.rule,
            "severity": self.severity,
            "message": self.message,
            "help": self.help,
            "subject": self.subject,
            "namespace": self.namespace,
            "path": self.path,
            "line": self.line,
            "column": self.column,
            "end_line": span.end_line if span else None,
            "end_column": span.end_column if span else None,
            "field": self.field,
            "origin": self.origin,
            "related": [location.as_dict() for location in self.related],
            "fix": {"title": self.fix.title, "safe": self.fix.safe} if self.fix else None,
        }


class Unchecked(_Outcome):
    """A rule that applied but could not decide. `flag` is the option that would settle it, if one would."""

    def __init__(self, rule: str, undecided: Undecided, about: Subject) -> None:
        super().__init__(rule, about, undecided.at)
        self.reason = undecided.reason
        self.flag = undecided.flag
        data = self._at.data
        # The whole value is a placeholder. Kubernetes itself fills in $(NAME).
        self.placeholder = type(data) is str and " " not in data and not data.startswith("$(") and is_stand_in(data)

    def __repr__(self) -> str:
        return f"<unchecked[{self.rule}] {self.subject}: {self.reason}>"

    def as_dict(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            "subject": self.subject,
            "namespace": self.namespace,
            "path": self.path,
            "line": self.line,
            "reason": self.reason,
            "flag": self.flag,
        }


class Crash(Struct, frozen=True):
    """A rule or reader that raised. It is listed as unchecked too, and the others still ran."""

    rule: str
    subject: str
    error: BaseException


class Report(Struct, kw_only=True):
    findings: list[Finding] = []
    unchecked: list[Unchecked] = []
    exempted: list[tuple[Finding, Exemption]] = []
    ignored: list[Finding] = []  # by a comment; the linter only
    baselined: list[Finding] = []  # the same, by a baseline file
    crashes: list[Crash] = []
    failures: list[str] = []  # a message for each input that was asked for and could not be had
    subjects: int = 0
    files: int = 0
    passed_over: int = 0  # of `files`, those with nothing in them to judge

    @property
    def ok(self) -> bool:
        """No finding is an error."""
        return all(finding.severity != "error" for finding in self.findings)

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    def set_aside(self, covered: Callable[[Finding], bool], into: list[Finding]) -> None:
        """Move the findings that are `covered` to `into`. It is asked once about each."""
        findings, self.findings = self.findings, []
        for finding in findings:
            (into if covered(finding) else self.findings).append(finding)

    def absorb(self, other: Report) -> None:
        """Add what another check found."""
        for name in self.__struct_fields__:
            setattr(self, name, getattr(self, name) + getattr(other, name))

    def as_dict(self) -> dict[str, Any]:
        return {
            "schema_version": SCHEMA_VERSION,
            "findings": [finding.as_dict() for finding in self.findings],
            "unchecked": [item.as_dict() for item in self.unchecked],
            "exempted": [finding.as_dict() | {"reason": exemption.reason} for finding, exemption in self.exempted],
            "failures": self.failures,
            "summary": {
                "files": self.files,
                "passed_over": self.passed_over,
                "subjects": self.subjects,
                "errors": self.count("error"),
                "warnings": self.count("warning"),
                "infos": self.count("info"),
                "unchecked": len(self.unchecked),
                "exempted": len(self.exempted),
                "ignored": len(self.ignored),
                "baselined": len(self.baselined),
            },
        }


def _named_route(at: Node) -> str:
    if at.parent is None:
        return ""
    step = at.key
    if isinstance(step, int):
        names = (at.data.get(key) for key in _NAME_KEYS) if type(at.data) is dict else ()
        step = next((name for name in names if type(name) is str), "")
    return f"{_named_route(at.parent)}/{step}"


def _scalar(at: Node) -> str:
    return str(at.data) if type(at.data) in (str, int, float, bool) else ""
