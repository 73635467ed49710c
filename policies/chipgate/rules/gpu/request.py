from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from chipgate.documents.node import Value
from chipgate.errors import nearest
from chipgate.rules._requests import request_problem
from chipgate.rules._wording import doubted, gpu_count, listed, other_side
from chipgate.rules.gpu._hardware import GpuHardware, counts_of, gpu_hardware, place
from chipgate.rules.rule import Example, Outcomes, Problem, Undecided, rule
from chipgate.subjects.pool import Pool
from chipgate.subjects.workload import GPU_RESOURCE, MIG_RESOURCE_PREFIX, TPU_RESOURCE, Request, Workload
from chipgate.values.quantity import format_quantity

if TYPE_CHECKING:
    from chipgate.catalog.gpus import GpuModel
    from chipgate.rules.context import Context

_STRATEGIES = ("time-sharing", "mps")
_MOST_ANYWHERE = 16
_FEWEST_CLIENTS, _MOST_CLIENTS = 2, 48


def _examples() -> tuple[Example, Example]:
    from chipgate.rules._examples import gpu_spec, pod

    def example(gpus: int) -> Example:
        return Example(pod(gpu_spec("nvidia-tesla-t4", gpus, image="registry.example.com/renderer:1.0")))

    return example(8), example(4)


@rule("gpu-request", on=(Workload, Pool), accelerator="gpu", examples=_examples)
def request(subject: Workload | Pool, context: Context) -> Outcomes:
    """A GPU request must be one that a node can grant.

    Kubernetes takes only whole GPUs, needs a limit, and needs the request, if written, to equal it. A pod runs on one
    node, so it cannot have more GPUs than the largest machine with that model: 4 for the T4, 16 for the A100 40GB and 8
    for most others. Any count up to that passes, 3 and 5 too, and so does any count in a pod that names neither a GKE
    accelerator nor a machine type, which may run on another cloud. A dstack or SkyPilot task may have 16 on any cloud:
    `A100:80` is a count that was meant as `A100:80GB`.

    A MIG size must be one of that GPU's; in a `nvidia.com/mig-*` resource, a doubtful size is a warning.
    Under time-sharing a container gets exactly one GPU, and under MPS more only
    on a node with a single GPU. A GPU is shared by 2 to 48 clients. A fractional G4 cannot be partitioned or shared.

    `chipgate fix` and the mutating webhook add a missing limit.

    Sources: https://kubernetes.io/docs/tasks/manage-gpus/scheduling-gpus/ and
    https://docs.cloud.google.com/kubernetes-engine/docs/how-to/gpus-multi
    """
    gpu = context.derive(gpu_hardware)
    hardware = subject.hardware
    if hardware.partition.given or hardware.sharing.given or hardware.clients_per_gpu.given:
        yield from _division_problems(subject, gpu)
    if isinstance(subject, Workload):
        malformed = [problem for asked in _requests(subject) if (problem := request_problem(asked, "GPU"))]
        if gpu.model and gpu.named_by.state != "supplied":
            yield from _mig_resources(subject, gpu, gpu.model)
        yield from malformed or _shared_requests(subject, gpu) or _capacity(subject, gpu, context)


def _requests(workload: Workload) -> Iterator[Request]:
    for container in workload.containers:
        yield from (asked for asked in container.accelerators if asked.resource != TPU_RESOURCE)


def _division_problems(subject: Workload | Pool, gpu: GpuHardware) -> Iterator[Problem]:
    hardware = subject.hardware
    if gpu.machine and gpu.machine.fraction:
        for setting in (hardware.partition, hardware.sharing):
            if setting.value:
                at = place(setting, subject)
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
            place(hardware.sharing, subject),
            help=f"use {listed(_STRATEGIES)}",
            label="not a strategy",
            severity="warning",
        )
    clients = hardware.clients_per_gpu.value
    if clients is not None and hardware.sharing.value and not _FEWEST_CLIENTS <= clients <= _MOST_CLIENTS:
        yield Problem(
            f"a GPU can be shared by {_FEWEST_CLIENTS} to {_MOST_CLIENTS} clients, not by {clients}",
            place(hardware.clients_per_gpu, subject),
            help=f"write {min(max(clients, _FEWEST_CLIENTS), _MOST_CLIENTS)}",
            label="out of range",
        )


def _partition_problem(subject: Workload | Pool, gpu: GpuHardware, model: GpuModel) -> Problem | None:
    partition = subject.hardware.partition
    if not partition.value or model.mig is None or partition.value in model.mig or gpu.named_by.state == "supplied":
        return None
    at = place(partition, subject)
    guess = nearest(partition.value, model.mig)
    sizes = f"use {listed(model.mig)}" + (f"; the nearest is {guess}" if guess else "") if model.mig else None
    return Problem(
        f"the {model.title} has no MIG size {partition.value}",
        at,
        help=sizes or f"the {model.title} cannot be partitioned; share it by time-sharing or mps",
        label="no such size",
        related=other_side(gpu.named_by, f"the {model.title} is chosen here", at),
    )


