from __future__ import annotations

from chipgate.analysis.launchable import allowed_by, candidates
from chipgate.analysis.pool_refusals import refusals
from chipgate.rules.context import Context
from chipgate.rules.examples.karpenter import having, node_pool
from chipgate.rules.examples.manifests import pod, pod_spec
from chipgate.rules.fitting import ALREADY_WRONG, fit_on
from chipgate.rules.rule import Example, Outcomes, Problem, rule
from chipgate.scheduling.demand import inventory_for
from chipgate.scheduling.needs import ResourceNeed
from chipgate.scheduling.scale_up import Launchable, selected_pool, unforeseen
from chipgate.subjects.provisioner import ANY_OVERLAY, POOL_LABEL, Provisioner
from chipgate.subjects.workload import Workload


def _examples() -> tuple[Example, Example]:
    product = {"nvidia.com/gpu.product": "NVIDIA-A10G"}
    text = pod(pod_spec(product, {"nvidia.com/gpu": 1}))
    return (
        Example(text, cluster=node_pool(having("family", "g5"))),
        Example(text, cluster=node_pool(having("family", "g5"), labels=product)),
    )


@rule(
    "cluster-scale-up",
    on=(Workload, Provisioner),
    severity="warning",
    about="pools",
    quiet_after=ALREADY_WRONG,
    examples=_examples,
)
def scale_up(subject: Workload | Provisioner, context: Context) -> Outcomes:
    """Karpenter launches a node only for labels and resources that it knows the node will have.

    A label such as `nvidia.com/gpu.product`, or a resource such as `nvidia.com/mig-1g.10gb`, appears once the vendor's
    software runs on the node. A pod that needs one can use a node that is already there, but causes no new one, unless
    the NodePool declares the label or a NodeOverlay the resource.

    On AWS, Karpenter also counts a machine with part of a GPU, such as a `g6f`, as having none. A pool that asks for
    such machines needs a NodeOverlay too.

    Source: https://karpenter.sh/docs/concepts/nodeoverlays/
    """
    return _of_workload(subject, context) if isinstance(subject, Workload) else _of_pool(subject, context)


def _of_workload(workload: Workload, context: Context) -> Outcomes:
    cluster, pod = context.cluster, workload.pod
    if pod is None or not (cluster.nodes or POOL_LABEL in pod.selector):
        return
    if not pod.complete or workload.layout.per_node or workload.dispatched or cluster.unavailable:
        return
    machines, sees_overlays = inventory_for(workload, cluster), "NodeOverlay" not in cluster.unread
    if machines is None and (key := selected_pool(workload, context.link)):
        machines = context.summary(key, Launchable(context.catalog))
        sees_overlays = not context.summary(ANY_OVERLAY, bool)
    if machines is None or not machines.column("label", POOL_LABEL).everyone:
        return
    fit = fit_on(workload, machines, context)
    if not (found := unforeseen(workload, fit, context.link, context.catalog)):
        return
    pool, need = found
    outcome = "so no node is launched for this job, and it can only use one that is already there"
    if not isinstance(need, ResourceNeed):
        message = f"NodePool {pool} does not declare the label {need.key}, {outcome}"
        yield Problem(message, need.at, help="add it to the pool's spec.template.metadata.labels")
    elif sees_overlays:
        message = f"NodePool {pool} does not know that its machines offer {need.resource}, {outcome}"
        yield Problem(message, need.at, help=f"add a NodeOverlay with {need.resource} in its capacity")


def _of_pool(pool: Provisioner, context: Context) -> Outcomes:
    provider = context.catalog.provisioners.get(pool.provider or "")
    if provider is None or provider.fractions_count or pool.replicas.given or refusals(pool, context.catalog):
        return
    found = candidates(pool.provider, allowed_by(pool.constraints), context.catalog)
    whole = {label for each in found if not (each.machine and each.machine.fraction) for label in each.labels.items()}
    lists = [(each, each.allowed.only) for each in pool.constraints if each.allowed and each.allowed.only]
    for candidate in found:
        if not (candidate.machine and candidate.machine.fraction):
            continue
        for constraint, values in lists:
            key = constraint.key.value or ""
            value = candidate.labels.get(key)
            # Its author means these machines, and does not merely leave them in.
            if value in values and (key, value) not in whole and candidate.machine.name.startswith(value):
                is_unseen = context.admission and (not context.cluster.nodes or "NodeOverlay" in context.cluster.unread)
                if not (is_unseen or context.summary(ANY_OVERLAY, bool)):
                    yield Problem(
                        f"Karpenter counts the part of a GPU in a {value} as 0 GPUs, so it launches none for a GPU pod",
                        constraint.at,
                        help="add a NodeOverlay that gives these machines a capacity of one GPU",
                    )
                return
