from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from chipgate.rules.context import Context
from chipgate.rules.examples.clusters import tpu_queue
from chipgate.rules.examples.manifests import job, tpu_spec
from chipgate.rules.fitting import ALREADY_WRONG
from chipgate.rules.messages import counted, listed
from chipgate.rules.rule import Example, Label, Option, Outcomes, Problem, Undecided, rule
from chipgate.scheduling.charging import KueueSettings, Requests, charged, settings_in, with_claimed
from chipgate.scheduling.facts import ClusterFacts
from chipgate.scheduling.flavors import Matcher, Mismatch
from chipgate.scheduling.pod_sets import MOST_POD_SETS, admitted_with, fewest_pods
from chipgate.scheduling.queues import Queue, admits_namespace, queue_of
from chipgate.scheduling.quota import (
    Quotas,
    Share,
    Shortfall,
    TooLargeError,
    covered_by,
    flavor_name,
    shortfall_alone,
    shortfall_together,
    unknown_quota,
)
from chipgate.scheduling.topology_request import PREFIX
from chipgate.subjects.links import nearby
from chipgate.subjects.namespace import Namespace
from chipgate.subjects.pod import Pod
from chipgate.subjects.pool import Pool, TpuQuota
from chipgate.subjects.queue import CONFIG_MAP, CONFIGURATION, DEFAULT_QUEUE, Charging, ClusterQueue, local_queues
from chipgate.subjects.subject import Key, Reference
from chipgate.subjects.workload import Workload, groups_of
from chipgate.values.quantity import amount_of

_ID = "cluster-queue"
_MOST_OFFERED = 5
_MOST_SORTED = 100  # so that a job's cost does not grow with the number of queues


def _examples() -> tuple[Example, Example]:
    text = job(tpu_spec("tpu-v6e-slice", "4x4"), 4, labels={"kueue.x-k8s.io/queue-name": "training"})
    return Example(text, cluster=tpu_queue("training", 8)), Example(text, cluster=tpu_queue("training", 16))


def _missing_facts(subject: Workload | TpuQuota, cluster: ClusterFacts, provided: Container[Key]) -> Undecided | None:
    named = subject.queue if isinstance(subject, Workload) and subject.traits.on_kubernetes else None
    if named and named.key not in provided and named.key not in cluster.objects:
        return Undecided("its queue's definition was not found", named.at, "--cluster")
    return None


@rule(
    _ID,
    on=(Workload, TpuQuota),
    options={"excluded_resources": Option((), tuple[str, ...])},
    quiet_after=(*ALREADY_WRONG, "cluster-topology-request"),
    missing_facts=_missing_facts,
    examples=_examples,
)
def queue(subject: Workload | TpuQuota, context: Context) -> Outcomes:
    """The job's Kueue queue must cover what it requests, with a quota that is large enough.

    Kueue never admits a job from a namespace that the ClusterQueue's `namespaceSelector` leaves out, one that requests
    a resource for which the queue has no quota, or one that no flavor suits: its selectors rule the flavor out, it does
    not tolerate the flavor's taints, or it asks for a topology level that the flavor lacks. The job then stays
    suspended, with no pods. A queue that its `stopPolicy` holds is a warning. Queues come from the inputs or from the
    cluster.

    A job is admitted whole, so all its groups count, those without accelerators too, and groups that must share a
    flavor add up. Quota that others are using today does not count against it. In a cohort the job may borrow: more
    than the `borrowingLimit` allows is an error, and more than the known members can lend is a warning.

    Kueue's Configuration can ignore, exclude or transform resources, and is read from its ConfigMap or its own file.
    An uncovered resource is an error where that has been seen. Otherwise it is a warning, unless it is CPU, memory,
    TPUs or GPUs and the policy says `cluster: {complete: true}`. The option `excluded_resources` lists further prefixes
    to leave out.

    A job without a queue label is compared with its namespace's LocalQueue `default`, and gets warnings only, since
    Kueue may not manage it. A queue whose definition is not found is not held against the job, except that it is a
    warning where the cluster has other LocalQueues.

    In a Cluster Toolkit blueprint, a `tpu_quota` that differs from slices x nodes x chips is a warning: less leaves
    chips idle, and more admits jobs that then stay Pending.

    Source: https://kueue.sigs.k8s.io/docs/concepts/cluster_queue/
    """
    if isinstance(subject, TpuQuota):
        return _over_blueprint(subject, context)
    cluster, named = context.cluster, subject.queue
    if named is None:
        # One in another folder may be another cluster's, and the job does not name it.
        default = queue_of(subject, context.link)
        return _in_queue(subject, default, context) if default and not default.distant else ()
    if cluster.objects or cluster.nodes or cluster.unavailable or context.link(named.key):
        return _against_named_queue(subject, named, context)
    return ()


