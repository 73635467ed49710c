"""Hands each object to the adapter of its kind."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from chipgate.documents.node import Node
from chipgate.readers.kubernetes.kinds import READ_KINDS
from chipgate.readers.kubernetes.misspelt import refuses_kind
from chipgate.readers.kubernetes.owner import Owner
from chipgate.readers.reading import Reading
from chipgate.subjects.subject import InputFault, Subject
from chipgate.subjects.workload import GPU_RESOURCE, TPU_RESOURCE


def read(obj: Node, reading: Reading) -> Iterable[Subject]:
    api_version, kind = obj["apiVersion"].text().value, obj["kind"].text().value
    if kind is None or api_version is None:
        return ()
    group = api_version.rpartition("/")[0]
    if known := READ_KINDS.get((group, kind)):
        return known.adapter(Owner.of(obj, reading))
    if kind.endswith("List"):
        return [subject for item in obj["items"].elements() if item.present for subject in read(item, reading)]
    if not _asks_for_accelerators(obj.data) or refuses_kind(obj, group, kind, READ_KINDS):
        return ()
    owner = Owner.of(obj, reading)
    message = f"chipgate does not read the kind {kind}; the webhook still checks the pods that it makes"
    return (InputFault(kind=kind, name=owner.name, namespace=owner.namespace, at=obj, fault="unread", message=message),)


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
