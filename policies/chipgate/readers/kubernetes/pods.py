"""One pod template, read into all that a workload needs except how many pods there are."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from chipgate.catalog import Catalog
from chipgate.fields.cursor import ABSENT, HIDDEN, NOWHERE, UNKNOWN, Cursor, Value
from chipgate.fields.placeholders import is_stand_in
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
from chipgate.readers.kubernetes.misspelt import check_resource_place, label_value
from chipgate.readers.kubernetes.paths import values_at
from chipgate.readers.kubernetes.selection import REQUIRED, read_terms, read_topology_keys
from chipgate.subjects.pod import Claim, Labels, Pod, Requirement, Toleration, selected_values
from chipgate.subjects.pool import Taint
from chipgate.subjects.subject import Key, Reference
from chipgate.subjects.workload import Container
from chipgate.values.quantity import Quantity

_OFF = Value(False, "defaulted", NOWHERE)
_SCHEDULER = Value("default-scheduler", "defaulted", NOWHERE)
_ON_THE_WAY_TO_REQUESTS = (
    *("", "spec", "spec.containers", "spec.containers[]", "spec.containers[].resources"),
    *("spec.containers[].resources.limits", "spec.containers[].resources.requests"),
)


class PodTemplate(Struct, frozen=True):
    pod: Pod
    containers: tuple[Container, ...]
    tpus: Value[Quantity]
    gpus: Value[Quantity]

    @property
    def devices(self) -> Value[Quantity]:
        return self.tpus if self.tpus.given or not self.gpus.given else self.gpus


def read_template(
    template: Cursor, namespace: str, catalog: Catalog, *, mounted: tuple[Value[str], ...] = (), wanted: bool = False
) -> PodTemplate | None:
    """None for a pod that neither requests nor selects accelerators, unless it is `wanted` all the same."""
    return read_pod(template["metadata"], template["spec"], namespace, catalog, mounted=mounted, wanted=wanted)


def read_pod(
    metadata: Cursor,
    spec: Cursor,
    namespace: str,
    catalog: Catalog,
    *,
    mounted: tuple[Value[str], ...] = (),
    wanted: bool = False,
) -> PodTemplate | None:
    """For a pod spec that lies in no template."""
    mains = spec["containers"].elements()
    if not spec.document.partial and _is_fragment(mains):
        return read_pod(metadata.as_fragment(), spec.as_fragment(), namespace, catalog, mounted=mounted, wanted=wanted)
    inits = spec["initContainers"].elements() if "initContainers" in spec.possible_keys else ()
    containers = [read_resources(init["resources"], _init_role(init), init, catalog) for init in inits] if inits else []
    for main in mains:
        containers.append(read_resources(main["resources"], "main", main, catalog))
        if not containers[-1].accelerators:
            check_resource_place(main, catalog)
    return assemble(metadata, spec, containers, namespace, catalog, mounted=mounted, wanted=wanted)


def assemble(
    metadata: Cursor,
    spec: Cursor,
    containers: Sequence[Resources],
    namespace: str,
    catalog: Catalog,
    *,
    mounted: tuple[Value[str], ...] = (),
    wanted: bool = False,
) -> PodTemplate | None:
    """For kinds that keep a pod's parts in places of their own."""
    keys = spec.possible_keys
    selectors_at = spec["nodeSelector"]
    selector = {key: label_value(key, value, value, catalog) for key, value in selectors_at.entries().items()}
    affinity = spec["affinity"] if "affinity" in keys else None
    terms = read_terms(affinity, catalog) if affinity else ()
    claims = _claims(spec["resourceClaims"], namespace) if "resourceClaims" in keys else ()
    if not (wanted or claims or _concerns_accelerators(containers, selector, terms, catalog)):
        return None
    requests = _requests(spec, containers) if "resources" in keys or "overhead" in keys else pod_requests(containers)
    has_metadata = metadata.data is not None
    in_part = spec.document.partial or selectors_at.document.partial  # they differ in a pod that was put together
    pod = Pod(
        at=spec,
        complete=not (in_part or hides_keys(selectors_at) or _hides_more(metadata, spec, terms)),
        labels=texts(metadata["labels"]) if has_metadata else {},
        annotations=texts(metadata["annotations"]) if has_metadata else {},
        selector=selector,
        terms=terms,
        tolerations=read_tolerations(spec["tolerations"]) if "tolerations" in keys else (),
        requests=requests,
        claims=claims,
        together_by=read_topology_keys(affinity["podAffinity"]) if affinity else (),
        apart_by=read_topology_keys(affinity["podAntiAffinity"]) if affinity else (),
        node_name=spec["nodeName"].name() if "nodeName" in keys else ABSENT,
        scheduler=spec["schedulerName"].name(_SCHEDULER.value) if "schedulerName" in keys else _SCHEDULER,
        host_network=spec["hostNetwork"].boolean(False) if "hostNetwork" in keys else _OFF,
        host_ipc=spec["hostIPC"].boolean(False) if "hostIPC" in keys else _OFF,
        dns_policy=spec["dnsPolicy"].name("ClusterFirst"),
        subdomain=spec["subdomain"].text(),
        runtime_class=spec["runtimeClassName"].name() if "runtimeClassName" in keys else ABSENT,
        requests_mig=any(name.startswith(catalog.devices.partition_prefixes) for name in requests),
    )
    hidden = "initContainers" in keys and _is_masked(spec["initContainers"])
    read = []
    for container in containers:
        hidden = hidden or container.hidden
        read.append(read_container(container, mounted))
    totals: Amounts = {}
    for device in catalog.devices.judged:
        if device.counts_as and device.resource in requests:
            totals[device.counts_as] = added(totals.get(device.counts_as), requests[device.resource])
    tpus, gpus = totals.get("tpus"), totals.get("gpus")
    return PodTemplate(pod, tuple(read), _devices(tpus, hidden, spec), _devices(gpus, hidden, spec))


