"""Kueue's objects: a LocalQueue leads to a ClusterQueue, which has quota in flavors."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from msgspec import Struct

from chipgate.documents.node import Value
from chipgate.subjects.subject import Key, Reference, Subject
from chipgate.values.quantity import Quantity

if TYPE_CHECKING:
    from chipgate.subjects.pod import Toleration


class LocalQueue(Subject, frozen=True, kw_only=True):
    cluster_queue: Reference


class Flavor(Subject, frozen=True, kw_only=True):
    """What Kueue adds to the pods that it admits under this flavor."""

    labels: Mapping[str, Value[str]]
    tolerations: tuple[Toleration, ...]


class Quota(Struct, frozen=True):
    nominal: Value[Quantity]
    borrowing_limit: Value[Quantity]


class FlavorQuotas(Struct, frozen=True):
    flavor: Reference
    quotas: Mapping[str, Quota]


class ResourceGroup(Struct, frozen=True):
    """Resources that a pod set takes from one and the same flavor."""

    covered: tuple[str, ...]
    flavors: tuple[FlavorQuotas, ...]


class ClusterQueue(Subject, frozen=True, kw_only=True):
    """Also a Cohort object, which holds quota in the same form and only lends it."""

    groups: tuple[ResourceGroup, ...]
    complete: bool  # False where a placeholder or a patch may hide a resource, a flavor or a cohort
    cohort: Key | None  # what every member of its cohort provides
    has_admission_checks: bool  # which may create nodes for a job, or send it to another cluster
