"""Volcano: a Job's tasks start as one gang, in a Queue whose `capability` is its ceiling."""

from collections.abc import Iterator

from msgspec.structs import replace

from chipgate.fields.cursor import ABSENT
from chipgate.readers.kubernetes.counting import running, times, total
from chipgate.readers.kubernetes.kind import Kind, Pods, Watch
from chipgate.readers.kubernetes.lifecycle import Lifecycle, When
from chipgate.readers.kubernetes.owner import Owner
from chipgate.readers.kubernetes.pods import reference
from chipgate.subjects.queue import CappedQueue
from chipgate.subjects.subject import Key
from chipgate.subjects.workload import Count, Layout, Workload

_QUEUE = "VolcanoQueue"  # other schedulers have a kind Queue too


def _job(owner: Owner) -> Iterator[Workload]:
    spec, owner = owner.spec, replace(owner, queue=None)  # Kueue does not manage this kind
    tasks = []
    for task in spec["tasks"].elements():
        if template := owner.role(task["template"]):
            counted = task.as_fragment() if template.pod.at.document.partial else task
            tasks.append((task, template, counted["replicas"].integer(0)))
    shares = [times(template.devices, replicas) for _, template, replicas in tasks if not template.devices.absent]
    pooled = total(shares) if shares else ABSENT
    queue, scheduler = reference(_QUEUE, spec["queue"].text("default")), spec["schedulerName"].name("volcano")
    for task, template, replicas in tasks:
        # Several tasks may be the roles of one slice, or a slice each.
        layout = Layout(
            pods=running(replicas) if len(shares) == 1 and not template.devices.absent else ABSENT,
            slices=replicas.at.derived(1),
            replicas=replicas,
            several_slices=True,
            gang=True,
            fewest=task["minAvailable"].integer(),
            quorum=spec["minAvailable"].integer(),
            counts=(Count(replicas),),
            pooled=pooled,
        )
        pod = template.pod if template.pod.scheduler.at.present else replace(template.pod, scheduler=scheduler)
        workload = owner.workload(replace(template, pod=pod), layout, task["name"].text().value or "")
        yield replace(workload, scheduler_queue=queue)


def _queue(owner: Owner) -> Iterator[CappedQueue]:
    capability = {name: amount.quantity() for name, amount in owner.spec["capability"].entries().items()}
    yield CappedQueue(
        kind=owner.kind, name=owner.name, at=owner.at, provides=(Key(_QUEUE, owner.name),), capability=capability
    )


KINDS = (
    Kind(
        "batch.volcano.sh",
        "Job",
        "jobs",
        _job,
        pods=(Pods("spec.tasks[].template"),),
        lifecycle=Lifecycle(
            finished=(When("status.state.phase", ("Completed", "Failed", "Terminated", "Aborted")),),
            rollout="spec.tasks",
        ),
        versions=("v1alpha1",),
        webhook="volcano",
    ),
    Kind(
        "scheduling.volcano.sh",
        "Queue",
        "queues",
        _queue,
        versions=("v1beta1",),
        namespaced=False,
        admitted=False,
        watch=Watch(optional=True),
        markers=("scheduling.volcano.sh",),
    ),
)
