"""The object that a person wrote, and the workloads that its pod templates become."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from chipgate.catalog import Catalog
from chipgate.catalog.google import COMPUTE_CLASS
from chipgate.fields.cursor import Cursor
from chipgate.readers.bases import BaseSearch, KeysOf
from chipgate.readers.context import ReadContext, Reader
from chipgate.readers.kubernetes.containers import hides_keys
from chipgate.readers.kubernetes.lifecycle import Lifecycle
from chipgate.readers.kubernetes.paths import value_at
from chipgate.readers.kubernetes.pods import PodTemplate, hides_requests, read_template, reference
from chipgate.readers.kubernetes.selection import hardware_choices
from chipgate.subjects.base import Unfinished
from chipgate.subjects.pod import Pod, selected_values
from chipgate.subjects.subject import Key, Reference, Subject
from chipgate.subjects.workload import Layout, Shorthand, Workload

QUEUE_NAME = "kueue.x-k8s.io/queue-name"
_MULTI_KUEUE = "kueue.x-k8s.io/multikueue"


class Owner(Struct, frozen=True):
    at: Cursor
    kind: str
    name: str
    namespace: str
    catalog: Catalog
    queue: Reference | None
    lifecycle: Lifecycle
    bases: BaseSearch
    context: ReadContext
    reader: Reader
    owned: bool  # another object made it
    dispatched: bool  # MultiKueue manages it
    every_group: bool = False  # an adapter then also gives the groups that ask for no accelerator

    @classmethod
    def of(
        cls,
        obj: Cursor,
        context: ReadContext,
        kind: str,
        lifecycle: Lifecycle,
        reader: Reader = lambda obj, context: (),
    ) -> Owner:
        metadata = obj["metadata"]
        name = _verbatim(metadata["name"]) or _verbatim(metadata["generateName"])
        namespace = _verbatim(metadata["namespace"]) or context.namespace or "default"
        bases = BaseSearch(context.bases, obj, context.namespace or "default", context.in_cluster)
        owner = cls(
            obj,
            kind,
            name,
            namespace,
            context.catalog,
            queue_of(metadata, namespace),
            lifecycle,
            bases,
            context,
            reader,
            owned=bool(metadata["ownerReferences"].data),
            dispatched=value_at(obj.data, lifecycle.managed_by) == _MULTI_KUEUE,
        )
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
        return self.has_controller and self.lifecycle.is_suspended(self.at.data)

    @property
    def spec(self) -> Cursor:
        return self.at["spec"]

    def role(self, template: Cursor) -> PodTemplate | None:
        """One pod of a gang. It counts also where a placeholder hides whether it asks for accelerators."""
        found = read_template(template, self.namespace, self.catalog, wanted=self.every_group)
        if found is None and hides_requests(template):
            return read_template(template, self.namespace, self.catalog, wanted=True)
        return found

    def read(self, held: Cursor) -> Iterable[Subject]:
        """A whole object that this one creates."""
        subjects = self.reader(held, replace(self.context, namespace=self.namespace))
        return (each for each in subjects if not isinstance(each, Unfinished))

    def base(self, key: Key, keys_of: KeysOf) -> Cursor | None:
        """The object that this one is laid over, if the run has it."""
        return self.bases.one(key, keys_of)

    def workload(
        self, template: PodTemplate, layout: Layout, group: str = "", shorthand: Shorthand | None = None
    ) -> Workload:
        pod = template.pod
        choices = hardware_choices(pod, self.catalog)
        may_name_class = COMPUTE_CLASS in pod.selector or pod.terms
        queue = self.queue
        if queue is None and QUEUE_NAME in pod.labels:
            queue = reference("LocalQueue", pod.labels[QUEUE_NAME], self.namespace)
            layout = replace(layout, at_once=queue.at.derived(1))  # Kueue then manages each pod by itself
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
            owned=self.owned,
            dispatched=self.dispatched,
            selectors_at=pod.at["nodeSelector"],
            shorthand=shorthand,
            pod=pod,
        )


def queue_of(metadata: Cursor, namespace: str) -> Reference | None:
    labels = metadata["labels"]
    if labels.data is None:
        return None
    name = labels[QUEUE_NAME].name()
    if name.given:
        return reference("LocalQueue", name, namespace)
    return Reference(None, labels) if hides_keys(labels) else None


def _claim_keys(pod: Pod) -> tuple[Key, ...]:
    templates = (claim.template.key for claim in pod.claims if claim.template and claim.template.key)
    return tuple(Key("ResourceClaimUser", key.name, key.namespace) for key in templates)


def _compute_classes(pod: Pod) -> tuple[Reference, ...]:
    selected = selected_values(pod.selector, pod.terms)
    return tuple(reference("ComputeClass", name) for key, name in selected if key == COMPUTE_CLASS)


def _verbatim(at: Cursor) -> str:
    """Names are only shown and compared, so a placeholder in one stays."""
    return at.data if type(at.data) is str else at.text().value or ""
