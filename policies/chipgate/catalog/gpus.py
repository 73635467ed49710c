"""GPU models, and one cloud's machine types with and without them."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, convert, field
from msgspec.structs import replace

from chipgate.catalog.clouds import Cloud
from chipgate.catalog.devices import DeviceTable
from chipgate.catalog.entries import Positive, decoded
from chipgate.values.gke_version import Floor
from chipgate.values.nvidia_versions import CudaVersion, DriverVersion
from chipgate.values.patterns import regex

CountKey = Annotated[str, Meta(pattern=r"^[1-9][0-9]?$")]

_NO_LOCAL_SSD = "-nolssd"
_WORKSTATION = "-vws"
_BRAND = "RTX "  # of many chips
_WORDS = regex(r"[A-Z0-9]+")
_GPU_SERIES = regex(r"[ag]\d")
_CPU_SHAPES = ("standard", "highmem", "highcpu", "megamem", "ultramem", "micro", "small", "medium", "custom")
_CPU_MACHINE = regex(r"[a-z0-9]+-([a-z]+)-([1-9]\d{0,3})(?:-lssd|-metal)?", re.ASCII)
_CUSTOM_MACHINE = regex(r"(?:[a-z0-9]+-)?custom-([1-9]\d{0,3})-(\d{1,8})(?:-ext)?", re.ASCII)


class GpuModel(Struct, frozen=True, forbid_unknown_fields=True):
    memory_gb: Positive
    label: str = ""  # filled in from its key
    title: str = ""
    device: str = ""  # its entry among the devices; left out, the first that counts as GPUs
    most_memory_gb: Positive | None = None  # of its largest variant on any cloud
    on_google: bool = True
    multi_node_nvlink: bool = False
    attach_as_written: dict[CountKey, Positive] = field(default_factory=dict, name="attach")
    mig: dict[str, Positive] | None = {}  # None where the sizes are not published
    more_mig: dict[str, Positive] = {}  # sizes that GKE lacks
    capability: str | None = None  # NVIDIA's compute capability, or AMD's gfx target
    cores: Positive | None = None  # where a program sees each core as a device of its own
    driver_name: str | None = None  # the usual value of its vendor's product label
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
        return self.title if self.title.startswith(_BRAND) else self.title.partition(" ")[0]

    @property
    def all_mig(self) -> dict[str, int] | None:
        """The sizes that it has on any cluster."""
        return (self.mig or {}) | self.more_mig if self.more_mig else self.mig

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
    node_disks: tuple[str, ...] = ()  # of those, the ones that Kubernetes nodes are known to boot from all the same
    usual_disk: str = "pd-balanced"  # what to suggest in place of a refused one
    gpudirect: str | None = None
    nics: Positive = 1
    gpu_nics: int = 0
    architecture: Literal["amd64", "arm64"] | None = None
    resources: dict[str, dict[str, int]] = {}  # by size, the most that its nodes offer of further resources
    gpu_memory_gb: Positive | None = None  # of a whole GPU, where it is not the model's
    gpu_mib: Positive | None = None  # the same, as the cloud's API states it
    labels: dict[str, str | None] = {}  # see `GpuTable.node_labels`
    unconfirmed: tuple[str, ...] = ()
    first_driver: str | None = None  # where it is later than the GPU's own
    gke: Floor = Floor()
    source: str = ""

    def __post_init__(self) -> None:
        if self.first_driver:
            DriverVersion.of(self.first_driver)

    def refuses(self, disk: str | None, *, on_kubernetes: bool) -> bool:
        return disk in self.refused_disks and not (on_kubernetes and disk in self.node_disks)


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
    def architecture(self) -> str | None:
        return self.family.architecture

    @property
    def resources(self) -> Mapping[str, int]:
        """The most that its nodes offer of EFA interfaces, Neuron cores and the like. What is missing is not known."""
        return self.family.resources.get(self.name, {})

    @property
    def confirmed(self) -> bool:
        """False where its figures rest on one source, which is too little for an error."""
        return self.name not in self.family.unconfirmed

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
    gpu_names: dict[str, str | tuple[str, ...]]
    other_machines: tuple[str, ...] = ()
    label_prefixes: tuple[str, ...] = ()
    labels: dict[str, str | None] = {}
    xpk_devices: dict[str, str] = {}
    checked: date | None = None


def _completed(model: GpuModel, label: str, devices: DeviceTable, cloud: Cloud, default: Cloud) -> GpuModel:
    device = model.device or devices.gpu.name
    if device not in devices.named:
        raise ValueError(f"the model {label} has the device {device}, which is not among the devices")
    on_google = model.on_google and device in default.devices
    mig = model.mig if cloud.default else model.all_mig
    return replace(model, label=label, title=model.title or label, device=device, on_google=on_google, mig=mig)


class GpuTable:
    def __init__(self, raw: Any, cloud: Cloud, devices: DeviceTable, default: Cloud) -> None:
        self.cloud = cloud
        data = convert(raw, _Data)
        families = decoded(data.families, Family)
        self.models: Mapping[str, GpuModel] = {
            label: _completed(model, label, devices, cloud, default)
            for label, model in decoded(data.models, GpuModel).items()
        }
        self.gpu_names = {name: (each,) if isinstance(each, str) else each for name, each in data.gpu_names.items()}
        for name, labels in self.gpu_names.items():
            if missing := [label for label in labels if label not in self.models]:
                raise ValueError(f"the GPU name {name} stands for {missing[0]}, which is not among the models")
        self.label_prefixes = data.label_prefixes
        self._common_labels = data.labels
        self._family_label_keys = dict.fromkeys(key for family in families.values() for key in family.labels)
        self._node_labels: dict[str, Mapping[str, str | None]] = {}
        machines = [machine for name, family in families.items() for machine in self._sizes(name, family)]
        self.machines: Mapping[str, GpuMachine] = {machine.name: machine for machine in machines}
        self._in_lower_case = {each.name.lower(): each for each in machines if cloud.machines_in_any_case}
        self._other_machines = {name.lower() for name in data.other_machines}
        self.checked = data.checked or cloud.checked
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
            if not (self.cloud.default or self.cloud.names_machine(name)):
                raise ValueError(f"the size {name} does not match machine_types, so no pod would be seen to select it")
            parts = family.share.get(name, 1)
            fraction = Fraction(1, parts) if parts > 1 else None
            for suffix in ("", _NO_LOCAL_SSD) if family.nolssd else ("",):
                each_gb = (family.gpu_memory_gb or model.memory_gb) // parts
                yield GpuMachine(name + suffix, family.gpu, gpus, cpus, memory_gb, each_gb, fraction, family)

    def model(self, label: str) -> GpuModel | None:
        """The GPU of this cloud's label or accelerator type; `-vws` only adds a workstation licence."""
        models = self.models_named(label)
        return models[0] if len(models) == 1 else None

    def models_named(self, label: str) -> list[GpuModel]:
        """Every GPU that a value of this cloud's label can mean: on AWS `a100` is both sizes."""
        keys = self.gpu_names.get(label) or (label if label in self.models else label.removesuffix(_WORKSTATION),)
        return [model for key in keys if (model := self.models.get(key)) and self.offers(model)]

    @property
    def attaching_series(self) -> str | None:
        """The series of CPU machines to which GPUs can be attached."""
        return next((name for name, series in self._cpu_series.items() if series.attaches_gpus), None)

    def offers(self, model: GpuModel) -> bool:
        if self.cloud.any_model:
            return model.device in self.cloud.devices
        return model.on_google if self.cloud.default else model.label in self._by_gpu

    def label_of(self, model: GpuModel) -> str:
        """The value by which this cloud's label selects a model."""
        return next((name for name, labels in self.gpu_names.items() if model.label in labels), model.label)

    def machine(self, machine_type: str) -> GpuMachine | None:
        name = machine_type.removeprefix(self.cloud.machine_prefix)
        return self.machines.get(name) or self._in_lower_case.get(name.lower())

    def spelled_like(self, machine: GpuMachine, written: str) -> str:
        """A machine's name for advice to someone who wrote another's, so that HyperPod's `ml.` is kept."""
        prefix = self.cloud.machine_prefix
        return prefix + machine.name if written.startswith(prefix) else machine.name

    def node_labels(self, machine: GpuMachine) -> Mapping[str, str | None]:
        """What a provisioner such as Karpenter labels it with. None: it has no such label. Left out: not known."""
        if machine.name not in self._node_labels:
            family = machine.family
            figures = {
                "{name}": machine.name,
                "{size}": machine.name.rpartition(".")[2],
                "{count}": str(machine.gpus),
                "{cpus}": str(machine.cpus),
                "{memory_mib}": str(machine.memory_gb * 1024),
                "{gpu_mib}": family.gpu_mib and str(int(family.gpu_mib * (machine.fraction or 1))),
            }
            own = {key: figures.get(text or "", text) for key, text in (self._common_labels | family.labels).items()}
            self._node_labels[machine.name] = {
                prefix + key: str(value) if value else None
                for prefix in self.label_prefixes
                for key, value in (self._family_label_keys | own).items()
                if value or key not in own
            }
        return self._node_labels[machine.name]

    def is_gpu_machine(self, machine_type: str) -> bool:
        """True also for one that the catalog lacks but that is named as GPU machines are."""
        if not self.cloud.default:
            return self.cloud.names_machine(machine_type)
        return machine_type in self.machines or _GPU_SERIES.match(machine_type) is not None

    def describes(self, machine_type: str) -> bool:
        """Whether it is known which GPUs a machine type can have. A custom shape has those of its series."""
        series, custom, _ = machine_type.partition("-custom-")
        is_custom = bool(custom) and any(name.startswith(f"{series}-") for name in self.machines)
        return is_custom or self.machine(machine_type) is not None or self.cpu_series(machine_type) is not None

    def has_family(self, family: str) -> bool:
        """Where names are a family, a shape and a size: `g2-standard-8`."""
        has_gpus = any(name.startswith(f"{family}-") for name in self.machines)
        return has_gpus or self.cpu_series(f"{family}-standard") is not None

    def exists(self, machine_type: str) -> bool:
        """True also for a real machine type whose figures are not known."""
        name = machine_type.removeprefix(self.cloud.machine_prefix)
        return self.describes(machine_type) or name.lower() in self._other_machines

    def machines_with(self, label: str) -> tuple[GpuMachine, ...]:
        """Machine types with this GPU built in, smallest first, without `-nolssd` twins. Empty for N1's GPUs."""
        return self._by_gpu.get(label, ())

    def matching(self, family: str | None, size: str | None, gpu: str | None, count: int | None) -> list[GpuMachine]:
        """The machines that have all of these label values, where names are a family and a size: `g5.xlarge`."""
        models = {model.label for model in self.models_named(gpu)} if gpu else self.models
        return [
            machine
            for machine in self.machines.values()
            if machine.gpu in models
            and (not count or machine.gpus == count)
            and (not family or machine.name.startswith(f"{family}."))
            and (not size or machine.name.endswith(f".{size}"))
        ]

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
            (wanted, model) for word in words for wanted, model in self._products.get(word, ()) if wanted <= words
        ]
        fullest = [model for wanted, model in matches if not any(wanted < other for other, _ in matches)]
        return fullest[0] if len({model.label for model in fullest}) == 1 else None

    @cached_property
    def _products(self) -> dict[str, list[tuple[set[str], GpuModel]]]:
        """Each product's words under one of them, so that a look-up costs no more with more models."""
        found: dict[str, list[tuple[set[str], GpuModel]]] = {}
        for model in self.models.values():
            for words in filter(None, (set(product.upper().split()) for product in model.products)):
                found.setdefault(min(words), []).append((words, model))
        return found

    def xpk_device(self, name: str) -> str | None:
        """The machine type of one of xpk's GPU device types."""
        return self.xpk_devices.get(name)

    def cpu_series(self, machine_type: str) -> CpuSeries | None:
        """The series of a machine type that has no GPU built in. A bare `custom-` shape is an N1."""
        if self.cloud.names_cpu_machine(machine_type) and self.machine(machine_type) is None:
            return CpuSeries()
        name, _, size = machine_type.partition("-")
        series = self._cpu_series.get("n1" if name == "custom" else name)
        shape = "custom" if name == "custom" else size.partition("-")[0]
        # Other clouds use the same letters, and a series may gain a shape with GPUs.
        return series if series and (shape in _CPU_SHAPES or shape in series.shapes) else None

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