def _mig_resources(workload: Workload, gpu: GpuHardware, model: GpuModel) -> Iterator[Problem]:
    """NVIDIA's device plugin has more profiles than GKE, so only the memory in a profile's name is compared."""
    if model.mig is None or not model.on_google or (model.mig and not gpu.on_google):
        return
    for asked in _requests(workload):
        size = asked.resource.removeprefix(MIG_RESOURCE_PREFIX)
        if size == asked.resource or not asked.amount.value or _memory_in(size) in map(_memory_in, model.mig):
            continue
        yield Problem(
            f"the {model.title} has no MIG size {size[:60]}",
            asked.amount.at,
            help=f"use {listed(model.mig)}" if model.mig else f"the {model.title} cannot be partitioned",
            label="no such size",
            related=other_side(gpu.named_by, f"the {model.title} is chosen here", asked.amount.at),
            severity="warning" if model.mig else None,
        )


def _memory_in(size: str) -> str:
    """`10` for `1g.10gb.me`."""
    return size.partition("gb")[0].rpartition(".")[2]


def _physical(workload: Workload, gpu: GpuHardware) -> int | None:
    """The GPUs of the node, where the workload itself settles them."""
    if gpu.machine and gpu.named_by.state != "supplied":
        return gpu.machine.gpus
    count = workload.hardware.gpus_per_machine
    return count.value if count.state != "supplied" and (count.value or 0) > 0 else None


def _shared_requests(workload: Workload, gpu: GpuHardware) -> list[Problem]:
    """The device plugin refuses these when the pod starts, after it has been scheduled."""
    sharing = workload.hardware.sharing
    if sharing.state == "supplied":
        return []
    if sharing.value == "time-sharing":
        where = "under time-sharing"
    elif sharing.value == "mps" and (physical := _physical(workload, gpu) or 1) > 1:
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
        for asked in _requests(workload)
        if asked.resource == GPU_RESOURCE and (amount := asked.amount.value or 0) > 1
    ]


def _capacity(workload: Workload, gpu: GpuHardware, context: Context) -> Outcomes:
    asked, model = workload.gpus, gpu.model
    if model is None or gpu.named_by.state == "supplied" or not asked.given:
        return
    if not gpu.on_google:
        yield from _beyond_any_machine(workload, model)
        return
    if asked.value is None:
        yield Undecided("the number of GPUs is not known", asked.at)
        return
    hardware, exact = workload.hardware, _physical(workload, gpu)
    physical = exact or max(counts_of(model, context.catalog.gpus), default=None)
    if physical is None or asked.value <= (most := physical * _shares_of_one(workload, model)):
        return
    bound: Value[object]
    if gpu.machine or exact is None:
        holder, bound = gpu.machine.name if gpu.machine else f"the largest {model.title} machine", gpu.named_by
    else:
        holder, bound = "the selected node", hardware.gpus_per_machine
    shares = f", which give {most} shares" if most > physical else ""
    doubt = "it fits only if the node's GPUs are shared" if _could_be_shared(workload) else None
    yield Problem(
        doubted(f"{format_quantity(asked.value)} GPUs are asked for, but {holder} has {physical}{shares}", doubt),
        asked.at,
        help=f"ask for at most {most}, {_otherwise(workload, model, context)}",
        label=f"at most {most} fit on one machine",
        related=other_side(bound, f"has {gpu_count(physical)}", asked.at),
        severity="warning" if doubt else None,
    )


def _beyond_any_machine(workload: Workload, model: GpuModel) -> Iterator[Problem]:
    """A pod is spared, as its node may offer many shares of each GPU."""
    if workload.pod is None and (asked := workload.gpus.value or 0) > _MOST_ANYWHERE:
        yield Problem(
            f"{asked} x {model.chip} are asked for on one machine, and none has more than {_MOST_ANYWHERE}",
            workload.gpus.at,
            help=f"the count is for each node; if {asked} is the memory, write {asked}GB",
        )


def _shares_of_one(workload: Workload, model: GpuModel) -> int:
    """How many `nvidia.com/gpu` one physical GPU gives at most."""
    hardware, sizes = workload.hardware, model.mig or {}
    partitions = sizes.get(hardware.partition.value or "", max(sizes.values(), default=1))
    clients = max(hardware.clients_per_gpu.value or _MOST_CLIENTS, 1)
    shared = hardware.sharing.given or hardware.clients_per_gpu.given
    return (partitions if hardware.partition.given else 1) * (clients if shared else 1)


def _could_be_shared(workload: Workload) -> bool:
    """Containers that each take one GPU also fit a node that shares its GPUs, and a pod need not select that."""
    amounts = [asked.amount.value for asked in _requests(workload)]
    return bool(amounts) and not workload.hardware.sharing.given and all(amount in (0, 1) for amount in amounts)


def _otherwise(workload: Workload, model: GpuModel, context: Context) -> str:
    machines = context.catalog.gpus.machines_with(model.label)
    larger = next((machine for machine in machines if machine.gpus >= (workload.gpus.value or 0)), None)
    if larger is not None:
        return f"or use {larger.name}, which has {larger.gpus}"
    return f"and spread the work over several {'pods' if workload.pod else 'nodes'}"
