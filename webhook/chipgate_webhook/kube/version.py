"""Keeps the webhook's GKE version in step with the API server's."""

import threading
import time

from chipgate_webhook.background import Background
from chipgate_webhook.current import Current
from chipgate_webhook.kube.client import KubeApi
from chipgate_webhook.kube.context import gke_version
from chipgate_webhook.telemetry import log
from chipgate_webhook.telemetry.metrics import Metrics

_REFRESH_SECONDS = 60
_START_SECONDS = 2


def follow_cluster(api: KubeApi, current: Current, metrics: Metrics, background: Background) -> None:
    """Waits briefly for the first answer, so that the first reviews have it, but starts without one."""
    answered = threading.Event()
    known: str | None = None

    def refresh() -> None:
        nonlocal known
        reported = str(api.get("/version").get("gitVersion"))
        if reported != known:
            known, version = reported, gke_version(reported)
            current.discover(gke_version=version)
            log.info("cluster-discovered", server_version=reported, gke_version=version)
        metrics.cluster_refresh.value = time.time()
        answered.set()

    background.repeat("discovery", refresh, _REFRESH_SECONDS)
    answered.wait(_START_SECONDS)
