"""Ties each child to the object that a person wrote."""

from __future__ import annotations

from msgspec import Struct

from chipgate_webhook.kube import Json
from chipgate_webhook.live.lifecycle import controller_of


class Member(Struct, frozen=True):
    uid: str
    kind: str
    name: str
    namespace: str | None

    @classmethod
    def of(cls, workload: Json) -> Member:
        metadata = workload["metadata"]
        return cls(metadata["uid"], workload["kind"], metadata["name"], metadata.get("namespace"))

    @classmethod
    def owner_of(cls, child: Json) -> Member:
        owner = controller_of(child)
        return cls(owner["uid"], owner["kind"], owner["name"], child["metadata"].get("namespace"))


class Families:
    """Pods must come last. Of those it keeps only the few that own something, as a LeaderWorkerSet's leaders do."""

    def __init__(self) -> None:
        self._owners: dict[Member, Member] = {}
        self._owning_pods: set[Member] = set()

    def add(self, child: Member, owner: Member) -> None:
        if child.kind != "Pod" or child in self._owning_pods:
            self._owners[child] = owner
        if owner.kind == "Pod":
            self._owning_pods.add(owner)

    def head_of(self, member: Member) -> Member:
        seen = {member}  # references are taken on trust, and can form a ring
        while (owner := self._owners.get(member)) and owner not in seen:
            seen.add(member := owner)
        return member
