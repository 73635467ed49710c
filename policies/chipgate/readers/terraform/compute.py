"""Compute Engine instances and Cloud TPU VMs in a plan."""

from __future__ import annotations

from collections.abc import Iterator

from chipgate.catalog import Catalog
from chipgate.readers.terraform import machines
from chipgate.readers.terraform.plan import Resource, Resources
from chipgate.readers.terraform.term import Term
from chipgate.subjects.hardware import Hardware
from chipgate.subjects.pool import Pool
from chipgate.subjects.subject import COMPUTE_ENGINE, Subject


def hardware_of(machine: Term, accelerator: Term | None = None) -> Hardware:
    """An instance or a `node_config`. The provider drops an accelerator whose count is 0."""
    machine_type = machines.short_name(machine["machine_type"])
    accelerator = accelerator or _first_in_use(machine["guest_accelerator"])
    if accelerator["count"].integer().value == 0:
        return Hardware(machine_type=machine_type)
    return machines.attached(machine_type, accelerator)


def _first_in_use(accelerators: Term) -> Term:
    listed = accelerators.data if type(accelerators.data) is list else ()
    return next((each for each in listed if each["count"].integer().value != 0), accelerators.block())


def read_instance(instance: Resource, plan: Resources, catalog: Catalog) -> Iterator[Subject]:
    values = instance.values
    hardware = hardware_of(values)
    if machines.may_be_accelerated(hardware, catalog):
        boot, data = [values["boot_disk"].block()["initialize_params"].block()["type"]], list[Term]()
        for index, disk in enumerate(values["disk"].elements()):  # a template boots from its first
            (boot if index == 0 or disk["boot"].data is True else data).append(disk["disk_type"])
        scripts = (values["metadata_startup_script"], values["metadata"]["startup-script"])
        yield Pool(
            kind=instance.type,
            name=instance.name_of(values),
            at=values.at,
            platform="compute",
            traits=COMPUTE_ENGINE,
            hardware=hardware,
            disk_types=machines.disk_types(*boot),
            data_disk_types=machines.disk_types(*data),
            startup_scripts=tuple(script.data for script in scripts if type(script.data) is str),
            maintenance=values["scheduling"].block()["on_host_maintenance"].text(),
        )


def read_reservation(reservation: Resource, plan: Resources, catalog: Catalog) -> Iterator[Subject]:
    machine = reservation.values["specific_reservation"].block()["instance_properties"].block()
    gpus = machine["guest_accelerators"].block()
    if gpus.known:
        gpus = Term({"type": gpus["accelerator_type"], "count": gpus["accelerator_count"]}, "derived", gpus.at)
    return _machines(reservation, machine, gpus, catalog)


def read_workstations(config: Resource, plan: Resources, catalog: Catalog) -> Iterator[Subject]:
    machine = config.values["host"].block()["gce_instance"].block()
    return _machines(config, machine, machine["accelerators"].block(), catalog)


def _machines(resource: Resource, machine: Term, gpus: Term, catalog: Catalog) -> Iterator[Subject]:
    """Where only a machine type and its GPUs are written."""
    hardware = hardware_of(machine, gpus)
    if machines.may_be_accelerated(hardware, catalog):
        name = resource.name_of(resource.values)
        yield Pool(
            kind=resource.type, name=name, at=machine.at, platform="compute", traits=COMPUTE_ENGINE, hardware=hardware
        )


def read_tpu_vm(vm: Resource, plan: Resources, catalog: Catalog) -> Iterator[Subject]:
    yield _tpu_pool(vm, vm.values, catalog)


def read_queued_resource(request: Resource, plan: Resources, catalog: Catalog) -> Iterator[Subject]:
    for specification in request.values["tpu"].block()["node_spec"].elements():
        yield _tpu_pool(request, specification["node"].block(), catalog)


def _tpu_pool(resource: Resource, node: Term, catalog: Catalog) -> Pool:
    config = node["accelerator_config"].block()
    return Pool(
        kind=resource.type,
        name=resource.name_of(resource.values),
        at=node.at,
        platform="compute",
        traits=COMPUTE_ENGINE,
        hardware=machines.tpu_vm(node["accelerator_type"], config["type"], config["topology"], catalog),
        runtime=node["runtime_version"].name(),
    )
