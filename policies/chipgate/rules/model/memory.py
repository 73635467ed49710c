from __future__ import annotations

from collections.abc import Iterator
from math import ceil

from msgspec import Struct
from msgspec.structs import replace

from chipgate.analysis.devices import devices_of, main_device
from chipgate.analysis.gpu import GpuHardware, counts_of, machines_for
from chipgate.analysis.model_fit import (
    Load,
    devices_in_reach,
    gib,
    gpu_doubt,
    gpu_memory_gib,
    mig_partition,
    served_weights,
    server_gpu,
    smallest_tensor,
    tensor_size,
    token_bytes,
)
from chipgate.analysis.model_servers import Server, servers
from chipgate.analysis.sharding import is_front_end, ray_use, sharding_of
from chipgate.analysis.tpu import tpu_hardware
from chipgate.catalog.gpus import GpuMachine, GpuModel
from chipgate.catalog.models import Model
from chipgate.fields.cursor import Value
from chipgate.rules.context import Context
from chipgate.rules.examples.servers import serving
from chipgate.rules.messages import counted, doubted, other_side
from chipgate.rules.model.messages import older_than, set_elsewhere, unknown_model
from chipgate.rules.rule import Example, Outcomes, Problem, Undecided, rule
from chipgate.subjects.workload import Workload
from chipgate.values.nvidia_versions import CudaVersion
from chipgate.values.quantity import GIB

_USABLE = 0.9  # advice leaves this much to the model, and the rest to activations and the server itself
_LENGTH_STEP = 1024
_MODEST_LENGTH = 8192
_USUAL_SIZES = [1, 2, 4, 8]
_TPU_SIZES = [2**power for power in range(8)]


class _Device(Struct, frozen=True):
    title: str
    gib: float
    named_by: Value[str]
    gpu: GpuHardware | None  # None for a TPU
    partition: bool = False


def _examples() -> tuple[Example, Example]:
    def example(gpus: int) -> Example:
        flags = f"--max-model-len=4096 --tensor-parallel-size={gpus}"
        return serving("nvidia-l4", gpus, f"vllm serve meta-llama/Llama-3.3-70B-Instruct {flags}")

    return example(2), example(8)


@rule(
    "model-memory",
    on=Workload,
    about="servers",
    quiet_after=("gpu-machine", "gpu-request", "gpu-parallelism", "tpu-parallelism", "model-heads"),
    on_fragments=True,
    examples=_examples,
)
def memory(workload: Workload, context: Context) -> Outcomes:
    """A model's weights, and under vLLM one sequence's KV cache, must fit the memory of the server's devices.

    The weights are divided among tensor x pipeline devices, and under vLLM a mixture of experts also among the
    data-parallel ranks. Replicas and spare GPUs add nothing, except that TGI takes all its GPUs unless told. They are
    held against the device's memory times the server's fraction, where that is written or the image's release tells.
    A MIG partition has the memory that its profile names.
    No overhead is counted, so a job that passes may still run out of memory; the advice leaves a tenth free.

    vLLM also stops unless the cache of one sequence of `--max-model-len` fits. Sliding-window and linear layers are
    left out of that. With no length written it takes the model's own, which a tokenizer may lower, so that is a
    warning. So are findings on TPUs, and those where a flag or a variable may change the model or the command.

    Quantizing while loading counts at 8 or 4 bits a weight. Offloading, another method of quantization, a model that
    the catalog lacks and a GPU that is not named leave it unchecked. A size is never read out of a name or a path.

    Sources: https://docs.vllm.ai/en/latest/configuration/conserving_memory.html and
    https://docs.sglang.io/advanced_features/hyperparameter_tuning.html
    """
    for server in context.derive(servers):
        if is_front_end(server) or not _has_devices(server, workload, context):
            continue
        if server.model is None:
            yield unknown_model(server)
            continue
        device = _device(server, workload, context)
        if device is None:
            flag = None if workload.hardware.names_gpu or workload.hardware.names_tpu else "--cluster"
            yield Undecided("the memory of its devices is not known", server.at, flag if workload.pod else None)
            continue
        load = _load(server, server.model, device, workload, context)
        if isinstance(load, Undecided):
            yield load
        elif not load.fits(_fraction(server) * device.gib * GIB):
            yield _too_large(server, load, device, workload, context)


def _has_devices(server: Server, workload: Workload, context: Context) -> bool:
    if workload.pod is None or server.sized_to_fit or server.container.claims:
        return True
    if not workload.devices:  # a controller adds them
        return workload.gpus.given or workload.tpus.given
    own = devices_of(workload, server.container, context.derive(main_device))
    return own.unknown or bool(own.value) or any(asked.amount.value for asked in server.container.accelerators)


