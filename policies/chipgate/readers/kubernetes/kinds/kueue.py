"""Kueue's queues, cohorts and flavors, in v1beta1 and v1beta2."""

from collections.abc import Iterator

from chipgate.documents.node import Node
from chipgate.readers.kubernetes.owner import Kind, Owner
from chipgate.readers.kubernetes.pods import read_tolerations, reference
from chipgate.subjects.queue import ClusterQueue, Flavor, FlavorQuotas, LocalQueue, Quota, ResourceGroup
from chipgate.subjects.subject import Key

_GROUP = "kueue.x-k8s.io"


def _local_queue(owner: Owner) -> Iterator[LocalQueue]:
    yield LocalQueue(
        kind=owner.kind,
        name=owner.name,
        namespace=owner.namespace,
        at=owner.at,
        provides=(Key(owner.kind, owner.name, owner.namespace),),
        cluster_queue=reference("ClusterQueue", owner.spec["clusterQueue"].text()),
    )


def _flavor(owner: Owner) -> Iterator[Flavor]:
    spec = owner.spec
    yield Flavor(
        kind=owner.kind,
        name=owner.name,
        at=owner.at,
        provides=(Key(owner.kind, owner.name),),
        labels={key: value.name() for key, value in spec["nodeLabels"].entries().items()},
        tolerations=read_tolerations(spec["tolerations"]),
    )


def _cluster_queue(owner: Owner) -> Iterator[ClusterQueue]:
    spec = owner.spec
    named = spec["cohortName" if spec["cohortName"].present else "cohort"].text()
    cohort = Key("Cohort", named.value) if named.value else None
    listed = spec["resourceGroups"]
    groups = listed.elements()
    yield ClusterQueue(
        kind=owner.kind,
        name=owner.name,
        at=owner.at,
        provides=tuple(dict.fromkeys(filter(None, (Key(owner.kind, owner.name), cohort)))),
        groups=tuple(map(_group, groups)),
        complete=not (spec.opaque or listed.opaque or named.unknown) and all(map(_is_whole, groups)),
        cohort=cohort,
        has_admission_checks=bool(spec["admissionChecks"].data or spec["admissionChecksStrategy"].data),
    )


def _group(group: Node) -> ResourceGroup:
    covered = (name.name().value for name in group["coveredResources"].elements())
    return ResourceGroup(tuple(filter(None, covered)), tuple(map(_flavor_quotas, group["flavors"].elements())))


def _flavor_quotas(flavor: Node) -> FlavorQuotas:
    quotas = {
        name: Quota(resource["nominalQuota"].quantity(), resource["borrowingLimit"].quantity())
        for resource in flavor["resources"].elements()
        if (name := resource["name"].name().value)
    }
    return FlavorQuotas(reference("ResourceFlavor", flavor["name"].text()), quotas)


def _is_whole(group: Node) -> bool:
    covered = group["coveredResources"]
    return not (covered.opaque or group["flavors"].opaque or any(name.name().unknown for name in covered.elements()))


KINDS = (
    Kind(_GROUP, "LocalQueue", "localqueues", _local_queue, admitted=False),
    Kind(_GROUP, "ClusterQueue", "clusterqueues", _cluster_queue, admitted=False),
    Kind(_GROUP, "Cohort", "cohorts", _cluster_queue, admitted=False),
    Kind(_GROUP, "ResourceFlavor", "resourceflavors", _flavor, admitted=False),
)
