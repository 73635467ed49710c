"""What a pod needs of a node, as kube-scheduler's filters see it, and which machines meet each need."""

from __future__ import annotations

from functools import lru_cache, reduce
from operator import or_

from msgspec import Struct

from chipgate.cluster.inventory import Column, Inventory, whole_number
from chipgate.documents.node import Node
from chipgate.values.quantity import Quantity

# The machines that surely meet a need, and those that may: the first and all that are in doubt.
Match = tuple[int, int]

_SYSTEM_DOMAINS = (".google.com", ".kubernetes.io", ".k8s.io", ".x-k8s.io", ".nvidia.com", ".gke.io")


class LabelNeed(Struct, frozen=True):
    """None stands for a placeholder."""

    key: str | None
    operator: str | None
    values: tuple[str | None, ...]
    at: Node
    on_name: bool = False  # it is about the node's name, and not a label
    excused: int = 0  # machines on which the label can change to suit the job

    def match(self, machines: Inventory) -> Match:
        everyone = machines.everyone
        if self.key is None:
            return 0, everyone
        if self.on_name:
            column, open_ended = machines.column("own", "name"), everyone
        else:
            column, open_ended = machines.column("label", self.key), machines.with_gap("labels")
            if _is_set_by_system(self.key):
                open_ended |= machines.with_gap("system-labels")
        sure, possible = self._positive(column, everyone)
        if open_ended:
            possible |= open_ended & ~column.everyone
        if self.operator in ("NotIn", "DoesNotExist"):
            return everyone & ~possible, everyone & ~sure
        return sure, possible | self.excused

    def _positive(self, column: Column, everyone: int) -> Match:
        """NotIn is read as In here, and DoesNotExist as Exists."""
        if self.operator in ("Exists", "DoesNotExist"):
            labelled = column.everyone & ~column.having(None)
            return labelled, labelled
        if self.operator in ("In", "NotIn") and self.values:
            found = reduce(or_, [column.having(value) for value in self.values if value is not None] or [0])
            return found, column.everyone & ~column.having(None) if None in self.values else found
        if self.operator in ("Gt", "Lt") and len(self.values) == 1 and self.values[0] is not None:
            bound = whole_number(self.values[0])
            found = 0 if bound is None else column.beyond(bound, above=self.operator == "Gt")
            return found, found
        return 0, everyone


class ResourceNeed(Struct, frozen=True):
    resource: str
    amount: Quantity | None
    at: Node

    def match(self, machines: Inventory) -> Match:
        if self.amount is None:
            return 0, machines.everyone
        column, open_ended = machines.column("resource", self.resource), machines.with_gap("resources")
        too_small = column.beyond(self.amount, above=False)
        enough = column.everyone ^ too_small if too_small else column.everyone
        return enough, enough | open_ended & ~column.everyone if open_ended else enough


class TaintNeed(Struct, frozen=True):
    """A node must not have this taint, unless with one of the `tolerated` values."""

    key: str
    effect: str
    tolerated: tuple[str, ...]
    doubtful: bool  # a toleration that is out of sight may cover it
    at: Node

    def match(self, machines: Inventory) -> Match:
        column = machines.column("taint", (self.key, self.effect))
        clear = reduce(or_, map(column.having, self.tolerated), machines.everyone ^ column.everyone)
        return clear, machines.everyone if self.doubtful else clear


Need = LabelNeed | ResourceNeed | TaintNeed


def match_all(needs: tuple[Need, ...], machines: Inventory) -> Match:
    sure = possible = machines.everyone
    for need in needs:
        meets, may_meet = need.match(machines)
        sure &= meets
        possible &= may_meet
    return sure, possible


@lru_cache(maxsize=512)
def _is_set_by_system(key: str) -> bool:
    domain, slash, _ = key.partition("/")
    return bool(slash) and f".{domain}".endswith(_SYSTEM_DOMAINS)