def _device(server: Server, workload: Workload, context: Context) -> _Device | None:
    if tpu := context.derive(tpu_hardware) if workload.may_use_tpu else None:
        if not (tpu.generation and (each := tpu.generation.facts.memory_gb)):
            return None
        return _Device(
            f"{tpu.generation.name} device", each / tpu.generation.facts.devices_per_chip, tpu.named_by, None
        )
    gpu = server_gpu(server, workload, context.catalog)
    if part := mig_partition(server, workload):
        return _Device(f"{part.profile} partition", part.gib, part.named_by, gpu, partition=True)
    has = gpu_memory_gib(gpu, workload.hardware, context.derive(machines_for)) if gpu.model else None
    if not (gpu.model and has):
        return None
    share = f"{gpu.machine.fraction} " if gpu.machine and gpu.machine.fraction else ""
    return _Device(share + (gpu.model.title if has <= gpu.model.memory_gb else gpu.model.chip), has, gpu.named_by, gpu)


def _load(server: Server, model: Model, device: _Device, workload: Workload, context: Context) -> Load | Undecided:
    if server.has("offload"):
        return Undecided("some of the weights may be kept off the device", server.text("offload").at)
    weights = served_weights(server, model)
    if weights is None or (device.gpu is None and server.has("changes_model")):
        return Undecided(f"the size of {model.id}, as it is served here, is not known", server.text("model").at)
    tensor, pipeline = tensor_size(server, workload, context.catalog).value, server.size("pipeline")
    if server.open_ended and "tensor" not in server.settings:
        tensor = devices_in_reach(server, workload, context.catalog) if device.gpu and not ray_use(server) else None
    prefill, decode = server.size("prefill_context"), server.size("decode_context")
    spreads_experts = model.experts and server.entry.spreads_experts
    copies = server.size("data") if spreads_experts else 1
    if not (tensor and pipeline and prefill and decode and copies):
        reason = "its devices are counted only when it runs" if server.sized_to_fit else "a parallel size is not known"
        return Undecided(reason, server.text("tensor").at)
    load = Load(model=model, weights=weights, tensor=tensor, pipeline=pipeline, context_shards=prefill * decode)
    load = replace(load, expert_copies=copies * prefill) if spreads_experts else load
    return _with_cache(load, server) if device.gpu and server.entry.holds_one_sequence else load


def _with_cache(load: Load, server: Server) -> Load:
    if server.has("cache_size") or server.has("changes_model") or server.open_ended:
        return load
    written, positions = server.length, load.model.positions
    length = (positions if written.absent else written.value) or 0
    if positions and not server.has("longer"):  # what is beyond that is the business of model-length
        length = min(length, positions)
    cache = server.text("cache_dtype")
    each = token_bytes(load.model, "auto" if cache.absent else cache.value or "")
    return replace(load, token_bytes=each, length=length if each else 0)


def _fraction(server: Server) -> float:
    if server.has("cache_size"):
        return 1
    if server.fraction.absent and server.release and not server.open_ended:
        return server.release.fraction
    return server.fraction.value or 1


def _too_large(server: Server, load: Load, device: _Device, workload: Workload, context: Context) -> Problem:
    fraction, model = _fraction(server), load.model
    budget = fraction * device.gib * GIB
    weights_alone = load.weights_each > budget
    needs = f"{gib(load.weights_each)} GiB of weights"
    if load.shards > 1:
        needs += f" ({gib(load.weights)} / {load.shards})"
    if not weights_alone:
        needs += f" and {gib(load.cache_each)} GiB of KV cache for {load.length} tokens"
    has = f"which has {device.gib:g} GiB"
    if fraction < 1:
        has = f"of which {server.title} may use {gib(budget)} GiB ({fraction:g} x {device.gib:g})"
    doubt = server.model_doubt or _doubt(server, device, workload)
    if not weights_alone and server.length.absent:
        doubt = doubt or f"with no {server.entry.flag('length')} it takes the model's longest context"
    at = server.text("model" if weights_alone or server.length.absent else "length").at
    total = load.weights_each + (0 if weights_alone else load.cache_each)
    return Problem(
        doubted(f"{model.id} needs {needs} on {'each' if load.shards > 1 else 'one'} {device.title}, {has}", doubt),
        at,
        help="; or ".join(_ways_out(server, load, device, workload, context)) or "serve a smaller or a quantized model",
        label=f"needs at least {gib(total)} GiB",
        related=(
            *set_elsewhere(server, at, "model", "tensor", "fraction"),
            *other_side(device.named_by, f"{device.gib:g} GiB each", at),
        ),
        severity="warning" if doubt else None,
    )


