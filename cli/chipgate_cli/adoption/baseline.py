"""A file of known findings, so that only new ones fail."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Collection, Sequence

import msgspec
from msgspec import Struct

from chipgate.engine.report import Finding, Location, Report
from chipgate.errors import ChipgateError
from chipgate.fields.source import Source
from chipgate.policy.settings import Chart, Policy
from chipgate.readers.kustomize import KUSTOMIZATION_NAMES
from chipgate.rules.rule import SEVERITIES, Severity
from chipgate_cli.adoption.ignores import hides_document
from chipgate_cli.writing import write_atomically

FORMAT_VERSION = 1
_GONE = ""  # in place of the path of a file that no longer exists, and may have been renamed
_UNREADABLE = ("input-syntax", "input-limit")
_ABOUT_THE_TARGET = ("cluster-", "cuda-", "gke-")


class Entry(Struct, frozen=True):
    path: str  # relative to the baseline file, with forward slashes
    rule: str
    fingerprint: str
    origin: str = ""  # the chart template or overlay, for a finding of --render
    severity: Severity = "error"
    subject: str = ""  # this and the message are for the reviewer of the file
    message: str = ""
    # The first release wrote none of these three, and its entries match without them.
    namespace: str | None = None
    document: str | None = None  # a digest of the text that a syntax error hides
    cluster: bool = False  # it may rest on what --cluster or --context showed

    @property
    def key(self) -> tuple[str, str, str]:
        return self.path, self.origin, self.fingerprint

    @property
    def order(self) -> tuple[str, ...]:
        return self.path, self.rule, self.fingerprint, self.origin, self.namespace or "", self.message

    def is_about(self, found: Entry) -> bool:
        """Within one file, an object that names no namespace may have been given one by a flag."""
        unnamed = self.path == found.path and not (self.namespace and found.namespace)
        return (unnamed or self.namespace in (None, found.namespace)) and self.document in (None, found.document)


class Run(Struct, frozen=True, kw_only=True):
    """What a run was given, which decides the entries that it could meet."""

    policy: Policy
    namespace: str | None
    cluster: bool
    rendered: bool  # with --render
    charts: Sequence[Chart]  # the policy's, unless --values takes their place


class Baseline:
    def __init__(self, path: str, run: Run, *, must_exist: bool) -> None:
        self.path = path
        self._run = run
        self._folder = os.path.dirname(os.path.abspath(path))
        self._settled: set[Entry] = set()
        self._start_from(_read(path) if must_exist or os.path.lexists(path) else [])

    def covers(self, finding: Finding) -> bool:
        """Each entry covers one finding, so a second copy of a known mistake is new. So is one that grew worse."""
        found = self._entry(finding)
        for key in (found.key, (_GONE, found.origin, found.fingerprint)):
            fitting = [
                entry
                for entry in self._unmatched.get(key, ())
                if entry.is_about(found) and SEVERITIES.index(entry.severity) >= SEVERITIES.index(found.severity)
            ]
            if fitting:
                self._unmatched[key].remove(max(fitting, key=lambda entry: entry.namespace == found.namespace))
                return True
        return False

    def note_run(self, report: Report, checked: Collection[str]) -> None:
        """Works out which entries this run could have met again, before any finding is set aside."""
        run, policy = self._run, self._run.policy
        in_doubt = [item.path for item in (*report.findings, *report.unchecked) if item.rule in _UNREADABLE]
        in_doubt += [file.path for file in report.unread]
        paths, unreadable = set(map(self._relative, checked)), set(map(self._relative, filter(None, in_doubt)))
        undecided = {(self._relative(item.path or "-"), item.rule, item.subject) for item in report.unchecked}
        rules = {rule.id for rule in policy.rules}
        targets = (policy.cluster, *(target.cluster for target in policy.targets))
        saw_cluster = run.cluster or any(facts.nodes or facts.objects or facts.fleets for facts in targets)
        all_rendered = not (report.failures or report.not_rendered)
        self._settled = {
            entry
            for entry in self._entries
            if self._is_gone(entry.path)
            or (
                entry.path in paths
                and entry.rule in rules
                and (run.cluster or not entry.cluster)
                and (saw_cluster or entry.namespace is not None or not entry.rule.startswith("cluster-"))
                and (entry.path, entry.rule, entry.subject) not in undecided
                and (entry.path not in unreadable or entry.rule in _UNREADABLE)
                and (not entry.origin or entry.path == "-" or (all_rendered and self._rendered(entry, paths)))
            )
        }

    def unmatched(self) -> list[Entry]:
        stale = (entry for entries in self._unmatched.values() for entry in entries if entry in self._settled)
        return sorted(stale, key=lambda entry: entry.order)

    def update(self, findings: Sequence[Finding]) -> None:
        """Entries that this run could not have met are kept."""
        fresh = [self._entry(finding) for finding in findings]
        found = {(entry.key, namespace) for entry in fresh for namespace in (entry.namespace, None)}
        kept = [
            entry for entry in self._entries if entry not in self._settled and (entry.key, entry.namespace) not in found
        ]
        self._start_from(sorted(kept + fresh, key=lambda entry: entry.order))
        listed = [
            {key: value for key, value in msgspec.structs.asdict(entry).items() if value not in (None, False)}
            for entry in self._entries
        ]
        write_atomically(
            self.path, (json.dumps({"version": FORMAT_VERSION, "findings": listed}, indent=2) + "\n").encode()
        )

    def _start_from(self, entries: list[Entry]) -> None:
        self._entries = entries
        self._unmatched: dict[tuple[str, str, str], list[Entry]] = {}
        for entry in entries:
            key = (_GONE, entry.origin, entry.fingerprint) if self._is_gone(entry.path) else entry.key
            self._unmatched.setdefault(key, []).append(entry)

    def _is_gone(self, path: str) -> bool:
        return path != "-" and not os.path.lexists(os.path.join(self._folder, path))

    def _rendered(self, entry: Entry, checked: Collection[str]) -> bool:
        """Whether the run rendered the entry's own release. Others may share its template or its base."""
        if entry.origin.endswith(KUSTOMIZATION_NAMES):
            return self._run.rendered and (entry.origin in checked or self._is_gone(entry.origin))
        path = os.path.normpath(os.path.join(self._folder, entry.path))
        folders = (os.path.abspath(os.path.join(chart.root, chart.path)) for chart in self._run.charts)
        tied = any(path.startswith(folder + os.sep) for folder in folders)
        if "/templates/" in entry.origin or self._is_gone(entry.origin):  # Helm's name for a template, or lost values
            return tied or self._run.rendered
        return tied and entry.origin in checked

    def _entry(self, finding: Finding) -> Entry:
        path, origin = self._relative(finding.own_path or "-"), finding.origin or ""
        # Helm's name for a template is no path.
        is_path = origin.endswith(KUSTOMIZATION_NAMES) or (os.path.isfile(origin) and "/templates/" not in origin)
        origin = self._relative(origin) if is_path else origin
        from_elsewhere = any(location.path != finding.path for location in finding.related)
        return Entry(
            path,
            finding.rule,
            finding.fingerprint,
            origin,
            finding.severity,
            finding.subject,
            finding.message,
            namespace=finding.namespace if finding.namespace not in (None, self._run.namespace) else "",
            document=_digest(finding.location) if hides_document(finding) else None,
            cluster=self._run.cluster and (from_elsewhere or finding.rule.startswith(_ABOUT_THE_TARGET)),
        )

    def _relative(self, path: str) -> str:
        return path if path == "-" else os.path.relpath(path, self._folder).replace(os.sep, "/")


