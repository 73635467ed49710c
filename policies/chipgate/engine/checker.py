"""Judges subjects under one policy and one set of cluster facts."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from chipgate.engine.alternatives import Alternatives
from chipgate.engine.deadline import Deadline, OutOfTime, not_an_outcome
from chipgate.engine.echoes import without_echoes
from chipgate.engine.jobs import assumptions_of, workloads_by_first
from chipgate.engine.report import Finding, Report, Unchecked
from chipgate.engine.verdicts import RuleResult
from chipgate.engine.whole_job import whole_job
from chipgate.fields.document import Document
from chipgate.inputs.gaps import Crash, Unread
from chipgate.policy.settings import Exemption, Policy, Sender, Severities, matching
from chipgate.policy.site_rules import Requirement
from chipgate.readers.context import ReadContext
from chipgate.readers.formats import read_document
from chipgate.rules import builtin_rules
from chipgate.rules.context import Context
from chipgate.rules.rule import Problem, Rule, Undecided
from chipgate.rules.topics import topics_of
from chipgate.scheduling.facts import ClusterFacts
from chipgate.subjects.base import finished
from chipgate.subjects.hardware import Accelerated
from chipgate.subjects.job import Job
from chipgate.subjects.links import Links
from chipgate.subjects.subject import DISTANT, InputFault, Subject
from chipgate.subjects.workload import Workload

_NO_FACTS = ClusterFacts()


class Checker:
    """`cluster` holds the facts from flags and from the cluster itself, which come before the policy's."""

    def __init__(self, policy: Policy, *, cluster: ClusterFacts = _NO_FACTS, admission: bool = False) -> None:
        self.policy = policy
        self._admission = admission
        self._given = cluster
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
        self._rules_by_subject: dict[tuple[object, ...], list[Rule]] = {}
        self._rules_by_topics: dict[tuple[object, ...], list[Rule]] = {}
        self._severities_by_patterns: dict[tuple[str, ...], Severities] = {(): policy.severities}
        own = frozenset(policy.rules).difference(builtin_rules())
        self._site_rules = frozenset(rule for rule in own if not isinstance(rule.check, Requirement))  # may not end
        self._job_rules = [rule for rule in policy.rules if issubclass(Job, rule.on) and not policy.is_off(rule.id)]
        self._job_fields = {
            field
            for rule in self._job_rules
            for field in (rule.check.fields if isinstance(rule.check, Requirement) else Job.__struct_fields__)
        }
        self._sender: Sender | None = None
        self.deadline: Deadline | None = None

    @property
    def unread_facts(self) -> list[Unread]:
        """What was given as a cluster and is of no kind that a reader knows."""
        every = (self._given, self.policy.cluster, *(target.cluster for target in self.policy.targets))
        skipped = dict.fromkeys(each for facts in every for each in facts.skipped)
        return [Unread(path, reason, of_cluster=True) for path, reason in skipped]

    def within(self, deadline: Deadline | None) -> Checker:
        """The same checker, which can be stopped. It then reports what it found, and the rest is `deadline.left`."""
        return self._with(deadline=deadline)

    def for_sender(self, sender: Sender | None) -> Checker:
        """The same checker, for which the exemptions of this user and their groups hold too."""
        return self._with(_sender=sender) if self.policy.exemptions else self

    def _with(self, **changes: object) -> Checker:
        changed = object.__new__(Checker)  # `copy` would cost every review several microseconds
        changed.__dict__ = self.__dict__ | changes
        return changed

    def check_object(self, obj: Any, namespace: str | None = None) -> Report:
        return self.judge(self.read_object(obj, namespace))

    def read_object(self, obj: Any, namespace: str | None = None) -> list[Subject]:
        """Nothing, if the time runs out."""
        try:
            if self.deadline and self.deadline.passed:
                raise OutOfTime
            return read_document(Document(obj), ReadContext(catalog=self.policy.catalog, namespace=namespace))
        except OutOfTime:
            severities = self.policy.severities_in(namespace)
            self._leave([rule for rule in self.policy.rules if severities.get(rule.id) != "off"])
            return []

    def judge(self, subjects: Sequence[Subject], changed: Collection[str] | None = None) -> Report:
        """With `changed`, only subjects that come from those files, or link to them, are reported."""
        report = Report()
        subjects = finished(subjects, lambda subject: self.cluster_for(subject).objects)
        links = Links(subjects)
        alternatives = Alternatives(links, self.policy.catalog)
        jobs = workloads_by_first(subjects) if self._job_rules else None
        reported: set[object] = set()
        judged = 0
        try:
            for subject in subjects:
                if self.deadline and self.deadline.passed:
                    raise OutOfTime
                cluster = self.cluster_for(subject) if self._targets else self._cluster
                links.begin(cluster.objects)
                verdict = self._verdict(subject, cluster, alternatives, links, report)
                if jobs and (workloads := jobs.get(id(subject))):
                    verdict += self._job_verdict(workloads, cluster, alternatives, links, report)
                if changed is None or _touches(subject, links, changed):
                    report.subjects += not isinstance(subject, InputFault)
                    for result in verdict:
                        if (key := result.key) not in reported:
                            reported.add(key)
                            self._record(result, subject, report)
                judged += 1
        except OutOfTime:
            left = dict.fromkeys(rule for each in subjects[judged:] for rule in self.rules_for(each))
            self._leave([*left, *(self._job_rules if jobs else ())])
        return report

    def _leave(self, rules: Sequence[Rule]) -> None:
        if self.deadline is None:  # the stop is meant for a caller, which must not take this report for a whole one
            raise OutOfTime
        self.deadline.passed = True
        self.deadline.left += [rule.id for rule in rules]

    def cluster_for(self, subject: Subject) -> ClusterFacts:
        document = subject.at.document
        for path in filter(None, (document.original.origin, document.path)):  # an overlay comes before its base
            for covers, facts in self._targets:
                if covers(path):
                    return facts
        return self._cluster

    def _verdict(
        self, subject: Subject, cluster: ClusterFacts, alternatives: Alternatives, links: Links, report: Report
    ) -> list[RuleResult]:
        so_far: list[RuleResult] = []

        def run(alternative: Subject, facts: ClusterFacts) -> list[RuleResult]:
            if self.deadline and self.deadline.passed:
                raise OutOfTime
            results = self._run_rules(alternative, facts, links, report)
            so_far.extend(results)
            return results

        try:
            return alternatives.verdict(subject, cluster, run)
        except OutOfTime:  # one of the other alternatives may be able to run
            self._leave(self.rules_for(subject))
            return [each.without_denial("not every alternative was checked") for each in so_far]

    def _job_verdict(
        self, workloads: list[Workload], cluster: ClusterFacts, alternatives: Alternatives, links: Links, report: Report
    ) -> list[RuleResult]:
        try:
            job = whole_job(workloads, cluster, links, self.policy.catalog, self._job_fields)
        except Exception as error:  # the built-in rules' findings still stand
            report.crashes += [Crash(rule.id, workloads[0].title, error) for rule in self._job_rules]
            undecided = Undecided(f"the rule crashed: {type(error).__name__}", workloads[0].at)
            return [RuleResult(rule, undecided) for rule in self._job_rules]
        if job is None:
            return []
        if assumptions := assumptions_of(workloads):
            return self._verdict(replace(job, assumptions=assumptions), cluster, alternatives, links, report)
        return self._run_rules(job, cluster, links, report)

    def _run_rules(self, subject: Subject, cluster: ClusterFacts, links: Links, report: Report) -> list[RuleResult]:
        context = Context(subject, self.policy.catalog, cluster, links, self._options, self._admission)
        results: list[RuleResult] = []
        rules, rule = self.rules_for(subject), None
        deadline = self.deadline if self._site_rules else None
        try:
            if isinstance(subject, Workload):
                rules = self._on_topic(rules, subject, context)
            for rule in rules:
                try:
                    check = (
                        partial(deadline.site_outcomes, rule) if deadline and rule in self._site_rules else rule.check
                    )
                    for outcome in check(subject, context) or ():
                        results.append(self._weigh(rule, outcome, subject))
                except (Exception, SystemExit) as error:  # a rule that crashes must not take the others with it
                    report.crashes.append(Crash(rule.id, subject.title, error))
                    # The text may hold a secret of the site's, and whoever sends a review is not its operator.
                    cause = type(error).__name__ if self._admission else f"{type(error).__name__}: {error}"
                    results.append(RuleResult(rule, Undecided(f"the rule crashed: {cause}", subject.at)))
        except OutOfTime:
            self._leave(rules[rules.index(rule) :] if rule else rules)
        return self._without_echoes(results, subject) if len(results) > 1 else results

    def _on_topic(self, rules: list[Rule], workload: Workload, context: Context) -> list[Rule]:
        try:
            topics = topics_of(workload, context)
        except Exception:  # each rule that this concerns will meet it again, and be reported
            return rules
        if (key := (id(rules), topics)) not in self._rules_by_topics:
            self._rules_by_topics[key] = [rule for rule in rules if rule.about is None or rule.about in topics]
        return self._rules_by_topics[key]

    def _without_echoes(self, results: list[RuleResult], subject: Subject) -> list[RuleResult]:
        def is_exempt(result: RuleResult) -> bool:
            if not (self.policy.exemptions and isinstance(result.outcome, Problem)):
                return False
            return self._exemption(Finding(result.rule.id, "error", result.outcome, subject)) is not None

        def is_milder(rule: str, other: str) -> bool:
            return self._admission and self.policy.admission.is_milder(subject.namespace or "", rule, other)

        return list(without_echoes(results, is_exempt, is_milder))

    def rules_for(self, subject: Subject) -> list[Rule]:
        patterns = self._patterns(subject) if self.policy.namespaces else ()
        key: tuple[type, bool, bool, bool, tuple[str, ...]]
        if isinstance(subject, Accelerated):
            key = (
                type(subject),
                subject.may_use_tpu,
                subject.may_use_gpu,
                isinstance(subject, Workload) and subject.fragment,
                patterns,
            )
        elif isinstance(subject, Job):
            key = (Job, subject.tpus.value != 0, subject.gpus.value != 0, False, patterns)
        else:
            key = (type(subject), True, True, False, patterns)
        if (rules := self._rules_by_subject.get(key)) is None:
            wanted = {None: True, "tpu": key[1], "gpu": key[2]}
            made = [
                rule
                for rule in self.policy.rules
                if isinstance(subject, rule.on)
                and wanted[rule.accelerator]
                and (rule.on_fragments or not key[3])
                and self._severities_by_patterns[patterns].get(rule.id) != "off"
            ]
            rules = self._rules_by_subject.setdefault(key, made)  # one list for good, since its id is a key
        return rules

    def _patterns(self, subject: Subject) -> tuple[str, ...]:
        """Those of the policy that its namespace matches. Unlike namespaces they are few, so they key the caches."""
        patterns = matching(self.policy.namespaces, subject.namespace)
        if patterns not in self._severities_by_patterns:
            self._severities_by_patterns[patterns] = self.policy.severities_in(subject.namespace)
        return patterns

    def _weigh(self, rule: Rule, outcome: Problem | Undecided, subject: Subject) -> RuleResult:
        if isinstance(outcome, Undecided):
            return RuleResult(rule, outcome)
        if not isinstance(outcome, Problem):
            raise not_an_outcome(outcome)
        chosen = self._severities_by_patterns[self._patterns(subject)].get(rule.id)
        severity = chosen if chosen and chosen != "off" else outcome.severity or rule.severity
        result = RuleResult(rule, outcome, severity)
        return result.without_denial(DISTANT) if outcome.distant else result

    def _record(self, result: RuleResult, subject: Subject, report: Report) -> None:
        if isinstance(result.outcome, Undecided):
            report.unchecked.append(Unchecked(result.rule.id, result.outcome, subject))
            return
        finding = Finding(result.rule.id, result.severity or result.rule.severity, result.outcome, subject)
        if exemption := self._exemption(finding):
            report.exempted.append((finding, exemption))
        else:
            report.findings.append(finding)

    def _exemption(self, finding: Finding) -> Exemption | None:
        return next((each for each in self.policy.exemptions if each.covers(finding, self._sender)), None)


def _touches(subject: Subject, links: Links, changed: Collection[str]) -> bool:
    documents = (
        subject.at.document,
        *subject.also_from,
        *(linked.at.document for group in links.followed for linked in group),
    )
    return any(document.path in changed for document in documents)
