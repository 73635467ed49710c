from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache

from msgspec import Struct

from chipgate.analysis.gpu import GpuHardware, gpu_hardware, gpu_requests, has_gpus, machines_for
from chipgate.analysis.tpu import tpu_hardware
from chipgate.catalog.gpus import GpuMachine, GpuTable
from chipgate.catalog.tpu_generation import Generation
from chipgate.fields.cursor import Value
from chipgate.rules.context import Context
from chipgate.rules.examples.manifests import pod, pod_spec
from chipgate.rules.messages import counted, doubted, other_side, softened
from chipgate.rules.rule import Example, Outcomes, Problem, Undecided, rule
from chipgate.subjects.pod import ARCHITECTURE
from chipgate.subjects.workload import Workload
from chipgate.values.quantity import GIB, Quantity, amount_of

_LARGER = "it fits only a size that the catalog lacks"


class _Holder(Struct, frozen=True):
    """The machine that a workload names, or the most of each resource among those that it allows."""

    title: str
    named_by: Value[str]
    amounts: Mapping[str, Quantity]
    doubt: str | None = None


def _examples() -> tuple[Example, Example]:
    def example(interfaces: int) -> Example:
        limits = {"nvidia.com/gpu": 8, "vpc.amazonaws.com/efa": interfaces}
        selector = {"node.kubernetes.io/instance-type": "p5en.48xlarge"}
        return Example(pod(pod_spec(selector, limits, image="registry.example.com/renderer:1.0")))

    return example(32), example(16)


@rule("gpu-machine-fit", on=Workload, quiet_after=("gpu-machine", "tpu-chips-per-pod"), examples=_examples)
def machine_fit(workload: Workload, context: Context) -> Outcomes:
    """A pod or task must fit the machine that it names.

    It stays Pending if it asks for more CPU, memory, EFA interfaces or Neuron cores than the machine has, for another
    vendor's device, or for another CPU architecture. No cluster is needed to tell. EFA counts do not follow size:
    `p5.48xlarge` has 32 interfaces and `p5en.48xlarge` 16. A limit with no request counts as the request. A Batch
    task's `computeResource` is held against its machine type in the same way, and a TPU pod against its host's.

    A pod that asks for all of the CPU or memory gets a warning, since a node keeps some for itself. So does one that
    names only a family, a GPU or a TPU and is larger than every such machine in the catalog; GPUs that attach to N1
    machines are left out. Amounts whose scale an administrator chooses, such as `rdma/*` and HAMi's
    `nvidia.com/gpumem`, are never bounded. A DaemonSet passes.

    Sources: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/ and
    https://docs.aws.amazon.com/AWSEC2/latest/UserGuide/efa.html
    """
    if workload.layout.per_node or workload.traits.takes_cheapest_offer:
        return ()
    if workload.tpus.value and not (workload.gpus.given or workload.hardware.machine_type.given):
        holder = _tpu_host(workload, context)
        return _excesses(workload, holder, GpuHardware(), context) if holder else ()
    gpu = context.derive(gpu_hardware)
    if problem := _other_vendor(workload, gpu, context) or _other_architecture(workload, gpu):
        return (problem,)
    holder = _holder(workload, gpu, context)
    return _excesses(workload, holder, gpu, context) if holder else ()


def _from_pool(name: Value[str]) -> bool:
    """Whether a workload fits the cluster's pools, or its ComputeClass, is for `cluster-fit` to say."""
    return name.supplied or name.linked


def _other_vendor(workload: Workload, gpu: GpuHardware, context: Context) -> Problem | None:
    devices, vendor = context.catalog.devices, workload.hardware.gpu_vendor
    if gpu.model and not _from_pool(gpu.named_by):
        named_by, offered = gpu.named_by, [devices.named[gpu.model.device]]
        has = f"{gpu.machine.name} has" if gpu.machine else "the selected nodes have"
        has += f" {offered[0].vendor}'s {gpu.model.title}"
    elif offered := [each for each in devices.judged if each.vendor.lower() == vendor.value]:
        named_by, has = vendor, f"the selected nodes have {offered[0].vendor}'s devices"
    else:
        return None
    for asked in gpu_requests(workload):
        if asked.amount.value and asked.device not in offered:
            # A cloud's machine has one kind of device. Any other may have been built with two.
            doubt = "it fits only a node that has both" if gpu.model and not gpu.on_cloud else None
            return Problem(
                doubted(f"{asked.resource} is asked for, but {has}", doubt),
                asked.amount.at,
                help=f"ask for {offered[0].resource}, or select nodes with {asked.device.vendor}'s devices",
                label="another vendor's device",
                related=other_side(named_by, f"offers {offered[0].resource}", asked.amount.at),
                severity="warning" if doubt else None,
            )
    return None


def _other_architecture(workload: Workload, gpu: GpuHardware) -> Problem | None:
    wanted = workload.pod.selector.get(ARCHITECTURE) if workload.pod else None
    has = gpu.machine.architecture if gpu.machine and not _from_pool(gpu.named_by) else None
    if wanted is None or gpu.machine is None or has is None or wanted.value in (None, has):
        return None
    problem = Problem(
        f"{wanted.value} nodes are selected, but {gpu.machine.name} is {has}",
        wanted.at,
        help=f"write {has}, and use an image built for it",
        label=f"must be {has}",
        related=other_side(gpu.named_by, f"is {has}", wanted.at),
    )
    return softened(problem, gpu.doubt)


