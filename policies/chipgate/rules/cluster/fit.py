from __future__ import annotations

from collections.abc import Container
from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace

from chipgate.analysis.tpu import tpu_hardware
from chipgate.catalog import Catalog
from chipgate.fields.cursor import NOWHERE, Cursor
from chipgate.rules.cluster.taints import taint_on, toleration_for
from chipgate.rules.context import Context
from chipgate.rules.examples.clusters import v6e_node
from chipgate.rules.examples.manifests import job, tpu_spec
from chipgate.rules.fitting import ALREADY_WRONG, fit_on, provisioner_of, with_caveat
from chipgate.rules.messages import counted, listed
from chipgate.rules.rule import Example, Label, Outcomes, Problem, Undecided, rule
from chipgate.scheduling.closest import closest, labelled_instead, offered_instead
from chipgate.scheduling.demand import Fit, inventory_for
from chipgate.scheduling.equipment import device_of, equipped
from chipgate.scheduling.facts import ClusterFacts
from chipgate.scheduling.inventory import Inventory
from chipgate.scheduling.named_pools import NamedPools, Offers, named_pools
from chipgate.scheduling.needs import LabelNeed, Need, ResourceNeed, TaintNeed
from chipgate.scheduling.room import room_for
from chipgate.scheduling.scale_up import Launchable, doubt_about_size, selected_pool
from chipgate.scheduling.unseen_pools import doubt_about_pools
from chipgate.subjects.node_group import NodeGroup
from chipgate.subjects.provisioner import ANY_OVERLAY
from chipgate.subjects.subject import Key, place
from chipgate.subjects.workload import Workload
from chipgate.values.quantity import amount_of

_NOUNS = {"tpu": "TPU", "topology": "topology", "gpu": "GPU"}  # by the field of `Hardware` that a label sets
_MOST_VALUES_SHOWN = 5
_MOST_NAMED_POOLS = 16
_TOO_MANY = "it has too many affinity terms or pools to compare them all with the nodes"


class _Difference(Struct, frozen=True):
    has: str  # follows the pool's name: "has topology 4x4, the job asks for 4x8"
    remedy: str
    wanted: str = ""  # follows "a pool with"


def _examples() -> tuple[Example, Example]:
    nodes = v6e_node("2x2")
    return (
        Example(job(tpu_spec("tpu-v6e-slice", "4x4"), 4), cluster=nodes),
        Example(job(tpu_spec("tpu-v6e-slice", "2x2")), cluster=nodes),
    )


def _missing_facts(workload: Workload, cluster: ClusterFacts, provided: Container[Key]) -> Undecided | None:
    if cluster.nodes or not workload.traits.on_kubernetes:
        return None
    if workload.pools and all(pool.key in provided or pool.key in cluster.objects for pool in workload.pools):
        return None
    return Undecided("the cluster's pools are not known", workload.at, "--cluster")


@rule(
    "cluster-fit",
    on=Workload,
    about="pools",
    quiet_after=ALREADY_WRONG,
    missing_facts=_missing_facts,
    examples=_examples,
)
def fit(workload: Workload, context: Context) -> Outcomes:
    """Some pool of the target cluster must be able to hold the workload.

    A pod that fits no node stays Pending. This rule asks what the scheduler asks: node selectors, required node
    affinity, taints, and every requested resource. It also counts the nodes for a slice's hosts and for the number of
    slices. It compares with whole nodes, not with the room that is free today. It names the closest pool, one with the
    same kind of accelerator if there is any, and what that offers instead.

    GKE, EKS and AKS tolerate for a pod only the taint that is named after a resource which it requests, so a pod that
    just selects such nodes, or asks for a MIG size, needs its own toleration. A queued job gets its flavor's labels and
    tolerations. A workload that names a ComputeClass or a dstack fleet is compared with what that can offer, also where
    it is only among the inputs.

    A plan or a blueprint shows all the pools there are, so a misfit is an error. It is a warning with
    auto-provisioning, and against a list of nodes, saved or live, which does not show pools scaled to zero, unless
    the policy says `cluster: {complete: true}`. On Autopilot and for a MultiKueue job it is unchecked. A DaemonSet
    that fits nowhere passes. With no facts about the cluster, the rule says nothing.

    Source: https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/
    """
    cluster = context.cluster
    if workload.layout.per_node:
        return ()
    if not (workload.pools or cluster.nodes or cluster.fleets or cluster.unavailable):
        return _on_selected_pool(workload, key, context) if (key := selected_pool(workload, context.link)) else ()
    if workload.dispatched:
        return [Undecided("MultiKueue runs it on another cluster, whose pools are not known", workload.at)]
    named, machines = named_pools(workload, context.link), inventory_for(workload, cluster)
    if cluster.unavailable and workload.traits.on_kubernetes:
        return [Undecided(f"the cluster's pools are not known: {cluster.unavailable}", workload.at)]
    if workload.pod and not workload.pod.complete:
        reason = "part of the pod is not known, so neither is where it fits"
        return [Undecided(reason, workload.pod.at)] if machines else ()
    if named:
        return _on_named_pools(workload, named, context)
    return _on_machines(workload, machines, context) if machines else ()


