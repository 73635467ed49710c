"""Pods or tasks that request or select accelerators."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from chipgate.documents.node import ABSENT, NOWHERE, Node, Value
from chipgate.fixes import Fix
from chipgate.subjects.hardware import Accelerated
from chipgate.subjects.subject import Reference
from chipgate.values.quantity import Quantity

if TYPE_CHECKING:
    from chipgate.subjects.host import Host
    from chipgate.subjects.pod import Pod

TPU_RESOURCE = "google.com/tpu"
GPU_RESOURCE = "nvidia.com/gpu"
MIG_RESOURCE_PREFIX = "nvidia.com/mig-"


class Request(Struct, frozen=True, gc=False):
    """What one container writes for one accelerator resource."""

    resource: str
    request: Value[Quantity]
    limit: Value[Quantity]

    @property
    def amount(self) -> Value[Quantity]:
        return self.limit if self.limit.given or not self.request.given else self.request


class Container(Struct, frozen=True, kw_only=True, gc=False):
    """A container, or the script of a task that has none."""

    name: str
    at: Node
    role: Literal["main", "sidecar", "init"] = "main"
    image: Value[str] = ABSENT
    cuda: Value[str] = ABSENT  # where the reader knows it and no image tells: the default image of a launcher
    # Each word of command and args, or each line or block of a script, verbatim: placeholders are left in.
    command: tuple[Value[str], ...] = ()
    entrypoint_written: bool = True  # False where the image's own entry point runs first and gets `command`
    env: Mapping[str, Value[str]] = {}  # verbatim too
    accelerators: tuple[Request, ...] = ()  # Kubernetes only; elsewhere every container sees the task's devices
    claims: tuple[Value[str], ...] = ()
    privileged: bool = False
    mounts: tuple[Value[str], ...] = ()  # mount paths


class Count(Struct, frozen=True, gc=False):
    """A field that sets the pods of one slice. To get n pods it must hold n + `offset`."""

    value: Value[int]
    offset: int = 0


class Layout(Struct, frozen=True, kw_only=True, gc=False):
    """How many pods there are. Pods per slice and slices stay apart: their product says nothing about a topology."""

    pods: Value[int] = ABSENT  # those with accelerators that make one slice or group; absent if the kind cannot tell
    slices: Value[int] = ABSENT
    replicas: Value[int] = ABSENT  # pods made from this one template, over all slices
    several_slices: bool = False  # `pods` may be those of several slices together
    per_node: bool = False  # a DaemonSet: it runs wherever it fits, and fitting nowhere is no fault
    gang: bool = False  # they start together as one job; a Deployment's replicas do not
    counts: tuple[Count, ...] = ()
    counts_fillable: bool = False  # a defaulted count still shows as absent at admission, so adding it is safe
    pooled: Value[Quantity] = ABSENT  # chips or GPUs of the whole group, all roles summed
    indexed: Value[bool] = ABSENT  # Jobs only; its place is completionMode
    needs_subdomain: bool = False  # no controller gives the pods their DNS names
    exclusive: Value[str] = ABSENT  # JobSet's exclusive topology; `at` is NOWHERE for kinds that lack the setting


class Shorthand(Struct, frozen=True, kw_only=True, gc=False):
    """The `chipgate/tpu` annotation. The workload around it is already the expanded one."""

    name: Value[str]
    understood: bool = True
    conflicts: tuple[tuple[Node, str | int], ...] = ()  # a written field, and what the shorthand needs there
    which_container: Node | None = None  # the pod's containers, where there are several and none asks for TPUs
    expansion: Fix | None = None  # None once everything is written out


class Workload(Accelerated, frozen=True, kw_only=True):
    group: str = ""  # its name within the object: a replicated job, a worker group, a role
    tpus: Value[Quantity] = ABSENT  # chips that one pod asks for, summed over its containers
    gpus: Value[Quantity] = ABSENT  # the same for GPUs; for a range, its minimum
    gpus_at_least: bool = False  # `gpus` is a range's minimum, and the task may get more
    containers: tuple[Container, ...] = ()
    layout: Layout = Layout()
    pools: tuple[Reference, ...] = ()  # a ComputeClass or fleets; any one will do
    queue: Reference | None = None  # Kueue's LocalQueue
    selectors_at: Node = NOWHERE  # where a node selector would be written
    shorthand: Shorthand | None = None
    pod: Pod | None = None
    host: Host | None = None

    @property
    def may_use_tpu(self) -> bool:
        return self.tpus.given or self.hardware.names_tpu or self.hardware.machine_type.given

    @property
    def may_use_gpu(self) -> bool:
        if self.gpus.given or self.hardware.names_gpu or self.hardware.machine_type.given:
            return True
        return self.pod is not None and (bool(self.pod.claims) or self.pod.requests_mig)