def _holder(workload: Workload, gpu: GpuHardware, context: Context) -> _Holder | None:
    named = workload.hardware.machine_type
    if _from_pool(named) or _from_pool(gpu.named_by):
        return None
    if machine := gpu.machine:
        return _Holder(machine.name, gpu.named_by, _amounts(machine), gpu.doubt)
    if gpu.candidates:
        title = f"the largest {gpu.named_by.value} machine"
        return _Holder(title, gpu.named_by, _most(map(_amounts, gpu.candidates)), _LARGER)
    if named.value is None:
        return _gpu_machine(workload, gpu, context) if workload.pod and not named.given else None
    if workload.tpus.value and (host := context.catalog.tpus.machine(named.value)):
        return _Holder(named.value, named, _sized(host.cpus, host.memory_gb))
    size = context.derive(machines_for).size_of(named.value) if has_gpus(workload, context.catalog) else None
    return _Holder(named.value, named, _sized(*size)) if size else None


def _gpu_machine(workload: Workload, gpu: GpuHardware, context: Context) -> _Holder | None:
    """For a pod that names only its GPU."""
    if gpu.model is None or gpu.model.attach or gpu.on_unknown_machine or not (gpu.on_cloud and workload.gpus.value):
        return None
    amounts = _largest_machine(context.derive(machines_for), gpu.named_by.value or "")
    return _Holder(f"the largest {gpu.model.chip} machine", gpu.named_by, amounts, _LARGER)


@lru_cache(maxsize=32)
def _largest_machine(gpus: GpuTable, label: str) -> dict[str, Quantity]:
    return _most(_amounts(each) for model in gpus.models_named(label) for each in gpus.machines_with(model.label))


def _tpu_host(workload: Workload, context: Context) -> _Holder | None:
    """For a pod that names only its TPU."""
    tpu = context.derive(tpu_hardware)
    if not (workload.pod and tpu and tpu.generation) or _from_pool(tpu.named_by):
        return None
    title, amounts = _largest_host(tpu.generation, tpu.per_host)
    return _Holder(title, tpu.named_by, amounts, _LARGER)


@lru_cache(maxsize=64)
def _largest_host(generation: Generation, chips: int | None) -> tuple[str, dict[str, Quantity]]:
    title = f"the largest {generation.name} host" + (f" of {counted(chips, 'chip')}" if chips else "")
    return title, _most(
        _sized(each.cpus, each.memory_gb) for each in generation.machines if chips in (None, each.chips)
    )


def _most(machines: Iterable[Mapping[str, Quantity]]) -> dict[str, Quantity]:
    """Of each resource that is known for all of them."""
    first, *others = list(machines) or [{}]
    known = [name for name in first if all(name in each for each in others)]
    return {name: max(each[name] for each in (first, *others)) for name in known}


def _sized(cpus: int, memory_gb: float) -> dict[str, Quantity]:
    return {"cpu": cpus, "memory": int(memory_gb * GIB)}


def _amounts(machine: GpuMachine) -> dict[str, Quantity]:
    return {**_sized(machine.cpus, machine.memory_gb), **machine.resources}


def _requests(workload: Workload) -> Mapping[str, Value[Quantity]]:
    if workload.pod:
        return workload.pod.requests
    hardware = workload.hardware
    return {"cpu": hardware.min_cpus, "memory": hardware.min_memory_gb.map(lambda gb: Fraction(gb) * GIB)}


def _excesses(workload: Workload, holder: _Holder, gpu: GpuHardware, context: Context) -> Iterator[Problem | Undecided]:
    requests, pod = _requests(workload), workload.pod
    for resource, has in holder.amounts.items():
        asked = requests.get(resource)
        if asked is None or not asked.value:
            continue
        # The node's own needs come out of these, which alone may also have a request below their limit.
        is_shared = pod is not None and "/" not in resource
        if asked.value < has or (asked.value == has and not is_shared):
            continue
        wanted = amount_of(resource, asked.value, needed=True)
        if is_shared and pod and (not pod.complete or workload.gpus.unknown):
            yield Undecided(f"{wanted} would not fit {holder.title}, but part of the pod is not known", asked.at)
            continue
        offered = amount_of(resource, has).removesuffix(resource).removesuffix("of ").rstrip() if has else "none"
        doubt = "a node keeps some of that for itself" if asked.value == has else holder.doubt
        less = f"ask for {'less than' if is_shared else 'at most'} {offered}" if has else f"leave out {resource}"
        larger = _larger(workload, gpu, holder, context.derive(machines_for))
        yield Problem(
            doubted(f"the {'pod' if pod else 'task'} asks for {wanted}, but {holder.title} has {offered}", doubt),
            asked.at,
            help=f"{less}, or use {larger}" if larger else less,
            label=f"the machine has {offered}",
            related=other_side(holder.named_by, "the machine is chosen here", asked.at),
            severity="warning" if doubt else None,
        )


def _larger(workload: Workload, gpu: GpuHardware, holder: _Holder, gpus: GpuTable) -> str | None:
    """The smallest machine with the same GPU that holds everything, with room for what a node keeps."""
    if gpu.machine is None:
        return None
    requests = {name: asked.value for name, asked in _requests(workload).items() if asked.value}
    for machine in gpus.machines_with(gpu.machine.gpu):
        amounts = _amounts(machine)
        holds = all(
            asked <= amounts.get(name, 0) * (1 if "/" in name else Fraction(9, 10))
            for name, asked in requests.items()
            if name in holder.amounts
        )
        if holds and machine.gpus >= (workload.gpus.value or 0) and not machine.fraction:
            return gpus.spelled_like(machine, holder.named_by.value or "")
    return None
