"""KubeRay: `numOfHosts` pods make a slice, and `replicas` counts slices."""

from collections.abc import Iterator

from chipgate.documents.node import UNKNOWN, Node, Value
from chipgate.readers.kubernetes.counting import running, times
from chipgate.readers.kubernetes.owner import Kind, Owner
from chipgate.readers.kubernetes.pods import read_template
from chipgate.subjects.workload import Count, Layout, Workload


def _cluster(owner: Owner, cluster: Node) -> Iterator[Workload]:
    mounted = (Value("/dev/shm", "defaulted", cluster),)  # KubeRay mounts it for the object store
    # Ray places work on any pod of the cluster, which also autoscales, so what a server can reach is unknown.
    head = cluster["headGroupSpec"]
    if template := read_template(head["template"], owner.namespace, mounted=mounted):
        yield owner.workload(template, Layout(replicas=head.derived(1), pooled=UNKNOWN), "head")
    for group in cluster["workerGroupSpecs"].elements():
        if template := read_template(group["template"], owner.namespace, mounted=mounted):
            counted = group.as_fragment() if template.pod.at.document.partial else group
            hosts, slices = counted["numOfHosts"].integer(1), counted["replicas"].integer(0)
            layout = Layout(
                pods=running(hosts),
                slices=slices,
                replicas=times(slices, hosts),
                gang=True,
                counts=(Count(hosts),),
                pooled=UNKNOWN,
            )
            yield owner.workload(template, layout, group["groupName"].text().value or "")


KINDS = (
    Kind("ray.io", "RayCluster", "rayclusters", lambda owner: _cluster(owner, owner.spec)),
    Kind("ray.io", "RayJob", "rayjobs", lambda owner: _cluster(owner, owner.spec["rayClusterSpec"])),
    Kind("ray.io", "RayService", "rayservices", lambda owner: _cluster(owner, owner.spec["rayClusterConfig"])),
)
