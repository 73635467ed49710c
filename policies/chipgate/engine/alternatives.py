"""Runs the rules on each place where a subject may end up, within a bound on the work for one object."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from chipgate.analysis.claims import with_claims
from chipgate.catalog import Catalog
from chipgate.engine.verdicts import RuleResult, across_alternatives, with_doubt
from chipgate.fields.cursor import Cursor
from chipgate.rules.input.faults import past_limit
from chipgate.rules.rule import Problem, Undecided
from chipgate.scheduling.facts import ClusterFacts
from chipgate.scheduling.named_pools import linked_choices, with_default_class
from chipgate.scheduling.supply import on_new_pool, on_pools
from chipgate.scheduling.unseen_pools import doubt_about_target
from chipgate.subjects.hardware import MOST_ALTERNATIVES, Accelerated, Hardware, at_most
from chipgate.subjects.links import Links
from chipgate.subjects.subject import DISTANT, Subject
from chipgate.subjects.workload import Workload

Run = Callable[[Subject, ClusterFacts], list[RuleResult]]

# Every alternative has the rules go over the whole workload again. The workloads of one object share this many runs,
# of which a large one uses several at a time. Each gets a few whatever is left, which is still linear.
_RUNS_PER_OBJECT = 1024
_LEAST_ALTERNATIVES = 4
_VALUES_PER_RUN = 50


class Alternatives:
    """For one run over subjects, in which those of one object follow one another."""

    def __init__(self, links: Links, catalog: Catalog) -> None:
        self._links = links
        self._catalog = catalog
        self._object: Cursor | None = None
        self._runs_left = 0

    def verdict(self, subject: Subject, cluster: ClusterFacts, run: Run) -> list[RuleResult]:
        """`run` applies the rules to one alternative."""
        if subject.assumptions:
            verdict = self.verdict(replace(subject, assumptions=()), cluster, run)
            for assumption in subject.assumptions if verdict else ():
                firm = [result for each in assumption.without for result in self.verdict(each, cluster, run)]
                verdict = with_doubt(verdict, firm, assumption.reason)
            return verdict
        if isinstance(subject, Workload):
            return self._with_claims(with_default_class(subject, cluster, self._links), cluster, run)
        if isinstance(subject, Accelerated) and subject.alternatives:
            return _on_each(subject, subject.alternatives, cluster, run)
        return run(subject, cluster)

    def _with_claims(self, workload: Workload, cluster: ClusterFacts, run: Run) -> list[RuleResult]:
        claimed = with_claims(workload, self._links.one, self._catalog)
        verdict = self._of_workload(claimed, cluster, run)
        if claimed is workload:
            return verdict
        pods = (claimed.pod, *(role.pod for role in claimed.layout.roles))
        if any(claim.distant for pod in pods if pod for claim in pod.claims):
            return with_doubt(verdict, self._of_workload(workload, cluster, run), DISTANT)
        return verdict

    def _of_workload(self, workload: Workload, cluster: ClusterFacts, run: Run) -> list[RuleResult]:
        if workload.dispatched:
            cluster = cluster.from_afar()
        if workload.pools or workload.alternatives or cluster.nodes or cluster.fleets:
            most, cost = self._allowance(workload)
            own = choices = linked_choices(workload, self._links, most)
            if cluster.nodes or cluster.fleets:
                choices = at_most(most, on_pools(workload, own, cluster, self._links, self._catalog), own)
            self._runs_left -= cost * len(choices)
            verdict = _on_each(workload, choices, cluster, run)
        else:
            own, verdict = [workload.hardware], run(workload, cluster)
        has_findings = verdict and any(isinstance(result.outcome, Problem) for result in verdict)
        if not (has_findings and (doubt := doubt_about_target(workload, cluster, self._links.one))):
            return verdict
        # What follows from the pools in sight is what the rules no longer say without them.
        reason, facts = doubt
        return with_doubt(verdict, _on_each(workload, on_new_pool(own, facts), facts, run), reason)

    def _allowance(self, workload: Workload) -> tuple[int, int]:
        """How many alternatives it may have, and the runs that each counts for."""
        if workload.at is not self._object:
            self._object, self._runs_left = workload.at, _RUNS_PER_OBJECT
        cost = 1 + _size(workload) // _VALUES_PER_RUN
        return max(_LEAST_ALTERNATIVES, min(MOST_ALTERNATIVES, self._runs_left // cost)), cost


def _on_each(subject: Accelerated, choices: Sequence[Hardware], cluster: ClusterFacts, run: Run) -> list[RuleResult]:
    near: list[list[RuleResult]] = []
    distant: list[list[RuleResult]] = []
    for hardware in choices:
        (distant if hardware.distant else near).append(run(replace(subject, hardware=hardware), cluster))
    pools = subject.pools if isinstance(subject, Workload) else ()
    verdict = across_alternatives(near, distant, {pool.at for pool in pools if pool.filtered})
    if any(hardware.left_over for hardware in choices):
        reason = "it allows too many combinations of hardware to check them all; name fewer"
        verdict.append(RuleResult(past_limit, Undecided(reason, subject.at)))
    return verdict


def _size(workload: Workload) -> int:
    """Roughly, the values that the rules read for each alternative."""
    size = len(workload.pools)
    for container in workload.containers:
        size += 5 + len(container.env) + len(container.mounts)
        size += sum(1 + len(word.value or "") // 100 for word in container.command)
    if pod := workload.pod:
        size += sum(map(len, (pod.selector, pod.tolerations, pod.requests, pod.claims, pod.annotations, pod.terms)))
        size += sum(1 + len(requirement.values) for term in pod.terms for requirement in term)
    return size