def _against_named_queue(workload: Workload, named: Reference, context: Context) -> Outcomes:
    if context.cluster.unavailable:
        yield Undecided(f"the cluster's queues are not known: {context.cluster.unavailable}", named.at)
    elif queue := queue_of(workload, context.link):
        yield from _in_queue(workload, queue, context)
    else:
        yield from _missing_queue(workload, named, context)


def _in_queue(workload: Workload, queue: Queue, context: Context) -> Outcomes:
    pod, settings = workload.pod, context.summary(CONFIGURATION, settings_in)
    if pod is None or not (pod.complete and queue.quotas.complete):
        yield Undecided(f"part of the job or of {queue.quotas.title} is not known", queue.at)
    if pod is None or not queue.quotas.complete or workload.at.document.partial:
        return
    if queue.distant and covered_by(queue.quotas).isdisjoint(pod.requests.keys() & context.catalog.devices.resources):
        yield Undecided("the only queue of that name is in another folder, and is for other hardware", queue.at)
        return
    admission = _Admission(queue, settings, context)
    for outcome in list(admission.of(workload, pod)):
        if not isinstance(outcome, Problem):
            yield outcome
        elif queue.certain:
            chosen = () if outcome.at is queue.at else (Label(queue.at, "the queue is chosen here"),)
            distant = queue.distant or (settings.distant and admission.transformed)
            yield replace(outcome, related=(*outcome.related, *chosen), distant=distant)
        else:
            message = f"Kueue gives a job without a queue label the LocalQueue {DEFAULT_QUEUE}, and {outcome.message}"
            yield replace(outcome, message=message, severity="warning")


def _missing_queue(workload: Workload, named: Reference, context: Context) -> Outcomes:
    """Only a warning: the queue may be applied along with the job."""
    cluster, key = context.cluster, named.key
    if not (cluster.nodes or cluster.objects):
        return
    everywhere = cluster.objects.get(local_queues())
    if key is None or not everywhere or context.links(key):
        yield Undecided("its LocalQueue or ClusterQueue was not found", named.at)
        return
    # Whoever submits a job may have no right to know other namespaces' queues.
    others = cluster.objects.get(local_queues(workload.namespace)) or (() if context.admission else everywhere)
    names = ", ".join(sorted(f"{each.namespace}/{each.name}" for each in others[:_MOST_SORTED])[:_MOST_OFFERED])
    yield Problem(
        f"the cluster has no LocalQueue {key.name} in the namespace {workload.namespace}",
        named.at,
        help=f"create it, or use one that exists: {names}" if names else "create it: the namespace has no LocalQueue",
        severity="warning",
    )


def _closed(workload: Workload, queue: Queue, context: Context) -> Outcomes:
    """What keeps out any job of this namespace."""
    quotas, name = queue.quotas, workload.namespace or ""
    if quotas.namespaces is None:
        yield Problem(
            f"{quotas.title} has no namespaceSelector, so it admits no namespace's jobs",
            queue.at,
            help="write `namespaceSelector: {}` in its spec to admit every namespace",
        )
    elif quotas.namespaces:
        link = context.link(Key("Namespace", name))
        admits = admits_namespace(quotas, name, nearby(link, Namespace))
        if not queue.local.placed:
            yield Undecided(f"{quotas.title} admits only some namespaces, and the job's is not known", queue.at)
        elif admits is None:
            reason = f"{quotas.title} chooses namespaces by their labels, and those of {name} are not known"
            yield Undecided(reason, queue.at, "--cluster")
        elif not admits:
            yield Problem(
                f"the namespaceSelector of {quotas.title} leaves out the namespace {name}, so it never admits the job",
                queue.at,
                help="use another queue, or have the selector or the namespace's labels changed to match",
            )
    if held := next((each for each in (queue.local, quotas) if each.stopped), None):
        yield Problem(
            f"{held.title} is held by its stopPolicy, so the job waits until that is lifted",
            queue.at,
            help="use another queue, or remove the stopPolicy",
            severity="warning",
        )


