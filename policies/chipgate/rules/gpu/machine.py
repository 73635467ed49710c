from __future__ import annotations

from collections.abc import Iterator

from chipgate.analysis.gpu import counts_of, gpu_hardware, label_meant, machines_for
from chipgate.catalog.devices import Device
from chipgate.catalog.gpus import CpuSeries, GpuMachine, GpuModel, GpuTable
from chipgate.errors import nearest
from chipgate.fields.cursor import Value
from chipgate.fields.fixes import Edit, Fix
from chipgate.rules.context import Context
from chipgate.rules.examples.manifests import gpu_spec, pod
from chipgate.rules.gpu_places import gpu_place
from chipgate.rules.messages import counted, listed, other_side, softened, spoiled_name
from chipgate.rules.rule import Example, Outcomes, Problem, rule
from chipgate.subjects.hardware import Hardware
from chipgate.subjects.links import nearby
from chipgate.subjects.pool import Pool
from chipgate.subjects.workload import Workload


def _examples() -> tuple[Example, Example]:
    def example(machine_type: str) -> Example:
        return Example(pod(gpu_spec("nvidia-tesla-a100", selector={"node.kubernetes.io/instance-type": machine_type})))

    return example("n1-highmem-8"), example("a2-highgpu-1g")


@rule("gpu-machine", on=(Workload, Pool), accelerator="gpu", on_fragments=True, examples=_examples)
def machine(subject: Workload | Pool, context: Context) -> Outcomes:
    """The machine type must be able to have the GPU model, the GPU count, the disks and the maintenance policy.

    A2, A3, A4, A4X, G2 and G4 machines come with one model and a fixed count, which the size does not always suggest:
    `g2-standard-24` has two L4 and `g2-standard-32` one. The T4, P4, P100 and V100 attach only to N1, in certain counts
    and up to a number of vCPUs for each. Other series take no GPU, nor do TPU hosts. A3 refuses `pd-standard`
    disks, as does G2 outside GKE, and A3 Ultra, A4, A4X and G4 take only Hyperdisk. For a data disk that is a warning,
    since Google's sources disagree. No VM with a GPU can live-migrate. A dstack run that names its fleets must ask for
    a GPU that one of them has.

    On AWS and Azure every machine has a fixed model and count. The family, GPU name and count that a pod selects by
    Karpenter's or EKS Auto Mode's labels must be those of one machine: `g5` has the `a10g`, and `g6` the `l4`.

    Leaving out the GPU of a machine that has one built in passes, and so does asking for some of a node's GPUs. A GPU
    or machine type that the catalog lacks is a warning; the policy file's `catalog` can add it.

    Source: https://docs.cloud.google.com/compute/docs/accelerator-optimized-machines
    """
    hardware = subject.hardware
    # A count of 0 is how a Terraform module switches an accelerator block off.
    label = None if hardware.gpus_per_machine.value == 0 else _own(hardware.gpu)
    machine_type = _own(hardware.machine_type)
    gpus = context.derive(machines_for)
    models = gpus.models_named(label) if label else []
    built_in = gpus.machine(machine_type) if machine_type else None
    model = next((each for each in models if built_in and each.label == built_in.gpu), models[0] if models else None)
    if hardware.names_tpu or (machine_type and context.catalog.tpus.machine(machine_type)):
        yield from _on_tpu_hosts(subject, model, context.catalog.devices.tpu)
        return
    if isinstance(subject, Workload) and subject.traits.picks_among_pools:
        yield from _fleet_problems(subject, context)
    if gpus.cloud.provisioner_labels and (contradiction := _contradiction(subject, built_in, gpus)):
        gpu = context.derive(gpu_hardware)
        yield softened(contradiction, gpu.doubt if gpu.machines else None)
        return
    if label is None and machine_type is None:
        return
    if machine_type and (
        spoiled := spoiled_name(machine_type, gpu_place(hardware.machine_type, subject), gpus.machine)
    ):
        yield spoiled
    elif label and model is None:
        yield spoiled_name(label, gpu_place(hardware.gpu, subject), gpus.model) or _unknown_gpu(subject, label, gpus)
    elif (built_in or len(models) < 2) and (problem := _pairing(subject, model, built_in, gpus)):
        yield problem if problem.severity else softened(problem, context.derive(gpu_hardware).doubt)
    if isinstance(subject, Pool) and (model or built_in):
        yield from _vm_setting_problems(subject, built_in)