def _on_selected_pool(workload: Workload, key: Key, context: Context) -> Outcomes:
    """Without the cluster's facts, the NodePool beside a pod that selects it by name is all that is known."""
    if workload.dispatched or context.summary(ANY_OVERLAY, bool):
        return
    fit = fit_on(workload, context.summary(key, Launchable(context.catalog)), context)
    if not fit.is_possible:
        problem = _misfit(workload, fit, "no pool", "pool", context.catalog)
        yield with_caveat(problem, "the cluster may add to what the pool's file says")


def _on_named_pools(workload: Workload, named: NamedPools, context: Context) -> Outcomes:
    """A class or a fleet makes its nodes on demand, so only what it can offer counts."""
    if len(named.pools) > _MOST_NAMED_POOLS:
        yield Undecided(_TOO_MANY, workload.at)
        return
    fits = [fit_on(workload, context.summary(key, Offers(context.catalog)), context) for key in named.pools]
    if not any(fit.is_possible for fit in fits):
        nearest = min(fits, key=lambda fit: len(closest(fit, context.catalog)[1]))
        titles = listed(dict.fromkeys(pool.title for pool in named.pools.values()))
        problem = _misfit(workload, nearest, f"nothing that {titles} offers", "choice", context.catalog)
        falls_back = any(pool.falls_back for pool in named.pools.values())
        problem = with_caveat(problem, "it may fall back to other nodes" if falls_back else None)
        yield replace(problem, distant=named.distant)
    elif not any(fit.is_sure for fit in fits) and any(fit.is_cut_short for fit in fits):
        yield Undecided(_TOO_MANY, workload.at)


def _on_machines(workload: Workload, machines: Inventory, context: Context) -> Outcomes:
    cluster, fit = context.cluster, fit_on(workload, machines, context)
    if fit.is_possible:
        problem = _too_few_nodes(workload, fit, context)
    else:
        problem = _misfit(workload, fit, "no pool", "pool", context.catalog)
    if problem is None:
        if not fit.is_sure:
            yield _undecided(workload, fit)
    elif provisioner := provisioner_of(workload, machines, context):
        yield Undecided(f"no pool can hold it now, but {provisioner} may provide one", problem.at)
    else:
        doubt = doubt_about_pools(workload, machines, cluster) or doubt_about_size(workload, machines, context.catalog)
        yield with_caveat(problem, doubt)


def _too_few_nodes(workload: Workload, fit: Fit, context: Context) -> Problem | None:
    layout = workload.layout
    tpu = context.derive(tpu_hardware) if layout.gang and workload.may_use_tpu else None
    multi_host = tpu is not None and tpu.multi_host
    # The pods of a Job that is not Indexed share a queue of work, and can take turns.
    if not layout.gang or (layout.indexed.value is False and not multi_host):
        return None
    pods, slices = layout.pods.value or (tpu.hosts if tpu and workload.pod is None else None), layout.slices.value
    if not pods or slices == 0 or pods * (slices or 1) <= 1:
        return None
    room = room_for(workload, fit, context.catalog)
    if room is None or room >= pods * (slices or 1):
        return None
    offer = f"the pools that fit, such as {fit.candidate().title}, have room for {counted(room, 'pod')}"
    if room < pods:
        needs_all = multi_host or workload.pod is None
        return Problem(
            f"{'one slice' if tpu else 'the job'} is {pods} pods, but {offer}",
            place(layout.pods, workload),
            help=f"add nodes for {counted(pods - room, 'more pod')}",
            severity=None if needs_all else "warning",
        )
    needs_all = workload.pod is None or (multi_host and layout.indexed.given)
    noun = "slice" if tpu else "group"
    return Problem(
        f"{slices} {noun}s of {counted(pods, 'pod')} are {pods * (slices or 1)} pods, but {offer}",
        place(layout.slices, workload),
        help=f"ask for at most {counted(room // pods, noun)}, or add pools",
        related=(Label(layout.pods.at, f"pods in each {noun}"),) if layout.pods.written else (),
        severity=None if needs_all else "warning",
    )


def _undecided(workload: Workload, fit: Fit) -> Undecided:
    if fit.is_cut_short:
        return Undecided(_TOO_MANY, workload.at)
    unknown = fit.unknown()
    need = unknown.need
    about = (need.resource if isinstance(need, ResourceNeed) else need.key) or "a placeholder"
    if isinstance(need, TaintNeed):
        about = f"a toleration for {need.key}"
    if isinstance(need, ResourceNeed) and need.amount is not None:
        if need.through_dra:
            about = f"what DRA serves there as {about}"
        elif unknown.reserved:
            about = f"how much {about} a node keeps for itself"
    reason = f"whether {unknown.group.title} can hold it depends on {about}, which is not known"
    return Undecided(reason, _placed(need.at, workload))


