from __future__ import annotations

import re
from typing import TYPE_CHECKING

from chipgate.documents.node import ABSENT, Value
from chipgate.fixes import Edit, Fix
from chipgate.rules._gpu_hardware import gpu_hardware, gpu_place
from chipgate.rules._wording import listed
from chipgate.rules.rule import Example, Outcomes, Problem, Undecided, rule
from chipgate.subjects.pool import Pool
from chipgate.subjects.workload import Workload
from chipgate.values.quantity import Quantity

if TYPE_CHECKING:
    from chipgate.catalog.gpus import GpuMachine, GpuModel
    from chipgate.rules.context import Context

_VGPU_DRIVER = r"-grid-gcp\.run"
_GIB = 2**30


def _examples() -> tuple[Example, Example]:
    from chipgate.rules._examples import gpu_spec, pod

    def example(machine_type: str) -> Example:
        return Example(
            pod(gpu_spec("nvidia-rtx-pro-6000", selector={"node.kubernetes.io/instance-type": machine_type}))
        )

    return example("g4-standard-12"), example("g4-standard-48")


@rule("gpu-fractional-g4", on=(Workload, Pool), accelerator="gpu", any_alternative=True, examples=_examples)
def fractional_g4(subject: Workload | Pool, context: Context) -> Outcomes:
    """The three smallest G4 machine types have only a slice of a GPU.

    `g4-standard-6`, `-12` and `-24` have 1/8, 1/4 and 1/2 of an RTX PRO 6000, with 12, 24 and 48 GB. They carry the
    same accelerator label and count of 1 as the whole 96 GB GPU of `g4-standard-48`. The slice is a vGPU, which
    NVIDIA's open kernel module refuses: without Google's vGPU driver the machine boots and the job runs with no GPU.

    Naming one is an error in every format, even as one alternative or through a fleet or ComputeClass. It is a warning
    where a request that names no machine type could land on one, where the same file installs the vGPU driver
    (`*-grid-gcp.run`), and on a DaemonSet that asks for no GPU.

    The failure was reported against dstack, which has no image with that driver. GKE does support these machines, from
    1.34.5-gke.1153000 and 1.35.3-gke.1389000, as does Compute Engine with the driver. If you use them on purpose, turn
    this rule off or add an exemption: `gke-min-version` and `gpu-memory` still apply.

    Source: https://docs.cloud.google.com/kubernetes-engine/docs/how-to/gpus
    """
    gpu = context.derive(gpu_hardware)
    if gpu.model is None or not gpu.on_google:
        return
    machine_type = subject.hardware.machine_type
    if gpu.machine is not None:
        if gpu.machine.fraction is None:
            return
        if machine_type.state != "supplied":
            yield _named(subject, gpu.machine, gpu.model, context)
        elif _fits(subject, gpu.machine):
            yield _could_land(subject, [gpu.machine], gpu.model, context)
    elif fractions := [machine for machine in context.catalog.gpus.machines_with(gpu.model.label) if machine.fraction]:
        if machine_type.given and machine_type.unknown:
            yield Undecided("the machine type is not known, and may have only a slice of a GPU", machine_type.at)
        elif _left_to_dstack(subject, context) and (fitting := [one for one in fractions if _fits(subject, one)]):
            yield _could_land(subject, fitting, gpu.model, context)


def _left_to_dstack(subject: Workload | Pool, context: Context) -> bool:
    """dstack takes the cheapest offer that matches. GKE and SkyPilot create these machines only when asked by name."""
    if subject.platform != "dstack" or subject.hardware.machine_type.given:
        return False
    # A fleet that is out of sight may name the machine type.
    fleets = [context.link(fleet.key) for fleet in subject.pools] if isinstance(subject, Workload) else []
    return all(fleet is not None and not fleet.distant for fleet in fleets)


def _fits(subject: Workload | Pool, machine: GpuMachine) -> bool:
    hardware = subject.hardware
    count = subject.gpus if isinstance(subject, Workload) else hardware.gpus_per_machine
    requests = subject.pod.requests if isinstance(subject, Workload) and subject.pod else {}
    needs: list[tuple[Value[float | Quantity], int]] = [
        (hardware.gpu_memory_gb, machine.gpu_memory_gb),
        (hardware.min_cpus, machine.cpus),
        (hardware.min_memory_gb, machine.memory_gb),
        (requests.get("cpu", ABSENT), machine.cpus),
        (requests.get("memory", ABSENT), machine.memory_gb * _GIB),
    ]
    return count.value == 1 and all((need.value or 0) <= has for need, has in needs)


def _named(subject: Workload | Pool, machine: GpuMachine, model: GpuModel, context: Context) -> Problem:
    machine_type, whole = subject.hardware.machine_type, _smallest_whole(model, context)
    has_driver = subject.mentions(re.compile(_VGPU_DRIVER))
    driver = "this file installs the vGPU driver that it needs" if has_driver else "only the vGPU driver can use it"
    on_purpose = has_driver or _is_node_agent(subject)
    fix = Fix(f"use {whole}", (Edit(machine_type.at, whole),)) if machine_type.written and not on_purpose else None
    return Problem(
        f"{machine.name} has {machine.fraction} of an {model.title} ({machine.gpu_memory_gb} GB, not "
        f"{model.memory_gb} GB), and {driver}",
        gpu_place(machine_type, subject),
        help=f"use {whole} for a whole GPU; if a slice is what you want, add an exemption or turn the rule off",
        label=f"{machine.fraction} of a GPU",
        fix=fix,
        severity="warning" if on_purpose else None,
    )


def _is_node_agent(subject: Workload | Pool) -> bool:
    """Such as the DaemonSet that installs the driver on these machines."""
    return isinstance(subject, Workload) and subject.layout.per_node and not subject.gpus.given


def _could_land(subject: Workload | Pool, machines: list[GpuMachine], model: GpuModel, context: Context) -> Problem:
    shares = listed(f"{machine.name} ({machine.fraction} of a GPU, {machine.gpu_memory_gb} GB)" for machine in machines)
    whole = _smallest_whole(model, context)
    pin = f"instance_types: [{whole}]" if subject.platform == "dstack" else f"node.kubernetes.io/instance-type: {whole}"
    return Problem(
        f"this request for one {model.title} can land on {shares}",
        gpu_place(subject.hardware.gpu if subject.hardware.gpu.given else subject.hardware.machine_type, subject),
        help=f"for a whole GPU, add {pin}",
        label="a slice also counts as one GPU",
        severity="warning",
    )


def _smallest_whole(model: GpuModel, context: Context) -> str:
    machines = context.catalog.gpus.machines_with(model.label)
    return next((machine.name for machine in machines if machine.fraction is None), "a larger machine type")
