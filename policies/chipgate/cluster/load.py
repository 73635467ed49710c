"""Cluster facts from files and objects."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from chipgate.catalog import Catalog
from chipgate.cluster.facts import ClusterFacts
from chipgate.cluster.inventory import Inventory, InventoryBuilder
from chipgate.cluster.machine import Machine
from chipgate.cluster.planned import DEFAULT_POOL, planned_machines
from chipgate.errors import ChipgateError
from chipgate.inputs.collect import Collector
from chipgate.inputs.files import Files, nature_of
from chipgate.inputs.objects import listed, plain, read_objects
from chipgate.readers.kubernetes.nodes import read_node
from chipgate.readers.reading import Reading
from chipgate.subjects.pool import Cluster, Pool
from chipgate.subjects.subject import InputFault, Subject
from chipgate.subjects.workload import Workload
from chipgate.values.gke_version import parse_gke_version

_EXPECTED = (
    "tells nothing about a cluster; expected Nodes, ComputeClasses or Kueue's objects from `kubectl get -o yaml`, "
    "a blueprint, a Terraform plan, an xpk or gcloud script that creates GKE pools, or a dstack fleet"
)


class _Found(Struct):
    nodes: list[Machine] = []
    subjects: list[Subject] = []

    def take_nodes(self, data: Any) -> bool:
        """Whether `data` holds Nodes, or is a listing that found nothing."""
        nodes = [read_node(node) for node in _nodes_in(data)]
        self.nodes += nodes
        return bool(nodes) or (type(data) is dict and _kind(data).endswith("List") and data.get("items") == [])


def load_cluster(source: Any, catalog: Catalog) -> ClusterFacts:
    """`source` is a path, an object, a list of either, or facts already loaded. Raises ChipgateError."""
    if isinstance(source, ClusterFacts):
        return source
    is_several = isinstance(source, Iterable) and not (isinstance(source, str | bytes) or hasattr(source, "keys"))
    sources = list(source) if is_several and not hasattr(source, "attribute_map") else [source]
    paths = [os.fspath(each) for each in sources if isinstance(each, str | os.PathLike)]
    found, reading = _Found(), Reading(catalog=catalog)
    if paths:
        _read_paths(paths, reading, found)
    if objects := listed([each for each in sources if not isinstance(each, str | os.PathLike)]):
        _read_objects(objects, reading, found)
    return _facts(found, catalog)


def _read_objects(objects: list[Any], reading: Reading, found: _Found) -> None:
    subjects = read_objects(objects, reading)
    _refuse_faults(subjects)
    found.subjects += (facts := list(filter(_is_fact, subjects)))
    if not any([found.take_nodes(plain(obj)) for obj in objects] + facts):
        raise ChipgateError(f"what was given as the cluster {_EXPECTED}")


def _read_paths(paths: list[str], reading: Reading, found: _Found) -> None:
    files = Files()
    deployments = tuple(path for path in paths if _is_deployment_file(path, files))
    inputs = Collector(replace(reading, deployments=deployments), files).collect(paths)
    if inputs.missing:
        raise ChipgateError("\n".join(inputs.missing))
    _refuse_faults(inputs.subjects)
    found.subjects += (facts := list(filter(_is_fact, inputs.subjects)))
    telling = {document.path for subject in facts for document in (subject.at.document, *subject.also_from)}
    # The collector passes over a file without accelerators, and over Nodes in any file.
    for path in inputs.paths:
        if path in paths or nature_of(path) == "data":
            telling.update(path for document in files.documents_at(path) if found.take_nodes(document.data))
    places = [os.path.join(os.path.abspath(path), "") for path in telling if path]
    for path in paths:
        prefix = os.path.join(os.path.abspath(path), "")
        if not any(place.startswith(prefix) for place in places):
            raise ChipgateError(f"{path}: {_EXPECTED}")


def _is_deployment_file(path: str, files: Files) -> bool:
    documents = files.documents_at(path) if nature_of(path) == "data" else ()
    data = documents[0].data if documents else None
    return type(data) is dict and "vars" in data and "deployment_groups" not in data


def _refuse_faults(subjects: Sequence[Subject]) -> None:
    """A field of the wrong type is only unknown, but what cannot be read at all may hide a pool."""
    for subject in subjects:
        if isinstance(subject, InputFault) and subject.fault != "type":
            line = f":{subject.span.line}" if subject.span else ""
            raise ChipgateError(f"{subject.at.document.path or 'the cluster'}{line}: {subject.message}")


def _is_fact(subject: Subject) -> bool:
    if isinstance(subject, Pool):
        return bool(subject.nodes or subject.provides) or subject.platform == "dstack"
    return bool(subject.provides) and not isinstance(subject, Workload)


def _kind(data: dict[str, Any]) -> str:
    kind = data.get("kind")
    return kind if isinstance(kind, str) else ""


def _nodes_in(data: Any) -> Iterator[dict[str, Any]]:
    for top in data if type(data) is list else [data]:
        if type(top) is not dict:
            continue
        items = top.get("items") if _kind(top).endswith("List") else [top]
        for item in items if type(items) is list else ():
            # The API leaves the kind off the items of a NodeList.
            if type(item) is dict and (_kind(item) or _kind(top).removesuffix("List")) == "Node":
                yield item


def _facts(found: _Found, catalog: Catalog) -> ClusterFacts:
    pools = [subject for subject in found.subjects if isinstance(subject, Pool)]
    clusters = [subject for subject in found.subjects if isinstance(subject, Cluster)]
    planned = [machine for pool in pools if pool.nodes for machine in planned_machines(pool, catalog)]
    if (planned or clusters) and not found.nodes:
        planned.append(DEFAULT_POOL)
    builder = InventoryBuilder()
    for position, machine in enumerate([*found.nodes, *planned]):
        builder.put(machine.name or position, machine)
    whole = not any(cluster.autoprovisioning.unknown for cluster in clusters)
    fleets = [machine for pool in pools if pool.platform == "dstack" for machine in planned_machines(pool, catalog)]
    versions = {version for each in clusters if (version := each.gke_version.value) and parse_gke_version(version)}
    stated = ClusterFacts(
        gke_version=versions.pop() if len(versions) == 1 else None,
        autopilot=any(cluster.autopilot for cluster in clusters) or None,
        autoprovisioning=any(cluster.autoprovisioning.value for cluster in clusters) or None,
        fleets=Inventory.of(fleets) if fleets else None,
    )
    nodes = builder.snapshot(whole=whole) if found.nodes or planned else None
    return stated.over(ClusterFacts.of(nodes, found.subjects))
