"""The nodes that Karpenter could launch: a group for each machine that a pool allows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from msgspec.structs import replace

from chipgate.analysis.launchable import LEAST_MEMORY, Allowed, Candidate, allowed_by, candidates
from chipgate.catalog import Catalog
from chipgate.catalog.clouds import INSTANCE_TYPES
from chipgate.fields.placeholders import is_stand_in
from chipgate.subjects.node_group import Limits, NodeGroup, Supply, all_shared, shared
from chipgate.subjects.provisioner import NODES, POOL_LABEL, CapacityOverlay, NodeClass, Provisioner
from chipgate.subjects.subject import Subject
from chipgate.values.label_values import ANY_VALUE, LabelValues
from chipgate.values.quantity import Quantity

# Pools, their machines, their labels and the overlays multiply. Past these, less is known of the machines.
_MOST_GROUPS = 8192
_MOST_SETTINGS = 256  # the labels, taints and limits of one pool, and the resources of one overlay
_MOST_OVERLAYS = 64
_MOST_MODELS = 4  # of one pool, on each of which the other rules judge a job
_SYSTEM = "kubernetes.io/os"
# Unless its pool says otherwise, a node has whichever value the pod asks for.
_FREE_LABELS = ("karpenter.sh/capacity-type", _SYSTEM)
_STATE_LABELS = {"karpenter.sh/initialized": "true", "karpenter.sh/registered": "true"}
# No more than this is kept from pods by default: by the kubelet, and of the memory by the hypervisor too.
_ASSURED = {"cpu": Fraction(9, 10), "memory": Fraction(3, 4), "ephemeral-storage": Fraction(4, 5)}

KINDS = (Provisioner, NodeClass, CapacityOverlay)
_Overlays = Sequence[tuple[Allowed, CapacityOverlay]]


def provisioned_machines(subjects: Iterable[Subject], catalog: Catalog) -> Iterator[NodeGroup]:
    own = [subject for subject in subjects if isinstance(subject, KINDS)]
    classes = {each.provides[0]: each for each in own if isinstance(each, NodeClass)}
    overlays = [each for each in own if isinstance(each, CapacityOverlay) and (each.capacity or each.unsure)]
    is_open = len(overlays) > _MOST_OVERLAYS or any(
        each.unsure or len(each.capacity) > _MOST_SETTINGS for each in overlays
    )
    matched = None if is_open else [(allowed_by(each.constraints), each) for each in overlays]
    made = 0
    for pool in own:
        if isinstance(pool, Provisioner):
            if made > _MOST_GROUPS or len(pool.constraints) + len(pool.taints) + len(pool.limits) > _MOST_SETTINGS:
                pool = replace(pool, provider=None)
            groups = _groups(pool, classes.get(pool.node_class) if pool.node_class else None, matched, catalog)
            made += len(groups)
            yield from groups


def _limits_of(pool: Provisioner) -> dict[str, Quantity]:
    limits = {resource: limit.value for resource, limit in pool.limits.items() if limit.value is not None}
    return limits if pool.replicas.value is None else limits | {NODES: pool.replicas.value}


def _groups(
    pool: Provisioner, node_class: NodeClass | None, overlays: _Overlays | None, catalog: Catalog
) -> list[NodeGroup]:
    allowed, limits = allowed_by(pool.constraints), _limits_of(pool)
    found = [_adjusted(each, pool, node_class, overlays) for each in candidates(pool.provider, allowed, catalog)]
    is_stopped = any(limits.get(resource, 1) <= 0 for resource in (NODES, "cpu", "memory"))
    within = [] if is_stopped else [each for each in found if not each.over(limits)]
    if node_class and node_class.system and _SYSTEM not in allowed:
        allowed[_SYSTEM] = LabelValues(only=frozenset([node_class.system]), optional=False)
    allowed = dict.fromkeys(_FREE_LABELS, LabelValues(optional=False)) | allowed
    if not within:
        why = "limits" if found else "requirements"
        idle = _group(pool, Candidate(), allowed, {}, f"{pool.kind} {pool.name} (its {why} allow no machine)", catalog)
        return [replace(idle, count=0, gaps=tuple(gap for gap in idle.gaps if gap != "resources"))]
    note = ", within its limits" if len(within) < len(found) else ""
    groups = [
        _group(pool, each, allowed, limits, f"{pool.kind} {pool.name} ({_described(each)}{note})", catalog)
        for each in within
    ]
    if len(within) == 1 and (machine := within[0].machine):
        return [replace(groups[0], supply=replace(groups[0].supply, machine_type=machine.name))]
    # Of a wide choice Karpenter takes the cheapest, so a fault on its oldest or newest GPU is of no concern.
    if len({group.supply for group in groups}) > _MOST_MODELS:
        return [replace(group, supply=replace(group.supply, gpu=None)) for group in groups]
    return groups


def _described(candidate: Candidate) -> str:
    if candidate.machine:
        return candidate.machine.name
    return "a machine that chipgate does not know" if candidate.has_accelerators else "a machine without accelerators"


def _adjusted(
    candidate: Candidate, pool: Provisioner, node_class: NodeClass | None, overlays: _Overlays | None
) -> Candidate:
    """With what its class attaches, and the most that an overlay may give it."""
    capacity = dict(candidate.capacity)
    for resource, most in node_class.resources.items() if node_class else ():
        capacity[resource] = min(most, capacity.get(resource, most))
    if overlays is None:
        return replace(candidate, capacity={name: amount for name, amount in capacity.items() if "/" not in name})
    added: dict[str, list[Quantity | None]] = {}
    for allowed, overlay in overlays:
        if allowed.get(POOL_LABEL, ANY_VALUE).allows(pool.name) and candidate.meets(allowed):
            for resource, amount in overlay.capacity.items():
                added.setdefault(resource, []).append(amount)
    return replace(
        candidate,
        capacity={name: amount for name, amount in capacity.items() if None not in added.get(name, ())},
        overlaid={name: max(filter(None, each), default=0) for name, each in added.items() if None not in each},
    )


def _group(
    pool: Provisioner,
    candidate: Candidate,
    allowed: Allowed,
    limits: Mapping[str, Quantity],
    title: str,
    catalog: Catalog,
) -> NodeGroup:
    provider, machine = catalog.provisioners.get(pool.provider or ""), candidate.machine
    labels: dict[str, str | None] = {**_STATE_LABELS, **(provider.labels if provider else {}), **candidate.labels}
    choices = {key: values for key, values in allowed.items() if key not in labels}
    for key, values in candidate.choices.items():
        if machine is None or key in choices:
            choices[key] = LabelValues.common(values, choices.get(key, ANY_VALUE))
    choices[POOL_LABEL] = (
        ANY_VALUE if is_stand_in(pool.name) else LabelValues(only=frozenset([pool.name]), optional=False)
    )
    # One of a label's values stands for all in messages.
    labels |= {key: min(values.only, default=None) for key, values in choices.items() if values.only is not None}
    if machine:
        labels[INSTANCE_TYPES[1]] = machine.name
    resources = dict(candidate.capacity)
    for resource, amount in candidate.overlaid.items():
        # An overlay only tells what to launch. The node then offers what its device plugin finds.
        resources[resource] = max(amount, resources.get(resource, 0))
    assured = {name: resources[name] * share for name, share in _ASSURED.items() if name in resources}
    cloud = provider.cloud if provider else None
    return NodeGroup(
        title=title,
        labels=tuple(map(shared, labels.items())),
        choices=all_shared(
            (key, values) for key, values in choices.items() if values.only is None or len(values.only) > 1
        ),
        taints=tuple({(taint.key, taint.effect): taint for taint in pool.taints}.values()),
        resources=tuple(resources.items()),
        assured=tuple(assured.items()),
        supply=Supply(cloud=cloud, gpu=machine.gpu if machine else None),
        count=_most_nodes(candidate, limits),
        limits=Limits(pool.name, tuple(limits.items())) if limits else None,
        gaps=("labels" if pool.unsure else "system-labels", "resources"),
    )


def _most_nodes(candidate: Candidate, limits: Mapping[str, Quantity]) -> int | None:
    each = {**candidate.capacity, NODES: 1}
    if "memory" in each:
        each["memory"] *= LEAST_MEMORY
    return min(
        (int(limits[name] // amount) for name, amount in each.items() if amount and name in limits), default=None
    )
