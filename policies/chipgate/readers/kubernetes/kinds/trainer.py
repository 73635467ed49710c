"""Kubeflow Trainer: a TrainJob holds a few settings, and a runtime that is not in sight holds the rest of the pod."""

from collections.abc import Iterator

from chipgate.documents.node import Node
from chipgate.readers.kubernetes.containers import read_resources
from chipgate.readers.kubernetes.counting import running, times
from chipgate.readers.kubernetes.owner import Kind, Owner
from chipgate.readers.kubernetes.pods import assemble
from chipgate.subjects.workload import Count, Layout, Workload

_TRAINER_JOB = "node"


def _train_job(owner: Owner) -> Iterator[Workload]:
    spec = owner.spec.as_fragment()
    trainer = spec["trainer"]
    # resourcesPerNode replaces the runtime's resources whole, so it is read as written.
    resources = read_resources(owner.spec["trainer"]["resourcesPerNode"], "main", trainer)
    metadata, pod = _override(spec)
    if template := assemble(metadata, pod, [resources], owner.namespace):
        nodes = trainer["numNodes"].integer()
        layout = Layout(
            pods=running(nodes),
            slices=nodes.at.derived(1),
            replicas=nodes,
            several_slices=True,
            gang=True,
            counts=(Count(nodes),),
            pooled=times(template.devices, nodes),
        )
        yield owner.workload(template, layout)


def _override(spec: Node) -> tuple[Node, Node]:
    """The metadata and spec laid over the trainer's pod, in any of the three spellings that the API has had."""
    for patch in spec["runtimePatches"].elements():
        for job in patch["trainingRuntimeSpec"]["template"]["spec"]["replicatedJobs"].elements():
            if job["name"].text().value == _TRAINER_JOB:
                template = job["template"]["spec"]["template"]
                return template["metadata"], template["spec"]
    for override in spec["podTemplateOverrides"].elements():
        if _targets_trainer(override):
            return override["metadata"], override["spec"]
    for override in spec["podSpecOverrides"].elements():
        if _targets_trainer(override):
            return override["metadata"], override
    nothing = Node(None, spec.document, spec, "podTemplateOverrides")
    return nothing, nothing


def _targets_trainer(override: Node) -> bool:
    return any(target["name"].text().value == _TRAINER_JOB for target in override["targetJobs"].elements())


KINDS = (Kind("trainer.kubeflow.org", "TrainJob", "trainjobs", _train_job),)
