from __future__ import annotations

from chipgate.documents.node import NOWHERE
from chipgate.fixes import Edit, Fix
from chipgate.rules._places import other_side, place
from chipgate.rules._tpu_plan import Plan, tpu_plan
from chipgate.rules._tpu_pods import names_own_peers, overrides_bounds
from chipgate.rules.context import Context
from chipgate.rules.rule import Example, Outcomes, Problem, rule
from chipgate.subjects.labels import KUEUE_TOPOLOGY, NODE_POOL
from chipgate.subjects.pod import Pod
from chipgate.subjects.workload import Workload

_HOST_NETWORK_DNS = "ClusterFirstWithHostNet"
_KUEUE_PLACEMENT = (KUEUE_TOPOLOGY, "kueue.x-k8s.io/podset-slice-required-topology")


def _examples() -> tuple[Example, Example]:
    from chipgate.rules._examples import job, tpu_spec

    spec = tpu_spec("tpu-v6e-slice", "4x4")
    return Example(job(spec, 4, indexed=False)), Example(job(spec, 4))


@rule(
    "tpu-multihost-setup",
    on=Workload,
    severity="warning",
    accelerator="tpu",
    quiet_after=("tpu-topology-divisible", "tpu-topology-valid", "tpu-shorthand"),
    examples=_examples,
)
def multihost_setup(workload: Workload, context: Context) -> Outcomes:
    """The pods of a multi-host slice must be able to find each other, and to have the slice to themselves.

    GKE derives each worker's number and its peers' names from an Indexed Job with a `subdomain`, for which a headless
    Service must exist. JobSet, LeaderWorkerSet and KubeRay arrange that themselves, and so do pods that set
    `TPU_WORKER_HOSTNAMES`. On the host's network, those names resolve only with `dnsPolicy: ClusterFirstWithHostNet`.

    The jobs of a JobSet with several slices can interleave over the node pools and wait for one another for ever. The
    annotation `alpha.jobset.sigs.k8s.io/exclusive-topology` prevents that. It is not needed with sub- or super-slicing,
    Kueue's required topologies, or pod affinity of your own.

    Source: https://docs.cloud.google.com/kubernetes-engine/docs/how-to/tpu-multislice
    """
    pod, layout = workload.pod, workload.layout
    if pod is None or not layout.gang:
        return
    plan = context.derive(tpu_plan)
    if plan is None or not plan.multi_host or plan.pod_chips.value is None or layout.pods.value != plan.hosts:
        return
    problems = [*_completions(workload, plan), *_exclusive_placement(workload, pod, plan)]
    if (naming := list(_names(workload, pod, plan))) and not names_own_peers(workload):
        problems += naming
    if problems and not overrides_bounds(workload):
        yield from problems


def _names(workload: Workload, pod: Pod, plan: Plan) -> Outcomes:
    layout = workload.layout
    if layout.indexed.value is False:
        yield Problem(
            f"{_spans(plan)}, but the Job is not Indexed, so its pods get no worker numbers",
            place(layout.indexed, workload),
            help="set completionMode: Indexed",
        )
    if layout.needs_subdomain and pod.subdomain.absent:
        yield Problem(
            f"{_spans(plan)}, but the pods have no subdomain, so they cannot look each other up",
            place(pod.subdomain, workload),
            help="set subdomain to the name of a headless Service (clusterIP: None) that selects these pods",
        )
    if (
        pod.host_network.value
        and not pod.dns_policy.unknown
        and pod.dns_policy.value not in (_HOST_NETWORK_DNS, "None")
    ):
        yield Problem(
            f"{_spans(plan)}, but on the host's network the pods cannot resolve each other's names",
            place(pod.dns_policy, workload),
            help=f"set dnsPolicy: {_HOST_NETWORK_DNS}",
            related=other_side(pod.host_network, "the host's network is chosen here"),
        )


def _completions(workload: Workload, plan: Plan) -> Outcomes:
    layout = workload.layout
    if not layout.counts_fillable or layout.indexed.value is False:
        return
    for count in layout.counts:
        if count.value.absent:
            field = count.value.at.key
            yield Problem(
                f"{_spans(plan)}, but {field} is not set, which an Indexed Job needs",
                count.value.at,
                help=f"set {field} to {plan.hosts}",
                fix=Fix(f"set {field} to {plan.hosts}", (Edit(count.value.at, plan.hosts),), safe=True),
            )


def _exclusive_placement(workload: Workload, pod: Pod, plan: Plan) -> Outcomes:
    layout = workload.layout
    if not layout.exclusive.absent or layout.exclusive.at is NOWHERE or (layout.slices.value or 1) < 2:
        return
    if workload.hardware.slice_topology.given or not pod.complete or pod.together_by or pod.apart_by:
        return
    if not any(key in pod.annotations for key in _KUEUE_PLACEMENT):
        yield Problem(
            f"{layout.slices.value} slices of {plan.hosts} hosts each, but nothing keeps each job on one slice",
            layout.exclusive.at,
            help=f"add the annotation {layout.exclusive.at.key}: {NODE_POOL}",
            related=other_side(layout.slices, "the number of slices"),
            fix=Fix("give each job a node pool of its own", (Edit(layout.exclusive.at, NODE_POOL),), safe=True),
        )


def _spans(plan: Plan) -> str:
    return f"{plan.title} spans {plan.hosts} hosts"
