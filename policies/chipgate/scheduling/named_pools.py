"""The ComputeClasses or fleets to which a workload is bound: which they are, and the hardware that they leave it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from chipgate.catalog import Catalog
from chipgate.catalog.google import COMPUTE_CLASS
from chipgate.fields.cursor import Cursor, Value
from chipgate.fields.placeholders import is_stand_in
from chipgate.scheduling.facts import ClusterFacts
from chipgate.scheduling.inventory import Inventory
from chipgate.scheduling.planned import planned_machines
from chipgate.subjects.hardware import VALUE_FIELDS, Hardware, at_most, left_over
from chipgate.subjects.links import Follow, Link, Links
from chipgate.subjects.namespace import WITH_DEFAULT_CLASS, Namespace
from chipgate.subjects.pool import Pool
from chipgate.subjects.subject import Key, Reference
from chipgate.subjects.workload import Workload

_MUST_AGREE = ("machine_type", "tpu", "tpu_type", "topology", "gpu", "partition")
# Both sides' alternatives multiply. For each alternative that may be judged, this many pairs are looked at.
_PAIRS_PER_ALTERNATIVE = 16


class NamedPools(Struct, frozen=True):
    pools: dict[Key, Pool]
    distant: bool  # a distant link gave one of them


class Offers(Struct, frozen=True):
    """Makes the machines of a class or fleet. Equal ones share the result, however many workloads name it."""

    catalog: Catalog

    def __call__(self, links: list[Link]) -> Inventory:
        pool = links[0].subject
        return Inventory.of(planned_machines(pool, self.catalog) if isinstance(pool, Pool) else ())


def with_default_class(workload: Workload, cluster: ClusterFacts, links: Links) -> Workload:
    """GKE writes a namespace's default ComputeClass into each new pod that selects none. Templates never show it."""
    pod, at = workload.pod, workload.selectors_at
    if pod is None or workload.pools or workload.namespace is None:
        return workload
    names = links.summary(Key("Namespace", workload.namespace), workload, _default_classes)
    if len(names) == 1 and (name := names[0]):
        pod = replace(pod, selector={**pod.selector, COMPUTE_CLASS: Value(name, "linked", at)})
        return replace(workload, pod=pod, pools=(Reference(Key("ComputeClass", name), at),))
    needs_one = workload.tpus.given and not workload.hardware.names_tpu
    may_have_one = names or (needs_one and _may_be_in_another(workload, cluster, links))
    return replace(workload, pools=(Reference(None, at),)) if may_have_one else workload


def _may_be_in_another(workload: Workload, cluster: ClusterFacts, links: Links) -> bool:
    """Whether its namespace may be one with a default class that could not be read, or that a placeholder names."""
    if cluster.unavailable or "Namespace" in cluster.unread:
        return True
    if is_stand_in(workload.namespace or ""):
        return links.summary(WITH_DEFAULT_CLASS, workload, bool)
    return links.summary(WITH_DEFAULT_CLASS, workload, _any_stand_in)


def _any_stand_in(links: list[Link]) -> bool:
    return any(is_stand_in(link.subject.name) for link in links)


def _default_classes(links: list[Link]) -> list[str | None]:
    """None for one that may or may not apply: a placeholder, or a label in another folder."""
    if not links:
        return []
    namespaces = [(link.subject, link.distant) for link in links if isinstance(link.subject, Namespace)]
    given = [(each.default_class, distant) for each, distant in namespaces if each.default_class.given]
    return list({None if distant else name.value for name, distant in given})


def named_pools(workload: Workload, follow: Follow) -> NamedPools | None:
    """None unless it is bound to some, and all of them are known."""
    pod = workload.pod
    if not workload.pools or (pod and COMPUTE_CLASS not in pod.selector and len(pod.terms) > 1):
        return None
    keys = dict.fromkeys(reference.key for reference in workload.pools)
    links = {key: link for key in keys if key and (link := follow(key, origin=workload))}
    pools = {key: link.subject for key, link in links.items() if isinstance(link.subject, Pool)}
    return NamedPools(pools, any(link.distant for link in links.values())) if len(pools) == len(keys) else None


def linked_choices(workload: Workload, links: Links, most: int) -> list[Hardware]:
    """Never empty. Choices marked `distant` come on top of those that the workload has without them."""
    own = at_most(most, workload.choices, workload.choices)
    near: list[Hardware] = []
    far: list[Hardware] = []
    all_near, pairs = True, 0
    for key, reference in {reference.key: reference for reference in workload.pools}.items():
        link = links.one(key, workload) if key else None
        all_near = all_near and link is not None and not link.distant
        if link and isinstance(link.subject, Pool):
            pairs += len(own) * len(link.subject.choices)
            if pairs > most * _PAIRS_PER_ALTERNATIVE or len(near) + len(far) > most:
                return at_most(most, [*near, *own, left_over(own)], own)
            (far if link.distant else near).extend(islice(_narrowed(own, link.subject, link, reference.at), most + 1))
    # A pool that is not known may hold anything.
    return at_most(most, (near if near and all_near else near + own) + far, own)


def _narrowed(own: list[Hardware], pool: Pool, link: Link, reference: Cursor) -> Iterator[Hardware]:
    pairs = ((wanted, offer) for wanted in own for offer in pool.choices if _agree(wanted, offer))
    return (_merged(wanted, offer, reference, link.distant) for wanted, offer in pairs)


def _agree(wanted: Hardware, offer: Hardware) -> bool:
    pairs = ((getattr(wanted, name).value, getattr(offer, name).value) for name in _MUST_AGREE)
    return all(one is None or other is None or one == other for one, other in pairs)


def _merged(wanted: Hardware, offer: Hardware, reference: Cursor, distant: bool) -> Hardware:
    added: dict[str, Value[Any]] = {}
    for name in VALUE_FIELDS:
        value = getattr(offer, name)
        if value.given and not getattr(wanted, name).given:
            added[name] = Value(value.value, "unknown" if value.value is None else "linked", reference)
    return replace(wanted, cloud=wanted.cloud or offer.cloud, distant=distant, **added)
