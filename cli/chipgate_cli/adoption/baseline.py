"""A file of known findings, so that only new ones fail."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Collection, Iterable

import msgspec
from msgspec import Struct

from chipgate.documents.source import Source
from chipgate.errors import ChipgateError
from chipgate.report import Finding
from chipgate_cli.fingerprints import fingerprint
from chipgate_cli.writing import write_atomically

FORMAT_VERSION = 1


class Entry(Struct, frozen=True, order=True):
    path: str  # relative to the baseline file, with forward slashes
    rule: str
    fingerprint: str
    subject: str = ""  # this and the message are for the reviewer of the file
    message: str = ""

    @property
    def key(self) -> tuple[str, str]:
        return self.path, self.fingerprint


class Baseline:
    def __init__(self, path: str, *, must_exist: bool) -> None:
        self.path = path
        self._folder = os.path.dirname(os.path.abspath(path))
        self._entries = _read(path) if must_exist or os.path.lexists(path) else []
        self._unmatched = Counter(entry.key for entry in self._entries)

    def covers(self, finding: Finding) -> bool:
        """Each entry covers one finding, so a second copy of a known mistake is new."""
        key = self._entry(finding).key
        if self._unmatched[key] <= 0:
            return False
        self._unmatched[key] -= 1
        return True

    def unmatched(self, checked: Collection[str]) -> list[Entry]:
        """Entries that met no finding, although their file was checked or is gone."""
        settled = self._settled(checked)
        return [entry for entry in self._entries if entry in settled and self._unmatched[entry.key] > 0]

    def update(self, findings: Iterable[Finding], checked: Collection[str]) -> None:
        """Entries for files that this run did not check are kept."""
        fresh = [self._entry(finding) for finding in findings]
        settled, found = self._settled(checked), {entry.key for entry in fresh}
        kept = [entry for entry in self._entries if entry not in settled and entry.key not in found]
        self._entries = sorted(kept + fresh)
        self._unmatched = Counter(entry.key for entry in self._entries)
        content = {"version": FORMAT_VERSION, "findings": [msgspec.structs.asdict(entry) for entry in self._entries]}
        write_atomically(self.path, (json.dumps(content, indent=2) + "\n").encode())

    def _settled(self, checked: Collection[str]) -> set[Entry]:
        paths = {self._relative(path) for path in checked}
        return {
            entry
            for entry in self._entries
            if entry.path in paths or not (entry.path == "-" or os.path.lexists(os.path.join(self._folder, entry.path)))
        }

    def _entry(self, finding: Finding) -> Entry:
        path = self._relative(finding.path or "-")
        return Entry(path, finding.rule, fingerprint(finding), finding.subject, finding.message)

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
