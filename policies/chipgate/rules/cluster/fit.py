from __future__ import annotations

from chipgate.rules.context import Context
from chipgate.rules.rule import Example, Outcomes, Undecided, rule
from chipgate.subjects.workload import Workload

# A job that is wrong by itself fits nowhere either.
ALREADY_WRONG = (
    *("tpu-topology-divisible", "tpu-topology-valid", "tpu-accelerator-valid", "tpu-chips-per-pod", "tpu-host-count"),
    *("tpu-slicing", "gpu-request", "gpu-machine", "gpu-memory"),
)


def _examples() -> tuple[Example, Example]:
    from chipgate.rules._examples import job, tpu_spec
    from chipgate.rules.cluster._examples import v6e_node

    nodes = v6e_node("2x2")
    return (
        Example(job(tpu_spec("tpu-v6e-slice", "4x4"), 4), cluster=nodes),
        Example(job(tpu_spec("tpu-v6e-slice", "2x2")), cluster=nodes),
    )


@rule("cluster-fit", on=Workload, quiet_after=ALREADY_WRONG, examples=_examples)
def fit(workload: Workload, context: Context) -> Outcomes:
    """Some pool of the target cluster must be able to hold the workload.

    A pod that fits no node stays Pending. This rule asks what the scheduler asks: node selectors, required node
    affinity, taints, and every requested resource. It also counts the nodes for a slice's hosts and for the number of
    slices. It compares with whole nodes, not with the room that is free today, and names the closest pool.

    GKE taints accelerator nodes and adds the toleration only to pods that request the accelerator, so a pod that just
    selects such nodes needs its own. A queued job gets its flavor's labels and tolerations. A workload that names a
    ComputeClass or a dstack fleet is compared with what that can offer, also where it is only among the inputs.

    Files given to `--cluster` count as all the pools there are, so a misfit is an error. It is a warning with
    auto-provisioning, and against a live cluster, which does not show pools scaled to zero, unless the policy says
    `cluster: {complete: true}`. On Autopilot it is unchecked. A DaemonSet that fits nowhere passes. With no facts
    about the cluster, the rule says nothing.

    Source: https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/
    """
    cluster = context.cluster
    if not (workload.pools or cluster.nodes or cluster.fleets or cluster.unavailable) or workload.layout.per_node:
        return ()
    return _judged(workload, context)


def _judged(workload: Workload, context: Context) -> Outcomes:
    from chipgate.cluster.demand import machines_for
    from chipgate.rules.cluster import _placing

    cluster = context.cluster
    named = _placing.named_pools(workload, context)
    machines = machines_for(workload, cluster)
    if cluster.unavailable and workload.platform == "kubernetes":
        return [Undecided(f"the cluster's pools are not known: {cluster.unavailable}", workload.at)]
    if workload.pod and not workload.pod.complete:
        reason = "part of the pod is out of sight, so where it fits is not known"
        return [Undecided(reason, workload.pod.at)] if machines else ()
    if named:
        return _placing.on_named_pools(workload, *named, context)
    return _placing.on_machines(workload, machines, context) if machines else ()
