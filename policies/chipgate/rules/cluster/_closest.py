"""The pool that comes nearest to holding a workload, and what differs."""

from __future__ import annotations

from msgspec import Struct

from chipgate.cluster.demand import Way
from chipgate.cluster.inventory import Inventory
from chipgate.cluster.machine import Machine
from chipgate.cluster.needs import LabelNeed, Need, ResourceNeed, TaintNeed
from chipgate.documents.node import Node
from chipgate.rules._wording import listed
from chipgate.rules.cluster._amounts import amount_of
from chipgate.subjects.labels import GPU_ACCELERATOR, HARDWARE_FIELDS, TPU_ACCELERATOR, TPU_TOPOLOGY

_NAMES = {TPU_ACCELERATOR: "TPU", TPU_TOPOLOGY: "topology", GPU_ACCELERATOR: "GPU"}
_MOST_VALUES_SHOWN = 5


class Difference(Struct, frozen=True):
    has: str  # follows the pool's name: "has topology 4x4, the job asks for 4x8"
    remedy: str
    at: Node
    of_resource: bool = False


def closest(ways: list[Way], machines: Inventory) -> tuple[Machine, list[Difference]]:
    """For a workload that fits none of `machines`, of which there is at least one."""
    slot, unmet = min((_nearest(way, machines) for way in ways), key=lambda found: len(found[1]))
    machine = machines.first(slot)
    offers = dict(machine.resources)
    if any(isinstance(need, ResourceNeed) and not offers.get(need.resource) for need in unmet):
        # The taints of a pool that is for other hardware are beside the point.
        unmet = [need for need in unmet if not isinstance(need, TaintNeed)]
    return machine, [_difference(need, machine) for need in unmet]


def _nearest(way: Way, machines: Inventory) -> tuple[int, list[Need]]:
    """Narrows by one need after another, the weightiest first, and passes over those that would leave nothing."""
    needs = sorted(way, key=_weight)
    left, unmet = machines.everyone, []
    for need in needs:
        if meeting := left & need.match(machines)[1]:
            left = meeting
        else:
            unmet.append(need)
    for need in unmet:
        if isinstance(need, ResourceNeed):
            left = max(machines.column("resource", need.resource).among(left), default=(0, left))[1]
    return left & -left, unmet


def _weight(need: Need) -> tuple[int, str]:
    if isinstance(need, ResourceNeed):
        return 1 if "/" in need.resource else 5, need.resource
    if isinstance(need, TaintNeed):
        return 4, need.key
    key = need.key or ""
    return 0 if key in (TPU_ACCELERATOR, GPU_ACCELERATOR) else 2 if key in HARDWARE_FIELDS else 3, key


def _difference(need: Need, machine: Machine) -> Difference:
    if isinstance(need, LabelNeed):
        return _of_name(need) if need.on_name else _of_label(need, dict(machine.labels).get(need.key or ""))
    if isinstance(need, TaintNeed):
        value = next(each.value for each in machine.taints if (each.key, each.effect) == (need.key, need.effect))
        taint = f"{need.key}={value}:{need.effect}" if value else f"{need.key}:{need.effect}"
        toleration = f"{{key: {need.key}, operator: Exists, effect: {need.effect}}}"
        return Difference(
            f"has the taint {taint}, which the job does not tolerate", f"add the toleration {toleration}", need.at
        )
    has, asked = dict(machine.resources).get(need.resource), amount_of(need.resource, need.amount or 0)
    if not has:
        return Difference(f"has no {need.resource}, the job asks for {asked}", "", need.at, of_resource=True)
    offer = amount_of(need.resource, has)
    return Difference(
        f"offers {offer} on a node, the job asks for {asked}", f"request at most {offer}", need.at, of_resource=True
    )


def _of_name(need: LabelNeed) -> Difference:
    if need.values == ("",):
        return Difference("is not selected, since an empty affinity term matches no node", "remove the term", need.at)
    return Difference(f"is not the node wanted, the job asks for {_wanted(need)}", "", need.at)


def _of_label(need: LabelNeed, has: str | None) -> Difference:
    key = need.key or ""
    if has is None:
        # Dropping the accelerator from a job would not make it run.
        remedy = "" if key in _NAMES else f"stop selecting {key}"
        return Difference(f"has no label {key}, the job asks for {_wanted(need)}", remedy, need.at)
    found = f"{_NAMES[key]} {has}" if key in _NAMES else f"{key}: {has}"
    return Difference(f"has {found}, the job asks for {_wanted(need)}", f"ask for {found}", need.at)


def _wanted(need: LabelNeed) -> str:
    shown = ['""' if value == "" else value or "a placeholder" for value in need.values[:_MOST_VALUES_SHOWN]]
    values = listed([*shown, "others"] if len(need.values) > len(shown) else shown or [""])
    phrases = {
        "NotIn": f"anything but {values}",
        "Exists": "any value",
        "DoesNotExist": "a node without it",
        "Gt": f"more than {values}",
        "Lt": f"less than {values}",
    }
    return phrases.get(need.operator or "", values)
