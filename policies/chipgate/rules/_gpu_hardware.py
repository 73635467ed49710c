"""Which GPU and machine a workload or pool stands for, whichever of its fields tells."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from chipgate.documents.node import ABSENT, NOWHERE, Node, Value
from chipgate.rules._places import other_side, place
from chipgate.rules.rule import Label
from chipgate.subjects.hardware import Accelerated
from chipgate.subjects.workload import TPU_RESOURCE, Request, Workload

if TYPE_CHECKING:
    from chipgate.catalog.gpus import GpuMachine, GpuModel, GpuTable
    from chipgate.rules.context import Context


class GpuHardware(Struct, frozen=True):
    model: GpuModel | None = None
    machine: GpuMachine | None = None  # only where the machine type is named
    named_by: Value[str] = ABSENT  # the field that gave the model
    on_google: bool = False  # Google's machines and limits apply; a product name alone may be on any cloud

    def chosen_here(self, at: Node) -> tuple[Label, ...]:
        """A label on the field that names the model, for a problem that points at `at`."""
        return other_side(self.named_by, f"the {self.model.title} is chosen here", at) if self.model else ()


_NOTHING = GpuHardware()


def gpu_hardware(subject: Accelerated, context: Context) -> GpuHardware:
    """For `context.derive`. A machine type wins over a GPU that it cannot have, which `gpu-machine` reports."""
    hardware = subject.hardware
    machine_type, label, product = hardware.machine_type, hardware.gpu, hardware.gpu_product
    if hardware.names_tpu or (machine_type.value is None and label.value is None and product.value is None):
        return _NOTHING
    gpus = context.catalog.gpus
    if machine_type.value is not None and (machine := gpus.machine(machine_type.value)):
        return GpuHardware(gpus.models[machine.gpu], machine, machine_type, on_google=True)
    if label.value is not None and (model := gpus.model(label.value)):
        return GpuHardware(model, None, label, on_google=True)
    if product.value is not None and (model := gpus.by_product(product.value)):
        return GpuHardware(model, None, product)
    return _NOTHING


def gpu_place(value: Value[object], subject: Accelerated) -> Node:
    """Like `place`, but the request for GPUs stands in where there is one."""
    return place(subject.gpus if value.at is NOWHERE and isinstance(subject, Workload) else value, subject)


def has_gpus(subject: Accelerated, context: Context) -> bool:
    """Whether a pool has GPUs, or a workload gets some. A pod that only selects GPU nodes gets none."""
    if isinstance(subject, Workload):
        if subject.gpus.given and subject.gpus.value != 0:
            return True
        if subject.pod is not None:
            return bool(subject.pod.claims) or subject.pod.requests_mig
    return subject.hardware.gpu.given or context.derive(gpu_hardware).model is not None


def counts_of(model: GpuModel, gpus: GpuTable) -> list[int]:
    """How many of this GPU one of Google's machines can have, in ascending order."""
    return sorted({*model.attach, *(machine.gpus for machine in gpus.machines_with(model.label))})


def gpu_requests(workload: Workload) -> Iterator[Request]:
    for container in workload.containers:
        yield from (asked for asked in container.accelerators if asked.resource != TPU_RESOURCE)


def physical_gpus(workload: Workload, gpu: GpuHardware) -> int | None:
    """The GPUs of the node, where the workload itself settles them."""
    if gpu.machine and gpu.named_by.state != "supplied":
        return gpu.machine.gpus
    count = workload.hardware.gpus_per_machine
    return count.value if count.state != "supplied" and (count.value or 0) > 0 else None
