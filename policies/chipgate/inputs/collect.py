"""From the paths that a caller names to the subjects in them."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial

from msgspec import Struct
from msgspec.structs import replace

from chipgate.catalog import Catalog
from chipgate.documents.definitions import without_definitions
from chipgate.documents.embedded import EmbeddedDocument
from chipgate.documents.limits import MAX_SCRIPT_CHARACTERS
from chipgate.documents.parse import past_limit
from chipgate.documents.parsed import Parsed
from chipgate.documents.shell.applied import manifest_material
from chipgate.documents.syntaxes import SHELL, SYNTAXES, YAML, Syntax, syntax_of
from chipgate.fields.cursor import Cursor
from chipgate.fields.document import Document, FaultKind
from chipgate.fields.source import Source
from chipgate.inputs import terraform, unread
from chipgate.inputs.files import Files, TooLargeError
from chipgate.inputs.gaps import Crash, Unread
from chipgate.inputs.names import Nature, is_configuration, nature_of, starts_like_object
from chipgate.inputs.walk import walk
from chipgate.readers.bases import Bases
from chipgate.readers.context import ReadContext
from chipgate.readers.formats import is_deployment_file, may_hold_subjects, read_document, reader, type_faults
from chipgate.readers.kustomize import KUSTOMIZATION_NAMES, Overlays
from chipgate.readers.mentions import mentions_accelerators, names_judged_hardware
from chipgate.subjects.base import Unfinished
from chipgate.subjects.subject import InputFault, Subject
from chipgate.values.search import LONG

Progress = Callable[[Sequence[str]], Iterable[str]]


class Inputs(Struct, kw_only=True):
    subjects: list[Subject] = []
    paths: Collection[str] = ()  # the files that were asked about
    sources: list[Source] = []  # those that were parsed
    passed_over: int = 0
    unread: list[Unread] = []
    unrendered: list[InputFault] = []  # templates and patches, of which only a part can be known
    missing: list[str] = []  # a message for each path that was named and cannot be read
    crashes: list[Crash] = []
    changed: set[str] | None = None


class _File(Struct, dict=True):
    source: Source
    parsed: Parsed
    named: bool
    syntax: Syntax
    catalog: Catalog
    searchable: str = ""

    def __post_init__(self) -> None:
        self.searchable = without_definitions(self.source.text)  # now, while the prefilter's result is at hand

    def is_data(self, document: Document) -> bool:
        """A script holds data too, in its here-documents."""
        return not self.syntax.reader or isinstance(document, EmbeddedDocument)

    @cached_property
    def mentions(self) -> bool:
        return mentions_accelerators(self.searchable, self.catalog)

    @cached_property
    def names_others(self) -> bool:
        return any(map(self.searchable.__contains__, self.catalog.devices.unjudged))


class Collector:
    def __init__(
        self,
        context: ReadContext,
        files: Files | None = None,
        excludes: Callable[[str], bool] | None = None,
        progress: Progress = iter,
    ) -> None:
        self._files = files or Files()
        self._context = replace(context, documents_at=self._files.documents_at, files_beside=self._files.beside)
        self._catalog = context.catalog
        self._excludes = excludes
        self._progress = progress
        self._overlays = Overlays(self._files.documents_at, self._files.beside)
        self._as_applied = cache(self._overlays.as_applied)
        self._inputs = Inputs()
        self._unread: dict[str, str] = {}  # a path to its first reason
        self._charts: dict[str, str] = {}  # a chart's folder to its first template

    def collect(self, paths: Sequence[str], *, changed: bool = False, context: Iterable[str] = ()) -> Inputs:
        """With `changed`, the paths are read as if found in a folder, as are the files beside them and `context`."""
        found = self._find(paths, changed)
        found |= {path: False for path in context if path not in found}
        others = [path for path in found if not terraform.is_source(path)]
        loaded = [file for path in self._progress(others) if (file := self._load(path, found[path]))]
        loaded += self._blueprints_of(loaded, found)
        # Every kustomization must be known before any object is read: it decides what absence means.
        for file in loaded:
            if not file.syntax.reader and not self._files.is_only_text(file.source.path):
                for document in file.parsed.documents:
                    self._overlays.add(document)
                self._overlays.look_around(file.source.path)
        documents = [document for file in loaded for document in file.parsed.documents if file.is_data(document)]
        self._context = replace(self._context, bases=Bases(lambda: map(self._as_applied, documents)))
        for file in loaded:
            self._read(file)
        inputs = self._inputs
        counted = inputs.changed if inputs.changed is not None else found.keys()
        sources = self._read_terraform({path: found[path] for path in found if path in counted})
        self._close_gaps(counted)
        judged = {
            document.path for subject in inputs.subjects for document in (subject.at.document, *subject.also_from)
        }
        inputs.paths, inputs.passed_over = counted, len(counted - judged - self._unread.keys())
        inputs.sources = [file.source for file in loaded] + sources
        return inputs

    def _read_terraform(self, found: dict[str, bool]) -> list[Source]:
        """A module is read whole, whichever of its files was asked about. Gives the files that were parsed."""
        paths = {path: named for path, named in found.items() if terraform.concerns_terraform(path)}
        if not paths:
            return []
        files = terraform.TerraformFiles(paths, self._files, self._context, self._skip)
        # A changed module may be called from anywhere.
        roots = files.roots(walk(".", self._excludes, lambda *_: None) if self._inputs.changed else ())
        mentioning = [path for path in paths if terraform.is_source(path) and files.mentions(path)]
        if not (roots or mentioning):
            return []
        from chipgate.inputs.terraform_modules import TerraformModules  # loads tree-sitter

        modules = TerraformModules(files, self._context)
        subjects: list[Subject] = []
        for root in roots:
            try:
                subjects += modules.read(root)
            except Exception as error:  # as with any reader
                self._crashed(Source(files.module(root.folder)[0], ""), error)
        subjects += modules.faults({path for path, named in paths.items() if named} | {*self._context.var_files})
        for subject in subjects:
            if (path := subject.at.document.path) in paths or not (path and self._excludes and self._excludes(path)):
                self._inputs.subjects.append(subject)
        self._inputs.unrendered += modules.switched_off()
        for path in mentioning:
            if reason := modules.unread_reason(path):
                self._unread.setdefault(path, reason)
        return [document.source for document in modules.documents.values() if document.source]

    def _close_gaps(self, counted: Collection[str]) -> None:
        inputs = self._inputs
        # A deployment file is read through its blueprint.
        served = {os.path.abspath(each.path or "") for subject in inputs.subjects for each in subject.also_from}
        inputs.unread = [
            Unread(path, reason)
            for path, reason in sorted(self._unread.items())
            if (inputs.changed is None or path in counted)
            and (os.path.abspath(path) not in served or terraform.is_source(path))
        ]
        inputs.unrendered = [each for each in inputs.unrendered if each.at.document.path in counted]
        # Values can give any pod of a chart an accelerator, so a chart is never wholly known.
        listed = (*(each.path for each in inputs.unread), *(each.at.document.path or "" for each in inputs.unrendered))
        for chart in sorted(self._charts.keys() - set(map(unread.chart_of, listed))):
            inputs.unrendered.append(_fault(Source(self._charts[chart], ""), "unread", unread.HELM_TEMPLATE))

    def _find(self, paths: Sequence[str], changed: bool) -> dict[str, bool]:
        """Each file to look at, and whether it was named, which makes anything wrong with it a fault."""
        found: dict[str, bool] = {}
        for path in paths:
            if self._files.is_only_text(path):
                found[path] = True
            elif changed and os.path.islink(path) and not os.path.isfile(path):
                continue  # as in a folder
            elif os.path.isdir(path):
                for walked in walk(path, self._excludes, partial(self._skip_folder, path)):
                    found.setdefault(walked, False)
            elif not (os.path.lexists(path) or self._files.is_file(path)):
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
        nature = nature_of(path)
        if not named and nature == "other" and not starts_like_object(path):
            return None
        try:
            source = self._files.source(path)
        except TooLargeError as error:
            if named:
                empty = Source(path, "")
                return _File(empty, past_limit(empty, str(error.strerror)), named, YAML, self._catalog)
            if "." in os.path.basename(path):  # or else it is a program, or a model's weights
                self._skip(path, error)
            return None
        except OSError as error:
            if named or path in (self._inputs.changed or ()):
                self._inputs.missing.append(f"{path}: {error.strerror}")
            else:
                self._skip(path, error)
            return None
        if named and not os.path.isfile(path) and not source.text.strip():
            name = "standard input" if path == "-" else path
            self._inputs.missing.append(f"{name} is empty: did the command that feeds it fail?")
            return None
        return self._parse(source, nature, named)

    def _parse(self, source: Source, nature: Nature, named: bool) -> _File | None:
        """None for a file that can give no subject, which is only searched."""
        path, text = source.path, source.text
        if nature == "data" and (len(text) < LONG or unread.chart_of(path)) and "{{" in text:
            self._note_chart(path)
        syntax = syntax_of(source)
        if syntax.reader:
            if syntax.is_marked(without_definitions(text)) or (syntax is SHELL and self._may_apply_manifests(text)):
                return _File(source, syntax.parse(source), named, syntax, self._catalog)
            if reason := unread.script_reason(source, (), (), self._catalog):
                self._list(source, reason)
            return None
        if not named and nature in ("config", "other"):
            if mentions_accelerators(text, self._catalog):
                self._list(source, unread.text_reason(source))
            return None
        if not (named or path.endswith(KUSTOMIZATION_NAMES) or may_hold_subjects(text, self._catalog)):
            return None
        parsed = self._files.parsed(source)
        if named and nature != "data" and not _holds_objects(parsed):  # only its words can tell its language
            for language in SYNTAXES:
                if language.is_marked(text):
                    return _File(source, language.parse(source), named, language, self._catalog)
        return _File(source, parsed, named, syntax, self._catalog)

    def _may_apply_manifests(self, script: str) -> bool:
        """An installer past the limit is mostly CRDs, and is listed as unread rather than refused."""
        holds_object = len(script) <= MAX_SCRIPT_CHARACTERS and "<<" in script and "apiVersion" in script
        return holds_object and may_hold_subjects(manifest_material(script), self._catalog)

    def _note_chart(self, path: str) -> None:
        changed = self._inputs.changed
        # Helm renders nothing from a file whose name starts with an underscore.
        rendered = not os.path.basename(path).startswith("_")
        if rendered and (changed is None or path in changed) and (chart := unread.chart_of(path)):
            self._charts.setdefault(chart, path)

    def _blueprints_of(self, loaded: list[_File], found: dict[str, bool]) -> Iterator[_File]:
        """A deployment file that is named alone is checked through its blueprint."""
        for file in list(loaded):
            if file.named and is_deployment_file(file.parsed.documents):
                from chipgate.readers.toolkit import blueprints_for  # a whole format

                for path in blueprints_for(file.source.path, self._context):
                    if path not in found and (blueprint := self._load(path, named=False)):
                        found[path] = False
                        yield blueprint

    def _read(self, file: _File) -> None:
        source, parsed = file.source, file.parsed
        self._read_faults(file)  # first, since a fault is the most exact reason why a file is unread
        for document in parsed.documents:
            try:
                if file.syntax.reader and not file.is_data(document):
                    self._read_with(file.syntax.reader, document, file)
                else:
                    self._read_document(document, file)
            except Exception as error:  # a reader that crashes must not take the other files with it
                self._crashed(source, error)

    def _read_with(self, module: str, document: Document, file: _File) -> None:
        subjects = list(reader(module)(Cursor.root(document), self._context))
        self._inputs.subjects += subjects + type_faults(document, subjects, self._catalog)
        own_text = getattr(document, "own_text", None) if len(file.parsed.documents) > 1 else None
        if reason := unread.script_reason(file.source, document.data, subjects, self._catalog, own_text):
            self._list(file.source, reason)

    def _read_document(self, document: Document, file: _File) -> None:
        source = file.source
        applied = self._as_applied(document)
        subjects = read_document(applied, self._context)
        self._inputs.subjects += subjects
        read = any(not isinstance(subject, InputFault | Unfinished) for subject in subjects)
        if read and applied.partial:
            reason = unread.template_reason(source) if document.partial else unread.PATCHED
            self._inputs.unrendered.append(_fault(source, "unread", reason))
        if source.path in self._unread or not (
            unread.may_hide_accelerators(document.data, was_read=read, names_others=read and file.names_others)
            and file.mentions
        ):
            return
        if document.partial and not read:  # what it mentions may lie in a block that was masked
            self._list(source, unread.template_reason(source))
        elif type(document.data) not in (dict, list):
            if nature_of(source.path) != "other" and mentions_accelerators(str(document.data), self._catalog):
                self._list(source, unread.text_reason(source))
        elif reason := next(unread.document_reasons(applied, subjects, self._catalog), ""):
            self._list(source, reason)

    def _read_faults(self, file: _File) -> None:
        source, parsed = file.source, file.parsed
        nature, has_suffix = nature_of(source.path), "." in os.path.basename(source.path)
        lenient = nature in ("maybe", "config") and (has_suffix or not file.named)
        for fault in parsed.faults:
            text = file.searchable if fault.text is source.text else fault.text
            if not lenient and (file.named or self._matters(text, file)):
                self._inputs.subjects.append(replace(_fault(source, fault.kind, fault.message), span=fault.span))
            hides = nature != "other" and not (file.syntax.recovers and fault.kind == "syntax")
            if hides and not lenient and mentions_accelerators(text, self._catalog):
                self._list(source, f"line {fault.span.line} cannot be read: {fault.message}")
        is_template = parsed.unread_templates or (lenient and parsed.faults and has_suffix and nature == "maybe")
        if is_template and (file.named or has_suffix) and names_judged_hardware(file.searchable, self._catalog):
            self._inputs.subjects.append(_fault(source, "unread", unread.template_reason(source)))
        if (is_template or (lenient and parsed.faults)) and file.mentions:
            self._list(source, unread.template_reason(source) if is_template else unread.text_reason(source))
        elif not (parsed.documents or parsed.faults) and file.mentions:  # a template of which masking left nothing
            self._list(source, unread.template_reason(source))

    def _matters(self, text: str, file: _File) -> bool:
        """A script that starts a model server need not name any hardware."""
        starts_server = file.syntax is SHELL and any(map(text.__contains__, self._catalog.servers.words))
        return starts_server or names_judged_hardware(text, self._catalog)

    def _list(self, source: Source, reason: str) -> None:
        if is_configuration(source):
            self._unread.setdefault(source.path, reason)

    def _give_up(self, source: Source, reason: str) -> None:
        self._inputs.subjects.append(_fault(source, "unread", reason))
        self._list(source, reason)

    def _crashed(self, source: Source, error: Exception) -> None:
        self._inputs.crashes.append(Crash("input-syntax", source.path, error))
        self._give_up(source, f"its reader crashed: {type(error).__name__}: {error}")

    def _skip(self, path: str, error: OSError) -> None:
        self._give_up(Source(path, ""), f"cannot be read: {error.strerror}")

    def _skip_folder(self, named: str, path: str, error: OSError) -> None:
        if os.path.normpath(path) == os.path.normpath(named):
            self._inputs.missing.append(f"{named}: {error.strerror}")
        else:
            self._skip(path, error)


def _holds_objects(parsed: Parsed) -> bool:
    """A shell command with a colon in it is a YAML mapping too, but its key has spaces."""
    mappings = [document.data for document in parsed.documents if type(document.data) is dict]
    return any(not any(" " in key for key in mapping) for mapping in mappings) or any(
        "apiVersion:" in fault.text for fault in parsed.faults
    )


def _fault(source: Source, kind: FaultKind, message: str) -> InputFault:
    return InputFault(kind="file", name="", at=Cursor.root(Document(None, source)), fault=kind, message=message)


def _without_repeats(found: dict[str, bool]) -> dict[str, bool]:
    spelled: dict[str, str] = {}
    unique: dict[str, bool] = {}
    for path, named in found.items():
        first = spelled.setdefault(os.path.abspath(path), path)
        unique[first] = unique.get(first, False) or named
    return unique
