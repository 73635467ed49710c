"""Manifests and Helm values that Terraform source holds in here-documents. Their `${...}` are placeholders."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from chipgate.documents.embedded import documents_of
from chipgate.documents.hcl.document import Block
from chipgate.readers.context import ReadContext
from chipgate.readers.formats import read_document
from chipgate.readers.mentions import mentions_accelerators, requests_accelerators
from chipgate.subjects.provisioner import CapacityOverlay, NodeClass, Provisioner
from chipgate.subjects.subject import InputFault, Subject

_INDENTED_MARKER = re.compile(r"(?m)^( ++)---(?=\s*$)")
_PROVISIONING = re.compile(r"karpenter|\bNodeClass\b", re.IGNORECASE)
_CLUSTER_FACTS = (Provisioner, NodeClass, CapacityOverlay)


def holds_any(block: Block, context: ReadContext) -> bool:
    """For a cluster, any sign of a provisioner will do: its pools may be in a file that the block only names."""
    texts = (each.text for each in block.every_attribute() if block.type in ("resource", "module", "locals"))
    return any((context.of_cluster or "<<" in text) and _is_wanted(text, context) for text in texts)


def read(block: Block, context: ReadContext) -> Iterator[Subject]:
    """It is not known where they are applied, so nothing else is judged by them unless they describe the cluster."""
    for attribute in block.every_attribute():
        judged = []
        for start, end in attribute.here_documents():
            # The indent stays, so that offsets do, but YAML knows its marker only at the start of a line.
            text = _INDENTED_MARKER.sub(r"---\1", attribute.document.text[start:end])
            if _is_wanted(text, context):
                documents = documents_of(text, attribute.at, partial(_shifted, start), partial=True)
                subjects = [subject for document in documents for subject in read_document(document, context)]
                judged.append(any(not isinstance(subject, InputFault) for subject in subjects))
                if context.of_cluster:
                    yield from (each for each in subjects if isinstance(each, _CLUSTER_FACTS))
                else:
                    yield from (replace(subject, provides=()) for subject in subjects)
        attribute.holds_manifests |= bool(judged) and all(judged)


def _is_wanted(text: str, context: ReadContext) -> bool:
    """An object such as a NodePool names its hardware and requests none."""
    if context.of_cluster:
        return _PROVISIONING.search(text) is not None
    return (mentions_accelerators if "apiVersion" in text else requests_accelerators)(text, context.catalog)


def _shifted(offset: int, start: int, end: int) -> tuple[int, int]:
    return offset + start, offset + end
