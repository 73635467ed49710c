from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from chipgate.documents.node import Value
from chipgate.rules._gpu_hardware import GpuHardware, counts_of, gpu_hardware, gpu_requests, physical_gpus
from chipgate.rules._places import other_side
from chipgate.rules._requests import request_problem
from chipgate.rules._wording import counted, doubted
from chipgate.rules.gpu._division import (
    could_be_shared,
    division_problems,
    mig_resources,
    shared_requests,
    shares_of_one,
)
from chipgate.rules.rule import Example, Outcomes, Problem, Undecided, rule
from chipgate.subjects.pool import Pool
from chipgate.subjects.workload import Workload
from chipgate.values.quantity import format_quantity

if TYPE_CHECKING:
    from chipgate.catalog.gpus import GpuModel
    from chipgate.rules.context import Context

_MOST_ANYWHERE = 16


def _examples() -> tuple[Example, Example]:
    from chipgate.rules._examples import gpu_spec, pod

    def example(gpus: int) -> Example:
        return Example(pod(gpu_spec("nvidia-tesla-t4", gpus, image="registry.example.com/renderer:1.0")))

    return example(8), example(4)


@rule("gpu-request", on=(Workload, Pool), accelerator="gpu", examples=_examples)
def request(subject: Workload | Pool, context: Context) -> Outcomes:
    """A GPU request must be one that a node can grant.

    Kubernetes takes only whole GPUs, needs a limit, and needs the request, if written, to equal it. A pod runs on one
    node, so it cannot have more GPUs than the largest machine with that model: 4 for the T4, 16 for the A100 40GB and 8
    for most others. Any count up to that passes, 3 and 5 too, and so does any count in a pod that names neither a GKE
    accelerator nor a machine type, which may run on another cloud. A dstack or SkyPilot task may have 16 on any cloud:
    `A100:80` is a count that was meant as `A100:80GB`.

    A MIG size must be one of that GPU's; in a `nvidia.com/mig-*` resource, a doubtful size is a warning.
    Under time-sharing a container gets exactly one GPU, and under MPS more only
    on a node with a single GPU. A GPU is shared by 2 to 48 clients. A fractional G4 cannot be partitioned or shared.

    `chipgate fix` and the mutating webhook add a missing limit.

    Sources: https://kubernetes.io/docs/tasks/manage-gpus/scheduling-gpus/ and
    https://docs.cloud.google.com/kubernetes-engine/docs/how-to/gpus-multi
    """
    gpu = context.derive(gpu_hardware)
    hardware = subject.hardware
    if hardware.partition.given or hardware.sharing.given or hardware.clients_per_gpu.given:
        yield from division_problems(subject, gpu)
    if isinstance(subject, Workload):
        malformed = [problem for asked in gpu_requests(subject) if (problem := request_problem(asked, "GPU"))]
        if gpu.model and gpu.named_by.state != "supplied":
            yield from mig_resources(subject, gpu, gpu.model)
        yield from malformed or shared_requests(subject, gpu) or _capacity(subject, gpu, context)


def _capacity(workload: Workload, gpu: GpuHardware, context: Context) -> Outcomes:
    asked, model = workload.gpus, gpu.model
    if model is None or gpu.named_by.state == "supplied" or not asked.given:
        return
    if not gpu.on_google:
        yield from _beyond_any_machine(workload, model)
        return
    if asked.value is None:
        yield Undecided("the number of GPUs is not known", asked.at)
        return
    hardware, exact = workload.hardware, physical_gpus(workload, gpu)
    physical = exact or max(counts_of(model, context.catalog.gpus), default=None)
    if physical is None or asked.value <= (most := physical * shares_of_one(workload, model)):
        return
    bound: Value[object]
    if gpu.machine or exact is None:
        holder, bound = gpu.machine.name if gpu.machine else f"the largest {model.title} machine", gpu.named_by
    else:
        holder, bound = "the selected node", hardware.gpus_per_machine
    shares = f", which give {most} shares" if most > physical else ""
    doubt = "it fits only if the node's GPUs are shared" if could_be_shared(workload) else None
    yield Problem(
        doubted(f"{format_quantity(asked.value)} GPUs are asked for, but {holder} has {physical}{shares}", doubt),
        asked.at,
        help=f"ask for at most {most}, {_otherwise(workload, model, context)}",
        label=f"at most {most} fit on one machine",
        related=other_side(bound, f"has {counted(physical, 'GPU')}", asked.at),
        severity="warning" if doubt else None,
    )


def _beyond_any_machine(workload: Workload, model: GpuModel) -> Iterator[Problem]:
    """A pod is spared, as its node may offer many shares of each GPU."""
    if workload.pod is None and (asked := workload.gpus.value or 0) > _MOST_ANYWHERE:
        yield Problem(
            f"{asked} x {model.chip} are asked for on one machine, and none has more than {_MOST_ANYWHERE}",
            workload.gpus.at,
            help=f"the count is for each node; if {asked} is the memory, write {asked}GB",
        )


def _otherwise(workload: Workload, model: GpuModel, context: Context) -> str:
    machines = context.catalog.gpus.machines_with(model.label)
    larger = next((machine for machine in machines if machine.gpus >= (workload.gpus.value or 0)), None)
    if larger is not None:
        return f"or use {larger.name}, which has {larger.gpus}"
    return f"and spread the work over several {'pods' if workload.pod else 'nodes'}"
