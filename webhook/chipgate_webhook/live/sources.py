"""The kinds that cluster facts are made of."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from chipgate_webhook.kube import Json, KubeApi
from chipgate_webhook.live.served import Collection
from chipgate_webhook.live.shapes import Described, Event, Node, Page

# Decoding a page holds the interpreter's lock, and a node is some 20 KB.
_PAGE_SIZE = 100


class Source(Struct, frozen=True):
    group: str
    kind: str
    plural: str
    page: Any = Page[Described]
    event: Any = Event[Described]

    def pages(self, api: KubeApi, collection: Collection) -> Iterator[Json]:
        return api.pages(collection.path(), {"limit": _PAGE_SIZE}, self.page)


SOURCES = (
    Source("", "Node", "nodes", Page[Node], Event[Node]),
    Source("cloud.google.com", "ComputeClass", "computeclasses"),
    Source("kueue.x-k8s.io", "ResourceFlavor", "resourceflavors"),
    Source("kueue.x-k8s.io", "ClusterQueue", "clusterqueues"),
    Source("kueue.x-k8s.io", "LocalQueue", "localqueues"),
    Source("kueue.x-k8s.io", "Cohort", "cohorts"),
)