def _misfit(workload: Workload, fit: Fit, none: str, noun: str, catalog: Catalog) -> Problem:
    if not fit.machines.size:
        return Problem(f"{none} can hold this job: the cluster has no nodes", workload.at, help=f"add a {noun}")
    group, unmet = closest(fit, catalog)
    first, *others = unmet
    title = f"the closest, {group.title}," if noun == "pool" else f"the closest {noun}"
    differences = [_difference(need, group, catalog) for need in unmet]
    remedies = [difference.remedy for difference in differences]
    wanted = [difference.wanted for difference in differences if difference.wanted]
    ways = (" and ".join(remedies) if all(remedies) else "", wanted and f"add a {noun} with {listed(wanted, 'and')}")
    problem = Problem(
        f"{none} can hold this job: {title} {'; it '.join(difference.has for difference in differences)}",
        _placed(first.at, workload),
        help=", or ".join(way for way in ways if way) or None,
        related=tuple(Label(other.at, "this differs too") for other in others if other.at not in (first.at, NOWHERE)),
    )
    if group.may_share and all(_is_too_few_gpus(need, group, catalog) for need in unmet):
        return with_caveat(problem, "its nodes may share each GPU, which a plan does not show")
    scheduler = workload.pod.scheduler.value if workload.pod else "default-scheduler"
    counts_differently = scheduler != "default-scheduler" and all(isinstance(need, ResourceNeed) for need in unmet)
    return with_caveat(problem, "its scheduler may count resources in another way" if counts_differently else None)


def _is_too_few_gpus(need: Need, group: NodeGroup, catalog: Catalog) -> bool:
    if not isinstance(need, ResourceNeed) or not dict(group.resources).get(need.resource):
        return False
    device = catalog.devices.of_resource(need.resource)
    return device is not None and device.counts_as == "gpus" and device.shareable


def _difference(need: Need, group: NodeGroup, catalog: Catalog) -> _Difference:
    if isinstance(need, LabelNeed):
        return _of_name(need) if need.on_name else _of_label(need, group, catalog)
    if isinstance(need, TaintNeed):
        remedy = f"add the toleration {toleration_for(need)}"
        return _Difference(f"has the taint {taint_on(group, need)}, which the job does not tolerate", remedy)
    return _of_resource(need, group, catalog)


def _of_resource(need: ResourceNeed, group: NodeGroup, catalog: Catalog) -> _Difference:
    offers, asked = dict(group.resources), amount_of(need.resource, need.amount or 0, needed=True)
    wanted = f"{asked} on a node"
    if has := offers.get(need.resource):
        offer = amount_of(need.resource, has)
        assured = dict(group.assured).get(need.resource)  # the node keeps some for itself
        most = amount_of(need.resource, Fraction(int(assured * 10), 10)) if assured else offer
        return _Difference(f"offers {offer} on a node, the job asks for {asked}", f"request at most {most}", wanted)
    if instead := offered_instead(need.resource, group, catalog)[:_MOST_VALUES_SHOWN]:
        best, offer = instead[0], listed((amount_of(name, offers[name]) for name in instead), "and")
        most = f"at most {amount_of(best, offers[best])}" if offers[best] < (need.amount or 0) else best
        # Another vendor's device takes another image too.
        remedy = f"request {most}" if device_of(best, catalog) is device_of(need.resource, catalog) else ""
        return _Difference(f"has no {need.resource} but offers {offer}, the job asks for {asked}", remedy, wanted)
    device = device_of(need.resource, catalog)
    is_equipped = device and group.name is not None and equipped(Inventory.of([group]), device, catalog)
    remedy = "get the device plugin running there" if is_equipped else ""
    return _Difference(f"has no {need.resource}, the job asks for {asked}", remedy, wanted)


def _of_name(need: LabelNeed) -> _Difference:
    if need.values == ("",):
        return _Difference("is not selected, since an empty affinity term matches no node", "remove the term")
    return _Difference(f"is not the node wanted, the job asks for {_wanted(need)}", "name a node that exists, or none")


def _of_label(need: LabelNeed, group: NodeGroup, catalog: Catalog) -> _Difference:
    key, labels = need.key or "", dict(group.labels)
    has, noun = labels.get(key), _NOUNS.get(catalog.accelerators.fields.get(key, ""))
    if need.operator == "In":
        wanted = f"{noun} {_wanted(need)}" if noun else f"the label {key}: {_wanted(need)}"
    else:
        wanted = f"no label {key}" if need.operator == "DoesNotExist" else f"{_wanted(need)} for {key}"
    if has is None:
        if other := labelled_instead(need, group, catalog):
            found = f"{other}: {labels[other]}"
            return _Difference(
                f"has no label {key} but has {found}, the job asks for {_wanted(need)}", f"select {found}", wanted
            )
        # Dropping the accelerator from a job would not make it run.
        remedy = "" if noun else f"stop selecting {key}"
        return _Difference(f"has no label {key}, the job asks for {_wanted(need)}", remedy, wanted)
    found = f"{noun} {has}" if noun else f"{key}: {has}"
    return _Difference(f"has {found}, the job asks for {_wanted(need)}", f"ask for {found}", wanted)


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


def _placed(at: Cursor, workload: Workload) -> Cursor:
    return workload.at if at is NOWHERE else at
