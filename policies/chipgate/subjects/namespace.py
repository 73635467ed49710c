"""A Kubernetes namespace, whose labels decide which queues admit its jobs and which ComputeClass its pods get."""

from __future__ import annotations

from collections.abc import Mapping

from chipgate.fields.cursor import Value
from chipgate.subjects.subject import Key, Subject

WITH_DEFAULT_CLASS = Key("NamespaceWithDefaultClass", "")


class Namespace(Subject, frozen=True, kw_only=True):
    """Provides `Key("Namespace", name)`, and `WITH_DEFAULT_CLASS` if it may have one."""

    labels: Mapping[str, Value[str]]  # with kubernetes.io/metadata.name, which the API server adds
    default_class: Value[str]  # the ComputeClass that GKE writes into new pods that select none
