"""From the paths that a caller names to the subjects in them."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from chipgate.documents.document import Document, FaultKind, Parsed
from chipgate.documents.node import Node
from chipgate.documents.source import Source
from chipgate.inputs.files import Files, TooLargeError, is_script, mentions_commands, nature_of
from chipgate.inputs.walk import walk
from chipgate.readers.formats import may_hold_subjects, mentions_accelerators, read_document, reader, type_faults
from chipgate.readers.kustomize import KUSTOMIZATION_NAMES, Overlays
from chipgate.readers.reading import Reading
from chipgate.report import Crash
from chipgate.subjects.subject import InputFault, Subject

Progress = Callable[[Sequence[str]], Iterable[str]]


class Inputs(Struct, kw_only=True):
    subjects: list[Subject] = []
    paths: Collection[str] = ()  # the files that were asked about
    sources: list[Source] = []  # those that were parsed
    passed_over: int = 0
    missing: list[str] = []  # a message for each path that was named and cannot be read
    crashes: list[Crash] = []
    changed: set[str] | None = None


class _File(Struct):
    source: Source
    parsed: Parsed
    named: bool
    script: bool


class Collector:
    def __init__(
        self,
        reading: Reading,
        files: Files | None = None,
        excludes: Callable[[str], bool] | None = None,
        progress: Progress = iter,
    ) -> None:
        self._files = files or Files()
        self._reading = replace(reading, documents_at=self._files.documents_at, files_beside=self._files.beside)
        self._excludes = excludes
        self._progress = progress
        self._overlays = Overlays(self._files.documents_at, self._files.beside)
        self._inputs = Inputs()

    def collect(self, paths: Sequence[str], *, changed: bool = False) -> Inputs:
        """With `changed`, the paths are read as if found in a folder, and so are the files beside them."""
        found = self._find(paths, changed)
        loaded = [file for path in self._progress(list(found)) if (file := self._load(path, found[path]))]
        loaded += self._blueprints_of(loaded, found)
        # Every kustomization must be known before any object is read: it decides what absence means.
        for file in loaded:
            if not file.script and not self._files.is_only_text(file.source.path):
                for document in file.parsed.documents:
                    self._overlays.add(document)
                self._overlays.look_around(file.source.path)
        for file in loaded:
            self._read(file)
        inputs = self._inputs
        counted = inputs.changed if inputs.changed is not None else found.keys()
        judged = {
            document.path for subject in inputs.subjects for document in (subject.at.document, *subject.also_from)
        }
        inputs.paths, inputs.passed_over = counted, len(counted - judged)
        inputs.sources = [file.source for file in loaded]
        return inputs

    def _find(self, paths: Sequence[str], changed: bool) -> dict[str, bool]:
        """Each file to look at, and whether it was named, which makes anything wrong with it a fault."""
        found: dict[str, bool] = {}
        for path in paths:
            if self._files.is_only_text(path):
                found[path] = True
            elif os.path.isdir(path):
                for walked in walk(path, self._excludes, self._skip):
                    found.setdefault(walked, False)
            elif not os.path.lexists(path):
                self._inputs.missing.append(f"{path}: no such file or folder")
            elif not (changed and self._excludes and self._excludes(path)):
                found[path] = not changed
        if changed:
            self._inputs.changed = set(found)
            for folder in dict.fromkeys(map(os.path.dirname, list(found))):
                for path in self._files.in_folder(folder):
                    if not (self._excludes and self._excludes(path)):
                        found.setdefault(path, False)
        return _without_repeats(found) if len(paths) > 1 else found

    def _load(self, path: str, named: bool) -> _File | None:
        if not named and nature_of(path) == "other":
            return None
        try:
            source = self._files.source(path)
        except OSError as error:
            if named and isinstance(error, TooLargeError):
                return _File(Source(path, ""), error.as_parsed(), named, script=False)
            if named:
                self._inputs.missing.append(f"{path}: {error.strerror}")
            else:
                self._skip(path, error)
            return None
        if is_script(source):
            return _script(source, named) if mentions_commands(source.text) else None
        if not (named or path.endswith(KUSTOMIZATION_NAMES) or may_hold_subjects(source.text)):
            return None
        parsed = self._files.parsed(source)
        if named and nature_of(path) != "data" and mentions_commands(source.text) and not _holds_objects(parsed):
            return _script(source, named)
        return _File(source, parsed, named, script=False)

    def _blueprints_of(self, loaded: list[_File], found: dict[str, bool]) -> Iterator[_File]:
        """A deployment file that is named alone is checked through its blueprint."""
        for file in list(loaded):
            data = file.parsed.documents[0].data if file.named and file.parsed.documents else None
            if type(data) is dict and "vars" in data and "deployment_groups" not in data:
                from chipgate.readers.toolkit import blueprints_for

                for path in blueprints_for(file.source.path, self._reading):
                    if path not in found and (blueprint := self._load(path, named=False)):
                        found[path] = False
                        yield blueprint

    def _read(self, file: _File) -> None:
        subjects = self._inputs.subjects
        source, parsed = file.source, file.parsed
        for document in parsed.documents:
            try:
                subjects += self._subjects_of(document, file.script)
            except Exception as error:  # a reader that crashes must not take the other files with it
                self._inputs.crashes.append(Crash("input-syntax", source.path, error))
                subjects.append(_fault(source, "unread", f"its reader crashed: {type(error).__name__}: {error}"))
        lenient = nature_of(source.path) == "maybe" and not (file.named and "." not in os.path.basename(source.path))
        for fault in parsed.faults:
            if not lenient and (file.named or mentions_accelerators(fault.text)):
                subjects.append(replace(_fault(source, fault.kind, fault.message), span=fault.span))
        unread = parsed.unread_templates or (lenient and parsed.faults)
        if unread and (file.named or "." in os.path.basename(source.path)) and mentions_accelerators(source.text):
            subjects.append(_fault(source, "unread", "a template that cannot be read until it is rendered"))

    def _subjects_of(self, document: Document, script: bool) -> list[Subject]:
        if script:
            subjects = list(reader("commands")(Node.root(document), self._reading))
            return subjects + type_faults(document, subjects)
        return read_document(self._overlays.as_applied(document), self._reading)

    def _skip(self, path: str, error: OSError) -> None:
        self._inputs.subjects.append(_fault(Source(path, ""), "unread", f"cannot be read: {error.strerror}"))


def _script(source: Source, named: bool) -> _File:
    from chipgate.documents.shell import parse

    return _File(source, parse(source), named, script=True)


def _holds_objects(parsed: Parsed) -> bool:
    """A shell command with a colon in it is a YAML mapping too, but its key has spaces."""
    mappings = [document.data for document in parsed.documents if type(document.data) is dict]
    return any(not any(" " in key for key in mapping) for mapping in mappings) or any(
        "apiVersion:" in fault.text for fault in parsed.faults
    )


def _fault(source: Source, kind: FaultKind, message: str) -> InputFault:
    return InputFault(kind="file", name="", at=Node.root(Document(None, source)), fault=kind, message=message)


def _without_repeats(found: dict[str, bool]) -> dict[str, bool]:
    spelled: dict[str, str] = {}
    unique: dict[str, bool] = {}
    for path, named in found.items():
        first = spelled.setdefault(os.path.abspath(path), path)
        unique[first] = unique.get(first, False) or named
    return unique
