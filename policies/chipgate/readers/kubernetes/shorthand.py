"""The annotation `chipgate/tpu: v6e-32`, and the fields of a Job that follow from it."""

from __future__ import annotations

from typing import Any

from chipgate.catalog import Catalog
from chipgate.documents.document import DocumentView
from chipgate.documents.node import Node, Value
from chipgate.fixes import Edit, Fix, with_values
from chipgate.readers.kubernetes.pods import read_template
from chipgate.subjects.labels import TPU_ACCELERATOR, TPU_TOPOLOGY
from chipgate.subjects.workload import TPU_RESOURCE, Container, Shorthand
from chipgate.values.quantity import Quantity

ANNOTATION = "chipgate/tpu"


def expand(job: Node, name: Value[str], namespace: str, catalog: Catalog) -> tuple[Node, Shorthand]:
    """`job`, which has `metadata` and a Job's `spec`, as it is once the shorthand `name` is written out."""
    if name.value is None:
        return job.as_fragment(), Shorthand(name=name)
    wanted = catalog.tpus.named(name.value)
    if wanted is None or wanted.generation.label is None:
        return job.as_fragment(), Shorthand(name=name, understood=False)
    template = read_template(job["spec"]["template"], namespace, wanted=True)
    if template is None or not template.containers:
        return job.as_fragment(), Shorthand(name=name)
    mains = [container for container in template.containers if container.role == "main"]
    if template.tpus.absent and len(mains) > 1:
        return job.as_fragment(), Shorthand(name=name, which_container=template.pod.at["containers"])

    if type(template.tpus.value) is int:
        # Some shapes come on two kinds of machine, and the chips that are written choose between them.
        wanted = catalog.tpus.slice(wanted.generation.label, wanted.topology, template.tpus.value) or wanted
    selector, spec = template.pod.at["nodeSelector"], job["spec"]
    needs: list[tuple[Value[Any], Any, Any]] = [
        (selector[TPU_ACCELERATOR].name(), wanted.generation.label, None),
        (selector[TPU_TOPOLOGY].name(), str(wanted.topology), None),
        (_limit_of(mains[0]) if template.tpus.absent else template.tpus, wanted.chips_per_host, None),
    ]
    if wanted.hosts > 1:
        # The API server writes 1 and NonIndexed before we see the Job, so those count as left out.
        needs += [
            (spec["parallelism"].integer(), wanted.hosts, 1),
            (spec["completions"].integer(), wanted.hosts, 1),
            (spec["completionMode"].name(), "Indexed", "NonIndexed"),
        ]
    differing = [(found, need, default) for found, need, default in needs if not found.unknown and found.value != need]
    conflicts = tuple((found.at, need) for found, need, default in differing if found.value not in (None, default))
    if conflicts:
        return job.as_fragment(), Shorthand(name=name, conflicts=conflicts)
    if not differing:
        return job, Shorthand(name=name)
    fix = Fix(f"expand {ANNOTATION}: {name.value}", tuple(Edit(found.at, need) for found, need, _ in differing), True)
    return _applied(job, fix), Shorthand(name=name, expansion=fix)


def annotation_of(job: Node, template: Node) -> Value[str] | None:
    for holder in (job, template):
        if "metadata" in holder.possible_keys:
            annotations = holder["metadata"]["annotations"]
            if type(annotations.data) is dict and annotations.data.get(ANNOTATION) is not None:
                return annotations[ANNOTATION].name()
    return None


def _limit_of(container: Container) -> Value[Quantity]:
    return container.at["resources"]["limits"][TPU_RESOURCE].quantity()


def _applied(job: Node, fix: Fix) -> Node:
    depth = len(job.route)
    data = with_values(job.data, ((edit.at.route[depth:], edit.value) for edit in fix.edits))
    view = DocumentView(job.document, job.document.data, partial=job.document.partial)
    return Node(data, view, job.parent, job.key)
