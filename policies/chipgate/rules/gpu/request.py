from __future__ import annotations

from collections.abc import Iterator

from chipgate.analysis.gpu import GpuHardware, cloud_of, counts_of, gpu_device, gpu_hardware, gpu_requests, machines_for
from chipgate.catalog.clouds import Cloud
from chipgate.catalog.devices import Device
from chipgate.catalog.gpus import GpuModel, GpuTable
from chipgate.errors import nearest
from chipgate.fields.cursor import Value
from chipgate.rules.context import Context
from chipgate.rules.examples.manifests import gpu_spec, pod
from chipgate.rules.fitting import fit_on, nodes_to_compare, provisioner_of
from chipgate.rules.gpu_places import chosen_here, gpu_place
from chipgate.rules.messages import counted, listed, other_side, softened
from chipgate.rules.requests import request_problem, unseen_limit
from chipgate.rules.rule import Example, Outcomes, Problem, Undecided, rule
from chipgate.subjects.hardware import Hardware
from chipgate.subjects.pool import Pool
from chipgate.subjects.workload import Workload
from chipgate.values.quantity import Quantity, format_quantity

_MOST_ANYWHERE = 16


def _examples() -> tuple[Example, Example]:
    def example(gpus: int) -> Example:
        return Example(pod(gpu_spec("nvidia-tesla-t4", gpus, image="registry.example.com/renderer:1.0")))

    return example(8), example(4)


@rule("gpu-request", on=(Workload, Pool), accelerator="gpu", on_fragments=True, examples=_examples)
def request(subject: Workload | Pool, context: Context) -> Outcomes:
    """A GPU request must be one that a node can grant.

    Kubernetes takes only whole GPUs, needs a limit, and needs the request, if written, to equal it. A pod runs on one
    node, so it cannot have more GPUs than the largest machine with that model: 4 for the T4, 16 for the A100 40GB and 8
    for most others. Any count up to that passes, 3 and 5 too. A pod that names no known hardware may run anywhere, so
    more than 16 is only listed as unchecked. A dstack or SkyPilot task may have 16 on any cloud: `A100:80` is a count
    that was meant as `A100:80GB`. A machine type that the catalog lacks may have any number.

    Off GKE, a node may offer many shares or partitions of each GPU by a setting that no pod shows, so too high a count
    is a warning. It is an error where sharing is ruled out: by the pod's own `nvidia.com/gpu.replicas` or
    `gpu.sharing-strategy` selector, by `shares_unseen: false` for that cloud in the policy's `catalog`, and for Neuron
    devices, which cannot be shared. It passes where the pod selects shared nodes. Where the cluster's nodes are known,
    `cluster-fit` decides by what they offer.

    A MIG size must be one of that GPU's; in a `nvidia.com/mig-*` resource, a doubtful size is a warning, and so is
    NVIDIA's spelling with `+`, on which Google's sources disagree. Under time-sharing a container gets exactly one GPU,
    and under MPS more only on a node with a single GPU. A GPU is shared by 2 to 48 clients. A fractional G4 cannot be
    partitioned or shared.

    `chipgate fix` and the mutating webhook add a missing limit.

    Sources: https://kubernetes.io/docs/tasks/manage-gpus/scheduling-gpus/ and
    https://docs.cloud.google.com/kubernetes-engine/docs/how-to/gpus-multi
    """
    gpu = context.derive(gpu_hardware)
    hardware = subject.hardware
    if hardware.partition.given or hardware.sharing.given or hardware.clients_per_gpu.given:
        yield from _division_problems(subject, gpu, context)
    if isinstance(subject, Workload):
        malformed = [
            problem for asked in gpu_requests(subject) if (problem := request_problem(asked, asked.device.noun))
        ]
        if gpu.model and not gpu.named_by.supplied:
            yield from _mig_resources(subject, gpu, gpu.model, context.derive(machines_for))
        yield from malformed or _shared_requests(subject, gpu) or _capacity(subject, gpu, context)
        yield from filter(None, map(unseen_limit, gpu_requests(subject)))


