"""The arithmetic behind a TPU slice or a GPU machine, as data."""

from __future__ import annotations

import re
from typing import Any

from chipgate.catalog import Catalog
from chipgate.catalog.clouds import INSTANCE_TYPES, Cloud
from chipgate.catalog.devices import Device
from chipgate.catalog.gpus import GpuMachine, GpuModel, GpuTable
from chipgate.catalog.tpu_generation import Slice
from chipgate.errors import ChipgateError, did_you_mean
from chipgate.values.nvidia_versions import CudaVersion
from chipgate_cli.describing.models import hardware_for

Description = dict[str, Any]


def describe(name: str, catalog: Catalog, cloud: str | None = None) -> Description:
    """`cloud` settles a GPU that several clouds have. Without it, the first that has one answers."""
    clouds = _clouds(catalog, cloud)
    has_tpus = catalog.devices.tpu.name in clouds[0].devices
    if has_tpus and (found := _tpu_named(name, catalog)):
        return {"name": name, **_slice(found, catalog)}
    # A machine's name tells its cloud, and whoever writes a driver's name for a GPU selects by that.
    likely = catalog.clouds.of_machine(name)
    by_driver = any(model.driver_name == name for model in catalog.gpus.models.values())
    for each in sorted(clouds, key=lambda each: not (each.any_model if by_driver else each is likely)):
        gpus = catalog.gpus_on(each.name)
        machine = gpus.machine(gpus.xpk_device(name) or name)
        if model := gpus.models[machine.gpu] if machine else _model_named(name, gpus):
            return {"name": name, **_gpu(name, model, machine, gpus, catalog)}
    if served := catalog.models.find(name):
        return hardware_for(served, clouds[0], catalog)
    if "/" in name or any(known.lower().endswith(f"/{name.lower()}") for known in catalog.models.named):
        hint = did_you_mean(name, catalog.models.named) or "; `chipgate model FOLDER` prints an entry for one"
        raise ChipgateError(f"the catalog has no model {name}{hint}")
    raise ChipgateError(_not_found(name, catalog, clouds, has_tpus=has_tpus))


def listing(catalog: Catalog, cloud: str | None = None) -> list[Description]:
    """For each cloud, the names that `describe` takes."""
    found = []
    for each in _clouds(catalog, cloud):
        gpus = catalog.gpus_on(each.name)
        tpus: dict[str, list[str]] = {}
        for name, machine in catalog.tpus.machines.items() if catalog.devices.tpu.name in each.devices else ():
            tpus.setdefault(machine.generation.name, []).append(name)
        models = [
            {
                "name": model.label,
                "title": model.title,
                "memory_gb": model.memory_gb,
                "machine_types": [machine.name for machine in gpus.machines_with(model.label)],
            }
            for model in gpus.models.values()
            if gpus.offers(model)
        ]
        checked = str(gpus.checked) if gpus.checked else None
        found.append({"cloud": each.name, "checked": checked, "tpus": tpus, "gpus": models})
    return found


def _clouds(catalog: Catalog, name: str | None) -> list[Cloud]:
    if name is None:
        return sorted(catalog.clouds.all, key=lambda cloud: cloud.any_model)
    if name not in catalog.clouds.named:
        raise ChipgateError(f"the catalog has no cloud {name}; it has {', '.join(catalog.clouds.named)}")
    return [catalog.clouds.named[name]]


def _tpu_named(name: str, catalog: Catalog) -> Slice | None:
    if found := catalog.tpus.named(name):
        return found
    if machine := catalog.tpus.machine(name):
        smallest = next(shape for shape in machine.generation.shapes() if machine.builds(shape))
        return Slice(machine.generation, smallest, machine, machine.chips)
    return None


def _model_named(name: str, gpus: GpuTable) -> GpuModel | None:
    wanted = _plain(name)
    candidates = (
        *gpus.models_named(name),
        *(model for model in gpus.models.values() if wanted in map(_plain, (model.title, model.label))),
        *(model for model in gpus.models.values() if name == model.driver_name),
        # Only a single word, since nvidia-tesla-h100 is a mistake to point out.
        gpus.by_product(name) if name.isalnum() else None,
    )
    return next((model for model in candidates if model and gpus.offers(model)), None)


def _plain(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())