class _Admission:
    """Kueue's decision on one job, were the queue empty."""

    def __init__(self, queue: Queue, settings: KueueSettings, context: Context) -> None:
        self._queue, self._settings, self._context = queue, settings, context
        self._covered = covered_by(queue.quotas)
        self._excluded = tuple(context.option(_ID, "excluded_resources"))
        self._matcher = Matcher(queue, context.cluster, context.catalog)
        self._quotas = Quotas(queue.quotas, context.summary)
        self._shares: dict[int, list[Share]] = {}  # of the pod sets that fit alone, by resource group
        self.transformed = False  # the Configuration changed a charge

    def of(self, workload: Workload, pod: Pod) -> Outcomes:
        """Each group answers for itself, and the first also for those without accelerators and for the sum."""
        groups = groups_of(workload)
        leads = groups.led_by(workload)
        if leads:
            yield from _closed(workload, self._queue, self._context)
        if not pod.complete:
            yield from self._at_least(workload, pod)
            return
        together = admitted_with(workload) if leads and workload.groups else [workload]
        if len(together) > MOST_POD_SETS:
            yield Problem(
                f"the job has {len(together)} groups, but Kueue admits at most {MOST_POD_SETS} as one workload",
                self._queue.at,
                help="merge groups that have the same pod, and raise their replicas",
                severity="warning",
            )
            together = [workload]
        found = list(self._alone(workload, pod, named=False))
        yield from found
        if len(together) == 1:
            return
        judged = {each.pod.at.route for each in groups.accelerated if each.pod}
        for other in together:
            if other.pod and other.pod.complete and other.pod.at.route != pod.at.route:
                outcomes = list(self._alone(other, other.pod, named=True))
                if other.pod.at.route not in judged:
                    yield from _unless_said(outcomes, found)
                found += outcomes
        for shares in self._shares.values():
            if len(shares) > 1 and (problem := self._over_quota(shares)):
                yield problem

    def _alone(self, workload: Workload, pod: Pod, *, named: bool) -> Outcomes:
        pods, context = fewest_pods(workload), self._context
        if pods.value is not None and pods.value <= 0:
            return
        charging = self._settings.charging or Charging()
        requests = with_claimed(charged(pod.requests, charging, self._excluded), workload, charging, context.link)
        self.transformed |= any(amount is not pod.requests.get(name) for name, amount in requests.items())
        if "pods" in self._covered:
            requests = {**requests, "pods": (pods if pods.at.present else self._queue).at.derived(1)}
        if lacking := {resource: amount for resource, amount in requests.items() if resource not in self._covered}:
            yield from _uncovered(lacking, self._queue.quotas, self._settings, context)
        who = f"the group {workload.group}" if named and workload.group else "the job"
        for index, group in enumerate(self._queue.quotas.groups):
            wanted = {resource: amount for resource, amount in requests.items() if resource in group.covered}
            if not (wanted and group.flavors):
                continue
            flavors = map(self._queue.flavor, group.flavors)
            mismatches = [self._matcher.mismatch(workload, pod, each) if each else None for each in flavors]
            if wanted.keys() == {"pods"}:  # such a flavor need have no topology
                mismatches = [each if each and each.cause != "no-topology" else None for each in mismatches]
            if all(mismatches):
                yield _no_flavor(who, list(filter(None, mismatches)), wanted, self._queue.quotas)
                continue
            usable = (entry for entry, why in zip(group.flavors, mismatches, strict=True) if not (why and why.certain))
            share = Share(workload.group, pods.value or 1, wanted, tuple(usable))
            if problem := self._over_quota([share], who):
                yield problem
                continue
            self._shares.setdefault(index, []).append(share)
            if hidden := next((resource for resource, amount in wanted.items() if amount.unknown), None):
                reason = f"the request for {hidden} is not known, so neither is the quota it needs"
                yield Undecided(reason, wanted[hidden].at)
            elif pods.unknown:
                yield Undecided("the number of pods is not known, so neither is the quota they need", pods.at)
            elif hidden := unknown_quota(share):
                yield Undecided(f"the quota of {self._queue.quotas.title} for {hidden} is not known", self._queue.at)

    def _at_least(self, workload: Workload, pod: Pod) -> Outcomes:
        """For a pod that a runtime completes. Only a warning, as that may also divide the pods among flavors."""
        pods, charging = fewest_pods(workload).value, self._settings.charging
        if not pods or charging is None or charging.transformations:
            return
        requests = charged(pod.requests, charging, self._excluded)
        for group in self._queue.quotas.groups:
            wanted = {resource: amount for resource, amount in requests.items() if resource in group.covered}
            if problem := self._over_quota([Share(workload.group, pods, wanted, group.flavors)]):
                yield replace(problem, severity="warning") if isinstance(problem, Problem) else problem

    def _over_quota(self, shares: Sequence[Share], who: str = "the job") -> Problem | Undecided | None:
        quotas = self._queue.quotas
        shortfall = partial(shortfall_together, shares) if len(shares) > 1 else partial(shortfall_alone, shares[0])
        try:
            if short := shortfall(self._quotas.at_most):
                return _shortage(who, short, quotas, certain=True)
            if quotas.cohort and shortfall(self._quotas.own) and (short := shortfall(self._quotas.with_loans)):
                return _shortage(who, short, quotas, certain=False)
        except TooLargeError as limit:
            return Undecided(f"whether the quota is enough is not known: {limit}", self._queue.at)
        return None


