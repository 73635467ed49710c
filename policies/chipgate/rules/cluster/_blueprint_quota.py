"""A blueprint's TPU quota against the pools that it creates."""

from __future__ import annotations

from chipgate.rules._wording import counted
from chipgate.rules.context import Context
from chipgate.rules.rule import Outcomes, Problem
from chipgate.subjects.pool import Pool, TpuQuota


def against_pools(quota: TpuQuota, context: Context) -> Outcomes:
    sizes = [size for pool in quota.pools if (size := _size(pool, context))]
    chips = quota.chips.value
    if chips is None or len(sizes) < len(quota.pools):
        return
    each = [slices * nodes * per_node for slices, nodes, per_node in sizes]
    # A quota may be for one of several pools, and node counts are per zone.
    over_zones = sum(chips * (pool.size.zones or 1) for chips, pool in zip(each, quota.pools, strict=True))
    if chips in (*each, sum(each), over_zones):
        return
    terms = (
        f"{counted(slices, 'slice')} x {counted(nodes, 'node')} x {counted(per_node, 'chip')}"
        for slices, nodes, per_node in sizes
    )
    effect = "some chips can never be used" if chips < sum(each) else "Kueue admits jobs that then stay Pending"
    yield Problem(
        f"the TPU quota is {chips}, but the blueprint creates {' + '.join(terms)} = {sum(each)}, so {effect}",
        quota.chips.at,
        help=f"set tpu_quota to {sum(each)}",
        severity="warning",
    )


def _size(pool: Pool, context: Context) -> tuple[int, int, int] | None:
    """Slices, nodes in each and chips in each node."""
    machine = context.catalog.tpus.machine(pool.hardware.machine_type.value or "")
    nodes = (pool.size.max_nodes if pool.size.autoscaled else pool.size.nodes).value
    return (pool.slices.value, nodes, machine.chips) if machine and nodes and pool.slices.value else None
