"""Whether to let an object in."""

from collections.abc import Hashable, Set

from chipgate.engine.checker import Checker
from chipgate.report import Crash, Report
from chipgate_webhook.admission import leniency
from chipgate_webhook.admission.decision import ENGINE, Decision, Excuse, Fate, Outcome
from chipgate_webhook.admission.review import Object, Request


def validate(request: Request, checker: Checker) -> Decision:
    mode = checker.policy.admission.mode_for(request.namespace or "")
    if not leniency.is_reviewed(request):
        return Decision("skipped", mode)
    report = _check(request.object, request, checker)
    unchecked = [each.rule for each in report.unchecked]
    exempted = [(finding, exemption.reason) for finding, exemption in report.exempted]
    placeholders = (
        [each.field for each in report.unchecked if each.placeholder] if unchecked and mode != "audit" else []
    )
    if not (report.findings or report.crashes or placeholders):
        return Decision("allowed", mode, exempted=exempted, unchecked=unchecked)

    denied, excuse = _sentence(_faults(report, checker), request, checker, mode)

    def fate(identity: Hashable, severity: str) -> Fate:
        if severity == "error" and identity in denied:
            return "denied"
        return "audited" if mode == "audit" or severity == "info" else "warned"

    judged = [(finding, fate(finding.identity, finding.severity)) for finding in report.findings]
    crashed = [(crash, fate(crash.rule, "error")) for crash in report.crashes]
    fates = {fate for _, fate in (*judged, *crashed)}
    outcome: Outcome = "denied" if denied else "warned" if "warned" in fates or placeholders else "audited"
    return Decision(outcome, mode, excuse, judged, crashed, exempted, unchecked, placeholders)


def _check(workload: Object | None, request: Request, checker: Checker) -> Report:
    try:
        return checker.check_object(workload, request.namespace)
    except Exception as error:  # an HTTP error would leave the verdict to `failurePolicy`, and tell nobody why
        return Report(crashes=[Crash(ENGINE, request.name or "", error)])


def _faults(report: Report, checker: Checker) -> set[Hashable]:
    """The identities of everything that is ground for a denial."""
    faults: set[Hashable] = {finding.identity for finding in report.findings if finding.severity == "error"}
    if checker.policy.admission.fail_closed:
        faults.update(crash.rule for crash in report.crashes)
    return faults


def _sentence(
    faults: Set[Hashable], request: Request, checker: Checker, mode: str
) -> tuple[Set[Hashable], Excuse | None]:
    """The faults that deny, or why none does."""
    if not faults:
        return faults, None
    if mode != "enforce":
        return set(), "mode"
    strict = checker.policy.admission.strict_children
    if leniency.is_mirror_pod(request) and (not strict or request.username.startswith("system:node:")):
        return set(), "mirror-pod"
    if not strict and leniency.is_child(request):
        return set(), "child"
    if request.operation != "UPDATE" or (old := request.previous()) is None:
        return faults, None
    if leniency.flips_suspend(old, request.object):
        return set(), "suspend"
    if leniency.removes_gate(old, request.object):
        return set(), "scheduling-gate"
    new = faults - _faults(_check(old, request, checker), checker)
    return new, None if new else "existing"
