"""The object that a person wrote, and the workloads that its pod templates become."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from msgspec import Struct
from msgspec.structs import replace

from chipgate.catalog import Catalog
from chipgate.documents.node import Node
from chipgate.readers.kubernetes.containers import hides_keys
from chipgate.readers.kubernetes.pods import Template, reference
from chipgate.readers.kubernetes.selection import hardware_choices
from chipgate.readers.reading import Reading
from chipgate.subjects.labels import COMPUTE_CLASS
from chipgate.subjects.pod import Pod, selected_values
from chipgate.subjects.subject import Key, Reference, Subject
from chipgate.subjects.workload import Layout, Shorthand, Workload

QUEUE_NAME = "kueue.x-k8s.io/queue-name"


class Owner(Struct, frozen=True):
    at: Node
    kind: str
    name: str
    namespace: str
    catalog: Catalog
    queue: Reference | None

    @classmethod
    def of(cls, obj: Node, reading: Reading, kind: str) -> Owner:
        metadata = obj["metadata"]
        name = _verbatim(metadata["name"]) or _verbatim(metadata["generateName"])
        namespace = _verbatim(metadata["namespace"]) or reading.namespace or "default"
        owner = cls(obj, kind, name, namespace, reading.catalog, queue_of(metadata, namespace))
        if owner.queue is None and "ownerReferences" in metadata.possible_keys and owner.waits_with_its_controller:
            return replace(owner, queue=Reference(None, metadata["ownerReferences"]))
        return owner

    @property
    def has_controller(self) -> bool:
        owners = self.at["metadata"]["ownerReferences"].elements()
        return any(owner["controller"].boolean().value for owner in owners)

    @property
    def waits_with_its_controller(self) -> bool:
        """Kueue labels only the topmost object, and gives its children their selectors when it admits that."""
        return self.has_controller and self.spec["suspend"].boolean().value is True

    @property
    def spec(self) -> Node:
        return self.at["spec"]

    def workload(
        self, template: Template, layout: Layout, group: str = "", shorthand: Shorthand | None = None
    ) -> Workload:
        pod = template.pod
        choices = hardware_choices(pod, self.catalog)
        may_name_class = COMPUTE_CLASS in pod.selector or pod.terms
        queue = self.queue
        if queue is None and QUEUE_NAME in pod.labels:
            queue = reference("LocalQueue", pod.labels[QUEUE_NAME], self.namespace)
        return Workload(
            kind=self.kind,
            name=self.name,
            namespace=self.namespace,
            at=self.at,
            provides=_claim_keys(pod) if pod.claims else (),
            hardware=choices[0],
            alternatives=tuple(choices) if len(choices) > 1 else (),
            group=group,
            tpus=template.tpus,
            gpus=template.gpus,
            containers=template.containers,
            layout=layout,
            pools=_compute_classes(pod) if may_name_class else (),
            queue=queue,
            selectors_at=pod.at["nodeSelector"],
            shorthand=shorthand,
            pod=pod,
        )


class Kind(Struct, frozen=True):
    """One row of the table of kinds. `plural` is the resource that the webhook is registered for."""

    group: str
    name: str
    plural: str
    adapter: Callable[[Owner], Iterable[Subject]]
    admitted: bool = True  # False for kinds that only tell about others, and that no rule judges


def queue_of(metadata: Node, namespace: str) -> Reference | None:
    labels = metadata["labels"]
    if labels.data is None:
        return None
    name = labels[QUEUE_NAME].name()
    if name.given:
        return reference("LocalQueue", name, namespace)
    return Reference(None, labels) if labels.present and hides_keys(labels) else None


def _claim_keys(pod: Pod) -> tuple[Key, ...]:
    templates = (claim.template.key for claim in pod.claims if claim.template and claim.template.key)
    return tuple(Key("ResourceClaimUser", key.name, key.namespace) for key in templates)


def _compute_classes(pod: Pod) -> tuple[Reference, ...]:
    selected = selected_values(pod.selector, pod.terms)
    return tuple(reference("ComputeClass", name) for key, name in selected if key == COMPUTE_CLASS)


def _verbatim(at: Node) -> str:
    """Names are only shown and compared, so a placeholder in one stays."""
    return at.data if type(at.data) is str else at.text().value or ""
