from __future__ import annotations

from typing import TYPE_CHECKING

from chipgate.rules._sharding import sharding_outcomes
from chipgate.rules.rule import Example, Outcomes, rule
from chipgate.subjects.workload import GPU_RESOURCE, Workload

if TYPE_CHECKING:
    from chipgate.rules.context import Context


def _examples() -> tuple[Example, Example]:
    from chipgate.rules._examples import deployment, gpu_spec

    def example(size: int) -> Example:
        command = ["vllm", "serve", "/models/chat", f"--tensor-parallel-size={size}"]
        return Example(deployment(gpu_spec("nvidia-l4", 1, image="vllm/vllm-openai:v0.11.0", command=command)))

    return example(4), example(1)


@rule("gpu-parallelism", on=Workload, accelerator="gpu", quiet_after=("gpu-request",), examples=_examples)
def parallelism(workload: Workload, context: Context) -> Outcomes:
    """A vLLM or SGLang server must not shard over more GPUs than it can reach.

    The server takes tensor x pipeline x data parallel GPUs, and exits at start, or waits for ever, if they are not
    there. It can reach those of its container; with `--nnodes`, those of that many pods; and in a group such as a
    LeaderWorkerSet's, those of the group. A Deployment's replicas do not add up. Data parallelism is left out where its
    ranks run elsewhere, and under SGLang's `--enable-dp-attention`. Variables are looked up in the container's `env`.

    It only warns where the command may not be the one that runs: behind a branch, another program or an entry point
    that is not known, or with more flags in a variable or a file; and where a privileged container sees more GPUs than
    it asked for. A server that joins or starts a Ray cluster whose other nodes are not in the same object is not
    checked.

    Sources: https://docs.vllm.ai/en/latest/serving/distributed_serving.html and
    https://docs.sglang.io/advanced_features/server_arguments.html
    """
    return sharding_outcomes(workload, GPU_RESOURCE, "GPU") if workload.gpus.given else ()
