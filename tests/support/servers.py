"""Pods that serve a model, and an oracle with figures of its own."""

from collections import namedtuple
from fractions import Fraction

from tests.support.findings import outcomes
from tests.support.gpu_checks import gpu_pod, report_on

VLLM = "vllm/vllm-openai:v0.36.0"
SGLANG = "lmsysorg/sglang:v0.5.5"
TGI = "ghcr.io/huggingface/text-generation-inference:3.1.1"
LLAMA_8B = "meta-llama/Llama-3.1-8B-Instruct"
LLAMA_70B = "meta-llama/Llama-3.3-70B-Instruct"
SHARED_MEMORY = {"volumeMounts": [{"name": "shm", "mountPath": "/dev/shm"}]}

Shape = namedtuple("Shape", "weights heads kv_heads head_size full_layers positions experts")
MODELS = {
    LLAMA_8B: Shape(16059990016, 32, 8, 128, 32, 131072, False),
    LLAMA_70B: Shape(141104775168, 64, 8, 128, 80, 131072, False),
    "Qwen/Qwen2.5-7B-Instruct": Shape(15230566400, 28, 4, 128, 28, 32768, False),
    "Qwen/Qwen3-30B-A3B": Shape(61038657536, 32, 4, 128, 48, 40960, True),
    "google/gemma-3-27b-it": Shape(54015295488, 32, 16, 128, 10, 131072, False),
    "HuggingFaceTB/SmolLM2-135M-Instruct": Shape(268959744, 9, 3, 64, 30, 8192, False),
    "meta-llama/Llama-3.2-3B-Instruct": Shape(6425149440, 24, 8, 128, 28, 131072, False),
}
# GiB, and compute capability. Smallest first.
GPUS = {
    "nvidia-tesla-v100": (16, 7.0),
    "nvidia-tesla-t4": (16, 7.5),
    "nvidia-l4": (24, 8.9),
    "nvidia-tesla-a100": (40, 8.0),
    "nvidia-h100-80gb": (80, 9.0),
    "nvidia-h200-141gb": (141, 9.0),
}


def shares_heads(model, tensor):
    shape = MODELS[model]
    return shape.heads % tensor == 0 and max(shape.kv_heads, tensor) % min(shape.kv_heads, tensor) == 0


def gib_needed(model, tensor, pipeline=1, data=1, length=0):
    shape = MODELS[model]
    weights = Fraction(shape.weights, tensor * pipeline * (data if shape.experts else 1))
    own_heads = max(Fraction(shape.kv_heads, tensor), 1)
    keys_and_values = 2 * own_heads * shape.head_size * Fraction(shape.full_layers, pipeline) * length
    return (weights + 2 * keys_and_values) / 2**30


def vllm(model, flags="", label="nvidia-l4", gpus=1, image=VLLM, **fields):
    return gpu_pod(label, gpus, image=image, args=["--model", model, *flags.split()], **SHARED_MEMORY, **fields)


def sglang(model, flags="", label="nvidia-l4", gpus=1, image=SGLANG, **fields):
    command = ["python3", "-m", "sglang.launch_server", "--model-path", model, *flags.split()]
    return gpu_pod(label, gpus, image=image, command=command, **SHARED_MEMORY, **fields)


def tgi(model, label="nvidia-l4", gpus=1, fields=None, **env):
    return gpu_pod(label, gpus, image=TGI, env={"MODEL_ID": model, **env}, **SHARED_MEMORY, **(fields or {}))


def outcomes_for(rule, given, **facts):
    return outcomes(report_on(given, **facts), rule)
