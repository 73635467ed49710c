"""What the rules on bare-metal requests share: partition ids, and the machines and VPC that a request names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, TypeVar

from msgspec import Meta, Struct

from chipgate.fields.cursor import Cursor, Value
from chipgate.rules.context import Context
from chipgate.rules.rule import Label, Problem
from chipgate.subjects.instance import Instance, Machines
from chipgate.subjects.subject import Reference

T = TypeVar("T")

API_GPUS = 4  # the API takes the indexes 0 to 3, whatever the machine
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


class InstanceTypeOption(Struct, frozen=True, forbid_unknown_fields=True):
    nvlink_gpus: Annotated[int, Meta(ge=0)]


class Fact(Struct, frozen=True):
    """Where a linked object or the policy file says something."""

    source: str
    at: Cursor | None = None
    distant: bool = False

    def related(self, text: str) -> tuple[Label, ...]:
        return () if self.at is None else (Label(self.at, text),)


class NvlinkGpus(Struct, frozen=True):
    count: int  # 0 where there is no NVLink-capable GPU
    fact: Fact
    machines: Machines | None = None


def linked_machines(instance: Instance, context: Context) -> tuple[Machines, bool] | None:
    """The instance type or machine among the inputs, and whether the link is distant."""
    link = context.link(instance.machines.key if instance.machines else None)
    return (link.subject, link.distant) if link and isinstance(link.subject, Machines) else None


def source_of(machines: Machines) -> str:
    return f"{'machine' if machines.single else 'instance type'} {machines.name}".rstrip()


def nvlink_gpus(instance: Instance, context: Context) -> NvlinkGpus | None:
    """A nearby input wins over the policy file, and that over a distant input."""
    linked = linked_machines(instance, context)
    entries = configured(instance.machines, context.option("nvlink-interfaces", "instance_types"))
    if entries and (linked is None or linked[1]):
        return NvlinkGpus(entries[0].nvlink_gpus, Fact("the instance type in the policy file"))
    return _listed_gpus(*linked) if linked else None


def _listed_gpus(machines: Machines, distant: bool) -> NvlinkGpus | None:
    source = source_of(machines)
    capable = [one for one in machines.capabilities if one.type.value == "GPU" and one.device_type.value == "NVLink"]
    if not capable:
        return NvlinkGpus(0, Fact(source, machines.capabilities_at, distant), machines) if machines.complete else None
    # The API holds the request against each capability, not against their sum.
    counted = [(one.count.value, one.count.at) for one in capable if one.count.value and one.count.value > 0]
    if not counted:
        return None
    count, at = min(counted, key=lambda pair: pair[0])
    return NvlinkGpus(count, Fact(source, at, distant), machines)


def configured(reference: Reference | None, entries: Mapping[str, T]) -> list[T]:
    """The entries of an option for the id that `reference` names. An entry may itself be None."""
    wanted = reference.key.name if reference and reference.key else None
    return [entry for identifier, entry in entries.items() if identifier.lower() == wanted]


def is_uuid(text: str | None) -> bool:
    return text is not None and re.fullmatch(_UUID, text, re.ASCII) is not None


def partition_problems(partition: Value[str], field: str) -> Iterator[Problem]:
    advice = f"set {field} to the partition's id, as the API returned it"
    if partition.absent:
        yield Problem(f"this interface has no {field}", partition.at, advice)
    elif partition.value is not None and not is_uuid(partition.value):
        yield Problem(f"{field} is {partition.value!r}, which is not a UUID", partition.at, advice)


def indexes_up_to(count: int) -> str:
    return "0" if count == 1 else f"0 to {count - 1}"
