"""What all subjects share: a name, a place, and the keys by which they find one another."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from chipgate.fields.cursor import NOWHERE, Cursor, Value
from chipgate.fields.document import Document, FaultKind
from chipgate.fields.source import Span

# Where the subject runs, for sites' rules; the built-in ones ask `Traits`. `compute` is Compute Engine and TPU VMs.
Platform = Literal["kubernetes", "compute", "batch", "dstack", "skypilot", "bare-metal"]


class Traits(Struct, frozen=True, kw_only=True, gc=False):
    """What the tool behind a subject does with it, and what it calls a field. The defaults are Kubernetes'."""

    on_kubernetes: bool = True
    calls_tpu_api: bool = False  # it hands a TPU's name to the Cloud TPU API as it is
    takes_cheapest_offer: bool = False  # it picks the cheapest machine that matches the resources
    picks_among_pools: bool = False  # a run lands only on a pool that was declared to the same tool
    containerised: bool = False  # every command runs in a container, with Docker's 64 MiB of /dev/shm unless set
    container_toolkit: bool = False  # its machine images have NVIDIA's container toolkit
    joins_command: bool = False  # it joins the words of a container's command into a line for a shell
    sized_by_slice: bool = False  # a pool has exactly the hosts of its slice, in one zone unless told
    machine_type_field: str = "node.kubernetes.io/instance-type: {}"  # how to pin a machine type, for advice
    shared_memory_field: str = ""  # what sizes /dev/shm where it is containerised, for advice


KUBERNETES = Traits()
OWN_MACHINES = Traits(on_kubernetes=False)
COMPUTE_ENGINE = Traits(on_kubernetes=False, calls_tpu_api=True)


class Key(Struct, frozen=True, gc=False):
    kind: str
    name: str
    namespace: str | None = None


class Reference(Struct, frozen=True, gc=False):
    """A field that names another subject. `key` is None where the name is a placeholder."""

    key: Key | None
    at: Cursor
    filtered: bool = False  # of a pool: its launcher passes over machines that do not suit, so those are no fault


class Feature(Struct, frozen=True, gc=False):
    """Something that needs a minimum GKE version, by its name in the catalog."""

    name: str
    at: Cursor
    implied: bool = False  # only inferred from other settings, so it can warn but not deny


DISTANT = "if the object of that name in another folder is the one meant"


class Assumption(Struct, frozen=True, gc=False):
    """Something that a subject was read with, and that a run may not bear out. What rests on it cannot deny."""

    reason: str
    without: tuple[Subject, ...]  # what is left of the subject then


class Subject(Struct, frozen=True, kw_only=True, gc=False):
    kind: str  # as its tool calls it: "Job", "gke-node-pool", "xpk cluster"
    name: str
    at: Cursor
    namespace: str | None = None
    platform: Platform = "kubernetes"
    traits: Traits = KUBERNETES
    provides: tuple[Key, ...] = ()
    also_from: tuple[Document, ...] = ()  # other documents that shaped it, such as a deployment file
    assumptions: tuple[Assumption, ...] = ()

    @property
    def title(self) -> str:
        return f"{self.kind}/{self.name}" if self.name else self.kind

    @property
    def hardware_values(self) -> tuple[Value[object], ...]:
        """Those that tell which hardware it is about."""
        return ()


class InputFault(Subject, frozen=True, kw_only=True):
    """Input that could not be read as its consumer needs it."""

    fault: FaultKind
    message: str
    span: Span | None = None  # where there is no data to point at

    @property
    def flag(self) -> str | None:
        """The option that would let it be read."""
        return "--render" if "--render" in self.message else None


def place(value: Value[object], subject: Subject) -> Cursor:
    """A value that the target supplies has no place, so its subject stands in."""
    return subject.at if value.at is NOWHERE else value.at
