"""The GKE versions that features need. A machine's own floor is in its entry of the TPU or GPU table."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from chipgate.catalog.entries import decoded
from chipgate.values.gke_version import Floor


class GkeFeature(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    title: str
    gke: Floor = Floor()
    # Floors that replace `gke` on some hardware, by GPU machine type, by TPU generation, or under `tpu` and `gpu`.
    on_hardware: dict[str, Floor] = {}
    not_on: tuple[str, ...] = ()  # TPU generations that lack it in every version
    otherwise: str = ""  # what to do on a cluster that cannot be upgraded
    source: str

    def floor(self, *hardware: str | None) -> Floor:
        """The floor for the first of these keys that has one of its own."""
        for key in hardware:
            if key in self.on_hardware:
                return self.on_hardware[key]
        return self.gke


class GkeTable:
    def __init__(self, data: Any) -> None:
        self.features = decoded(data, GkeFeature)

    def feature(self, name: str) -> GkeFeature | None:
        return self.features.get(name)