def _capacity(workload: Workload, gpu: GpuHardware, context: Context) -> Outcomes:
    asked, model, hardware = workload.gpus, gpu.model, workload.hardware
    if not asked.given:
        return
    device, cloud = context.derive(gpu_device), context.derive(cloud_of)
    # Another vendor's device is for `gpu-machine-fit` to report.
    if (model and model.device != device.name) or _selects_divided(hardware, device):
        return
    if hardware.plugin_devices.value:
        yield from _beyond_labelled(workload, hardware.plugin_devices, hardware.plugin_replicas.value, context)
    elif model is None or gpu.named_by.supplied:
        if cloud.shares_unseen and workload.pod and _physical_gpus(workload, gpu):
            yield from _beyond_labelled(workload, hardware.gpus_per_machine, None, context)
        elif (asked.value or 0) > _MOST_ANYWHERE and model is None and not nodes_to_compare(workload, context):
            reason = (
                f"it asks for more than {_MOST_ANYWHERE} {device.noun}s on one machine, and names no known hardware"
            )
            yield Undecided(reason, asked.at, "--cluster" if workload.pod else None)
    elif not gpu.on_cloud:
        yield from _beyond_any_machine(workload, model, device, context)
    elif asked.value is None:
        yield Undecided("the number of GPUs is not known", asked.at)
    else:
        yield from _beyond_machine(workload, asked.value, gpu, model, context)


def _beyond_machine(
    workload: Workload, asked: Quantity, gpu: GpuHardware, model: GpuModel, context: Context
) -> Outcomes:
    hardware, cloud, exact = workload.hardware, context.derive(cloud_of), _physical_gpus(workload, gpu)
    counts = [machine.gpus for machine in gpu.candidates] or counts_of(model, context.derive(machines_for))
    physical, replicas = exact or max(counts, default=None), hardware.plugin_replicas.value
    if physical is None or asked <= (most := physical * _shares_of_one(workload, model, cloud) * (replicas or 1)):
        return
    at, device = workload.gpus.at, context.derive(gpu_device)
    if exact is None and gpu.on_unknown_machine:
        lacking = hardware.machine_type.value or "the machine that it selects"
        yield Undecided(f"the catalog lacks {lacking}, so its number of GPUs is not known", at)
        return
    bound: Value[object]
    if gpu.machine:
        holder, bound = gpu.machine.name, gpu.named_by
    elif exact is None:
        holder, bound = f"the largest {gpu.named_by.value if gpu.candidates else model.title} machine", gpu.named_by
    else:
        holder, bound = "the selected node", hardware.gpus_per_machine
    doubt = None
    if device.shareable and _could_be_shared(workload, cloud):
        may_partition = device.partitioned or (cloud.shares_unseen and model.mig != {})
        ways = [way for way, may in (("shared", not replicas), ("partitioned", may_partition)) if may]
        doubt = f"it fits only if the node's {device.noun}s are {listed(ways)}" if ways else None
    if gpu.machines:
        doubt = doubt or gpu.doubt
    shares = f", which give {most} shares" if most > physical else ""
    problem = Problem(
        f"{format_quantity(asked)} {device.noun}s are asked for, but {holder} has {physical}{shares}",
        at,
        help=f"ask for at most {most}, {_otherwise(workload, model, context)}",
        label=f"at most {most} fit on one machine",
        related=other_side(bound, f"has {counted(physical, device.noun)}", at),
    )
    yield from _unless_shared(problem, doubt, workload, context)


def _beyond_labelled(workload: Workload, count: Value[int], replicas: int | None, context: Context) -> Outcomes:
    asked, device, has = workload.gpus, context.derive(gpu_device), count.value or 0
    if asked.value is None or asked.value <= (most := has * (replicas or 1)):
        return
    shares = f", which give {most} shares" if most > has else ""
    problem = Problem(
        f"{format_quantity(asked.value)} {device.noun}s are asked for, but the selected node has {has}{shares}",
        asked.at,
        help=f"ask for at most {most}, or select nodes with more",
        label=f"at most {most} fit on one machine",
        related=other_side(count, f"has {counted(has, device.noun)}", asked.at),
    )
    doubt = f"it fits only if the node's {device.noun}s are shared" if device.shareable and not replicas else None
    yield from _unless_shared(problem, doubt, workload, context)


