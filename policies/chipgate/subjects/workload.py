"""Pods or tasks that request or select accelerators."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter
from typing import Literal

from msgspec import Struct

from chipgate.catalog.devices import Device
from chipgate.fields.cursor import ABSENT, NOWHERE, Cursor, Value
from chipgate.fields.fixes import Fix
from chipgate.fields.placeholders import has_placeholder
from chipgate.subjects.hardware import Accelerated
from chipgate.subjects.host import Host
from chipgate.subjects.pod import Pod
from chipgate.subjects.server import DeclaredServer
from chipgate.subjects.subject import Reference
from chipgate.values.quantity import Quantity

_VALUE = attrgetter("value")


class DeviceRequest(Struct, frozen=True, gc=False):
    """What one container writes for one accelerator resource."""

    resource: str
    request: Value[Quantity]
    limit: Value[Quantity]
    device: Device
    claimed: bool = False  # DRA claims bring these, and nothing is written under that resource

    @property
    def amount(self) -> Value[Quantity]:
        return self.limit if self.limit.given or not self.request.given else self.request


class Container(Struct, frozen=True, kw_only=True, gc=False):
    """A container, or the script of a task that has none."""

    name: str
    at: Cursor
    role: Literal["main", "sidecar", "init"] = "main"
    image: Value[str] = ABSENT
    cuda: Value[str] = ABSENT  # where the reader knows it and no image tells: the default image of a launcher
    # Each word of command and args, or each line or block of a script, verbatim: placeholders are left in.
    command: tuple[Value[str], ...] = ()
    entrypoint_written: bool = True  # False where the image's own entry point runs first and gets `command`
    env: Mapping[str, Value[str]] = {}  # verbatim too
    more_env: bool = False  # further variables come from elsewhere, as by envFrom
    accelerators: tuple[DeviceRequest, ...] = ()  # Kubernetes only; elsewhere every container sees the task's devices
    claims: tuple[Value[str], ...] = ()
    claim_requests: tuple[Value[str], ...] = ()  # for each of `claims`, the one request of it that is meant
    privileged: bool = False
    mounts: tuple[Value[str], ...] = ()  # mount paths
    servers: tuple[DeclaredServer, ...] = ()  # those that a controller starts in it
    whole_command: bool = False  # nothing adds to its command, even where the pod around it is known only in part
    downloads: Mapping[str, Value[str]] = {}  # by folder, the address from which a controller fills it
    likely_gpu: Value[str] = ABSENT  # a name that only suggests a model of GPU, for where nothing else tells

    @property
    def in_part(self) -> bool:
        """A patch's base, or a template, may add to its command."""
        return self.at.document.partial and not self.whole_command

    @property
    def hides_variables(self) -> bool:
        return self.more_env or any(map(has_placeholder, self.env))

    def mentions(self, *texts: str) -> bool:
        """Whether one of these stands anywhere in its command, be it only in a comment."""
        return any(map("\n".join(filter(None, map(_VALUE, self.command))).__contains__, texts))

    def may_see_more(self, device: Device) -> bool:
        """Whether devices that it did not ask for may be visible to it."""
        return self.privileged or (device.visible_variable or "") in self.env


class Count(Struct, frozen=True, gc=False):
    """A field that sets the pods of one slice. To get n pods it must hold n + `offset`."""

    value: Value[int]
    offset: int = 0


class Rollout(Struct, frozen=True, gc=False):
    """An update that starts new pods before it has stopped all the old ones."""

    unavailable: int  # pods that may be missing meanwhile
    at: Cursor
    unavailable_at: Cursor


class Role(Struct, frozen=True, gc=False):
    """The pods that one template gives a group."""

    pod: Pod
    devices: Value[Quantity]  # of each, without its claims
    pods: Value[int]


class Layout(Struct, frozen=True, kw_only=True, gc=False):
    """How many pods there are. Pods per slice and slices stay apart: their product says nothing about a topology."""

    pods: Value[int] = ABSENT  # those with accelerators that make one slice or group; absent if the kind cannot tell
    slices: Value[int] = ABSENT
    replicas: Value[int] = ABSENT  # pods made from this one template, over all slices
    most: Value[int] = ABSENT  # the most pods that it may have at once, where `replicas` does not tell: an autoscaler's
    in_turn: bool = False  # a workflow's step, which may run before, after or beside the others
    base: bool = False  # nothing runs from it until another object names it
    several_slices: bool = False  # `pods` may be those of several slices together
    per_node: bool = False  # a DaemonSet: it runs wherever it fits, and fitting nowhere is no fault
    gang: bool = False  # they start together as one job; a Deployment's replicas do not
    at_once: Value[int] = ABSENT  # of `replicas`, those that a queue admits together; by default a gang's all, else one
    fewest: Value[int] = ABSENT  # of those, how many are enough to start, where that is fewer
    quorum: Value[int] = ABSENT  # how many pods of the whole object are enough to start, from any of its groups
    counts: tuple[Count, ...] = ()
    counts_fillable: bool = False  # a defaulted count still shows as absent at admission, so adding it is safe
    pooled: Value[Quantity] = ABSENT  # chips or GPUs of the whole group, all roles summed
    roles: tuple[Role, ...] = ()  # those that `pooled` sums, where any of them has claims
    pools_replicas: bool = False  # `pooled` sums all of `replicas`, though they are no gang
    indexed: Value[bool] = ABSENT  # Jobs only; its place is completionMode
    needs_subdomain: bool = False  # no controller gives the pods their DNS names
    rollout: Rollout | None = None
    exclusive: Value[str] = ABSENT  # JobSet's exclusive topology; `at` is NOWHERE for kinds that lack the setting


