"""A cluster of the user's kubeconfig, read once."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler

from kubernetes.config.kube_config import KUBE_CONFIG_DEFAULT_LOCATION, KubeConfigMerger
from msgspec.structs import replace
from urllib3.exceptions import InsecureRequestWarning

from chipgate.catalog import Catalog
from chipgate.errors import ChipgateError
from chipgate.inputs.cluster_summary import ClusterSummary
from chipgate.scheduling.facts import ClusterFacts
from chipgate.values.gke_version import parse_gke_version
from chipgate_webhook.kube.client import ApiError, Json, KubeApi, flattened
from chipgate_webhook.kube.discovery import Collection, served
from chipgate_webhook.kube.watched import FORBIDDEN, WATCHED_KINDS, WatchedKind


@contextmanager
def connected(context: str | None) -> Iterator[KubeApi]:
    """With None, the current context. A call that fails in the block becomes an error of one line."""
    cluster = "the current context" if context is None else f"context {context}"
    # The client only logs that a credential plugin failed, and goes on with no credentials.
    logged = BufferingHandler(capacity=1000)
    logged.setLevel(logging.ERROR)
    logging.root.addHandler(logged)
    try:
        with warnings.catch_warnings(action="ignore", category=InsecureRequestWarning):
            api = KubeApi.from_kubeconfig(None, context)
            if logged.buffer:
                raise ChipgateError(f"no credentials for {cluster}: {flattened(logged.buffer[0].getMessage())}")
            yield api
    except ApiError as error:
        raise ChipgateError(f"cannot read the cluster of {cluster}: {flattened(error)}") from error
    finally:
        logging.root.removeHandler(logged)


def namespace_of(context: str | None) -> str | None:
    """Where kubectl would put an object that names no namespace."""
    merged = KubeConfigMerger(KUBE_CONFIG_DEFAULT_LOCATION).config  # type: ignore[no-untyped-call]
    name = merged["current-context"] if context is None else context
    namespace = merged["contexts"].get_with_name(name)["context"].safe_get("namespace")
    return str(namespace) if namespace else None


def read_facts(api: KubeApi, catalog: Catalog, tenant: str | None = None) -> ClusterFacts:
    """For the `tenant` of a namespace no right is required, and what is forbidden elsewhere is read there."""
    version = gke_version(str(api.get("/version").get("gitVersion")))
    summary = ClusterSummary(catalog)
    unread = set()
    for source, collection in served(api, WATCHED_KINDS):
        try:
            for item in _objects(api, source, collection, tenant):
                summary.put(collection.typed(item))
        except ApiError as error:
            if not (source.excuses(error) or (tenant and error.status == FORBIDDEN)):
                raise
            unread.add(source.kind)
    # Without its ComputeClass or its flavor, a job could seem to fit no node.
    complete = False if any(each.kind in unread and not each.optional for each in WATCHED_KINDS) else None
    facts = ClusterFacts(gke_version=version, unread=frozenset(unread)).over(summary.facts(complete=complete))
    return replace(facts, nodes=None, stocks=None) if "Node" in unread else facts


def _objects(api: KubeApi, source: WatchedKind, collection: Collection, tenant: str | None) -> Iterator[Json]:
    try:
        for page in source.pages(api, collection):
            yield from page["items"]
    except ApiError as error:
        if not tenant or error.status != FORBIDDEN:
            raise
        if source.kind == "Namespace":  # a Role can grant its own
            yield from filter(None, [api.find(f"{collection.path()}/{tenant}")])
        elif collection.namespaced and not source.namespace:
            yield from _objects(api, replace(source, namespace=tenant), collection, None)
        else:
            raise


def gke_version(git_version: str) -> str | None:
    """None on any other kind of cluster, where GKE's minimum versions mean nothing."""
    releases = parse_gke_version(git_version)
    return git_version.removeprefix("v") if releases and releases.exact else None
