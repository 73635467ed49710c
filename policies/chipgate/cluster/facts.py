"""The target: its versions, pools and queues."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from msgspec import Struct

from chipgate.subjects.pool import Pool
from chipgate.subjects.subject import Key, Subject


class ClusterFacts(Struct, frozen=True, kw_only=True):
    gke_version: str | None = None
    driver_version: str | None = None
    autopilot: bool | None = None
    autoprovisioning: bool | None = None
    complete: bool | None = None  # no pool exists, or can appear, besides `pools`
    pools: tuple[Pool, ...] = ()
    objects: Mapping[Key, Sequence[Subject]] = {}  # ComputeClasses, queues and flavors, by what they provide

    def over(self, fallback: ClusterFacts) -> ClusterFacts:
        """These facts, with what they leave open taken from `fallback`."""
        chosen = {}
        for name in self.__struct_fields__:
            own = getattr(self, name)
            chosen[name] = own if own or own is False else getattr(fallback, name)
        return ClusterFacts(**chosen)
