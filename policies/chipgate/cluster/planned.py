"""The nodes that a pool will have once it is made: the labels, taints and resources that GKE gives its hardware."""

from __future__ import annotations

from fractions import Fraction

from chipgate.catalog import Catalog
from chipgate.cluster.machine import Machine, Supply
from chipgate.documents.node import Value
from chipgate.subjects.hardware import Hardware
from chipgate.subjects.labels import (
    GPU_ACCELERATOR,
    GPU_CLIENTS,
    GPU_PARTITION,
    GPU_SHARING,
    INSTANCE_TYPES,
    TPU_ACCELERATOR,
    TPU_TOPOLOGY,
)
from chipgate.subjects.pool import Nodes, Pool, Taint
from chipgate.subjects.workload import GPU_RESOURCE, TPU_RESOURCE
from chipgate.values.quantity import Quantity
from chipgate.values.topology import parse_topology

Labels = dict[str, str | None]
Resources = dict[str, Quantity]

_NO_TPU: Labels = dict.fromkeys((TPU_ACCELERATOR, TPU_TOPOLOGY))
_NO_GPU: Labels = dict.fromkeys((GPU_ACCELERATOR, GPU_PARTITION, GPU_SHARING, GPU_CLIENTS))
# GKE keeps 6% of the first core for itself, and more of a larger machine.
_LEAST_RESERVED_CPU = Fraction(6, 100)

# Every planned cluster has one, though its plan may not show it.
DEFAULT_POOL = Machine(
    title="the default pool",
    labels=tuple((_NO_TPU | _NO_GPU).items()),
    resources=((TPU_RESOURCE, 0), (GPU_RESOURCE, 0)),
    count=None,
    gaps=("system-labels", "resources"),
)


def planned_machines(pool: Pool, catalog: Catalog) -> list[Machine]:
    """One for each of the pool's alternatives."""
    return [_machine(pool, hardware, catalog) for hardware in pool.choices]


def offered(hardware: Hardware, catalog: Catalog, *, settled: bool = False) -> tuple[Labels, Resources]:
    """What surely follows from `hardware`. CPU and memory are the most that pods could get.

    `settled` says that nothing will be attached later, as a class or a fleet may do.
    """
    machine_type = hardware.machine_type.value or ""
    labels: Labels = dict.fromkeys(INSTANCE_TYPES, machine_type) if machine_type else {}
    if hardware.names_tpu or catalog.tpus.is_tpu_machine(machine_type):
        own, resources = _tpu(hardware, catalog)
        return labels | _NO_GPU | own, resources | {GPU_RESOURCE: 0}
    size = catalog.gpus.size_of(machine_type)
    resources = _size(*size) if size else {}
    if hardware.names_gpu or catalog.gpus.machine(machine_type):
        own, gpus = _gpu(hardware, catalog)
        return labels | _NO_TPU | own, resources | gpus | {TPU_RESOURCE: 0}
    series = catalog.gpus.cpu_series(machine_type)
    if series and not (series.attaches_gpus and (hardware.gpu.unknown or not settled)):
        return labels | _NO_TPU | _NO_GPU, resources | {TPU_RESOURCE: 0, GPU_RESOURCE: 0}
    return labels, resources


