"""Judges subjects under one policy and one set of cluster facts."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from msgspec.structs import replace

from chipgate.cluster.facts import ClusterFacts
from chipgate.documents.document import Document
from chipgate.engine.alternatives import choices_of, may_vary
from chipgate.engine.verdicts import DISTANT, Said, across_alternatives, without_echoes
from chipgate.links import Links
from chipgate.policy.settings import Policy
from chipgate.readers.formats import read_document
from chipgate.readers.reading import Reading
from chipgate.report import Crash, Finding, Report, Unchecked
from chipgate.rules.context import Context
from chipgate.rules.rule import Problem, Rule, Undecided
from chipgate.subjects.hardware import Accelerated
from chipgate.subjects.subject import InputFault, Subject
from chipgate.subjects.workload import Workload

_NO_FACTS = ClusterFacts()


class Checker:
    """`cluster` holds the facts from flags and from the cluster itself, which come before the policy's."""

    def __init__(self, policy: Policy, *, cluster: ClusterFacts = _NO_FACTS, admission: bool = False) -> None:
        self.policy = policy
        self._admission = admission
        self._cluster = cluster.over(policy.cluster)
        self._targets = [
            (target.covers, cluster.over(target.cluster).over(policy.cluster)) for target in policy.targets
        ]
        self._options = {
            rule.id: {name: option.default for name, option in rule.options.items()}
            | dict(policy.options.get(rule.id, {}))
            for rule in policy.rules
            if rule.options
        }
        self._plans: dict[tuple[type, bool, bool], list[Rule]] = {}

    def check_object(self, obj: Any, namespace: str | None = None) -> Report:
        return self.judge(read_document(Document(obj), Reading(catalog=self.policy.catalog, namespace=namespace)))

    def judge(self, subjects: Sequence[Subject], changed: Collection[str] | None = None) -> Report:
        """With `changed`, only subjects that come from those files, or link to them, are reported."""
        report = Report()
        links = Links(subjects)
        reported: set[object] = set()
        for subject in subjects:
            cluster = self._cluster_for(subject) if self._targets else self._cluster
            links.begin(cluster.objects)
            verdict = self._verdict(subject, cluster, links, report)
            if changed is not None and not _touches(subject, links, changed):
                continue
            report.subjects += not isinstance(subject, InputFault)
            for said in verdict:
                if (key := said.key) not in reported:
                    reported.add(key)
                    self._record(said, subject, report)
        return report

    def _cluster_for(self, subject: Subject) -> ClusterFacts:
        document = subject.at.document
        for path in filter(None, (document.original.origin, document.path)):  # an overlay comes before its base
            for covers, facts in self._targets:
                if covers(path):
                    return facts
        return self._cluster

    def _verdict(self, subject: Subject, cluster: ClusterFacts, links: Links, report: Report) -> list[Said]:
        if not (isinstance(subject, Accelerated) and may_vary(subject, cluster)):
            return self._run_rules(subject, cluster, links, report)
        choices = choices_of(subject, links, cluster, self.policy.catalog)
        near: list[list[Said]] = []
        distant: list[list[Said]] = []
        for hardware in choices:
            said = self._run_rules(replace(subject, hardware=hardware), cluster, links, report)
            (distant if hardware.distant else near).append(said)
        pools = subject.pools if isinstance(subject, Workload) else ()
        return across_alternatives(near, distant, [pool.at for pool in pools if pool.filtered])

    def _run_rules(self, subject: Subject, cluster: ClusterFacts, links: Links, report: Report) -> list[Said]:
        context = Context(subject, self.policy.catalog, cluster, links, self._options, self._admission)
        said: list[Said] = []
        for rule in self._rules_for(subject):
            try:
                for outcome in rule.check(subject, context) or ():
                    said.append(self._weigh(rule, outcome))
            except (Exception, SystemExit) as error:  # a rule that crashes must not take the others with it
                report.crashes.append(Crash(rule.id, subject.title, error))
                said.append(Said(rule, Undecided(f"the rule crashed: {type(error).__name__}: {error}", subject.at)))
        return without_echoes(said) if len(said) > 1 else said

    def _rules_for(self, subject: Subject) -> list[Rule]:
        key: tuple[type, bool, bool]
        if isinstance(subject, Accelerated):
            key = (type(subject), subject.may_use_tpu, subject.may_use_gpu)
        else:
            key = (type(subject), True, True)
        if key not in self._plans:
            wanted = {None: True, "tpu": key[1], "gpu": key[2]}
            self._plans[key] = [
                rule
                for rule in self.policy.rules
                if isinstance(subject, rule.on)
                and wanted[rule.accelerator]
                and self.policy.severities.get(rule.id) != "off"
            ]
        return self._plans[key]

    def _weigh(self, rule: Rule, outcome: Problem | Undecided) -> Said:
        if isinstance(outcome, Undecided):
            return Said(rule, outcome)
        if not isinstance(outcome, Problem):
            raise TypeError(f"a rule yields Problem or Undecided, not {type(outcome).__name__}")
        chosen = self.policy.severities.get(rule.id)
        said = Said(rule, outcome, chosen if chosen and chosen != "off" else outcome.severity or rule.severity)
        return said.without_denial(DISTANT) if outcome.distant else said

    def _record(self, said: Said, subject: Subject, report: Report) -> None:
        if isinstance(said.outcome, Undecided):
            report.unchecked.append(Unchecked(said.rule.id, said.outcome, subject))
            return
        finding = Finding(said.rule.id, said.severity or said.rule.severity, said.outcome, subject)
        exemption = next((exemption for exemption in self.policy.exemptions if exemption.covers(finding)), None)
        if exemption:
            report.exempted.append((finding, exemption))
        else:
            report.findings.append(finding)


def _touches(subject: Subject, links: Links, changed: Collection[str]) -> bool:
    documents = (
        subject.at.document,
        *subject.also_from,
        *(linked.at.document for group in links.followed for linked in group),
    )
    return any(document.path in changed for document in documents)
