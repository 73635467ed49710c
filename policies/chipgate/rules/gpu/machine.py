from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from chipgate.documents.node import Value
from chipgate.rules._gpu_hardware import counts_of, gpu_place
from chipgate.rules._names import spoiled_name
from chipgate.rules._places import other_side
from chipgate.rules._wording import counted, listed
from chipgate.rules.rule import Example, Outcomes, Problem, rule
from chipgate.subjects.pool import Pool
from chipgate.subjects.workload import TPU_RESOURCE, Workload

if TYPE_CHECKING:
    from chipgate.catalog.gpus import CpuSeries, GpuMachine, GpuModel, GpuTable
    from chipgate.rules.context import Context

# Looks like a machine type of Google's with GPUs. Other clouds have a g2 too, and g2-custom-* is real.
_GPU_MACHINE_NAME = r"g\d-standard-\d+|a\d+x?-[a-z]+-\d+g(?:-[a-z]+)?"


def _examples() -> tuple[Example, Example]:
    from chipgate.rules._examples import gpu_spec, pod

    def example(machine_type: str) -> Example:
        return Example(pod(gpu_spec("nvidia-tesla-a100", selector={"node.kubernetes.io/instance-type": machine_type})))

    return example("n1-highmem-8"), example("a2-highgpu-1g")


@rule("gpu-machine", on=(Workload, Pool), accelerator="gpu", examples=_examples)
def machine(subject: Workload | Pool, context: Context) -> Outcomes:
    """The machine type must be able to have the GPU model, the GPU count, the disks and the maintenance policy.

    A2, A3, A4, A4X, G2 and G4 machines come with one model and a fixed count, which the size does not always suggest:
    `g2-standard-24` has two L4 and `g2-standard-32` one. The T4, P4, P100 and V100 attach only to N1, in certain counts
    and up to a number of vCPUs for each. Other series take no GPU, nor do TPU hosts. A3 and G2 refuse `pd-standard`
    disks, and A3 Ultra, A4, A4X and G4 take only Hyperdisk. No VM with a GPU can live-migrate. A dstack run that names
    its fleets must ask for a GPU that one of them has.

    Leaving out the GPU of a machine that has one built in passes, and so does asking for some of a node's GPUs. A GPU
    or machine type that the catalog lacks is a warning; the policy file's `catalog` can add it.

    Source: https://docs.cloud.google.com/compute/docs/accelerator-optimized-machines
    """
    hardware = subject.hardware
    # A count of 0 is how a Terraform module switches an accelerator block off.
    label = None if hardware.gpus_per_machine.value == 0 else _own(hardware.gpu)
    machine_type = _own(hardware.machine_type)
    gpus = context.catalog.gpus
    model = gpus.model(label) if label else None
    if hardware.names_tpu or (machine_type and context.catalog.tpus.machine(machine_type)):
        yield from _on_tpu_hosts(subject, model)
        return
    if isinstance(subject, Workload) and subject.platform == "dstack":
        from chipgate.rules.gpu._fleets import fleet_problems

        yield from fleet_problems(subject, context)
    if label is None and machine_type is None:
        return
    built_in = gpus.machine(machine_type) if machine_type else None
    if machine_type and (
        spoiled := spoiled_name(machine_type, gpu_place(hardware.machine_type, subject), gpus.machine)
    ):
        yield spoiled
    elif label and model is None:
        from chipgate.rules.gpu._uncatalogued import unknown_gpu

        yield spoiled_name(label, gpu_place(hardware.gpu, subject), gpus.model) or unknown_gpu(subject, label, gpus)
    elif problem := _pairing(subject, model, built_in, gpus):
        yield problem
    if isinstance(subject, Pool) and (model or built_in):
        from chipgate.rules.gpu._vm_settings import vm_setting_problems

        yield from vm_setting_problems(subject, built_in)


def _own(value: Value[str]) -> str | None:
    """What a node pool supplies exists, and whether the workload fits it is for `cluster-fit` to say."""
    return None if value.state == "supplied" else value.value


def _asks_for_gpus(subject: Workload | Pool) -> bool:
    return isinstance(subject, Workload) and (subject.gpus.value or 0) > 0


def _on_tpu_hosts(subject: Workload | Pool, model: GpuModel | None) -> Iterator[Problem]:
    hardware = subject.hardware
    asks = _asks_for_gpus(subject)
    wanted = subject.gpus if asks and isinstance(subject, Workload) and model is None else hardware.gpu
    host = hardware.tpu if _own(hardware.tpu) else hardware.machine_type
    # A GPU's own machine type beside a stray topology is for the TPU rules to report.
    if (model or asks) and _own(host) and (host is hardware.tpu or not hardware.names_tpu):
        at = gpu_place(wanted, subject)
        yield Problem(
            f"{host.value} is a TPU host and has no GPU, but {model.label if model else 'one'} is asked for",
            at,
            help=f"ask for {TPU_RESOURCE} alone, or choose machines with GPUs",
            related=other_side(host, "the TPU is chosen here", at),
        )


