"""Whether a resource, a node label or a text has to do with accelerators. Readers, prefilter and chart all ask here."""

from __future__ import annotations

import re
from collections.abc import Iterable

from chipgate.catalog.clouds import INSTANCE_TYPES, Cloud, CloudTable
from chipgate.catalog.devices import Device, DeviceTable


class Accelerators:
    def __init__(self, devices: DeviceTable, clouds: CloudTable) -> None:
        entries: tuple[Cloud | Device, ...] = (*clouds.all, *devices.judged)
        # The field of `Hardware` that each label sets.
        self.fields: dict[str, str] = dict.fromkeys(INSTANCE_TYPES, "machine_type")
        for entry in entries:
            self.fields.update(entry.labels)
        for cloud in clouds.all:
            self.fields.update(cloud.provisioner_labels)
        # Who lists `selecting` has said it all: GKE's label for a GPU's clients chooses no node by itself.
        self.label_prefixes = _once(prefix for entry in entries for prefix in entry.selecting or entry.labels)
        self.machine_pattern = "|".join(cloud.machine_types for cloud in clouds.all if cloud.machine_types)
        self._machine = re.compile(self.machine_pattern, re.ASCII)
        names = (*devices.resources, *(prefix.rstrip("-") for prefix in devices.partition_prefixes))
        # Text that shows a file to be about hardware that rules judge.
        self.words = _once((*names, *(word for entry in entries for word in entry.words or entry.labels)))
        # An object that gives a subject through these tables holds one of these, once it is in lower case.
        self.markers = _once(_domain(name).lower() for name in (*names, *self.label_prefixes))

    def selects(self, key: str, value: str | None) -> bool:
        """Whether only accelerator nodes have this label."""
        if key in INSTANCE_TYPES:
            return self._machine.match(value or "") is not None
        return key.startswith(self.label_prefixes)


def _once(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def _domain(name: str) -> str:
    domain, slash, _ = name.partition("/")
    return domain + slash
