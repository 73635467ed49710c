"""What the kinds that serve models have in common: a pod that a controller puts together, and copies of it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from chipgate.catalog import Catalog
from chipgate.documents.composing import changed, composed, constant, items_of, listed, picked
from chipgate.fields.cursor import HIDDEN, UNKNOWN, Cursor, Value
from chipgate.readers.kubernetes.counting import Member, gang_layout, times
from chipgate.readers.kubernetes.owner import Owner
from chipgate.readers.kubernetes.pods import PodTemplate, read_template
from chipgate.subjects.workload import Layout, Workload
from chipgate.values.patterns import regex

GPU = "nvidia.com/gpu"
SCHEDULING = ("nodeSelector", "affinity", "tolerations", "schedulerName", "runtimeClassName")
_BOUND = regex(r"[0-9]{1,10}")


def read_pod(
    owner: Owner, spec: Cursor, metadata: Cursor | None = None, *, shared_memory: bool = False, wanted: bool = False
) -> PodTemplate | None:
    """`shared_memory` says that the controller mounts it. `metadata` holds the pod's labels and annotations."""
    about = picked(metadata, ("labels", "annotations")) if metadata else {}
    template = composed(spec, {"metadata": composed(metadata or spec, about), "spec": spec})
    mounted = (Value("/dev/shm", "defaulted", spec),) if shared_memory else ()
    return read_template(template, owner.namespace, owner.catalog, mounted=mounted, wanted=wanted or owner.every_group)


def words(at: Cursor, *parts: object) -> Cursor:
    """A command of fields and of the controller's own words. HIDDEN stands for any number of further words."""
    return listed(at, (part if isinstance(part, Cursor) else constant(at, part) for part in parts))


def arguments(at: Cursor) -> list[Cursor]:
    """A placeholder for the whole list is one unknown word."""
    return items_of(at) if at.present else []


def as_text(count: Cursor) -> Cursor:
    value = count.integer().value
    return constant(count, HIDDEN if value is None else str(value))


def environment(at: Cursor, values: Mapping[str, Cursor]) -> Cursor:
    entries = (composed(value, {"name": constant(value, name), "value": value}) for name, value in values.items())
    return listed(at, entries)


def named_device(resources: Cursor, catalog: Catalog) -> str | None:
    """The first accelerator that `resources` has a limit or a request of."""
    names = [name for side in ("limits", "requests") for name in resources[side].entries()]
    return next(filter(catalog.devices.of_resource, names), None)


def with_amount(resources: Cursor, name: str, amount: Cursor) -> Cursor:
    """With both the request and the limit set, as controllers do."""
    return changed(resources, {key: changed(resources[key], {name: amount}) for key in ("limits", "requests")})


def with_commands_from(template: PodTemplate, source: Cursor) -> PodTemplate:
    """For a pod to which its controller adds much, but no flag beyond what is written at `source`."""
    containers = (replace(each, whole_command=not source.document.partial) for each in template.containers)
    return replace(template, containers=tuple(containers))


def with_some_gpus(template: PodTemplate, because: Cursor) -> PodTemplate:
    """For a pod that gets GPUs, in a number that the field `because` does not tell."""
    return template if template.devices.given else replace(template, gpus=because.unknown())


def at_least_one(minimum: Value[int]) -> Value[int]:
    """A service that scales from zero is of no use unless one pod can start."""
    return minimum.at.derived(1) if minimum.value == 0 else minimum


def copies(owner: Owner, template: PodTemplate, replicas: Value[int], name: str = "") -> Workload:
    return owner.workload(template, Layout(replicas=replicas, pooled=template.devices), name)


def scaled_to(most: Cursor, replicas: Value[int], workloads: Iterable[Workload]) -> Iterator[Workload]:
    """The workloads of `replicas` copies, of which an autoscaler may make up to `most`. 0 or none sets no bound."""
    bound = int(most.data) if type(most.data) in (int, str) and _BOUND.fullmatch(str(most.data)) else None
    for each in workloads:
        pods = each.layout.replicas.value
        known = most.unknown()
        if bound and pods is not None and replicas.value:
            known = most.derived(pods // replicas.value * max(bound, replicas.value))
        yield replace(each, layout=replace(each.layout, most=known))


def default_of(owner: Owner, template: PodTemplate, name: str) -> Workload:
    """A pod of a base. None runs from it alone, and what is laid over it may change its command or its devices."""
    containers = tuple(replace(container, command=()) for container in template.containers)
    layout = Layout(replicas=owner.spec.derived(0), base=True, pooled=UNKNOWN)
    return owner.workload(replace(template, containers=containers), layout, name)


def group(
    owner: Owner, roles: Sequence[tuple[str, PodTemplate]], size: Value[int], replicas: Value[int]
) -> Iterator[Workload]:
    """`replicas` groups of `size` pods: all from one template, or a leader and its workers."""
    counts = [size] if len(roles) == 1 else [size.at.derived(1), size.map(lambda pods: max(pods - 1, 0))]
    members = [Member(template, pods) for (_, template), pods in zip(roles, counts, strict=True)]
    for (name, template), member in zip(roles, members, strict=True):
        layout = gang_layout(member, members, size, replicas)
        # The size also shards the model, so it is not a fix's to change.
        layout = replace(layout, counts=(), replicas=times(member.pods, replicas), at_once=member.pods)
        yield owner.workload(template, layout, name)
