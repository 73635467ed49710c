"""Checks each chart and overlay by itself, and the remaining files as they are."""

from __future__ import annotations

import argparse
import os
from collections.abc import Sequence
from typing import Any

from chipgate.documents.document import Document, Route, Span
from chipgate.documents.source import Source
from chipgate.engine.checker import Checker
from chipgate.engine.run import judge_inputs, reading_order
from chipgate.errors import ChipgateError
from chipgate.inputs.collect import Inputs
from chipgate.inputs.files import Files
from chipgate.readers.formats import read_document
from chipgate.readers.reading import Reading
from chipgate.report import Report
from chipgate_cli.linting import collect, named_paths, standard_input
from chipgate_cli.rendering.programs import render
from chipgate_cli.rendering.projects import Project, find_projects


class RenderedDocument(Document):
    """Rendered data, located in the template that it came from: at the same field, or the nearest one above it."""

    __slots__ = ("_origin", "_template")

    read_only = "it was rendered from a template"

    def __init__(self, data: Any, source: Source, templates: Sequence[Document], origin: str) -> None:
        super().__init__(data, source)
        self._origin = origin
        self._template = max(templates, key=lambda template: _likeness(template.data, data), default=None)

    @property
    def origin(self) -> str:
        return self._origin

    def locate(self, route: Route) -> Span | None:
        return self._template.locate(route) if self._template else Span(1, 1, 1, 1)


def check_rendered(arguments: argparse.Namespace, checker: Checker) -> tuple[Report, Inputs]:
    policy, paths = checker.policy, named_paths(arguments)
    for path in arguments.values:
        if not os.path.isfile(path):
            raise ChipgateError(f"{path}: no such values file")
    projects = find_projects(paths, arguments.values, policy.excludes)
    rendered = {path for project in projects for path in project.inputs}

    def excludes(path: str) -> bool:
        return os.path.abspath(path) in rendered or bool(policy.excludes and policy.excludes(path))

    others = [path for path in paths if os.path.abspath(path) not in rendered]
    inputs = collect(arguments, policy, standard_input(arguments), others, excludes)
    report, files = judge_inputs(checker, inputs), Files()
    reading = Reading(catalog=policy.catalog, namespace=arguments.namespace)
    sources: dict[str, Source] = {}
    for project in projects:
        try:
            made = list(render(project, arguments.values, arguments.namespace))
        except ChipgateError as error:
            report.failures.append(str(error))
            continue
        documents = [_located(document, path, project, files, sources) for document, path in made]
        report.absorb(checker.judge([subject for each in documents for subject in read_document(each, reading)]))
    report.files += len(rendered)
    report.findings.sort(key=reading_order)
    inputs.sources += sources.values()
    inputs.paths = {*inputs.paths, *sources}
    return report, inputs


def _located(document: Document, path: str, project: Project, files: Files, sources: dict[str, Source]) -> Document:
    # A packed subchart or a remote base has no file here.
    path = os.path.normpath(path if os.path.isfile(path) else project.manifest)
    if path not in sources:
        sources[path] = files.source(path)
    origin = project.manifest if project.tool == "kustomize" else document.origin or project.manifest
    return RenderedDocument(document.data, sources[path], files.parsed(sources[path]).documents, origin)


def _likeness(template: Any, rendered: Any) -> tuple[bool, int]:
    """Of a file's objects, that of the same kind, whose name is the longest part of the rendered one."""
    name = _name(template)
    same_kind = (
        isinstance(template, dict) and isinstance(rendered, dict) and template.get("kind") == rendered.get("kind")
    )
    return same_kind, len(name) if name in _name(rendered) else 0


def _name(data: Any) -> str:
    metadata = data.get("metadata") if isinstance(data, dict) else None
    return str(metadata.get("name", "")) if isinstance(metadata, dict) else ""
