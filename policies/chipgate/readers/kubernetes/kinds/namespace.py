"""Namespace: its labels tell what becomes of the jobs in it."""

from collections.abc import Iterator

from chipgate.fields.cursor import ABSENT
from chipgate.readers.kubernetes.containers import hides_keys
from chipgate.readers.kubernetes.kind import Kind, Watch
from chipgate.readers.kubernetes.owner import Owner
from chipgate.readers.kubernetes.pods import texts
from chipgate.subjects.namespace import WITH_DEFAULT_CLASS, Namespace
from chipgate.subjects.subject import Key

# https://docs.cloud.google.com/kubernetes-engine/docs/how-to/run-pods-default-compute-classes
_DEFAULT_CLASS = "cloud.google.com/default-compute-class"


def _namespace(owner: Owner) -> Iterator[Namespace]:
    written = owner.at["metadata"]["labels"]
    labels = texts(written) | {"kubernetes.io/metadata.name": owner.at.derived(owner.name)}
    unseen = written.unknown() if hides_keys(written) else ABSENT
    default_class = labels.get(f"{_DEFAULT_CLASS}-non-daemonset") or labels.get(_DEFAULT_CLASS, unseen)
    yield Namespace(
        kind=owner.kind,
        name=owner.name,
        at=owner.at,
        provides=(Key("Namespace", owner.name), *([WITH_DEFAULT_CLASS] if default_class.given else ())),
        labels=labels,
        default_class=default_class,
    )


KINDS = (Kind("", "Namespace", "namespaces", _namespace, namespaced=False, admitted=False, watch=Watch(optional=True)),)
