"""Accelerator nodes that their device plugin cannot reach."""

from __future__ import annotations

from chipgate.catalog import Catalog
from chipgate.catalog.devices import Device
from chipgate.scheduling.closest import closest
from chipgate.scheduling.demand import Fit
from chipgate.scheduling.equipment import equipped, offering
from chipgate.scheduling.needs import Need, TaintNeed, match_all
from chipgate.subjects.node_group import NodeGroup


def stranded(fit: Fit, device: Device, catalog: Catalog) -> tuple[NodeGroup, list[Need]] | None:
    """One such group, and the needs of the plugin's `fit` that it does not meet."""
    machines = fit.machines
    meant = equipped(machines, device, catalog)
    # A node that offers the device already may have it from another DaemonSet.
    served = offering(machines, (device,), catalog) & machines.column("own", "name").everyone
    selected = 0
    for needs in fit.need_sets:
        selected |= match_all(tuple(need for need in needs if not isinstance(need, TaintNeed)), machines)[1]
    # One that reaches some of them leaves others out by its selector on purpose, but hardly by a taint.
    missed = meant & selected & ~fit.possible
    missed = missed & ~served if meant & fit.possible else missed or meant & ~served
    return closest(fit, catalog, missed) if missed else None
