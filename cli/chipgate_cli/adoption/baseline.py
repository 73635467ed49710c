"""A file of known findings, so that only new ones fail."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterable

import msgspec
from msgspec import Struct

from chipgate.documents.source import Source
from chipgate.errors import ChipgateError
from chipgate.readers.kustomize import KUSTOMIZATION_NAMES
from chipgate.report import Finding, Report
from chipgate.rules.rule import SEVERITIES, Severity
from chipgate_cli.fingerprints import fingerprint
from chipgate_cli.writing import write_atomically

FORMAT_VERSION = 1
_GONE = ""  # in place of the path of a file that no longer exists, and may have been renamed
_UNREADABLE = ("input-syntax", "input-limit")


class Entry(Struct, frozen=True, order=True):
    path: str  # relative to the baseline file, with forward slashes
    rule: str
    fingerprint: str
    origin: str = ""  # the chart template or overlay, for a finding of --render
    severity: Severity = "error"
    subject: str = ""  # this and the message are for the reviewer of the file
    message: str = ""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.path, self.origin, self.fingerprint


class Baseline:
    def __init__(self, path: str, *, must_exist: bool) -> None:
        self.path = path
        self._folder = os.path.dirname(os.path.abspath(path))
        self._settled: set[Entry] = set()
        self._start_from(_read(path) if must_exist or os.path.lexists(path) else [])

    def covers(self, finding: Finding) -> bool:
        """Each entry covers one finding, so a second copy of a known mistake is new. So is one that grew worse."""
        found = self._entry(finding)
        for key in (found.key, (_GONE, found.origin, found.fingerprint)):
            for entry in self._unmatched.get(key, ()):
                if SEVERITIES.index(entry.severity) >= SEVERITIES.index(found.severity):
                    self._unmatched[key].remove(entry)
                    return True
        return False

    def note_run(self, report: Report, checked: Collection[str], *, rendered: bool) -> None:
        """Works out which entries this run could have met again, before any finding is set aside."""
        in_doubt = [item.path for item in (*report.findings, *report.unchecked) if item.rule in _UNREADABLE]
        paths, unreadable = set(map(self._relative, checked)), set(map(self._relative, filter(None, in_doubt)))
        self._settled = {
            entry
            for entry in self._entries
            if self._is_gone(entry)
            or (
                entry.path in paths
                and (entry.path not in unreadable or entry.rule in _UNREADABLE)
                and (not entry.origin or entry.path == "-" or (rendered and not report.failures))
            )
        }

    def unmatched(self) -> list[Entry]:
        return sorted(entry for entries in self._unmatched.values() for entry in entries if entry in self._settled)

    def update(self, findings: Iterable[Finding]) -> None:
        """Entries that this run could not have met are kept."""
        fresh = [self._entry(finding) for finding in findings]
        found = {entry.key for entry in fresh}
        kept = [entry for entry in self._entries if entry not in self._settled and entry.key not in found]
        self._start_from(sorted(kept + fresh))
        content = {"version": FORMAT_VERSION, "findings": [msgspec.structs.asdict(entry) for entry in self._entries]}
        write_atomically(self.path, (json.dumps(content, indent=2) + "\n").encode())

    def _start_from(self, entries: list[Entry]) -> None:
        self._entries = entries
        self._unmatched: dict[tuple[str, str, str], list[Entry]] = {}
        for entry in entries:
            key = (_GONE, entry.origin, entry.fingerprint) if self._is_gone(entry) else entry.key
            self._unmatched.setdefault(key, []).append(entry)

    def _is_gone(self, entry: Entry) -> bool:
        return entry.path != "-" and not os.path.lexists(os.path.join(self._folder, entry.path))

    def _entry(self, finding: Finding) -> Entry:
        path, origin = self._relative(finding.path or "-"), finding.origin or ""
        origin = self._relative(origin) if origin.endswith(KUSTOMIZATION_NAMES) else origin
        return Entry(
            path, finding.rule, fingerprint(finding), origin, finding.severity, finding.subject, finding.message
        )

    def _relative(self, path: str) -> str:
        return path if path == "-" else os.path.relpath(path, self._folder).replace(os.sep, "/")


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
