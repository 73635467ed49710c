"""Words for why a shape does not exist, and which shapes to offer in its place."""

from __future__ import annotations

from functools import lru_cache

from chipgate.analysis.tpu import TpuHardware, host_sizes
from chipgate.catalog.tpu_generation import Flaw, Generation
from chipgate.catalog.tpus import nearest_shapes
from chipgate.rules.messages import counted, listed
from chipgate.values.topology import Topology


def describe_flaw(generation: Generation, shape: Topology, flaw: Flaw) -> str:
    name, cubes = generation.name, generation.facts.cubes
    if flaw == "dimensions":
        return f"{name} topologies have {generation.dimensions} dimensions, but {shape} has {len(shape.dimensions)}"
    if cubes is None:
        return f"{name} has no {shape} topology; it has {listed(generation.listed_shapes)}"
    size = f"{shape} is {counted(shape.chips, 'chip')}"
    beyond = f"beyond {generation.listed_shapes[-1]}, " if generation.listed_shapes else ""
    reasons: dict[Flaw, str] = {
        "odd": f"{name} has no {shape} topology: the dimensions of a multi-host slice are even",
        "too-large": f"{size}, but a whole {name} pod has {cubes.pod_chips}",
        "unsorted": f"{name} has no {shape} topology: the dimensions must ascend",
        "maybe-unsorted": f"{shape} may not exist on {name}: GKE documents only ascending dimensions",
        "step": f"{shape} may not exist on {name}: {beyond}every documented dimension is a multiple of 4",
        "undocumented": f"{size}, which is larger or longer than any documented {name} slice",
    }
    return reasons[flaw]


def offer_shapes(tpu: TpuHardware, wanted: Topology) -> str:
    """Help that names the nearest shapes, if possible ones that suit the machine and the request as they are."""
    alike = [each for each in tpu.candidates if each.dimensions == len(wanted.dimensions)] or tpu.candidates
    per_host = tpu.machine_chips.value or tpu.pod_chips.value
    shapes = _shapes_on(tuple(alike), per_host) or _shapes_on(tuple(alike), None)
    if not shapes:
        return "choose a topology that fills whole hosts"
    return f"use {listed(_with_size(tpu, shape, per_host) for shape in nearest_shapes(wanted, shapes))}"


@lru_cache(maxsize=64)
def _shapes_on(generations: tuple[Generation, ...], per_host: int | None) -> tuple[Topology, ...]:
    """The shapes that can be built of hosts with this many chips; with None, of any."""
    return tuple(
        shape
        for generation in generations
        for shape in generation.shapes()
        if any(per_host in (None, build.chips_per_host) for build in generation.slices(shape))
    )


def _with_size(tpu: TpuHardware, shape: Topology, per_host: int | None) -> str:
    sizes = host_sizes(tpu.candidates, shape)
    hosts = shape.chips // (per_host if per_host and per_host in sizes else sizes[0])
    return f"{shape} ({counted(shape.chips, 'chip')} on {counted(hosts, 'host')})"