def _unless_said(outcomes: list[Problem | Undecided], said: list[Problem | Undecided]) -> Iterator[Problem | Undecided]:
    """What the queue lacks for every group is one mistake."""
    helps = {each.help for each in said if isinstance(each, Problem)}
    return (each for each in outcomes if not (isinstance(each, Problem) and each.help in helps))


# For each cause, what is wrong with the flavor and what would work.
_MISMATCHES = {
    "label": ("sets {what}", "select what one of the flavors offers, or add a flavor for this hardware"),
    "taint": (
        "has the taint {what}, which the pod does not tolerate",
        "tolerate {what} in the pod, or in the flavor's own `tolerations`",
    ),
    "no-topology": (
        "has no topologyName, and the pod asks for a topology",
        "give the flavor a topologyName, or remove the annotation",
    ),
    "level": ("has a topology without the level {what}", "name one of its levels: {levels}"),
    "order": ("has a topology with {what}, so a slice cannot lie within it", "keep to the order {levels}"),
    "topology-only": (
        "has a topology, and in a queue that also has flavors without one it serves only pods that ask for a topology",
        f'annotate the pod template with {PREFIX}unconstrained-topology: "true"',
    ),
}


def _uncovered(requests: Requests, quotas: ClusterQueue, settings: KueueSettings, context: Context) -> Outcomes:
    charging = settings.charging
    if charging and charging.ignores_uncovered:
        return
    known = {resource: amount for resource, amount in requests.items() if amount.value is not None}
    if charging is None or not known:
        resource, amount = next(iter(requests.items()))
        what = "the request" if charging else "what Kueue's Configuration does about that"
        yield Undecided(f"{quotas.title} does not cover {resource}, and {what} is not known", amount.at)
        return
    first, *others = known.values()
    names, cluster = listed(known, "and"), context.cluster
    help = f"add {names} to the queue's coveredResources and flavors, or stop requesting it"
    seldom_excluded = not known.keys().isdisjoint(("cpu", "memory", *context.catalog.devices.resources))
    mapped = charging.device_classes.values()
    if charging.maps_devices and all("/" in resource and resource not in mapped for resource in known):
        unless = "its deviceClassMappings charge that under another name"
    elif settings.seen and not settings.distant:
        unless = None
    elif cluster.complete and "ConfigMap" not in cluster.unread and seldom_excluded:
        unless = None
        help += "; if Kueue is set to ignore it, add Kueue's ConfigMap to the cluster's files"
    elif settings.seen:
        unless = "the Configuration in another folder is not this cluster's"
    else:
        unless = "its Configuration, which chipgate has not read, sets that aside"
        help += f"; to settle it, let chipgate read the ConfigMap {CONFIG_MAP}"
        if seldom_excluded and not cluster.complete:
            help += ", or write `cluster: {complete: true}` in the policy"
    yield Problem(
        f"the job requests {names}, which {quotas.title} does not cover, so Kueue "
        + (f"admits it only if {unless}" if unless else "never admits it"),
        first.at,
        help=help,
        related=tuple(Label(other.at, "not covered either") for other in others),
        severity="warning" if unless else None,
    )