def _doubt(server: Server, device: _Device, workload: Workload) -> str | None:
    if device.gpu is None:
        return "its TPU back end may keep them another way"
    if doubt := gpu_doubt(server, device.gpu):
        return doubt
    if ray_use(server) == "remote":
        return "it joins a Ray cluster, whose GPUs may be others"
    if device.gpu.machines and device.gpu.doubt:
        return device.gpu.doubt
    if server.entry.takes_all_devices and "tensor" not in server.settings and workload.pod:
        shown = workload.gpu_device and workload.gpu_device.visible_variable in server.container.env
        return "it may see more GPUs than it asked for" if shown or server.container.privileged else None
    return None


def _ways_out(server: Server, load: Load, device: _Device, workload: Workload, context: Context) -> Iterator[str]:
    """The cheapest first. Each is enough by itself."""
    entry, whole = server.entry, device.gib * GIB
    usable = min(_fraction(server), _USABLE)
    if usable < _USABLE and load.fits(_USABLE * whole):
        yield f"write {entry.flag('fraction')}={_USABLE}"
    if longest := load.longest(usable * whole) // _LENGTH_STEP * _LENGTH_STEP:
        yield f"write {entry.flag('length')}={longest}"
    ways = list(_on_more_memory(server, load, device, usable, workload, context))
    if not ways and not longest and load.length > _MODEST_LENGTH:
        shorter = _on_more_memory(server, replace(load, length=_MODEST_LENGTH), device, usable, workload, context)
        ways = [f"{way} and {entry.flag('length')}={_MODEST_LENGTH}" for way in shorter]
    yield from ways


def _on_more_memory(
    server: Server, load: Load, device: _Device, usable: float, workload: Workload, context: Context
) -> Iterator[str]:
    entry, gpu = server.entry, device.gpu
    if device.partition:
        least = ceil((load.weights_each + load.cache_each) / usable / GIB)
        yield f"use a partition or a whole GPU with at least {least} GiB"
        return
    # The devices that the server takes for each step of its tensor-parallel size.
    step = max(1, sharding_of(server).devices // (server.count("tensor").value or 1))
    if gpu is None or gpu.model is None:
        if more := smallest_tensor(load, usable * device.gib * GIB, _TPU_SIZES, entry.kv_heads):
            yield f"use {counted(more.tensor * step, device.title)} with {entry.flag('tensor')}={more.tensor}"
        return
    gpus = context.derive(machines_for)
    on_cloud = (gpu.on_cloud or workload.hardware.cloud is not None) and not gpus.cloud.any_model
    most = max(counts_of(gpu.model, gpus) if on_cloud else (), default=_USUAL_SIZES[-1])
    nodes = server.size("nodes") or 1
    per_node = 1 if workload.layout.gang and (workload.layout.pods.value or 1) > 1 else step  # a group adds nodes
    sizes = [size for size in (*_USUAL_SIZES, 16) if size * per_node <= most and size * step % nodes == 0]
    divided = workload.hardware.partition.given or (gpu.machine and gpu.machine.fraction)
    more = None if divided else smallest_tensor(load, usable * device.gib * GIB, sizes, entry.kv_heads)
    offered = [each for each in gpus.machines.values() if each.fraction is None and each.confirmed] if on_cloud else []
    if more:
        alike = [each for each in offered if each.gpu == gpu.model.label and each.gpu_memory_gb >= device.gib]
        host = min((each for each in alike if each.gpus >= more.tensor * per_node), key=_size, default=None)
        yield _advice(server, more, step, device.title, host)
    for machine in sorted(offered, key=_size):
        other = gpus.models[machine.gpu]
        larger = machine.gpu_memory_gb > device.gib and machine.name == machine.plain_name
        if larger and _can_replace(other, gpu.model, machine, server, context):
            sizes = [size for size in _USUAL_SIZES if size * per_node <= machine.gpus and size * step % nodes == 0]
            if fitting := smallest_tensor(load, usable * machine.gpu_memory_gb * GIB, sizes, entry.kv_heads):
                yield _advice(server, fitting, step, other.title, machine)
                return


def _size(machine: GpuMachine) -> tuple[int, int]:
    return machine.gpus * machine.gpu_memory_gb, machine.cpus


def _can_replace(other: GpuModel, gpu: GpuModel, machine: GpuMachine, server: Server, context: Context) -> bool:
    """Whether the same image and flags work on it. Those that come by the rack are no next step."""
    if other.device != gpu.device or other.capability is None or other.multi_node_nvlink:
        return False
    cuda = context.catalog.cuda.of_image(server.container.image.value or "")
    too_new = cuda and other.first_cuda and cuda.version.below(CudaVersion.of(other.first_cuda))
    return not (too_new or older_than(other, "8.0") or machine.architecture == "arm64")


def _advice(server: Server, load: Load, step: int, title: str, machine: GpuMachine | None) -> str:
    host = f" ({machine.name})" if machine else ""
    return f"use {load.tensor * step} x {title}{host} with {server.entry.flag('tensor')}={load.tensor}"
