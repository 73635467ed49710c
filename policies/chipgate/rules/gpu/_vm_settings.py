"""Disks and maintenance policies that a VM with GPUs refuses."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from chipgate.fixes import Edit, Fix
from chipgate.rules._gpu_hardware import gpu_place
from chipgate.rules._places import other_side
from chipgate.rules.rule import Problem
from chipgate.subjects.pool import Pool

if TYPE_CHECKING:
    from chipgate.catalog.gpus import GpuMachine


def vm_setting_problems(pool: Pool, built_in: GpuMachine | None) -> Iterator[Problem]:
    for disk in pool.disk_types:
        if built_in and disk.value in built_in.family.refused_disks:
            at = gpu_place(disk, pool)
            yield Problem(
                f"{built_in.name} does not take {disk.value} disks",
                at,
                help=f"use {built_in.family.usual_disk}",
                label="refused by the machine type",
                related=other_side(pool.hardware.machine_type, "the machine type is chosen here", at),
            )
    if pool.maintenance.value == "MIGRATE":
        edit = Edit(pool.maintenance.at, "TERMINATE")
        yield Problem(
            "the maintenance policy is MIGRATE, but a VM with a GPU cannot live-migrate",
            gpu_place(pool.maintenance, pool),
            help="set it to TERMINATE",
            label="must be TERMINATE",
            fix=Fix("set the maintenance policy to TERMINATE", (edit,)) if pool.maintenance.written else None,
        )
