"""Machines that offer accelerators, and the cluster around them."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec import Struct

from chipgate.documents.node import ABSENT, Value
from chipgate.subjects.hardware import Accelerated
from chipgate.subjects.subject import Feature, Key, Subject

# Every Cluster provides this key: a workload does not name the cluster that it is meant for.
ANY_CLUSTER = Key("Cluster", "")


class PoolSize(Struct, frozen=True, kw_only=True):
    """Nodes of one slice. Where an input gives none of these, the count follows from the topology or is open."""

    nodes: Value[int] = ABSENT  # fixed or initial, per zone
    max_nodes: Value[int] = ABSENT  # the autoscaler's, per zone
    total_max_nodes: Value[int] = ABSENT  # the autoscaler's, over all zones
    autoscaled: bool = False
    zones: int | None = None


class Placement(Struct, frozen=True, kw_only=True):
    """Given by readers of tools that create GKE node pools and leave the placement policy to the user."""

    policy_name: Value[str] = ABSENT
    policy_topology: Value[str] = ABSENT  # what the named workload policy carries; unknown if it is not in sight
    tool_default: bool = False  # the tool attaches this policy to every pool, single-host ones too


class Taint(Struct, frozen=True):
    key: str
    value: str
    effect: str


class Nodes(Struct, frozen=True, kw_only=True):
    """What the author of a pool adds to the labels and taints that GKE gives its machines."""

    labels: Mapping[str, str] = {}
    taints: tuple[Taint, ...] = ()
    unsure: bool = False  # some of the author's labels or taints could not be evaluated


class Pool(Accelerated, frozen=True, kw_only=True):
    size: PoolSize = PoolSize()
    slices: Value[int] = ABSENT  # how many such pools are created
    multislice: bool = False  # the slices are requested as one Multislice, not as independent copies
    placement: Placement | None = None
    runtime: Value[str] = ABSENT  # a TPU VM's runtime version
    disk_types: tuple[Value[str], ...] = ()
    maintenance: Value[str] = ABSENT  # MIGRATE or TERMINATE
    extra_networks: Value[int] = ABSENT
    image_type: Value[str] = ABSENT  # a GKE node image, in lower case: cos_containerd, ubuntu_containerd
    nodes: Nodes | None = None  # only for GKE node pools


class TpuQuota(Subject, frozen=True, kw_only=True):
    """A quota that a blueprint hands to Kueue, beside the TPU pools that the same blueprint creates."""

    chips: Value[int]
    pools: tuple[Pool, ...]


class Cluster(Subject, frozen=True, kw_only=True):
    provides: tuple[Key, ...] = (ANY_CLUSTER,)
    gke_version: Value[str] = ABSENT
    features: tuple[Feature, ...] = ()
    autoprovisioning: Value[bool] = ABSENT
    autopilot: bool = False
