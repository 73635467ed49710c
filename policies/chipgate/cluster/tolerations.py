"""The taints that keep a pod away, after what the API server, GKE and Kueue add to its tolerations."""

from __future__ import annotations

from collections.abc import Sequence

from chipgate.cluster.inventory import Inventory
from chipgate.cluster.needs import TaintNeed
from chipgate.subjects.labels import COMPUTE_CLASS
from chipgate.subjects.pod import Pod, Toleration, selected_values
from chipgate.subjects.workload import GPU_RESOURCE

# GKE tolerates these for a pod that selects the label of the same name:
# https://docs.cloud.google.com/kubernetes-engine/docs/how-to/prepare-arm-workloads-for-deployment
_EARNED_BY_SELECTING = (COMPUTE_CLASS, "kubernetes.io/arch")
# A RuntimeClass or a provisioning request brings the toleration for these.
_TOLERATED_OUT_OF_SIGHT = ("sandbox.gke.io/runtime", "cloud.google.com/gke-queued")


def taint_needs(pod: Pod, added: Sequence[Toleration], machines: Inventory, *, more: bool) -> list[TaintNeed]:
    """`added` are a flavor's tolerations, and `more` says that there may be others."""
    needs = []
    for (key, effect), _ in machines.taints():
        # A pod that names its node passes by the scheduler, and the kubelet minds only NoExecute.
        binding = effect == "NoExecute" or (effect == "NoSchedule" and not pod.node_name.given)
        if not binding or (effect == "NoSchedule" and _is_earned(pod, key)):
            continue
        relevant = [each for each in (*pod.tolerations, *added) if _may_cover(each, key, effect)]
        certain = list(filter(_is_known, relevant))
        if not any(each.operator.value == "Exists" for each in certain):
            doubtful = more or len(certain) < len(relevant) or key in _TOLERATED_OUT_OF_SIGHT
            values = tuple(each.value.value or "" for each in certain)
            needs.append(TaintNeed(key, effect, values, doubtful, pod.at["tolerations"]))
    return needs


def _is_earned(pod: Pod, key: str) -> bool:
    """The admission plugin ExtendedResourceToleration tolerates the taint that is named after a requested resource."""
    if key in _EARNED_BY_SELECTING:
        return any(selected == key for selected, _ in selected_values(pod.selector, pod.terms))
    return ("/" in key and key in pod.requests) or (key == GPU_RESOURCE and pod.requests_mig)


def _may_cover(toleration: Toleration, key: str, effect: str) -> bool:
    return toleration.key.value in (None, "", key) and toleration.effect.value in (None, "", effect)


def _is_known(toleration: Toleration) -> bool:
    operator = toleration.operator.value
    if toleration.key.unknown or toleration.effect.unknown:
        return False
    return operator == "Exists" or (operator in ("Equal", "") and not toleration.value.unknown)
