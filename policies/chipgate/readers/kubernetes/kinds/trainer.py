"""Kubeflow Trainer: a TrainJob holds a few settings, which are laid over the jobs of its runtime.

From kubeflow/trainer 8c0f505, pkg/runtime/.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from chipgate.documents.composing import changed, composed, constant, items_of, listed, overlaid
from chipgate.fields.cursor import HIDDEN, UNKNOWN, Cursor, Value
from chipgate.readers.bases import key_of
from chipgate.readers.kubernetes.containers import read_resources
from chipgate.readers.kubernetes.counting import running, times
from chipgate.readers.kubernetes.kind import Kind, Pods, Watch
from chipgate.readers.kubernetes.lifecycle import Lifecycle, Ownership, conditions, switch
from chipgate.readers.kubernetes.owner import Owner
from chipgate.readers.kubernetes.pods import PodTemplate, assemble, read_template
from chipgate.readers.kubernetes.training import with_torch
from chipgate.subjects.base import Base
from chipgate.subjects.subject import Key, Subject
from chipgate.subjects.workload import Count, Layout, Workload

_GROUP = "trainer.kubeflow.org"
_NODE = "node"  # the name of the trainer's job, and of its container
_STEP = "trainer.kubeflow.org/trainjob-ancestor-step"
_OF_CLUSTER, _OF_NAMESPACE = "ClusterTrainingRuntime", "TrainingRuntime"

Patch = tuple[Cursor, Cursor]  # the metadata and the spec that are laid over a pod


def _train_job(owner: Owner) -> Iterator[Workload]:
    named = owner.spec["runtimeRef"]
    name, kind = named["name"].text().value, named["kind"].text(_OF_CLUSTER).value
    if name and kind and named["apiGroup"].data in (None, _GROUP):
        key = Key(kind, name, owner.namespace if kind == _OF_NAMESPACE else None)
        if (runtime := owner.base(key, _keys_of)) and _jobs_of(runtime):
            return _on_runtime(owner, runtime)
    return _alone(owner)


def _keys_of(obj: Cursor, namespace: str) -> Iterator[Key]:
    kind = obj.data.get("kind")
    if kind in (_OF_CLUSTER, _OF_NAMESPACE) and str(obj.data.get("apiVersion")).startswith(_GROUP):
        yield key_of(obj, kind, namespace if kind == _OF_NAMESPACE else None)


def _alone(owner: Owner) -> Iterator[Workload]:
    spec = owner.spec.as_fragment()
    trainer = spec["trainer"]
    # Merged key by key into the runtime's resources, so a limit that is left out here may be written there.
    resources = read_resources(trainer["resourcesPerNode"], "main", trainer, owner.catalog)
    nothing = Cursor(None, spec.document, spec, "podTemplateOverrides")
    metadatas, pods = zip((nothing, nothing), *_patches_by_job(spec)[0].get(_NODE, ()), strict=True)
    if template := assemble(overlaid(metadatas), overlaid(pods), [resources], owner.namespace, owner.catalog):
        nodes = trainer["numNodes"].integer()
        if "torch" in (spec["runtimeRef"]["name"].text().value or ""):  # under MPI the same field counts slots
            template = with_torch(template, trainer["numProcPerNode"], None)
        yield owner.workload(template, _of_nodes(template, nodes, nodes))


def _on_runtime(owner: Owner, runtime: Cursor) -> Iterator[Workload]:
    trainer, policy = owner.spec["trainer"], runtime["spec"]["mlPolicy"]
    patches, has_unknown_patch = _patches_by_job(owner.spec)
    is_fragment = owner.at.document.partial or runtime.document.partial
    asked = trainer["numNodes"].integer()
    nodes = policy["numNodes"].integer(1) if asked.absent else asked
    if nodes.at is not asked.at and nodes.value is not None:
        nodes = asked.at.derived(nodes.value)  # a runtime serves many jobs, so this is the field to set
    is_mpi, launcher_trains = policy["mpi"].present, policy["mpi"]["runLauncherAsNode"].data is True
    for job in _jobs_of(runtime):
        name, pod = job["name"].text().value or "", job["template"]["spec"]["template"]
        is_trainer = job["template"]["metadata"]["labels"][_STEP].data == "trainer" and not is_mpi
        trains = is_trainer or name == _NODE or (launcher_trains and name == "launcher")
        hidden = has_unknown_patch or bool(patches and not name)
        pod = _patched(pod, patches.get(name, []), hidden=hidden)
        if trains:
            pod = _with_trainer(pod, trainer, owner)
        if is_fragment or hidden or (not trains and is_mpi):
            pod = pod.as_fragment()
        if not (template := read_template(pod, owner.namespace, owner.catalog, wanted=owner.every_group)):
            continue
        if trains and policy["torch"].data is not None:
            own = trainer["numProcPerNode"]
            processes = own if own.present else policy["torch"]["numProcPerNode"]
            template = with_torch(template, processes, f"{owner.name}-{_NODE}-0-0.{owner.name}")
        if not trains:
            replicas = times(job["template"]["spec"]["parallelism"].integer(1), job["replicas"].integer(1))
            layout = Layout(replicas=replicas, gang=True, pooled=UNKNOWN)
        elif is_mpi and (asked.absent or (launcher_trains and (nodes.value or 0) < 2)):
            layout = Layout(replicas=job.unknown(), gang=True, pooled=UNKNOWN)
        elif launcher_trains:
            layout = _of_nodes(template, nodes, nodes.map(lambda count: count - 1) if name == _NODE else job.derived(1))
        else:
            layout = _of_nodes(template, nodes, nodes)
        yield owner.workload(template, layout, "" if name == _NODE or is_trainer else name)


def _of_nodes(template: PodTemplate, nodes: Value[int], replicas: Value[int]) -> Layout:
    return Layout(
        pods=running(nodes),
        slices=nodes.at.derived(1),
        replicas=replicas,
        several_slices=True,
        gang=True,
        counts=(Count(nodes),),
        pooled=times(template.devices, nodes),
    )


def _patched(pod: Cursor, patches: list[Patch], *, hidden: bool) -> Cursor:
    """With `hidden`, a patch that may be for any job came before these."""
    spec = pod["spec"]
    if hidden:
        spec = changed(spec, {key: constant(spec, HIDDEN) for key in ("nodeSelector", "affinity", "tolerations")})
    metadatas, specs = zip((pod["metadata"], spec), *patches, strict=True)
    return composed(pod, {"metadata": overlaid(metadatas), "spec": changed(spec, overlaid(specs).entries())})


def _with_trainer(pod: Cursor, trainer: Cursor, owner: Owner) -> Cursor:
    def completed(container: Cursor) -> Cursor:
        parts = {key: overlaid([container[key], trainer[key]]) for key in ("image", "command", "args", "env")}
        return changed(container, parts | {"resources": _resources(container["resources"], trainer, owner)})

    spec = pod["spec"]
    containers = (
        completed(each) if each["name"].data in (_NODE, "launcher") else each for each in spec["containers"].elements()
    )
    return changed(pod, {"spec": changed(spec, {"containers": listed(spec["containers"], containers)})})


def _resources(base: Cursor, trainer: Cursor, owner: Owner) -> Cursor:
    """Newer releases merge `resourcesPerNode` by key, and older ones replace the whole.

    Where the job names its accelerators, one of the runtime's that would contradict them is left out.
    """
    own = trainer["resourcesPerNode"]
    named = {
        name: amount.quantity().value
        for side in ("requests", "limits")
        for name, amount in own[side].entries().items()
        if owner.catalog.devices.of_resource(name)
    }

    def agrees(name: str, amount: Cursor) -> bool:
        if not owner.catalog.devices.of_resource(name):
            return True
        return name in named and amount.quantity().value in (named[name], None)

    def kept(side: Cursor) -> Cursor:
        if side.data is not None and type(side.data) is not dict:  # a placeholder
            return side
        amounts = {name: amount for name, amount in side.entries().items() if agrees(name, amount)}
        return composed(side, amounts) if amounts else constant(base, None)

    if named:
        base = composed(base, base.entries() | {key: kept(base[key]) for key in ("requests", "limits")})
    return overlaid([base, own])


def _patches(spec: Cursor) -> Iterator[tuple[Cursor, Cursor, Cursor]]:
    """The name of a job, and the metadata and spec laid over its pod, in the three spellings that the API has had."""
    for patch in items_of(spec["runtimePatches"]):
        for job in items_of(patch["trainingRuntimeSpec"]["template"]["spec"]["replicatedJobs"]):
            template = job["template"]["spec"]["template"]
            yield job["name"], template["metadata"], template["spec"]
    for key in ("podTemplateOverrides", "podSpecOverrides"):
        for override in items_of(spec[key]):
            pod = override["spec"] if key == "podTemplateOverrides" else override
            names = {target["name"].text().value: target["name"] for target in items_of(override["targetJobs"])}
            yield from ((name, override["metadata"], pod) for name in names.values())


def _patches_by_job(spec: Cursor) -> tuple[dict[str, list[Patch]], bool]:
    """And whether a placeholder hides one's job or its pod. It may then replace whatever came before it."""
    patches: dict[str, list[Patch]] = {}
    is_unknown = False
    for job, metadata, pod in _patches(spec):
        if (name := job.text().value) and (pod.data is None or type(pod.data) is dict):
            patches.setdefault(name, []).append((metadata, pod))
        elif job.data is not None:
            patches, is_unknown = {}, True
    return patches, is_unknown


