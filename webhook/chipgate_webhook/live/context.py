"""A cluster of the user's kubeconfig, read once."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler

from kubernetes.config.kube_config import KUBE_CONFIG_DEFAULT_LOCATION, KubeConfigMerger
from urllib3.exceptions import InsecureRequestWarning

from chipgate.catalog import Catalog
from chipgate.cluster.facts import ClusterFacts
from chipgate.cluster.summary import ClusterSummary
from chipgate.errors import ChipgateError
from chipgate_webhook.discovery import gke_version
from chipgate_webhook.kube import ApiError, KubeApi
from chipgate_webhook.live.served import served
from chipgate_webhook.live.sources import SOURCES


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
                raise ChipgateError(f"no credentials for {cluster}: {_one_line(logged.buffer[0].getMessage())}")
            yield api
    except ApiError as error:
        raise ChipgateError(f"cannot read the cluster of {cluster}: {_one_line(str(error))}") from error
    finally:
        logging.root.removeHandler(logged)


def namespace_of(context: str) -> str | None:
    """Where kubectl would put an object that names no namespace."""
    merged = KubeConfigMerger(KUBE_CONFIG_DEFAULT_LOCATION).config  # type: ignore[no-untyped-call]
    namespace = merged["contexts"].get_with_name(context)["context"].safe_get("namespace")
    return str(namespace) if namespace else None


def read_facts(api: KubeApi, catalog: Catalog) -> ClusterFacts:
    version = gke_version(str(api.get("/version").get("gitVersion")))
    summary = ClusterSummary(catalog)
    for source, collection in served(api, SOURCES):
        for page in source.pages(api, collection):
            for item in page["items"]:
                summary.put(collection.typed(item))
    return ClusterFacts(gke_version=version).over(summary.facts())


def _one_line(text: str) -> str:
    return " ".join(text.split())
