"""ComputeDomains, and the pods that claim their channels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from chipgate.analysis.gpu import cloud_of, gpu_device, gpu_hardware
from chipgate.fields.cursor import Cursor
from chipgate.fields.fixes import Edit, Fix
from chipgate.fields.placeholders import has_placeholder
from chipgate.rules.context import Context
from chipgate.rules.examples.manifests import gpu_spec, job, manifest
from chipgate.rules.messages import counted
from chipgate.rules.rule import Example, Label, Outcomes, Problem, Undecided, rule
from chipgate.scheduling.topology_request import topology_request
from chipgate.subjects.domain import ComputeDomain
from chipgate.subjects.links import Link
from chipgate.subjects.pod import Claim, Pod
from chipgate.subjects.workload import Workload

_MODES = ("Single", "All")
_GPUS_PER_NODE = 4
_CHANNEL_WORDS = ("channel", "imex", "domain")


class _Channel(Struct, frozen=True):
    claim: Claim
    domain: ComputeDomain


class _Claimed(Struct, frozen=True):
    pods: int
    by_one_object: frozenset[int]  # the pods of each object that claims the channel
    first: Workload


def _examples() -> tuple[Example, Example]:
    channel = {"resourceClaimTemplate": {"name": "train-channel"}}
    domain = manifest("resource.nvidia.com/v1beta1", "ComputeDomain", "train", {"numNodes": 0, "channel": channel})
    container = {
        "resources": {"limits": {"nvidia.com/gpu": 4}, "claims": [{"name": "imex"}]},
        "volumeMounts": [{"name": "shm", "mountPath": "/dev/shm"}],
    }
    volumes = [{"name": "shm", "emptyDir": {"medium": "Memory"}}]
    claims = [{"name": "imex", "resourceClaimTemplateName": "train-channel"}]

    def with_pods(pods: int) -> Example:
        together = {"labelSelector": {"matchLabels": {"job-name": "train"}}, "topologyKey": "nvidia.com/gpu.clique"}
        affinity = {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [together]}}
        spec = gpu_spec("nvidia-gb200", container=container, volumes=volumes, resourceClaims=claims, affinity=affinity)
        return Example(f"{domain}---\n{job(spec, pods)}")

    return with_pods(20), with_pods(18)


@rule("nvlink-domain", on=(ComputeDomain, Workload), options={"nodes_per_clique": 18}, examples=_examples)
def nvlink_domain(subject: ComputeDomain | Workload, context: Context) -> Outcomes:
    """A ComputeDomain and the pods that use it must fit together, and fit the rack.

    On GB200 and GB300, pods on different nodes share GPU memory only through the channel of a ComputeDomain. Three
    names wire it: the domain's `resourceClaimTemplate.name` is the pod's `resourceClaimTemplateName`, and that claim's
    `name` is listed in the container's `resources.claims`.

    Errors:

    - a domain with no template name, a negative `numNodes`, or an `allocationMode` other than `Single` and `All`
    - a container lists a claim that its pod does not declare
    - a job must sit in one NVLink clique and needs more nodes than a clique has (the option `nodes_per_clique`)

    Warnings:

    - `numNodes` is neither 0 nor the number of pods that claim the channel. Drivers before v25.8.0 hold the pods until
      that many nodes join. Later ones ignore it by default and recommend 0.
    - a job spans several GB200 or GB300 nodes and claims no channel, unless it sets `NCCL_MNNVL_ENABLE=0`
    - a pod declares the channel and no container lists it
    - independent pods with one or two GPUs each claim a channel, of which a node has only one

    A domain above 18 nodes passes, since it may span cliques. So do a launcher without the claim, and a job whose pods
    take part of a node. A claim whose domain is not among the inputs is left unchecked.

    Source: https://github.com/kubernetes-sigs/dra-driver-nvidia-gpu, `api/nvidia.com/resource/v1beta1`.
    """
    if isinstance(subject, ComputeDomain):
        return (*_field_problems(subject), *_size_outcomes(subject, context))
    pod = subject.pod
    if pod is None or not (pod.claims or subject.gpus.given or any(each.claims for each in subject.containers)):
        return ()
    return _pod_outcomes(subject, pod, context)


def _field_problems(domain: ComputeDomain) -> Iterator[Problem]:
    template, mode, nodes = domain.template, domain.allocation_mode, domain.nodes
    if template.absent or template.value == "":
        yield Problem(
            "this ComputeDomain names no claim template, so no pod can claim its channel",
            template.at,
            "set spec.channel.resourceClaimTemplate.name; the driver creates the template",
        )
    if mode.value is not None and mode.value not in _MODES:
        yield Problem(f"allocationMode is {mode.value!r}, which the driver does not know", mode.at, "use Single or All")
    if nodes.value is not None and nodes.value < 0:
        yield Problem(f"numNodes is {nodes.value}, but cannot be negative", nodes.at, "set numNodes to 0")


def _size_outcomes(domain: ComputeDomain, context: Context) -> Iterator[Problem | Undecided]:
    nodes = domain.nodes.value
    if nodes is None or nodes <= 0 or domain.claimants is None or context.admission:
        return
    claimed = context.summary(domain.claimants, _claimed_by)
    if claimed is None:
        yield Undecided("the number of pods that claim this domain's channel is not known", domain.nodes.at)
    # Several objects may run together or in turn, and one that is scaled to zero says nothing.
    elif claimed.pods > 0 and nodes != claimed.pods and nodes not in claimed.by_one_object:
        yield _size_differs(domain, nodes, claimed.pods, claimed.first)


def _size_differs(domain: ComputeDomain, nodes: int, pods: int, claimant: Workload) -> Problem:
    effect = "the domain never turns Ready, and older drivers start no pod"
    if nodes < pods:
        effect = "older drivers may start pods before their peers have joined"
    return Problem(
        f"numNodes is {nodes}, but the channel is claimed by {counted(pods, 'pod')}, one to a node: {effect}",
        domain.nodes.at,
        f"set numNodes to {pods}, or to 0 if the DRA driver is v25.8.0 or later",
        related=(Label(claimant.layout.replicas.at, f"{claimant.title} claims the channel"),),
        fix=Fix(f"set numNodes to {pods}", (Edit(domain.nodes.at, pods),)),
        severity="warning",
    )


def _pod_outcomes(workload: Workload, pod: Pod, context: Context) -> Iterator[Problem | Undecided]:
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
        yield from _unknown_channel(unresolved, rack)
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
        elif claim.made_by_domain:  # a cluster shows the template, but not the domain that made it
            unresolved.append(claim)
    return None, unresolved


def _unknown_channel(claims: list[Claim], rack: str | None) -> Iterator[Undecided]:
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


def _beyond_clique(
    workload: Workload, pod: Pod, context: Context, rack: str | None, *, has_channel: bool
) -> Iterator[Problem | Undecided]:
    rack_label = context.derive(cloud_of).rack_label if rack else None
    required = _clique_requirement(workload, pod, context.derive(gpu_device).clique_label, rack_label)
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
    hardware = workload.hardware
    known_rack = rack is not None or not (
        hardware.names_gpu or hardware.machine_type.given or hardware.machine_family.given
    )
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
    if name and pod.complete and not workload.gpus.unknown and name not in listed and None not in listed:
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


def _clique_requirement(workload: Workload, pod: Pod, clique: str | None, rack: str | None) -> Cursor | None:
    """The field that keeps all pods of a group in one clique, given the labels that tell cliques and racks apart."""
    for key in (*pod.together_by, workload.layout.exclusive, topology_request(pod).required):
        if key.value and key.value in (clique, rack):
            return key.at
    return pod.selector[clique].at if clique and clique in pod.selector else None


def _claimed_by(links: list[Link]) -> _Claimed | None:
    claimants = {id(link.subject): link.subject for link in links if isinstance(link.subject, Workload)}.values()
    # Pods in other folders may be some of several, or belong to another domain of this name.
    if not claimants or links[0].distant or any(one.layout.replicas.value is None for one in claimants):
        return None
    by_object: Counter[int] = Counter()
    for workload in claimants:
        by_object[id(workload.at)] += workload.layout.replicas.value or 0
    return _Claimed(by_object.total(), frozenset(by_object.values()), next(iter(claimants)))
