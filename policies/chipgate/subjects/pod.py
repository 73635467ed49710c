"""What only a Kubernetes pod has."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from msgspec import Struct

from chipgate.documents.node import Node, Value
from chipgate.subjects.subject import Reference
from chipgate.subjects.workload import MIG_RESOURCE_PREFIX
from chipgate.values.quantity import Quantity

Labels = Mapping[str, Value[str]]


class Requirement(Struct, frozen=True, gc=False):
    """One expression of a required node affinity term."""

    key: Value[str]
    operator: Value[str]
    values: tuple[Value[str], ...]
    at: Node
    on_field: bool = False  # from matchFields, which can only name a node


class Toleration(Struct, frozen=True, gc=False):
    key: Value[str]
    operator: Value[str]
    value: Value[str]
    effect: Value[str]


class Claim(Struct, frozen=True, gc=False):
    """An entry of `resourceClaims`. Its template, if it names one, may be a ComputeDomain's channel."""

    name: Value[str]
    template: Reference | None
    at: Node


class Pod(Struct, frozen=True, kw_only=True, gc=False):
    at: Node
    # False in a patch, a fragment or a template, or where a runtime supplies the pod: any list here may be longer.
    complete: bool
    labels: Mapping[str, Value[str]]
    annotations: Mapping[str, Value[str]]
    selector: Mapping[str, Value[str]]
    terms: tuple[tuple[Requirement, ...], ...]  # one term must hold, and all of its requirements
    tolerations: tuple[Toleration, ...]
    requests: Mapping[str, Value[Quantity]]  # every resource as the scheduler counts it, CPU and memory included
    claims: tuple[Claim, ...]
    together_by: tuple[Value[str], ...]  # topology keys of required pod affinity
    apart_by: tuple[Value[str], ...]  # and of required anti-affinity
    node_name: Value[str]
    scheduler: Value[str]
    host_network: Value[bool]
    host_ipc: Value[bool]
    dns_policy: Value[str]
    subdomain: Value[str]

    @property
    def requests_mig(self) -> bool:
        return MIG_RESOURCE_PREFIX in " ".join(self.requests)


def selected_values(selector: Labels, terms: tuple[tuple[Requirement, ...], ...]) -> Iterator[tuple[str, Value[str]]]:
    """Every label that the pod asks for anywhere, with each value offered for it."""
    yield from selector.items()
    for term in terms:
        for requirement in term:
            if requirement.key.value is not None and requirement.operator.value not in ("NotIn", "DoesNotExist"):
                for value in requirement.values or (requirement.at.unknown(),):
                    yield requirement.key.value, value
