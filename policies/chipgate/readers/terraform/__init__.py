"""Reads what `terraform show -json` prints for a plan or for state."""

from __future__ import annotations

from typing import TYPE_CHECKING

from chipgate.documents.document import DocumentView
from chipgate.documents.node import Node
from chipgate.readers.terraform import compute, gke
from chipgate.readers.terraform.plan import Plan

if TYPE_CHECKING:
    from chipgate.readers.reading import Reading
    from chipgate.subjects.subject import Subject

_READERS = {
    gke.CLUSTER: gke.read_cluster,
    gke.NODE_POOL: gke.read_node_pool,
    "google_compute_instance": compute.read_instance,
    "google_compute_instance_from_template": compute.read_instance,
    "google_compute_instance_template": compute.read_instance,
    "google_compute_region_instance_template": compute.read_instance,
    "google_tpu_v2_vm": compute.read_tpu_vm,
    "google_tpu_v2_queued_resource": compute.read_queued_resource,
}


class _Generated(DocumentView):
    """A document that refuses edits: a mended plan would pass while its configuration stayed wrong."""

    __slots__ = ()

    read_only = "Terraform wrote this file; change the configuration and plan again"


def read(root: Node, reading: Reading) -> list[Subject]:
    document = _Generated(root.document, root.document.data, partial=root.document.partial)
    plan = Plan(Node.root(document).follow(root.route), {*_READERS, gke.POLICY})
    return [
        subject
        for resource in plan.resources
        if resource.type in _READERS
        for subject in _READERS[resource.type](resource, plan, reading.catalog)
    ]
