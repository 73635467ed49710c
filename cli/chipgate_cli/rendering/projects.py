"""Finds the charts and overlays that the named paths lie in or hold."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from msgspec import Struct

from chipgate.inputs.files import Files
from chipgate.inputs.walk import walk
from chipgate.policy.settings import PathTest
from chipgate.readers.kustomize import KUSTOMIZATION_NAMES, is_kustomization

_CHART = "Chart.yaml"
_CHART_PART = re.compile(r"(?:templates|charts|crds|files)[/\\]|(?:Chart|values)[^/\\]*$")
_INCLUDES = ("resources", "bases", "components", "patchesStrategicMerge", "patches", "patchesJson6902")


class Project(Struct, frozen=True):
    tool: Literal["helm", "kustomize"]
    manifest: str  # its Chart.yaml or kustomization
    inputs: frozenset[str]  # the absolute paths of the files that go into it

    @property
    def folder(self) -> str:
        return os.path.dirname(self.manifest) or "."


def find_projects(paths: Sequence[str], values: Sequence[str], excludes: PathTest | None) -> list[Project]:
    """A subchart or a base is rendered as part of what includes it, not alone."""
    named = {os.path.abspath(path) for path in paths if os.path.isfile(path)}
    found = [project for path in paths if os.path.isdir(path) for project in _projects_below(path, excludes)]
    if charts := set(filter(None, map(_chart_around, filter(os.path.isdir, paths)))):
        found += [project for top in sorted(charts) for project in _projects_below(top, excludes)]
    if named:
        around = dict.fromkeys(
            (".", *(_chart_around(path) or os.path.dirname(path) or "." for path in paths if os.path.isfile(path)))
        )
        values_named = not named.isdisjoint(map(os.path.abspath, values))
        found += [
            each
            for top in around
            for each in _projects_below(top, excludes)
            if (values_named and each.tool == "helm") or not named.isdisjoint(each.inputs)
        ]
    projects = {os.path.abspath(project.manifest): project for project in found}
    included = {path for manifest, project in projects.items() for path in project.inputs - {manifest}}
    return [project for manifest, project in projects.items() if manifest not in included]


def _chart_around(path: str) -> str | None:
    """The chart whose templates hold this path."""
    above, found, _ = (os.path.abspath(path) + os.sep).rpartition(f"{os.sep}templates{os.sep}")
    return os.path.relpath(above) if found and os.path.isfile(os.path.join(above, _CHART)) else None


def _projects_below(top: str, excludes: PathTest | None) -> Iterator[Project]:
    files = Files()
    for path in _walk(top, excludes):
        name = os.path.basename(path)
        if name == _CHART and not any(_field(chart.data, "type") == "library" for chart in files.documents_at(path)):
            yield Project("helm", path, _chart_inputs(os.path.dirname(path) or "."))
        elif name in KUSTOMIZATION_NAMES and not any(
            _field(d.data, "kind") == "Component" for d in files.documents_at(path)
        ):
            yield Project("kustomize", path, _kustomize_inputs(os.path.abspath(path), files))


def _chart_inputs(folder: str) -> frozenset[str]:
    """Other files can lie in a chart's folder, above all where that is the repository's root."""
    parts = (path for path in _walk(folder, None) if _CHART_PART.match(os.path.relpath(path, folder)))
    return frozenset(map(os.path.abspath, parts))


def _kustomize_inputs(manifest: str, files: Files) -> frozenset[str]:
    inputs, pending = set(), [manifest]
    while pending:
        path = pending.pop()
        if os.path.isdir(path):
            pending += filter(os.path.isfile, (os.path.join(path, name) for name in KUSTOMIZATION_NAMES))
        elif path not in inputs and os.path.isfile(path):
            inputs.add(path)
            for document in filter(is_kustomization, files.documents_at(path)):
                pending += (os.path.normpath(os.path.join(path, "..", name)) for name in _included(document.data))
    return frozenset(inputs)


def _included(kustomization: dict[str, Any]) -> Iterator[str]:
    for key in _INCLUDES:
        entries = kustomization.get(key)
        for entry in entries if isinstance(entries, list) else ():
            name = _field(entry, "path") or entry
            if isinstance(name, str):
                yield name


def _field(data: Any, key: str) -> Any:
    return data.get(key) if isinstance(data, dict) else None


def _walk(top: str, excludes: PathTest | None) -> Iterator[str]:
    return walk(top, excludes, unreadable=lambda path, error: None)  # the check itself reports those
