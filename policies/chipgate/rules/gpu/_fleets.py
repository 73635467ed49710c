"""A dstack run against fleets that name a GPU by product, on whatever cloud."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from chipgate.rules._wording import listed
from chipgate.rules.rule import Problem
from chipgate.subjects.hardware import Hardware
from chipgate.subjects.pool import Pool
from chipgate.subjects.workload import Workload

if TYPE_CHECKING:
    from chipgate.catalog.gpus import GpuModel, GpuTable
    from chipgate.rules.context import Context


def fleet_problems(run: Workload, context: Context) -> Iterator[Problem]:
    """Fleets of Google's machines are left to `cluster-fit`, which knows much more about those."""
    gpus = context.catalog.gpus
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
    """Empty unless all of the run's fleets are in sight."""
    links = [context.link(reference.key) for reference in run.pools]
    fleets = [link.subject for link in links if link and not link.distant and isinstance(link.subject, Pool)]
    if len(fleets) < len(links):
        return []
    return [offer for fleet in fleets for offer in fleet.choices]


def _product(hardware: Hardware, gpus: GpuTable) -> GpuModel | None:
    product = hardware.gpu_product
    return gpus.by_product(product.value) if product.value and product.state != "linked" else None
