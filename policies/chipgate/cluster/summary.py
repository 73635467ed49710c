"""Cluster facts that follow a stream of changes."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from threading import Lock
from typing import Any

from chipgate.catalog import Catalog
from chipgate.cluster.facts import ClusterFacts
from chipgate.cluster.inventory import InventoryBuilder
from chipgate.documents.document import Document
from chipgate.readers.formats import read_document
from chipgate.readers.kubernetes.nodes import part, read_node
from chipgate.readers.reading import Reading
from chipgate.subjects.subject import Key, Subject


class ClusterSummary:
    """Takes Nodes, ComputeClasses and Kueue's objects as plain data, with `apiVersion` and `kind`, from any thread."""

    def __init__(self, catalog: Catalog) -> None:
        self._reading = Reading(catalog=catalog)
        self._nodes = InventoryBuilder()
        self._subjects: dict[Key, list[Subject]] = {}
        self._lock = Lock()

    def put(self, obj: dict[str, Any]) -> bool:
        """Add or update an object. Tells whether the facts changed, which a heartbeat or a new status does not do."""
        key = _key(obj)
        if key.kind == "Node":
            machine = read_node(obj)
            with self._lock:
                return self._nodes.put(key.name, machine)
        metadata = {"name": key.name, "namespace": key.namespace}
        kept = {"apiVersion": obj.get("apiVersion"), "kind": key.kind, "metadata": metadata, "spec": obj.get("spec")}
        subjects = [subject for subject in read_document(Document(kept), self._reading) if subject.provides]
        with self._lock:
            if [subject.at.data for subject in self._subjects.get(key, ())] == [each.at.data for each in subjects]:
                return False
            self._subjects[key] = subjects
            return True

    def remove(self, obj: dict[str, Any]) -> bool:
        return self._forget(_key(obj))

    def replace_kind(self, kind: str, objects: Iterable[dict[str, Any]]) -> None:
        """After a full listing. `objects` is read one at a time; if it raises, nothing is dropped."""
        listed = set()
        for obj in objects:
            self.put(obj)
            listed.add(_key(obj))
        with self._lock:
            names: Sequence[Hashable] = self._nodes.keys() if kind == "Node" else ()
            held = [*(Key(kind, str(name)) for name in names), *(key for key in self._subjects if key.kind == kind)]
        for key in held:
            if key not in listed:
                self._forget(key)

    def facts(self, *, complete: bool | None = None) -> ClusterFacts:
        """As of now; later changes leave them alone. With None, the policy decides whether they are complete."""
        with self._lock:
            nodes = self._nodes.snapshot(whole=False)
            subjects = [subject for each in self._subjects.values() for subject in each]
        return ClusterFacts(complete=complete).over(ClusterFacts.of(nodes, subjects))

    def _forget(self, key: Key) -> bool:
        with self._lock:
            return self._nodes.remove(key.name) if key.kind == "Node" else bool(self._subjects.pop(key, None))


def _key(obj: dict[str, Any]) -> Key:
    metadata = part(obj, "metadata")
    namespace = metadata.get("namespace")
    return Key(str(obj.get("kind")), str(metadata.get("name") or ""), str(namespace) if namespace else None)
