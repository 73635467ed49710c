"""One description of hardware for workloads and pools alike, so that a rule about it is written once."""

from __future__ import annotations

from msgspec import Struct

from chipgate.documents.node import ABSENT, Value
from chipgate.subjects.subject import Feature, Subject


class Hardware(Struct, frozen=True, kw_only=True, gc=False):
    """Values stay as their author wrote them, wrong ones too. What one implies about another is the rules' work."""

    machine_type: Value[str] = ABSENT
    min_cpus: Value[int] = ABSENT  # where a launcher picks the machine by its size
    min_memory_gb: Value[float] = ABSENT

    tpu: Value[str] = ABSENT  # GKE's accelerator label: tpu-v6e-slice
    tpu_type: Value[str] = ABSENT  # a name with a size, as the Cloud TPU API and xpk spell it: v6e-32, tpu7x-4x4x4
    topology: Value[str] = ABSENT  # the pool's shape. Never an NVLink shape such as 1x72
    slice_topology: Value[str] = ABSENT  # the job's own shape, under sub- or super-slicing
    chips_per_machine: Value[int] = ABSENT  # where it is written out, as in a ComputeClass

    gpu: Value[str] = ABSENT  # GKE's label (nvidia-l4); readers translate their tool's names through the catalog
    gpu_product: Value[str] = ABSENT  # free text that names a model, as in the label nvidia.com/gpu.product
    gpus_per_machine: Value[int] = ABSENT  # exactly this many attached; what a pod asks for is Workload.gpus
    gpu_memory_gb: Value[float] = ABSENT  # at least this much on each GPU
    partition: Value[str] = ABSENT  # MIG size
    sharing: Value[str] = ABSENT  # time-sharing or mps
    clients_per_gpu: Value[int] = ABSENT

    driver: Value[str] = ABSENT  # a number: 580.82.07, or only the branch: 580
    driver_choice: Value[str] = ABSENT  # GKE's word, in lower case: default, latest or disabled
    gke_version: Value[str] = ABSENT  # a version, an alias, or a prefix that ends in a dot

    # Only the rest of the run suggests this hardware, so it can warn but not deny.
    distant: bool = False

    @property
    def names_tpu(self) -> bool:
        return self.tpu.given or self.topology.given or self.tpu_type.given or self.slice_topology.given

    @property
    def names_gpu(self) -> bool:
        for value in (
            self.gpu,
            self.gpu_product,
            self.gpus_per_machine,
            self.gpu_memory_gb,
            self.partition,
            self.sharing,
        ):
            if value is not ABSENT and value.given:  # the first test spares every TPU job six calls
                return True
        return False


class Accelerated(Subject, frozen=True, kw_only=True):
    """A workload or a pool. A rule sees one of its alternatives at a time, as `hardware`."""

    hardware: Hardware
    alternatives: tuple[Hardware, ...] = ()  # all of them, `hardware` first, where there is more than one
    features: tuple[Feature, ...] = ()

    @property
    def choices(self) -> tuple[Hardware, ...]:
        return self.alternatives or (self.hardware,)

    @property
    def may_use_tpu(self) -> bool:
        return self.hardware.names_tpu or self.hardware.machine_type.given

    @property
    def may_use_gpu(self) -> bool:
        return self.hardware.names_gpu or self.hardware.machine_type.given
