"""Completing a new object with the fields that have exactly one right value."""

from chipgate.engine.checker import Checker
from chipgate.engine.mutation import safe_fixes
from chipgate.fixes import fixed
from chipgate.report import Crash
from chipgate_webhook.admission import leniency
from chipgate_webhook.admission.decision import ENGINE, Decision
from chipgate_webhook.admission.patch import patch_between
from chipgate_webhook.admission.review import Request


def mutate(request: Request, checker: Checker) -> Decision:
    """Never denies: the validating webhook judges whatever comes of it."""
    mode = checker.policy.admission.mode_for(request.namespace or "")
    if mode == "audit" or not _may_change(request):
        return Decision("skipped", mode)
    try:
        fixes = safe_fixes(checker, request.object, request.namespace)
        patch = patch_between(request.object, fixed(request.object, *fixes)) if fixes else []
    except Exception as error:
        return Decision("warned", mode, crashes=[(Crash(ENGINE, request.name or "", error), "warned")])
    if not patch:
        return Decision("allowed", mode)
    return Decision("mutated", mode, changes=[fix.title for fix in fixes], patch=patch)


def _may_change(request: Request) -> bool:
    # A child that differs from its owner's template may be replaced by its controller, again and again.
    return (
        request.operation == "CREATE"
        and leniency.is_reviewed(request)
        and not leniency.is_child(request)
        and not leniency.is_mirror_pod(request)
    )
