"""Which node labels choose accelerators, and the hardware that a set of them describes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from chipgate.documents.node import UNKNOWN, Value
from chipgate.subjects.hardware import Hardware
from chipgate.subjects.labels import COMPUTE_CLASS, GPU_ACCELERATOR, HARDWARE_FIELDS, INSTANCE_TYPES

_NUMERIC_FIELDS = ("gpus_per_machine", "clients_per_gpu")
_ALL_UNKNOWN: dict[str, Any] = dict.fromkeys((*HARDWARE_FIELDS.values(), "slice_topology"), UNKNOWN)

# The chart's matchConditions say the same in CEL.
_ACCELERATOR_KEYS = (
    "cloud.google.com/gke-tpu-",
    GPU_ACCELERATOR,
    "cloud.google.com/gke-gpu-",
    "nvidia.com/",
    COMPUTE_CLASS,
)
_ACCELERATOR_MACHINE = re.compile(r"[ag]\d|ct\d|tpu", re.ASCII)


def selects_accelerators(key: str, value: Value[str]) -> bool:
    if key in INSTANCE_TYPES:
        return _ACCELERATOR_MACHINE.match(value.value or "") is not None
    return key.startswith(_ACCELERATOR_KEYS)


def hardware_from(labels: Mapping[str, Value[str]], *, complete: bool = True, **known: Any) -> Hardware:
    """`complete` is false where there may be more labels than these. `known` adds fields that no label gives."""
    fields = known
    for key, value in labels.items():
        field = HARDWARE_FIELDS.get(key)
        if field and not value.absent and (field not in fields or key.endswith(".full")):
            fields[field] = value.map(_whole_number) if field in _NUMERIC_FIELDS else value
    if "tpu" in fields or "topology" in fields:
        fields.pop("gpus_per_machine", None)  # GKE puts the count label on TPU pods too
    return Hardware(**fields) if complete else Hardware(**(_ALL_UNKNOWN | fields))


def _whole_number(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 10 else None
