"""Whether the nodes that can hold one pod of a gang are enough for all of it."""

from __future__ import annotations

from chipgate.cluster.inventory import Inventory
from chipgate.rules._places import place
from chipgate.rules._tpu_plan import tpu_plan
from chipgate.rules._wording import counted
from chipgate.rules.context import Context
from chipgate.rules.rule import Label, Problem
from chipgate.subjects.workload import GPU_RESOURCE, TPU_RESOURCE, Workload


def too_few_nodes(workload: Workload, holders: int, machines: Inventory, context: Context) -> Problem | None:
    layout = workload.layout
    plan = context.derive(tpu_plan) if layout.gang and workload.may_use_tpu else None
    multi_host = plan is not None and plan.multi_host
    # The pods of a Job that is not Indexed share a queue of work, and can take turns.
    if not layout.gang or (layout.indexed.value is False and not multi_host):
        return None
    pods, slices = layout.pods.value or (plan.hosts if plan and workload.pod is None else None), layout.slices.value
    if not pods or slices == 0 or pods * (slices or 1) <= 1:
        return None
    room = _room(workload, holders, machines)
    if room is None or room >= pods * (slices or 1):
        return None
    offer = f"the pools that fit, such as {machines.first(holders).title}, have room for {counted(room, 'pod')}"
    if room < pods:
        needs_all = multi_host or workload.pod is None
        return Problem(
            f"{'one slice' if plan else 'the job'} is {pods} pods, but {offer}",
            place(layout.pods, workload),
            help=f"add nodes for {counted(pods - room, 'more pod')}",
            severity=None if needs_all else "warning",
        )
    needs_all = workload.pod is None or (multi_host and layout.indexed.given)
    noun = "slice" if plan else "group"
    return Problem(
        f"{slices} {noun}s of {counted(pods, 'pod')} are {pods * (slices or 1)} pods, but {offer}",
        place(layout.slices, workload),
        help=f"ask for at most {counted(room // pods, noun)}, or add pools",
        related=(Label(layout.pods.at, f"pods in each {noun}"),) if layout.pods.written else (),
        severity=None if needs_all else "warning",
    )


def _room(workload: Workload, holders: int, machines: Inventory) -> int | None:
    """The most pods that the accelerators of these machines allow, if that is known."""
    resource, each = (TPU_RESOURCE, workload.tpus) if workload.tpus.given else (GPU_RESOURCE, workload.gpus)
    column, counts = machines.column("resource", resource), machines.column("own", "count")
    if holders & counts.having(None):
        return None
    if each.absent and workload.pod is None:
        return sum(count * alike.bit_count() for count, alike in counts.among(holders))
    if not each.value or each.value < 0 or holders & ~column.everyone:
        return None
    return sum(
        int(amount // each.value) * count * alike.bit_count()
        for amount, equipped in column.among(holders)
        for count, alike in counts.among(equipped)
    )