def _beyond_any_machine(workload: Workload, model: GpuModel, device: Device, context: Context) -> Outcomes:
    asked = workload.gpus.value or 0
    if asked <= _MOST_ANYWHERE * (workload.hardware.plugin_replicas.value or 1):
        return
    message = f"{asked} x {model.chip} are asked for on one machine, and none has more than {_MOST_ANYWHERE}"
    if workload.pod is None:
        advice = f"the count is for each node; if {asked} is the memory, write {asked}GB"
        yield Problem(message, workload.gpus.at, help=advice)
    elif not device.partitioned:
        problem = Problem(message, workload.gpus.at, help="the count is for each pod; spread the work over several")
        yield from _unless_shared(problem, f"it fits only if the node's {device.noun}s are shared", workload, context)


def _unless_shared(problem: Problem, doubt: str | None, workload: Workload, context: Context) -> Outcomes:
    """The cluster's nodes settle a doubt about sharing. If none of them holds the pod, `cluster-fit` says so."""
    if doubt is None:
        return [problem]
    if not workload.pools and (nodes := nodes_to_compare(workload, context)):
        fit = fit_on(workload, nodes, context)
        provisioner = provisioner_of(workload, nodes, context)
        if fit.is_sure or not (fit.is_possible or provisioner):
            return []
    return [softened(problem, doubt)]


def _otherwise(workload: Workload, model: GpuModel, context: Context) -> str:
    gpus = context.derive(machines_for)
    larger = next((each for each in gpus.machines_with(model.label) if each.gpus >= (workload.gpus.value or 0)), None)
    if larger is not None:
        name = gpus.spelled_like(larger, workload.hardware.machine_type.value or "")
        return f"or use {name}, which has {larger.gpus}"
    return f"and spread the work over several {'pods' if workload.pod else 'nodes'}"


def _division_problems(subject: Workload | Pool, gpu: GpuHardware, context: Context) -> Iterator[Problem]:
    hardware, cloud = subject.hardware, context.derive(cloud_of)
    if gpu.machine and gpu.machine.fraction:
        for setting in (hardware.partition, hardware.sharing):
            if setting.value:
                at = gpu_place(setting, subject)
                yield Problem(
                    f"{gpu.machine.name} has a slice of a GPU, which cannot be divided again by {setting.value}",
                    at,
                    help="leave this out, or use a machine type with whole GPUs",
                    label="needs a whole GPU",
                    related=other_side(gpu.named_by, f"{gpu.machine.fraction} of a GPU", at),
                )
        return
    if gpu.model and gpu.on_cloud and (problem := _partition_problem(subject, gpu, gpu.model, context)):
        yield problem
    if hardware.sharing.value and cloud.sharing_strategies and hardware.sharing.value not in cloud.sharing_strategies:
        yield Problem(
            f"{cloud.kubernetes} has no GPU sharing strategy named {hardware.sharing.value}",
            gpu_place(hardware.sharing, subject),
            help=f"use {listed(cloud.sharing_strategies)}",
            label="not a strategy",
            severity="warning",
        )
    clients = hardware.clients_per_gpu.value
    if clients is None or not hardware.sharing.value or cloud.clients_per_gpu is None:
        return
    fewest, most = cloud.clients_per_gpu
    if not fewest <= clients <= most:
        yield Problem(
            f"a GPU can be shared by {fewest} to {most} clients, not by {clients}",
            gpu_place(hardware.clients_per_gpu, subject),
            help=f"write {min(max(clients, fewest), most)}",
            label="out of range",
        )


def _partition_problem(subject: Workload | Pool, gpu: GpuHardware, model: GpuModel, context: Context) -> Problem | None:
    partition = subject.hardware.partition
    if not partition.value or model.mig is None or partition.value in model.mig or gpu.named_by.supplied:
        return None
    at = gpu_place(partition, subject)
    cloud, vendor = context.derive(cloud_of), context.catalog.devices.named[model.device].vendor
    size, plus, _ = partition.value.partition("+")
    if plus and size in model.mig:
        dotted = partition.value.replace("+", ".")
        return Problem(
            f"{partition.value[:60]} is {vendor}'s spelling of a MIG size, which {cloud.kubernetes} may not take",
            at,
            help=f"write {dotted if dotted in model.mig else size}",
            label=f"{cloud.kubernetes}'s guide has no +",
            severity="warning",
        )
    guess = nearest(partition.value, model.mig)
    sizes = f"use {listed(model.mig)}" + (f"; the nearest is {guess}" if guess else "") if model.mig else None
    instead = f"; share it by {listed(cloud.sharing_strategies)}" if cloud.sharing_strategies else ""
    return Problem(
        f"the {model.title} has no MIG size {partition.value}",
        at,
        help=sizes or f"the {model.title} cannot be partitioned{instead}",
        label="no such size",
        related=chosen_here(gpu, at),
    )