def _jobs_of(runtime: Cursor) -> list[Cursor]:
    return runtime["spec"]["template"]["spec"]["replicatedJobs"].elements()


def _runtime(owner: Owner) -> Iterator[Subject]:
    """By itself it has no pod count, and a TrainJob may add to any of its pods."""
    yield Base(kind=owner.kind, name=owner.name, at=owner.at, provides=tuple(_keys_of(owner.at, owner.namespace)))
    for job in _jobs_of(owner.at.as_fragment()):
        if template := read_template(job["template"]["spec"]["template"], owner.namespace, owner.catalog):
            layout = Layout(replicas=job.unknown(), base=True, gang=True, pooled=UNKNOWN)
            yield replace(owner, queue=None).workload(template, layout, job["name"].text().value or "")


def _runtime_kind(name: str) -> Kind:
    return Kind(
        _GROUP,
        name,
        f"{name.lower()}s",
        _runtime,
        pods=(Pods("spec.template.spec.replicatedJobs[].template.spec.template"),),
        versions=("v1alpha1",),
        namespaced=name == _OF_NAMESPACE,
        webhook="trainjobs",
        watch=Watch(optional=True),
        markers=("trainingruntime",),
    )


_PATCHED_JOBS = "spec.runtimePatches[].trainingRuntimeSpec.template.spec.replicatedJobs"
KINDS = (
    Kind(
        _GROUP,
        "TrainJob",
        "trainjobs",
        _train_job,
        pods=(
            Pods("spec.trainer.resourcesPerNode", "resources"),
            Pods("spec.podTemplateOverrides[]"),
            Pods("spec.podSpecOverrides[]", "spec"),
            Pods(f"{_PATCHED_JOBS}[name={_NODE}].template.spec.template"),
        ),
        sent_with=("spec.runtimeRef",),
        lifecycle=Lifecycle(
            suspend=switch("spec.suspend"),
            finished=conditions("Complete", "Failed"),
            managed_by="spec.managedBy",
            patches="runtimePatches",
            rollout="spec.trainer",
        ),
        ownership=Ownership(hides_pods=True),
        versions=("v1alpha1",),
        markers=("trainjob",),
    ),
    _runtime_kind(_OF_CLUSTER),
    _runtime_kind(_OF_NAMESPACE),
)
