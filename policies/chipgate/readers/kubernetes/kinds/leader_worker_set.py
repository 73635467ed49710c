"""LeaderWorkerSet: a group is one slice, or several where it has subgroups."""

from collections.abc import Iterator

from msgspec.structs import replace

from chipgate.fields.cursor import Value
from chipgate.readers.kubernetes.counting import Member, gang_layout, running, times
from chipgate.readers.kubernetes.kind import Kind, Pods
from chipgate.readers.kubernetes.lifecycle import Lifecycle, When
from chipgate.readers.kubernetes.owner import Owner
from chipgate.subjects.workload import Count, Layout, Workload


def _leader_worker_set(owner: Owner) -> Iterator[Workload]:
    group = owner.spec["leaderWorkerTemplate"]
    size, groups = group["size"].integer(1), owner.spec["replicas"].integer(1)
    leader = group["leaderTemplate"]
    if leader.present:
        roles = [("leader", leader, size.at.derived(1)), ("worker", group["workerTemplate"], _less_one(size))]
    else:
        # The leader is then made from the workers' template, unless a patch gives it one.
        roles = [("worker", group["workerTemplate"], size.at.unknown() if leader.opaque else size)]
    members = {name: Member(template, pods) for name, at, pods in roles if (template := owner.role(at))}
    subgroup = group["subGroupPolicy"]["subGroupSize"].integer()
    for name, member in members.items():
        layout = gang_layout(member, list(members.values()), size, groups)
        layout = replace(layout, at_once=groups if groups.value == 0 else member.pods)
        yield owner.workload(member.template, layout if subgroup.absent else _in_subgroups(layout, subgroup), name)


def _less_one(size: Value[int]) -> Value[int]:
    return size if size.value is None else size.at.derived(size.value - 1)


def _in_subgroups(layout: Layout, subgroup: Value[int]) -> Layout:
    if layout.pods.absent:
        return layout
    pods = subgroup.value
    subgroups = layout.pods.map(lambda in_group: max(1, in_group // pods) if pods else None)
    return replace(layout, pods=running(subgroup), slices=times(subgroups, layout.slices), counts=(Count(subgroup),))


KINDS = (
    Kind(
        "leaderworkerset.x-k8s.io",
        "LeaderWorkerSet",
        "leaderworkersets",
        _leader_worker_set,
        pods=(Pods("spec.leaderWorkerTemplate.leaderTemplate"), Pods("spec.leaderWorkerTemplate.workerTemplate")),
        lifecycle=Lifecycle(scaled_down=When("spec.replicas", (0,))),
    ),
)
