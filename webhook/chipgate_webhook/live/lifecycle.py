"""What a stored workload's metadata and status say about where it stands."""

from __future__ import annotations

from typing import Any

from chipgate_webhook.admission.review import dig
from chipgate_webhook.kube import Json

# A Job and a TrainJob are Complete, a JobSet is Completed, and Kubeflow's jobs and Pods have Succeeded.
_ENDS = ("Complete", "Completed", "Succeeded", "Failed")


def is_over(workload: Json) -> bool:
    """Finished, or being deleted."""
    status = workload.get("status")
    return (
        bool(dig(workload, "metadata", "deletionTimestamp"))
        or dig(status, "phase") in _ENDS
        or dig(status, "jobDeploymentStatus") in _ENDS
        or any(dig(each, "type") in _ENDS and dig(each, "status") == "True" for each in _conditions(workload))
    )


def waits_for_node(workload: Json) -> bool:
    """A pod that has a node is Pending too, while its images are pulled."""
    return workload["kind"] == "Pod" and not dig(workload, "spec", "nodeName")


def is_suspended(workload: Json) -> bool:
    return dig(workload, "spec", "suspend") is True or dig(workload, "spec", "runPolicy", "suspend") is True


def controller_of(workload: Json) -> Json:
    """The reference to it; empty if there is none."""
    owners = workload["metadata"].get("ownerReferences") or ()
    return next((owner for owner in owners if owner.get("controller")), {})


def scheduler_message(pod: Json) -> str | None:
    messages = (dig(each, "message") for each in _conditions(pod) if dig(each, "type") == "PodScheduled")
    return next((message for message in messages if type(message) is str and message), None)


def _conditions(workload: Json) -> list[Any]:
    conditions = dig(workload, "status", "conditions")
    return conditions if type(conditions) is list else []
