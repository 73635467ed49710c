"""The Kubernetes kinds that a site declares in its policy. Paths are those of `readers.kubernetes.paths`."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

Shape = Literal["template", "spec", "container"]


class SitePods(Struct, frozen=True, kw_only=True):
    path: str
    shape: Shape = "template"
    hosts: str | None = None
    replicas: str | None = None


class SiteEnd(Struct, frozen=True, kw_only=True):
    path: str
    values: tuple[str | int | bool, ...]


class SiteKind(Struct, frozen=True, kw_only=True):
    group: str
    kind: str
    plural: str
    pods: tuple[SitePods, ...]
    complete: bool = False
    finished: tuple[SiteEnd, ...] = ()