def hides_requests(template: Cursor) -> bool:
    """Whether a placeholder stands where it could ask for accelerators."""
    found = (data for path in _ON_THE_WAY_TO_REQUESTS for data in values_at(template.data, path))
    return any(
        any(map(is_stand_in, data)) if type(data) is dict else data is HIDDEN or type(data) is str for data in found
    )


def texts(mapping: Cursor) -> dict[str, Value[str]]:
    return {key: value.text() for key, value in mapping.entries().items()} if mapping.data is not None else {}


def reference(kind: str, name: Value[str], namespace: str | None = None) -> Reference:
    return Reference(None if name.value is None else Key(kind, name.value, namespace), name.at)


def _is_fragment(containers: list[Cursor]) -> bool:
    """A pod with no container, or a container with no image, is completed elsewhere."""
    for container in containers:
        if type(container.data) is not dict or container.data.get("image") is None:
            return True
    return not containers


def _concerns_accelerators(
    containers: Sequence[Resources], selector: Labels, terms: tuple[tuple[Requirement, ...], ...], catalog: Catalog
) -> bool:
    for container in containers:
        if container.accelerators or container.claims:
            return True
    return any(catalog.accelerators.selects(key, value.value) for key, value in selected_values(selector, terms))


def _init_role(container: Cursor) -> Role:
    return "sidecar" if container["restartPolicy"].name().value == "Always" else "init"


def _claims(claims: Cursor, namespace: str) -> tuple[Claim, ...]:
    read = []
    for claim in claims.elements():
        template = claim["resourceClaimTemplateName"].text()
        named = reference("ResourceClaimTemplate", template, namespace) if template.given else None
        direct = claim["resourceClaimName"].text()
        shared = reference("ResourceClaim", direct, namespace) if direct.given else None
        read.append(Claim(claim["name"].text(), named, claim, shared))
    return tuple(read)


def read_tolerations(tolerations: Cursor) -> tuple[Toleration, ...]:
    if _is_masked(tolerations):
        return (Toleration(UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN),)
    return tuple(
        Toleration(entry["key"].name(), entry["operator"].name("Equal"), entry["value"].name(), entry["effect"].name())
        for entry in tolerations.elements()
    )


def read_taints(taints: Cursor) -> tuple[Taint, ...]:
    """Without those that have a placeholder, which keep no pod away for sure."""
    fields = (
        (at["key"].name().value, at["value"].name("").value, at["effect"].name().value) for at in taints.elements()
    )
    return tuple(Taint(key, value, effect) for key, value, effect in fields if key and effect and value is not None)


def _requests(spec: Cursor, containers: Sequence[Resources]) -> Amounts:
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


def _devices(total: Value[Quantity] | None, hidden: bool, spec: Cursor) -> Value[Quantity]:
    if total is None:
        return UNKNOWN if hidden or spec.document.partial else ABSENT
    return total.at.unknown() if hidden else total


def _is_masked(collection: Cursor) -> bool:
    if type(collection.data) is list or collection.data is None:
        return False
    collection.elements()  # notes the fault, unless it is a placeholder
    return True


def _hides_more(metadata: Cursor, spec: Cursor, terms: tuple[tuple[Requirement, ...], ...]) -> bool:
    """Whether a placeholder stands where a slice annotation, a queue, a claim or an affinity could be."""
    if metadata.data is not None and (hides_keys(metadata["annotations"]) or hides_keys(metadata["labels"])):
        return True
    keys = spec.possible_keys
    if "resourceClaims" in keys and _is_masked(spec["resourceClaims"]):
        return True
    if "affinity" not in keys:
        return False
    listed = spec["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"]
    return (
        _is_masked(listed)
        or any(_is_masked(term["matchExpressions"]) for term in listed.elements())
        or any(requirement.key.unknown for term in terms for requirement in term)
    )
