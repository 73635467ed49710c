"""What in a subject needs a minimum GKE version: its machines and its features."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from chipgate.documents.node import Node
from chipgate.rules._gpu_hardware import gpu_hardware
from chipgate.rules._places import place
from chipgate.rules._tpu_plan import Plan, tpu_plan
from chipgate.rules._tpu_pods import configures_multislice, one_pool_per_slice, tpu_requests
from chipgate.rules.context import Context
from chipgate.subjects.hardware import Accelerated
from chipgate.subjects.labels import NETWORK_INTERFACES
from chipgate.subjects.pool import Cluster, Pool
from chipgate.subjects.subject import Feature
from chipgate.subjects.workload import Workload
from chipgate.values.gke_version import Floor

_GPUDIRECT_ANNOTATION = "devices.gke.io/container."  # followed by the name of the TCPX or TCPXO sidecar
_FLEX_START_LABEL = "cloud.google.com/gke-flex-start"


class Need(Struct, frozen=True, gc=False):
    title: str
    floor: Floor
    at: Node
    implied: bool = False
    otherwise: str = ""
    lacking_on: str | None = None  # the hardware, where no version has the feature for it


def accelerator_need(subject: Accelerated, context: Context) -> Need | None:
    """GKE's own floor for the TPU or GPU. For `context.derive`."""
    if plan := context.derive(tpu_plan):
        generation = plan.generation
        return Need(generation.name, generation.facts.gke, place(plan.named_by, subject)) if generation else None
    gpu = context.derive(gpu_hardware)
    if gpu.machine:
        return Need(gpu.machine.name, gpu.machine.gke, place(gpu.named_by, subject))
    if gpu.model and gpu.on_google:
        return Need(gpu.model.label, context.catalog.gpus.gke_floor(gpu.model.label), place(gpu.named_by, subject))
    return None


def feature_needs(subject: Accelerated | Cluster, context: Context) -> list[Need]:
    plan = None if isinstance(subject, Cluster) else context.derive(tpu_plan)
    features = list(subject.features)
    if isinstance(subject, Workload):
        features += _tpu_features(subject, plan) if plan else _gpu_features(subject)
        if subject.pod and (flex := subject.pod.selector.get(_FLEX_START_LABEL)) and flex.value == "true":
            features.append(Feature("flex-start", flex.at))
    elif isinstance(subject, Pool):
        features += _pool_features(subject)
    if not features:
        return []
    generation = plan.generation.name if plan and plan.generation else None
    hardware, kind = (generation, "tpu") if plan else _gpu_keys(subject, context)
    needs = []
    for feature in features:
        if entry := context.catalog.gke.feature(feature.name):
            title = f"{entry.title} on {hardware}" if hardware in entry.on_hardware else entry.title
            lacking_on = hardware if hardware in entry.not_on else None
            floor = entry.floor(hardware, kind)
            needs.append(Need(title, floor, feature.at, feature.implied, entry.otherwise, lacking_on))
    return needs


def _pool_features(pool: Pool) -> Iterator[Feature]:
    if (pool.image_type.value or "").startswith("ubuntu"):
        yield Feature("ubuntu", pool.image_type.at)
    if pool.size.autoscaled:
        yield Feature("autoscaling", place(pool.size.max_nodes, pool))


def _gpu_keys(subject: Accelerated | Cluster, context: Context) -> tuple[str | None, str | None]:
    """The machine type, and `gpu` if there is one. A GPU that is named alone stands for its machine with GPUDirect."""
    gpu = None if isinstance(subject, Cluster) else context.derive(gpu_hardware)
    if gpu is None or gpu.model is None or not gpu.on_google:
        return None, None
    if gpu.machine:
        return gpu.machine.plain_name, "gpu"
    machines = context.catalog.gpus.machines_with(gpu.model.label)
    return next((machine.name for machine in machines if machine.family.gpudirect), None), "gpu"


def _tpu_features(workload: Workload, plan: Plan) -> Iterator[Feature]:
    generation, layout, own = plan.generation, workload.layout, workload.hardware.slice_topology
    if generation is None:
        return
    if own.value and plan.shape and generation.facts.slicing.dynamic:
        # With a selector for another shape, the slice may be cut from a static pool.
        name = "dynamic-sub-slicing" if plan.shape in generation.sub_shapes else "super-slicing"
        yield Feature(name, own.at, implied=plan.pool_shape not in (None, plan.shape))
    if generation.facts.containers_per_pod > 1 and len(workload.containers) > 1:
        requests = tpu_requests(workload)
        if len(requests) > 1:
            yield Feature("tpu-containers", requests[1].at)
    if (
        (layout.slices.value or 1) > 1
        and plan.multi_host
        and (one_pool_per_slice(workload) or configures_multislice(workload))
    ):
        yield Feature("multislice", layout.slices.at, implied=True)


def _gpu_features(workload: Workload) -> Iterator[Feature]:
    for key, value in workload.pod.annotations.items() if workload.pod else ():
        if key.startswith(_GPUDIRECT_ANNOTATION) or key == NETWORK_INTERFACES:
            yield Feature("gpudirect", value.at, implied=True)
            return
