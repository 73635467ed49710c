"""Why an accelerator workload is not running: it cannot fit, or it only waits its turn."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from chipgate.catalog import Catalog
from chipgate.cluster.demand import fitting_pool
from chipgate.cluster.facts import ClusterFacts
from chipgate.documents.document import Document
from chipgate.documents.node import Node
from chipgate.report import Finding, Report
from chipgate.rules.cluster.fit import ALREADY_WRONG
from chipgate.rules.rule import Problem
from chipgate.subjects.subject import Subject
from chipgate.subjects.workload import Workload
from chipgate_webhook.kube import Json
from chipgate_webhook.live import lifecycle
from chipgate_webhook.live.families import Member

WAITING_RULE = "cluster-fit"
_CLUSTER_RULES = (WAITING_RULE, "cluster-queue")
_STATUS = Node.root(Document({}))["status"]


class Wait(Struct, frozen=True, kw_only=True):
    pods: int  # 0 where a queue holds the whole job back
    queue: str | None
    pools: frozenset[str | None]  # for each part, one that can hold it; None where none is sure to
    doubt: str | None
    scheduler_says: str | None

    @classmethod
    def of(
        cls, obj: Json, parts: Sequence[Workload], report: Report, cluster: ClusterFacts, catalog: Catalog
    ) -> Wait | None:
        """None unless it is an accelerator pod with no node, or such a job suspended in a queue."""
        pods = int(lifecycle.waits_for_node(obj))
        queue = next((part.queue.key.name for part in parts if part.queue and part.queue.key), None)
        if not parts or not (pods or (queue and lifecycle.is_suspended(obj))):
            return None
        return cls(
            pods=pods,
            queue=queue,
            pools=frozenset(fitting_pool(part, cluster, catalog) for part in parts),
            doubt=doubt_in(report),
            scheduler_says=lifecycle.scheduler_message(obj),
        )

    def joined(self, earlier: Wait | None) -> Wait:
        if earlier is None:
            return self
        return Wait(
            pods=earlier.pods + self.pods,
            queue=earlier.queue or self.queue,
            pools=earlier.pools | self.pools,
            doubt=earlier.doubt or self.doubt,
            scheduler_says=earlier.scheduler_says or self.scheduler_says,
        )

    def explained(self, head: Member, findings: Sequence[Finding], doubt: str | None) -> Finding:
        """A note on the object that a person wrote, given what was found in it and what was left in doubt."""
        problem = Problem(
            self._state() + self._reason(findings, doubt or self.doubt),
            _STATUS,
            help=self.scheduler_says and f"the scheduler says: {self.scheduler_says}",
        )
        about = Subject(kind=head.kind, name=head.name, namespace=head.namespace, at=_STATUS)
        return Finding(WAITING_RULE, "info", problem, about)

    def _state(self) -> str:
        if not self.pods:
            return f"suspended in queue {self.queue}"
        return "1 pod is Pending" if self.pods == 1 else f"{self.pods:,} pods are Pending"

    def _reason(self, findings: Sequence[Finding], doubt: str | None) -> str:
        if cause := next(filter(explains_waiting, findings), None):
            return f": {cause.message}"
        if wrong := next((each for each in findings if each.rule in ALREADY_WRONG and each.severity == "error"), None):
            return f", and the job cannot run as written: {wrong.message}"
        if doubt:
            return f", and may or may not fit: {doubt}"
        if None in self.pools:
            return ", and no node that exists now is sure to hold it"
        return f", but only waiting: {' and '.join(sorted(filter(None, self.pools)))} can hold this job"


def explains_waiting(finding: Finding) -> bool:
    return finding.rule in _CLUSTER_RULES


def doubt_in(report: Report) -> str | None:
    return next((item.reason for item in report.unchecked if item.rule in _CLUSTER_RULES), None)
