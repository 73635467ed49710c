"""Hardware facts as data. Each table is read when it is first asked for, with a site's additions laid over it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, TypeVar

from chipgate.catalog.accelerators import Accelerators
from chipgate.catalog.clouds import Cloud, CloudTable
from chipgate.catalog.cuda import CudaTable
from chipgate.catalog.devices import DeviceTable
from chipgate.catalog.entries import decoded
from chipgate.catalog.gke import GkeTable
from chipgate.catalog.gpus import GpuTable
from chipgate.catalog.images import ImageTable
from chipgate.catalog.kinds import SiteKind
from chipgate.catalog.launchers import LauncherTable
from chipgate.catalog.models import ModelTable
from chipgate.catalog.pools import PoolService
from chipgate.catalog.provisioners import Provider
from chipgate.catalog.servers import ServerTable
from chipgate.catalog.tpus import TpuTable
from chipgate.documents.parse import load_trusted
from chipgate.fields.plain import merged

OnCloud = TypeVar("OnCloud", Provider, PoolService)
TABLES = (
    *("tpus", "gke", "gpus", "cuda", "devices", "clouds", "pools", "provisioners"),
    *("models", "servers", "launchers", "images"),
)


class Catalog:
    def __init__(self, additions: Mapping[str, Any] | None = None, kinds: Iterable[SiteKind] = ()) -> None:
        self.kinds = {(each.group, each.kind): each for each in kinds}
        self.additions = additions or {}
        self._machines: dict[str, GpuTable] = {}

    @cached_property
    def devices(self) -> DeviceTable:
        return DeviceTable(self._read("devices"))

    @cached_property
    def clouds(self) -> CloudTable:
        clouds = CloudTable(self._read("clouds"))
        # What a site wrote is decoded at once, so that a fault in it is told when the policy is read.
        for name in self.additions.get("clouds", ()):
            try:
                clouds.named[name].check_patterns()
                self._machines[name] = self._machines_of(clouds.named[name], clouds.default)
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None
        return clouds

    @cached_property
    def accelerators(self) -> Accelerators:
        return Accelerators(self.devices, self.clouds)

    @cached_property
    def provisioners(self) -> dict[str, Provider]:
        return self._on_clouds("provisioners", Provider)

    @cached_property
    def tpus(self) -> TpuTable:
        return TpuTable(self._read("tpus"))

    @cached_property
    def gke(self) -> GkeTable:
        return GkeTable(self._read("gke"))

    @cached_property
    def gpus(self) -> GpuTable:
        """Every model, and the default cloud's machines."""
        return self.gpus_on(None)

    @cached_property
    def cuda(self) -> CudaTable:
        return CudaTable(self._read("cuda"))

    @cached_property
    def launchers(self) -> LauncherTable:
        return LauncherTable(self._read("launchers"))

    @cached_property
    def images(self) -> ImageTable:
        return ImageTable(self._read("images"), self.devices)

    @cached_property
    def pools(self) -> Mapping[str, PoolService]:
        return self._on_clouds("pools", PoolService)

    @cached_property
    def servers(self) -> ServerTable:
        return ServerTable(self._read("servers"))

    @cached_property
    def models(self) -> ModelTable:
        return ModelTable(self._read("models"))

    def gpus_on(self, cloud: str | None) -> GpuTable:
        """Every model, and the machines of one cloud alone, so that no advice names another's."""
        found = self.clouds.get(cloud)
        if found.name not in self._machines:
            self._machines[found.name] = self._machines_of(found, self.clouds.default)
        return self._machines[found.name]

    def _on_clouds(self, table: str, entry_type: type[OnCloud]) -> dict[str, OnCloud]:
        entries = decoded(self._read(table), entry_type)
        for name, entry in entries.items():
            if entry.cloud not in self.clouds.named:
                raise ValueError(f"{name}: {entry.cloud} is not among the clouds")
        return entries

    def _machines_of(self, cloud: Cloud, default: Cloud) -> GpuTable:
        own = {"families": cloud.families, "cpu_series": cloud.cpu_series, "gpu_names": cloud.gpu_names}
        gpus = self._gpu_data
        if cloud.default:
            data = merged(own, gpus)
        else:
            data = merged(self._read(cloud.machines) if cloud.machines else {}, own) | {"models": gpus["models"]}
        return GpuTable(data, cloud, self.devices, default)

    @cached_property
    def _gpu_data(self) -> Any:
        return self._read("gpus")

    def _read(self, table: str) -> Any:
        try:
            text = __spec__.loader.get_data(f"{__path__[0]}/data/{table}.yaml")  # type: ignore[union-attr]
        except FileNotFoundError:
            raise ValueError(f"chipgate ships no table {table}") from None
        return merged(load_trusted(text), self.additions.get(table, {}))


SHIPPED = Catalog()
