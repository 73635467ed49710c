"""The hardware that a dstack run or fleet may get: any of its instance types, with any of its GPU names."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from msgspec import Struct

from chipgate.fields.cursor import ABSENT, Cursor, Value
from chipgate.readers.dstack.gpu_spec import GpuSpec, Range, read_cpu_count, read_gpu_spec, read_memory
from chipgate.readers.launching import MAX_ALTERNATIVES, is_google_machine, is_judged, is_other_vendor, with_gpu
from chipgate.subjects.hardware import Hardware

if TYPE_CHECKING:
    from chipgate.catalog.gpus import GpuTable

_MOST_PAIRS = 256  # past this the names go unread, so that the work stays linear
_TPU_NAME = re.compile(r"v\d[a-z]{0,12}-\d{1,6}", re.ASCII | re.IGNORECASE)


class Demand(Struct, frozen=True):
    """What `resources` asks of each machine. Each count is a range's minimum, and `gpus` counts judged ones."""

    spec: GpuSpec
    gpus: Value[int]
    cpus: Value[int]
    memory_gb: Value[float]
    at_least: bool

    @property
    def may_be_nvidia(self) -> bool:
        return any(_is_nvidia(name, self.spec) for name in self.spec.names or (ABSENT,))


class Destinations(Struct, frozen=True):
    """Where a run or fleet may go. An instance type of another cloud is an absent machine type."""

    only_google: bool
    any_google_machine: bool  # Google Cloud is among the backends, and no instance type is named
    machine_types: list[Value[str]]


def read_demand(resources: Cursor, table: GpuTable) -> Demand:
    spec = read_gpu_spec(resources["gpu"])
    count = spec.count.value
    gpus, cpus = spec.count.map(_minimum), read_cpu_count(resources["cpu"]).map(_minimum)
    memory_gb = read_memory(resources["memory"]).map(lambda sizes: sizes.low or 0)
    if count is not None and not count.low:
        # dstack applies no GPU filter to a machine without GPUs, so none of them is binding.
        return Demand(GpuSpec(), gpus, cpus, memory_gb, at_least=count.high != 0)
    if not any(_is_judged(name, spec, table) for name in spec.names or (ABSENT,)):
        return Demand(spec, ABSENT, cpus, memory_gb, at_least=False)
    return Demand(spec, gpus, cpus, memory_gb, at_least=count is not None and count.low != count.high)


def _minimum(counts: Range) -> int:
    return int(counts.low or 0)


def read_destinations(root: Cursor, gpus: GpuTable) -> Destinations:
    backends = {backend.name().value for backend in root["backends"].elements()}
    only_google = backends == {"gcp"}
    may_be_google = not backends or "gcp" in backends or None in backends

    def machine_type(cursor: Cursor) -> Value[str]:
        written = cursor.text() if type(cursor.data) is str and gpus.machine(cursor.data.lower()) else cursor.name()
        name = written.map(str.lower)
        if name.value is None:
            return name
        known = is_google_machine(name.value, gpus)
        return name if (only_google or (may_be_google and known)) and not _TPU_NAME.fullmatch(name.value) else ABSENT

    listed = root["instance_types"].elements()[: MAX_ALTERNATIVES + 1]
    return Destinations(
        only_google, may_be_google and not listed, [machine_type(cursor) for cursor in listed] or [ABSENT]
    )


def alternatives(demand: Demand, where: Destinations, gpus: GpuTable, *, fleet: bool, linked: bool) -> list[Hardware]:
    """`linked` says that another object's hardware will be merged in, which may settle a name with two meanings."""
    spec = demand.spec
    exact = demand.gpus if fleet and demand.gpus.value and not demand.at_least else ABSENT

    def offer(machine_type: Value[str], name: Value[str], *, google: bool = where.only_google) -> Hardware:
        if name.value and _TPU_NAME.fullmatch(name.value):
            return Hardware(tpu_type=name.map(str.lower))
        if not _is_judged(name, spec, gpus):
            return Hardware(machine_type=machine_type)
        on_google = google or machine_type.value is not None
        hardware = Hardware(
            machine_type=machine_type,
            gpus_per_machine=exact,
            gpu_memory_gb=_memory(spec),
            min_cpus=demand.cpus,
            min_memory_gb=demand.memory_gb,
        )
        return with_gpu(hardware, name, gpus, "dstack", on_google=on_google, may_choose=not linked)

    names = spec.names or (ABSENT,)
    if len(names) * len(where.machine_types) > _MOST_PAIRS:
        return [Hardware(machine_type=machine_type) for machine_type in where.machine_types]
    found: list[Hardware] = []
    for machine_type in where.machine_types:
        offers = [offer(machine_type, name) for name in names]
        found += _possible(offers, gpus) if machine_type.value else offers
    # Where a run names its fleets, those say where it goes.
    if where.any_google_machine and not where.only_google and demand.gpus.value == 1 and (fleet or not linked):
        on_google = (offer(ABSENT, name, google=True) for name in names)
        found += [hardware for hardware in on_google if _may_be_a_fraction(hardware, gpus)]
    return found


def _may_be_a_fraction(hardware: Hardware, gpus: GpuTable) -> bool:
    """Among many clouds, Google's offer needs judging apart only where it may be a slice of a GPU."""
    needed = hardware.gpu_memory_gb.value or 0
    return any(one.fraction and one.gpu_memory_gb >= needed for one in gpus.machines_with(hardware.gpu.value or ""))


def _possible(offers: list[Hardware], gpus: GpuTable) -> list[Hardware]:
    """A machine type picks its own GPU from the names. If it can have none of them, one is kept to show that."""
    machine = gpus.machine(offers[0].machine_type.value or "")

    def possible(offer: Hardware) -> bool:
        if offer.gpu_product.unknown:
            return True
        label = offer.gpu.value
        return label is not None and (label == machine.gpu if machine else bool(gpus.models[label].attach))

    return list(filter(possible, offers)) or offers[:1]


def _is_judged(name: Value[str], spec: GpuSpec, gpus: GpuTable) -> bool:
    text = name.value or ""
    return _is_nvidia(name, spec) or (is_other_vendor(text) and is_judged(text, gpus))


def _is_nvidia(name: Value[str], spec: GpuSpec) -> bool:
    if spec.vendor.given:
        return spec.vendor.value == "nvidia"
    return name.value is None or not (is_other_vendor(name.value) or _TPU_NAME.fullmatch(name.value))


def _memory(spec: GpuSpec) -> Value[float]:
    """The least that each GPU must have. A total sets one only where the count has an upper end."""
    most = spec.count.value.high if spec.count.value else None

    def share(total: Range) -> float | None:
        return total.low / most if total.low and most else None

    bounds = (spec.memory.map(lambda memory: memory.low), spec.total_memory.map(share))
    return max((bound for bound in bounds if bound.value), key=lambda bound: bound.value or 0, default=ABSENT)
