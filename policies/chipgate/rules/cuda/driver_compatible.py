from __future__ import annotations

import re
from typing import TYPE_CHECKING

from chipgate.documents.node import ABSENT
from chipgate.documents.placeholders import has_placeholder
from chipgate.rules._gpu_hardware import gpu_hardware
from chipgate.rules._places import other_side
from chipgate.rules._wording import doubted
from chipgate.rules.cuda._toolkit import CudaUse, cuda_uses, gpu_containers
from chipgate.rules.rule import Example, Outcomes, Problem, Undecided, rule
from chipgate.subjects.workload import Container, Workload
from chipgate.values.gke_version import parse_gke_version
from chipgate.values.image import parse_image
from chipgate.values.nvidia_versions import DriverVersion, parse_driver

if TYPE_CHECKING:
    from chipgate.rules.context import Context

_COMPAT_LIBRARIES = r"/compat\b|cuda-compat"
_INHERITED_PATH = r"\$[({]?LD_LIBRARY_PATH\b"
_PLAIN_NGC_IMAGES = ("nvcr.io/nvidia/cuda", "nvcr.io/nvidia/k8s/cuda-sample")


def _examples() -> tuple[Example, Example]:
    from chipgate.rules._examples import gpu_spec, pod

    text = pod(gpu_spec("nvidia-tesla-t4", image="nvidia/cuda:12.4.1-runtime-ubuntu22.04"))
    return Example(text, driver_version="470.223.02"), Example(text, driver_version="535.183.01")


@rule("cuda-driver-compatible", on=Workload, accelerator="gpu", examples=_examples)
def driver_compatible(workload: Workload, context: Context) -> Outcomes:
    """The NVIDIA driver must be new enough for the image's CUDA version.

    Each CUDA major has a floor: 450.80.02 for 11, 525.60.13 for 12 and R580 for 13. Below it the first CUDA call fails
    with "driver version is insufficient". Above it every minor runs, so CUDA 12.8 on R535 passes, and a newer driver
    always runs an older CUDA.

    The driver comes from the input, `--driver-version` or the cluster's nodes. The CUDA version comes from the image: a
    whole `cuda12.4` or `cu124` in its name or tag on any registry, or the release of `nvidia/cuda`, vLLM, SGLang or an
    NGC image. Map your own images in the policy file:

    ```yaml
    catalog: {cuda: {images: {"registry.example.com/trainer:*": "12.4"}}}
    ```

    It only warns where the pod shows a sign of NVIDIA's forward-compatibility libraries (`compat` on the library path
    or in the command, `VLLM_ENABLE_CUDA_COMPATIBILITY`, an NGC framework image), where a digest or a mirror may hide
    another image, and where the driver is inferred from GKE's `default`. A container that asks for no GPU, or only
    runs `nvidia-smi`, passes.

    Source: https://docs.nvidia.com/deploy/cuda-compatibility/
    """
    containers = context.derive(gpu_containers)
    if not containers:
        return
    uses = context.derive(cuda_uses)
    driver = parse_driver(context.driver.value or "")
    if driver is not None:
        yield from _unreadable_images(containers, uses)
    for use in uses:
        floor = context.catalog.cuda.floor(use.version)
        if floor is None:
            yield Undecided(f"the catalog has no driver floor for CUDA {use.version}", use.at)
        elif driver is not None:
            if driver.below(floor):
                yield _too_old(use, floor, driver, context)
        elif default := _gke_default(workload, context):
            if default.below(floor):
                yield _default_too_old(use, floor, default, context)
        else:
            reason = f"CUDA {use.version} needs driver {floor} or later, and the driver is not known"
            yield Undecided(reason, use.at, flag="--driver-version")


def _unreadable_images(containers: list[Container], uses: list[CudaUse]) -> Outcomes:
    read = {id(use.container) for use in uses}
    for container in containers:
        if id(container) not in read and container.image.given:
            reason = "the image does not tell its CUDA version; `catalog.cuda.images` in the policy file can"
            yield Undecided(reason, container.image.at)


def _gke_default(workload: Workload, context: Context) -> DriverVersion | None:
    """The branch that GKE installs unless told otherwise, where the GPU is old enough to get that one."""
    choice = workload.hardware.driver_choice
    if workload.platform != "kubernetes" or context.driver.given or (choice.given and choice.value != "default"):
        return None
    releases = parse_gke_version(context.gke_version.value or "")
    if releases is None or releases.lowest.minor != releases.highest.minor:
        return None
    default = context.catalog.cuda.gke_default(releases.lowest.major, releases.lowest.minor)
    model = context.derive(gpu_hardware).model
    first = model.usual_first_driver if model else None
    return None if default and first and default.below(first) else default


def _too_old(use: CudaUse, floor: DriverVersion, driver: DriverVersion, context: Context) -> Problem:
    doubt = use.doubt or _forward_compatibility(use.container)
    return Problem(
        doubted(f"CUDA {use.version} needs driver {floor} or later, but the driver is {driver}", doubt),
        use.at,
        help=f"install driver {floor} or later{_older_image(driver, context)}",
        label=f"needs driver {floor}",
        related=other_side(context.driver, f"driver {driver}", use.at),
        severity="warning" if doubt else None,
    )


def _default_too_old(use: CudaUse, floor: DriverVersion, default: DriverVersion, context: Context) -> Problem:
    version = context.gke_version.value
    return Problem(
        f"CUDA {use.version} needs driver {floor} or later, but GKE {version} installs {default} by default",
        use.at,
        help=f"use nodes with cloud.google.com/gke-gpu-driver-version: latest{_older_image(default, context)}",
        label=f"needs driver {floor}",
        severity="warning",
    )


def _older_image(driver: DriverVersion, context: Context) -> str:
    newest = context.catalog.cuda.newest_on(driver)
    return f", or use an image built for CUDA {newest}" if newest else ""


def _forward_compatibility(container: Container) -> str | None:
    """The sign, if any, that the container brings user-mode driver libraries newer than the host's."""
    library_path = container.env.get("LD_LIBRARY_PATH", ABSENT)
    switch = container.env.get("VLLM_ENABLE_CUDA_COMPATIBILITY", ABSENT)
    image = parse_image(container.image.value or "")
    if any(re.search(_COMPAT_LIBRARIES, word.value or "") for word in (*container.command, library_path)):
        return "it can only work through the compatibility libraries that it names"
    if library_path.unknown or has_placeholder(re.sub(_INHERITED_PATH, "", library_path.value or "")):
        return "it can only work if LD_LIBRARY_PATH leads to compatibility libraries"
    if not switch.absent and (switch.unknown or (switch.value or "").lower() not in ("", "0", "false")):
        return "it can only work through vLLM's compatibility libraries"
    if image and image.repository.startswith("nvcr.io/") and image.repository not in _PLAIN_NGC_IMAGES:
        return "it can only work through the compatibility libraries of this NGC image"
    return None
