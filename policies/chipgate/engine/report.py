"""What a check found. Lines and columns are worked out when they are first asked for."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from chipgate.documents.excerpts import Excerpt, excerpt, words_of
from chipgate.documents.sensitive import SensitiveView
from chipgate.fields.cursor import NOWHERE, Cursor
from chipgate.fields.fixes import Fix
from chipgate.fields.placeholders import is_stand_in
from chipgate.fields.source import Source, Span
from chipgate.inputs.gaps import Crash, Unread
from chipgate.policy.settings import Exemption
from chipgate.rules.rule import Problem, Severity, Undecided
from chipgate.subjects.subject import Subject
from chipgate.subjects.workload import Workload

SCHEMA_VERSION = 1
_LONGEST_TEXT = 2000  # several times any of ours, unless it quotes a value that is far too long
_NAME_KEYS = ("name", "groupName", "id", "address", "key")


class Location(Struct, frozen=True):
    """A place in a file. Input that came with no text has only a field."""

    path: str | None
    span: Span | None
    field: str
    label: str | None = None
    source: Source | None = None
    message: str = ""  # the finding's own words, which its excerpt may repeat
    parsed: bool = True

    @property
    def excerpt(self) -> Excerpt | None:
        """The line at `span`, with every other value left out."""
        if not (self.source and self.span):
            return None
        return excerpt(self.source, self.span, set(words_of(f"{self.message} {self.label or ''}")), parsed=self.parsed)

    def as_dict(self) -> dict[str, Any]:
        span = self.span
        position = {"line": span.line, "column": span.column} if span else {"line": None, "column": None}
        return {"path": self.path, **position, "field": self.field, "label": self.label}


class _Outcome:
    """What findings and unchecked items share: a rule, a subject and a place."""

    def __init__(self, rule: str, about: Subject, at: Cursor, related: Iterable[Cursor] = ()) -> None:
        self.rule = rule
        self._about = about
        self._at = about.at if at.document is NOWHERE.document else at
        # A value from outside any file, such as a flag, is reported at the subject that it went into.
        self._shown_at = self._at if self._at.document.source or not about.at.document.source else about.at
        self._secrets: set[str] = set()
        for cursor in (about.at, at, *related):
            if isinstance(cursor.document, SensitiveView):
                self._secrets |= cursor.document.secrets(cursor.route)

    def _redacted(self, text: str) -> str:
        for secret in sorted(self._secrets, key=len, reverse=True):
            if secret in text:
                text = re.sub(rf"(?<![\w-]){re.escape(secret)}(?![\w-])", "(sensitive)", text)
        return text

    def _shown(self, text: str) -> str:
        text, kept = self._redacted(text), _LONGEST_TEXT // 5
        return f"{text[:kept]}...{text[-kept:]}" if len(text) > _LONGEST_TEXT else text

    def _locate(self, at: Cursor, label: str | None = None, span: Span | None = None, message: str = "") -> Location:
        document, route = at.document, at.route
        source = None if type(at.data) is str and at.data in self._secrets else document.source
        label = label and self._shown(label)
        return Location(
            document.path, span or document.locate(route), document.field(route), label, source, message, span is None
        )

    @property
    def subject(self) -> str:
        return self._redacted(self._about.title)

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
        return self._locate(self._shown_at)

    @property
    def line(self) -> int | None:
        return self.location.span.line if self.location.span else None

    @property
    def column(self) -> int | None:
        return self.location.span.column if self.location.span else None


class Finding(_Outcome):
    def __init__(self, rule: str, severity: Severity, problem: Problem, about: Subject) -> None:
        super().__init__(rule, about, problem.at, (label.at for label in problem.related))
        self.severity = severity
        self.message = self._shown(problem.message)
        holder = self._at.document.original
        if self._shown_at is not self._at and holder.read_only:  # an object of the cluster, which has no lines
            self.message += f" (in {holder.field(self._at.route)})"
        self.help = problem.help and self._shown(problem.help)
        self.fix: Fix | None = problem.fix
        self._problem = problem
        self._traced_to: Cursor | None = None

    def __repr__(self) -> str:
        return f"<{self.severity}[{self.rule}] {self.subject} {self.field}: {self.message}>"

    @property
    def labels(self) -> dict[str, str]:
        """Those of the object or launch command that it is about."""
        about = self._about
        submission = about.submission if isinstance(about, Workload) else None
        labels = (submission.labels if submission else about.at["metadata"]["labels"]).data
        return {key: value for key, value in labels.items() if type(value) is str} if type(labels) is dict else {}

    @cached_property
    def location(self) -> Location:
        return self._locate(self._shown_at, self._problem.label, self._problem.span, self.message)

    @property
    def path(self) -> str | None:
        return self._traced_to.document.path if self._traced_to else self.own_path

    @property
    def own_path(self) -> str | None:
        """The file of the field itself, wherever its value was given."""
        return self._shown_at.document.path

    def trace(self, source_of: Callable[[Cursor], Cursor | None]) -> None:
        """For rendered input: shows each value in the values file or patch that `source_of` finds it in."""
        labels = [label for label in self._problem.related if label.at.document is not NOWHERE.document]
        related = [self._locate(source_of(each.at) or each.at, each.text, message=self.message) for each in labels]
        if self._problem.span is None and (given := source_of(self._shown_at)):
            related.append(replace(self.location, label="rendered here"))
            self._traced_to = given
            self.location = self._locate(given, self._problem.label, message=self.message)
        self.related = tuple(related)

    @property
    def origin(self) -> str | None:
        """For rendered input, the template, overlay or values file that it came from."""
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
        labels = (label for label in self._problem.related if label.at.document is not NOWHERE.document)
        return tuple(self._locate(label.at, label.text, message=self.message) for label in labels)

    @property
    def identity(self) -> tuple[str, ...]:
        """The rule, the place by names rather than indexes, and the offending values. It survives unrelated edits."""
        places = (self._at, *(label.at for label in self._problem.related))
        source, span = self.location.source, self._problem.span
        unparsed = (source.line(span.line).strip() if source else "",) if span else ()
        return (self.rule, _named_route(self._at), *map(_scalar, places), *unparsed)

    @property
    def fingerprint(self) -> str:
        """Baselines and code scanning store this, so what goes into it must not change."""
        import hashlib  # loads OpenSSL, which a run without findings never needs

        return hashlib.sha256(json.dumps([self._about.title, *self.identity]).encode()).hexdigest()[:20]

    def as_unchecked(self, reason: str) -> Unchecked:
        item = Unchecked(self.rule, Undecided(reason, self._at), self._about)
        item.location = self.location
        return item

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
            "fix": {"title": self._shown(self.fix.title), "safe": self.fix.safe} if self.fix else None,
        }


class Unchecked(_Outcome):
    """A rule that applied but could not decide. `flag` is the option that would settle it, if one would."""

    def __init__(self, rule: str, undecided: Undecided, about: Subject) -> None:
        super().__init__(rule, about, undecided.at)
        self.reason = self._shown(undecided.reason)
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


class Report(Struct, kw_only=True):
    findings: list[Finding] = []
    unchecked: list[Unchecked] = []
    unread: list[Unread] = []
    not_rendered: list[Unread] = []  # charts and overlays that were only found; they are among `unchecked` too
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
            "unread": [{"path": file.path, "reason": file.reason} for file in self.unread],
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
                "unread": len(self.unread),
                "exempted": len(self.exempted),
                "ignored": len(self.ignored),
                "baselined": len(self.baselined),
            },
        }


def _named_route(at: Cursor) -> str:
    if at.parent is None:
        return ""
    step = at.key
    if isinstance(step, int):
        names = (at.data.get(key) for key in _NAME_KEYS) if type(at.data) is dict else ()
        step = next((name for name in names if type(name) is str), "")
    return f"{_named_route(at.parent)}/{step}"


def _scalar(at: Cursor) -> str:
    return str(at.data) if type(at.data) in (str, int, float, bool) else ""
