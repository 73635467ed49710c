"""What a controller builds from scattered fields, read as if it were written out. Each value keeps its own place."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from chipgate.fields.cursor import HIDDEN, Cursor
from chipgate.fields.document import Route

# The lists of a pod that Kubernetes' strategic merge joins, with the key that tells their items apart.
_MERGE_KEYS = {
    **dict.fromkeys(("containers", "initContainers", "env", "volumes", "resourceClaims"), "name"),
    "volumeMounts": "mountPath",
}


class _Mapping(Cursor, frozen=True, eq=False, gc=False):
    parts: Mapping[str, Cursor] = {}

    def __getitem__(self, key: str) -> Cursor:
        return self.parts.get(key) or Cursor(None, self.document, self, key)

    def entries(self) -> dict[str, Cursor]:
        return {key: self.parts[key] for key in self.data}

    def as_fragment(self) -> Cursor:
        return composed(Cursor.as_fragment(self), {key: part.as_fragment() for key, part in self.parts.items()})


class _List(Cursor, frozen=True, eq=False, gc=False):
    items: tuple[Cursor, ...] = ()

    def elements(self) -> list[Cursor]:
        return list(self.items)

    def follow(self, route: Route) -> Cursor:
        if route and isinstance(route[0], int) and route[0] < len(self.items):
            return self.items[route[0]].follow(route[1:])
        return Cursor.follow(self, route)

    def as_fragment(self) -> Cursor:
        return listed(Cursor.as_fragment(self), (item.as_fragment() for item in self.items))


def composed(at: Cursor, parts: Mapping[str, Cursor]) -> Cursor:
    """A mapping of just these parts, standing at `at`."""
    data = {key: part.data for key, part in parts.items() if part.data is not None}
    return _Mapping(data, at.document, at.parent, at.key, parts)


def changed(at: Cursor, parts: Mapping[str, Cursor]) -> Cursor:
    """The mapping `at`, with these parts in place of its own. A placeholder for the whole of it stays one."""
    return composed(at, {**at.entries(), **parts}) if at.data is None or type(at.data) is dict else at


def picked(holder: Cursor, keys: Iterable[str]) -> dict[str, Cursor]:
    return {key: holder[key] for key in keys}


def listed(at: Cursor, items: Iterable[Cursor]) -> Cursor:
    """A list of these items, standing at `at`."""
    kept = tuple(items)
    return _List([item.data for item in kept], at.document, at.parent, at.key, kept)


def constant(at: Cursor, data: Any) -> Cursor:
    """A value that a controller makes because of what is written at `at`."""
    if type(data) is dict:
        return composed(at, {key: constant(at, each) for key, each in data.items()})
    if type(data) is list:
        return listed(at, (constant(at, each) for each in data))
    return Cursor(data, at.document, at.parent, at.key)


def items_of(at: Cursor) -> list[Cursor]:
    """A placeholder for the list stands for one item, of which nothing is known."""
    return at.elements() or ([] if at.data is None or type(at.data) is list else [constant(at, HIDDEN)])


def overlaid(layers: Sequence[Cursor]) -> Cursor:
    """Parts of a pod after a strategic merge, in which the later wins. `layers` is not empty."""
    kept: list[Cursor] = []
    for layer in layers:
        if layer.data is not None:
            if kept and type(layer.data) is not type(kept[-1].data):
                if type(layer.data) is dict and type(kept[-1].data) is not list:
                    layer = layer.as_fragment()  # the placeholder beneath it may hold more keys
                kept.clear()
            kept.append(layer)
    last = (kept or layers)[-1]
    if len(kept) < 2:
        return last
    if type(last.data) is dict:
        keys = dict.fromkeys(key for layer in kept for key in layer.data)
        return composed(last, {key: overlaid([layer[key] for layer in kept]) for key in keys})
    if type(last.data) is not list or (merge_key := _MERGE_KEYS.get(str(last.key))) is None:
        return last
    alike: dict[object, list[Cursor]] = {}
    for item in (item for layer in kept for item in layer.elements()):
        name = item.data.get(merge_key) if type(item.data) is dict else None
        alike.setdefault(name if type(name) is str else item, []).append(item)
    return listed(last, map(overlaid, alike.values()))
