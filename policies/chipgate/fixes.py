"""A fix is data, so that one fix can become a text edit, a JSON Patch or a changed copy of an object."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from chipgate.documents.document import Document, Route
from chipgate.documents.node import Node


class Edit(Struct, frozen=True):
    """Set the field at `at` to `value`, creating missing parents."""

    at: Node
    value: Any


class Fix(Struct, frozen=True):
    """A safe fix only adds absent fields that have exactly one right value; the webhook applies those too."""

    title: str
    edits: tuple[Edit, ...]
    safe: bool = False


def with_value(data: Any, route: Route, value: Any) -> Any:
    """A copy of `data` with `route` set. Only the collections along the route are copied."""
    if not route:
        return value
    step, rest = route[0], route[1:]
    if isinstance(step, int) and isinstance(data, list):
        return [*data[:step], with_value(data[step], rest, value), *data[step + 1 :]]
    mapping = data if isinstance(data, dict) else {}
    return {**mapping, step: with_value(mapping.get(step), rest, value)}


def fixed(data: Any, fix: Fix) -> Any:
    for edit in fix.edits:
        data = with_value(data, edit.at.route, edit.value)
    return data


def compatible(fixes: Iterable[Fix]) -> list[Fix]:
    """Those that can be applied together: of two that set the same field, only the first."""
    taken: set[tuple[Document, Route]] = set()
    chosen = []
    for fix in fixes:
        places = {(edit.at.document.original, edit.at.route) for edit in fix.edits}
        if taken.isdisjoint(places):
            taken |= places
            chosen.append(fix)
    return chosen
