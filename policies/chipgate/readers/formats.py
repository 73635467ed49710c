"""Tells formats by content, and hands each document to its reader."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import Any

from msgspec import Struct

from chipgate.documents.document import Document
from chipgate.documents.node import Node
from chipgate.readers.reading import Reading
from chipgate.subjects.subject import InputFault, Subject

Reader = Callable[[Node, Reading], Iterable[Subject]]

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

_VPC_KEYS = frozenset(("id", "name", "siteId", "description", "labels"))

# Text by which even a file that does not parse shows that it is about accelerators.
ACCELERATOR_WORDS = (
    *("google.com/tpu", "nvidia.com/gpu", "nvidia.com/mig", "resource.nvidia.com", "chipgate/tpu"),
    *("gke-tpu-", "gke-accelerator", "gke-gpu-", "tpu_topology", "guest_accelerator", "accelerator_topology"),
    *("highgpu-", "ultragpu-", "megagpu-", "hightpu-", "g2-standard-", "g4-standard-", "ct6e-", "tpu7x"),
    *("installGpuDrivers", "install_gpu_drivers", "nvLinkInterfaces", "infinibandInterfaces"),
    *(" accelerators:", " gpu:"),
)


class Format(Struct, frozen=True):
    reader: str  # the module, below chipgate.readers
    recognises: Callable[[dict[str, Any]], bool]
    markers: tuple[str, ...]  # a file that gives a subject holds one of these; in lower case


def _is_skypilot(data: dict[str, Any]) -> bool:
    """Helm values and other launchers have `resources` too, where a number of GPUs is a plain number."""
    resources = data.get("resources")
    if type(resources) is not dict or not any(
        type(resources.get(key)) in (str, dict, list) for key in _SKYPILOT_RESOURCES
    ):
        return False
    return str in (type(data.get("run")), type(data.get("setup"))) or _SKYPILOT_SETTINGS.issuperset(data)


def _is_bare_metal(data: dict[str, Any]) -> bool:
    return (
        any(str(key).lower() in _BARE_METAL for key in data)
        or ("vpcId" in data and ("instanceTypeId" in data or "machineId" in data))
        or ("siteId" in data and ("networkVirtualizationType" in data or _VPC_KEYS.issuperset(data)))
    )


FORMATS = (
    Format(
        "kubernetes.objects",
        lambda data: "kind" in data and ("apiVersion" in data or ("metadata" in data and "spec" in data)),
        (
            "google.com/",
            "nvidia.com/",
            "chipgate",
            "instance-type",
            "claims",
            "resource.k8s.io",
            "kueue.x-k8s.io",
            "pathwaysjob",
        ),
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
    Format("bare_metal", _is_bare_metal, (*_BARE_METAL, "vpcid", "siteid")),
)
# A backslash counts because an escape can spell any of the others.
_ALL_MARKERS = {"\\", *(word.lower() for word in ACCELERATOR_WORDS), *(m for f in FORMATS for m in f.markers)}
_MARKERS = tuple(marker for marker in _ALL_MARKERS if not any(part in marker for part in _ALL_MARKERS - {marker}))


def may_hold_subjects(text: str) -> bool:
    """False only for text that can give neither a subject nor a fault worth reporting, and so needs no parsing."""
    if not text.isascii():
        text = text.encode("ascii", "ignore").decode()  # lowering other text takes twelve bytes a character
    return any(map(text.lower().__contains__, _MARKERS))


def mentions_accelerators(text: str) -> bool:
    return any(map(text.__contains__, ACCELERATOR_WORDS))


def read_document(document: Document, reading: Reading) -> list[Subject]:
    root = Node.root(document)
    # APIs answer with lists of objects.
    tops = root.elements() if type(root.data) is list else (root,)
    subjects: list[Subject] = []
    for top in tops:
        if type(top.data) is dict:
            for known in FORMATS:
                if known.recognises(top.data):
                    subjects += reader(known.reader)(top, reading)
                    break
    return subjects + type_faults(document, subjects)


def type_faults(document: Document, subjects: list[Subject]) -> list[Subject]:
    """The fields of the wrong type that reading met. A document with no accelerator in it is none of our business."""
    documents = [document] if document.type_faults else []
    for subject in subjects:
        documents += subject.also_from
    if not documents:
        return []
    return [
        _type_fault(Node.root(faulty).follow(route), reason, subjects)
        for faulty in dict.fromkeys(documents)
        if faulty.type_faults and (subjects or mentions_accelerators(_searchable(faulty.data)))
        for route, reason in list(faulty.type_faults.items())
    ]


def _searchable(data: Any) -> str:
    """In lower case as well, for `google.com/TPU`."""
    text = repr(data)
    return text + text.lower()


def _type_fault(at: Node, reason: str, subjects: list[Subject]) -> InputFault:
    top = at.document.data
    metadata = top.get("metadata") if type(top) is dict else None
    if len({subject.title for subject in subjects[:50]}) == 1:
        kind, name, namespace = subjects[0].kind, subjects[0].name, subjects[0].namespace
    elif type(metadata) is dict:
        kind, name, namespace = str(top.get("kind")), str(metadata.get("name", "")), str(metadata.get("namespace", ""))
    else:
        kind, name, namespace = "document", "", None
    return InputFault(kind=kind, name=name, namespace=namespace or None, at=at, fault="type", message=reason)


@cache
def reader(module: str) -> Reader:
    read: Reader = import_module(f"chipgate.readers.{module}").read
    return read
