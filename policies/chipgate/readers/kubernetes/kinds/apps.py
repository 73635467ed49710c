"""Pods, and the controllers that keep copies of one running."""

from collections.abc import Iterator

from chipgate.documents.node import ABSENT, UNKNOWN
from chipgate.readers.kubernetes.counting import running, times
from chipgate.readers.kubernetes.owner import Kind, Owner
from chipgate.readers.kubernetes.pods import read_template
from chipgate.subjects.workload import Count, Layout, Workload


def _pod(owner: Owner) -> Iterator[Workload]:
    if template := read_template(owner.at, owner.namespace):
        yield owner.workload(template, Layout(replicas=owner.at.derived(1), pooled=template.devices))


def _copies(owner: Owner) -> Iterator[Workload]:
    if template := read_template(owner.spec["template"], owner.namespace):
        replicas = owner.spec["replicas"].integer(1)
        pooled = times(template.devices, replicas) if owner.kind == "StatefulSet" else template.devices
        # A LeaderWorkerSet spreads one slice over two StatefulSets, so neither tells its size.
        is_part = owner.kind == "StatefulSet" and owner.has_controller
        layout = Layout(
            pods=ABSENT if is_part else running(replicas),
            slices=replicas.at.derived(1),
            replicas=replicas,
            counts=(Count(replicas),),
            pooled=UNKNOWN if is_part else pooled,
        )
        yield owner.workload(template, layout)


def _one_per_node(owner: Owner) -> Iterator[Workload]:
    if template := read_template(owner.spec["template"], owner.namespace):
        yield owner.workload(template, Layout(replicas=owner.spec.unknown(), per_node=True, pooled=template.devices))


KINDS = (
    Kind("", "Pod", "pods", _pod),
    Kind("apps", "Deployment", "deployments", _copies),
    Kind("apps", "StatefulSet", "statefulsets", _copies),
    Kind("apps", "ReplicaSet", "replicasets", _copies),
    Kind("apps", "DaemonSet", "daemonsets", _one_per_node),
)
