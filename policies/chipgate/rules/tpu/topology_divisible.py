from __future__ import annotations

from chipgate.documents.node import ABSENT, Value
from chipgate.rules._places import other_side, place
from chipgate.rules._tpu_plan import Plan, tpu_plan
from chipgate.rules._wording import counted, listed
from chipgate.rules.context import Context
from chipgate.rules.rule import Example, Outcomes, Problem, Undecided, rule
from chipgate.rules.tpu._shapes import offer_shapes
from chipgate.subjects.hardware import Accelerated
from chipgate.subjects.pool import Pool
from chipgate.subjects.workload import Workload
from chipgate.values.topology import Topology


def _examples() -> tuple[Example, Example]:
    from chipgate.rules._examples import job, tpu_spec

    return Example(job(tpu_spec("tpu7x", "2x3x3"), 4)), Example(job(tpu_spec("tpu7x", "2x2x4"), 4))


@rule("tpu-topology-divisible", on=(Workload, Pool), accelerator="tpu", examples=_examples)
def topology_divisible(subject: Accelerated, context: Context) -> Outcomes:
    """A topology's chips must divide evenly among its machines.

    A slice is made of whole machines, so the product of the dimensions must be a multiple of the chips in one machine,
    and of the chips that one pod asks for. `2x3x3` is 18 chips, which machines of 4 cannot hold.

    Where neither a machine type nor a request is written, the generation's multi-host machine is assumed. On a TPU that
    the catalog lacks this is only a warning.

    Source: https://docs.cloud.google.com/kubernetes-engine/docs/concepts/plan-tpus
    """
    plan = context.derive(tpu_plan)
    if plan is None:
        return
    for text, shape in ((plan.pool_text, plan.pool_shape), (plan.shape_text, plan.shape)):
        if shape and (problem := _remainder(subject, plan, text, shape)):
            yield problem
            return
    if plan.shape_text.unknown:
        yield Undecided("the topology is not known", place(plan.shape_text, subject))


def _remainder(subject: Accelerated, plan: Plan, text: Value[str], shape: Topology) -> Problem | None:
    for divisor, holder in ((plan.machine_chips, "machine"), (plan.pod_chips, "pod")):
        if divisor.value and shape.chips % divisor.value:
            return _problem(subject, plan, text, shape, divisor.value, divisor, holder)
    if plan.host_sizes or plan.machine_chips.value or plan.pod_chips.value or plan.generation is None:
        return None
    usual = next((machine.chips for machine in plan.generation.machines if machine.joins), None)
    if usual and shape.chips % usual:
        return _problem(subject, plan, text, shape, usual, ABSENT, "machine")
    return None


def _problem(
    subject: Accelerated, plan: Plan, text: Value[str], shape: Topology, each: int, source: Value[int], holder: str
) -> Problem:
    if holder == "pod" and plan.host_sizes:
        help = f"ask for {listed((plan.per_host,) if plan.per_host else plan.host_sizes)} per pod: a whole host's chips"
    else:
        help = offer_shapes(plan, shape)
    return Problem(
        f"topology {shape} is {counted(shape.chips, 'chip')}, which is not a multiple of {each} chips per {holder}",
        place(text, subject),
        help=help,
        label=f"{shape.chips} / {each} leaves {shape.chips % each}",
        related=other_side(source, f"{each} chips per {holder}"),
        severity=None if plan.candidates else "warning",
    )
