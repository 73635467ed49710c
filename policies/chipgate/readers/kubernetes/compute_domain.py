"""NVIDIA's ComputeDomain (resource.nvidia.com)."""

from __future__ import annotations

from collections.abc import Iterator

from chipgate.documents.node import Node
from chipgate.readers.reading import Reading
from chipgate.subjects.domain import ComputeDomain
from chipgate.subjects.subject import Key


def read(obj: Node, reading: Reading) -> Iterator[ComputeDomain]:
    metadata, spec = obj["metadata"], obj["spec"]
    namespace = metadata["namespace"].text().value or reading.namespace or "default"
    template = spec["channel"]["resourceClaimTemplate"]["name"].name()
    mode = spec["channel"]["allocationMode"]
    yield ComputeDomain(
        kind="ComputeDomain",
        name=metadata["name"].text().value or "",
        at=obj,
        namespace=namespace,
        provides=(Key("ResourceClaimTemplate", template.value, namespace),) if template.value else (),
        nodes=spec["numNodes"].integer(0),
        template=template,
        allocation_mode=mode.text() if mode.data in ("ALL", "SINGLE") else mode.name("Single"),
        claimants=Key("ResourceClaimUser", template.value, namespace) if template.value else None,
    )
