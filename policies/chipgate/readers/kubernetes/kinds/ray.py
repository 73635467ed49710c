"""KubeRay: `numOfHosts` pods make a slice, and `replicas` counts slices."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from chipgate.fields.cursor import UNKNOWN, Cursor, Value
from chipgate.readers import ray_actors, ray_serve
from chipgate.readers.kubernetes.counting import running, times
from chipgate.readers.kubernetes.kind import Kind, Pods
from chipgate.readers.kubernetes.lifecycle import Lifecycle, When, switch
from chipgate.readers.kubernetes.owner import Owner
from chipgate.readers.kubernetes.pods import read_template
from chipgate.subjects.subject import Traits
from chipgate.subjects.workload import Count, Layout, Workload

_NO_MAXIMUM = 2**31 - 1  # the API server writes this into a group that has none
_TRAITS = Traits(joins_command=True)


def _cluster(owner: Owner, route: tuple[str, ...]) -> Iterator[Workload]:
    cluster, job = owner.at.follow(route), owner.at.follow(route[:-1] or route)
    mounted = (Value("/dev/shm", "defaulted", cluster),)  # KubeRay mounts it for the object store
    # Ray places work on any pod of the cluster, which also autoscales, so what a server can reach is unknown.
    read = partial(read_template, namespace=owner.namespace, catalog=owner.catalog, wanted=owner.every_group)
    head = cluster["headGroupSpec"]
    if template := read(head["template"], mounted=mounted):
        yield owner.workload(template, Layout(replicas=head.derived(1), pooled=UNKNOWN), "head")
    scales = cluster["enableInTreeAutoscaling"]
    for group in cluster["workerGroupSpecs"].elements():
        if template := read(group["template"], mounted=mounted):
            counted = group.as_fragment() if template.pod.at.document.partial else group
            hosts, slices = counted["numOfHosts"].integer(1), counted["replicas"].integer(0)
            layout = Layout(
                pods=running(hosts),
                slices=slices,
                replicas=times(slices, hosts),
                most=times(_most_replicas(counted, slices, scales), hosts),
                gang=True,
                counts=(Count(hosts),),
                pooled=UNKNOWN,
            )
            yield owner.workload(template, layout, group["groupName"].text().value or "")
    submitter = job["submitterPodTemplate"]
    submits = owner.every_group and submitter.present and job["submissionMode"].data in (None, "K8sJobMode")
    if submits and (template := read(submitter)):
        yield owner.workload(template, Layout(replicas=submitter.derived(1), pooled=UNKNOWN), "submitter")


def _most_replicas(group: Cursor, replicas: Value[int], scales: Cursor) -> Value[int]:
    """KubeRay keeps `replicas` between the bounds, and its autoscaler may go up to the higher one."""
    least, most = group["minReplicas"].integer(0), group["maxReplicas"].integer(_NO_MAXIMUM)
    is_scaled = scales.boolean(False).value
    if is_scaled or replicas.value == most.value:
        return most
    if is_scaled is None or replicas.value is None or least.value is None or most.value is None:
        return replicas.at.unknown()
    return min(max(replicas, least, key=lambda count: count.value or 0), most, key=lambda count: count.value or 0)


def _groups(owner: Owner, cluster: str) -> Iterator[Workload]:
    route = tuple(cluster.split("."))
    groups = [replace(group, traits=_TRAITS) for group in _cluster(owner, route)]
    config = owner.spec["serveConfigV2"]
    text = config.data if type(config.data) is str else ""
    if groups and ray_actors.KEY in text:
        spec = owner.at.follow(route)
        specs = [spec["headGroupSpec"], *spec["workerGroupSpecs"].elements()]
        groups[0] = replace(groups[0], actors=tuple(ray_actors.actors(config, specs)))
    return iter(ray_serve.with_servers(groups, config, owner.catalog) if ray_serve.KEY in text else groups)


def _kind(name: str, cluster: str, lifecycle: Lifecycle) -> Kind:
    return Kind(
        "ray.io",
        name,
        f"{name.lower()}s",
        lambda owner: _groups(owner, cluster),
        pods=(Pods(f"{cluster}.headGroupSpec.template"), Pods(f"{cluster}.workerGroupSpecs[].template")),
        lifecycle=lifecycle,
        versions=("v1", "v1alpha1"),
        webhook="ray",
    )


_SUSPEND = switch("spec.suspend")
_ENDED = When("status.jobDeploymentStatus", ("Complete", "Failed"))
_SCHEDULED = Lifecycle(suspend=_SUSPEND, queue_resumes=False, managed_by="spec.jobTemplate.managedBy")
KINDS = (
    _kind(
        "RayCluster",
        "spec",
        Lifecycle(
            suspend=_SUSPEND, suspend_parts=switch("spec.workerGroupSpecs[].suspend"), managed_by="spec.managedBy"
        ),
    ),
    _kind(
        "RayJob", "spec.rayClusterSpec", Lifecycle(suspend=_SUSPEND, finished=(_ENDED,), managed_by="spec.managedBy")
    ),
    _kind("RayCronJob", "spec.jobTemplate.rayClusterSpec", _SCHEDULED),
    _kind("RayService", "spec.rayClusterConfig", Lifecycle(suspend=_SUSPEND, managed_by="spec.managedBy")),
)
