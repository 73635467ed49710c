"""Python objects, as callers of the library hold them, to subjects."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from chipgate.documents.document import Document
from chipgate.documents.limits import MAX_DEPTH
from chipgate.documents.node import Node
from chipgate.errors import ChipgateError
from chipgate.readers.formats import read_document
from chipgate.readers.reading import Reading
from chipgate.subjects.subject import InputFault, Subject

# The client leaves `kind` and `api_version` unset unless its caller fills them in.
_API_VERSIONS = {
    **dict.fromkeys(("Pod", "Node"), "v1"),
    **dict.fromkeys(("Job", "CronJob"), "batch/v1"),
    **dict.fromkeys(("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"), "apps/v1"),
}
_SCALARS = (str, int, float, bool, type(None))


class _TooDeepError(Exception):
    pass


def read_objects(objects: Any, reading: Reading) -> list[Subject]:
    subjects: list[Subject] = []
    for obj in listed(objects):
        try:
            subjects += read_document(Document(plain(obj)), reading)
        except _TooDeepError:
            message = f"the object is nested more than {MAX_DEPTH} levels deep, or contains itself"
            subjects.append(
                InputFault(kind="object", name="", at=Node.root(Document(None)), fault="limit", message=message)
            )
    return subjects


def listed(objects: Any) -> list[Any]:
    if isinstance(objects, Mapping) or _is_model(objects):
        objects = [objects]
    if isinstance(objects, str | bytes | os.PathLike) or not isinstance(objects, Iterable):
        hint = "; use check_paths for files" if isinstance(objects, str | os.PathLike) else ""
        raise ChipgateError(
            f"expected a mapping, a Kubernetes model or a list of them, not {type(objects).__name__}{hint}"
        )
    found = [obj for obj in objects if obj is not None]
    for obj in found:
        if not (isinstance(obj, Mapping) or _is_model(obj)):
            raise ChipgateError(
                f"expected a list of mappings or Kubernetes models, but it holds a {type(obj).__name__}"
            )
        if isinstance(obj, Mapping) and "api_version" in obj and "kind" in obj:
            raise ChipgateError("this mapping has the keys of a model's to_dict(); pass the model itself")
    return found


def plain(obj: Any, depth: int = 0, done: dict[int, tuple[Any, Any]] | None = None) -> Any:
    """A copy made of dict, list and scalars. What the original shares, the copy shares, so aliases cannot multiply."""
    if type(obj) in _SCALARS:
        return obj
    done = {} if done is None else done
    if id(obj) not in done:
        if depth > MAX_DEPTH:
            raise _TooDeepError
        done[id(obj)] = (obj, _converted(obj, depth + 1, done))  # holding `obj` keeps its id from being reused
    return done[id(obj)][1]


def _converted(obj: Any, depth: int, done: dict[int, tuple[Any, Any]]) -> Any:
    if _is_model(obj):
        obj = _model_fields(obj)
    if isinstance(obj, Mapping):
        return {str(key): plain(value, depth, done) for key, value in obj.items()}
    if isinstance(obj, list | tuple):
        return [plain(element, depth, done) for element in obj]
    if isinstance(obj, int | float):
        return int(obj) if isinstance(obj, int) else float(obj)
    return str.__str__(obj) if isinstance(obj, str) else str(obj)


def _is_model(obj: Any) -> bool:
    return isinstance(getattr(obj, "attribute_map", None), Mapping)


def _model_fields(model: Any) -> dict[str, Any]:
    fields = {key: value for name, key in model.attribute_map.items() if (value := getattr(model, name)) is not None}
    kind = type(model).__name__.removeprefix("V1")
    if kind in _API_VERSIONS or kind.removesuffix("List") in _API_VERSIONS:
        return {"apiVersion": _API_VERSIONS[kind.removesuffix("List")], "kind": kind} | fields
    return fields