def _machine(pool: Pool, hardware: Hardware, catalog: Catalog) -> Machine:
    labels, resources = offered(hardware, catalog, settled=pool.nodes is not None)
    hosts = _hosts(labels, resources)
    if any(feature.name.endswith("-slicing") for feature in pool.features):
        labels.pop(TPU_TOPOLOGY, None)  # its jobs have other shapes than the pool
    if pool.nodes is None:
        # Sharing is chosen by the pod, or by a setting that is not read.
        labels = {
            key: value for key, value in labels.items() if value or key not in (GPU_PARTITION, GPU_SHARING, GPU_CLIENTS)
        }
    nodes = pool.nodes or Nodes(unsure=True)
    accelerators = {TPU_RESOURCE: TPU_ACCELERATOR, GPU_RESOURCE: GPU_ACCELERATOR} if pool.nodes else {}
    gke_taints = [Taint(name, "present", "NoSchedule") for name, label in accelerators.items() if labels.get(label)]
    return Machine(
        title=f"pool {pool.name}" if pool.nodes and pool.name else pool.title,
        labels=tuple((labels | dict(nodes.labels)).items()),
        taints=tuple({(taint.key, taint.effect): taint for taint in (*gke_taints, *nodes.taints)}.values()),
        resources=tuple(resources.items()),
        supply=Supply(
            gke_version=hardware.gke_version.value,
            driver=hardware.driver.value,
            driver_choice=hardware.driver_choice.value,
            machine_type=hardware.machine_type.value,
            gpu=labels.get(GPU_ACCELERATOR),
        ),
        count=_most_nodes(pool, hosts),
        gaps=("labels" if nodes.unsure else "system-labels", "resources"),
    )


def _tpu(hardware: Hardware, catalog: Catalog) -> tuple[Labels, Resources]:
    tpus = catalog.tpus
    named = tpus.named(hardware.tpu_type.value or "")
    machine = named.machine if named else tpus.machine(hardware.machine_type.value or "")
    label = hardware.tpu.value or (machine.generation.label if machine else None)
    topology = str(named.topology) if named else hardware.topology.value
    labels: Labels = {key: value for key, value in ((TPU_ACCELERATOR, label), (TPU_TOPOLOGY, topology)) if value}
    if machine is None:
        chips = hardware.chips_per_machine.value
        return labels, {TPU_RESOURCE: chips} if chips else {}
    labels |= dict.fromkeys(INSTANCE_TYPES, machine.name)
    return labels, _size(machine.cpus, machine.memory_gb) | {TPU_RESOURCE: machine.chips}


def _gpu(hardware: Hardware, catalog: Catalog) -> tuple[Labels, Resources]:
    machine = catalog.gpus.machine(hardware.machine_type.value or "")
    label = hardware.gpu.value or (machine.gpu if machine else None)
    labels: Labels = {GPU_ACCELERATOR: label} if label else {}
    settings = {GPU_PARTITION: hardware.partition, GPU_SHARING: hardware.sharing, GPU_CLIENTS: hardware.clients_per_gpu}
    labels |= {key: None if each.absent else str(each.value) for key, each in settings.items() if not each.unknown}
    model = catalog.gpus.model(label or "")
    gpus = machine.gpus if machine else hardware.gpus_per_machine.value
    partitions = _or_one(hardware.partition.map(((model and model.mig) or {}).get))
    clients = _or_one(hardware.clients_per_gpu) if hardware.sharing.absent else hardware.clients_per_gpu.value
    return labels, {GPU_RESOURCE: gpus * partitions * clients} if gpus and partitions and clients else {}


def _size(cpus: int, memory_gb: float) -> Resources:
    return {"cpu": cpus - _LEAST_RESERVED_CPU, "memory": int(memory_gb * 2**30)}


def _hosts(labels: Labels, resources: Resources) -> int | None:
    shape, chips = parse_topology(labels.get(TPU_TOPOLOGY) or ""), resources.get(TPU_RESOURCE)
    return shape.chips // chips if shape and chips else None


def _most_nodes(pool: Pool, hosts: int | None) -> int | None:
    size, by_xpk = pool.size, pool.kind.startswith("xpk")
    zones = size.zones or (1 if by_xpk else None)
    per_zone = size.max_nodes.value if size.autoscaled else size.nodes.value
    if hosts and (hosts > 1 or by_xpk):
        each: int | None = hosts * (zones or 1)
    elif size.autoscaled and size.total_max_nodes.value:
        each = size.total_max_nodes.value
    else:
        each = per_zone * zones if per_zone and zones else None
    slices = _or_one(pool.slices)
    return each * slices if pool.nodes and each and slices and each > 0 and slices > 0 else None


def _or_one(factor: Value[int]) -> int | None:
    return 1 if factor.absent else factor.value
