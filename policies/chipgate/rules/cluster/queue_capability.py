from __future__ import annotations

from collections.abc import Sequence

from chipgate.fields.cursor import Cursor
from chipgate.rules.context import Context
from chipgate.rules.examples.manifests import gpu_spec, manifest
from chipgate.rules.fitting import ALREADY_WRONG
from chipgate.rules.messages import counted
from chipgate.rules.rule import Example, Label, Outcomes, Problem, Undecided, rule
from chipgate.subjects.queue import CappedQueue
from chipgate.subjects.workload import Workload, groups_of
from chipgate.values.quantity import Quantity, amount_of


def _examples() -> tuple[Example, Example]:
    task = {"name": "worker", "replicas": 4, "template": {"spec": gpu_spec("nvidia-l4")}}
    text = manifest("batch.volcano.sh/v1alpha1", "Job", "train", {"queue": "research", "tasks": [task]})

    def example(gpus: int) -> Example:
        queue = manifest("scheduling.volcano.sh/v1beta1", "Queue", "research", {"capability": {"nvidia.com/gpu": gpus}})
        return Example(text, cluster=queue)

    return example(2), example(4)


@rule(
    "cluster-queue-capability",
    on=Workload,
    severity="warning",
    about="scheduler-queue",
    quiet_after=ALREADY_WRONG,
    examples=_examples,
)
def queue_capability(workload: Workload, context: Context) -> Outcomes:
    """The pods that a Volcano job needs to start must fit within its queue's `capability`.

    Volcano starts a job once `minAvailable` of its pods can run, by default all of them. If even the smallest such set
    asks for more of a resource than the queue may ever hold, the job stays Pending. A resource that the queue does not
    list is unlimited. This is a warning, because the ceiling holds only where a scheduler plugin such as `proportion`
    or `capacity` enforces it. Queues come from the inputs or from the cluster.

    Source: https://volcano.sh/en/docs/queue/
    """
    named, groups = workload.scheduler_queue, groups_of(workload)
    if named is None or not groups.led_by(workload):
        return
    link = context.link(named.key)
    if link is None or not isinstance(queue := link.subject, CappedQueue):
        if context.cluster.nodes or context.cluster.unavailable:
            yield Undecided("its Volcano queue is not among the files or the cluster's objects", named.at)
        return
    if link.distant and not named.at.present:  # any folder may have a queue called default
        return
    counts = (count for each in groups.all for count in (each.layout.replicas, each.layout.fewest, each.layout.quorum))
    if queue.capability and (hidden := next((count for count in counts if count.unknown), None)):
        yield Undecided("the number of pods is not known, so neither is what they need of the queue", hidden.at)
        return
    asked: dict[str, Cursor] = {}
    for group in groups.all:
        for resource, amount in group.pod.requests.items() if group.pod else ():
            if resource in queue.capability and amount.unknown:
                yield Undecided(f"the request for {resource} is not known", amount.at)
            elif resource in queue.capability:
                asked.setdefault(resource, amount.at)
    for resource, at in asked.items():
        ceiling, (pods, needed) = queue.capability[resource].value, _least(groups.all, resource)
        # Volcano reads a capability of 0 CPU or memory as none.
        if ceiling is not None and needed > ceiling and (ceiling > 0 or "/" in resource):
            least = amount_of(resource, needed, needed=True)
            yield Problem(
                f"the job needs at least {least} for the {counted(pods, 'pod')} that it starts "
                f"with, but the capability of {queue.title} is {amount_of(resource, ceiling)}, so it stays Pending",
                at,
                help=f"raise the capability to {least}, or lower minAvailable or the requests",
                related=(Label(named.at, "the queue is chosen here"),) if named.at.present else (),
                distant=link.distant,
            )


def _least(tasks: Sequence[Workload], resource: str) -> tuple[int, Quantity]:
    """How many pods must start together, and the least that they take. Priorities may choose larger ones."""
    rows = []
    for task in tasks:
        amount = task.pod.requests.get(resource) if task.pod else None
        replicas, fewest = max(task.layout.replicas.value or 0, 0), task.layout.fewest.value
        rows.append(((amount and amount.value) or 0, replicas if fewest is None else min(fewest, replicas), replicas))
    own_minimums = sum(fewest for _, fewest, _ in rows)
    pods = min(tasks[0].layout.quorum.value or own_minimums, sum(replicas for _, _, replicas in rows))
    if pods < own_minimums:  # the tasks' own minimums then do not hold
        rows, own_minimums = [(each, 0, replicas) for each, _, replicas in rows], 0
    needed, left = sum(each * fewest for each, fewest, _ in rows), pods - own_minimums
    for each, fewest, replicas in sorted(rows):
        taken = min(left, replicas - fewest)
        needed, left = needed + each * taken, left - taken
    return pods, needed
