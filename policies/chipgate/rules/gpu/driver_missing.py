"""GPUs on a VM that nothing gives a driver."""

from __future__ import annotations

from chipgate.fields.fixes import Edit, Fix
from chipgate.rules.context import Context
from chipgate.rules.examples.batch import batch_job
from chipgate.rules.examples.manifests import IMAGE
from chipgate.rules.rule import Example, Label, Outcomes, Problem, Undecided, rule
from chipgate.subjects.host import Host
from chipgate.subjects.workload import Workload


def _examples() -> tuple[Example, Example]:
    return batch_job(IMAGE, install=False), batch_job(IMAGE, install=True)


@rule("gpu-driver-missing", on=Workload, severity="warning", accelerator="gpu", about="host", examples=_examples)
def gpu_driver_missing(workload: Workload, context: Context) -> Outcomes:
    """A Batch job has GPUs on a stock image, and nothing installs a driver.

    `installGpuDrivers` is false by default, and Batch's images come without a driver. The VM starts and is billed, and
    the job finds no GPU. The flag belongs beside `policy`, not inside it.

    A custom image and a runnable that installs a driver both pass. With an instance template, or a script whose text is
    not in the file, the job is left unchecked.

    Source: https://docs.cloud.google.com/batch/docs/create-run-job-gpus.
    """
    host = workload.host
    if host is None or host.installs_driver.value or host.installers or host.system.value == "custom":
        return
    # A version that nothing installs is the same mistake, which cuda-driver-install reports.
    if host.pinned_driver.given:
        return
    if not (workload.gpus.value or (workload.gpus.unknown and (workload.hardware.gpu.given or host.from_template))):
        return
    if host.installs_driver.unknown:
        yield Undecided("installGpuDrivers is not known", host.installs_driver.at)
    elif host.system.unknown:
        yield Undecided("the VM's image is not known, and may hold a driver", host.system.at)
    elif host.unread_script:
        yield Undecided("a script that is not in this file may install a driver", host.unread_script)
    else:
        yield _missing(workload, host)


def _missing(workload: Workload, host: Host) -> Problem:
    flag = host.installs_driver.at
    if host.misplaced_request.value:
        return Problem(
            "installGpuDrivers is inside policy, which has no such field, so nothing installs a GPU driver",
            host.misplaced_request.at,
            "move installGpuDrivers up one level, beside policy",
        )
    settable = flag.parent is not None and flag.parent.present
    return Problem(
        "the job has GPUs on a stock image, but installGpuDrivers is not true and no runnable installs a driver",
        flag,
        "set installGpuDrivers to true, beside policy",
        related=(Label(workload.gpus.at, "the GPUs come from here"),),
        fix=Fix("set installGpuDrivers to true", (Edit(flag, True),)) if settable else None,
    )
