"""What Kueue itself says of the jobs that it holds back, in the Workload that it keeps for each."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from chipgate.fields.plain import list_at, member
from chipgate.readers.kubernetes.kinds.kueue import WORKLOAD
from chipgate_webhook.audit import lifecycle
from chipgate_webhook.audit.obstacles import ASK_FOR_QUEUE, Obstacle
from chipgate_webhook.kube import shapes
from chipgate_webhook.kube.client import ApiError, Json, KubeApi
from chipgate_webhook.kube.discovery import served
from chipgate_webhook.kube.watched import FORBIDDEN, KUEUE

_TURNS = {
    "WaitingForQuota": "for quota",
    "WaitingForPreemptedWorkloads": "for preempted jobs to give up their quota",
    "WaitingForPodsReady": "for the pods of jobs that were admitted earlier",
    "PendingEvaluation": "for its turn in the queue",
}
_NEVER = ("ExceedsMaxQuota", "NoMatchingFlavor")
_BLOCKED = ("Misconfigured", "Suspended", "Inadmissible", "OnHold", "AdmissionGated")
# Before Kueue 0.19 the reason is `Pending`, and only the message tells.
_PASSING_WORDS = ("insufficient unused quota", "Pending the preemption")
_LASTING_WORDS = ("maximum capacity", "unavailable in ClusterQueue")
_UNSUITED_WORDS = ("untolerated taint", "doesn't match node affinity")


class KueueWorkloads(Struct, frozen=True):
    # By the owner's uid. None where the cluster has no such kind.
    holds: Mapping[str, Obstacle] | None = None
    forbidden: bool = False

    @classmethod
    def read(cls, api: KubeApi, namespace: str | None) -> KueueWorkloads:
        for _, collection in served(api, [WORKLOAD]):
            pages = api.pages(collection.path(namespace), shape=shapes.page_of(WORKLOAD))
            try:
                return cls.of(item for page in pages for item in page["items"])
            except ApiError as error:
                if error.status != FORBIDDEN:
                    raise
                return cls(forbidden=True)
        return cls()

    @classmethod
    def of(cls, workloads: Iterable[Json]) -> KueueWorkloads:
        holds: dict[str, Obstacle] = {}
        for workload in workloads:
            if member(lifecycle.condition(workload, "Finished"), "status") != "True":
                metadata, hold = workload["metadata"], _hold(workload)
                owners = [owner["uid"] for owner in metadata.get("ownerReferences") or ()]
                for uid in filter(None, (*owners, member(metadata, "labels", f"{KUEUE}/job-uid"))):
                    if uid not in holds or holds[uid].outlook == "turn":
                        holds[uid] = hold
        return cls(holds)

    def obstacle(self, obj: Json) -> Obstacle | None:
        if self.forbidden:
            return Obstacle("unknown", "you may not list Kueue's Workloads, which tell why")
        if self.holds is None:
            return None
        uid = obj["metadata"]["uid"]
        if lifecycle.is_pod(obj):  # its Workload may be that of its group
            return self.holds.get(uid) or self.holds.get(lifecycle.controller_of(obj).get("uid", ""))
        remedy = "ask whether Kueue runs, and manages this kind and this namespace"
        return self.holds.get(uid, Obstacle("blocked", "Kueue has made no Workload for it", remedy))


def _hold(workload: Json) -> Obstacle:
    evicted = lifecycle.condition(workload, "Evicted")
    eviction = f"; Kueue evicted it: {_words(evicted)}" if evicted.get("status") == "True" else ""
    if member(workload, "spec", "active") is False:
        remedy = "set spec.active to true in the Workload, or submit the job again"
        return Obstacle("blocked", f"its Workload is deactivated{eviction}", remedy)
    reserved = lifecycle.condition(workload, "QuotaReserved")
    if not reserved:
        return Obstacle("turn", "for its turn in the queue, where Kueue has not tried it yet")
    hold = _after_quota(workload) if reserved.get("status") == "True" else _before_quota(reserved)
    return replace(hold, text=hold.text + eviction)


def _after_quota(workload: Json) -> Obstacle:
    pending = [check for check in list_at(workload, "status", "admissionChecks") if member(check, "state") != "Ready"]
    if not pending:
        return Obstacle("turn", "for Kueue to start it, as it has its quota")
    rejected = [check for check in pending if member(check, "state") == "Rejected"]
    check = (rejected or pending)[0]
    text = f"it has quota, but has not passed the admission check {member(check, 'name')}"
    text += f" ({message})" if (message := member(check, "message")) else ""
    return Obstacle("blocked", text, ASK_FOR_QUEUE) if rejected else Obstacle("waiting", text)


def _before_quota(reserved: Json) -> Obstacle:
    reason, message = str(reserved.get("reason")), _words(reserved)
    passing, lasting, unsuited = (
        any(words in message for words in each) for each in (_PASSING_WORDS, _LASTING_WORDS, _UNSUITED_WORDS)
    )
    says = f"Kueue says: {message}"
    if reason in _TURNS or (passing and not lasting and reason not in _NEVER):
        return Obstacle("turn", f"{_TURNS.get(reason, 'for quota')} ({says})")
    if reason == "TopologyPlacementFailed":
        return Obstacle("waiting", says)
    if passing and reason not in _NEVER:  # one of its flavors may come free
        return Obstacle("unknown", says)
    if reason == "ExceedsMaxQuota" or lasting:
        return Obstacle("never", says, "ask for less, or use a queue whose quota covers the job")
    if reason == "NoMatchingFlavor" or unsuited:
        return Obstacle("never", says, "change its nodeSelector or tolerations to suit a flavor, or use another queue")
    return Obstacle("blocked", says, ASK_FOR_QUEUE) if reason in _BLOCKED else Obstacle("unknown", says)


def _words(condition: Json) -> str:
    return str(condition.get("message") or condition.get("reason"))