def _digest(location: Location) -> str | None:
    """Of the document around a place. Blank lines and line ends do not count."""
    source, span = location.source, location.span
    if not (source and span):
        return None
    line_start, line_end = source.line_extent(span.line)
    start = source.text.rfind("\n---", 0, line_start)
    end = source.text.find("\n---", line_end)
    lines = source.text[start + 1 : end if end >= 0 else None].splitlines()
    content = [line.rstrip() for line in lines if line.strip() not in ("", "---")]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:20]


def _read(path: str) -> list[Entry]:
    try:
        with open(path, "rb") as file:
            content = json.loads(Source.decode(path, file.read()).text)
    except OSError as error:
        raise ChipgateError(f"{path}: {error.strerror}; --update-baseline writes one") from None
    except json.JSONDecodeError as error:
        raise ChipgateError(f"{path}:{error.lineno}: not a baseline: {error.msg}") from None
    except (RecursionError, ValueError):
        raise ChipgateError(f"{path}: not a baseline") from None
    version = content.get("version") if isinstance(content, dict) else None
    if version != FORMAT_VERSION:
        newer = type(version) is int and version > FORMAT_VERSION
        raise ChipgateError(
            f"{path}: {'written by a newer chipgate' if newer else 'not a baseline: it needs `version: 1`'}"
        )
    try:
        return msgspec.convert(content.get("findings"), list[Entry])
    except (msgspec.ValidationError, UnicodeError) as error:
        raise ChipgateError(f"{path}: not a baseline: findings: {error}") from None