def _own(value: Value[str]) -> str | None:
    """What a node pool supplies exists, and whether the workload fits it is for `cluster-fit` to say."""
    return None if value.supplied else value.value


def _contradiction(subject: Workload | Pool, built_in: GpuMachine | None, gpus: GpuTable) -> Problem | None:
    """Among a provisioner's labels. Each of them has to be one that the catalog knows."""
    hardware = subject.hardware
    family, label, count = _own(hardware.machine_family), _own(hardware.gpu), _count(subject)
    in_family = gpus.matching(family, None, None, None) if family else []
    if built_in and in_family and built_in not in in_family:
        at = gpu_place(hardware.machine_family, subject)
        return Problem(
            f"{built_in.name} is not of the family {family}",
            at,
            help="select the machine type or the family, not both",
            label="another family",
            related=other_side(hardware.machine_type, "the machine type is chosen here", at),
        )
    with_gpu = gpus.matching(None, None, label, None) if label else []
    if hardware.machine_type.given or (family and not in_family) or (label and not with_gpu) or not (family or label):
        return None
    machines = gpus.matching(family, None, label, None)
    if not machines:
        at, has = gpu_place(hardware.machine_family, subject), gpus.label_of(gpus.models[in_family[0].gpu])
        families = dict.fromkeys(machine.name.partition(".")[0] for machine in with_gpu)
        return Problem(
            f"the family {family} comes with {has}, but {label} is asked for",
            at,
            help=f"use {listed(families)}",
            label=f"comes with {has}",
            related=other_side(hardware.gpu, "the GPU is asked for here", at),
        )
    machines = gpus.matching(family, hardware.machine_size.value, label, None)
    counts = sorted({machine.gpus for machine in machines})
    if count is None or count in counts or not counts:
        return None
    named = machines[0].name if len(machines) == 1 and hardware.machine_size.value else family or gpus.cloud.title
    return Problem(
        f"no {named} machine has {count} x {gpus.models[machines[0].gpu].chip}",
        gpu_place(hardware.gpus_per_machine, subject),
        help=f"set the count to {listed(counts)}",
        label="no such size",
    )


def _asks_for_gpus(subject: Workload | Pool) -> bool:
    return isinstance(subject, Workload) and (subject.gpus.value or 0) > 0


def _on_tpu_hosts(subject: Workload | Pool, model: GpuModel | None, tpu: Device) -> Iterator[Problem]:
    hardware = subject.hardware
    asks = _asks_for_gpus(subject)
    wanted = subject.gpus if asks and isinstance(subject, Workload) and model is None else hardware.gpu
    host = hardware.tpu if _own(hardware.tpu) else hardware.machine_type
    # A GPU's own machine type beside a stray topology is for the TPU rules to report.
    if (model or asks) and _own(host) and (host is hardware.tpu or not hardware.names_tpu):
        at = gpu_place(wanted, subject)
        yield Problem(
            f"{host.value} is a TPU host and has no GPU, but {model.label if model else 'one'} is asked for",
            at,
            help=f"ask for {tpu.resource} alone, or choose machines with GPUs",
            related=other_side(host, "the TPU is chosen here", at),
        )


def _pairing(
    subject: Workload | Pool, model: GpuModel | None, built_in: GpuMachine | None, gpus: GpuTable
) -> Problem | None:
    machine_type = _own(subject.hardware.machine_type)
    if built_in:
        other = model if model and model.label != built_in.gpu else _other_product(subject, built_in, gpus)
        if other:
            return _cannot_have(subject, other, f"comes with {gpus.label_of(gpus.models[built_in.gpu])}", gpus)
        return _fixed_count(subject, built_in, gpus)
    if machine_type and (series := gpus.cpu_series(machine_type)):
        return _attachment(subject, model, series, gpus)
    # Linode's CPU machines are called g6-standard-4 and the like.
    for_gpus = not isinstance(subject, Workload) or subject.gpus.given
    suspect = model or (for_gpus and gpus.cloud.names_gpu_machine(machine_type or ""))
    if machine_type and suspect and not gpus.exists(machine_type):
        return _unknown_machine(subject, machine_type, gpus)
    return _offered_count(subject, model, gpus) if model else None


