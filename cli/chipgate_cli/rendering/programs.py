"""Runs the installed helm or kustomize."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence

from chipgate.documents.document import Document
from chipgate.documents.parse import parse
from chipgate.documents.source import Source
from chipgate.errors import ChipgateError
from chipgate_cli.rendering.projects import Project

_TIMEOUT_SECONDS = 300
_ORIGIN = "config.kubernetes.io/origin"


def render(project: Project, values: Sequence[str], namespace: str | None) -> Iterator[tuple[Document, str]]:
    """Each rendered document, with the path of the file that it was made from."""
    return _helm(project, values, namespace) if project.tool == "helm" else _kustomize(project)


def _helm(project: Project, values: Sequence[str], namespace: str | None) -> Iterator[tuple[Document, str]]:
    if not shutil.which("helm"):
        raise ChipgateError(f"{project.folder}: --render needs helm on PATH for this chart")
    options = [f"--values={os.path.abspath(path)}" for path in values] + [f"--namespace={namespace}"] * bool(namespace)
    for document in _run(project, ["helm", "template", os.path.abspath(project.folder), *options]):
        # Helm names a template by the chart's name, which need not be its folder's.
        yield document, os.path.join(project.folder, (document.origin or "").partition("/")[2])


def _kustomize(project: Project) -> Iterator[tuple[Document, str]]:
    if not (shutil.which("kustomize") or shutil.which("kubectl")):
        raise ChipgateError(f"{project.folder}: --render needs kustomize or kubectl on PATH for this overlay")
    command = ["kustomize", "build"] if shutil.which("kustomize") else ["kubectl", "kustomize"]
    # Only a kustomization can ask for each object's origin, so the overlay is built through one of ours.
    with tempfile.TemporaryDirectory() as temporary:
        wrapper = os.path.realpath(temporary)
        overlay = os.path.relpath(os.path.realpath(project.folder), wrapper)
        with open(os.path.join(wrapper, "kustomization.yaml"), "w") as file:
            json.dump({"resources": [overlay], "buildMetadata": ["originAnnotations"]}, file)
        documents = _run(project, [*command, wrapper])
    for document in documents:
        yield document, os.path.relpath(os.path.join(wrapper, _origin_path(document)))


def _origin_path(document: Document) -> str:
    try:
        return str(parse(Source("", document.data["metadata"]["annotations"][_ORIGIN])).documents[0].data["path"])
    except (LookupError, TypeError):  # a generator made it
        return ""


def _run(project: Project, command: list[str]) -> list[Document]:
    name = " ".join(command[:2])
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ChipgateError(f"{project.folder}: {name} failed: {error}") from None
    if done.returncode:
        raise ChipgateError(f"{project.folder}: {name} failed: {done.stderr.decode(errors='replace').strip()[-2000:]}")
    parsed = parse(Source.decode(project.manifest, done.stdout))
    if parsed.faults:
        raise ChipgateError(f"{project.folder}: the output of {name} cannot be read: {parsed.faults[0].message}")
    return parsed.documents
