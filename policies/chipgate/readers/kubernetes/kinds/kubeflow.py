"""Kubeflow's training jobs: the roles that ask for accelerators make one slice together."""

from collections.abc import Callable, Iterator

from chipgate.readers.kubernetes.counting import Member, gang_layout
from chipgate.readers.kubernetes.owner import Kind, Owner
from chipgate.readers.kubernetes.pods import read_template
from chipgate.subjects.workload import Workload

_TRAINING_ROLES = ("launcher", "chief", "master", "worker")


def _roles_under(key: str) -> Callable[[Owner], Iterator[Workload]]:
    def adapt(owner: Owner) -> Iterator[Workload]:
        roles = owner.spec[key]
        members = {
            name: Member(template, role["replicas"].integer(1))
            for name, role in roles.entries().items()
            if (template := read_template(role["template"], owner.namespace, wanted=type(role["template"].data) is str))
        }
        by_role = {name.lower(): member for name, member in members.items()}
        team = [by_role[role] for role in _TRAINING_ROLES if role in by_role]
        if roles.opaque and team:
            team = [Member(member.template, member.pods.at.unknown()) for member in team]
        for name, member in members.items():
            peers = team if name.lower() in _TRAINING_ROLES else [member]
            yield owner.workload(member.template, gang_layout(member, peers, peers[-1].pods, roles.derived(1)), name)

    return adapt


KINDS = (
    Kind("kubeflow.org", "PyTorchJob", "pytorchjobs", _roles_under("pytorchReplicaSpecs")),
    Kind("kubeflow.org", "TFJob", "tfjobs", _roles_under("tfReplicaSpecs")),
    Kind("kubeflow.org", "JAXJob", "jaxjobs", _roles_under("jaxReplicaSpecs")),
    Kind("kubeflow.org", "MPIJob", "mpijobs", _roles_under("mpiReplicaSpecs")),
)
