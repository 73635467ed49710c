"""Keeps the policy in force in step with its file."""

from pathlib import Path

from chipgate.policy.file import load_policy
from chipgate_webhook.background import FILE_POLL_SECONDS, Background, FileWatch
from chipgate_webhook.current import Current
from chipgate_webhook.telemetry import log
from chipgate_webhook.telemetry.metrics import Metrics


def follow_policy_file(path: Path, current: Current, metrics: Metrics, background: Background) -> None:
    """A bad file raises now. Later it is refused, and the last good policy stays."""

    def reload() -> None:
        try:
            current.set_policy(load_policy(path))
        except Exception as error:  # not only PolicyError: whatever the cause, the policy in force is now stale
            metrics.policy_reloads.add("refused")
            metrics.policy_stale.value = 1
            log.error("policy-refused", path=str(path), error=str(error))
        else:
            metrics.policy_reloads.add("loaded")
            metrics.policy_stale.value = 0
            log.info("policy-loaded", path=str(path))

    watch = FileWatch([path], reload)  # before the first load, so that no change falls between the two
    current.set_policy(load_policy(path))
    background.repeat("policy", watch.poll, FILE_POLL_SECONDS)
