from __future__ import annotations

from msgspec.structs import replace

from chipgate.documents.node import Value
from chipgate.rules._places import other_side, place
from chipgate.rules._requests import request_problems
from chipgate.rules._tpu_plan import Plan, tpu_plan
from chipgate.rules._tpu_pods import tpu_requests
from chipgate.rules._wording import counted, listed
from chipgate.rules.context import Context
from chipgate.rules.rule import Example, Label, Outcomes, Problem, Undecided, rule
from chipgate.subjects.hardware import Accelerated
from chipgate.subjects.pool import Pool
from chipgate.subjects.workload import TPU_RESOURCE, Workload


def _examples() -> tuple[Example, Example]:
    from chipgate.rules._examples import job, tpu_spec

    return Example(job(tpu_spec("tpu-v6e-slice", "2x2", 2))), Example(job(tpu_spec("tpu-v6e-slice", "2x2", 4)))


@rule(
    "tpu-chips-per-pod",
    on=(Workload, Pool),
    accelerator="tpu",
    quiet_after=("tpu-topology-divisible", "tpu-shorthand"),
    examples=_examples,
)
def chips_per_pod(subject: Accelerated, context: Context) -> Outcomes:
    """A pod must ask for all the chips of one host, no more and no fewer.

    TPU hosts are not shared, and a pod does not span hosts. A host has 4 chips, except that `1x1` and `1x1x1` have one
    and a v5e or v6e `2x4` is either one host of 8 or two of 4. The `count` of a ComputeClass is the same number;
    one that gives the whole slice's chips gets a warning.

    Requests are summed over the pod: on tpu7x two containers may take 2 chips each. On older TPUs GKE documents one TPU
    container per pod, so more get a warning. As with every extended resource, the limit must be written, and a request
    must equal it.

    Source: https://docs.cloud.google.com/kubernetes-engine/docs/how-to/tpus
    """
    plan = context.derive(tpu_plan)
    if plan is None:
        return
    if not isinstance(subject, Workload):
        yield from _count_per_machine(subject, plan)
        return
    yield from request_problems(subject, TPU_RESOURCE, "TPU chip")
    chips = plan.pod_chips.value
    if subject.tpus.unknown and subject.tpus.given:
        yield Undecided("the number of chips is not known", subject.tpus.at)
    elif chips is not None and chips == plan.per_host:
        yield from _too_many_containers(subject, plan)
    elif chips is not None and _host_is_known(plan) and not _may_be_a_share(subject, plan, chips):
        yield _not_a_host(subject, plan, plan.pod_chips, f"the pod asks for {counted(chips, 'chip')}")


def _host_is_known(plan: Plan) -> bool:
    """False where the shape does not exist, or the machine type does not suit it: tpu-topology-valid says so."""
    return bool(plan.host_sizes) and (plan.machine is None or plan.per_host is not None)


def _may_be_a_share(workload: Workload, plan: Plan, chips: int) -> bool:
    """A patch may show only one of the containers that share a host."""
    shares = max(generation.facts.containers_per_pod for generation in plan.candidates)
    return workload.pod is not None and not workload.pod.complete and chips * shares in plan.host_sizes


def _count_per_machine(pool: Accelerated, plan: Plan) -> Outcomes:
    count = pool.hardware.chips_per_machine
    sizes = (plan.per_host,) if plan.machine else plan.host_sizes
    if count.value is None or count.value in sizes or not _host_is_known(plan):
        return
    problem = _not_a_host(pool, plan, count, f"the count per machine is {count.value}")
    yield replace(problem, severity="warning") if plan.shape and count.value == plan.shape.chips else problem


def _not_a_host(subject: Accelerated, plan: Plan, count: Value[int], found: str) -> Problem:
    sizes = listed((plan.per_host,) if plan.per_host else plan.host_sizes)
    if plan.per_host and plan.machine_chips.value and plan.machine_chips.at is not count.at:
        host, related = "the chosen machine", other_side(plan.machine_chips, f"{sizes} per host")
    elif plan.shape:
        host, related = f"a host of {plan.title}", other_side(plan.pool_text, "the slice is chosen here")
    else:
        host, related = f"a {plan.generation.name if plan.generation else 'TPU'} host", ()
    return Problem(
        f"{found}, but {host} has {sizes}",
        place(count, subject),
        help=f"set it to {sizes}; the topology and the number of hosts set the size of the slice",
        related=related,
    )


def _too_many_containers(workload: Workload, plan: Plan) -> Outcomes:
    if plan.generation is None or len(workload.containers) <= plan.generation.facts.containers_per_pod:
        return
    most, requests = plan.generation.facts.containers_per_pod, tpu_requests(workload)
    if len(requests) > most:
        yield Problem(
            f"{len(requests)} containers ask for chips, but GKE supports {most} in a {plan.generation.name} pod",
            requests[most].at,
            help=f"give all {plan.per_host} chips to one container",
            related=(Label(requests[0].at, "the first request"),),
            severity="warning",
        )
