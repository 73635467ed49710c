from __future__ import annotations

from msgspec.structs import replace

from chipgate.rules._sharding import sharding, sharding_outcomes
from chipgate.rules._tpu_plan import Plan, tpu_plan
from chipgate.rules.context import Context
from chipgate.rules.rule import Example, Outcomes, rule
from chipgate.subjects.workload import TPU_RESOURCE, Workload


def _examples() -> tuple[Example, Example]:
    from chipgate.rules._examples import deployment, tpu_spec

    def serving(label: str) -> Example:
        command = ["vllm", "serve", "example/chat-8b", "--tensor-parallel-size=8"]
        return Example(deployment(tpu_spec(label, "2x2x1", command=command)))

    return serving("tpu-v5p-slice"), serving("tpu7x")


@rule(
    "tpu-parallelism",
    on=Workload,
    accelerator="tpu",
    quiet_after=("tpu-topology-divisible", "tpu-chips-per-pod", "tpu-host-count"),
    examples=_examples,
)
def parallelism(workload: Workload, context: Context) -> Outcomes:
    """A model server cannot shard over more TPU devices than its pod, or its group, has.

    vLLM and SGLang exit while building their mesh when the product of their parallel sizes exceeds the devices. A chip
    is one device, except on tpu7x, where it is two. The number in a name such as `v5p-8` counts cores: that TPU has 4
    chips, and so 4 devices.

    It is a warning where the command may not be the one that runs. Where no TPU is named, a chip counts as two devices.

    Source: https://docs.cloud.google.com/compute/docs/tpus/tpu-machines
    """
    if not any(map(sharding, workload.containers)):
        return
    plan = context.derive(tpu_plan)
    if plan is not None and plan.candidates:
        per_chip = max(generation.facts.devices_per_chip for generation in plan.candidates)
        yield from sharding_outcomes(_with_slice(workload, plan), TPU_RESOURCE, "TPU device", per_chip)


def _with_slice(workload: Workload, plan: Plan) -> Workload:
    """The workload with the chips that only its slice tells: those of a task's host, and those of all the hosts."""
    if plan.per_host is None or plan.hosts is None:
        return workload
    at, layout = plan.shape_text.at, workload.layout
    chips = plan.per_host * plan.hosts
    if not workload.tpus.given and workload.pod is None:
        workload = replace(workload, tpus=at.derived(plan.per_host))
    if plan.multi_host and (layout.pooled.value or 0) < chips:
        workload = replace(workload, layout=replace(layout, pooled=at.derived(chips)))
    return workload
