"""The `nvLinkInterfaces` of a bare-metal request."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from chipgate.rules.context import Context
from chipgate.rules.examples.bare_metal import create_request, gpus
from chipgate.rules.messages import counted, listed
from chipgate.rules.nvlink.bare_metal import (
    API_GPUS,
    Fact,
    InstanceTypeOption,
    NvlinkGpus,
    configured,
    indexes_up_to,
    is_uuid,
    nvlink_gpus,
    partition_problems,
)
from chipgate.rules.rule import Example, Label, Option, Outcomes, Problem, Undecided, rule
from chipgate.subjects.instance import Instance, NvlinkInterface, Vpc

_PARTITION = "nvLinkLogicalPartitionId"


class _DefaultPartition(Struct, frozen=True):
    id: str | None
    fact: Fact


def _examples() -> tuple[Example, Example]:
    return create_request(nvLinkInterfaces=gpus(0, 1, 1, 3)), create_request(nvLinkInterfaces=gpus(0, 1, 2, 3))


@rule(
    "nvlink-interfaces",
    on=Instance,
    options={"instance_types": Option({}, dict[str, InstanceTypeOption]), "vpcs": Option({}, dict[str, str | None])},
    examples=_examples,
)
def nvlink_interfaces(instance: Instance, context: Context) -> Outcomes:
    """A bare-metal request's NVLink interfaces must match the machine's GPUs and the VPC.

    Each entry of `nvLinkInterfaces` connects one GPU to one partition. It needs a partition id that is a UUID, and a
    `deviceInstance` from 0 to 3 that the machine has and no other entry uses. A missing `deviceInstance` is 0.
    `gpuGuid` appears only in responses and selects nothing. The machine must have a GPU capability with
    `deviceType: NVLink`, and if the VPC has a default partition, every entry must name that one.

    An empty list, a subset of the GPUs and several partitions all pass; see `nvlink-partial`. When an instance type
    lists no NVLink GPU, a single create request is held against the chosen machine instead, so that is only a warning
    unless the type lists GPUs of a model that has no NVLink partitions.

    The instance type, machine and VPC are found by `id` in API responses among the inputs, or in two options:

    - `instance_types`: ids with their GPUs, as in `{<id>: {nvlink_gpus: 4}}`
    - `vpcs`: ids with their default partition or null, as in `{<id>: <partition id>}`

    Source: https://github.com/NVIDIA/infra-controller-rest, `api/pkg/api/model/instance.go`.
    """
    if not instance.nvlink:
        return
    for interface in instance.nvlink:
        yield from partition_problems(interface.partition, _PARTITION)
    gpus = nvlink_gpus(instance, context)
    # With too many interfaces some index must be wrong too, which is the same mistake.
    overfull = gpus is not None and 0 < gpus.count < (instance.nvlink_listed.value or 0)
    if gpus is None:
        yield _gpus_unknown(instance)
    elif gpus.count == 0:
        yield _no_gpus(instance, gpus, context)
    elif overfull:
        yield _too_many(instance, gpus)
    if not overfull or (gpus and gpus.fact.distant):
        yield from _index_outcomes(instance, gpus if gpus and gpus.count >= len(instance.nvlink) else None)
    if instance.vpc is not None:
        yield from _vpc_outcomes(instance, context)


def _gpus_unknown(instance: Instance) -> Undecided:
    if instance.machines is None:
        return Undecided("the request does not say how many GPUs the machine has", instance.nvlink_listed.at)
    reason = "the GPU count is not known; add the instance type's API response, or the option instance_types"
    return Undecided(reason, instance.machines.at)


def _no_gpus(instance: Instance, gpus: NvlinkGpus, context: Context) -> Problem:
    message = f"the request has NVLink interfaces, but {gpus.fact.source} lists no GPU with deviceType NVLink"
    doubtful = _machine_may_have_them(instance, gpus, context)
    return Problem(
        f"{message}; it works only if the machine that is picked has one" if doubtful else message,
        instance.nvlink_listed.at,
        "choose an instance type with NVLink-capable GPUs, or remove nvLinkInterfaces",
        related=gpus.fact.related("no NVLink-capable GPU here"),
        severity="warning" if doubtful else None,
        distant=gpus.fact.distant,
    )


def _machine_may_have_them(instance: Instance, gpus: NvlinkGpus, context: Context) -> bool:
    if gpus.machines is None or gpus.machines.single or instance.request == "batch":
        return False
    names = [one.name.value or "" for one in gpus.machines.capabilities if one.type.value == "GPU"]
    models = [context.catalog.gpus.by_product(name) for name in names]
    return not models or any(model is None or model.multi_node_nvlink for model in models)


def _too_many(instance: Instance, gpus: NvlinkGpus) -> Problem:
    return Problem(
        f"the request has {len(instance.nvlink)} NVLink interfaces, but {_has(gpus)}",
        instance.nvlink_listed.at,
        f"list each GPU at most once, with deviceInstance {indexes_up_to(min(gpus.count, API_GPUS))}",
        related=gpus.fact.related("the GPUs are counted here"),
        distant=gpus.fact.distant,
    )


def _has(gpus: NvlinkGpus) -> str:
    return f"{gpus.fact.source} has {counted(gpus.count, 'NVLink GPU')}"


def _index_outcomes(instance: Instance, gpus: NvlinkGpus | None) -> Outcomes:
    limit = min(gpus.count, API_GPUS) if gpus else API_GPUS
    used = {interface.index.value for interface in instance.nvlink}
    free = [index for index in range(limit) if index not in used]
    advice = f"set deviceInstance to {listed(free)}" if free else "remove this interface: every GPU is already listed"
    first: dict[int, NvlinkInterface] = {}
    for interface in instance.nvlink:
        index, at = interface.index.value, interface.index.at
        if index is None:
            yield Undecided("deviceInstance is not known", at)
        elif interface.guid.given and not interface.index.written:
            yield _named_by_guid(interface, limit)
        elif not 0 <= index < API_GPUS:
            yield Problem(f"deviceInstance is {index}, but the API takes only {indexes_up_to(API_GPUS)}", at, advice)
        elif first.setdefault(index, interface) is not interface:
            yield _repeated(interface, first[index], advice)
        elif gpus and index >= gpus.count:
            message = f"deviceInstance is {index}, but {_has(gpus)}, numbered {indexes_up_to(gpus.count)}"
            related = gpus.fact.related("the GPUs are counted here")
            yield Problem(message, at, advice, related=related, distant=gpus.fact.distant)


def _named_by_guid(interface: NvlinkInterface, limit: int) -> Problem:
    return Problem(
        "this interface names its GPU by gpuGuid, which requests ignore, so it means deviceInstance 0",
        interface.guid.at,
        f"replace gpuGuid with deviceInstance: the GPU's position in slot order, {indexes_up_to(limit)}",
    )


def _repeated(interface: NvlinkInterface, first: NvlinkInterface, advice: str) -> Problem:
    omitted = "" if interface.index.written and first.index.written else " (a missing deviceInstance is 0)"
    return Problem(
        f"deviceInstance {interface.index.value} is listed twice{omitted}, and a GPU can join only one partition",
        interface.index.at,
        advice,
        related=(Label(first.index.at, "first listed here"),),
    )


def _vpc_outcomes(instance: Instance, context: Context) -> Iterator[Problem | Undecided]:
    default = _default_partition(instance, context)
    if default is None:
        reason = "the VPC's default partition is not known; add the VPC's API response, or the option vpcs"
        yield Undecided(reason, instance.vpc.at if instance.vpc else instance.at)
        return
    if not default.id:
        return
    for partition in (interface.partition for interface in instance.nvlink):
        if partition.unknown:
            yield Undecided(f"{_PARTITION} is not known", partition.at)
        elif is_uuid(partition.value) and str(partition.value).lower() != default.id.lower():
            yield Problem(
                f"this interface joins partition {partition.value}, but {default.fact.source} allows only its default",
                partition.at,
                f"set {_PARTITION} to {default.id}, or use a VPC with no default partition",
                related=default.fact.related("the default is set here"),
                distant=default.fact.distant,
            )


def _default_partition(instance: Instance, context: Context) -> _DefaultPartition | None:
    link = context.link(instance.vpc.key if instance.vpc else None)
    entries = configured(instance.vpc, context.option("nvlink-interfaces", "vpcs"))
    if entries and (link is None or link.distant):
        return _DefaultPartition(entries[0], Fact("the VPC in the policy file"))
    if link is None or not isinstance(link.subject, Vpc) or link.subject.default_partition.unknown:
        return None
    written = link.subject.default_partition
    return _DefaultPartition(written.value, Fact(f"VPC {link.subject.name}".rstrip(), written.at, link.distant))
