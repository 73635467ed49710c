"""Tells formats by content, and hands each document to its reader."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from msgspec import Struct

from chipgate.catalog import Catalog
from chipgate.documents.definitions import without_definitions
from chipgate.fields.cursor import Cursor
from chipgate.fields.document import Document
from chipgate.readers import ray_serve
from chipgate.readers.context import ReadContext, Reader
from chipgate.readers.hidden import hidden_parts
from chipgate.readers.kubernetes.kind import is_object
from chipgate.readers.kubernetes.kinds import declared_kinds
from chipgate.readers.kubernetes.misspelt import meant_resource
from chipgate.readers.mentions import lowered, mention_stems, mentions_accelerators, names_judged_hardware
from chipgate.subjects.subject import InputFault, Subject
from chipgate.values.search import Words

_KUBERNETES = "kubernetes.objects"
_SKYPILOT_RESOURCES = frozenset(("accelerators", "gpus", "instance_type", "any_of", "ordered"))
_SKYPILOT_SETTINGS = frozenset(
    (
        *("name", "resources", "num_nodes", "workdir", "envs", "secrets", "managed_secrets", "file_mounts", "volumes"),
        *("volume_mounts", "service", "pool", "config", "experimental", "inputs", "outputs", "event_callback"),
    )
)
_DSTACK_TYPES = ("task", "service", "dev-environment", "fleet")
_DSTACK_SETTINGS = frozenset(
    ("resources", "commands", "ide", "nodes", "groups", "replicas", "instance_types", "fleets")
)
_BARE_METAL = ("nvlinkinterfaces", "infinibandinterfaces", "machinecapabilities", "nvlinklogicalpartitionid")

_AMOUNTS = (("limits",), ("requests",))
_VPC_KEYS = frozenset(("id", "name", "siteId", "description", "labels"))


class Format(Struct, frozen=True):
    reader: str  # the module, below chipgate.readers
    recognises: Callable[[dict[str, Any]], bool]
    markers: tuple[str, ...]  # a file that gives a subject holds one of these or of the catalog's; in lower case


def _is_skypilot(data: dict[str, Any]) -> bool:
    """Helm values and other launchers have `resources` too, where a number of GPUs is a plain number."""
    resources = data.get("resources")
    if type(resources) is not dict or not any(
        type(resources.get(key)) in (str, dict, list) for key in _SKYPILOT_RESOURCES
    ):
        return False
    return str in (type(data.get("run")), type(data.get("setup"))) or _SKYPILOT_SETTINGS.issuperset(data)


def is_deployment_file(documents: Sequence[Document]) -> bool:
    """Cluster Toolkit's: the variables of a blueprint that is in another file."""
    data = documents[0].data if documents else None
    return type(data) is dict and "vars" in data and "deployment_groups" not in data


def _is_bare_metal(data: dict[str, Any]) -> bool:
    return (
        any(str(key).lower() in _BARE_METAL for key in data)
        or ("vpcId" in data and ("instanceTypeId" in data or "machineId" in data))
        or ("siteId" in data and ("networkVirtualizationType" in data or _VPC_KEYS.issuperset(data)))
    )


FORMATS = (
    Format(
        "eksctl",
        lambda data: data.get("kind") == "ClusterConfig" and str(data.get("apiVersion")).startswith("eksctl.io/"),
        ("eksctl.io/",),
    ),
    Format(
        _KUBERNETES,
        is_object,
        ("chipgate", "instance-type", "claims", "resource.k8s.io", "kueue.x-k8s.io", "~1"),
    ),
    Format("toolkit", lambda data: "deployment_groups" in data, ("deployment_groups",)),
    Format(
        "terraform",
        lambda data: "format_version" in data and not {"planned_values", "resource_changes", "values"}.isdisjoint(data),
        ("format_version",),
    ),
    Format("batch", lambda data: "taskGroups" in data or "task_groups" in data, ("taskgroups", "task_groups")),
    Format(
        "dstack",
        lambda data: data.get("type") in _DSTACK_TYPES and not _DSTACK_SETTINGS.isdisjoint(data),
        ("gpu", "fleet", "instance_types"),
    ),
    Format("skypilot", _is_skypilot, tuple(_SKYPILOT_RESOURCES)),
    Format("ray_serve", ray_serve.is_config, (ray_serve.KEY,)),
    Format("bare_metal", _is_bare_metal, (*_BARE_METAL, "vpcid", "siteid")),
)


