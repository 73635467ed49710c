"""Hands each object to the adapter of its kind."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from chipgate.documents.node import Node
from chipgate.readers.kubernetes.kinds import READ_KINDS
from chipgate.readers.kubernetes.misspelt import refuses_kind
from chipgate.readers.kubernetes.owner import Kind, Owner
from chipgate.readers.reading import Reading
from chipgate.subjects.subject import InputFault, Subject
from chipgate.subjects.workload import GPU_RESOURCE, TPU_RESOURCE


def read(obj: Node, reading: Reading) -> Iterable[Subject]:
    written, kind = obj["apiVersion"].text(), obj["kind"].text().value
    api_version = written.value
    if kind is None or (api_version is None and written.at.present):
        return ()
    group = (api_version or "").rpartition("/")[0]
    if api_version and (known := READ_KINDS.get((group, kind))):
        return known.adapter(Owner.of(obj, reading, kind))
    if kind.endswith("List"):
        return _read_items(obj, READ_KINDS.get((group, kind.removesuffix("List"))), reading)
    if not _asks_for_accelerators(obj.data) or (api_version and refuses_kind(obj, group, kind, READ_KINDS)):
        return ()
    owner = Owner.of(obj, reading, kind)
    message = f"chipgate does not read {api_version} {kind}" if api_version else "the object has no apiVersion"
    return (InputFault(kind=kind, name=owner.name, namespace=owner.namespace, at=obj, fault="unread", message=message),)


def _read_items(listed: Node, of_kind: Kind | None, reading: Reading) -> Iterator[Subject]:
    """In the API's own lists, such as a JobList, the items do not repeat their kind."""
    for item in listed["items"].elements():
        if of_kind and type(item.data) is dict and "kind" not in item.data:
            yield from of_kind.adapter(Owner.of(item, reading, of_kind.name))
        elif item.present:
            yield from read(item, reading)


def _asks_for_accelerators(data: Any) -> bool:
    pending, seen = [data], set()
    while pending:
        current = pending.pop()
        if type(current) is dict and (GPU_RESOURCE in current or TPU_RESOURCE in current):
            return True
        for key, child in current.items() if type(current) is dict else enumerate(current):
            if type(child) in (dict, list) and key != "status" and id(child) not in seen:
                seen.add(id(child))
                pending.append(child)
    return False
