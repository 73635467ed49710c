"""A policy as the engine uses it. Reading one from a file is `chipgate.policy.file`, which costs more to import."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, date, datetime
from fnmatch import fnmatchcase
from typing import Any, Literal, Protocol

from msgspec import Struct, field

from chipgate.catalog import SHIPPED, Catalog
from chipgate.rules import builtin_rules
from chipgate.rules.rule import Rule, Severity
from chipgate.scheduling.facts import ClusterFacts

Mode = Literal["enforce", "warn", "audit"]
PathTest = Callable[[str], bool]
Severities = Mapping[str, Severity | Literal["off"]]

_MILDEST_FIRST: tuple[Mode, ...] = ("audit", "warn", "enforce")


class Scoped(Protocol):
    """What an exemption looks at in a finding."""

    rule: str

    @property
    def namespace(self) -> str | None: ...
    @property
    def name(self) -> str: ...
    @property
    def subject(self) -> str: ...
    @property
    def path(self) -> str | None: ...
    @property
    def labels(self) -> Mapping[str, str]: ...


class Sender(Protocol):
    """Who sent an object to the API server."""

    @property
    def username(self) -> str: ...
    @property
    def groups(self) -> Iterable[str] | None: ...


class Exemption(Struct, frozen=True, kw_only=True, eq=False):
    """Covers the findings of one rule that match all of its scopes."""

    rule: str
    reason: str
    namespace: str | None = None
    name: str | None = None
    path: PathTest | None = None
    labels: Mapping[str, str] = {}
    users: tuple[str, ...] = ()  # with `groups`, one scope: any of them will do
    groups: tuple[str, ...] = ()
    expires: date | None = None  # the last day on which it holds, in UTC
    file: str | None = None
    line: int | None = None

    @property
    def expired(self) -> bool:
        return self.expires is not None and datetime.now(UTC).date() > self.expires

    @property
    def is_personal(self) -> bool:
        return bool(self.users or self.groups)

    def covers(self, finding: Scoped, sender: Sender | None = None) -> bool:
        return (
            self.holds_for(finding.rule, finding.namespace)
            and self.names(finding.name, finding.subject)
            and (self.path is None or (finding.path is not None and self.path(finding.path)))
            and (not self.labels or self._is_labelled(finding.labels))
            and (not self.is_personal or (sender is not None and self._lists(sender)))
        )

    def holds_for(self, rule: str, namespace: str | None) -> bool:
        """Today, for whatever there matches its other scopes."""
        return rule == self.rule and fnmatchcase(namespace or "", self.namespace or "*") and not self.expired

    def names(self, name: str, title: str) -> bool:
        return self.name is None or fnmatchcase(name, self.name) or fnmatchcase(title, self.name)

    def _is_labelled(self, labels: Mapping[str, str]) -> bool:
        return all(key in labels and fnmatchcase(labels[key], value) for key, value in self.labels.items())

    def _lists(self, sender: Sender) -> bool:
        return any(fnmatchcase(sender.username, user) for user in self.users) or any(
            fnmatchcase(own, group) for own in sender.groups or () for group in self.groups
        )


class Admission(Struct, frozen=True, kw_only=True):
    mode: Mode = "enforce"
    namespaces: Mapping[str, Mode] = {}
    rules: Mapping[str, Mode] = {}
    strict_children: bool = False
    fail_closed: bool = False
    deadline_seconds: float = 1.0

    def mode_for(self, namespace: str, rule: str | None = None) -> Mode:
        """A namespace's mode and a rule's each replace `mode`. Where both are given, the milder holds."""
        own = self.rules.get(rule) if rule else None
        if not (self.namespaces and (patterns := matching(self.namespaces, namespace))):
            return own or self.mode
        there = self.namespaces[patterns[-1]]
        return min(there, own or there, key=_MILDEST_FIRST.index)

    def is_milder(self, namespace: str, rule: str, other: str) -> bool:
        own, others = (_MILDEST_FIRST.index(self.mode_for(namespace, each)) for each in (rule, other))
        return own < others

    def strictest_mode(self, namespace: str) -> Mode:
        """Of any rule there."""
        return max((self.mode_for(namespace, rule) for rule in (None, *self.rules)), key=_MILDEST_FIRST.index)


class Target(Struct, frozen=True):
    """Other cluster facts for part of a repository."""

    covers: PathTest
    cluster: ClusterFacts


class Chart(Struct, frozen=True):
    """A Helm chart and its sets of values files. Paths are relative to `root`, and those of values may be patterns."""

    root: str
    path: str
    values: tuple[tuple[str, ...], ...]
    namespace: str | None


class Policy(Struct, frozen=True, kw_only=True, eq=False):
    path: str | None = None
    files: tuple[str, ...] = ()  # `path`, and all that it extends
    rules: tuple[Rule, ...] = field(default_factory=builtin_rules)  # plugins' too, and those that are off
    severities: Severities = {}
    namespaces: Mapping[str, Severities] = {}  # by name or pattern, laid over `severities`
    options: Mapping[str, Mapping[str, Any]] = {}  # only those that the policy sets
    exemptions: tuple[Exemption, ...] = ()
    cluster: ClusterFacts = ClusterFacts()
    targets: tuple[Target, ...] = ()
    charts: tuple[Chart, ...] = ()
    excludes: PathTest | None = None
    catalog: Catalog = SHIPPED
    admission: Admission = Admission()
    help_url: str | None = None

    def severities_in(self, namespace: str | None) -> Severities:
        severities = dict(self.severities)
        for pattern in matching(self.namespaces, namespace):
            severities.update(self.namespaces[pattern])
        return severities

    def is_off(self, rule: str) -> bool:
        """In every namespace."""
        return self.severities.get(rule) == "off" and all(
            there.get(rule, "off") == "off" for there in self.namespaces.values()
        )


def matching(patterns: Iterable[str], namespace: str | None) -> tuple[str, ...]:
    """The strongest last: the name itself, before it the longest pattern. Helm sorts keys, so order cannot count."""
    if namespace is None:
        return ()
    found = sorted((pattern for pattern in patterns if fnmatchcase(namespace, pattern)), reverse=True)
    return tuple(sorted(found, key=lambda pattern: (pattern == namespace, len(pattern))))


def path_test(patterns: list[str], root: str) -> PathTest:
    """Whether a path matches any of these .gitignore-style patterns, which are relative to `root`."""
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec.from_lines(patterns)

    def matches(path: str) -> bool:
        relative = os.path.relpath(path, root).replace(os.sep, "/")
        return spec.match_file(relative + "/" if path.endswith(("/", os.sep)) else relative)

    return matches
