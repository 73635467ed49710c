"""The fields that are decoded. Most of a real object is history, conditions and image lists, which are never built."""

from typing import Any, Generic, TypedDict, TypeVar

T = TypeVar("T")


class Metadata(TypedDict, total=False):
    name: str
    namespace: str
    resourceVersion: str
    labels: Any
    annotations: Any


class Described(TypedDict, total=False):
    """An object whose status tells nothing about what the cluster can hold."""

    metadata: Metadata
    spec: Any


class NodeSpec(TypedDict, total=False):
    taints: Any


class NodeInfo(TypedDict, total=False):
    kubeletVersion: Any


class NodeStatus(TypedDict, total=False):
    allocatable: Any
    capacity: Any
    nodeInfo: NodeInfo


class Node(TypedDict, total=False):
    metadata: Metadata
    spec: NodeSpec
    status: NodeStatus | str  # "Failure" in the Status that ends an expired watch


class WorkloadMetadata(Metadata, total=False):
    uid: str
    ownerReferences: Any
    deletionTimestamp: Any


class WorkloadStatus(TypedDict, total=False):
    phase: Any
    conditions: Any
    jobDeploymentStatus: Any


class Workload(TypedDict, total=False):
    metadata: WorkloadMetadata
    spec: Any
    status: WorkloadStatus | None


class Page(TypedDict, Generic[T]):
    metadata: dict[str, Any]
    items: list[T]


class Event(TypedDict, Generic[T]):
    type: str
    object: T
