"""The pod's side of `nvlink-domain`: its claims, and whether its job fits one NVLink clique."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from chipgate.documents.node import ABSENT, Node
from chipgate.documents.placeholders import has_placeholder
from chipgate.rules._gpu_hardware import gpu_hardware
from chipgate.rules._wording import counted
from chipgate.rules.rule import Label, Problem, Undecided
from chipgate.subjects.domain import ComputeDomain
from chipgate.subjects.labels import KUEUE_TOPOLOGY
from chipgate.subjects.pod import Claim, Pod
from chipgate.subjects.workload import Workload

if TYPE_CHECKING:
    from chipgate.rules.context import Context

_GPUS_PER_NODE = 4
_CLIQUE = "nvidia.com/gpu.clique"
_ONE_CLIQUE = (_CLIQUE, "cloud.google.com/gce-topology-subblock")  # on A4X a sub-block is one rack
_CHANNEL_WORDS = ("channel", "imex", "domain")


class _Channel(Struct, frozen=True):
    claim: Claim
    domain: ComputeDomain


def pod_outcomes(workload: Workload, pod: Pod, context: Context) -> Iterator[Problem | Undecided]:
    undeclared = list(_undeclared_claims(workload, pod))
    yield from undeclared
    model = context.derive(gpu_hardware).model
    rack = model.title if model and model.multi_node_nvlink else None
    channel, unresolved = _resolve(pod, context)
    yield from _beyond_clique(workload, pod, context, rack, has_channel=channel is not None)
    if undeclared:
        return
    if channel:
        yield from _unused(workload, pod, channel)
        yield from _wasteful(workload, pod, channel)
    elif unresolved:
        yield from _out_of_sight(unresolved, rack)
    elif rack and pod.complete:
        yield from _without_channel(workload, rack)


def _resolve(pod: Pod, context: Context) -> tuple[_Channel | None, list[Claim]]:
    """The claim that is a domain's channel, and those that might be."""
    unresolved = []
    for claim in pod.claims:
        link = context.link(claim.template.key) if claim.template else None
        if link is None or link.distant:
            unresolved.append(claim)
        elif isinstance(link.subject, ComputeDomain):
            return _Channel(claim, link.subject), []
    return None, unresolved


def _out_of_sight(claims: list[Claim], rack: str | None) -> Iterator[Undecided]:
    """Most claims are for GPUs or NICs, so only a likely channel is worth a mention."""
    for claim in claims:
        name = claim.template.key.name if claim.template and claim.template.key else ""
        if any(word in name for word in _CHANNEL_WORDS):
            yield Undecided(f"the ComputeDomain that makes the template {name} is not among the inputs", claim.at)
            return
    if rack:
        yield Undecided("no ComputeDomain among the inputs shows whether a claim is its channel", claims[0].at)


def _undeclared_claims(workload: Workload, pod: Pod) -> Iterator[Problem]:
    if not pod.complete or any(claim.name.unknown for claim in pod.claims):
        return
    declared = dict.fromkeys(claim.name.value for claim in pod.claims if claim.name.value)
    known = " or ".join(list(declared)[:4])
    advice = f"use {known}, or declare it in resourceClaims" if known else "declare it in the pod's resourceClaims"
    for container in workload.containers:
        for name in container.claims:
            if name.value is not None and name.value not in declared:
                message = f"container {container.name} uses the claim {name.value!r}, which its pod does not declare"
                yield Problem(message, name.at, advice)


def _clique_requirement(workload: Workload, pod: Pod, rack: str | None) -> Node | None:
    """The field that keeps all pods of a group in one clique."""
    keys = _ONE_CLIQUE if rack else (_CLIQUE,)
    for key in (*pod.together_by, workload.layout.exclusive, pod.annotations.get(KUEUE_TOPOLOGY, ABSENT)):
        if key.value in keys:
            return key.at
    return pod.selector[_CLIQUE].at if _CLIQUE in pod.selector else None


def _beyond_clique(
    workload: Workload, pod: Pod, context: Context, rack: str | None, *, has_channel: bool
) -> Iterator[Problem | Undecided]:
    required = _clique_requirement(workload, pod, rack)
    if required is None:
        return
    layout, gpus = workload.layout, workload.gpus.value
    if layout.pods.unknown:
        yield Undecided("the number of pods that must share one NVLink clique is not known", layout.pods.at)
    if layout.pods.value is None or not (gpus or has_channel):
        return
    limit: int = context.option("nvlink-domain", "nodes_per_clique")
    sharing = max(1, int(_GPUS_PER_NODE // gpus)) if gpus else None
    pods, per_node = layout.pods.value, 1 if has_channel or sharing is None else sharing
    if pods <= limit * per_node:
        return
    # Racks of other GPUs may be larger, and one channel to a node is only the driver's default.
    known_rack = rack is not None or not workload.hardware.names_gpu
    certain = known_rack and layout.gang and sharing is not None and pods > limit * sharing
    yield Problem(
        f"{pods} pods need {-(-pods // per_node)} nodes in one NVLink clique, but a clique has at most {limit}",
        layout.pods.at,
        f"run at most {limit * per_node} pods to a clique, or let the job span cliques",
        related=(Label(required, "one clique is required here"),),
        severity=None if certain else "warning",
    )


def _unused(workload: Workload, pod: Pod, channel: _Channel) -> Iterator[Problem]:
    name = channel.claim.name.value
    listed = {claim.value for container in workload.containers for claim in container.claims}
    if name and pod.complete and name not in listed and None not in listed:
        yield Problem(
            f"the pod declares the channel of {channel.domain.title}, but no container lists it, so none gets it",
            channel.claim.name.at,
            f"add `- name: {name}` to resources.claims of the container that uses NVLink",
            severity="warning",
        )


def _wasteful(workload: Workload, pod: Pod, channel: _Channel) -> Iterator[Problem]:
    gpus, pods = workload.gpus.value, workload.layout.replicas.value
    if workload.layout.gang or not gpus or gpus > _GPUS_PER_NODE // 2 or pods is None or pods < 2:
        return
    if pod.apart_by or channel.domain.nodes.value == pods:  # one to a node on purpose
        return
    yield Problem(
        f"each of these {pods} pods takes {counted(int(gpus), 'GPU')} and its node's only IMEX channel, "
        f"so they need {pods} nodes of {_GPUS_PER_NODE} GPUs",
        channel.claim.at,
        "drop the claim unless the pods share GPU memory across nodes",
        related=(Label(workload.gpus.at, "part of a node"),),
        severity="warning",
    )


def _without_channel(workload: Workload, rack: str) -> Iterator[Problem]:
    pods, gpus = workload.layout.pods.value, workload.gpus.value
    if not (workload.layout.gang and pods and gpus) or pods < 2 or pods * gpus <= _GPUS_PER_NODE:
        return
    settings = (container.env.get("NCCL_MNNVL_ENABLE") for container in workload.containers)
    if any(
        setting is not None and (setting.value in ("0", None) or has_placeholder(setting.value or ""))
        for setting in settings
    ):
        return
    yield Problem(
        f"this job spans {pods} pods on {rack} and claims no ComputeDomain, so its nodes cannot use NVLink together",
        workload.gpus.at,
        "add a ComputeDomain and claim its channel, or set NCCL_MNNVL_ENABLE=0 to use the network on purpose",
        related=(Label(workload.layout.pods.at, f"{pods} pods start together"),),
        severity="warning",
    )
