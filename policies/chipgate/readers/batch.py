"""Google Cloud Batch jobs: a pool for the allocation policy, and a workload for each task group."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from chipgate.documents.node import ABSENT, Node, Value
from chipgate.documents.placeholders import is_stand_in
from chipgate.readers.driver_installers import installers_in, runs_other_scripts
from chipgate.readers.launching import MAX_ALTERNATIVES, bounded, built_in_gpus, environment, verbatim
from chipgate.readers.reading import Reading
from chipgate.subjects.hardware import Hardware
from chipgate.subjects.host import Host, Installer, System
from chipgate.subjects.pool import Pool
from chipgate.subjects.subject import InputFault, Subject
from chipgate.subjects.workload import Container, Layout, Workload
from chipgate.values.nvidia_versions import parse_driver

_KIND = "Batch job"
_MOST_GROUPS = 16  # the API takes one; each is judged against the installers of all
_CAPITAL = re.compile(r"[A-Z]")
_STOCK_PROJECTS = ("batch-custom-image", "cos-cloud", "debian-cloud")  # the first holds Batch's own images
_SYSTEMS: dict[str, System] = {
    "batch-cos": "cos",
    "batch-debian": "debian",
    "batch-hpc-rocky": "rocky",
    "cos-": "cos",
    "debian-": "debian",
}


class _Allocation(Struct, frozen=True):
    """The parts of an allocation policy that Batch uses: its first instance, and that one's first accelerator."""

    instance: Node
    policy: Node
    accelerator: Node
    selections: list[Node]  # instance flexibility, which overrides the policy's machine
    template: Node | None


def read(root: Node, reading: Reading) -> Iterator[Subject]:
    allocation = _allocation(_field(root, "allocationPolicy"))
    listed = _repeated(_field(root, "taskGroups"))
    groups = listed[:_MOST_GROUPS]
    runnables = [_repeated(_field(_field(group, "taskSpec"), "runnables")) for group in groups]
    host = _host(allocation, [runnable for group in runnables for runnable in group])
    alternatives = _alternatives(allocation, _driver(host))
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
            containers=tuple(_containers(_field(group, "taskSpec"), its_runnables)),
            layout=_layout(group),
            host=host,
            **bounded(alternatives),
        )


def _field(message: Node, name: str) -> Node:
    """Protocol buffers take each key in camelCase or in snake_case."""
    snake = _CAPITAL.sub(lambda capital: f"_{capital[0].lower()}", name)
    return message[snake if type(message.data) is dict and snake in message.data else name]


def _repeated(field: Node) -> list[Node]:
    """gcloud takes a lone mapping for a list of one, and Google's own samples rely on that."""
    return [field] if type(field.data) is dict else field.elements()


def _first(field: Node) -> Node:
    """The first item, or else a place whose fields are absent or unknown as the list is."""
    items = _repeated(field)
    return items[0] if items else Node(None, field.document, field, 0) if field.data == [] else field


def _allocation(policy: Node) -> _Allocation:
    instance = _first(_field(policy, "instances"))
    machine = policy["instance"] if policy["instance"].present else instance["policy"]  # `instance` is v1alpha's
    templates = (_field(instance, "instanceTemplate"), _field(policy, "instanceTemplates"))
    selections = _field(_field(policy, "instanceFlexibilityPolicy"), "instanceSelections")
    return _Allocation(
        instance=instance,
        policy=machine,
        accelerator=_first(machine["accelerators"]),
        selections=list(selections.entries().values()),
        template=next((template for template in templates if template.present), None),
    )


def _alternatives(allocation: _Allocation, driver: Value[str]) -> list[Hardware]:
    flexible = (node for selection in allocation.selections for node in _field(selection, "machineTypes").elements())
    if machines := list(islice(flexible, MAX_ALTERNATIVES + 1)):
        return [Hardware(machine_type=machine.name(), driver=driver) for machine in machines]
    accelerator = allocation.accelerator
    model = accelerator["type_"] if accelerator["type_"].present else accelerator["type"]  # the Python client's name
    hardware = Hardware(
        machine_type=_field(allocation.policy, "machineType").name(),
        gpu=model.name(),
        gpus_per_machine=accelerator["count"].integer(quoted=True),
        driver=driver,
    )
    return [hardware]


def _gpus(allocation: _Allocation, alternatives: list[Hardware], reading: Reading) -> Value[int]:
    if allocation.template is not None:
        return allocation.template.unknown()
    first = alternatives[0]
    if first.gpus_per_machine.given:
        return first.gpus_per_machine
    counts = [built_in_gpus(hardware.machine_type, reading.catalog.gpus) for hardware in alternatives]
    fewest = min(counts, key=lambda count: count.value or 0)
    return first.gpu.at.unknown() if fewest.value is None and first.gpu.given else fewest


