"""Settings that the Google provider and Cluster Toolkit's modules spell alike."""

from __future__ import annotations

import re

from msgspec.structs import replace

from chipgate.catalog import Catalog
from chipgate.catalog.google import NODE_POOL
from chipgate.fields.cursor import ABSENT, Value
from chipgate.readers.terraform.term import Term, respelled
from chipgate.subjects.hardware import Hardware
from chipgate.subjects.pool import Nodes, Taint
from chipgate.subjects.subject import Feature

_NVLINK_SHAPE = re.compile(r"1x\d\d+")
_DRIVER_CHOICES = {"INSTALLATION_DISABLED": "disabled"}
_EFFECTS = {"NO_SCHEDULE": "NoSchedule", "PREFER_NO_SCHEDULE": "PreferNoSchedule", "NO_EXECUTE": "NoExecute"}


def short_name(term: Term) -> Value[str]:
    """Compute Engine also takes a whole link, such as `zones/us-east5-a/machineTypes/g2-standard-4`."""
    return respelled(term.name(), lambda name: name.rpartition("/")[2])


def disk_types(*terms: Term) -> tuple[Value[str], ...]:
    return tuple(short_name(term) for term in terms if term.known)


def is_tpu(machine_type: str | None, catalog: Catalog) -> bool:
    return machine_type is not None and catalog.tpus.is_tpu_machine(machine_type)


def has_gpus(hardware: Hardware, catalog: Catalog) -> bool:
    name = hardware.machine_type.value
    return hardware.names_gpu or (name is not None and catalog.gpus.is_gpu_machine(name))


def may_be_accelerated(hardware: Hardware, catalog: Catalog) -> bool:
    machine = hardware.machine_type
    return (machine.unknown and machine.given) or has_gpus(hardware, catalog) or is_tpu(machine.value, catalog)


def attached(machine_type: Value[str], accelerator: Term) -> Hardware:
    """A machine with one entry of `guest_accelerator`. A count of 0 leaves the count to the machine type."""
    count = accelerator["count"].integer()
    sharing = accelerator["gpu_sharing_config"].block()
    driver = accelerator["gpu_driver_installation_config"].block()["gpu_driver_version"]
    return Hardware(
        machine_type=machine_type,
        gpu=short_name(accelerator["type"]),
        gpus_per_machine=ABSENT if count.value == 0 else count,
        partition=accelerator["gpu_partition_size"].name(),
        sharing=respelled(_chosen(sharing["gpu_sharing_strategy"]), lambda word: word.lower().replace("_", "-")),
        clients_per_gpu=sharing["max_shared_clients_per_gpu"].integer(),
        driver_choice=respelled(_chosen(driver), lambda word: _DRIVER_CHOICES.get(word, word.lower())),
    )


def with_topology(hardware: Hardware, topology: Value[str], catalog: Catalog) -> Hardware:
    """A placement policy has one field for a TPU's topology and for an NVLink domain's, such as 1x72."""
    machine = hardware.machine_type.value
    if machine is None:
        for_tpu = not (hardware.names_gpu or _NVLINK_SHAPE.fullmatch(topology.value or ""))
    else:
        for_tpu = is_tpu(machine, catalog)
    return replace(hardware, topology=topology) if for_tpu else hardware


def tpu_vm(accelerator_type: Term, generation: Term, topology: Term, catalog: Catalog) -> Hardware:
    """The Cloud TPU API takes a name with a size, or else a generation and a topology."""
    label = catalog.tpus.label_of_api_type(generation.text().value or "")
    if label is not None and topology.known:
        return Hardware(tpu=generation.at.derived(label), topology=topology.name())
    return Hardware(tpu_type=accelerator_type.name())


def nodes(labels: Term, taints: Term, pool_name: str | None) -> Nodes:
    texts = {key: label.text().value for key, label in labels.entries().items()}
    known_labels = {key: text for key, text in texts.items() if text is not None}
    read = [_taint(taint) for taint in taints.elements()]
    return Nodes(
        labels=known_labels | ({NODE_POOL: pool_name} if pool_name else {}),
        taints=tuple(taint for taint in read if taint is not None),
        unsure=labels.unknown or taints.unknown or len(known_labels) < len(texts) or None in read,
    )


def switched_on(switches: dict[str, Term]) -> tuple[Feature, ...]:
    return tuple(Feature(name, switch.at) for name, switch in switches.items() if switch.boolean().value)


def gpudirect(hardware: Hardware, networks: Value[int], catalog: Catalog) -> tuple[Feature, ...]:
    used = bool(networks.value) or (networks.unknown and networks.given)
    machine = catalog.gpus.machine(hardware.machine_type.value or "") if used else None
    return (Feature("gpudirect", networks.at, implied=True),) if machine and machine.family.gpudirect else ()


def _chosen(term: Term) -> Value[str]:
    word = term.text()
    return ABSENT if (word.value or "").endswith("UNSPECIFIED") else word


def _taint(taint: Term) -> Taint | None:
    key, value, effect = taint["key"].text(), taint["value"].text(), taint["effect"].text()
    if key.value is None or value.unknown or effect.value not in _EFFECTS:
        return None
    return Taint(key.value, value.value or "", _EFFECTS[effect.value])