def _not_found(name: str, catalog: Catalog, clouds: list[Cloud], *, has_tpus: bool) -> str:
    known: list[str] = []
    for gpus in (catalog.gpus_on(cloud.name) for cloud in clouds):
        known += [*gpus.machines, *(label for label, model in gpus.models.items() if gpus.offers(model))]
    if sizes := [each for each in known if each.startswith(f"{name.lower()}.")]:
        return f"{name} needs a size: {', '.join(sizes)}"
    where = f" on {clouds[0].name}" if len(clouds) == 1 else ""
    hint = did_you_mean(name.lower(), [*known, *(catalog.tpus.machines if has_tpus else ())])
    if has_tpus:
        tpus = catalog.tpus
        if generation := tpus.generation(name):
            return f"{name} needs a size, as in {', '.join(map(generation.name_of, generation.shapes()[:3]))}"
        if (tpus.split_name(name.lower())[0] or not hint) and (nearest := tpus.nearest_names(name)):
            hint = f"; did you mean {' or '.join(nearest)}?"
    other = "try v5p-128, a3-megagpu-8g, p5.48xlarge or nvidia-l4, or " if not where else ""
    return f"the catalog has no {name}{where}{hint or f'; {other}see --list'}"


def _slice(found: Slice, catalog: Catalog) -> Description:
    generation, cloud = found.generation, catalog.clouds.default
    labels = {cloud.label("tpu"): generation.label, cloud.label("topology"): str(found.topology)}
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
        "labels": labels if generation.label else {},
        "limits": {catalog.devices.tpu.resource: found.chips_per_host} if generation.label else {},
    }


def _gpu(name: str, model: GpuModel, machine: GpuMachine | None, gpus: GpuTable, catalog: Catalog) -> Description:
    floor = machine.gke if machine else gpus.gke_floor(model.label)
    oldest = catalog.cuda.floor(CudaVersion.of(model.first_cuda)) if model.first_cuda else None
    driver = (machine and machine.family.first_driver) or model.first_driver or model.likely_first_driver or oldest
    others = [] if machine else [each.name for each in gpus.machines_with(model.label)]
    device = catalog.devices.named[model.device]
    return {
        "type": "gpu",
        "cloud": gpus.cloud.name,
        "gpu": model.title,
        "vendor": device.vendor,
        "noun": device.noun,
        "gpus": machine.gpus if machine else None,
        "gpu_share": str(machine.fraction) if machine and machine.fraction else None,
        "gpu_memory_gb": machine.gpu_memory_gb if machine else model.memory_gb,
        "capability": model.capability,
        "cores": model.cores,
        "mig": list(model.mig or ()),
        "machine_type": machine.name if machine else None,
        "other_machine_types": others,
        "attaches_to": gpus.attaching_series if model.attach else None,
        "architecture": machine.architecture if machine else None,
        "other_resources": {key: most for key, most in machine.resources.items() if most} if machine else {},
        "share_refused": bool(machine and machine.fraction and gpus.cloud.vgpu_installer),
        "cpus": machine.cpus if machine else None,
        "memory_gb": machine.memory_gb if machine else None,
        "min_gke_version": list(floor.since) if gpus.cloud.default else None,
        "min_driver": str(driver) if driver else None,
        "max_driver": model.last_driver,
        "min_cuda": model.first_cuda,
        "max_cuda": model.last_cuda,
        "checked": str(gpus.checked) if gpus.checked else None,
        "labels": _selector(name, model, machine, gpus, device),
        "other_labels": {} if machine else _provisioners_labels(model, gpus),
        "limits": {device.resource: machine.gpus if machine else 1},
    }


def _selector(name: str, model: GpuModel, machine: GpuMachine | None, gpus: GpuTable, device: Device) -> dict[str, str]:
    """Labels that the cloud's nodes have however they were made, which a provisioner's are not."""
    if gpus.cloud.any_model and not machine:
        key = next((key for key, field in device.labels.items() if field == "gpu_product"), None)
        return {key: model.driver_name} if key and model.driver_name else {}
    key = gpus.cloud.label("gpu")
    labels = {key: gpus.label_of(model)} if key and not key.startswith(gpus.label_prefixes) else {}
    if machine or not labels:
        whole_first = sorted(gpus.machines_with(model.label), key=lambda each: each.fraction is not None)
        labels[INSTANCE_TYPES[0]] = gpus.spelled_like(machine or whole_first[0], name)
    return labels


def _provisioners_labels(model: GpuModel, gpus: GpuTable) -> dict[str, str]:
    """Each of these alone selects the model, in whichever size of machine."""
    return {
        key: value
        for machine in gpus.machines_with(model.label)
        for key, value in gpus.node_labels(machine).items()
        if value and value in gpus.gpu_names and gpus.model(value) is model
    }
