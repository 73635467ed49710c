from __future__ import annotations

from chipgate.analysis.launchable import allowed_by, candidates, may_be_others
from chipgate.rules.context import Context
from chipgate.rules.examples.karpenter import having, node_pool
from chipgate.rules.rule import Example, Outcomes, Problem, rule
from chipgate.subjects.provisioner import ANY_OVERLAY, Provisioner
from chipgate.values.quantity import amount_of


def _examples() -> tuple[Example, Example]:
    return (
        Example(node_pool(having("family", "p4d"), limits={"nvidia.com/gpu": 4})),
        Example(node_pool(having("family", "p4d"), limits={"nvidia.com/gpu": 16})),
    )


@rule("cluster-pool-limits", on=Provisioner, quiet_after=("cluster-pool-schema",), examples=_examples)
def pool_limits(pool: Provisioner, context: Context) -> Outcomes:
    """The limits of a Karpenter NodePool must leave room for one of its machines.

    Karpenter compares a machine's whole capacity with the limits, not what a pod asks for. With a limit of 4 GPUs and
    only machines of 8, it launches nothing, even for a pod that needs one.

    A limit of 0 is the usual way to pause a pool, and passes. Where a machine that the catalog lacks might fit, it is
    a warning.

    Source: https://karpenter.sh/docs/concepts/nodepools/#speclimits
    """
    limits = {resource: limit.value for resource, limit in pool.limits.items() if limit.value}
    if not limits or pool.unsure or any(each.allowed is None for each in pool.constraints):
        return
    if context.summary(ANY_OVERLAY, bool):  # it can restate any amount but these
        limits = {resource: limit for resource, limit in limits.items() if resource in ("cpu", "memory")}
    allowed = allowed_by(pool.constraints)
    found = candidates(pool.provider, allowed, context.catalog)
    known = [each for each in found if each.machine]
    is_open = len(known) < len(found)
    if not known or not all(each.over(limits) for each in known):
        return
    if is_open and (may_be_others(pool.provider, allowed, context.catalog) or not found[-1].has_accelerators):
        return
    smallest = min(known, key=lambda each: each.capacity["cpu"])
    resource, machine = smallest.over(limits) or "", smallest.machine
    assert machine is not None
    is_sure = not is_open and machine.confirmed
    has = amount_of(resource, smallest.capacity[resource], needed=True)
    which = "only" if len(known) == 1 else "smallest"
    yield Problem(
        f"the pool is limited to {amount_of(resource, limits[resource])}, but its {which} "
        f"{'known machine' if is_open else 'machine'}, {machine.name}, has {has}, so it launches nothing",
        pool.limits[resource].at,
        help=f"allow at least {has}, or a smaller machine",
        severity=None if is_sure else "warning",
    )
