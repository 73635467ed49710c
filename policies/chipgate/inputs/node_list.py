"""Files with thousands of Nodes. Each is summarised as soon as it is parsed, so that they are never held together."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from typing import Any

from chipgate.catalog import Catalog
from chipgate.documents.limits import MAX_FILE_BYTES, MAX_NODE_LIST_BYTES, MAX_VALUES, TOO_DEEP, TOO_MANY
from chipgate.documents.unreadable import UnreadableError
from chipgate.documents.yaml_data import load_each
from chipgate.errors import ChipgateError
from chipgate.fields.plain import mapping_at
from chipgate.fields.source import Source
from chipgate.inputs.files import Files, TooLargeError, read_stream
from chipgate.readers.kubernetes.nodes import read_node
from chipgate.subjects.node_group import NodeGroup
from chipgate.values.patterns import regex

_LARGE = 4 << 20  # characters. A smaller file is read like any other, which explains its faults better.
_LARGEST_NODE = 256 << 10
_NOT_SPACE = regex(r"\S")


class ClusterFiles(Files):
    """Shows a large list without its Nodes, which are in `nodes` under the file's path."""

    def __init__(self, catalog: Catalog) -> None:
        super().__init__()
        self._catalog = catalog
        self.nodes: dict[str, list[NodeGroup]] = {}
        self._sources: dict[str, Source] = {}

    def source(self, path: str) -> Source:
        if path not in self._sources:
            with open(path, "rb") as file:  # a new Source lets go of the bytes
                source = Source(path, Source.decode(path, read_stream(file.fileno(), MAX_NODE_LIST_BYTES)).text)
            size = len(source.text)
            if _LARGE < size <= source.text.count("nodeInfo") * _LARGEST_NODE:
                self.nodes[path], others = _sift(source, self._catalog)
                source = Source(path, json.dumps(others))
            elif size > MAX_FILE_BYTES:
                raise TooLargeError
            self._sources[path] = source
        return self._sources[path]


def _sift(source: Source, catalog: Catalog) -> tuple[list[NodeGroup], list[Any]]:
    """The Nodes, and the documents with null in their place."""
    nodes: list[NodeGroup] = []
    values = 0  # since the last Node

    def unless_node(mapping: dict[str, Any]) -> dict[str, Any] | None:
        nonlocal values
        # The API leaves the kind off the items of a NodeList.
        is_node = mapping["kind"] == "Node" if "kind" in mapping else "nodeInfo" in mapping_at(mapping, "status")
        if is_node and "metadata" in mapping:
            nodes.append(read_node(mapping, catalog))
            values = 0
            return None
        if (values := values + 1 + len(mapping)) > MAX_VALUES:
            raise ChipgateError(f"{source.path}: {TOO_MANY}")
        return mapping

    try:
        return nodes, list(_documents(source.text, unless_node))
    except json.JSONDecodeError as error:
        raise ChipgateError(f"{source.path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except UnreadableError as error:
        line = source.text.count("\n", 0, error.index) + 1
        raise ChipgateError(f"{source.path}:{line}: {error.message}") from None
    except RecursionError:
        raise ChipgateError(f"{source.path}: {TOO_DEEP}") from None
    except ValueError as error:  # a number of thousands of digits
        raise ChipgateError(f"{source.path}: {error}") from None


def _documents(text: str, convert: Callable[[dict[str, Any]], Any]) -> Iterator[Any]:
    start = _NOT_SPACE.search(text)
    if not (start and start[0] in "{["):
        yield from load_each(text, convert)
        return
    decoder = json.JSONDecoder(object_hook=convert)
    while start:
        data, end = decoder.raw_decode(text, start.start())
        yield from data if type(data) is list else [data]
        start = _NOT_SPACE.search(text, end)