def _mig_resources(workload: Workload, gpu: GpuHardware, model: GpuModel, gpus: GpuTable) -> Iterator[Problem]:
    """A vendor's device plugin has more profiles than a cloud, so only the memory in a profile's name is compared."""
    if model.mig is None or not gpus.offers(model) or (model.mig and not gpu.on_cloud):
        return
    known = [*model.mig, *(size for machine in gpu.candidates for size in gpus.models[machine.gpu].mig or ())]
    for asked in gpu_requests(workload):
        size = asked.resource.removeprefix(asked.device.partition_prefix or "")
        if asked.device.name != model.device:
            continue
        if size == asked.resource or not asked.amount.value or _memory_in(size) in map(_memory_in, known):
            continue
        yield Problem(
            f"the {model.title} has no MIG size {size[:60]}",
            asked.amount.at,
            help=f"use {listed(model.mig)}" if model.mig else f"the {model.title} cannot be partitioned",
            label="no such size",
            related=chosen_here(gpu, asked.amount.at),
            severity="warning" if model.mig else None,
        )


def _memory_in(size: str) -> str:
    """`10` for `1g.10gb.me`."""
    return size.partition("gb")[0].rpartition(".")[2]


def _shared_requests(workload: Workload, gpu: GpuHardware) -> list[Problem]:
    """The device plugin refuses these when the pod starts, after it has been scheduled."""
    sharing = workload.hardware.sharing
    if sharing.supplied:
        return []
    if sharing.value == "time-sharing":
        where = "under time-sharing"
    elif sharing.value == "mps" and (physical := _physical_gpus(workload, gpu) or 1) > 1:
        where = f"under MPS on a node with {physical} GPUs"
    else:
        return []
    return [
        Problem(
            f"a container asks for {amount} {asked.device.noun}s, but {where} it can have only one",
            asked.amount.at,
            help="ask for 1, or select nodes whose GPUs are not shared",
            label="must be 1",
            related=other_side(sharing, "the GPUs are shared", asked.amount.at),
        )
        for asked in gpu_requests(workload)
        if asked.resource == asked.device.resource and (amount := asked.amount.value or 0) > 1
    ]


def _physical_gpus(workload: Workload, gpu: GpuHardware) -> int | None:
    """The GPUs of the node, where the workload itself settles them."""
    if gpu.machine and not gpu.named_by.supplied:
        return gpu.machine.gpus
    count = workload.hardware.gpus_per_machine
    return count.value if not count.supplied and (count.value or 0) > 0 else None


def _shares_of_one(workload: Workload, model: GpuModel, cloud: Cloud) -> int:
    """How many units of its resource one physical GPU gives at most."""
    hardware, sizes = workload.hardware, model.mig or {}
    partitions = sizes.get(hardware.partition.value or "", max(sizes.values(), default=1))
    most_clients = cloud.clients_per_gpu[1] if cloud.clients_per_gpu else 1
    clients = max(hardware.clients_per_gpu.value or most_clients, 1)
    shared = hardware.sharing.given or hardware.clients_per_gpu.given
    return (partitions if hardware.partition.given else 1) * (clients if shared else 1)


def _selects_divided(hardware: Hardware, device: Device) -> bool:
    """Whether the vendor's labels ask for nodes that share or partition their devices, without saying how far."""
    replicas, product = hardware.plugin_replicas, hardware.gpu_product.value or ""
    return replicas.value is None and (replicas.given or any(mark in product for mark in device.divided_marks))


def _could_be_shared(workload: Workload, cloud: Cloud) -> bool:
    """Containers that each take one GPU also fit a node that shares its GPUs, and a pod need not select that."""
    if cloud.shares_unseen and workload.pod:
        return True
    amounts = [asked.amount.value for asked in gpu_requests(workload)]
    return bool(amounts) and not workload.hardware.sharing.given and all(amount in (0, 1) for amount in amounts)
