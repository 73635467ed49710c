from __future__ import annotations

import json
from collections.abc import Iterator

import msgspec

from chipgate.analysis.gpu import gpu_hardware, machines_for
from chipgate.catalog.google import NETWORK_INTERFACES
from chipgate.catalog.gpus import GpuMachine
from chipgate.fields.cursor import ABSENT, Cursor, Value
from chipgate.rules.context import Context
from chipgate.rules.examples.manifests import gpu_spec, pod
from chipgate.rules.gpu_places import gpu_place
from chipgate.rules.messages import listed, other_side
from chipgate.rules.rule import Example, Outcomes, Problem, Undecided, rule
from chipgate.subjects.pool import Pool
from chipgate.subjects.workload import Workload

_DAEMONS = {"tcpx-daemon": "TCPX", "tcpxo-daemon": "TCPXO"}
_ORDINARY = 2  # so few extra networks are more likely for storage or management than for GPUs


class _Interface(msgspec.Struct):
    network: str = ""


def _examples() -> tuple[Example, Example]:
    def example(rdma_networks: int) -> Example:
        rdma = [{"interfaceName": f"eth{index + 2}", "network": f"rdma-{index}"} for index in range(rdma_networks)]
        interfaces = json.dumps([{"interfaceName": "eth0", "network": "default"}, *rdma])
        annotations = {"networking.gke.io/default-interface": "eth0", NETWORK_INTERFACES: interfaces}
        return Example(pod(gpu_spec("nvidia-h200-141gb", 8, command=["all_reduce_perf"]), annotations=annotations))

    return example(4), example(8)


@rule(
    "gpu-networks",
    on=(Workload, Pool),
    severity="warning",
    accelerator="gpu",
    quiet_after=("gpu-machine",),
    examples=_examples,
)
def networks(subject: Workload | Pool, context: Context) -> Outcomes:
    """GPUDirect needs all of a node's GPU networks, and all of its GPUs.

    TCPX on A3 High uses 4 extra networks and TCPXO on A3 Mega 8. RDMA uses 8 on A3 Ultra and A4 and 4 on A4X, with room
    for one more ordinary network. With fewer, some GPUs have no NIC; one too many takes the slot of a GPU's NIC. Either
    way NCCL fails or falls back to a slow path. Two pods cannot share the stack, so a pod that takes part of a node's
    GPUs leaves the rest idle.

    The rule reads a node pool's additional networks and a pod's `networking.gke.io/interfaces`, and also warns if that
    is not valid JSON. GPUDirect is optional: no extra network passes, as do one or two with no other sign of it, the
    host network, and NICs claimed through DRA.

    Source: https://docs.cloud.google.com/kubernetes-engine/docs/how-to/gpu-bandwidth-gpudirect-tcpx
    """
    if isinstance(subject, Pool):
        return _pool_problems(subject, context) if subject.extra_networks.value else ()
    return _pod_problems(subject, context) if subject.pod and subject.gpus.value != 0 and subject.gpus.given else ()


def _pool_problems(pool: Pool, context: Context) -> Iterator[Problem]:
    machine, count = context.derive(gpu_hardware).machine, pool.extra_networks.value or 0
    if machine and machine.family.gpudirect and count > _ORDINARY and not _suits(count, machine):
        yield _wrong_count(
            machine, count, "extra networks", gpu_place(pool.extra_networks, pool), pool.hardware.machine_type
        )


def _pod_problems(workload: Workload, context: Context) -> Outcomes:
    annotation = workload.pod.annotations.get(NETWORK_INTERFACES, ABSENT) if workload.pod else ABSENT
    stack = next((_DAEMONS[one.name] for one in workload.containers if one.name in _DAEMONS), None)
    if (not annotation.given and stack is None) or (machine := _machine(stack, context)) is None:
        return
    if annotation.unknown:
        yield Undecided("the pod's networks are not known", annotation.at)
        return
    extra = _extra_networks(annotation.value or "[]")
    if extra is None:
        advice = 'write a list of {"interfaceName": ..., "network": ...}, with no trailing comma'
        yield Problem(
            f"{NETWORK_INTERFACES} is not a JSON list of interfaces", annotation.at, help=advice, label="not read"
        )
        return
    rdma = sum("rdma" in name for name in extra)
    if not (stack or rdma or len(extra) > _ORDINARY):
        return
    named_by = context.derive(gpu_hardware).named_by
    if extra and not _suits(len(extra), machine):
        yield _wrong_count(machine, len(extra), "extra networks", annotation.at, named_by)
    elif 1 < rdma < machine.family.gpu_nics:
        yield _wrong_count(machine, rdma, "RDMA networks", annotation.at, named_by)
    if workload.gpus.value is not None and 0 < workload.gpus.value < machine.gpus:
        yield Problem(
            f"a pod with GPUDirect-{machine.family.gpudirect} takes all the GPU networks of its node, but this one "
            f"asks for {workload.gpus.value} of its {machine.gpus} GPUs",
            workload.gpus.at,
            help=f"ask for {machine.gpus} GPUs, or leave GPUDirect out",
            label=f"part of {machine.name}",
        )


def _machine(stack: str | None, context: Context) -> GpuMachine | None:
    """The machine with GPUDirect that the pod is for, going by its machine type, its GPU or its sidecar."""
    gpu, gpus = context.derive(gpu_hardware), context.derive(machines_for)
    if gpu.model:
        candidates = (gpu.machine,) if gpu.machine else gpus.machines_with(gpu.model.label)
        return next((machine for machine in candidates if machine.family.gpudirect), None)
    return next((machine for machine in gpus.machines.values() if stack and machine.family.gpudirect == stack), None)


def _extra_networks(annotation: str) -> list[str] | None:
    try:
        interfaces = msgspec.json.decode(annotation, type=list[_Interface])
    except (ValueError, RecursionError, msgspec.DecodeError):
        return None
    return [interface.network.lower() for interface in interfaces if interface.network != "default"]


def _suits(count: int, machine: GpuMachine) -> bool:
    return machine.family.gpu_nics <= count < machine.family.nics


def _wrong_count(machine: GpuMachine, count: int, what: str, at: Cursor, named_by: Value[str]) -> Problem:
    family = machine.family
    valid = listed(range(family.gpu_nics, max(family.nics, family.gpu_nics + 1)))
    return Problem(
        f"GPUDirect-{family.gpudirect} on {machine.name} uses {family.gpu_nics} networks, but the number of {what} is "
        f"{count}",
        at,
        help=f"attach {valid} besides the default network, {family.gpu_nics} of them for the GPUs",
        label=f"{count} {what}",
        related=other_side(named_by, f"has {family.gpu_nics} GPU NICs", at),
    )
