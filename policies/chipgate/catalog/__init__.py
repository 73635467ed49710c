"""Hardware facts as data. Each table is read when it is first asked for, with a site's additions laid over it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chipgate.catalog.cuda import CudaTable
    from chipgate.catalog.gke import GkeTable
    from chipgate.catalog.gpus import GpuTable
    from chipgate.catalog.tpus import TpuTable

TABLES = ("tpus", "gke", "gpus", "cuda")


class Catalog:
    def __init__(self, additions: Mapping[str, Any] | None = None) -> None:
        self._additions = additions or {}

    @cached_property
    def tpus(self) -> TpuTable:
        from chipgate.catalog.tpus import TpuTable

        return TpuTable(self._read("tpus"))

    @cached_property
    def gke(self) -> GkeTable:
        from chipgate.catalog.gke import GkeTable

        return GkeTable(self._read("gke"))

    @cached_property
    def gpus(self) -> GpuTable:
        from chipgate.catalog.gpus import GpuTable

        return GpuTable(self._read("gpus"))

    @cached_property
    def cuda(self) -> CudaTable:
        from chipgate.catalog.cuda import CudaTable

        return CudaTable(self._read("cuda"))

    def _read(self, table: str) -> Any:
        from chipgate.documents.parse import load_trusted

        text = __spec__.loader.get_data(f"{__path__[0]}/data/{table}.yaml")  # type: ignore[union-attr]
        return _overlaid(load_trusted(text), self._additions.get(table, {}))


def _overlaid(shipped: Any, addition: Any) -> Any:
    """Mappings merge key by key, so a site can add an entry or correct one field of it. All else is replaced."""
    if not (isinstance(shipped, dict) and isinstance(addition, Mapping)):
        return addition
    return shipped | {key: _overlaid(shipped.get(key), value) for key, value in addition.items()}
