"""The CUDA version of each container that computes on a GPU."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct

from chipgate.documents.node import Node
from chipgate.rules._gpu_hardware import has_gpus
from chipgate.rules._idle import only_looks
from chipgate.subjects.workload import TPU_RESOURCE, Container, Workload

if TYPE_CHECKING:
    from chipgate.rules.context import Context
    from chipgate.values.nvidia_versions import CudaVersion


class CudaUse(Struct, frozen=True):
    container: Container
    version: CudaVersion
    at: Node
    doubt: str | None  # why the container may not run this version on a GPU


def gpu_containers(workload: Workload, context: Context) -> list[Container]:
    """For `context.derive`. Launchers, downloaders and `nvidia-smi` probes often have a CUDA image and run no CUDA."""
    if not has_gpus(workload, context):
        return []
    return [
        container
        for container in workload.containers
        if (workload.pod is None or container.claims or _asks_for_gpus(container)) and not only_looks(container)
    ]


def cuda_uses(workload: Workload, context: Context) -> list[CudaUse]:
    """For `context.derive`: those of `gpu_containers` whose CUDA version can be told."""
    uses = (_use(container, context) for container in context.derive(gpu_containers))
    return [use for use in uses if use is not None]


def _use(container: Container, context: Context) -> CudaUse | None:
    from chipgate.values.nvidia_versions import parse_cuda

    if container.cuda.value is not None and (version := parse_cuda(container.cuda.value)):
        doubt = "an older server has an older default image" if container.cuda.state == "defaulted" else None
        return CudaUse(container, version, container.cuda.at, doubt)
    if container.image.value is None or (found := context.catalog.cuda.of_image(container.image.value)) is None:
        return None
    by_claim = container.claims and not _asks_for_gpus(container)
    doubt = found.doubt or ("its claim may be for another kind of device" if by_claim else None)
    return CudaUse(container, found.version, container.image.at, doubt)


def _asks_for_gpus(container: Container) -> bool:
    return any(request.resource != TPU_RESOURCE and request.amount.value != 0 for request in container.accelerators)
