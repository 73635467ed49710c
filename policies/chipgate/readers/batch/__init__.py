"""Google Cloud Batch jobs: a pool for the allocation policy, and a workload for each task group."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator
from itertools import islice

from chipgate.documents.node import Node, Value
from chipgate.readers.batch.host import driver_of, read_host
from chipgate.readers.batch.messages import Allocation, command_of, field, read_allocation, repeated
from chipgate.readers.launching import MAX_ALTERNATIVES, bounded, built_in_gpus, environment, verbatim
from chipgate.readers.reading import Reading
from chipgate.subjects.hardware import Hardware
from chipgate.subjects.pool import Pool
from chipgate.subjects.subject import InputFault, Subject
from chipgate.subjects.workload import Container, Layout, Workload

_KIND = "Batch job"
_MOST_GROUPS = 16  # the API takes one; each is judged against the installers of all


def read(root: Node, reading: Reading) -> Iterator[Subject]:
    allocation = read_allocation(field(root, "allocationPolicy"))
    listed = repeated(field(root, "taskGroups"))
    groups = listed[:_MOST_GROUPS]
    runnables = [repeated(field(field(group, "taskSpec"), "runnables")) for group in groups]
    host = read_host(allocation, [runnable for group in runnables for runnable in group])
    alternatives = _alternatives(allocation, driver_of(host))
    gpus = _gpus(allocation, alternatives, reading)
    if gpus.absent and not (host.installers or host.installs_driver.value or alternatives[0].machine_type.given):
        return
    name = (root["name"].text().value or "").rpartition("/")[2]
    if len(listed) > _MOST_GROUPS:
        message = f"only the first {_MOST_GROUPS} of {len(listed)} task groups are read"
        yield InputFault(kind=_KIND, name=name, at=listed[_MOST_GROUPS], fault="unread", message=message)
    if allocation.policy.present or allocation.selections:
        disks = _disk_types(allocation.policy)
        yield Pool(kind=_KIND, name=name, at=root, platform="batch", disk_types=disks, **bounded(alternatives))
    for group, its_runnables in zip(groups, runnables, strict=True):
        yield Workload(
            kind=_KIND,
            name=name,
            at=root,
            platform="batch",
            gpus=gpus,
            gpus_at_least=len(alternatives) > 1,
            containers=tuple(_containers(field(group, "taskSpec"), its_runnables)),
            layout=_layout(group),
            host=host,
            **bounded(alternatives),
        )


def _alternatives(allocation: Allocation, driver: Value[str]) -> list[Hardware]:
    flexible = (node for selection in allocation.selections for node in field(selection, "machineTypes").elements())
    if machines := list(islice(flexible, MAX_ALTERNATIVES + 1)):
        return [Hardware(machine_type=machine.name(), driver=driver) for machine in machines]
    accelerator = allocation.accelerator
    model = accelerator["type_"] if accelerator["type_"].present else accelerator["type"]  # the Python client's name
    hardware = Hardware(
        machine_type=field(allocation.policy, "machineType").name(),
        gpu=model.name(),
        gpus_per_machine=accelerator["count"].integer(quoted=True),
        driver=driver,
    )
    return [hardware]


def _gpus(allocation: Allocation, alternatives: list[Hardware], reading: Reading) -> Value[int]:
    if allocation.template is not None:
        return allocation.template.unknown()
    first = alternatives[0]
    if first.gpus_per_machine.given:
        return first.gpus_per_machine
    counts = [built_in_gpus(hardware.machine_type, reading.catalog.gpus) for hardware in alternatives]
    fewest = min(counts, key=lambda count: count.value or 0)
    return first.gpu.at.unknown() if fewest.value is None and first.gpu.given else fewest


def _disk_types(policy: Node) -> tuple[Value[str], ...]:
    disks = (field(policy, "bootDisk"), *(field(disk, "newDisk") for disk in repeated(policy["disks"])))
    return tuple(kind for disk in disks if (kind := disk["type"].name()).given)


def _layout(group: Node) -> Layout:
    """Tasks are independent unless they are given one another's addresses."""
    if field(group, "requireHostsFile").boolean(False, quoted=True).value is False:
        return Layout()
    return Layout(pods=field(group, "taskCount").integer(1, quoted=True), gang=True, pooled=group.unknown())


def _containers(task: Node, runnables: list[Node]) -> Iterator[Container]:
    shared = environment(task["environment"]["variables"])
    for index, runnable in enumerate(runnables):
        container, script = runnable["container"], runnable["script"]
        name = field(runnable, "displayName").text().value or f"runnable {index}"
        env = ChainMap(environment(runnable["environment"]["variables"]), shared)
        if container.present:
            yield Container(
                name=name,
                at=container,
                image=field(container, "imageUri").name(),
                command=command_of(container),
                entrypoint_written=container["entrypoint"].present,
                env=env,
            )
        elif script.present:
            yield Container(name=name, at=script, command=verbatim([script["text"]]), env=env)
