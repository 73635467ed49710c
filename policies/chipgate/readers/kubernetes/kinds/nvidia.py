"""NVIDIA's ComputeDomain."""

from collections.abc import Iterable

from chipgate.readers.kubernetes.owner import Kind, Owner
from chipgate.readers.reading import Reading
from chipgate.subjects.subject import Subject


def _compute_domain(owner: Owner) -> Iterable[Subject]:
    from chipgate.readers.kubernetes.compute_domain import read

    return read(owner.at, Reading(catalog=owner.catalog, namespace=owner.namespace))


KINDS = (Kind("resource.nvidia.com", "ComputeDomain", "computedomains", _compute_domain),)
