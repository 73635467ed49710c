"""A workload as the ways in which it could be placed, each a set of needs that one node must meet."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from chipgate.catalog import Catalog
from chipgate.cluster.facts import ClusterFacts
from chipgate.cluster.inventory import Inventory
from chipgate.cluster.needs import LabelNeed, Need, ResourceNeed, match_all
from chipgate.cluster.planned import offered
from chipgate.cluster.queues import Follow, Queue, conflict, queue_of
from chipgate.cluster.tolerations import taint_needs
from chipgate.documents.node import ABSENT, Value
from chipgate.links import Links
from chipgate.subjects.hardware import Hardware
from chipgate.subjects.labels import GPU_ACCELERATOR, INSTANCE_TYPES, SLICE_PREFIXES, TPU_ACCELERATOR, TPU_TOPOLOGY
from chipgate.subjects.pod import Pod, Requirement
from chipgate.subjects.queue import Flavor
from chipgate.subjects.workload import GPU_RESOURCE, TPU_RESOURCE, Workload
from chipgate.values.quantity import Quantity

Way = tuple[Need, ...]

_SLICEABLE_LABELS = ("cloud.google.com/gke-tpu-partition-4x4x4-id", "cloud.google.com/gke-tpu-slice-2x4-id")
_NAMING_FIELDS = ("tpu_type", "tpu", "gpu", "machine_type", "topology")
# Flavors and affinity terms multiply. Past this many ways, the flavors' labels are left out.
_MOST_WAYS = 256


class Fit(Struct, frozen=True):
    ways: list[Way]
    sure: int  # the machines that can hold one of its pods
    possible: int  # those, and the ones in doubt


def machines_for(workload: Workload, cluster: ClusterFacts) -> Inventory | None:
    if workload.platform == "kubernetes":
        return cluster.nodes
    return cluster.fleets if workload.platform == "dstack" and not workload.pools else None


def fit_of(workload: Workload, machines: Inventory, follow: Follow, catalog: Catalog) -> Fit:
    if workload.pod:
        ways = _pod_ways(workload, workload.pod, machines, follow)
    else:
        devices = tuple(_resource_needs({TPU_RESOURCE: workload.tpus, GPU_RESOURCE: workload.gpus}))
        ways = [(*hardware_needs(_own(hardware), machines, catalog), *devices) for hardware in workload.choices]
    sure = possible = 0
    for way in ways:
        meets, may_meet = match_all(way, machines)
        sure |= meets
        possible |= may_meet
    return Fit(ways, sure, possible)


def fitting_pool(workload: Workload, cluster: ClusterFacts, catalog: Catalog) -> str | None:
    """A pool that surely can hold one of the workload's pods, as in `pool v6e-a`."""
    machines = machines_for(workload, cluster)
    if machines is None or cluster.unavailable:
        return None
    links = Links(())
    links.begin(cluster.objects)
    sure = fit_of(workload, machines, links.one, catalog).sure
    return machines.first(sure).title if sure else None


def hardware_needs(hardware: Hardware, machines: Inventory, catalog: Catalog) -> Way:
    """The labels that a launcher would select for this hardware."""
    named = [field for name in _NAMING_FIELDS if (field := getattr(hardware, name)).given]
    if not named:
        return ()
    labels, _ = offered(hardware, catalog)
    needs = [LabelNeed(None, None, (), field.at) for field in named if field.unknown]
    for key in (TPU_ACCELERATOR, GPU_ACCELERATOR):
        if labels.get(key):
            needs.append(LabelNeed(key, "In", (labels[key],), named[0].at))
    if labels.get(TPU_TOPOLOGY) and not hardware.slice_topology.given:
        cubes, parts = (machines.column("label", key).everyone for key in _SLICEABLE_LABELS)
        needs.append(LabelNeed(TPU_TOPOLOGY, "In", (labels[TPU_TOPOLOGY],), named[-1].at, excused=cubes | parts))
    if hardware.machine_type.written and not hardware.names_tpu:
        needs.append(LabelNeed(INSTANCE_TYPES[0], "In", (hardware.machine_type.value,), hardware.machine_type.at))
    return tuple(needs)


