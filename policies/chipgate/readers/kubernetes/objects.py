"""Hands each object to the adapter of its kind."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from chipgate.fields.cursor import Cursor
from chipgate.readers.context import ReadContext
from chipgate.readers.hidden import hidden_parts
from chipgate.readers.kubernetes import generic
from chipgate.readers.kubernetes.kind import Kind, is_object
from chipgate.readers.kubernetes.kinds import declared_kind, declared_kinds, read_kinds
from chipgate.readers.kubernetes.lifecycle import Lifecycle
from chipgate.readers.kubernetes.misspelt import refuses_kind
from chipgate.readers.kubernetes.owner import Owner
from chipgate.readers.kubernetes.paths import values_at
from chipgate.readers.kubernetes.shorthand import misplaced
from chipgate.subjects.base import Base, Held, Unfinished
from chipgate.subjects.links import Link
from chipgate.subjects.namespace import Namespace
from chipgate.subjects.runtime_class import RuntimeClass
from chipgate.subjects.subject import DISTANT, Assumption, InputFault, Subject
from chipgate.subjects.workload import Groups, Workload


def read(obj: Cursor, context: ReadContext) -> Iterable[Subject]:
    if type(obj.data) is dict and not is_object(obj.data):
        return generic.read(obj, context, read)
    written, kind = obj["apiVersion"].text(), obj["kind"].text().value
    api_version = written.value
    if kind is None or (api_version is None and written.at.present):
        return generic.read(obj, context, read)
    group = (api_version or "").rpartition("/")[0]
    if api_version and (known := declared_kind(group, kind, context.catalog)):
        if (group, kind) == ("", "ConfigMap"):
            return _adapted(known, obj, context) or generic.read(obj, context, read)
        return _adapted(known, obj, context)
    if kind.endswith("List"):
        return _read_items(obj, declared_kind(group, kind.removesuffix("List"), context.catalog), context)
    asks = _asks_for_accelerators(obj.data, context.catalog.devices.resources)
    if asks and api_version and refuses_kind(obj, group, kind, read_kinds()):
        return ()
    found = generic.read(obj, context, read) if api_version or obj.document.partial else []
    if found or not asks:
        return found
    owner = Owner.of(obj, context, kind, Lifecycle())
    message = f"chipgate does not read {api_version} {kind}" if api_version else "the object has no apiVersion"
    return (InputFault(kind=kind, name=owner.name, namespace=owner.namespace, at=obj, fault="unread", message=message),)


def _adapted(kind: Kind, obj: Cursor, context: ReadContext) -> list[Subject]:
    owner = Owner.of(obj, context, kind.name, kind.lifecycle, read)
    subjects = _subjects(kind, owner)
    if owner.bases.found:
        subjects = _on_bases(kind, Owner.of(obj, context, kind.name, kind.lifecycle), owner.bases.found, subjects)
    if kind.admitted:
        subjects += misplaced(owner, subjects)
    if not context.of_cluster:
        subjects = [each for each in subjects if type(each) is Workload or not _only_tells_of_cluster(each)]
        if obj.document.hidden and subjects:
            subjects += hidden_parts(obj, owner.kind, owner.name, owner.namespace)
    return [*_unfinished(kind, owner), *subjects] if owner.bases.missed else subjects


def _unfinished(kind: Kind, owner: Owner) -> Iterator[Unfinished]:
    obj, context = owner.at, owner.context

    def reread(held: Held) -> list[Subject]:
        again = _adapted(kind, obj, replace(context, in_cluster=held))
        return [each for each in again if not isinstance(each, Unfinished)]

    if wants := tuple(key for key in owner.bases.missed if _is_watched(key.kind)):
        yield Unfinished(kind=kind.name, name=owner.name, namespace=owner.namespace, at=obj, wants=wants, reread=reread)


def _is_watched(name: str) -> bool:
    return any(kind.watch and kind.name == name for kind in declared_kinds())


def _subjects(kind: Kind, owner: Owner) -> list[Subject]:
    subjects = list(kind.adapter(owner)) if kind.adapter else []
    return _grouped(kind, owner, subjects) if kind.has_groups else subjects


def _on_bases(kind: Kind, owner: Owner, bases: list[Link], subjects: list[Subject]) -> list[Subject]:
    """Notes what shaped them. Where one base is distant, `owner` is read again without it."""
    documents = tuple(dict.fromkeys(base.subject.at.document.original for base in bases))
    if not any(base.distant for base in bases):
        return [replace(each, also_from=documents) for each in subjects]
    owner.bases.near_only = True
    firm: dict[str, list[Subject]] = {}
    for each in _subjects(kind, owner):
        firm.setdefault(getattr(each, "group", ""), []).append(each)
    return [
        replace(
            each,
            also_from=documents,
            assumptions=(Assumption(DISTANT, tuple(firm.get(getattr(each, "group", ""), ()))),),
        )
        for each in subjects
    ]


def _only_tells_of_cluster(subject: Subject) -> bool:
    """Among the checked files, only a Namespace with a default ComputeClass has to do with accelerators."""
    return isinstance(subject, RuntimeClass | Base) or (
        isinstance(subject, Namespace) and not subject.default_class.given
    )


def _grouped(kind: Kind, owner: Owner, subjects: list[Subject]) -> list[Subject]:
    """An object that this one only creates, as a workflow's step does, keeps its own groups."""
    workloads = [each for each in subjects if isinstance(each, Workload) and each.at is owner.at]

    def read_all() -> list[Workload]:
        none_left_out = len(kind.pods) == 1 and len(values_at(owner.at.data, kind.pods[0].path)) == len(workloads)
        if none_left_out or kind.adapter is None:
            return workloads
        every = kind.adapter(replace(owner, every_group=True))
        return [each for each in every if isinstance(each, Workload) and each.at is owner.at]

    groups = Groups(workloads, read_all)
    return [
        replace(each, groups=groups) if isinstance(each, Workload) and each.at is owner.at else each
        for each in subjects
    ]


def _read_items(listed: Cursor, of_kind: Kind | None, context: ReadContext) -> Iterator[Subject]:
    """In the API's own lists, such as a JobList, the items do not repeat their kind."""
    for item in listed["items"].elements():
        if of_kind and type(item.data) is dict and "kind" not in item.data:
            yield from _adapted(of_kind, item, context)
        elif item.present:
            yield from read(item, context)


def _asks_for_accelerators(data: Any, resources: tuple[str, ...]) -> bool:
    pending, seen = [data], set()
    while pending:
        current = pending.pop()
        if type(current) is dict and any(map(current.__contains__, resources)):
            return True
        for key, child in current.items() if type(current) is dict else enumerate(current):
            if type(child) in (dict, list) and key != "status" and id(child) not in seen:
                seen.add(id(child))
                pending.append(child)
    return False
