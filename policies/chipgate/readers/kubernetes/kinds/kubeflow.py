"""Kubeflow's training jobs: the roles that ask for accelerators make one slice together."""

from collections.abc import Iterator
from functools import partial

from chipgate.fields.cursor import Cursor
from chipgate.readers.kubernetes.counting import Member, gang_layout
from chipgate.readers.kubernetes.kind import Kind, Pods
from chipgate.readers.kubernetes.lifecycle import Lifecycle, conditions, switch
from chipgate.readers.kubernetes.owner import Owner
from chipgate.readers.kubernetes.pods import PodTemplate
from chipgate.readers.kubernetes.serving import scaled_to
from chipgate.readers.kubernetes.training import with_slots, with_torch
from chipgate.subjects.workload import Workload

_TRAINING_ROLES = ("launcher", "chief", "master", "worker")
_MPI_OPERATOR = "kubeflow.org/v2beta1"


def _training(owner: Owner, key: str) -> Iterator[Workload]:
    roles = owner.spec[key]
    members = {}
    for name, role in roles.entries().items():
        if template := owner.role(role["template"]):
            members[name] = Member(_launched(template, name, owner, roles), role["replicas"].integer(1))
    if owner.at["apiVersion"].data == _MPI_OPERATOR and any(m.template.devices.given for m in members.values()):
        _note_mpi_counts(roles)
    by_role = {name.lower(): member for name, member in members.items()}
    team = [by_role[role] for role in _TRAINING_ROLES if role in by_role]
    if roles.opaque and team:
        team = [Member(member.template, member.pods.at.unknown()) for member in team]
    for name, member in members.items():
        peers = team if name.lower() in _TRAINING_ROLES else [member]
        layout = gang_layout(member, peers, peers[-1].pods, roles.derived(1))
        workload, elastic = owner.workload(member.template, layout, name), owner.spec["elasticPolicy"]
        if name == "Worker" and elastic.present and elastic["metrics"].data:  # the operator then adds an autoscaler
            yield from scaled_to(elastic["maxReplicas"], member.pods, [workload])
        else:
            yield workload


def _launched(template: PodTemplate, role: str, owner: Owner, roles: Cursor) -> PodTemplate:
    """With what the controller tells its launcher."""
    spec = owner.spec
    if owner.kind == "PyTorchJob":
        elastic, processes = spec["elasticPolicy"], spec["nprocPerNode"]
        if not processes.present and elastic.present:
            processes = elastic["nProcPerNode"]
        # An elastic job can grow, and can meet elsewhere.
        is_fixed = roles["Master"].present and not elastic.present
        return with_torch(template, processes, f"{owner.name}-master-0" if is_fixed else None)
    if owner.kind != "MPIJob" or spec["mpiImplementation"].text("OpenMPI").value != "OpenMPI":
        return template
    if role != "Launcher":
        works = True
    elif owner.at["apiVersion"].data == _MPI_OPERATOR:
        works = spec["runLauncherAsWorker"].boolean(False).value is not False
    else:
        works = template.devices.given
    return with_slots(template, spec["slotsPerWorker"].integer(1)) if works else template


def _note_mpi_counts(roles: Cursor) -> None:
    """The API server stores such a job, and the MPI Operator then finds it invalid and starts nothing."""
    launchers, workers = (roles[role]["replicas"].integer() for role in ("Launcher", "Worker"))
    if launchers.value not in (None, 1):
        launchers.at.refuse(f"must be 1 for an MPIJob's launcher, but is {launchers.value}")
    if workers.value is not None and workers.value < 1:
        workers.at.refuse(f"must be 1 or more for an MPIJob's workers, but is {workers.value}")
    elif workers.absent and roles["Worker"].present and not roles["Worker"].opaque:
        workers.at.refuse("must be set to 1 or more: an MPIJob's workers default to 0, which its operator refuses")


def _training_job(name: str, key: str, versions: tuple[str, ...] = ("v1",)) -> Kind:
    return Kind(
        "kubeflow.org",
        name,
        f"{name.lower()}s",
        partial(_training, key=key),
        pods=(Pods(f"spec.{key}.*.template"),),
        lifecycle=Lifecycle(
            suspend=switch("spec.runPolicy.suspend"),
            finished=conditions("Succeeded", "Failed"),
            managed_by="spec.runPolicy.managedBy",
        ),
        versions=versions,
        webhook="kubeflow",
    )


KINDS = (
    _training_job("PyTorchJob", "pytorchReplicaSpecs"),
    _training_job("TFJob", "tfReplicaSpecs"),
    _training_job("JAXJob", "jaxReplicaSpecs"),
    _training_job("XGBoostJob", "xgbReplicaSpecs"),
    _training_job("PaddleJob", "paddleReplicaSpecs"),
    _training_job("MXJob", "mxReplicaSpecs"),
    _training_job("MPIJob", "mpiReplicaSpecs", ("v2beta1", "v1")),
)
