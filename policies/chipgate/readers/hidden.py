"""Lists the mappings and lists that placeholders hide. A rule that finds nothing there would seem to have passed."""

from __future__ import annotations

from collections.abc import Iterator

from chipgate.fields.cursor import Cursor
from chipgate.subjects.subject import InputFault


def hidden_parts(top: Cursor, kind: str, name: str, namespace: str | None) -> Iterator[InputFault]:
    """Those below `top` that its reader met."""
    if top.document.partial:  # a template is noted as a whole
        return
    above = top.route
    own = {route for route in top.document.hidden if route[: len(above)] == above}
    top.document.hidden.clear()  # or each object of a long list would go through those of all the earlier ones
    for route in sorted(own, key=str):
        at, message = top.follow(route[len(above) :]), "a placeholder stands for a whole mapping or list"
        yield InputFault(kind=kind, name=name, namespace=namespace, at=at, fault="unread", message=message)
