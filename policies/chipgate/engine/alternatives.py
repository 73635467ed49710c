"""Where a subject may end up: its own choices, narrowed by its class or fleets and by the target's pools."""

from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from chipgate.catalog import Catalog
from chipgate.cluster.facts import ClusterFacts
from chipgate.documents.node import Node, Value
from chipgate.links import Link, Links
from chipgate.subjects.hardware import Accelerated, Hardware
from chipgate.subjects.pool import Pool
from chipgate.subjects.workload import Workload

_VALUE_FIELDS = tuple(name for name in Hardware.__struct_fields__ if name != "distant")
_MUST_AGREE = ("machine_type", "tpu", "tpu_type", "topology", "gpu", "partition")
# Both sides' alternatives multiply. Past this many, the link is left unused so that the work stays linear.
_MOST_PAIRS = 1024


def may_vary(subject: Accelerated, cluster: ClusterFacts) -> bool:
    """False for the usual subject, whose only choice is its own hardware."""
    placed = isinstance(subject, Workload) and (subject.pools or cluster.nodes or cluster.fleets)
    return bool(placed or subject.alternatives)


def choices_of(subject: Accelerated, links: Links, cluster: ClusterFacts, catalog: Catalog) -> list[Hardware]:
    """Never empty. Choices marked `distant` come on top of those that the subject has without them."""
    choices = _linked_choices(subject, links)
    if not ((cluster.nodes or cluster.fleets) and isinstance(subject, Workload)):
        return choices
    from chipgate.cluster.supply import on_pools

    return on_pools(subject, choices, cluster, links, catalog)


def _linked_choices(subject: Accelerated, links: Links) -> list[Hardware]:
    own = list(subject.alternatives or (subject.hardware,))
    if not (isinstance(subject, Workload) and subject.pools):
        return own
    near: list[Hardware] = []
    far: list[Hardware] = []
    all_near = True
    for reference in subject.pools:
        link = links.one(reference.key, subject) if reference.key else None
        all_near = all_near and link is not None and not link.distant
        if link:
            (far if link.distant else near).extend(_narrowed_by(own, link, reference.at))
    # A pool that is out of sight may hold anything.
    return (near if near and all_near else near + own) + far


def _narrowed_by(own: list[Hardware], link: Link, reference: Node) -> list[Hardware]:
    if not isinstance(link.subject, Pool):
        return own
    offered = link.subject.alternatives or (link.subject.hardware,)
    if len(own) * len(offered) > _MOST_PAIRS:
        return own
    return [
        _merged(wanted, offer, reference, link.distant) for wanted in own for offer in offered if _agree(wanted, offer)
    ]


def _agree(wanted: Hardware, offer: Hardware) -> bool:
    pairs = ((getattr(wanted, name).value, getattr(offer, name).value) for name in _MUST_AGREE)
    return all(one is None or other is None or one == other for one, other in pairs)


def _merged(wanted: Hardware, offer: Hardware, reference: Node, distant: bool) -> Hardware:
    added: dict[str, Value[Any]] = {}
    for name in _VALUE_FIELDS:
        value = getattr(offer, name)
        if value.given and not getattr(wanted, name).given:
            added[name] = Value(value.value, "unknown" if value.value is None else "linked", reference)
    return replace(wanted, distant=distant, **added)
