"""Whether Kueue could ever admit a workload."""

from __future__ import annotations

import re

from msgspec.structs import replace

from chipgate.cluster.queues import Queue, conflict, queue_of
from chipgate.documents.node import Value
from chipgate.rules._wording import listed
from chipgate.rules.cluster._amounts import amount_of
from chipgate.rules.cluster._following import following
from chipgate.rules.context import Context
from chipgate.rules.rule import Label, Outcomes, Problem, Undecided
from chipgate.subjects.pod import Pod
from chipgate.subjects.queue import ClusterQueue, FlavorQuotas, ResourceGroup
from chipgate.subjects.subject import Reference
from chipgate.subjects.workload import GPU_RESOURCE, TPU_RESOURCE, Workload
from chipgate.values.quantity import Quantity

Requests = dict[str, Value[Quantity]]

_SELDOM_EXCLUDED = ("cpu", "memory", TPU_RESOURCE, GPU_RESOURCE)
_PARTIAL_ADMISSION = re.compile(r"kueue\.x-k8s\.io/job-min-parallelism")


def against_queue(workload: Workload, named: Reference, excluded: tuple[str, ...], context: Context) -> Outcomes:
    pod = workload.pod
    if context.cluster.unavailable:
        yield Undecided(f"the cluster's queues are not known: {context.cluster.unavailable}", named.at)
    elif (queue := queue_of(workload, following(context))) is None:
        yield from _out_of_sight(workload, named, context)
    elif pod is None or not (pod.complete and queue.quotas.complete):
        yield Undecided(f"part of the job or of {queue.quotas.title} is out of sight", named.at)
    elif queue.distant and _covered(queue.quotas).isdisjoint(pod.requests.keys() & {TPU_RESOURCE, GPU_RESOURCE}):
        yield Undecided("the only queue of that name is in another folder, and is for other hardware", named.at)
    else:
        requests = {
            resource: amount
            for resource, amount in sorted(pod.requests.items())
            if amount.given and amount.value != 0 and not resource.startswith(excluded)
        }
        for outcome in _judged(workload, pod, requests, queue, context):
            if isinstance(outcome, Problem):
                related = (*outcome.related, Label(named.at, "the queue is chosen here"))
                yield replace(outcome, related=related, distant=queue.distant)
            else:
                yield outcome


def _out_of_sight(workload: Workload, named: Reference, context: Context) -> Outcomes:
    """A watch may not have seen a queue that was applied a moment ago, so only files can show that one is missing."""
    cluster, key = context.cluster, named.key
    if not (cluster.nodes or cluster.objects):
        return
    from_files = cluster.nodes is None or cluster.nodes.whole
    missing = key is not None and from_files and not context.admission and not context.links(key)
    known = (
        sorted(f"{each.namespace}/{each.name}" for each in cluster.objects if each.kind == "LocalQueue")
        if missing
        else []
    )
    if key and known:
        yield Problem(
            f"the cluster has no LocalQueue {key.name} in the namespace {workload.namespace}",
            named.at,
            help=f"create it, or use one that exists: {', '.join(known[:5])}",
            severity="warning",
        )
    else:
        yield Undecided("its LocalQueue or ClusterQueue is not in sight", named.at)


def _judged(workload: Workload, pod: Pod, requests: Requests, queue: Queue, context: Context) -> Outcomes:
    covered = _covered(queue.quotas)
    if uncovered := {resource: amount for resource, amount in requests.items() if resource not in covered}:
        yield from _uncovered(uncovered, queue.quotas)
    for group in queue.quotas.groups:
        if wanted := {resource: amount for resource, amount in requests.items() if resource in group.covered}:
            yield from _in_group(workload, pod, wanted, group, queue, context)


def _covered(quotas: ClusterQueue) -> set[str]:
    return {resource for group in quotas.groups for resource in group.covered}