class Shorthand(Struct, frozen=True, kw_only=True, gc=False):
    """The `chipgate/tpu` annotation. The workload around it is already the expanded one."""

    name: Value[str]
    understood: bool = True
    misplaced: bool = False  # on a kind or in a place where nothing expands it
    conflicts: tuple[tuple[Cursor, str | int], ...] = ()  # a written field, and what the shorthand needs there
    which_container: Cursor | None = None  # the pod's containers, where there are several and none asks for TPUs
    expansion: Fix | None = None  # None once everything is written out


class Submission(Struct, frozen=True, kw_only=True, gc=False):
    """What a launcher says of a job, where a Kubernetes object has its metadata."""

    namespace: Value[str] = Value("", "defaulted", NOWHERE)
    labels: Cursor = NOWHERE  # a mapping
    queue: Value[str] = ABSENT


class Actor(Struct, frozen=True, kw_only=True, gc=False):
    """A process that its cluster places on one of its pods, with what it takes of one resource."""

    name: str
    noun: str  # GPU or CPU
    asked: Value[Quantity]
    most: Value[Quantity]  # what the roomiest pod of the cluster offers


class Workload(Accelerated, frozen=True, kw_only=True):
    group: str = ""  # its name within the object: a replicated job, a worker group, a role
    tpus: Value[Quantity] = ABSENT  # chips that one pod asks for, summed over its containers
    gpus: Value[Quantity] = ABSENT  # the same for GPUs; for a range, its minimum
    gpus_at_least: bool = False  # `gpus` is a range's minimum, and the task may get more
    containers: tuple[Container, ...] = ()
    layout: Layout = Layout()
    pools: tuple[Reference, ...] = ()  # a ComputeClass or fleets; any one will do
    queue: Reference | None = None  # Kueue's LocalQueue
    scheduler_queue: Reference | None = None  # the queue of a batch scheduler, which Kueue has no part in
    groups: Groups | None = None  # None where its object can have no other; see `groups_of`
    fragment: bool = False  # found by its structure, with no knowledge of what makes a pod of it
    submission: Submission | None = None
    owned: bool = False  # another object made it
    dispatched: bool = False  # MultiKueue runs it on another cluster than the one that it is applied to
    selectors_at: Cursor = NOWHERE  # where a node selector would be written
    shorthand: Shorthand | None = None
    pod: Pod | None = None
    host: Host | None = None
    actors: tuple[Actor, ...] = ()  # those of its whole object, on the first of its groups

    @property
    def device_requests(self) -> list[DeviceRequest]:
        """Those of all its containers."""
        return [asked for container in self.containers for asked in container.accelerators]

    @property
    def devices(self) -> tuple[Device, ...]:
        """Those that its containers ask for by a resource name, which only Kubernetes has."""
        return tuple(dict.fromkeys(asked.device for asked in self.device_requests))

    @property
    def gpu_device(self) -> Device | None:
        """The device that `gpus` counts. Charts list every vendor's resource, and set all but one to 0."""
        requests = [asked for asked in self.device_requests if asked.device.counts_as == "gpus"]
        used = next((asked for asked in requests if asked.amount.value != 0), requests[0] if requests else None)
        return used.device if used else None

    @property
    def claims_its_tpus(self) -> bool:
        """Whether all its chips come through DRA."""
        if not (self.pod and self.pod.claims and any(each.spec for each in self.pod.claims)):
            return False
        return all(one.claimed for one in self.device_requests if one.device.counts_as == "tpus")

    @property
    def may_use_tpu(self) -> bool:
        return self.tpus.given or self.hardware.names_tpu or self.hardware.machine_type.given

    @property
    def may_use_gpu(self) -> bool:
        if self.gpus.given or self.hardware.names_gpu or self.hardware.machine_type.given:
            return True
        return self.pod is not None and (bool(self.pod.claims) or self.pod.requests_mig)


class Groups:
    """The groups of one object: a JobSet's replicated jobs, a Ray cluster's head and workers, a training job's roles.

    Its workloads share this. Those in here do not point back to it, since no cycle of them is ever collected.
    """

    __slots__ = ("_all", "_read_all", "accelerated")

    def __init__(self, accelerated: Iterable[Workload], read_all: Callable[[], Iterable[Workload]] | None = None):
        self.accelerated = self._all = tuple(accelerated)  # those that the rules judge
        self._read_all = read_all

    @property
    def all(self) -> tuple[Workload, ...]:
        """With the groups that ask for no accelerator, which are read only when they are first wanted."""
        if self._read_all:
            self._all, self._read_all = tuple(self._read_all()), None
        return self._all

    def led_by(self, workload: Workload) -> bool:
        """What is said of the object as a whole is said once, of its first group."""
        first = self.accelerated[0]  # the rules see a copy, which keeps its places
        return first.selectors_at is workload.selectors_at and first.group == workload.group


def groups_of(workload: Workload) -> Groups:
    return workload.groups or Groups((workload,))