def _other_product(subject: Workload | Pool, built_in: GpuMachine, gpus: GpuTable) -> GpuModel | None:
    product = _own(subject.hardware.gpu_product)
    named = gpus.by_product(product) if product else None
    return named if named and gpus.offers(named) and named.chip != gpus.models[built_in.gpu].chip else None


def _attachment(subject: Workload | Pool, model: GpuModel | None, series: CpuSeries, gpus: GpuTable) -> Problem | None:
    if not series.attaches_gpus:
        return _cannot_have(subject, model, "takes no GPU", gpus) if model or _asks_for_gpus(subject) else None
    if model is None:
        return None
    if not model.attach:
        attachable = listed(other.title for other in gpus.models.values() if other.attach and gpus.offers(other))
        return _cannot_have(subject, model, f"takes only a {attachable}", gpus)
    return _offered_count(subject, model, gpus) or _too_many_cpus(subject, model, gpus)


def _cannot_have(subject: Workload | Pool, model: GpuModel | None, reason: str, gpus: GpuTable) -> Problem:
    hardware = subject.hardware
    at = gpu_place(hardware.machine_type, subject)
    named = hardware.gpu if hardware.gpu.given else hardware.gpu_product
    wanted = subject.gpus if isinstance(subject, Workload) and model is None else named
    return Problem(
        f"{hardware.machine_type.value} {reason}, but {gpus.label_of(model) if model else 'one'} is asked for",
        at,
        help=f"use {_machine_for(subject, model, gpus)}" if model else "choose a machine type with GPUs",
        label=reason,
        related=other_side(wanted, "the GPU is asked for here", at),
        # The tool may pick another default once it sees the GPU.
        severity="warning" if hardware.machine_type.defaulted else None,
    )


def _machine_for(subject: Workload | Pool, model: GpuModel, gpus: GpuTable) -> str:
    asked = subject.gpus.value if isinstance(subject, Workload) else None
    count = subject.hardware.gpus_per_machine.value or asked or 1
    whole = [machine for machine in gpus.machines_with(model.label) if machine.fraction is None]
    if not whole:
        if series := gpus.attaching_series:
            return f"an {series.upper()} machine type for the {model.title}, such as {series}-standard-8"
        return f"a machine type with the {model.title}"
    best = next((machine for machine in whole if machine.gpus >= count), whole[-1])
    name = gpus.spelled_like(best, subject.hardware.machine_type.value or "")
    return f"{name}, which has {best.gpus} x {model.title}"


def _count(subject: Workload | Pool) -> int | None:
    count = subject.hardware.gpus_per_machine
    return None if count.supplied else count.value or None


def _fixed_count(subject: Workload | Pool, built_in: GpuMachine, gpus: GpuTable) -> Problem | None:
    count, hardware = _count(subject), subject.hardware
    if count is None or count == built_in.gpus:
        return None
    at = gpu_place(hardware.gpus_per_machine, subject)
    matching = (other.name for other in gpus.machines_with(built_in.gpu) if other.gpus == count and not other.fraction)
    other = next(matching, None)
    return Problem(
        f"{built_in.name} always has {counted(built_in.gpus, 'GPU')}, but the count is {count}",
        at,
        help=f"set the count to {built_in.gpus}" + (f", or use {other}" if other else ""),
        label=f"must be {built_in.gpus}",
        related=other_side(hardware.machine_type, f"has {counted(built_in.gpus, 'GPU')}", at),
    )


def _offered_count(subject: Workload | Pool, model: GpuModel, gpus: GpuTable) -> Problem | None:
    count, offered = _count(subject), counts_of(model, gpus)
    if count is None or count in offered or not offered:
        return None
    at = gpu_place(subject.hardware.gpus_per_machine, subject)
    return Problem(
        f"no machine has {count} x {model.title}",
        at,
        help=f"set the count to {listed(offered)}",
        label="no such size",
        related=other_side(subject.hardware.gpu, f"the {model.title} is chosen here", at),
    )


