"""GPUs and machine types that the catalog lacks. They may be new, so they only warn."""

from __future__ import annotations

from typing import TYPE_CHECKING

from chipgate.documents.node import Value
from chipgate.errors import nearest
from chipgate.rules._gpu_hardware import gpu_place
from chipgate.rules.rule import Problem
from chipgate.subjects.pool import Pool
from chipgate.subjects.workload import Workload

if TYPE_CHECKING:
    from chipgate.catalog.gpus import GpuTable


def unknown_gpu(subject: Workload | Pool, label: str, gpus: GpuTable) -> Problem:
    meant = gpus.by_product(label)
    labels = [model.label for model in gpus.models.values() if model.on_google]
    built_in = gpus.machine(label)
    guess = built_in.gpu if built_in else meant.label if meant and meant.on_google else nearest(label, labels)
    return _unknown(subject, subject.hardware.gpu, "GPU", guess)


def unknown_machine(subject: Workload | Pool, machine_type: str, gpus: GpuTable) -> Problem:
    whole = (name for name, machine in gpus.machines.items() if machine.fraction is None)
    return _unknown(subject, subject.hardware.machine_type, "GPU machine type", nearest(machine_type, whole))


def _unknown(subject: Workload | Pool, name: Value[str], what: str, guess: str | None) -> Problem:
    new = "add it under `catalog` in the policy file"
    return Problem(
        f"the catalog has no {what} named {name.value}",
        gpu_place(name, subject),
        help=f"did you mean {guess}? If it is new, {new}" if guess else f"if it is new, {new}",
        label="not in the catalog",
        severity="warning",
    )
