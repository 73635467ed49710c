"""The arithmetic behind a TPU slice or a GPU machine, as data."""

from __future__ import annotations

from typing import Any

from chipgate.catalog import Catalog
from chipgate.catalog.gpus import GpuMachine, GpuModel
from chipgate.catalog.tpu_generation import Slice
from chipgate.errors import ChipgateError, did_you_mean
from chipgate.subjects.labels import GPU_ACCELERATOR, INSTANCE_TYPES, TPU_ACCELERATOR, TPU_TOPOLOGY
from chipgate.subjects.workload import GPU_RESOURCE, TPU_RESOURCE
from chipgate.values.nvidia_versions import CudaVersion

Description = dict[str, Any]


def describe(name: str, catalog: Catalog) -> Description:
    tpus, gpus = catalog.tpus, catalog.gpus
    if found := tpus.named(name):
        return {"name": name, **_slice(found)}
    if tpu_machine := tpus.machine(name):
        generation = tpu_machine.generation
        smallest = next(shape for shape in generation.shapes() if tpu_machine.builds(shape))
        return {"name": name, **_slice(Slice(generation, smallest, tpu_machine, tpu_machine.chips))}
    machine = gpus.machine(gpus.xpk_device(name) or name)
    model = gpus.model(machine.gpu if machine else name) or (gpus.by_product(name) if name.isalnum() else None)
    if model and model.on_google:
        return {"name": name, **_gpu(model, machine, catalog)}
    if generation_named := tpus.generation(name):
        sizes = ", ".join(generation_named.name_of(shape) for shape in generation_named.shapes()[:3])
        raise ChipgateError(f"{name} needs a size, as in {sizes}")
    hint = did_you_mean(name.lower(), [*gpus.machines, *gpus.models, *tpus.machines])
    if tpus.split_name(name.lower())[0] or not hint:
        nearest = " or ".join(tpus.nearest_names(name))
        hint = f"; did you mean {nearest}?" if nearest else "; try v5p-128, tpu7x-4x4x4, a3-megagpu-8g or nvidia-l4"
    raise ChipgateError(f"the catalog has no {name}{hint}")


def _slice(found: Slice) -> Description:
    generation = found.generation
    others = [way for way in generation.slices(found.topology) if way.chips_per_host != found.chips_per_host]
    return {
        "type": "tpu",
        "generation": generation.name,
        "size_name": found.name,
        "topology": str(found.topology),
        "chips": found.chips,
        "hosts": found.hosts,
        "chips_per_host": found.chips_per_host,
        "jax_devices": found.devices,
        "machine_type": found.machine.name if found.machine else None,
        "other_machine_types": [way.machine.name for way in others if way.machine],
        "runtime_version": generation.facts.runtime,
        "min_gke_version": list(generation.floor().since),
        "labels": {TPU_ACCELERATOR: generation.label, TPU_TOPOLOGY: str(found.topology)} if generation.label else {},
        "limits": {TPU_RESOURCE: found.chips_per_host} if generation.label else {},
    }


def _gpu(model: GpuModel, machine: GpuMachine | None, catalog: Catalog) -> Description:
    floor = machine.gke if machine else catalog.gpus.gke_floor(model.label)
    oldest = catalog.cuda.floor(CudaVersion.of(model.first_cuda)) if model.first_cuda else None
    own_driver = machine.family.first_driver if machine else None
    others = [] if machine else [each.name for each in catalog.gpus.machines_with(model.label)]
    return {
        "type": "gpu",
        "gpu": model.title,
        "gpus": machine.gpus if machine else None,
        "gpu_share": str(machine.fraction) if machine and machine.fraction else None,
        "gpu_memory_gb": machine.gpu_memory_gb if machine else model.memory_gb,
        "machine_type": machine.name if machine else None,
        "other_machine_types": others,
        "cpus": machine.cpus if machine else None,
        "memory_gb": machine.memory_gb if machine else None,
        "min_gke_version": list(floor.since),
        "min_driver": own_driver
        or model.first_driver
        or model.likely_first_driver
        or (str(oldest) if oldest else None),
        "max_driver": model.last_driver,
        "min_cuda": model.first_cuda,
        "max_cuda": model.last_cuda,
        "labels": {GPU_ACCELERATOR: model.label} | ({INSTANCE_TYPES[0]: machine.name} if machine else {}),
        "limits": {GPU_RESOURCE: machine.gpus if machine else 1},
    }
