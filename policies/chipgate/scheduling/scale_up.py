"""What Karpenter must know of a node before it launches one."""

from __future__ import annotations

from msgspec import Struct

from chipgate.catalog import Catalog
from chipgate.scheduling.demand import Fit
from chipgate.scheduling.equipment import device_of
from chipgate.scheduling.inventory import Inventory
from chipgate.scheduling.needs import LabelNeed, Need, ResourceNeed, match_all
from chipgate.scheduling.provisioned import provisioned_machines
from chipgate.subjects.links import Follow, Link
from chipgate.subjects.provisioner import POOL_LABEL, Provisioner
from chipgate.subjects.subject import Key
from chipgate.subjects.workload import Workload


class Launchable(Struct, frozen=True):
    """Makes the machines of the pools of one name. Equal ones share the result, however many workloads select it."""

    catalog: Catalog

    def __call__(self, links: list[Link]) -> Inventory:
        return Inventory.of(provisioned_machines((link.subject for link in links), self.catalog))


def selected_pool(workload: Workload, follow: Follow) -> Key | None:
    """The NodePool beside it that a pod selects by name."""
    selected = workload.pod.selector.get(POOL_LABEL) if workload.pod and workload.pod.complete else None
    key = Key("NodePool", selected.value) if selected and selected.value else None
    link = follow(key, origin=workload) if key else None
    return key if link and not link.distant else None


def doubt_about_size(workload: Workload, machines: Inventory, catalog: Catalog) -> str | None:
    """A pool that allows a family stands for the catalog's sizes of it, and there may be newer ones."""
    launchable = machines.column("label", POOL_LABEL).everyone & ~machines.column("own", "name").everyone
    if not launchable:
        return None
    for hardware in workload.choices:
        name = hardware.machine_type.value or ""
        if (cloud := catalog.clouds.of_machine(name)) and not catalog.gpus_on(cloud.name).machine(name):
            return "a NodePool may allow the machine that it names, which chipgate does not know"
    return None


def unforeseen(workload: Workload, fit: Fit, follow: Follow, catalog: Catalog) -> tuple[str, Need] | None:
    """A pool, and a need that only a vendor's software on a running node meets. None if any pool would grow."""
    machines, found = fit.machines, None
    pools, running = machines.column("label", POOL_LABEL), machines.column("own", "name").everyone
    if fit.possible & ~pools.everyone:
        return None
    for needs in fit.need_sets:
        left = launchable = match_all(needs, machines)[1] & ~running
        for need in needs:
            if blind := left & _blind_to(need, machines, catalog):
                left &= ~blind
                found = found or (next(pools.among(blind))[0], need)
        if left or any(_is_static(name, workload, follow) for name, _ in pools.among(launchable)):
            return None
    return found


def _blind_to(need: Need, machines: Inventory, catalog: Catalog) -> int:
    if isinstance(need, ResourceNeed):
        device = device_of(need.resource, catalog)
        is_derived = device is not None and device.resource not in ("", need.resource) and not need.through_dra
        return ~machines.column("resource", need.resource).everyone if is_derived else 0
    if not isinstance(need, LabelNeed) or need.operator not in ("In", "Exists", "Gt", "Lt"):
        return 0
    domain = (need.key or "").partition("/")[0]
    if not any(resource.startswith(f"{domain}/") for resource in catalog.devices.resources):
        return 0
    declared = machines.column("label", need.key).everyone | machines.column("choice", need.key).everyone
    return ~(declared | machines.with_gap("labels"))


def _is_static(name: str, workload: Workload, follow: Follow) -> bool:
    link = follow(Key("NodePool", name), origin=workload)
    return link is not None and isinstance(link.subject, Provisioner) and link.subject.replicas.given
