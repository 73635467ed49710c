"""The pool that comes nearest to holding a workload, and what differs."""

from __future__ import annotations

from itertools import islice

from chipgate.catalog import Catalog
from chipgate.scheduling.demand import Fit, NeedSet
from chipgate.scheduling.equipment import device_of, equipped, offering
from chipgate.scheduling.inventory import Inventory
from chipgate.scheduling.needs import LabelNeed, Need, ResourceNeed, TaintNeed
from chipgate.subjects.node_group import NodeGroup

_MOST_DIFFERENCES = 10
_MOST_COMPARED = 64  # names, for their likeness to the one that is asked for
_MISSPELT = 0.93  # the likeness from which one label's key is taken for another's
_MODEL_FIELDS = ("tpu", "gpu", "gpu_product")
# How much a need weighs, the most first.
_MODEL, _DEVICE, _OTHER_DEVICE, _HARDWARE, _LABEL, _TAINT, _SIZE = range(7)


def closest(fit: Fit, catalog: Catalog, among: int | None = None) -> tuple[NodeGroup, list[Need]]:
    """With the needs that it does not meet, the weightiest first. The pod must fit none of at least one machine."""
    machines = fit.machines
    nearest = (_nearest(needs, machines, among or machines.everyone, catalog) for needs in fit.need_sets)
    left, unmet = min(nearest, key=lambda found: _distance(found[1], catalog))
    unmet = unmet[:_MOST_DIFFERENCES]
    for need in unmet:
        left = _likest(need, machines, left, catalog) or left
    group = machines.first(left)
    if any(isinstance(need, ResourceNeed) and not left & _with_kind(need, machines, catalog) for need in unmet):
        # The taints of a pool that is for other hardware are beside the point.
        unmet = [need for need in unmet if not isinstance(need, TaintNeed)]
    return group, unmet


def offered_instead(resource: str, group: NodeGroup, catalog: Catalog) -> list[str]:
    """What a pool has in place of a resource that it lacks, the likeliest first."""
    device, offers = device_of(resource, catalog), [name for name, amount in group.resources if amount]
    if device is None:  # a network card, under a name that the administrator chose
        domain = resource.partition("/")[0] + "/"
        kin = [name for name in offers if name.startswith(domain) and not device_of(name, catalog)]
    else:
        accelerators = [name for name in offers if device_of(name, catalog)]
        kin = [name for name in accelerators if device_of(name, catalog) is device] or accelerators
    # Of partitions that are equally alike, the larger has the later name.
    return sorted(kin[:_MOST_COMPARED], key=lambda name: (_likeness(resource, name), name), reverse=True)


def labelled_instead(need: LabelNeed, group: NodeGroup, catalog: Catalog) -> str | None:
    """The key under which a pool says what the pod asks by a label that it lacks."""
    key, fields = need.key or "", catalog.accelerators.fields
    keys = [name for name, value in group.labels if value is not None]
    if fields.get(key) in ("gpu", "gpu_product"):
        return next((name for name in keys if fields.get(name) in ("gpu", "gpu_product")), None)
    alike = (name for name, value in group.labels if value is not None and value in need.values)
    return next((name for name in islice(alike, _MOST_COMPARED) if _likeness(key, name) >= _MISSPELT), None)


def _nearest(needs: NeedSet, machines: Inventory, left: int, catalog: Catalog) -> tuple[int, list[Need]]:
    """Narrows by one need after another, the weightiest first. One that would leave nothing only keeps its kind."""
    unmet = []
    for need in sorted(needs, key=lambda need: _weight(need, catalog)):
        if meeting := left & need.match(machines)[1]:
            left = meeting
            continue
        unmet.append(need)
        if isinstance(need, ResourceNeed) and "/" in need.resource:
            left = _of_kind(need, machines, left, catalog)
    if not any(isinstance(need, ResourceNeed) and device_of(need.resource, catalog) for need in needs):
        # A pod that only selects an accelerator is nearest to the pools that have some.
        left = left & offering(machines, tuple(catalog.devices.named.values()), catalog) or left
    return left, unmet


def _of_kind(need: ResourceNeed, machines: Inventory, left: int, catalog: Catalog) -> int:
    """Those with fewer of it, else with another form of the device, else with the nearest other accelerator."""
    fewer = left & machines.column("resource", need.resource).beyond(0, above=True)
    device = device_of(need.resource, catalog)
    if fewer or device is None:
        return fewer or left
    devices = tuple(catalog.devices.named.values())
    return (
        left & offering(machines, (device,), catalog)
        or left & equipped(machines, device, catalog)
        or left & offering(machines, [each for each in devices if each.noun == device.noun], catalog)
        or left & offering(machines, devices, catalog)
        or left
    )


def _with_kind(need: ResourceNeed, machines: Inventory, catalog: Catalog) -> int:
    device = device_of(need.resource, catalog)
    return offering(machines, (device,), catalog) if device else machines.column("resource", need.resource).everyone


def _likest(need: Need, machines: Inventory, left: int, catalog: Catalog) -> int:
    """Of machines that all fail a need, those that fail it by the least."""
    if isinstance(need, ResourceNeed):
        amount, most = max(machines.column("resource", need.resource).among(left), default=(0, 0))
        if amount:
            return most
        device = device_of(need.resource, catalog)
        kin = ((name, column) for name, column in machines.resources() if device_of(name, catalog) is device)
        named = ((name, left & column.beyond(0, above=True)) for name, column in kin if "/" in name)
        wanted = need.resource
    elif isinstance(need, LabelNeed) and need.operator == "In" and need.values and not need.on_name:
        named, wanted = (each for each in machines.column("label", need.key).among(left)), need.values[0] or ""
    else:
        return left
    found = islice(((name, having) for name, having in named if name and having), _MOST_COMPARED)
    return max(found, key=lambda each: _likeness(wanted, each[0]), default=("", left))[1]


def _likeness(one: str, other: str) -> float:
    from difflib import SequenceMatcher

    return SequenceMatcher(None, one[:100].lower(), other[:100].lower()).ratio()


def _distance(unmet: list[Need], catalog: Catalog) -> tuple[int, int]:
    return sum(_weight(need, catalog)[0] == _MODEL for need in unmet), len(unmet)


def _weight(need: Need, catalog: Catalog) -> tuple[int, str]:
    if isinstance(need, ResourceNeed):
        if "/" not in need.resource:
            return _SIZE, need.resource
        return _DEVICE if device_of(need.resource, catalog) else _OTHER_DEVICE, need.resource
    if isinstance(need, TaintNeed):
        return _TAINT, need.key
    key = need.key or ""
    field = catalog.accelerators.fields.get(key)
    return _MODEL if field in _MODEL_FIELDS else _HARDWARE if field else _LABEL, key
