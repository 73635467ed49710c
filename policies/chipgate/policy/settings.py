"""A policy as the engine uses it. Reading one from a file is `chipgate.policy.file`, which costs more to import."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct, field

from chipgate.catalog import Catalog
from chipgate.cluster.facts import ClusterFacts
from chipgate.rules import builtin_rules
from chipgate.rules.rule import Rule, Severity

if TYPE_CHECKING:
    from chipgate.report import Finding

Mode = Literal["enforce", "warn", "audit"]
PathTest = Callable[[str], bool]

_SHIPPED_CATALOG = Catalog()


class Exemption(Struct, frozen=True, kw_only=True, eq=False):
    """Covers the findings of one rule that match all of its scopes."""

    rule: str
    reason: str
    namespace: str | None = None
    name: str | None = None
    path: PathTest | None = None
    expires: date | None = None  # the last day on which it holds, in UTC
    line: int | None = None

    @property
    def expired(self) -> bool:
        return self.expires is not None and datetime.now(UTC).date() > self.expires

    def covers(self, finding: Finding) -> bool:
        return (
            finding.rule == self.rule
            and (self.namespace is None or fnmatchcase(finding.namespace or "", self.namespace))
            and (self.name is None or fnmatchcase(finding.name, self.name) or fnmatchcase(finding.subject, self.name))
            and (self.path is None or (finding.path is not None and self.path(finding.path)))
            and not self.expired
        )


class Admission(Struct, frozen=True, kw_only=True):
    mode: Mode = "enforce"
    namespaces: Mapping[str, Mode] = {}
    strict_children: bool = False
    fail_closed: bool = False

    def mode_for(self, namespace: str) -> Mode:
        """A namespace's own entry, else the longest pattern that matches. Helm sorts keys, so order cannot count."""
        if namespace in self.namespaces or not self.namespaces:
            return self.namespaces.get(namespace, self.mode)
        matching = sorted(pattern for pattern in self.namespaces if fnmatchcase(namespace, pattern))
        return self.namespaces[max(matching, key=len)] if matching else self.mode


class Target(Struct, frozen=True):
    """Other cluster facts for part of a repository."""

    covers: PathTest
    cluster: ClusterFacts


class Policy(Struct, frozen=True, kw_only=True, eq=False):
    path: str | None = None
    rules: tuple[Rule, ...] = field(default_factory=builtin_rules)  # plugins' too, and those that are off
    severities: Mapping[str, Severity | Literal["off"]] = {}
    options: Mapping[str, Mapping[str, Any]] = {}  # only those that the policy sets
    exemptions: tuple[Exemption, ...] = ()
    cluster: ClusterFacts = ClusterFacts()
    targets: tuple[Target, ...] = ()
    excludes: PathTest | None = None
    catalog: Catalog = _SHIPPED_CATALOG
    admission: Admission = Admission()


def path_test(patterns: list[str], root: str) -> PathTest:
    """Whether a path matches any of these .gitignore-style patterns, which are relative to `root`."""
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec.from_lines(patterns)

    def matches(path: str) -> bool:
        relative = os.path.relpath(path, root).replace(os.sep, "/")
        return spec.match_file(relative + "/" if path.endswith(("/", os.sep)) else relative)

    return matches
