"""What all subjects share: a name, a place, and the keys by which they find one another."""

from __future__ import annotations

import re
from typing import Literal

from msgspec import Struct

from chipgate.documents.document import Document, FaultKind, Span
from chipgate.documents.node import Node

# Where the subject runs. `kubernetes` is GKE unless shown otherwise; `compute` is Compute Engine and Cloud TPU VMs.
Platform = Literal["kubernetes", "compute", "batch", "dstack", "skypilot", "bare-metal"]


class Key(Struct, frozen=True, gc=False):
    kind: str
    name: str
    namespace: str | None = None


class Reference(Struct, frozen=True, gc=False):
    """A field that names another subject. `key` is None where the name is a placeholder."""

    key: Key | None
    at: Node
    filtered: bool = False  # of a pool: its launcher passes over machines that do not suit, so those are no fault


class Feature(Struct, frozen=True, gc=False):
    """Something that needs a minimum GKE version, by its name in the catalog."""

    name: str
    at: Node
    implied: bool = False  # only inferred from other settings, so it can warn but not deny


class Subject(Struct, frozen=True, kw_only=True, gc=False):
    kind: str  # as its tool calls it: "Job", "gke-node-pool", "xpk cluster"
    name: str
    at: Node
    namespace: str | None = None
    platform: Platform = "kubernetes"
    provides: tuple[Key, ...] = ()
    also_from: tuple[Document, ...] = ()  # other documents that shaped it, such as a deployment file

    @property
    def title(self) -> str:
        return f"{self.kind}/{self.name}" if self.name else self.kind

    def mentions(self, pattern: re.Pattern[str]) -> bool:
        """Whether the file that it came from holds such text anywhere, scripts included."""
        document = self.at.document
        return pattern.search(document.source.text if document.source else repr(document.data)) is not None


class InputFault(Subject, frozen=True, kw_only=True):
    """Input that could not be read as its consumer needs it."""

    fault: FaultKind
    message: str
    span: Span | None = None  # where there is no data to point at
