"""Compute Engine instances and Cloud TPU VMs in a plan."""

from __future__ import annotations

from collections.abc import Iterator

from chipgate.catalog import Catalog
from chipgate.readers.terraform import machines
from chipgate.readers.terraform.plan import Plan, Resource
from chipgate.readers.terraform.term import Term
from chipgate.subjects.hardware import Hardware
from chipgate.subjects.pool import Pool
from chipgate.subjects.subject import Subject


def hardware_of(machine: Term) -> Hardware:
    """An instance or a `node_config`. The provider drops an accelerator whose count is 0."""
    machine_type = machines.short_name(machine["machine_type"])
    accelerator = machine["guest_accelerator"].block()
    if accelerator["count"].data == 0:
        return Hardware(machine_type=machine_type)
    return machines.attached(machine_type, accelerator)


def read_instance(instance: Resource, plan: Plan, catalog: Catalog) -> Iterator[Subject]:
    values = instance.values
    hardware = hardware_of(values)
    if machines.may_be_accelerated(hardware, catalog):
        disks = [values["boot_disk"].block()["initialize_params"].block()["type"]]
        disks += [disk["disk_type"] for disk in values["disk"].elements()]
        yield Pool(
            kind=instance.type,
            name=instance.name_of(values),
            at=values.at,
            platform="compute",
            hardware=hardware,
            disk_types=machines.disk_types(*disks),
            maintenance=values["scheduling"].block()["on_host_maintenance"].text(),
        )


def read_tpu_vm(vm: Resource, plan: Plan, catalog: Catalog) -> Iterator[Subject]:
    yield _tpu_pool(vm, vm.values, catalog)


def read_queued_resource(request: Resource, plan: Plan, catalog: Catalog) -> Iterator[Subject]:
    for specification in request.values["tpu"].block()["node_spec"].elements():
        yield _tpu_pool(request, specification["node"].block(), catalog)


def _tpu_pool(resource: Resource, node: Term, catalog: Catalog) -> Pool:
    config = node["accelerator_config"].block()
    return Pool(
        kind=resource.type,
        name=resource.name_of(resource.values),
        at=node.at,
        platform="compute",
        hardware=machines.tpu_vm(node["accelerator_type"], config["type"], config["topology"], catalog),
        runtime=node["runtime_version"].name(),
    )
