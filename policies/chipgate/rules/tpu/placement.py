from __future__ import annotations

from chipgate.rules._places import other_side, place
from chipgate.rules._tpu_plan import tpu_plan
from chipgate.rules.context import Context
from chipgate.rules.rule import Example, Outcomes, Problem, Undecided, rule
from chipgate.subjects.pool import Pool


def _examples() -> tuple[Example, Example]:
    create = "gcloud container node-pools create ironwood --cluster=lab --machine-type=tpu7x-standard-4t --num-nodes=2"
    policy = "gcloud compute resource-policies create workload-policy two-hosts --type=HIGH_THROUGHPUT"
    return (
        Example(f"{create} \\\n  --tpu-topology=2x2x2\n", "create.sh"),
        Example(
            f"{policy} \\\n  --accelerator-topology=2x2x2\n{create} \\\n  --placement-policy=two-hosts\n", "create.sh"
        ),
    )


@rule(
    "tpu-placement",
    on=Pool,
    accelerator="tpu",
    quiet_after=("tpu-topology-divisible", "tpu-topology-valid"),
    examples=_examples,
)
def placement(pool: Pool, context: Context) -> Outcomes:
    """A multi-host tpu7x pool takes its shape from a named workload policy, and a single-host pool needs none.

    Older TPUs get their shape from `--tpu-topology` or compact placement. A tpu7x pool made that way ends in an error
    state: it needs a `HIGH_THROUGHPUT` workload policy that carries the topology. Cluster Toolkit's `COMPACT` placement
    with a name is such a policy.

    GKE has refused single-host pools with such a policy, yet Cluster Toolkit attaches one to every pool and works. So
    that is a warning, and not given for blueprints.

    Source: https://docs.cloud.google.com/kubernetes-engine/docs/how-to/tpus
    """
    plan, given = context.derive(tpu_plan), pool.placement
    if plan is None or given is None or plan.generation is None:
        return
    name, carried = given.policy_name, given.policy_topology
    if plan.hosts == 1 and carried.value and not given.tool_default:
        yield Problem(
            f"{plan.title} is a single host, and GKE may refuse such a pool with a policy that carries a topology",
            place(name, pool),
            help="leave the placement policy out",
            related=other_side(carried, "the policy's topology"),
            severity="warning",
        )
    elif plan.multi_host and plan.generation.facts.workload_policy and not name.value:
        if name.unknown:
            if not name.given:
                yield Undecided("the pool's placement policy is not known", place(name, pool))
            return
        yield Problem(
            f"{plan.title} spans {plan.hosts} hosts, so the pool needs a named workload policy",
            place(plan.shape_text, pool),
            help=f"create a HIGH_THROUGHPUT workload policy with the accelerator topology {plan.shape}, "
            "and give its name as the pool's placement policy",
        )
