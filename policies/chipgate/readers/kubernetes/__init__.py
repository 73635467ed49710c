"""Kubernetes objects: a small adapter per kind says where its pods sit, and one pod reader does the rest."""

from __future__ import annotations

from collections.abc import Iterable

from chipgate.documents.node import Node
from chipgate.readers.reading import Reading
from chipgate.subjects.subject import Subject


def read(obj: Node, reading: Reading) -> Iterable[Subject]:
    # Imported here because the adapters import their neighbours in this package.
    from chipgate.readers.kubernetes.kinds import READ_KINDS

    api_version, kind = obj["apiVersion"].text().value, obj["kind"].text().value
    if kind is None:
        return ()
    if kind.endswith("List"):
        return [subject for item in obj["items"].elements() if item.present for subject in read(item, reading)]
    known = READ_KINDS.get((api_version.rpartition("/")[0], kind)) if api_version else None
    return known.read(obj, reading) if known else ()
