"""Which documents kustomize changes before they are applied, so that what they lack may be supplied elsewhere.

The fields are those of https://github.com/kubernetes-sigs/kustomize, api/types/kustomization.go.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from chipgate.documents.document import Document
from chipgate.documents.parse import parse
from chipgate.documents.source import Source

KUSTOMIZATION_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_BASE_NAMES = ("base", "bases")
_LITERAL = re.compile(r"[\w.:-]+")  # anything else in a target is a regular expression or a placeholder
# Labels and annotations that decide where and how a workload runs.
_DECIDING_KEY = re.compile(r"x-k8s\.io/|sigs\.k8s\.io/|google\.com/|gke\.io/|nvidia\.com/|chipgate/")


def is_kustomization(document: Document) -> bool:
    data = document.data
    if type(data) is not dict or document.path is None:
        return False
    if data.get("kind") in ("Kustomization", "Component"):
        # Flux and Dapr have objects of the same kinds.
        return str(data.get("apiVersion", "kustomize.config.k8s.io/")).startswith("kustomize.config.k8s.io/")
    return os.path.basename(document.path) in KUSTOMIZATION_NAMES


class _Target(Struct, frozen=True):
    """The objects that one change may reach. None stands for any."""

    kind: str | None = None
    name: str | None = None
    image: str | None = None


class _Kustomization(Struct, frozen=True):
    targets: list[_Target]
    components: list[str]
    renames: bool  # so that an overlay may know an object by a longer name


class _Reach(Struct, frozen=True):
    """All that the kustomizations above a file may change in it."""

    targets: frozenset[_Target]
    images: tuple[str, ...]
    renamed: bool

    def covers(self, data: Any) -> bool:
        items = _field(data, "items")
        if type(items) is list and any(self.covers(item) for item in items):
            return True
        kind, name = _literal(_field(data, "kind")), _literal(_field(_field(data, "metadata"), "name"))
        if any(_Target(of_kind, named) in self.targets for of_kind in (kind, None) for named in (name, None)):
            return True
        if (self.renamed or name is None) and any(
            target.kind in (kind, None) and target.name and (name or "") in target.name for target in self.targets
        ):
            return True
        return bool(self.images) and any(image.startswith(self.images) for image in _images(data))


class Overlays:
    """The kustomizations of a run. Folders and files are known by their absolute paths."""

    def __init__(
        self, documents_at: Callable[[str], Sequence[Document]], files_beside: Callable[[str], Sequence[str]]
    ) -> None:
        self._documents_at = documents_at
        self._files_beside = files_beside
        self._in_folder: dict[str, list[_Kustomization]] = defaultdict(list)
        self._listed_by: dict[str, set[str]] = defaultdict(set)  # a resource file or folder to folders
        self._patch_files: set[str] = set()
        self._added: set[Document] = set()
        self._looked_from: set[str] = set()
        self._looked_in: set[str] = set()
        self._looked_below: set[str] = set()
        self._reaches: dict[frozenset[str], _Reach] = {}

    def add(self, document: Document) -> None:
        """Learn from a kustomization and from those that it includes. Any other document is passed over."""
        pending = [document]
        while pending:
            document = pending.pop()
            if document not in self._added and is_kustomization(document):
                self._added.add(document)
                for folder in self._learn(document.data, _folder_of(document.path or "")):
                    pending += self._unseen_in(folder)

    def look_around(self, path: str) -> None:
        """Find the kustomizations that may concern a file: in its folder, above it, and beside a base."""
        written = path.rpartition(os.sep)[0]
        if written in self._looked_from:
            return
        self._looked_from.add(written)
        folder = _folder_of(path)
        while (absolute := _absolute(folder)) not in self._looked_from or absolute == written:
            self._looked_from.add(absolute)
            self._look_in([folder])
            parent = _joined(folder, "..")
            at_top = os.path.exists(os.path.join(folder, ".git")) or _absolute(parent) == absolute
            if absolute in self._in_folder or os.path.basename(absolute) in _BASE_NAMES:
                self._look_below(_joined(folder, "overlays"))
                if not at_top:
                    self._look_below(parent)
                    self._look_below(_joined(parent, "overlays"))
            if at_top:
                break
            folder = parent

    def is_partial(self, document: Document) -> bool:
        """Whether the document is a patch, or an object that a kustomization may change."""
        if not self._added or document.path is None:
            return False
        path = _absolute(document.path)
        if path in self._patch_files:
            return True
        if path not in self._listed_by:
            # An optional patch is kept beside the kustomization, with its line commented out.
            folder, _, name = path.rpartition(os.sep)
            return folder in self._in_folder and "patch" in re.split(r"[\W_]", name)
        folders = frozenset(self._listed_by[path])
        if folders not in self._reaches:
            self._reaches[folders] = self._reach(folders)
        return self._reaches[folders].covers(document.data)

    def _reach(self, folders: Iterable[str]) -> _Reach:
        above = _closure(folders, lambda folder: self._listed_by.get(folder, ()))
        # A component changes the resources of whatever includes it.
        acting = _closure(
            above, lambda folder: (c for each in self._in_folder.get(folder, ()) for c in each.components)
        )
        kustomizations = [each for folder in acting for each in self._in_folder.get(folder, ())]
        targets = frozenset(target for each in kustomizations for target in each.targets)
        images = tuple(target.image for target in targets if target.image)
        return _Reach(targets, images, any(each.renames for each in kustomizations))

    def _learn(self, data: dict[str, Any], folder: str) -> list[str]:
        """Returns the folders that it includes."""
        components = [_joined(folder, name) for name in _each(data, "components", str)]
        resources = [_joined(folder, name) for key in ("resources", "bases") for name in _each(data, key, str)]
        for path in (*resources, *components):
            self._listed_by[_absolute(path)].add(_absolute(folder))
        targets = [*self._patched(data, folder), *self._replaced(data, folder), *_transformed(data)]
        renames = bool(data.get("namePrefix") or data.get("nameSuffix"))
        self._in_folder[_absolute(folder)].append(_Kustomization(targets, list(map(_absolute, components)), renames))
        self._reaches.clear()
        return [path for path in (*resources, *components) if not path.endswith((".yaml", ".yml", ".json"))]

    def _patched(self, data: dict[str, Any], folder: str) -> Iterator[_Target]:
        patches = [*_each(data, "patches", dict), *_each(data, "patchesJson6902", dict)]
        for text in (*_each(data, "patchesStrategicMerge", str), *_each(data, "patches", str)):
            patches.append({"patch" if "\n" in text or text.startswith("{") else "path": text})
        for patch in patches:
            path = _joined(folder, patch["path"]) if type(patch.get("path")) is str else None
            if path:
                self._patch_files.add(_absolute(path))
            if patch.get("target"):
                yield _selected(patch["target"])
                continue
            bodies = self._documents_at(path) if path else parse(Source("", str(patch.get("patch", "")))).documents
            for body in [document.data for document in bodies] or [None]:
                yield _Target(_literal(_field(body, "kind")), _literal(_field(_field(body, "metadata"), "name")))

    def _replaced(self, data: dict[str, Any], folder: str) -> Iterator[_Target]:
        for entry in _each(data, "replacements", dict):
            replacements = [entry]
            if type(entry.get("path")) is str:
                written = [document.data for document in self._documents_at(_joined(folder, entry["path"]))]
                replacements = [each for body in written for each in (body if type(body) is list else [body])]
            if not replacements:
                yield _Target()
            for replacement in replacements:
                yield from (_selected(target.get("select")) for target in _each(replacement, "targets", dict))

    def _look_below(self, folder: str) -> None:
        if (absolute := _absolute(folder)) in self._looked_below:
            return
        self._looked_below.add(absolute)
        try:
            with os.scandir(folder) as entries:
                children = sorted(entry.path for entry in entries if entry.is_dir())
        except (OSError, ValueError):
            return
        self._look_in(map(os.path.normpath, children))

    def _look_in(self, folders: Iterable[str]) -> None:
        for folder in folders:
            for document in self._unseen_in(folder):
                self.add(document)

    def _unseen_in(self, folder: str) -> list[Document]:
        if (absolute := _absolute(folder)) in self._looked_in or "\0" in folder:
            return []
        self._looked_in.add(absolute)
        files = self._files_beside(_joined(folder, "any"))
        named = (
            path
            for path in files
            if path.endswith(KUSTOMIZATION_NAMES) and os.path.basename(path) in KUSTOMIZATION_NAMES
        )
        return [document for path in named for document in self._documents_at(path)]


def _transformed(data: dict[str, Any]) -> Iterator[_Target]:
    yield from (_Target(name=_literal(entry.get("name"))) for entry in _each(data, "replicas", dict))
    yield from (_Target(image=str(entry["name"])) for entry in _each(data, "images", dict) if entry.get("name"))
    added = [data.get("commonLabels"), data.get("commonAnnotations")]
    added += [entry.get("pairs") for entry in _each(data, "labels", dict)]
    deciding = any(_DECIDING_KEY.search(key) for pairs in added if type(pairs) is dict for key in pairs)
    if deciding or data.get("transformers"):
        yield _Target()


def _selected(selector: Any) -> _Target:
    return _Target(_literal(_field(selector, "kind")), _literal(_field(selector, "name")))


def _images(data: Any) -> Iterator[str]:
    if type(image := _field(data, "image")) is str:
        yield image
    for child in data.values() if type(data) is dict else data if type(data) is list else ():
        yield from _images(child)


def _closure(start: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    found, pending = set(start), list(start)
    while pending:
        new = set(neighbours(pending.pop())) - found
        found |= new
        pending += new
    return found


def _field(data: Any, key: str) -> Any:
    return data.get(key) if type(data) is dict else None


def _each(data: Any, key: str, kind: type) -> list[Any]:
    entries = _field(data, key)
    return [entry for entry in entries if type(entry) is kind] if type(entries) is list else []


def _literal(text: Any) -> str | None:
    return text if type(text) is str and _LITERAL.fullmatch(text) else None


def _joined(folder: str, name: str) -> str:
    return os.path.normpath(os.path.join(folder, name))


def _folder_of(path: str) -> str:
    return _joined(path, "..")


def _absolute(path: str) -> str:
    return os.path.abspath(path)
