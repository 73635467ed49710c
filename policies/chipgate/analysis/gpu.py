"""Which GPU and machine a workload or pool stands for, whichever of its fields tells."""

from __future__ import annotations

from msgspec import Struct

from chipgate.catalog import Catalog
from chipgate.catalog.clouds import Cloud
from chipgate.catalog.devices import Device
from chipgate.catalog.gpus import GpuMachine, GpuModel, GpuTable
from chipgate.errors import nearest
from chipgate.fields.cursor import ABSENT, Value
from chipgate.subjects.hardware import Accelerated, Hardware
from chipgate.subjects.workload import DeviceRequest, Workload


class GpuHardware(Struct, frozen=True):
    model: GpuModel | None = None
    machine: GpuMachine | None = None  # only where the machine type is named
    named_by: Value[str] = ABSENT  # the field that gave the model
    on_cloud: bool = False  # its cloud's machines and limits apply; a product name alone may be on any cloud
    on_unknown_machine: bool = False  # the catalog lacks the machine type, which may hold any number of the model
    candidates: tuple[GpuMachine, ...] = ()  # all that a provisioner's labels allow, where no machine type is named

    @property
    def machines(self) -> tuple[GpuMachine, ...]:
        """The one that is named, else the candidates."""
        return (self.machine,) if self.machine else self.candidates

    @property
    def doubt(self) -> str | None:
        """Why the catalog's figures may not be those of the machine."""
        if self.machines and not any(machine.confirmed for machine in self.machines):
            return "the catalog has this machine's figures from one source only"
        return "the catalog lacks the machine that is selected" if self.on_unknown_machine else None


_NOTHING = GpuHardware()


def gpu_hardware(subject: Accelerated, catalog: Catalog) -> GpuHardware:
    """A machine type wins over a GPU that it cannot have, which `gpu-machine` reports."""
    hardware = subject.hardware
    machine_type, label, product = hardware.machine_type, hardware.gpu, hardware.gpu_product
    if hardware.names_tpu or not (machine_type.value or label.value or product.value or hardware.machine_family.value):
        return _NOTHING
    gpus = machines_for(subject, catalog)
    if machine_type.value is not None and (machine := gpus.machine(machine_type.value)):
        return GpuHardware(gpus.models[machine.gpu], machine, machine_type, on_cloud=True)
    if gpus.cloud.provisioner_labels and machine_type.value is None and (found := _provisioned(hardware, gpus)):
        return found
    if label.value is not None and (models := gpus.models_named(label.value)):
        unknown = machine_type.value is not None and not gpus.describes(machine_type.value)
        # A family or a size that gave no candidates may be a new one.
        if gpus.cloud.provisioner_labels and (hardware.machine_family.given or hardware.machine_size.given):
            unknown = True
        elif machine_type.value is None and hardware.machine_family.value:
            unknown = not gpus.has_family(hardware.machine_family.value)
        return GpuHardware(_largest(models), None, label, on_cloud=True, on_unknown_machine=unknown)
    if product.value is not None and (model := gpus.by_product(product.value)):
        return GpuHardware(model, None, product)
    return _NOTHING


def _provisioned(hardware: Hardware, gpus: GpuTable) -> GpuHardware | None:
    """A count that no such machine has is left out here, and `gpu-machine` reports it."""
    family, size, label = hardware.machine_family, hardware.machine_size, hardware.gpu
    if not (family.value or label.value):
        return None
    named = family.value, size.value, label.value
    machines = gpus.matching(*named, hardware.gpus_per_machine.value) or gpus.matching(*named, None)
    least = hardware.gpu_memory_gb.value or 0
    machines = [machine for machine in machines if machine.gpu_memory_gb >= least] or machines
    if not machines:
        return None
    model = _largest([gpus.models[machine.gpu] for machine in machines])
    if family.value and size.value:
        return GpuHardware(model, machines[0], size, on_cloud=True)
    return GpuHardware(model, None, family if family.value else label, on_cloud=True, candidates=tuple(machines))


def _largest(models: list[GpuModel]) -> GpuModel:
    """The variants that one name stands for differ only in memory."""
    return max(models, key=lambda model: model.memory_gb)


def machines_for(subject: Accelerated, catalog: Catalog) -> GpuTable:
    """The machines of the subject's own cloud, so that no limit or advice comes from another."""
    return catalog.gpus_on(subject.hardware.cloud)


def cloud_of(subject: Accelerated, catalog: Catalog) -> Cloud:
    return catalog.clouds.get(subject.hardware.cloud)


def gpu_device(subject: Accelerated, catalog: Catalog) -> Device:
    """The device that it asks for, else that of the model that it names, else the usual one."""
    if isinstance(subject, Workload) and (asked := subject.gpu_device):
        return asked
    model = gpu_hardware(subject, catalog).model
    return catalog.devices.named[model.device] if model else catalog.devices.gpu


def has_gpus(subject: Accelerated, catalog: Catalog) -> bool:
    """Whether a pool has GPUs, or a workload gets some. A pod that only selects GPU nodes gets none."""
    if isinstance(subject, Workload):
        if subject.gpus.given and subject.gpus.value != 0:
            return True
        if subject.pod is not None:
            return bool(subject.pod.claims) or subject.pod.requests_mig
    return subject.hardware.gpu.given or gpu_hardware(subject, catalog).model is not None


def counts_of(model: GpuModel, gpus: GpuTable) -> list[int]:
    """How many of this GPU one of a cloud's machines can have, in ascending order."""
    attached = model.attach if gpus.attaching_series else {}
    return sorted({*attached, *(machine.gpus for machine in gpus.machines_with(model.label))})


def label_meant(name: str, gpus: GpuTable) -> str | None:
    """The cloud's label for a GPU that is misspelt, or named as a product."""
    if (model := gpus.by_product(name)) and gpus.offers(model):
        return gpus.label_of(model)
    return nearest(name, [gpus.label_of(each) for each in gpus.models.values() if gpus.offers(each)])


def gpu_requests(workload: Workload) -> list[DeviceRequest]:
    return [asked for asked in workload.device_requests if asked.device.counts_as == "gpus"]
