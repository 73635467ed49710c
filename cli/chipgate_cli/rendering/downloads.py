"""What helm and kustomize would fetch if they were left to."""

from __future__ import annotations

import json
import re
import tarfile
import zlib
from collections.abc import Iterator
from typing import IO

from chipgate.inputs.files import Files
from chipgate_cli.rendering.projects import Project, names_files, references

_REMOTE = re.compile(r"(?i)(?:[^=/]*=)?(?:[a-z][\w+.-]*://|git::|gh:|[\w.-]+@[\w.-]+[:/]|github\.com[:/])")
_REMOTE_SCHEMA = re.compile(rb'"\$(?:ref|schema|id|dynamicRef)"\s*:\s*"(?i:https?):(?!//json-schema\.org/)')
_SCHEMA = "values.schema.json"


def remote_reference(project: Project, files: Files) -> str | None:
    """The first of an overlay's files that names a remote one. The address is left out: it may hold a token."""
    for path in sorted(project.inputs):
        for document in filter(names_files, files.documents_at(path)):
            if any(map(_REMOTE.match, references(document.data))):
                return path
    return None


def has_remote_schema(project: Project) -> bool:
    """Helm follows such references while it validates the values."""
    try:
        for path in project.inputs:
            if path.endswith((_SCHEMA, ".tgz")):
                with open(path, "rb") as file:
                    if any(map(_REMOTE_SCHEMA.search, _schemas(path, file))):
                        return True
    except (OSError, EOFError, ValueError, RecursionError, tarfile.TarError, zlib.error):
        return True
    return False


def _schemas(name: str, file: IO[bytes]) -> Iterator[bytes]:
    if name.endswith(_SCHEMA):
        yield json.dumps(json.load(file)).encode()  # without its escapes
        return
    with tarfile.open(fileobj=file) as archive:
        for member in archive:
            if member.name.endswith((_SCHEMA, ".tgz")) and member.isfile() and (inner := archive.extractfile(member)):
                yield from _schemas(member.name, inner)