def _disk_types(policy: Node) -> tuple[Value[str], ...]:
    disks = (_field(policy, "bootDisk"), *(_field(disk, "newDisk") for disk in _repeated(policy["disks"])))
    return tuple(kind for disk in disks if (kind := disk["type"].name()).given)


def _layout(group: Node) -> Layout:
    """Tasks are independent unless they are given one another's addresses."""
    if _field(group, "requireHostsFile").boolean(False, quoted=True).value is False:
        return Layout()
    return Layout(pods=_field(group, "taskCount").integer(1, quoted=True), gang=True, pooled=group.unknown())


def _containers(task: Node, runnables: list[Node]) -> Iterator[Container]:
    shared = environment(task["environment"]["variables"])
    for index, runnable in enumerate(runnables):
        container, script = runnable["container"], runnable["script"]
        name = _field(runnable, "displayName").text().value or f"runnable {index}"
        env = ChainMap(environment(runnable["environment"]["variables"]), shared)
        if container.present:
            yield Container(
                name=name,
                at=container,
                image=_field(container, "imageUri").name(),
                command=_command(container),
                entrypoint_written=container["entrypoint"].present,
                env=env,
            )
        elif script.present:
            yield Container(name=name, at=script, command=verbatim([script["text"]]), env=env)


def _command(container: Node) -> tuple[Value[str], ...]:
    commands = container["commands"]
    return verbatim([container["entrypoint"], *([commands] if type(commands.data) is str else commands.elements())])


def _host(allocation: _Allocation, runnables: list[Node]) -> Host:
    request = _field(allocation.instance, "installGpuDrivers").boolean(False, quoted=True)
    deprecated = _field(allocation.accelerator, "installGpuDrivers").boolean(False, quoted=True)
    scripts = [runnable["script"] for runnable in runnables if runnable["script"].present]
    return Host(
        system=_system(allocation, runnables, scripts),
        installs_driver=request if request.value or deprecated.value is False else deprecated,
        misplaced_request=_field(allocation.policy, "installGpuDrivers").boolean(quoted=True),
        pinned_driver=_field(allocation.accelerator, "driverVersion").version(),
        from_template=allocation.template is not None,
        installers=tuple(installer for runnable in runnables for installer in _installers(runnable)),
        unread_script=next((one for one in runnables if _is_unread(one)), None),
    )


def _system(allocation: _Allocation, runnables: list[Node], scripts: list[Node]) -> Value[System]:
    if allocation.template is not None:
        return allocation.template.unknown()
    disk = _field(allocation.policy, "bootDisk")
    image = disk["image"].name()
    if disk["snapshot"].present:
        return disk["snapshot"].derived("custom")
    if not image.absent:
        return image.map(_system_of)
    if scripts:
        return Value("debian", "defaulted", image.at)
    containers_only = bool(runnables) and all(type(runnable.data) is dict for runnable in runnables)
    return Value("cos", "defaulted", image.at) if containers_only else image.at.unknown()


def _system_of(image: str) -> System:
    name = image.rpartition("/")[2]
    stock = any(f"projects/{project}/" in image for project in _STOCK_PROJECTS) or image in _SYSTEMS
    return next((system for start, system in _SYSTEMS.items() if stock and name.startswith(start)), "custom")


def _installers(runnable: Node) -> Iterator[Installer]:
    text, container = runnable["script"]["text"], runnable["container"]
    if type(text.data) is str:
        survives = (_field(runnable, flag).boolean(False, quoted=True) for flag in ("ignoreExitStatus", "background"))
        yield from installers_in(text.data, text, may_fail=any(flag.value is not False for flag in survives))
    words = (word.value or "" for word in (*verbatim([_field(container, "imageUri")]), *_command(container)))
    # What a container installs may never reach the host, so neither its version nor its failure counts.
    if any(installers_in(" ".join(words), container, may_fail=True)):
        yield Installer(at=container, optional=True)


def _is_unread(runnable: Node) -> bool:
    if type(runnable.data) is not dict:
        return True
    text = runnable["script"]["text"].data
    if type(text) is not str:
        return runnable["script"].present
    return runs_other_scripts(text) or (" " not in text.strip() and is_stand_in(text)) or "{{" in text


def _driver(host: Host) -> Value[str]:
    """The version on the host, where one thing alone installs a driver and names it."""
    if not host.installers:
        pinned = host.pinned_driver
        if host.installs_driver.value and not pinned.absent:
            return pinned.map(lambda text: text if parse_driver(text) else None)
        return ABSENT
    first = host.installers[0]
    alone = len(host.installers) == 1 and host.installs_driver.value is False and host.unread_script is None
    usable = host.system.value in (("cos",) if first.needs_cos else ("debian", "rocky"))
    return first.at.derived(first.version) if first.version and alone and usable else first.at.unknown()