def may_hold_subjects(text: str, catalog: Catalog) -> bool:
    """False only for text that can give no subject, no fault and nothing unread, and so needs no parsing."""
    words, markers, of_kinds = _markers(catalog)
    text = lowered(without_definitions(text))
    found = []
    for word in words.found_in(text):
        if word in markers:
            return True
        found.append(word)
    declared = not of_kinds.isdisjoint(found) and "kind" in text and ("apiversion" in text or "metadata" in text)
    return declared or (bool(found) and mentions_accelerators(text, catalog))


@lru_cache(maxsize=8)
def _markers(catalog: Catalog) -> tuple[Words, set[str], set[str]]:
    """All that is looked for, those words that are enough, and those that are enough in an object."""
    # A backslash counts because an escape can spell any of the others.
    markers = {"\\", "servingenginespec", *catalog.accelerators.markers}
    markers.update(marker for known in FORMATS for marker in known.markers)
    of_kinds = {marker for kind in declared_kinds() for marker in kind.markers}
    every = markers | of_kinds | set(mention_stems(catalog))
    needed = (word for word in every if not any(marker in word for marker in markers - {word}))
    return Words(sorted(needed, key=lambda word: (word not in markers, len(word), word))), markers, of_kinds


def read_document(document: Document, context: ReadContext) -> list[Subject]:
    root = Cursor.root(document)
    # APIs answer with lists of objects.
    tops = root.elements() if type(root.data) is list else (root,)
    subjects: list[Subject] = []
    for top in tops:
        if type(top.data) is dict:
            # Any other mapping is searched for pieces of pods.
            module = next((known.reader for known in FORMATS if known.recognises(top.data)), _KUBERNETES)
            found = list(reader(module)(top, context))
            # The Kubernetes reader lists its own, object by object.
            if found and document.hidden and module != _KUBERNETES and not context.of_cluster:
                found += hidden_parts(top, found[0].kind, found[0].name, None)
            subjects += found
    return subjects + type_faults(document, subjects, context.catalog)


def type_faults(document: Document, subjects: list[Subject], catalog: Catalog) -> list[Subject]:
    """The fields of the wrong type that reading met. A document with no accelerator in it is none of our business."""
    documents = [document] if document.type_faults else []
    for subject in subjects:
        documents += subject.also_from
    if not documents:
        return []
    return [
        _type_fault(Cursor.root(faulty).follow(route), reason, subjects)
        for faulty in dict.fromkeys(documents)
        if faulty.type_faults and (subjects or _concerns_accelerators(faulty, catalog))
        for route, reason in list(faulty.type_faults.items())
    ]


def _concerns_accelerators(faulty: Document, catalog: Catalog) -> bool:
    if any(meant_resource(str(route[-1]), catalog) for route in faulty.type_faults if route[-2:-1] in _AMOUNTS):
        return True
    text = repr(faulty.data)
    return names_judged_hardware(text + text.lower(), catalog)  # in lower case as well, for `google.com/TPU`


def _type_fault(at: Cursor, reason: str, subjects: list[Subject]) -> InputFault:
    top = at.document.data
    metadata = top.get("metadata") if type(top) is dict else None
    if len({subject.title for subject in subjects[:50]}) == 1:
        kind, name, namespace = subjects[0].kind, subjects[0].name, subjects[0].namespace
    elif type(metadata) is dict:
        written = top.get("kind"), metadata.get("name", ""), metadata.get("namespace", "")
        kind, name, namespace = ("" if type(each) in (dict, list) else str(each) for each in written)
    else:
        kind, name, namespace = "document", "", None
    return InputFault(kind=kind, name=name, namespace=namespace or None, at=at, fault="type", message=reason)


@cache
def reader(module: str) -> Reader:
    read: Reader = import_module(f"chipgate.readers.{module}").read
    return read
