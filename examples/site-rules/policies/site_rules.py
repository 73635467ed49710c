from chipgate import Context, Problem, Undecided, Workload, rule

RULE = "site-large-slice-needs-queue"


@rule(RULE, on=Workload, accelerator="tpu", options={"most_chips": 64})
def large_slice_needs_queue(workload: Workload, context: Context):
    """A large TPU slice must go through a Kueue queue.

    Without one it takes its hosts as they come free, and holds them idle until it has them all.
    """
    pods, chips_per_pod = workload.layout.pods, workload.tpus
    if workload.queue or workload.pod is None:
        return
    if pods.unknown or chips_per_pod.unknown:
        yield Undecided("the size of the slice is not known", workload.at)
    elif (chips := (pods.value or 0) * (chips_per_pod.value or 0)) > context.option(RULE, "most_chips"):
        yield Problem(
            f"a slice of {chips} chips needs a queue", pods.at, help="add the label kueue.x-k8s.io/queue-name"
        )