def _no_flavor(who: str, mismatches: Sequence[Mismatch], requests: Requests, quotas: ClusterQueue) -> Problem:
    """Tells of the flavor that is nearest to suiting: one that the selectors allow."""
    found = min(mismatches, key=lambda each: (each.certain, each.cause == "label"))
    fault, help = (text.format(what=found.what, levels=", ".join(found.levels)) for text in _MISMATCHES[found.cause])
    verdict = f"{who}'s selectors rule out every" if found.cause == "label" else f"{who} can use no"
    doubt = "" if found.certain else " (unless the cluster is Autopilot, which adds the toleration)"
    return Problem(
        f"{verdict} flavor that {quotas.title} has for {listed(requests, 'and')}: {found.flavor.name} {fault}{doubt}",
        found.at,
        help=help,
        severity=None if found.certain else "warning",
    )


def _shortage(who: str, short: Shortfall, quotas: ClusterQueue, *, certain: bool) -> Problem:
    resource, shares = short.resource, short.shares
    needed, room = amount_of(resource, short.needed, needed=True), amount_of(resource, short.room)
    nominal = sum(quota.nominal.value or 0 for entry in short.flavors if (quota := entry.quotas.get(resource)))
    if len(shares) > 1:
        amounts = ((amount_of(resource, each.needs(resource), needed=True), each.name) for each in shares)
        terms = (f"{amount.split()[0]} for {name or 'a group'}" for amount, name in amounts)
        sum_ = f" ({' + '.join(terms)})"
    else:
        sum_ = f" ({shares[0].pods} pods)" if shares[0].pods > 1 and resource != "pods" else ""
    flavors = f"the flavor{'s' * (len(short.flavors) > 1)} {listed(map(flavor_name, short.flavors), 'and')}"
    lack = f"the whole quota of {quotas.title} in {flavors} is {amount_of(resource, nominal)}"
    help = f"raise nominalQuota to {needed}, or make the job smaller"
    if short.needed <= short.room:
        lack = f"each group takes its quota from one flavor, and {flavors} of {quotas.title} cannot hold them that way"
        help = "raise a flavor's nominalQuota, or make a group smaller"
    elif not certain:
        lack += ", so it runs only if it can borrow the rest from its cohort"
    elif quotas.cohort:
        lack += f", and {room} with all that its borrowingLimit allows"
        help = f"raise nominalQuota or borrowingLimit until they add up to {needed}, or make the job smaller"
    largest = max(shares, key=lambda each: each.needs(resource))
    return Problem(
        f"{who} needs {needed}{sum_}, but {lack}",
        largest.requests[resource].at,
        help=help,
        related=tuple(Label(each.requests[resource].at, "this counts too") for each in shares if each is not largest),
        severity=None if certain else "warning",
    )


def _over_blueprint(quota: TpuQuota, context: Context) -> Outcomes:
    sizes = [size for pool in quota.pools if (size := _pool_size(pool, context))]
    chips = quota.chips.value
    if chips is None or len(sizes) < len(quota.pools):
        return
    by_pool = [slices * nodes * per_node for slices, nodes, per_node in sizes]
    total = sum(by_pool)
    # A quota may be for one of several pools, and node counts are per zone.
    over_zones = sum(each * (pool.size.zones or 1) for each, pool in zip(by_pool, quota.pools, strict=True))
    if chips in (*by_pool, total, over_zones):
        return
    terms = (
        f"{counted(slices, 'slice')} x {counted(nodes, 'node')} x {counted(per_node, 'chip')}"
        for slices, nodes, per_node in sizes
    )
    effect = "some chips can never be used" if chips < total else "Kueue admits jobs that then stay Pending"
    yield Problem(
        f"the TPU quota is {chips}, but the blueprint creates {' + '.join(terms)} = {total}, so {effect}",
        quota.chips.at,
        help=f"set tpu_quota to {total}",
        severity="warning",
    )


def _pool_size(pool: Pool, context: Context) -> tuple[int, int, int] | None:
    """Slices, nodes in each and chips in each node."""
    machine = context.catalog.tpus.machine(pool.hardware.machine_type.value or "")
    nodes = (pool.size.max_nodes if pool.size.autoscaled else pool.size.nodes).value
    return (pool.slices.value, nodes, machine.chips) if machine and nodes and pool.slices.value else None
