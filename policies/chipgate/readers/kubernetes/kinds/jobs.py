"""Jobs, and the kinds that hold Job templates. One Job is one slice."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from chipgate.documents.node import Node, Value
from chipgate.readers.kubernetes.containers import hides_keys
from chipgate.readers.kubernetes.counting import running, times
from chipgate.readers.kubernetes.owner import Kind, Owner, queue_of
from chipgate.readers.kubernetes.pods import read_template
from chipgate.readers.kubernetes.shorthand import expand
from chipgate.subjects.workload import Count, Layout, Workload

_EXCLUSIVE_TOPOLOGY = "alpha.jobset.sigs.k8s.io/exclusive-topology"


def _job(owner: Owner) -> Iterator[Workload]:
    yield from _read_job(owner, owner.at, owner.at.derived(1), "NonIndexed", needs_subdomain=True)


def _cron_job(owner: Owner) -> Iterator[Workload]:
    job = owner.spec["jobTemplate"]
    owner = replace(owner, queue=queue_of(job["metadata"], owner.namespace) or owner.queue)
    yield from _read_job(owner, job, job.derived(1), "NonIndexed", needs_subdomain=True)


def _job_set(owner: Owner) -> Iterator[Workload]:
    replicated_jobs = owner.spec["replicatedJobs"].elements()
    own_dns = owner.spec["network"]["enableDNSHostnames"].boolean(True).value is False
    shared = _exclusive(owner.at)
    for replicated in replicated_jobs:
        job = replicated["template"]
        own = _exclusive(job)
        # On the JobSet it would bind every job, a head without TPUs too, so with several it belongs on each.
        exclusive = shared if not shared.absent or (own.absent and len(replicated_jobs) == 1) else own
        yield from _read_job(
            owner,
            job,
            replicated["replicas"].integer(1),
            "Indexed",
            group=replicated["name"].text().value or "",
            counts_fillable=True,
            needs_subdomain=own_dns,
            exclusive=own if own.given else exclusive,
        )


def _read_job(
    owner: Owner, job: Node, slices: Value[int], completion_mode: str, group: str = "", **layout: Any
) -> Iterator[Workload]:
    job, shorthand = expand(job, owner.namespace, owner.catalog)
    template = read_template(job["spec"]["template"], owner.namespace, wanted=shorthand is not None)
    if template is None:
        return
    # A fragment's counts may be elsewhere too.
    spec = (job.as_fragment() if template.pod.at.document.partial else job)["spec"]
    parallelism = spec["parallelism"].integer(1)
    completions = spec["completions"].integer(1 if parallelism.state == "defaulted" else None)
    pods = _at_once(parallelism, completions)
    counted = Layout(
        pods=running(pods),
        slices=slices,
        replicas=times(pods, slices),
        gang=True,
        counts=(Count(parallelism), Count(completions)),
        pooled=times(times(template.devices, pods), slices),
        indexed=spec["completionMode"].name(completion_mode).map(lambda mode: mode == "Indexed"),
        **layout,
    )
    yield owner.workload(template, counted, group, shorthand)


def _at_once(parallelism: Value[int], completions: Value[int]) -> Value[int]:
    """The Job controller never runs more pods than there are completions."""
    if parallelism.value is None or not completions.given:
        return parallelism
    return completions if completions.value is None or completions.value < parallelism.value else parallelism


def _exclusive(holder: Node) -> Value[str]:
    annotations = holder["metadata"]["annotations"]
    exclusive = annotations[_EXCLUSIVE_TOPOLOGY].text()
    return exclusive.at.unknown() if exclusive.absent and hides_keys(annotations) else exclusive


KINDS = (
    Kind("batch", "Job", "jobs", _job),
    Kind("batch", "CronJob", "cronjobs", _cron_job),
    Kind("jobset.x-k8s.io", "JobSet", "jobsets", _job_set),
)
