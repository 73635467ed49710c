"""The nodes that a pool will have once it is made: the labels, taints and resources that its cloud gives it."""

from __future__ import annotations

from fractions import Fraction

from chipgate.catalog import Catalog
from chipgate.catalog.clouds import INSTANCE_TYPES, Cloud, Reserved
from chipgate.catalog.devices import Device
from chipgate.fields.cursor import Value
from chipgate.scheduling.managed import what_service_adds
from chipgate.subjects.hardware import Hardware
from chipgate.subjects.node_group import NodeGroup, Supply
from chipgate.subjects.pod import ARCHITECTURE
from chipgate.subjects.pool import Nodes, Pool, Taint
from chipgate.values.quantity import GIB, Quantity
from chipgate.values.topology import parse_topology

Labels = dict[str, str | None]
Resources = dict[str, Quantity]

# Fields of `Hardware`, for which a cloud may have labels.
_TPU = ("tpu", "topology")
_DIVISION = ("partition", "sharing", "clients_per_gpu")
_GPU = ("gpu", *_DIVISION)
_UNITS = {"cpu": 1, "memory": GIB}


def default_pool(catalog: Catalog) -> NodeGroup:
    """Every planned cluster has one, though its plan may not show it."""
    return NodeGroup(
        title="the default pool",
        labels=tuple(_unset(catalog.clouds.default, *_TPU, *_GPU).items()),
        resources=tuple(_none_but(None, catalog).items()),
        count=None,
        gaps=("system-labels", "resources"),
    )


def planned_machines(pool: Pool, catalog: Catalog) -> list[NodeGroup]:
    """One for each of the pool's alternatives."""
    return [_planned_machine(pool, hardware, catalog) for hardware in pool.choices]


def offered(hardware: Hardware, catalog: Catalog, *, settled: bool = False) -> tuple[Labels, Resources]:
    """What surely follows from `hardware`. CPU and memory are the most that pods could get.

    `settled` says that nothing will be attached later, as a class or a fleet may do.
    """
    machine_type = hardware.machine_type.value or ""
    labels: Labels = dict.fromkeys(INSTANCE_TYPES, machine_type) if machine_type else {}
    cloud, gpus = catalog.clouds.get(hardware.cloud), catalog.gpus_on(hardware.cloud)
    if hardware.names_tpu or catalog.tpus.is_tpu_machine(machine_type):
        own, resources = _tpu(hardware, cloud, catalog)
        return labels | _unset(cloud, *_GPU) | own, resources | _none_but(catalog.devices.tpu, catalog)
    size = gpus.size_of(machine_type)
    resources = _size(*size, cloud) if size else {}
    if hardware.names_gpu or gpus.machine(machine_type):
        own, devices = _gpu(hardware, cloud, catalog)
        return labels | _unset(cloud, *_TPU) | own, resources | devices
    family = hardware.machine_family.value if hardware.machine_type.absent else None
    series = gpus.cpu_series(f"{family}-standard" if family else machine_type)
    if series and not (series.attaches_gpus and (hardware.gpu.unknown or not settled)):
        return labels | _unset(cloud, *_TPU, *_GPU), resources | _none_but(None, catalog)
    return labels, resources


def _planned_machine(pool: Pool, hardware: Hardware, catalog: Catalog) -> NodeGroup:
    """The nodes of one of the pool's alternatives, were the whole pool made of it."""
    cloud = catalog.clouds.get(hardware.cloud)
    labels, resources = offered(hardware, catalog, settled=pool.nodes is not None)
    topology = cloud.label("topology") or ""
    hosts = _hosts(labels.get(topology), resources.get(catalog.devices.tpu.resource))
    if any(feature.name.endswith("-slicing") for feature in pool.features):
        labels.pop(topology, None)  # its jobs have other shapes than the pool
    if pool.nodes is None:
        # Sharing is chosen by the pod, or by a setting that is not read.
        labels = {key: value for key, value in labels.items() if value or cloud.labels.get(key) not in _DIVISION}
    nodes = pool.nodes or Nodes(unsure=True)
    managed = what_service_adds(pool, hardware, catalog)
    labels |= managed.labels
    amounts = {**resources, **managed.resources, **nodes.resources}
    resources = {name: amount for name, amount in amounts.items() if amount is not None}
    gpu = labels.get(cloud.label("gpu") or "")
    own_taints = []
    if pool.nodes and (value := cloud.taints.device_value) is not None:
        devices = [catalog.devices.tpu] if labels.get(cloud.label("tpu") or "") else []
        devices += [_gpu_device(hardware, catalog)] if gpu else []
        own_taints = [Taint(device.resource, value, "NoSchedule") for device in devices]
    return NodeGroup(
        title=f"pool {pool.name}" if pool.nodes and pool.name else pool.title,
        labels=tuple((labels | dict(nodes.labels)).items()),
        taints=tuple({(taint.key, taint.effect): taint for taint in (*own_taints, *nodes.taints)}.values()),
        resources=tuple(resources.items()),
        assured=tuple(
            (name, _unreserved(resources[name], _UNITS[name], stretches))
            for name, stretches in cloud.nodes.reserved.items()
            if name in resources
        ),
        supply=Supply(
            cloud=None if cloud.default else cloud.name,
            gke_version=hardware.gke_version.value,
            driver=hardware.driver.value or managed.driver,
            driver_choice=hardware.driver_choice.value,
            machine_type=hardware.machine_type.value,
            gpu=gpu,
        ),
        count=_most_nodes(pool, hosts),
        may_share=pool.nodes is not None and cloud.shares_unseen,
        gaps=("labels" if nodes.unsure else "system-labels", "resources"),
    )


