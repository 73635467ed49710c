"""GPUs that are divided, by MIG partitions or among clients."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from chipgate.errors import nearest
from chipgate.rules._gpu_hardware import GpuHardware, gpu_place, gpu_requests, physical_gpus
from chipgate.rules._places import other_side
from chipgate.rules._wording import listed
from chipgate.rules.rule import Problem
from chipgate.subjects.pool import Pool
from chipgate.subjects.workload import GPU_RESOURCE, MIG_RESOURCE_PREFIX, Workload

if TYPE_CHECKING:
    from chipgate.catalog.gpus import GpuModel

_STRATEGIES = ("time-sharing", "mps")
_FEWEST_CLIENTS, _MOST_CLIENTS = 2, 48


def division_problems(subject: Workload | Pool, gpu: GpuHardware) -> Iterator[Problem]:
    hardware = subject.hardware
    if gpu.machine and gpu.machine.fraction:
        for setting in (hardware.partition, hardware.sharing):
            if setting.value:
                at = gpu_place(setting, subject)
                yield Problem(
                    f"{gpu.machine.name} has a slice of a GPU, which cannot be divided again by {setting.value}",
                    at,
                    help="leave this out, or use a machine type with whole GPUs",
                    label="needs a whole GPU",
                    related=other_side(gpu.named_by, f"{gpu.machine.fraction} of a GPU", at),
                )
        return
    if gpu.model and gpu.on_google and (problem := _partition_problem(subject, gpu, gpu.model)):
        yield problem
    if hardware.sharing.value and hardware.sharing.value not in _STRATEGIES:
        yield Problem(
            f"GKE has no GPU sharing strategy named {hardware.sharing.value}",
            gpu_place(hardware.sharing, subject),
            help=f"use {listed(_STRATEGIES)}",
            label="not a strategy",
            severity="warning",
        )
    clients = hardware.clients_per_gpu.value
    if clients is not None and hardware.sharing.value and not _FEWEST_CLIENTS <= clients <= _MOST_CLIENTS:
        yield Problem(
            f"a GPU can be shared by {_FEWEST_CLIENTS} to {_MOST_CLIENTS} clients, not by {clients}",
            gpu_place(hardware.clients_per_gpu, subject),
            help=f"write {min(max(clients, _FEWEST_CLIENTS), _MOST_CLIENTS)}",
            label="out of range",
        )


def _partition_problem(subject: Workload | Pool, gpu: GpuHardware, model: GpuModel) -> Problem | None:
    partition = subject.hardware.partition
    if not partition.value or model.mig is None or partition.value in model.mig or gpu.named_by.state == "supplied":
        return None
    at = gpu_place(partition, subject)
    guess = nearest(partition.value, model.mig)
    sizes = f"use {listed(model.mig)}" + (f"; the nearest is {guess}" if guess else "") if model.mig else None
    return Problem(
        f"the {model.title} has no MIG size {partition.value}",
        at,
        help=sizes or f"the {model.title} cannot be partitioned; share it by time-sharing or mps",
        label="no such size",
        related=gpu.chosen_here(at),
    )


def mig_resources(workload: Workload, gpu: GpuHardware, model: GpuModel) -> Iterator[Problem]:
    """NVIDIA's device plugin has more profiles than GKE, so only the memory in a profile's name is compared."""
    if model.mig is None or not model.on_google or (model.mig and not gpu.on_google):
        return
    for asked in gpu_requests(workload):
        size = asked.resource.removeprefix(MIG_RESOURCE_PREFIX)
        if size == asked.resource or not asked.amount.value or _memory_in(size) in map(_memory_in, model.mig):
            continue
        yield Problem(
            f"the {model.title} has no MIG size {size[:60]}",
            asked.amount.at,
            help=f"use {listed(model.mig)}" if model.mig else f"the {model.title} cannot be partitioned",
            label="no such size",
            related=gpu.chosen_here(asked.amount.at),
            severity="warning" if model.mig else None,
        )


def _memory_in(size: str) -> str:
    """`10` for `1g.10gb.me`."""
    return size.partition("gb")[0].rpartition(".")[2]


def shared_requests(workload: Workload, gpu: GpuHardware) -> list[Problem]:
    """The device plugin refuses these when the pod starts, after it has been scheduled."""
    sharing = workload.hardware.sharing
    if sharing.state == "supplied":
        return []
    if sharing.value == "time-sharing":
        where = "under time-sharing"
    elif sharing.value == "mps" and (physical := physical_gpus(workload, gpu) or 1) > 1:
        where = f"under MPS on a node with {physical} GPUs"
    else:
        return []
    return [
        Problem(
            f"a container asks for {amount} GPUs, but {where} it can have only one",
            asked.amount.at,
            help="ask for 1, or select nodes whose GPUs are not shared",
            label="must be 1",
            related=other_side(sharing, "the GPUs are shared", asked.amount.at),
        )
        for asked in gpu_requests(workload)
        if asked.resource == GPU_RESOURCE and (amount := asked.amount.value or 0) > 1
    ]


def shares_of_one(workload: Workload, model: GpuModel) -> int:
    """How many `nvidia.com/gpu` one physical GPU gives at most."""
    hardware, sizes = workload.hardware, model.mig or {}
    partitions = sizes.get(hardware.partition.value or "", max(sizes.values(), default=1))
    clients = max(hardware.clients_per_gpu.value or _MOST_CLIENTS, 1)
    shared = hardware.sharing.given or hardware.clients_per_gpu.given
    return (partitions if hardware.partition.given else 1) * (clients if shared else 1)


def could_be_shared(workload: Workload) -> bool:
    """Containers that each take one GPU also fit a node that shares its GPUs, and a pod need not select that."""
    amounts = [asked.amount.value for asked in gpu_requests(workload)]
    return bool(amounts) and not workload.hardware.sharing.given and all(amount in (0, 1) for amount in amounts)
