"""One pod template, read into all that a workload needs except how many pods there are."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from chipgate.documents.node import ABSENT, UNKNOWN, Node, Value
from chipgate.readers.kubernetes.containers import (
    Amounts,
    Resources,
    Role,
    added,
    hides_keys,
    pod_requests,
    read_container,
    read_resources,
)
from chipgate.readers.kubernetes.labels import selects_accelerators
from chipgate.readers.kubernetes.selection import REQUIRED, read_terms, read_topology_keys, selected_values
from chipgate.subjects.pod import Claim, Pod, Requirement, Toleration
from chipgate.subjects.subject import Key, Reference
from chipgate.subjects.workload import GPU_RESOURCE, TPU_RESOURCE, Container
from chipgate.values.quantity import Quantity


class Template(Struct, frozen=True):
    pod: Pod
    containers: tuple[Container, ...]
    tpus: Value[Quantity]
    gpus: Value[Quantity]

    @property
    def devices(self) -> Value[Quantity]:
        return self.tpus if self.tpus.given or not self.gpus.given else self.gpus


def read_template(
    template: Node, namespace: str, *, mounted: tuple[Value[str], ...] = (), wanted: bool = False
) -> Template | None:
    """None for a pod that neither requests nor selects accelerators, unless it is `wanted` all the same."""
    spec = template["spec"]
    mains = spec["containers"].elements()
    if not spec.document.partial and not (mains and all(main["image"].present for main in mains)):
        return read_template(template.as_fragment(), namespace, mounted=mounted, wanted=wanted)
    inits = spec["initContainers"].elements()
    resources = [
        *(read_resources(init["resources"], _init_role(init)) for init in inits),
        *(read_resources(main["resources"], "main") for main in mains),
    ]
    containers = list(zip((*inits, *mains), resources, strict=True))
    return assemble(template["metadata"], spec, containers, namespace, mounted=mounted, wanted=wanted)


def assemble(
    metadata: Node,
    spec: Node,
    containers: Sequence[tuple[Node, Resources]],
    namespace: str,
    *,
    mounted: tuple[Value[str], ...] = (),
    wanted: bool = False,
) -> Template | None:
    """For kinds that keep a pod's parts in places of their own."""
    resources = [resources for _, resources in containers]
    selector = {key: value.name() for key, value in spec["nodeSelector"].entries().items()}
    affinity = spec["affinity"]
    has_affinity = affinity.data is not None
    terms = read_terms(affinity) if has_affinity else ()
    claims = tuple(_claim(claim, namespace) for claim in spec["resourceClaims"].elements())
    if not (
        wanted
        or claims
        or any(container.accelerators or container.claims for container in resources)
        or any(selects_accelerators(key, value) for key, value in selected_values(selector, terms))
    ):
        return None
    requests = _requests(spec, resources)
    pod = Pod(
        at=spec,
        complete=not (spec.document.partial or _hides_placement(metadata, spec, terms)),
        labels=texts(metadata["labels"]),
        annotations=texts(metadata["annotations"]),
        selector=selector,
        terms=terms,
        tolerations=read_tolerations(spec["tolerations"]),
        requests=requests,
        claims=claims,
        together_by=read_topology_keys(affinity["podAffinity"]) if has_affinity else (),
        apart_by=read_topology_keys(affinity["podAntiAffinity"]) if has_affinity else (),
        node_name=spec["nodeName"].name(),
        scheduler=spec["schedulerName"].name("default-scheduler"),
        host_network=spec["hostNetwork"].boolean(False),
        host_ipc=spec["hostIPC"].boolean(False),
        dns_policy=spec["dnsPolicy"].name("ClusterFirst"),
        subdomain=spec["subdomain"].text(),
    )
    hidden = any(container.hidden for container in resources) or _is_masked(spec["initContainers"])
    return Template(
        pod,
        tuple(read_container(at, resources, mounted) for at, resources in containers),
        _devices(requests.get(TPU_RESOURCE), hidden, spec),
        _devices(requests.get(GPU_RESOURCE), hidden, spec),
    )


def texts(mapping: Node) -> dict[str, Value[str]]:
    return {key: value.text() for key, value in mapping.entries().items()} if mapping.data is not None else {}


def reference(kind: str, name: Value[str], namespace: str | None = None) -> Reference:
    return Reference(None if name.value is None else Key(kind, name.value, namespace), name.at)


def _init_role(container: Node) -> Role:
    return "sidecar" if container["restartPolicy"].name().value == "Always" else "init"


def _claim(claim: Node, namespace: str) -> Claim:
    template = claim["resourceClaimTemplateName"].text()
    named = reference("ResourceClaimTemplate", template, namespace) if template.given else None
    return Claim(claim["name"].text(), named, claim)


def read_tolerations(tolerations: Node) -> tuple[Toleration, ...]:
    if _is_masked(tolerations):
        return (Toleration(UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN),)
    return tuple(
        Toleration(entry["key"].name(), entry["operator"].name("Equal"), entry["value"].name(), entry["effect"].name())
        for entry in tolerations.elements()
    )


def _requests(spec: Node, containers: Sequence[Resources]) -> Amounts:
    requests = pod_requests(containers)
    if spec["resources"].present:
        shared = spec["resources"]
        # A pod-level limit stands in for the request only where no container asks for that resource.
        limits = {name: amount.quantity() for name, amount in shared["limits"].entries().items()}
        asked = {name: amount.quantity() for name, amount in shared["requests"].entries().items()}
        requests = limits | requests | asked
    for name, overhead in spec["overhead"].entries().items():
        requests = requests | {name: added(requests.get(name), overhead.quantity())}
    return requests


def _devices(total: Value[Quantity] | None, hidden: bool, spec: Node) -> Value[Quantity]:
    if total is None:
        return UNKNOWN if hidden or spec.document.partial else ABSENT
    return total.at.unknown() if hidden else total


def _is_masked(collection: Node) -> bool:
    if type(collection.data) is list or collection.data is None:
        return False
    collection.elements()  # notes the fault, unless it is a placeholder
    return True


def _hides_placement(metadata: Node, spec: Node, terms: tuple[tuple[Requirement, ...], ...]) -> bool:
    """Whether a placeholder stands where a selector, a claim or a slice annotation could be."""
    if any(map(hides_keys, (spec["nodeSelector"], metadata["annotations"], metadata["labels"]))):
        return True
    if _is_masked(spec["resourceClaims"]):
        return True
    if spec["affinity"].data is None:
        return False
    listed = spec["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"]
    return (
        _is_masked(listed)
        or any(_is_masked(term["matchExpressions"]) for term in listed.elements())
        or any(requirement.key.unknown for term in terms for requirement in term)
    )
