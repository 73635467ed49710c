"""The index of clouds: how each labels and taints its nodes, and by which names its machines are known."""

import re
from collections.abc import Collection
from datetime import date
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from chipgate.catalog.entries import LabelField, Name, check_pattern, decoded
from chipgate.values.nvidia_versions import DriverVersion

INSTANCE_TYPES = ("node.kubernetes.io/instance-type", "beta.kubernetes.io/instance-type")

# Stretches of cores or GiB, each with the percentage of it that the system keeps. None is all the rest.
Reserved = tuple[tuple[float | None, float], ...]


class Taints(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    device_value: str | None = None  # where it taints accelerator nodes by their resource's name, that taint's value
    transient: tuple[Name, ...] = ()  # how those begin that tell of a node's state today
    earned_by_requesting: bool = False  # one named after a resource is tolerated for a pod that requests it
    earned_by_selecting: tuple[str, ...] = ()  # tolerated for a pod that selects the label of the same name
    tolerated_unseen: tuple[str, ...] = ()  # something other than the pod may bring the toleration


class NodeTraits(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What its nodes carry. Names and labels are given by how they begin."""

    own_labels: tuple[Name, ...] = ()
    autopilot_names: tuple[Name, ...] = ()
    managed_taint: str | None = None  # on a node with such a name in a cluster that is not Autopilot as a whole
    autoprovisioned_pools: tuple[Name, ...] = ()
    dra_labels: tuple[str, ...] = ()  # "true" on nodes that publish their devices through DRA, and so do not list them
    driver_annotation: str | None = None
    least_reserved_millicores: int = 0
    reserved: dict[Literal["cpu", "memory"], Reserved] = {}


class Cloud(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str = ""  # filled in from its key
    default: bool = False  # and from its place
    title: str = ""
    devices: tuple[str, ...] = ()
    machine_types: Name | None = None
    cpu_machine_types: Name | None = None
    machine_prefix: str = ""  # may stand before a machine's name
    machines_in_any_case: bool = False  # its API takes a machine's name so; a node label's value is still exact
    any_model: bool = False  # no list of machines bounds what it has
    labels: dict[Name, LabelField] = {}
    provisioner_labels: dict[Name, LabelField] = {}  # only some of its nodes have these, such as Karpenter's
    capacity_labels: dict[Name, dict[str, Literal["spot", "flex", "reserved"]]] = {}  # by value; `*` is any
    provisioner_pool_label: str | None = None
    selecting: tuple[Name, ...] = ()
    pool_label: str | None = None
    class_label: str | None = None
    system_domains: tuple[Name, ...] = ()
    shares_unseen: bool = True
    kubernetes: str = ""  # what its Kubernetes service is called; left out, its title
    gpu_machine_types: Name | None = None  # a whole name that surely means GPUs, where machine_types is too wide
    sharing_strategies: tuple[str, ...] = ()
    clients_per_gpu: tuple[int, int] | None = None  # the fewest and the most that can share one
    container_toolkit: bool = True  # a vendor's container toolkit may start the containers on its nodes
    vgpu_installer: str | None = None  # how the name ends of the driver that its fractional machines need
    driver_floors: dict[str, str] = {}  # by model, where it asks for a later driver than the GPU does
    rack_label: str | None = None  # nodes with the same value share one NVLink rack
    nodes: NodeTraits = NodeTraits()
    taints: Taints = Taints()
    words: tuple[Name, ...] = ()
    machines: str | None = None
    # Decoded by `GpuTable`, when the cloud is first met.
    families: dict[str, Any] = {}
    cpu_series: dict[str, Any] = {}
    gpu_names: dict[str, str | tuple[str, ...]] = {}
    source: str = ""
    checked: date | None = None

    def __post_init__(self) -> None:
        if self.families and not self.machine_types:
            raise ValueError("a cloud with families needs machine_types, a pattern for how their sizes' names begin")
        for driver in self.driver_floors.values():
            DriverVersion.of(driver)

    def check_patterns(self) -> None:
        """For a site's cloud. Compiling those of every shipped one would slow each start."""
        for pattern in (f"(?:{self.machine_types})", self.gpu_machine_types, self.cpu_machine_types):
            check_pattern(pattern or "")

    def __hash__(self) -> int:
        return hash(self.name)

    def label(self, field: str) -> str | None:
        """The key of the label that selects by this field of `Hardware`."""
        return next((key for key, sets in self.labels.items() if sets == field), None)

    def names_gpu_machine(self, machine_type: str) -> bool:
        if self.gpu_machine_types is None:
            return self.names_machine(machine_type)
        return re.fullmatch(self.gpu_machine_types, machine_type) is not None

    def names_cpu_machine(self, machine_type: str) -> bool:
        return self.cpu_machine_types is not None and re.fullmatch(self.cpu_machine_types, machine_type) is not None

    def names_machine(self, machine_type: str) -> bool:
        return self.machine_types is not None and re.match(self.machine_types, machine_type) is not None


class CloudTable:
    def __init__(self, data: Any) -> None:
        self.named = {
            name: replace(
                cloud,
                name=name,
                title=cloud.title or name,
                kubernetes=cloud.kubernetes or cloud.title or name,
                default=index == 0,
            )
            for index, (name, cloud) in enumerate(decoded(data, Cloud).items())
        }
        clouds = self.all = tuple(self.named.values())
        self.default = clouds[0]
        self.transient_taints = tuple(key for cloud in clouds for key in cloud.taints.transient)
        self.earned_by_selecting = frozenset(key for cloud in clouds for key in cloud.taints.earned_by_selecting)
        self.tolerated_unseen = frozenset(key for cloud in clouds for key in cloud.taints.tolerated_unseen)
        self.capacity_labels = {key: kinds for cloud in clouds for key, kinds in cloud.capacity_labels.items()}
        self.pool_labels = frozenset(
            key for cloud in clouds for key in (cloud.pool_label, cloud.provisioner_pool_label) if key
        )
        self._by_label = {
            key: cloud
            for cloud in reversed(clouds)
            for key in (*cloud.labels, *cloud.provisioner_labels, cloud.pool_label, cloud.class_label)
        }

    def get(self, name: str | None) -> Cloud:
        return self.default if name is None else self.named[name]

    def of_machine(self, machine_type: str) -> Cloud | None:
        """The default cloud comes last, since others name machines with the same letters."""
        return next((cloud for cloud in reversed(self.all) if cloud.names_machine(machine_type)), None)

    def _of_cpu_machine(self, machine_type: str) -> Cloud | None:
        return next((cloud for cloud in self.all if cloud.names_cpu_machine(machine_type)), None)

    def of_labels(self, keys: Collection[str], machine_type: str | None) -> Cloud | None:
        """The cloud of the nodes that have these labels. A label of a cloud's own outweighs a machine's name."""
        for key in keys:
            if key in self._by_label:
                return self._by_label[key]
        if machine_type and (cloud := self.of_machine(machine_type) or self._of_cpu_machine(machine_type)):
            return cloud
        return next((cloud for cloud in self.all[1:] for key in keys if key.startswith(cloud.nodes.own_labels)), None)
