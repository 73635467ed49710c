"""Judges the workloads that a cluster already holds, a page at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from chipgate.cluster.facts import ClusterFacts
from chipgate.documents.document import Document
from chipgate.engine.checker import Checker
from chipgate.policy.settings import Policy
from chipgate.readers.formats import read_document
from chipgate.readers.kubernetes.kinds import KINDS
from chipgate.readers.reading import Reading
from chipgate.report import Finding, Report
from chipgate.subjects.workload import Workload
from chipgate_webhook.admission import leniency
from chipgate_webhook.admission.review import Request
from chipgate_webhook.kube import Json, KubeApi
from chipgate_webhook.live import lifecycle, shapes
from chipgate_webhook.live.families import Families, Member
from chipgate_webhook.live.kept import KeptFinding, KeptUnchecked
from chipgate_webhook.live.served import served
from chipgate_webhook.live.waiting import WAITING_RULE, Wait, doubt_in, explains_waiting


def stored_workloads(api: KubeApi, namespace: str | None) -> Iterator[Json]:
    """Every object of the kinds that the webhook checks, pods last."""
    kinds = sorted(KINDS.values(), key=lambda kind: (kind.name == "Pod", kind.group, kind.name))
    for _, collection in served(api, kinds):
        if collection.namespaced or not namespace:
            for page in api.pages(collection.path(namespace), shape=shapes.Page[shapes.Workload]):
                yield from map(collection.typed, page["items"])


def audit(workloads: Iterable[Json], policy: Policy, cluster: ClusterFacts) -> Report:
    """Pods must come last."""
    run = _Audit(policy, cluster)
    for workload in workloads:
        if not lifecycle.is_over(workload):
            run.take(workload)
    return run.finish()


class _Audit:
    def __init__(self, policy: Policy, cluster: ClusterFacts) -> None:
        self._checker = Checker(policy, cluster=cluster, admission=True)
        self._cluster = cluster
        self._reading = Reading(catalog=policy.catalog)
        self._strict = policy.admission.strict_children
        self._report = Report()
        self._families = Families()
        self._said: defaultdict[Member, list[Finding]] = defaultdict(list)  # exempted findings too
        self._of_children: dict[tuple[Member, str], Finding] = {}  # the first of each rule under each owner
        self._doubts: dict[Member, str] = {}
        self._waits: dict[Member, Wait] = {}

    def take(self, workload: Json) -> None:
        request = Request("audit", "CREATE", object=workload)  # type: ignore[arg-type]
        if leniency.is_mirror_pod(request):
            return
        if leniency.is_child(request):
            self._take_child(workload)
        else:
            self._take_head(workload)

    def finish(self) -> Report:
        for (owner, rule), finding in self._of_children.items():
            said = self._said[self._families.head_of(owner)]
            if all(earlier.rule != rule for earlier in said):
                said.append(finding)
                self._report.findings.append(finding)
        if self._checker.policy.severities.get(WAITING_RULE) != "off":
            for head, wait in self._waits_by_head():
                self._report.findings.append(wait.explained(head, self._said[head], self._doubts.get(head)))
        self._report.findings.sort(key=lambda finding: (finding.namespace or "", finding.subject))
        return self._report

    def _take_head(self, workload: Json) -> None:
        member = Member.of(workload)
        workloads, report = self._judge(workload)
        report.findings = [KeptFinding(finding) for finding in report.findings]
        report.exempted = [(KeptFinding(finding), exemption) for finding, exemption in report.exempted]
        report.unchecked = [KeptUnchecked(item) for item in report.unchecked]
        self._report.findings += report.findings
        self._report.exempted += report.exempted
        self._report.unchecked += report.unchecked
        self._report.subjects += report.subjects
        if said := [*report.findings, *(finding for finding, _ in report.exempted)]:
            self._said[member] = said
        if doubt := doubt_in(report):
            self._doubts[member] = doubt
        if wait := Wait.of(workload, workloads, report, self._cluster, self._reading.catalog):
            self._waits[member] = wait

    def _take_child(self, workload: Json) -> None:
        """A child can show what its owner does not, such as the selectors that Kueue added."""
        member, owner = Member.of(workload), Member.owner_of(workload)
        self._families.add(member, owner)
        waiting = lifecycle.waits_for_node(workload) or lifecycle.is_suspended(workload)
        if not (waiting or self._strict):
            return
        workloads, report = self._judge(workload)
        for finding in report.findings:
            wanted = finding.severity == "error" or (waiting and explains_waiting(finding))
            if wanted and (owner, finding.rule) not in self._of_children:
                kept = self._of_children[owner, finding.rule] = KeptFinding(finding)
                if kept.severity == "error" and not self._strict:
                    kept.severity = "warning"  # as at admission
        if waiting and (wait := Wait.of(workload, workloads, report, self._cluster, self._reading.catalog)):
            self._waits[owner] = wait.joined(self._waits.get(owner))

    def _judge(self, workload: Json) -> tuple[list[Workload], Report]:
        written = {key: value for key, value in workload.items() if key != "status"}
        subjects = read_document(Document(written), self._reading)
        report = self._checker.judge(subjects)
        for crash in report.crashes:
            crash.error.__traceback__ = None  # its frames hold the object
        self._report.crashes += report.crashes
        return [subject for subject in subjects if isinstance(subject, Workload)], report

    def _waits_by_head(self) -> Iterable[tuple[Member, Wait]]:
        by_head: dict[Member, Wait] = {}
        for member, wait in self._waits.items():
            head = self._families.head_of(member)
            by_head[head] = wait.joined(by_head.get(head))
        return by_head.items()
