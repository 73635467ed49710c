"""GPU models, and Google Cloud's machine types with and without them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, convert, field
from msgspec.structs import replace

from chipgate.catalog.entries import Positive, decoded
from chipgate.values.gke_version import Floor
from chipgate.values.nvidia_versions import CudaVersion, DriverVersion

CountKey = Annotated[str, Meta(pattern=r"^[1-9][0-9]?$")]

_NO_LOCAL_SSD = "-nolssd"
_WORKSTATION = "-vws"
_WORDS = re.compile(r"[A-Z0-9]+")
_GPU_SERIES = re.compile(r"[ag]\d")
_CPU_MACHINE = re.compile(r"[a-z0-9]+-([a-z]+)-([1-9]\d{0,3})(?:-lssd|-metal)?", re.ASCII)
_CUSTOM_MACHINE = re.compile(r"(?:[a-z0-9]+-)?custom-([1-9]\d{0,3})-(\d{1,8})(?:-ext)?", re.ASCII)


class GpuModel(Struct, frozen=True, forbid_unknown_fields=True):
    memory_gb: Positive
    label: str = ""  # filled in from its key
    title: str = ""
    most_memory_gb: Positive | None = None  # of its largest variant on any cloud
    on_google: bool = True
    multi_node_nvlink: bool = False
    attach_as_written: dict[CountKey, Positive] = field(default_factory=dict, name="attach")
    mig: dict[str, Positive] | None = {}  # None where the sizes are not published
    first_cuda: str | None = None
    last_cuda: str | None = None
    first_driver: str | None = None
    likely_first_driver: str | None = None
    last_driver: str | None = None
    products: tuple[str, ...] = ()
    names: dict[Literal["dstack", "skypilot"], str] = {}
    source: str = ""

    def __post_init__(self) -> None:
        for cuda in filter(None, (self.first_cuda, self.last_cuda)):
            CudaVersion.of(cuda)
        for driver in filter(None, (self.first_driver, self.likely_first_driver, self.last_driver)):
            DriverVersion.of(driver)

    @property
    def chip(self) -> str:
        """What variants share, and a product name may not tell apart: both A100s, or H100 and H100 Mega."""
        return self.title.partition(" ")[0]

    @property
    def usual_first_driver(self) -> DriverVersion | None:
        """The oldest driver to recommend, which may be newer than the oldest that can work."""
        first = self.likely_first_driver or self.first_driver
        return DriverVersion.of(first) if first else None

    @property
    def attach(self) -> dict[int, int]:
        """Each count that an N1 machine can have, and the most vCPUs that go with it."""
        return {int(count): cpus for count, cpus in self.attach_as_written.items()}


class Family(Struct, frozen=True, forbid_unknown_fields=True):
    """What the sizes of one machine family share."""

    gpu: str
    sizes: dict[str, tuple[Positive, Positive, Positive]]
    share: dict[str, Positive] = {}
    nolssd: bool = False
    refused_disks: tuple[str, ...] = ()
    usual_disk: str = "pd-balanced"  # what to suggest in place of a refused one
    gpudirect: str | None = None
    nics: Positive = 1
    gpu_nics: int = 0
    first_driver: str | None = None  # where it is later than the GPU's own
    gke: Floor = Floor()
    source: str = ""

    def __post_init__(self) -> None:
        if self.first_driver:
            DriverVersion.of(self.first_driver)


class GpuMachine(Struct, frozen=True):
    name: str
    gpu: str
    gpus: int
    cpus: int
    memory_gb: int
    gpu_memory_gb: int  # of each GPU, or of the fraction
    fraction: Fraction | None  # the part of a GPU that it has; None for whole GPUs
    family: Family

    @property
    def gke(self) -> Floor:
        return self.family.gke

    @property
    def plain_name(self) -> str:
        return self.name.removesuffix(_NO_LOCAL_SSD)


class CpuSeries(Struct, frozen=True, forbid_unknown_fields=True):
    shapes: dict[str, float] = {}
    attaches_gpus: bool = False
    source: str = ""


class _Data(Struct, frozen=True, forbid_unknown_fields=True):
    models: dict[str, Any]
    families: dict[str, Any]
    cpu_series: dict[str, Any]
    xpk_devices: dict[str, str]


class GpuTable:
    def __init__(self, raw: Any) -> None:
        data = convert(raw, _Data)
        families = decoded(data.families, Family)
        self.models: Mapping[str, GpuModel] = {
            label: replace(model, label=label, title=model.title or label)
            for label, model in decoded(data.models, GpuModel).items()
        }
        machines = [machine for name, family in families.items() for machine in self._sizes(name, family)]
        self.machines: Mapping[str, GpuMachine] = {machine.name: machine for machine in machines}
        self.xpk_devices: Mapping[str, str] = data.xpk_devices
        self._cpu_series = decoded(data.cpu_series, CpuSeries)
        self._by_gpu: dict[str, tuple[GpuMachine, ...]] = {}
        for machine in sorted(machines, key=lambda machine: (machine.gpus, machine.cpus)):
            if machine.name == machine.plain_name:
                self._by_gpu[machine.gpu] = (*self.machines_with(machine.gpu), machine)

    def _sizes(self, family_name: str, family: Family) -> Iterator[GpuMachine]:
        model = self.models.get(family.gpu)
        if model is None:
            raise ValueError(f"the family {family_name} has the GPU {family.gpu}, which is not among the models")
        for name, (gpus, cpus, memory_gb) in family.sizes.items():
            parts = family.share.get(name, 1)
            fraction = Fraction(1, parts) if parts > 1 else None
            for suffix in ("", _NO_LOCAL_SSD) if family.nolssd else ("",):
                each_gb = model.memory_gb // parts
                yield GpuMachine(name + suffix, family.gpu, gpus, cpus, memory_gb, each_gb, fraction, family)

    def model(self, label: str) -> GpuModel | None:
        """The GPU of a GKE label or a Compute Engine accelerator type; `-vws` only adds a workstation licence."""
        model = self.models.get(label) or self.models.get(label.removesuffix(_WORKSTATION))
        return model if model and model.on_google else None

    def machine(self, machine_type: str) -> GpuMachine | None:
        return self.machines.get(machine_type)

    def is_gpu_machine(self, machine_type: str) -> bool:
        """True also for one that the catalog lacks but that is named as GPU machines are."""
        return machine_type in self.machines or _GPU_SERIES.match(machine_type) is not None

    def machines_with(self, label: str) -> tuple[GpuMachine, ...]:
        """Machine types with this GPU built in, smallest first, without `-nolssd` twins. Empty for N1's GPUs."""
        return self._by_gpu.get(label, ())

    def gke_floor(self, label: str) -> Floor:
        """The GKE versions that a GPU needs where no machine type is named: those of its whole-GPU machines."""
        return next((machine.gke for machine in self.machines_with(label) if machine.fraction is None), Floor())

    def labels_for(self, name: str, tool: Literal["dstack", "skypilot"]) -> tuple[str, ...]:
        """The GKE labels that a tool's GPU name can mean on Google Cloud."""
        wanted = name.upper()
        return tuple(
            label for label, model in self.models.items() if tool in model.names and model.names[tool].upper() == wanted
        )

    def by_product(self, text: str) -> GpuModel | None:
        """The one model that text such as `NVIDIA-A100-SXM4-80GB` names. Its memory may differ on other clouds."""
        words = set(_WORDS.findall(text[:200].upper()))
        matches = [
            (wanted, model)
            for model in self.models.values()
            for product in model.products
            if (wanted := set(product.upper().split())) <= words
        ]
        fullest = [model for wanted, model in matches if not any(wanted < other for other, _ in matches)]
        return fullest[0] if len({model.label for model in fullest}) == 1 else None

    def xpk_device(self, name: str) -> str | None:
        """The machine type of one of xpk's GPU device types."""
        return self.xpk_devices.get(name)

    def cpu_series(self, machine_type: str) -> CpuSeries | None:
        """The series of a machine type that has no GPU built in. A bare `custom-` shape is an N1."""
        series, dash, _ = machine_type.partition("-")
        return self._cpu_series.get("n1" if series == "custom" else series) if dash else None

    def size_of(self, machine_type: str) -> tuple[int, float] | None:
        """The vCPUs and GB of memory. For CPU machines both follow from the name, whether or not that size is sold."""
        if machine := self.machine(machine_type):
            return machine.cpus, machine.memory_gb
        if custom := _CUSTOM_MACHINE.fullmatch(machine_type):
            return int(custom[1]), int(custom[2]) / 1024
        series, match = self.cpu_series(machine_type), _CPU_MACHINE.fullmatch(machine_type)
        if series is None or match is None or match[1] not in series.shapes:
            return None
        return int(match[2]), round(int(match[2]) * series.shapes[match[1]], 2)
