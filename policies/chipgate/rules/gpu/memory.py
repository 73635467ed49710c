from __future__ import annotations

from chipgate.analysis.gpu import GpuHardware, gpu_hardware, machines_for
from chipgate.catalog.gpus import GpuModel, GpuTable
from chipgate.rules.context import Context
from chipgate.rules.gpu_places import gpu_place
from chipgate.rules.messages import other_side, softened
from chipgate.rules.rule import Example, Outcomes, Problem, Undecided, rule
from chipgate.subjects.pool import Pool
from chipgate.subjects.workload import Workload


def _examples() -> tuple[Example, Example]:
    def example(machine_type: str) -> Example:
        text = f"""\
type: task
name: finetune
commands: [python train.py]
backends: [gcp]
instance_types: [{machine_type}]
resources:
  gpu: 40GB..
"""
        return Example(text, filename="finetune.dstack.yml")

    return example("g2-standard-12"), example("a2-highgpu-1g")


@rule("gpu-memory", on=(Workload, Pool), accelerator="gpu", quiet_after=("gpu-machine",), examples=_examples)
def memory(subject: Workload | Pool, context: Context) -> Outcomes:
    """Each GPU must have as much memory as the job requires.

    The requirement is for one GPU: more GPUs do not add up to it. A fractional G4 counts with the memory of its slice.
    A GPU that is only named by product counts with its largest variant on any cloud, such as the V100 of 32 GB.
    A pod requires memory by a label such as `nvidia.com/gpu.memory` or `karpenter.k8s.aws/instance-gpu-memory`.

    Source: https://docs.cloud.google.com/compute/docs/gpus
    """
    required = subject.hardware.gpu_memory_gb
    if not required.given:
        return
    gpu = context.derive(gpu_hardware)
    has = _memory_gb(gpu)
    if gpu.model is None or has is None:
        return
    if required.value is None:
        yield Undecided("the GPU memory that is required is not known", required.at)
        return
    if required.value <= has:
        return
    holder = f"the {gpu.model.title}" if gpu.on_cloud else f"the largest {gpu.model.chip}"
    if gpu.machine:
        share = f"{gpu.machine.fraction} of an " if gpu.machine.fraction else ""
        holder = f"{gpu.machine.name} ({share}{gpu.model.title})"
    at = gpu_place(required, subject)
    problem = Problem(
        f"{required.value:g} GB are required of each GPU, but {holder} has {has} GB",
        at,
        help=_advice(subject, required.value, has, gpu.model, context.derive(machines_for)),
        label=f"needs {required.value:g} GB",
        related=other_side(gpu.named_by, f"{has} GB on each GPU", at),
    )
    yield softened(problem, gpu.doubt)


def _memory_gb(gpu: GpuHardware) -> int | None:
    if gpu.machines:
        return max(machine.gpu_memory_gb for machine in gpu.machines)
    if gpu.model is None:
        return None
    return gpu.model.memory_gb if gpu.on_cloud else gpu.model.most_memory_gb


def _advice(subject: Workload | Pool, required: float, has: int, model: GpuModel, gpus: GpuTable) -> str:
    """The smallest machine with enough whole GPUs, of the same model if there is one."""
    count = (subject.gpus if isinstance(subject, Workload) else subject.hardware.gpus_per_machine).value or 1
    alike = (machine for machine in gpus.machines.values() if gpus.models[machine.gpu].device == model.device)
    enough = [each for each in alike if each.gpu_memory_gb >= required and each.gpus >= count and not each.fraction]
    if not enough:
        return f"require at most {has} GB, and shard the model over several GPUs"
    best = min(enough, key=lambda machine: (machine.gpu != model.label, machine.gpu_memory_gb, machine.gpus))
    name = gpus.spelled_like(best, subject.hardware.machine_type.value or "")
    return f"require at most {has} GB, or use {name} ({gpus.models[best.gpu].title}, {best.gpu_memory_gb} GB)"