def _too_many_cpus(subject: Workload | Pool, model: GpuModel, gpus: GpuTable) -> Problem | None:
    count, hardware = _count(subject), subject.hardware
    size = gpus.size_of(hardware.machine_type.value or "")
    if count not in model.attach or size is None or size[0] <= (most := model.attach[count]):
        return None
    at = gpu_place(hardware.machine_type, subject)
    more = next((other for other, cpus in sorted(model.attach.items()) if cpus >= size[0]), None)
    return Problem(
        f"{hardware.machine_type.value} has {size[0]} vCPUs, but {count} x {model.title} allows at most {most}",
        at,
        help=f"choose a machine type with at most {most} vCPUs" + (f", or attach {more} GPUs" if more else ""),
        label=f"{size[0]} vCPUs",
        related=other_side(hardware.gpus_per_machine, f"at most {most} vCPUs", at),
    )


def _unknown_gpu(subject: Workload | Pool, label: str, gpus: GpuTable) -> Problem:
    built_in = gpus.machine(label)
    guess = gpus.label_of(gpus.models[built_in.gpu]) if built_in else label_meant(label, gpus)
    return _unknown(subject, subject.hardware.gpu, "GPU", guess)


def _unknown_machine(subject: Workload | Pool, machine_type: str, gpus: GpuTable) -> Problem:
    whole = (name for name, machine in gpus.machines.items() if machine.fraction is None)
    return _unknown(subject, subject.hardware.machine_type, "GPU machine type", nearest(machine_type, whole))


def _unknown(subject: Workload | Pool, name: Value[str], what: str, guess: str | None) -> Problem:
    new = "add it under `catalog` in the policy file"
    return Problem(
        f"the catalog has no {what} named {name.value}",
        gpu_place(name, subject),
        help=f"did you mean {guess}? If it is new, {new}" if guess else f"if it is new, {new}",
        label="not in the catalog",
        severity="warning",
    )


def _vm_setting_problems(pool: Pool, built_in: GpuMachine | None) -> Iterator[Problem]:
    for disk, boots in pool.disks:
        if built_in and built_in.family.refuses(disk.value, on_kubernetes=pool.traits.on_kubernetes):
            at = gpu_place(disk, pool)
            # Google's pages disagree on which types a machine can attach besides its boot disk.
            yield Problem(
                f"{built_in.name} {'does' if boots else 'may'} not take {disk.value} disks",
                at,
                help=f"use {built_in.family.usual_disk}",
                label="refused by the machine type",
                related=other_side(pool.hardware.machine_type, "the machine type is chosen here", at),
                severity=None if boots else "warning",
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


def _fleet_problems(run: Workload, context: Context) -> Iterator[Problem]:
    """Fleets of the catalog's machines are left to `cluster-fit`, which knows much more about those."""
    gpus = context.derive(machines_for)
    offers = _offers(run, context)
    models = [model for offer in offers if (model := _product(offer, gpus))]
    if not offers or len(models) < len(offers):
        return
    wanted = [_product(own, gpus) for own in run.choices]
    chips = {model.chip for model in wanted if model} if all(wanted) else None
    suitable = [offer for offer, model in zip(offers, models, strict=True) if chips is None or model.chip in chips]
    if chips and not suitable:
        has = listed(dict.fromkeys(model.chip for model in models))
        message = f"the run asks for {listed(sorted(chips))}, but its fleets have only {has}"
        yield Problem(message, run.pools[0].at, help=f"ask for {has}, or name another fleet")
        return
    counts = [count for offer in suitable if (count := offer.gpus_per_machine.value)]
    if len(counts) == len(suitable) and (asked := run.gpus.value or 0) > (most := max(counts)):
        message = f"the run asks for {asked} GPUs, but its fleets' machines have at most {most}"
        yield Problem(message, run.gpus.at, help=f"ask for at most {most}, or name another fleet")


def _offers(run: Workload, context: Context) -> list[Hardware]:
    """Empty unless all of the run's fleets are known."""
    fleets = [nearby(context.link(reference.key), Pool) for reference in run.pools]
    return [offer for fleet in fleets if fleet for offer in fleet.choices] if all(fleets) else []


def _product(hardware: Hardware, gpus: GpuTable) -> GpuModel | None:
    product = hardware.gpu_product
    return gpus.by_product(product.value) if product.value and not product.linked else None
