"""xpk and gcloud commands in a shell script."""

from __future__ import annotations

from collections.abc import Iterator

from chipgate.documents.node import Node
from chipgate.documents.shell.document import ScriptDocument
from chipgate.readers.commands import gcloud, xpk
from chipgate.readers.commands.flags import Flags
from chipgate.readers.reading import Reading
from chipgate.subjects.subject import Subject


def read(root: Node, reading: Reading) -> Iterator[Subject]:
    document = root.document
    if not isinstance(document, ScriptDocument):
        return
    gcloud_commands = []
    for command, groups in zip(root.elements(), document.commands, strict=True):
        path = "/" + groups[0].name
        if path.endswith(xpk.PROGRAMS):
            yield from xpk.read(command, document, reading.catalog)
        elif path.endswith("/gcloud"):
            gcloud_commands.append(Flags(command, document, gcloud.SYNTAX))
    yield from gcloud.read(gcloud_commands, reading.catalog)
