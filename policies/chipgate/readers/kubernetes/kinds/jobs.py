"""Jobs, and the kinds that hold Job templates. One Job is one slice."""

from collections.abc import Iterator

from msgspec.structs import replace

from chipgate.documents.node import ABSENT, Node, Value
from chipgate.readers.kubernetes.containers import hides_keys
from chipgate.readers.kubernetes.counting import running, times
from chipgate.readers.kubernetes.owner import Kind, Owner, queue_of
from chipgate.readers.kubernetes.pods import read_template
from chipgate.readers.kubernetes.shorthand import annotation_of, expand
from chipgate.subjects.workload import Count, Layout, Workload

_EXCLUSIVE_TOPOLOGY = "alpha.jobset.sigs.k8s.io/exclusive-topology"


def _job(owner: Owner) -> Iterator[Workload]:
    yield from _read_job(owner, owner.at, _alone(owner.at), "NonIndexed")


def _cron_job(owner: Owner) -> Iterator[Workload]:
    job = owner.spec["jobTemplate"]
    owner = replace(owner, queue=queue_of(job["metadata"], owner.namespace) or owner.queue)
    yield from _read_job(owner, job, _alone(job), "NonIndexed")


def _job_set(owner: Owner) -> Iterator[Workload]:
    spec = owner.spec
    replicated_jobs = spec["replicatedJobs"].elements()
    own_dns = "network" in spec.possible_keys and spec["network"]["enableDNSHostnames"].boolean().value is False
    shared = _exclusive(owner.at)
    for replicated in replicated_jobs:
        job = replicated["template"]
        exclusive = shared
        if shared.absent or "metadata" in job.possible_keys:
            own = _exclusive(job)
            # On the JobSet it would bind every job, a head without TPUs too, so with several it belongs on each.
            if own.given or (shared.absent and (own.unknown or len(replicated_jobs) > 1)):
                exclusive = own
        group, slices = replicated["name"].text().value or "", replicated["replicas"].integer(1)
        setting = Layout(slices=slices, gang=True, counts_fillable=True, needs_subdomain=own_dns, exclusive=exclusive)
        yield from _read_job(owner, job, setting, "Indexed", group)


def _read_job(owner: Owner, job: Node, setting: Layout, default_mode: str, group: str = "") -> Iterator[Workload]:
    """`setting` is the part of the layout that the object around the Job decides."""
    spec, shorthand = job["spec"], None
    template_at = spec["template"]
    if name := annotation_of(job, template_at):
        job, shorthand = expand(job, name, owner.namespace, owner.catalog)
        spec, template_at = job["spec"], job["spec"]["template"]
    template = read_template(template_at, owner.namespace, wanted=shorthand is not None)
    if template is None:
        return
    if template.pod.at.document.partial:  # a fragment's counts may be elsewhere too
        spec = spec.as_fragment()
    parallelism = spec["parallelism"].integer(1)
    completions = spec["completions"].integer(1 if parallelism.state == "defaulted" else None)
    pods = _at_once(parallelism, completions)
    replicas, mode = times(pods, setting.slices), spec["completionMode"].name(default_mode)
    layout = replace(
        setting,
        pods=ABSENT if replicas.value == 0 else running(pods),
        replicas=replicas,
        counts=(Count(parallelism), Count(completions)),
        pooled=times(template.devices, replicas),
        indexed=Value(None if mode.value is None else mode.value == "Indexed", mode.state, mode.at),
    )
    yield owner.workload(template, layout, group, shorthand)


def _alone(job: Node) -> Layout:
    return Layout(slices=job.derived(1), gang=True, needs_subdomain=True)


def _at_once(parallelism: Value[int], completions: Value[int]) -> Value[int]:
    """The Job controller never runs more pods than there are completions."""
    if parallelism.value is None or parallelism.value == completions.value or not completions.given:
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