def _own(hardware: Hardware) -> Hardware:
    """Without what a link or the target has added."""
    added = [name for name in _NAMING_FIELDS if getattr(hardware, name).state in ("linked", "supplied")]
    return replace(hardware, **dict.fromkeys(added, ABSENT))


def _pod_ways(workload: Workload, pod: Pod, machines: Inventory, follow: Follow) -> list[Way]:
    common: list[Need] = [_selects(key, value) for key, value in pod.selector.items()]
    common += _resource_needs(pod.requests)
    if pod.node_name.given:
        common.append(LabelNeed("metadata.name", "In", (pod.node_name.value,), pod.node_name.at, on_name=True))
    # A term without requirements matches no node.
    nothing = (LabelNeed("metadata.name", "In", ("",), pod.at["affinity"], on_name=True),) if pod.terms else ()
    terms = [tuple(map(_required, term)) for term in pod.terms if term] or [nothing]
    queue = queue_of(workload, follow) if workload.queue else None
    flavors = _flavors(pod, queue) if queue and not queue.distant else None
    added = [toleration for flavor in flavors or () for toleration in flavor.tolerations]
    common += taint_needs(pod, added, machines, more=workload.queue is not None and flavors is None)
    if queue and flavors and len(queue.quotas.groups) == 1 and len(flavors) * len(terms) <= _MOST_WAYS:
        at = workload.queue.at if workload.queue else workload.at
        labelled = [[LabelNeed(key, "In", (each.value,), at) for key, each in one.labels.items()] for one in flavors]
        terms = [(*term, *labels) for term in terms for labels in labelled]
    ways = [(*common, *term) for term in terms]
    shape = workload.hardware.slice_topology
    return ways if shape.absent else [_without_shape(way, pod, shape.value) for way in ways]


def _flavors(pod: Pod, queue: Queue) -> list[Flavor] | None:
    """Those that Kueue could choose for the pod; None unless all of them are in sight."""
    groups = [group for group in queue.quotas.groups if not pod.requests.keys().isdisjoint(group.covered)]
    flavors = [queue.flavor(entry) for group in groups for entry in group.flavors]
    if not queue.quotas.complete or any(flavor is None or flavor.at.document.partial for flavor in flavors):
        return None
    return [flavor for flavor in flavors if flavor and not conflict(pod, flavor)]


def _without_shape(way: Way, pod: Pod, shape: str | None) -> Way:
    """A slice formed on demand has labels that no node has yet. Part of a static one selects its pool's shape."""
    selected = pod.selector.get(TPU_TOPOLOGY, ABSENT).value
    is_part_of_static = shape is not None and selected not in (None, shape)
    passing = SLICE_PREFIXES if is_part_of_static else (*SLICE_PREFIXES, TPU_TOPOLOGY)
    return tuple(need for need in way if not (isinstance(need, LabelNeed) and (need.key or "").startswith(passing)))


def _selects(key: str, value: Value[str]) -> LabelNeed:
    return LabelNeed(key, "In", ("" if value.absent else value.value,), value.at)


def _required(requirement: Requirement) -> LabelNeed:
    values = tuple("" if value.absent else value.value for value in requirement.values)
    at = requirement.values[0].at if len(values) == 1 else requirement.at
    return LabelNeed(requirement.key.value, requirement.operator.value, values, at, requirement.on_field)


def _resource_needs(requests: Mapping[str, Value[Quantity]]) -> Iterator[ResourceNeed]:
    for resource, amount in requests.items():
        if amount.given and (amount.value is None or amount.value > 0):
            yield ResourceNeed(resource, amount.value, amount.at)
