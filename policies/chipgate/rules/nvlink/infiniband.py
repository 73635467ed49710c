"""The `infinibandInterfaces` of a bare-metal request."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from chipgate.fields.fixes import Edit, Fix
from chipgate.rules.context import Context
from chipgate.rules.examples.bare_metal import ADAPTER, create_request, uuid
from chipgate.rules.messages import counted
from chipgate.rules.nvlink.bare_metal import indexes_up_to, linked_machines, partition_problems, source_of
from chipgate.rules.rule import Example, Label, Outcomes, Problem, Undecided, rule
from chipgate.subjects.instance import Capability, InfinibandInterface, Instance, Machines

_NAMES_SHOWN = 4


def _examples() -> tuple[Example, Example]:
    port = {"partitionId": uuid(20), "device": ADAPTER, "deviceInstance": 0}
    physical = port | {"isPhysical": True}
    return create_request(infinibandInterfaces=[port]), create_request(infinibandInterfaces=[physical])


@rule("nvlink-infiniband", on=Instance, examples=_examples)
def nvlink_infiniband(instance: Instance, context: Context) -> Outcomes:
    """A bare-metal request's InfiniBand interfaces must match the machine's devices.

    Each entry of `infinibandInterfaces` needs a `partitionId` that is a UUID, a `device`, and `isPhysical: true`,
    which is not the default. It cannot have a `virtualFunctionId`, and no two entries may share `device` and
    `deviceInstance`. If the instance type's API response is among the inputs, `device` and `vendor` must be ones that
    it lists, and `deviceInstance` must be below their count and not inactive.

    A subset of the devices, several partitions, and one index on different devices all pass. When an instance type
    lists no InfiniBand at all, a single create request is held against the chosen machine, so that is only a warning.

    Source: https://github.com/NVIDIA/infra-controller-rest, `api/pkg/api/model/instance.go`.
    """
    if not instance.infiniband:
        return
    first: dict[tuple[str, int], InfinibandInterface] = {}
    for interface in instance.infiniband:
        yield from partition_problems(interface.partition, "partitionId")
        yield from _field_problems(interface)
        device, index = interface.device.value, interface.index.value
        if device and index is not None and first.setdefault((device, index), interface) is not interface:
            yield Problem(
                f"deviceInstance {index} of {device} is listed twice",
                interface.index.at,
                "give each interface of one device its own deviceInstance",
                related=(Label(first[device, index].index.at, "first listed here"),),
            )
    linked = linked_machines(instance, context)
    if linked is None or not linked[0].complete:
        at = instance.machines.at if instance.machines else instance.infiniband_at
        yield Undecided("the machine's InfiniBand devices are not known; add the instance type's API response", at)
    else:
        yield from _machine_problems(instance, *linked)


def _field_problems(interface: InfinibandInterface) -> Iterator[Problem]:
    if interface.device.absent or interface.device.value == "":
        advice = "set device to the name of one of the instance type's InfiniBand capabilities"
        yield Problem("this interface names no device", interface.device.at, advice)
    if (index := interface.index.value) is not None and index < 0:
        yield Problem(
            f"deviceInstance is {index}, but devices are numbered from 0", interface.index.at, "use 0 or more"
        )
    if (physical := interface.physical).value is False:
        state = "false" if physical.written else "missing, which means false"
        fix = Fix("set isPhysical to true", (Edit(physical.at, True),), safe=not physical.written)
        message = f"isPhysical is {state}, but the API supports only physical InfiniBand interfaces"
        yield Problem(message, physical.at, "set isPhysical to true", fix=fix)
    if (function := interface.virtual_function).value is not None:
        message = f"virtualFunctionId is {function.value}, but the API supports no InfiniBand virtual functions"
        yield Problem(message, function.at, "remove virtualFunctionId")


def _machine_problems(instance: Instance, machines: Machines, distant: bool) -> Iterator[Problem]:
    listed = [one for one in machines.capabilities if one.type.value == "InfiniBand"]
    if listed:
        devices = _Devices(machines, listed, distant)
        for interface in instance.infiniband:
            yield from devices.problems(interface)
        return
    message = f"the request has InfiniBand interfaces, but {source_of(machines)} lists no InfiniBand device"
    doubtful = instance.request != "batch" and not machines.single
    yield Problem(
        f"{message}; it works only if the machine that is picked has one" if doubtful else message,
        instance.infiniband_at,
        "choose an instance type with InfiniBand, or remove infinibandInterfaces",
        related=(Label(machines.capabilities_at, "no InfiniBand here"),),
        severity="warning" if doubtful else None,
        distant=distant,
    )


class _Devices:
    """The InfiniBand capabilities of a machine. A None among the names or vendors is a placeholder."""

    def __init__(self, machines: Machines, listed: list[Capability], distant: bool) -> None:
        self._source = source_of(machines)
        self._at = machines.capabilities_at
        self._distant = distant
        self._by_name = {one.name.value: one for one in listed if not one.count.absent and not one.name.absent}
        self._vendors = dict.fromkeys(one.vendor.value for one in listed if not one.vendor.absent)
        self._inactive = {one.name.value: {index.value: index.at for index in one.inactive} for one in listed}

    def problems(self, interface: InfinibandInterface) -> Iterator[Problem]:
        device, vendor = interface.device, interface.vendor
        if vendor.value and vendor.value not in self._vendors and None not in self._vendors:
            advice = f"set vendor to {_choices(self._vendors)}, or remove it" if self._vendors else "remove vendor"
            message = f"{self._source} lists no InfiniBand vendor {vendor.value!r}"
            yield Problem(message, vendor.at, advice, related=self._listed_here(), distant=self._distant)
        if not device.value:
            return
        if device.value in self._by_name:
            yield from self._index_problems(interface, self._by_name[device.value])
        elif None not in self._by_name:
            advice = f"set device to {_choices(self._by_name)}" if self._by_name else "give the capability a count"
            message = f"{self._source} counts no InfiniBand device {device.value!r}"
            yield Problem(message, device.at, advice, related=self._listed_here(), distant=self._distant)

    def _index_problems(self, interface: InfinibandInterface, capability: Capability) -> Iterator[Problem]:
        index, count, name = interface.index.value, capability.count.value, capability.name.value
        if index is None:
            return
        if count is not None and 0 < count <= index:
            message = f"deviceInstance is {index}, but {self._source} has {counted(count, 'such device')}"
            advice, label = f"use {indexes_up_to(count)}", Label(capability.count.at, "the devices are counted here")
        elif index in self._inactive[name]:
            message = f"deviceInstance {index} of {name} is inactive on {self._source}"
            advice = "use an index that is not in inactiveDevices"
            label = Label(self._inactive[name][index], "inactive")
        else:
            return
        yield Problem(message, interface.index.at, advice, related=(label,), distant=self._distant)

    def _listed_here(self) -> tuple[Label, ...]:
        return (Label(self._at, "the capabilities are listed here"),)


def _choices(names: Iterable[str | None]) -> str:
    return " or ".join(map(repr, islice(names, _NAMES_SHOWN)))
