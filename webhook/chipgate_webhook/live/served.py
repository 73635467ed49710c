"""Which kinds an API server serves, and at which version."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Protocol, TypeVar

from msgspec import Struct

from chipgate_webhook.kube import Json, KubeApi


class Resource(Protocol):
    @property
    def group(self) -> str: ...
    @property
    def plural(self) -> str: ...


R = TypeVar("R", bound=Resource)


class Collection(Struct, frozen=True):
    api_version: str
    kind: str
    plural: str
    namespaced: bool

    def path(self, namespace: str | None = None) -> str:
        scope = f"/namespaces/{namespace}" if namespace else ""
        return f"{_root(self.api_version)}{scope}/{self.plural}"

    def typed(self, item: Json) -> Json:
        """The items of a built-in kind's list do not say what they are."""
        return {**item, "apiVersion": self.api_version, "kind": self.kind}


def served(api: KubeApi, resources: Iterable[R]) -> Iterator[tuple[R, Collection]]:
    """Those of `resources` that exist, in the same order."""
    groups: dict[str, dict[str, Collection]] = {}
    for resource in resources:
        if resource.group not in groups:
            groups[resource.group] = _collections_in(api, resource.group)
        if collection := groups[resource.group].get(resource.plural):
            yield resource, collection


def _collections_in(api: KubeApi, group: str) -> dict[str, Collection]:
    """Each at the best version that has it: a group's preferred version need not hold all of its kinds."""
    found: dict[str, Collection] = {}
    for api_version in _versions_of(api, group):
        for entry in _listed(api, _root(api_version), "resources"):
            found.setdefault(entry["name"], Collection(api_version, entry["kind"], entry["name"], entry["namespaced"]))
    return found


def _versions_of(api: KubeApi, group: str) -> list[str]:
    """The API server lists them best first."""
    return [entry["groupVersion"] for entry in _listed(api, f"/apis/{group}", "versions")] if group else ["v1"]


def _listed(api: KubeApi, path: str, key: str) -> list[Any]:
    return (api.find(path) or {}).get(key) or []


def _root(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
