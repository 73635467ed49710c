"""The cases in which a denial would hurt something that is already running."""

from typing import Any

from chipgate.readers.kubernetes.kinds import KINDS
from chipgate_webhook.admission.review import Object, Request, dig, group_kind_of

# Kueue stops a Job in two updates: one suspends it, and the next restores its pod template and removes this.
# kubernetes-sigs/kueue, pkg/controller/jobs/job/job_controller.go
_KUEUE_STOPPING = ("metadata", "annotations", "kueue.x-k8s.io/stopping")
_GATES = (("spec", "schedulingGates"), ("spec", "template", "spec", "schedulingGates"))


def is_reviewed(request: Request) -> bool:
    return (
        request.operation in ("CREATE", "UPDATE")
        and not request.sub_resource
        and request.group_kind in KINDS
        # On CREATE the API server drops a deletionTimestamp that the client sent, so there it excuses nothing.
        and (request.operation == "CREATE" or not dig(request.object, "metadata", "deletionTimestamp"))
    )


def is_child(request: Request) -> bool:
    """Whether its controller is of a kind that we check. The reference is taken on trust."""
    owners = _listed(dig(request.object, "metadata", "ownerReferences"))
    return any(dig(owner, "controller") is True and group_kind_of(owner) in KINDS for owner in owners)


def is_mirror_pod(request: Request) -> bool:
    """The API's record of a static pod, which runs whatever we say."""
    mark = dig(request.object, "metadata", "annotations", "kubernetes.io/config.mirror")
    return mark is not None and request.group_kind == ("", "Pod")


def flips_suspend(old: Object | None, new: Object | None) -> bool:
    stopped = dig(old, *_KUEUE_STOPPING) and not dig(new, *_KUEUE_STOPPING)
    return bool(stopped) or _suspended_parts(old) != _suspended_parts(new)


def removes_gate(old: Object | None, new: Object | None) -> bool:
    return any(len(_listed(dig(new, *route))) < len(_listed(dig(old, *route))) for route in _GATES)


def _suspended_parts(workload: Object | None) -> list[int]:
    """Kubeflow's jobs keep the switch in `runPolicy`, and each of Ray's worker groups has its own."""
    spec = dig(workload, "spec")
    parts = (spec, dig(spec, "runPolicy"), *_listed(dig(spec, "workerGroupSpecs")))
    return [index for index, part in enumerate(parts) if dig(part, "suspend") is True]


def _listed(value: Any) -> list[Any]:
    return value if type(value) is list else []
