"""ComputeDomains, and the pods that claim their channels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from chipgate.fixes import Edit, Fix
from chipgate.links import Link
from chipgate.rules._wording import counted
from chipgate.rules.context import Context
from chipgate.rules.nvlink._claims import pod_outcomes
from chipgate.rules.rule import Example, Label, Outcomes, Problem, Undecided, rule
from chipgate.subjects.domain import ComputeDomain
from chipgate.subjects.workload import Workload

_MODES = ("Single", "All")


class _Claimed(Struct, frozen=True):
    pods: int
    by_one_object: frozenset[int]  # the pods of each object that claims the channel
    first: Workload


def _examples() -> tuple[Example, Example]:
    from chipgate.rules._examples import gpu_spec, job, manifest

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
    return pod_outcomes(subject, pod, context)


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
    claimed = context.summary(domain.claimants, _claimed)
    if claimed is None:
        yield Undecided("the number of pods that claim this domain's channel is not known", domain.nodes.at)
    # Several objects may run together or in turn, and one that is scaled to zero says nothing.
    elif claimed.pods > 0 and nodes != claimed.pods and nodes not in claimed.by_one_object:
        yield _size_differs(domain, nodes, claimed.pods, claimed.first)


def _claimed(links: list[Link]) -> _Claimed | None:
    claimants = {id(link.subject): link.subject for link in links if isinstance(link.subject, Workload)}.values()
    # Pods in other folders may be some of several, or belong to another domain of this name.
    if not claimants or links[0].distant or any(one.layout.replicas.value is None for one in claimants):
        return None
    by_object: Counter[int] = Counter()
    for workload in claimants:
        by_object[id(workload.at)] += workload.layout.replicas.value or 0
    return _Claimed(by_object.total(), frozenset(by_object.values()), next(iter(claimants)))


def _size_differs(domain: ComputeDomain, nodes: int, pods: int, claimant: Workload) -> Problem:
    effect = "the domain never turns Ready, and older drivers start no pod"
    if nodes < pods:
        effect = "older drivers may start pods before their peers have joined"
    return Problem(
        f"numNodes is {nodes}, but the channel is claimed by {counted(pods, 'pod')}, one to a node: {effect}",
        domain.nodes.at,
        f"set numNodes to {pods}, or to 0 if the DRA driver is v25.8.0 or later",
        related=(Label(claimant.layout.replicas.at, f"{claimant.title} claims the channel"),),
        fix=Fix(f"Set numNodes to {pods}", (Edit(domain.nodes.at, pods),)),
        severity="warning",
    )