def _tpu(hardware: Hardware, cloud: Cloud, catalog: Catalog) -> tuple[Labels, Resources]:
    tpus = catalog.tpus
    named = tpus.named(hardware.tpu_type.value or "")
    machine = named.machine if named else tpus.machine(hardware.machine_type.value or "")
    label = hardware.tpu.value or (machine.generation.label if machine else None)
    topology = str(named.topology) if named else hardware.topology.value
    labels = _labelled(cloud, {field: value for field, value in (("tpu", label), ("topology", topology)) if value})
    if machine is None:
        chips = hardware.chips_per_machine.value
        return labels, {catalog.devices.tpu.resource: chips} if chips else {}
    labels |= dict.fromkeys(INSTANCE_TYPES, machine.name)
    return labels, _size(machine.cpus, machine.memory_gb, cloud) | {catalog.devices.tpu.resource: machine.chips}


def _gpu(hardware: Hardware, cloud: Cloud, catalog: Catalog) -> tuple[Labels, Resources]:
    table = catalog.gpus_on(cloud.name)
    machine = table.machine(hardware.machine_type.value or "")
    label = hardware.gpu.value or (table.label_of(table.models[machine.gpu]) if machine else None)
    fields: Labels = {"gpu": label} if label else {}
    settings = zip(_DIVISION, (hardware.partition, hardware.sharing, hardware.clients_per_gpu), strict=True)
    fields |= {field: None if each.absent else str(each.value) for field, each in settings if not each.unknown}
    model = table.model(label or "")
    gpus = machine.gpus if machine else hardware.gpus_per_machine.value
    partitions = _or_one(hardware.partition.map(((model and model.mig) or {}).get))
    clients = _or_one(hardware.clients_per_gpu) if hardware.sharing.absent else hardware.clients_per_gpu.value
    device = _gpu_device(hardware, catalog)
    resources: Resources = {device.resource: gpus * partitions * clients} if gpus and partitions and clients else {}
    # Of a model that the catalog lacks, the vendor is not known either.
    labels = _labelled(cloud, fields)
    if machine:
        resources |= machine.resources
        if machine.architecture:
            labels[ARCHITECTURE] = machine.architecture
    return labels, resources | (_none_but(device, catalog) if model else {catalog.devices.tpu.resource: 0})


def _gpu_device(hardware: Hardware, catalog: Catalog) -> Device:
    table = catalog.gpus_on(hardware.cloud)
    machine = table.machine(hardware.machine_type.value or "")
    model = table.models[machine.gpu] if machine else table.model(hardware.gpu.value or "")
    return catalog.devices.named[model.device] if model else catalog.devices.gpu


def _labelled(cloud: Cloud, fields: Labels) -> Labels:
    return {key: value for field, value in fields.items() if (key := cloud.label(field))}


def _unset(cloud: Cloud, *fields: str) -> Labels:
    return _labelled(cloud, dict.fromkeys(fields))


def _none_but(device: Device | None, catalog: Catalog) -> Resources:
    return {other.resource: 0 for other in catalog.devices.judged if other is not device}


def _size(cpus: int, memory_gb: float, cloud: Cloud) -> Resources:
    return {"cpu": cpus - Fraction(cloud.nodes.least_reserved_millicores, 1000), "memory": int(memory_gb * GIB)}


def _unreserved(amount: Quantity, unit: int, stretches: Reserved) -> Quantity:
    rest, kept = float(amount / unit), 0.0
    for length, percent in stretches:
        stretch = rest if length is None else min(rest, length)
        kept += stretch * percent / 100
        rest -= stretch
    return amount - Fraction(kept) * unit


def _hosts(topology: str | None, chips: Quantity | None) -> int | None:
    shape = parse_topology(topology or "")
    return shape.chips // chips if shape and chips else None


def _most_nodes(pool: Pool, hosts: int | None) -> int | None:
    size, by_slice = pool.size, pool.traits.sized_by_slice
    zones = size.zones or (1 if by_slice else None)
    per_zone = size.max_nodes.value if size.autoscaled else size.nodes.value
    if hosts and (hosts > 1 or by_slice):
        each: int | None = hosts * (zones or 1)
    elif size.autoscaled and size.total_max_nodes.value:
        each = size.total_max_nodes.value
    elif size.max_nodes.unknown:  # it may autoscale
        each = None
    else:
        each = per_zone * zones if per_zone and zones else None
    slices = _or_one(pool.slices)
    return each * slices if pool.nodes and each and slices and each > 0 and slices > 0 else None


def _or_one(factor: Value[int]) -> int | None:
    return 1 if factor.absent else factor.value
