from __future__ import annotations

from chipgate.rules.cluster.fit import ALREADY_WRONG
from chipgate.rules.context import Context
from chipgate.rules.rule import Example, Option, Outcomes, rule
from chipgate.subjects.pool import TpuQuota
from chipgate.subjects.workload import Workload

_ID = "cluster-queue"


def _examples() -> tuple[Example, Example]:
    from chipgate.rules._examples import job, tpu_spec
    from chipgate.rules.cluster._examples import tpu_queue

    text = job(tpu_spec("tpu-v6e-slice", "4x4"), 4, labels={"kueue.x-k8s.io/queue-name": "training"})
    return Example(text, cluster=tpu_queue("training", 8)), Example(text, cluster=tpu_queue("training", 16))


@rule(
    _ID,
    on=(Workload, TpuQuota),
    options={"excluded_resources": Option((), tuple[str, ...])},
    quiet_after=ALREADY_WRONG,
    examples=_examples,
)
def queue(subject: Workload | TpuQuota, context: Context) -> Outcomes:
    """The job's Kueue queue must cover what it requests, with a quota that is large enough.

    Kueue never admits a job that requests a resource for which its ClusterQueue has no quota, whose selectors rule out
    every flavor, or that needs more than one flavor's whole quota. The job then stays suspended, with no pods. Quota
    that others are using today does not count against it. In a cohort the job may borrow, so there it is a warning,
    and only where the members in sight do not have enough either. Queues come from the inputs or from the cluster.

    Kueue's own configuration can exclude resources from quota. List the same prefixes in the option
    `excluded_resources`. An uncovered resource other than CPU, memory, TPUs and GPUs is only a warning, because sites
    often exclude those. A queue that is out of sight is not held against the job, except that it is a warning where
    the files given to `--cluster` list other LocalQueues.

    In a Cluster Toolkit blueprint, a `tpu_quota` that differs from slices x nodes x chips is a warning: less leaves
    chips idle, and more admits jobs that then stay Pending.

    Source: https://kueue.sigs.k8s.io/docs/concepts/cluster_queue/
    """
    if isinstance(subject, TpuQuota):
        from chipgate.rules.cluster._blueprint_quota import against_pools

        return against_pools(subject, context)
    cluster, named = context.cluster, subject.queue
    if named is None or not (cluster.objects or cluster.nodes or cluster.unavailable or context.link(named.key)):
        return ()
    from chipgate.rules.cluster._admitting import against_queue

    return against_queue(subject, named, tuple(context.option(_ID, "excluded_resources")), context)
