"""The way from a workload to its ClusterQueue, and the flavors that it can be admitted under."""

from __future__ import annotations

from collections.abc import Callable

from msgspec import Struct

from chipgate.links import Link
from chipgate.subjects.pod import Pod
from chipgate.subjects.queue import ClusterQueue, Flavor, FlavorQuotas, LocalQueue
from chipgate.subjects.subject import Key, Subject
from chipgate.subjects.workload import Workload

# Finds what provides a key, as seen from a subject.
Follow = Callable[[Key, Subject], Link | None]


class Queue(Struct, frozen=True):
    quotas: ClusterQueue
    distant: bool
    follow: Follow

    def flavor(self, entry: FlavorQuotas) -> Flavor | None:
        """None where it is out of sight, or where only another folder has one of that name."""
        link = self.follow(entry.flavor.key, self.quotas) if entry.flavor.key else None
        return link.subject if link and not link.distant and isinstance(link.subject, Flavor) else None


def queue_of(workload: Workload, follow: Follow) -> Queue | None:
    local = follow(workload.queue.key, workload) if workload.queue and workload.queue.key else None
    if local is None or not isinstance(local.subject, LocalQueue) or local.subject.cluster_queue.key is None:
        return None
    link = follow(local.subject.cluster_queue.key, local.subject)
    if link is None or not isinstance(link.subject, ClusterQueue):
        return None
    return Queue(link.subject, local.distant or link.distant, follow)


def conflict(pod: Pod, flavor: Flavor) -> str | None:
    """A label of the flavor that the pod rules out."""
    for key, label in flavor.labels.items():
        if label.value is not None and not _accepts(pod, key, label.value):
            return f"{key}: {label.value}"
    return None


def _accepts(pod: Pod, key: str, value: str) -> bool:
    if key in pod.selector and pod.selector[key].value not in (None, value):
        return False
    for term in pod.terms:
        listed = [(each.operator.value, {one.value for one in each.values}) for each in term if each.key.value == key]
        if not any(_rules_out(operator, values, value) for operator, values in listed):
            return True
    return not pod.terms


def _rules_out(operator: str | None, values: set[str | None], value: str) -> bool:
    if operator == "In":
        return values.isdisjoint((None, value))
    return operator == "DoesNotExist" or (operator == "NotIn" and value in values)
