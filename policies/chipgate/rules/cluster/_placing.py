"""The judgement behind cluster-fit, which is loaded only where there is something to compare a workload with."""

from __future__ import annotations

import re

from msgspec.structs import replace

from chipgate.cluster.demand import Fit, fit_of
from chipgate.cluster.inventory import Inventory
from chipgate.cluster.planned import planned_machines
from chipgate.cluster.queues import queue_of
from chipgate.documents.node import NOWHERE, Node
from chipgate.rules._wording import listed
from chipgate.rules.cluster._closest import closest
from chipgate.rules.cluster._following import following
from chipgate.rules.cluster._room import too_few_nodes
from chipgate.rules.context import Context
from chipgate.rules.rule import Label, Outcomes, Problem, Undecided
from chipgate.subjects.labels import COMPUTE_CLASS
from chipgate.subjects.pool import Pool
from chipgate.subjects.workload import Workload

_FALLS_BACK = re.compile("ScaleUpAnyway")


def named_pools(workload: Workload, context: Context) -> tuple[list[Pool], bool] | None:
    """The classes or fleets to which it is bound, if all are in sight, and whether a distant link gave any."""
    pod = workload.pod
    if not workload.pools or (pod and COMPUTE_CLASS not in pod.selector and len(pod.terms) > 1):
        return None
    links = [context.link(reference.key) for reference in workload.pools]
    pools = [link.subject for link in links if link and isinstance(link.subject, Pool)]
    return (pools, any(link and link.distant for link in links)) if len(pools) == len(links) else None


def on_named_pools(workload: Workload, pools: list[Pool], distant: bool, context: Context) -> Outcomes:
    """A class or a fleet makes its nodes on demand, so only what it can offer counts."""
    machines = Inventory.of(machine for pool in pools for machine in planned_machines(pool, context.catalog))
    fit = fit_of(workload, machines, following(context), context.catalog)
    if not fit.possible:
        titles = listed(dict.fromkeys(pool.title for pool in pools))
        problem = _misfit(workload, fit, machines, f"nothing that {titles} offers", "choice", "add a choice that fits")
        falls_back = any(pool.mentions(_FALLS_BACK) for pool in pools)
        problem = _softened(problem, "it may fall back to other nodes" if falls_back else None)
        yield replace(problem, distant=distant)


def on_machines(workload: Workload, machines: Inventory, context: Context) -> Outcomes:
    fit = fit_of(workload, machines, following(context), context.catalog)
    if not fit.possible:
        problem: Problem | None = _misfit(workload, fit, machines, "no pool", "", "add a pool that fits")
    else:
        problem = too_few_nodes(workload, fit.possible, machines, context)
    if problem is None:
        if not fit.sure:
            yield _undecided(fit, machines, workload)
    elif maker := _maker_of_nodes(workload, machines, context):
        yield Undecided(f"no pool can hold it now, but {maker} may provide one", problem.at)
    else:
        yield _softened(problem, _doubt_about_pools(machines, context))


def _misfit(workload: Workload, fit: Fit, machines: Inventory, none: str, name: str, otherwise: str) -> Problem:
    if not machines.everyone:
        return Problem(f"{none} can hold this job: the cluster has no nodes", workload.at, help=otherwise)
    machine, differences = closest(fit.ways, machines)
    first, *others = differences
    title = f"the closest {name}" if name else f"the closest, {machine.title},"
    remedies = [difference.remedy for difference in differences]
    problem = Problem(
        f"{none} can hold this job: {title} {'; it '.join(difference.has for difference in differences)}",
        _placed(first.at, workload),
        help=f"{' and '.join(remedies)}, or {otherwise}" if all(remedies) else otherwise,
        related=tuple(Label(other.at, "this differs too") for other in others if other.at not in (first.at, NOWHERE)),
    )
    scheduler = workload.pod.scheduler.value if workload.pod else "default-scheduler"
    counts_its_own_way = scheduler != "default-scheduler" and all(each.of_resource for each in differences)
    return _softened(problem, "its scheduler may count resources in another way" if counts_its_own_way else None)


def _undecided(fit: Fit, machines: Inventory, workload: Workload) -> Undecided:
    candidate = fit.possible & -fit.possible
    ways = (way for way in fit.ways if all(need.match(machines)[1] & candidate for need in way))
    need = next(need for need in next(ways) if not need.match(machines)[0] & candidate)
    about = getattr(need, "resource", None) or getattr(need, "key", None) or "a placeholder"
    title = machines.first(candidate).title
    return Undecided(f"whether {title} can hold it depends on {about}, which is not known", _placed(need.at, workload))


def _maker_of_nodes(workload: Workload, machines: Inventory, context: Context) -> str | None:
    """What makes nodes for this workload as a matter of course, so that having none says nothing."""
    cluster = context.cluster
    if cluster.autopilot and not cluster.complete and workload.platform == "kubernetes":
        return "Autopilot"
    if (queue := queue_of(workload, following(context))) and queue.quotas.has_admission_checks:
        return f"an admission check of {queue.quotas.title}"
    if workload.pools:
        classes_listed = machines.whole and any(key.kind == "ComputeClass" for key in cluster.objects)
        if not classes_listed or any(each.key is None or _is_built_in(each.key.name) for each in workload.pools):
            return "its ComputeClass"
    return None


def _is_built_in(compute_class: str) -> bool:
    return compute_class[:1].isupper() or compute_class.startswith(("autopilot", "gke"))


def _doubt_about_pools(machines: Inventory, context: Context) -> str | None:
    cluster = context.cluster
    if cluster.complete:
        return None
    if cluster.autoprovisioning and machines is cluster.nodes:
        return "auto-provisioning may create a pool"
    return None if machines.whole and cluster.complete is None else "there may be other pools, or some scaled to zero"


def _softened(problem: Problem, doubt: str | None) -> Problem:
    return replace(problem, message=f"{problem.message} ({doubt})", severity="warning") if doubt else problem


def _placed(at: Node, workload: Workload) -> Node:
    return workload.at if at is NOWHERE else at
