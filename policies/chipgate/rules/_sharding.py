"""Holds the devices that a model server shards over against those of its container, or of its group."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from chipgate.documents.node import ABSENT, NOWHERE, Value
from chipgate.rules._wording import doubted
from chipgate.rules.rule import Label, Problem, Undecided
from chipgate.subjects.workload import GPU_RESOURCE, Container, Workload
from chipgate.values.quantity import Quantity

if TYPE_CHECKING:
    from chipgate.rules._model_servers import Sharding


class _Supply(Struct, frozen=True):
    """The devices within a server's reach."""

    holder: str  # "its container", "its group"
    units: Value[Quantity]  # GPUs or chips
    per_unit: int
    noun: str
    closed: bool = False  # these are all that start together, so no other object adds any

    @property
    def devices(self) -> int:
        return int(self.units.value or 0) * self.per_unit

    def __str__(self) -> str:
        chips = f" ({self.units.value} x {self.per_unit} per chip)" if self.per_unit > 1 else ""
        return f"{self.holder} has {self.devices}{chips}"


def sharding(container: Container) -> Sharding | None:
    """How a container's vLLM or SGLang server is told to shard; None if it starts neither, or sets no size."""
    if not container.command:
        return None
    for word in (container.image, *container.command):
        text = word.value
        if text and ("vllm" in text or "sgl" in text):
            from chipgate.rules._model_servers import read_sharding

            return read_sharding(container)
    return None


def sharding_outcomes(
    workload: Workload, resource: str, noun: str, devices_per_unit: int = 1
) -> Iterator[Problem | Undecided]:
    """`noun` names one device, and `devices_per_unit` says how many of them one unit of `resource` gives."""
    for container in workload.containers:
        if (found := sharding(container)) is None:
            continue
        holder = "its container" if workload.pod else "its task"
        own = _Supply(holder, devices_of(workload, container, resource), devices_per_unit, noun)
        group = _Supply("its group", _of_group(workload, resource), devices_per_unit, noun, workload.layout.gang)
        if outcome := _judged(found, own, group, _doubt(workload, container, resource) or found.doubt):
            at_least = workload.gpus_at_least and isinstance(outcome, Problem)
            yield Undecided(f"the task may get more {noun}s than its minimum", outcome.at) if at_least else outcome


def devices_of(workload: Workload, container: Container, resource: str) -> Value[Quantity]:
    """The GPUs or chips that one container gets: what it asks for in a pod, and elsewhere all that its task has."""
    if workload.pod is None:
        return _of_pod(workload, resource)
    return next((request.amount for request in container.accelerators if request.resource == resource), ABSENT)


def _of_pod(workload: Workload, resource: str) -> Value[Quantity]:
    return workload.gpus if resource == GPU_RESOURCE else workload.tpus


def _of_group(workload: Workload, resource: str) -> Value[Quantity]:
    """Absent for a pod on its own: its other containers' devices are out of a server's reach."""
    pooled = workload.layout.pooled
    return ABSENT if pooled.value is not None and pooled.value == _of_pod(workload, resource).value else pooled


def _doubt(workload: Workload, container: Container, resource: str) -> str | None:
    if resource != GPU_RESOURCE or workload.pod is None:
        return None
    if container.privileged:
        return "a privileged container also sees GPUs that it did not ask for"
    if "NVIDIA_VISIBLE_DEVICES" in container.env:
        return "NVIDIA_VISIBLE_DEVICES may show it GPUs that it did not ask for"
    return None


def _judged(found: Sharding, own: _Supply, group: _Supply, doubt: str | None) -> Problem | Undecided | None:
    at = found.sizes[0].at
    if own.units.unknown:
        return Undecided(f"the number of {own.noun}s is not known", at)
    if own.devices <= 0:  # a front end, or its devices come another way, such as a claim
        return None
    if found.devices > own.devices and (outcome := _beyond_own(found, own, group, doubt)):
        return outcome
    unresolved = next((size for size in found.sizes if size.value is None), None)
    return Undecided(f"the {unresolved.name}-parallel size is not known", unresolved.at) if unresolved else None


def _beyond_own(found: Sharding, own: _Supply, group: _Supply, doubt: str | None) -> Problem | Undecided | None:
    at = found.sizes[0].at
    if found.nodes is not None and found.nodes > 1:
        if found.devices > own.devices * found.nodes:
            return _too_many(found, own, doubt, found.nodes)
        return _too_many(found, group, doubt) if group.closed and own.devices < group.devices < found.devices else None
    if found.ray == "remote":
        return Undecided(f"{found.server} joins a Ray cluster whose {own.noun}s are not in sight", at)
    if group.devices > own.devices:
        return _too_many(found, group, doubt) if found.devices > group.devices else None
    if found.nodes is None or found.ray == "head" or group.units.unknown:
        return Undecided(f"{found.server} may run on several nodes, whose {own.noun}s are not in sight", at)
    return _too_many(found, own, doubt or ("Ray may bring in other nodes" if found.ray else None))


def _too_many(found: Sharding, supply: _Supply, doubt: str | None, nodes: int = 1) -> Problem:
    sizes = [size for size in found.sizes if size.value and size.value > 1]
    arithmetic = " x ".join(f"{size.name} {size.value}" for size in sizes)
    each = -(-found.devices // nodes)
    spread = f", {each} on each of {nodes} nodes" if nodes > 1 else ""
    lower = f"the {sizes[0].name}-parallel size to" if len(sizes) == 1 else "the product of the sizes to"
    related = [Label(size.at, f"{size.name}-parallel size") for size in sizes[1:] if size.at is not sizes[0].at]
    related += [Label(size.set_at, f"{size.name}-parallel size") for size in sizes if size.set_at is not size.at]
    if supply.units.at is not NOWHERE:
        related.append(Label(supply.units.at, str(supply)))
    return Problem(
        doubted(
            f"{found.server} shards over {found.devices} {supply.noun}s ({arithmetic}){spread}, but {supply}", doubt
        ),
        sizes[0].at,
        help=f"lower {lower} {supply.devices * nodes}, or give {supply.holder} {each} {supply.noun}s",
        label=f"needs {each} {supply.noun}s",
        related=tuple(related),
        severity="warning" if doubt else None,
    )