def _uncovered(requests: Requests, quotas: ClusterQueue) -> Outcomes:
    known = {resource: amount for resource, amount in requests.items() if amount.value is not None}
    if not known:
        resource, amount = next(iter(requests.items()))
        yield Undecided(f"{quotas.title} does not cover {resource}, and the request is not known", amount.at)
        return
    first, *others = known.values()
    names, usual = listed(known, "and"), any(resource in _SELDOM_EXCLUDED for resource in known)
    yield Problem(
        f"the job requests {names}, which {quotas.title} does not cover, so Kueue "
        + ("never admits it" if usual else "admits it only if it is set to exclude that"),
        first.at,
        help=f"add {names} to the queue's coveredResources and flavors, or stop requesting it; "
        "if Kueue excludes it, set this rule's option excluded_resources",
        related=tuple(Label(other.at, "not covered either") for other in others),
        severity=None if usual else "warning",
    )


def _in_group(
    workload: Workload, pod: Pod, requests: Requests, group: ResourceGroup, queue: Queue, context: Context
) -> Outcomes:
    """All of a group's resources must come from one flavor."""
    sliced = workload.hardware.slice_topology.given
    conflicts = [(flavor := queue.flavor(entry)) and not sliced and conflict(pod, flavor) for entry in group.flavors]
    usable = [entry for entry, found in zip(group.flavors, conflicts, strict=True) if not found]
    if group.flavors and not usable:
        yield Problem(
            f"the job's selectors rule out every flavor that {queue.quotas.title} has for {listed(requests, 'and')}: "
            f"{_name(group.flavors[0])} sets {conflicts[0]}",
            pod.at["nodeSelector" if pod.selector else "affinity"],
            help="select what one of the flavors offers, or add a flavor for this hardware",
        )
        return
    pods = _pods_admitted_together(workload)
    shortfalls = [_shortfall(entry, requests, pods, queue.quotas, context) for entry in usable]
    if usable and all(shortfalls):
        yield max(filter(None, shortfalls), key=lambda found: found[0])[1]
    elif hidden := next((resource for resource, amount in requests.items() if amount.unknown), None):
        yield Undecided(f"the request for {hidden} is not known, so neither is the quota it needs", requests[hidden].at)


def _pods_admitted_together(workload: Workload) -> int:
    """The least there can be: the replicas of a Deployment, and the groups of a server, are admitted one by one."""
    layout = workload.layout
    replicas, slices = layout.replicas.value, layout.slices.value
    if not layout.gang or replicas is None:
        return 1
    if not layout.indexed.absent:
        return 1 if workload.mentions(_PARTIAL_ADMISSION) else replicas
    return replicas // slices if slices else 0


def _shortfall(
    entry: FlavorQuotas, requests: Requests, pods: int, quotas: ClusterQueue, context: Context
) -> tuple[float, Problem] | None:
    """The share of the job that this flavor could admit, and why that is not all."""
    for resource, amount in requests.items():
        quota = entry.quotas.get(resource)
        if quota is None or quota.nominal.value is None or amount.value is None:
            continue
        needed, nominal, limit = amount.value * pods, quota.nominal.value, quota.borrowing_limit.value
        if needed <= max(nominal, 0):
            continue
        may_borrow = quotas.cohort is not None and (limit is None or needed <= nominal + limit)
        if may_borrow and needed <= _in_cohort(quotas, _name(entry), resource, context):
            continue
        each = f" ({pods} pods)" if pods > 1 else ""
        borrowing = ", so it runs only if it can borrow the rest from its cohort" if quotas.cohort else ""
        return float(nominal / needed), Problem(
            f"the job needs {amount_of(resource, needed)}{each}, but the whole quota of {quotas.title} "
            f"in the flavor {_name(entry)} is {amount_of(resource, nominal)}{borrowing}",
            amount.at,
            help=f"raise nominalQuota to {amount_of(resource, needed)}, or make the job smaller",
            severity="warning" if quotas.cohort else None,
        )
    return None


def _in_cohort(quotas: ClusterQueue, flavor: str, resource: str, context: Context) -> Quantity:
    links = context.links(quotas.cohort)
    members = {link.subject.title: link.subject for link in links if isinstance(link.subject, ClusterQueue)}
    entries = (entry for member in members.values() for group in member.groups for entry in group.flavors)
    found = (entry.quotas.get(resource) for entry in entries if _name(entry) == flavor)
    return sum(quota.nominal.value or 0 for quota in found if quota)


def _name(entry: FlavorQuotas) -> str:
    return entry.flavor.key.name if entry.flavor.key else "a placeholder"
