"""Driver installations that cannot happen."""

from __future__ import annotations

from chipgate.rules.context import Context
from chipgate.rules.deciding import images
from chipgate.rules.examples.batch import batch_job
from chipgate.rules.examples.manifests import IMAGE
from chipgate.rules.rule import Example, Label, Outcomes, Problem, Undecided, rule
from chipgate.subjects.host import Host, Installer
from chipgate.subjects.workload import Workload

_TITLES = {"debian": "Debian", "rocky": "Rocky Linux"}


def _examples() -> tuple[Example, Example]:
    script = "cos-extensions install gpu -- -version=latest"
    on_cos = batch_job(IMAGE, install=False, script=script, bootDisk={"image": "batch-cos"})
    return batch_job(IMAGE, install=False, script=script), on_cos


@rule("cuda-driver-install", on=Workload, about="host", decided_by=images, examples=_examples)
def cuda_driver_install(workload: Workload, context: Context) -> Outcomes:
    """A Batch job installs its GPU driver in a way that cannot work.

    `cos-extensions` exists only on Container-Optimized OS. Batch picks that system only when every runnable is a
    container, so adding the script that installs the driver is itself what moves the job to Debian. Name the image
    `batch-cos` in `bootDisk`. This is a warning where the script may skip the command or survive its failure.

    `driverVersion` only tells `installGpuDrivers` what to install. Without that flag it does nothing, which is a
    warning.

    Source: https://docs.cloud.google.com/batch/docs/vm-os-environment-overview.
    """
    if (host := workload.host) is None:
        return
    # A job that also has another system's installer chooses between them.
    has_fallback = any(not installer.needs_cos for installer in host.installers)
    for installer in host.installers:
        if not installer.needs_cos or (installer.optional and has_fallback):
            continue
        if host.system.unknown:
            yield Undecided("cos-extensions needs COS, and the VM's image is not known", host.system.at)
        elif host.system.value in _TITLES:
            yield _wrong_system(host, installer)
    if host.pinned_driver.given and host.installs_driver.value is False:
        yield Problem(
            "driverVersion is set, but installGpuDrivers is not true, so Batch installs no driver",
            host.pinned_driver.at,
            "set installGpuDrivers to true, beside policy, or remove driverVersion",
            severity="warning",
        )


def _wrong_system(host: Host, installer: Installer) -> Problem:
    system = _TITLES[str(host.system.value)]
    chosen = host.system.written
    reason = f"this job runs on {system}" if chosen else f"a job with a script runnable runs on {system} by default"
    return Problem(
        f"cos-extensions exists only on Container-Optimized OS, but {reason}",
        installer.at,
        "set the instance policy's bootDisk.image to batch-cos, or use installGpuDrivers in place of the script",
        related=(Label(host.system.at, "the image is chosen here"),) if chosen else (),
        severity="warning" if installer.optional else None,
    )
