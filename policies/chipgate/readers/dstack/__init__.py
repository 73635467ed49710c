"""dstack configurations: fleets are pools, and tasks, services and dev environments are workloads."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from chipgate.fields.cursor import ABSENT, Cursor, Value
from chipgate.readers.context import ReadContext
from chipgate.readers.dstack.hardware import Demand, alternatives, read_demand, read_destinations
from chipgate.readers.launching import MAX_ALTERNATIVES, bounded, environment, node_layout, shown_name, verbatim
from chipgate.subjects.pool import Pool
from chipgate.subjects.subject import Key, Reference, Subject, Traits
from chipgate.subjects.workload import Container, Layout, Submission, Workload
from chipgate.values.quantity import parse_count

# Of dstackai/base since dstack 0.20.27 (docker/base/Dockerfile). Older servers have 12.8 or 12.1.
_DEFAULT_CUDA = "13.0"
_FLEET = "Fleet"
_TRAITS = Traits(
    on_kubernetes=False,
    calls_tpu_api=True,
    takes_cheapest_offer=True,
    picks_among_pools=True,
    containerised=True,
    shared_memory_field="resources.shm_size",
    container_toolkit=True,
    machine_type_field="instance_types: [{}]",
)
_IMAGE_SETTINGS = ("image", "python", "nvcc", "docker")


def read(root: Cursor, context: ReadContext) -> Iterator[Subject]:
    if root["type"].data == "fleet":
        yield _fleet(root, context)
    else:
        yield from _run(root, context)


def _fleet(root: Cursor, context: ReadContext) -> Pool:
    gpus = context.catalog.gpus
    name = shown_name(root["name"])
    demand = read_demand(root["resources"], gpus)
    offered = alternatives(demand, read_destinations(root, gpus), gpus, fleet=True, linked=True)
    return Pool(
        kind="dstack fleet",
        name=name,
        at=root,
        platform="dstack",
        traits=_TRAITS,
        provides=(Key(_FLEET, name),) if name else (),
        **bounded(offered),
    )


def _run(root: Cursor, context: ReadContext) -> Iterator[Workload]:
    gpus = context.catalog.gpus
    destinations = read_destinations(root, gpus)
    fleets = _fleet_references(root["fleets"])
    env = _environment(root["env"])
    # A list under `replicas` is the older spelling of a service's groups.
    groups = (root["replicas"] if type(root["replicas"].data) is list else root["groups"]).elements()
    for group in groups or [root]:
        if not (fleets or root["instance_types"].present or group["resources"]["gpu"].present):
            continue
        demand = read_demand(group["resources"], gpus)
        offered = alternatives(demand, destinations, gpus, fleet=False, linked=bool(fleets))
        name = (shown_name(group["name"]) or str(group.key)) if groups else ""
        tpu = any(hardware.names_tpu for hardware in offered)
        yield Workload(
            kind=f"dstack {root['type'].text().value or 'run'}",
            name=shown_name(root["name"]),
            at=root,
            platform="dstack",
            traits=_TRAITS,
            group=name,
            gpus=demand.gpus,
            gpus_at_least=demand.at_least,
            containers=(_container(root, group, name, demand, env),),
            layout=_layout(root, group, demand, tpu=tpu, alone=len(groups) < 2),
            pools=fleets,
            submission=Submission(labels=root["tags"]),
            **bounded([replace(hardware, capacity=_capacity(root)) for hardware in offered]),
        )


def _fleet_references(listed: Cursor) -> tuple[Reference, ...]:
    entries = listed.elements()
    unread = (Reference(None, listed),) if len(entries) > MAX_ALTERNATIVES else ()
    return (*map(_fleet_reference, entries[:MAX_ALTERNATIVES]), *unread)


def _fleet_reference(entry: Cursor) -> Reference:
    """A fleet of a named project may not be the one of that name among the inputs."""
    in_project = type(entry.data) is dict and entry["project"].present
    name = (entry["name"] if type(entry.data) is dict else entry).name().value
    return Reference(Key(_FLEET, name) if name and not in_project and "/" not in name else None, entry, filtered=True)


def _layout(root: Cursor, group: Cursor, demand: Demand, *, tpu: bool, alone: bool) -> Layout:
    if root["type"].data != "task":
        return Layout(most=_most_replicas(root, group))
    # Other groups of a task add GPUs of their own to the whole.
    gpus = demand.gpus if alone else group.unknown()
    return node_layout(group["nodes"].integer(1, quoted=True), gpus, tpu=tpu)


def _most_replicas(root: Cursor, group: Cursor) -> Value[int]:
    """A service's count is a number, or a range such as 1..4."""
    at = root["replicas"] if group is root else group["count"] if group["count"].present else group["replicas"]
    if at.data is None and not at.document.partial:
        return at.derived(1)
    most = str(at.data.get("max") if type(at.data) is dict else at.data).rpartition("..")[2].strip()
    return at.derived(most).map(parse_count)


def _capacity(root: Cursor) -> Value[str]:
    """`auto` takes either kind."""
    policy, reservation = root["spot_policy"], root["reservation"]
    if reservation.present:
        return reservation.derived("reserved")
    if policy.data is None and not policy.document.partial:
        return policy.derived("on-demand")
    return policy.derived(policy.data) if policy.data in ("spot", "on-demand") else policy.unknown()


def _container(root: Cursor, group: Cursor, name: str, demand: Demand, env: dict[str, Value[str]]) -> Container:
    settings = group if any(group[key].present for key in _IMAGE_SETTINGS) else root
    image = settings["image"].name()
    default_image = image.absent and not settings["docker"].data and bool(demand.gpus.value) and demand.may_be_nvidia
    shared_memory = group["resources"]["shm_size"]
    return Container(
        name=name or "main",
        at=group,
        image=image,
        cuda=Value(_DEFAULT_CUDA, "defaulted", image.at) if default_image else ABSENT,
        command=verbatim([root["entrypoint"], *group["commands"].elements(), *group["init"].elements()]),
        env=env,
        mounts=(shared_memory.derived("/dev/shm"),) if shared_memory.present else (),
    )


def _environment(env: Cursor) -> dict[str, Value[str]]:
    """A mapping, or a list of `NAME=value`. A bare `NAME` takes its value from the caller's shell."""
    if type(env.data) is not list:
        return environment(env)
    found: dict[str, Value[str]] = {}
    for entry in verbatim(env.elements()):
        name, equals, text = (entry.value or "").partition("=")
        found[name] = Value(text, "written", entry.at) if equals else entry.at.unknown()
    return found
