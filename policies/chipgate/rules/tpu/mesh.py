from __future__ import annotations

from collections.abc import Iterator
from math import gcd, prod

from msgspec import Struct

from chipgate.analysis.meshes import Axis, MeshCommand, mesh_commands
from chipgate.analysis.tpu import tpu_hardware
from chipgate.analysis.tpu_pods import configures_multislice, names_own_peers, one_pool_per_slice, overrides_bounds
from chipgate.catalog.launchers import Axes
from chipgate.fields.cursor import Value
from chipgate.rules.context import Context
from chipgate.rules.examples.manifests import job, tpu_spec
from chipgate.rules.messages import listed, other_side, softened
from chipgate.rules.rule import Example, Outcomes, Problem, Undecided, rule
from chipgate.subjects.workload import Workload, groups_of


class _Whole(Struct, frozen=True):
    """What a set of axes must multiply to."""

    count: int | None
    text: str
    given_by: Value[object]
    doubt: str | None = None


def _examples() -> tuple[Example, Example]:
    def example(size: int) -> Example:
        command = ["python3", "-m", "MaxText.train", "MaxText/configs/base.yml", f"ici_tensor_parallelism={size}"]
        return Example(job(tpu_spec("tpu-v5p-slice", "2x2x1", command=command)))

    return example(8), example(4)


@rule(
    "tpu-mesh",
    on=Workload,
    accelerator="tpu",
    quiet_after=("tpu-topology-valid", "tpu-topology-divisible", "tpu-chips-per-pod", "tpu-host-count"),
    examples=_examples,
)
def mesh(workload: Workload, context: Context) -> Outcomes:
    """MaxText's ICI axes must multiply to the devices of a slice, and its DCN axes to the slices.

    One axis of each may be -1 and takes what is left: `ici_fsdp_parallelism` and `dcn_data_parallelism`, unless
    they are written. So the product of the written sizes must divide the count, or an assertion stops MaxText. A chip
    is one device, except on tpu7x, where it is two. With one slice MaxText ignores the DCN axes.

    It warns where a config file, a variable or a branch of the script may change the mesh. It passes a command that
    compiles for other hardware, runs under Pathways, or sets `num_slices`, `subslice_shape` or its own axes.

    Source: https://github.com/AI-Hypercomputer/maxtext/blob/main/src/maxtext/utils/max_utils.py
    """
    for container in workload.containers:
        for found in mesh_commands(container, context.catalog):
            tpu = context.derive(tpu_hardware)
            if tpu is None or (workload.pod and not container.accelerators) or overrides_bounds(workload):
                continue
            devices = _Whole(None, "", tpu.shape_text)
            if tpu.generation and tpu.shape and tpu.hosts:
                per_chip = tpu.generation.facts.devices_per_chip
                count = tpu.shape.chips * per_chip
                chips = f" ({tpu.shape.chips} chips x {per_chip})" if per_chip > 1 else ""
                doubt = "its pods name their own peers" if names_own_peers(workload) else None
                devices = _Whole(count, f"the {count} devices{chips} of a {tpu.title} slice", tpu.shape_text, doubt)
            yield from _judged(found, found.mesh.within, devices)
            if slices := _slices(workload, multi_host=tpu.multi_host):
                yield from _judged(found, found.mesh.across, slices)


def _slices(workload: Workload, *, multi_host: bool) -> _Whole | None:
    """None unless its slices may work as one."""
    slices = workload.layout.slices
    if slices.absent or slices.value in (0, 1) or len(groups_of(workload).accelerated) > 1 or not multi_host:
        return None
    joined = one_pool_per_slice(workload) if workload.pod else workload.traits.on_kubernetes
    doubt = None if joined and not configures_multislice(workload) else "its slices may be joined in another way"
    return _Whole(slices.value, f"its {slices.value} slices", slices, doubt)


def _judged(found: MeshCommand, kind: Axes, whole: _Whole) -> Iterator[Problem | Undecided]:
    axes, doubt = found.axes(kind), found.doubt or whole.doubt
    fixed = [axis for axis in axes if (axis.size or 0) > 1]
    automatic = [axis for axis in axes if axis.size == -1]
    unknown = [axis for axis in axes if axis.size is None]
    product, by_default = prod(axis.size or 1 for axis in fixed), kind.automatic not in found.settings
    if len(automatic) > 1:
        message = f"{listed((axis.key for axis in automatic), 'and')} are -1"
        yield softened(_two_automatic(found, automatic, message, "give all but one of them a size"), doubt)
    elif whole.count and whole.count % product:
        yield softened(_uneven(found, fixed, whole), doubt)
    elif automatic and by_default:
        message = f"{automatic[0].key} is -1, and so is {kind.automatic} by default"
        problem = _two_automatic(found, automatic, message, f"set {kind.automatic}=1")
        yield softened(problem, doubt or "its config file may set that")
    elif unknown or (fixed and whole.count is None):
        what = unknown[0].key if unknown else "the size of the mesh"
        yield Undecided(f"{what} is not known", (unknown or fixed)[0].word.at)
    elif whole.count and product != whole.count and found.plain and not (automatic or by_default):
        word = found.settings[kind.automatic]
        yield Problem(
            f"{found.mesh.title}'s axes multiply to {product}, not to {whole.text}, and none is -1",
            word.at,
            help=f"set {kind.automatic} to -1",
            related=other_side(whole.given_by, whole.text, word.at),
            severity="warning",
        )


def _two_automatic(found: MeshCommand, axes: list[Axis], message: str, help: str) -> Problem:
    return Problem(f"{message}, but {found.mesh.title} works out only one axis", axes[-1].word.at, help=help)


def _uneven(found: MeshCommand, fixed: list[Axis], whole: _Whole) -> Problem:
    count, product = whole.count or 1, prod(axis.size or 1 for axis in fixed)
    left, changes = count, []
    for axis in sorted(fixed, key=lambda axis: axis.size or 1):  # the small axes are the deliberate ones
        size = gcd(axis.size or 1, left)
        left //= size
        if size != axis.size:
            changes.append((axis, size))
    arithmetic = " x ".join(f"{axis.key}={axis.size}" for axis in fixed)
    at = changes[0][0].word.at
    return Problem(
        f"{found.mesh.title}'s axes multiply to {product} ({arithmetic}), which does not divide {whole.text}",
        at,
        help=f"make the product divide {count}, as with {listed((f'{a.key}={size}' for a, size in changes), 'and')}",
        label=f"must divide {count}",
        related=other_side(whole.given_by, whole.text, at),
    )
