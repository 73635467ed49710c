"""ResourceClaimTemplate: a pod that names one in sight is not waiting for a ComputeDomain to make it."""

from collections.abc import Iterator

from chipgate.readers.kubernetes.owner import Kind, Owner
from chipgate.subjects.subject import Key, Subject


def _claim_template(owner: Owner) -> Iterator[Subject]:
    key = Key(owner.kind, owner.name, owner.namespace)
    yield Subject(kind=owner.kind, name=owner.name, namespace=owner.namespace, at=owner.at, provides=(key,))


KINDS = (Kind("resource.k8s.io", "ResourceClaimTemplate", "resourceclaimtemplates", _claim_template, admitted=False),)