def _pairing(
    subject: Workload | Pool, model: GpuModel | None, built_in: GpuMachine | None, gpus: GpuTable
) -> Problem | None:
    machine_type = _own(subject.hardware.machine_type)
    if built_in:
        other = model if model and model.label != built_in.gpu else _other_product(subject, built_in, gpus)
        if other:
            return _cannot_have(subject, other, f"comes with {built_in.gpu}", gpus)
        return _fixed_count(subject, built_in, gpus)
    if machine_type and (series := gpus.cpu_series(machine_type)):
        return _attachment(subject, model, series, gpus)
    # Linode's CPU machines are called g6-standard-4 and the like.
    for_gpus = not isinstance(subject, Workload) or subject.gpus.given
    suspect = model or (for_gpus and re.fullmatch(_GPU_MACHINE_NAME, machine_type or ""))
    if machine_type and "custom" not in machine_type and suspect:
        from chipgate.rules.gpu._uncatalogued import unknown_machine

        return unknown_machine(subject, machine_type, gpus)
    return _offered_count(subject, model, gpus) if model else None


def _other_product(subject: Workload | Pool, built_in: GpuMachine, gpus: GpuTable) -> GpuModel | None:
    product = _own(subject.hardware.gpu_product)
    named = gpus.by_product(product) if product else None
    return named if named and named.on_google and named.chip != gpus.models[built_in.gpu].chip else None


def _attachment(subject: Workload | Pool, model: GpuModel | None, series: CpuSeries, gpus: GpuTable) -> Problem | None:
    if not series.attaches_gpus:
        return _cannot_have(subject, model, "takes no GPU", gpus) if model or _asks_for_gpus(subject) else None
    if model is None:
        return None
    if not model.attach:
        attachable = listed(other.title for other in gpus.models.values() if other.attach)
        return _cannot_have(subject, model, f"takes only a {attachable}", gpus)
    return _offered_count(subject, model, gpus) or _too_many_cpus(subject, model, gpus)


def _cannot_have(subject: Workload | Pool, model: GpuModel | None, reason: str, gpus: GpuTable) -> Problem:
    hardware = subject.hardware
    at = gpu_place(hardware.machine_type, subject)
    named = hardware.gpu if hardware.gpu.given else hardware.gpu_product
    wanted = subject.gpus if isinstance(subject, Workload) and model is None else named
    return Problem(
        f"{hardware.machine_type.value} {reason}, but {model.label if model else 'one'} is asked for",
        at,
        help=f"use {_machine_for(subject, model, gpus)}" if model else "choose a machine type with GPUs",
        label=reason,
        related=other_side(wanted, "the GPU is asked for here", at),
        # The tool may pick another default once it sees the GPU.
        severity="warning" if hardware.machine_type.state == "defaulted" else None,
    )


def _machine_for(subject: Workload | Pool, model: GpuModel, gpus: GpuTable) -> str:
    asked = subject.gpus.value if isinstance(subject, Workload) else None
    count = subject.hardware.gpus_per_machine.value or asked or 1
    whole = [machine for machine in gpus.machines_with(model.label) if machine.fraction is None]
    if not whole:
        return f"an N1 machine type for the {model.title}, such as n1-standard-8"
    best = next((machine for machine in whole if machine.gpus >= count), whole[-1])
    return f"{best.name}, which has {best.gpus} x {model.title}"


def _count(subject: Workload | Pool) -> int | None:
    count = subject.hardware.gpus_per_machine
    return None if count.state == "supplied" else count.value or None


def _fixed_count(subject: Workload | Pool, built_in: GpuMachine, gpus: GpuTable) -> Problem | None:
    count, hardware = _count(subject), subject.hardware
    if count is None or count == built_in.gpus:
        return None
    at = gpu_place(hardware.gpus_per_machine, subject)
    matching = (other.name for other in gpus.machines_with(built_in.gpu) if other.gpus == count and not other.fraction)
    other = next(matching, None)
    return Problem(
        f"{built_in.name} always has {counted(built_in.gpus, 'GPU')}, but the count is {count}",
        at,
        help=f"set the count to {built_in.gpus}" + (f", or use {other}" if other else ""),
        label=f"must be {built_in.gpus}",
        related=other_side(hardware.machine_type, f"has {counted(built_in.gpus, 'GPU')}", at),
    )


def _offered_count(subject: Workload | Pool, model: GpuModel, gpus: GpuTable) -> Problem | None:
    count, offered = _count(subject), counts_of(model, gpus)
    if count is None or count in offered or not offered:
        return None
    at = gpu_place(subject.hardware.gpus_per_machine, subject)
    return Problem(
        f"no machine has {count} x {model.title}",
        at,
        help=f"set the count to {listed(offered)}",
        label="no such size",
        related=other_side(subject.hardware.gpu, f"the {model.title} is chosen here", at),
    )


def _too_many_cpus(subject: Workload | Pool, model: GpuModel, gpus: GpuTable) -> Problem | None:
    count, hardware = _count(subject), subject.hardware
    size = gpus.size_of(hardware.machine_type.value or "")
    if count not in model.attach or size is None or size[0] <= (most := model.attach[count]):
        return None
    at = gpu_place(hardware.machine_type, subject)
    more = next((other for other, cpus in sorted(model.attach.items()) if cpus >= size[0]), None)
    return Problem(
        f"{hardware.machine_type.value} has {size[0]} vCPUs, but {count} x {model.title} allows at most {most}",
        at,
        help=f"choose a machine type with at most {most} vCPUs" + (f", or attach {more} GPUs" if more else ""),
        label=f"{size[0]} vCPUs",
        related=other_side(hardware.gpus_per_machine, f"at most {most} vCPUs", at),
    )
