import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from inline_snapshot import snapshot

from tests.support.checking import check_text
from tests.support.findings import of_rule, outcomes, reported
from tests.support.gpu_checks import report_on
from tests.support.servers import GPUS, LLAMA_8B, MODELS, outcomes_for, sglang, shares_heads, tgi, vllm

models, labels = st.sampled_from(list(MODELS)), st.sampled_from(list(GPUS))
GEMMA = "google/gemma-3-27b-it"
QWEN = "Qwen/Qwen2.5-7B-Instruct"


def script(*lines):
    return check_text("\n".join(("#!/bin/bash", *lines, "")), "serve.sh")


@pytest.mark.proves("model-heads")
@given(models, st.integers(1, 16), st.integers(1, 3))
def test_denies_exactly_the_sizes_that_split_a_head(model, tensor, pipeline):
    serve = f"vllm serve {model} -tp {tensor} -pp {pipeline}"
    found = of_rule(script(serve), "model-heads")
    assert [each.severity for each in found] == ["error"] * (not shares_heads(model, tensor))
    for finding in found:
        advised = re.findall(r"--[\w-]+=(\d+)", finding.help)
        assert int(advised[0]) * int(advised[1]) == tensor * pipeline
        assert script(f"vllm serve {model} -tp {advised[0]} -pp {advised[1]}").findings == []


@pytest.mark.proves("model-length")
@given(models, st.sampled_from([-1024, -1, 0, 1, 1024]), st.booleans())
def test_denies_exactly_a_length_above_the_positions(model, beyond, in_kibi):
    length = MODELS[model].positions + beyond
    written = f"{length // 1024}K" if in_kibi and length % 1024 == 0 else length
    assert outcomes_for("model-length", vllm(model, f"--max-model-len {written}", None)) == ["error"] * (beyond > 0)


@pytest.mark.proves("model-dtype")
@given(
    models, labels, st.sampled_from(["bfloat16", "float16", "half", "auto", "float32"]), st.sampled_from([9, 11, 36])
)
def test_denies_exactly_a_type_that_the_gpu_or_the_model_lacks(model, label, dtype, minor):
    refused = (
        GPUS[label][1] < 8 if dtype == "bfloat16" else dtype in ("float16", "half") and model == GEMMA and minor >= 11
    )
    served = vllm(model, f"--dtype {dtype}", label, image=f"vllm/vllm-openai:v0.{minor}.0")
    assert outcomes_for("model-dtype", served) == ["error"] * refused


@pytest.mark.proves("model-quantization")
@given(labels, st.sampled_from(["fp8", "awq", "gptq", "mxfp4", "modelopt"]), st.sampled_from(["0.11.0", "0.36.0"]))
def test_warns_exactly_below_a_methods_capability(label, method, release):
    least = {"fp8": (8, 7.5), "awq": (7.5, 7.5), "gptq": (6, 6), "mxfp4": (8, 8), "modelopt": (8.9, 8)}[method]
    served = vllm("/models/chat", f"-q {method}", label, image=f"vllm/vllm-openai:v{release}")
    assert outcomes_for("model-quantization", served) == ["warning"] * (GPUS[label][1] < least[release == "0.36.0"])


@pytest.mark.proves("model-nodes")
@given(st.integers(1, 16), st.integers(1, 3), st.integers(1, 6))
def test_denies_exactly_devices_that_do_not_divide_by_the_nodes(tensor, pipeline, nodes):
    report = script(f"python -m sglang.launch_server --model /m --tp {tensor} --pp-size {pipeline} --nnodes {nodes}")
    even = any(each * nodes == tensor * pipeline for each in range(49))
    assert outcomes(report, "model-nodes") == ["error"] * (not even)


@pytest.mark.parametrize(
    ("rule", "given", "expected"),
    [
        ("model-heads", vllm("google/gemma-2b-it", "-tp 8", gpus=8), []),
        ("model-heads", vllm("microsoft/phi-4", "-tp 4", gpus=4), ["error"]),
        ("model-heads", vllm("deepseek-ai/DeepSeek-R1", "-tp 8", gpus=8), []),
        ("model-heads", vllm("Qwen/Qwen3.5-27B", "-tp 6", gpus=8), ["warning"]),
        ("model-heads", vllm(QWEN, "-tp 8 --hf-overrides {...}", gpus=8), ["warning"]),
        ("model-heads", vllm("/models/chat", "-tp 8", gpus=8), ["unchecked"]),
        ("model-heads", sglang(QWEN, "--tp 8", gpus=8), ["error"]),
        ("model-heads", sglang(QWEN, "--tp 8 --dp 2 --enable-dp-attention", gpus=8), []),
        ("model-heads", tgi(QWEN, gpus=8, NUM_SHARD="8"), ["error"]),
        ("model-heads", tgi(QWEN, gpus=8), ["warning"]),
        ("model-heads", tgi("google/gemma-2b-it", gpus=8, NUM_SHARD="8"), []),
        ("model-heads", tgi("Qwen/Qwen2.5-3B-Instruct", gpus=4, NUM_SHARD="4"), ["warning"]),
        ("gpu-parallelism", tgi(QWEN, gpus=2, NUM_SHARD="4"), ["error"]),
        ("gpu-parallelism", vllm(QWEN, "-tp 2 -pcp 2", gpus=2), ["error"]),
        ("gpu-parallelism", vllm(QWEN, "-tp 2 -dcp 2", gpus=2), []),
        ("model-length", vllm(QWEN, "--max-model-len 64k", env={"VLLM_ALLOW_LONG_MAX_MODEL_LEN": "1"}), []),
        ("model-length", vllm(QWEN, "--max-model-len 64k", env={"VLLM_ALLOW_LONG_MAX_MODEL_LEN": "0"}), ["error"]),
        ("model-length", vllm(QWEN, "--max-model-len 64k --hf-overrides.rope_scaling.factor 4"), []),
        ("model-length", vllm(QWEN, '--max-model-len 64k --rope-scaling {"factor":4}'), []),
        ("model-length", vllm(QWEN, "--max-model-len 64k", envFrom=[{"secretRef": {"name": "a"}}]), ["warning"]),
        ("model-length", vllm(QWEN, "--max-model-len 64k", image="example.com/vllm-openai:1"), ["warning"]),
        ("model-length", vllm(QWEN, "--max-model-len auto"), []),
        ("model-length", vllm("google/gemma-2b", "--max-model-len 64k"), ["unchecked"]),
        ("model-length", vllm(GEMMA, "--max-model-len 256K"), ["error"]),
        ("model-length", sglang(GEMMA, "--context-length 262144"), []),
        ("model-length", sglang(QWEN, "--context-length 262144"), ["error"]),
        ("model-dtype", vllm(LLAMA_8B, "", "nvidia-tesla-t4", image="vllm/vllm-openai:v0.6.6.post1"), ["warning"]),
        ("model-dtype", sglang(LLAMA_8B, "--dtype bfloat16", "nvidia-tesla-t4"), []),
        ("model-dtype", vllm(GEMMA, "--dtype half", image="example.com/vllm-openai:1"), ["warning"]),
        ("model-quantization", vllm("openai/gpt-oss-20b", "", "nvidia-tesla-t4"), ["warning"]),
        ("model-quantization", vllm("meta-llama/Llama-3.1-405B-Instruct-FP8", "", "nvidia-a100-80gb"), []),
        ("model-nodes", sglang(QWEN, "--tp 4 --nnodes 3 --ep-join-mode scale", gpus=2), []),
        ("model-nodes", sglang(QWEN, "--tp 4 --nnodes $(SIZE)", gpus=2), ["unchecked"]),
    ],
)
def test_grades_and_lifts(rule, given, expected):
    assert outcomes_for(rule, given) == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([f"MODEL={QWEN}", "TP=8", 'exec vllm serve "$MODEL" \\', "  --tensor-parallel-size=$TP"], [("error", 3)]),
        ([f"if big; then vllm serve {QWEN} -tp 8; fi"], [("warning", 2)]),
        ([f"docker run --gpus all -p 80:80 vllm/vllm-openai:latest --model {QWEN} -tp 8"], [("warning", 2)]),
        ([f'vllm serve {QWEN} -tp 8 "$@"'], [("warning", 2)]),
        ([f"export MODEL_ID={QWEN}", "NUM_SHARD=8 text-generation-launcher"], [("warning", 3)]),
        ([f"vllm serve {QWEN} --max-model-len 64k"], [("warning", 2)]),
        (["export VLLM_ALLOW_LONG_MAX_MODEL_LEN=1", f"vllm serve {QWEN} --max-model-len 64k"], []),
        ([f"echo vllm serve {QWEN} -tp 8", f"vllm bench serve --model {QWEN} -tp 8"], []),
    ],
)
def test_a_server_in_a_shell_script(lines, expected):
    assert [(each.severity, each.line) for each in script(*lines).findings] == expected


def test_the_whole_findings():
    assert reported(report_on(vllm(QWEN, "-tp $(TP) --max-model-len 64k", gpus=8, env={"TP": "8"}))) == snapshot("""\
error[model-heads] Qwen/Qwen2.5-7B-Instruct has 28 attention heads, which vLLM cannot share among 8 devices
  at spec.containers[0].args[3]: tensor-parallel size 8
  see spec.containers[0].env[0].value: --tensor-parallel-size
  see spec.containers[0].args[1]: --model
  help: write --tensor-parallel-size=4 --pipeline-parallel-size=2, which takes the same devices; --tensor-parallel-size can be 1, 2, 4 or 28
error[model-length] vLLM is asked for 64000 tokens, but Qwen/Qwen2.5-7B-Instruct has 32768
  at spec.containers[0].args[5]: at most 32768
  see spec.containers[0].args[1]: --model
  help: write --max-model-len=32768 or less, or extend the model by RoPE scaling
""")
    assert reported(report_on(vllm("Qwen/Qwen3-0.6B", "--dtype bfloat16 -q mxfp4", "nvidia-tesla-t4"))) == snapshot("""\
error[model-dtype] vLLM is told to use bfloat16, which needs compute capability 8.0, but the T4 has 7.5
  at spec.containers[0].args[3]: needs compute capability 8.0
  see spec.nodeSelector[cloud.google.com/gke-accelerator]: the T4 is chosen here
  help: write --dtype=float16, or use a GPU of compute capability 8.0 or more
warning[model-quantization] vLLM needs compute capability 8.0 for mxfp4, but the T4 has 7.5
  at spec.containers[0].args[5]: quantized by mxfp4
  see spec.nodeSelector[cloud.google.com/gke-accelerator]: the T4 is chosen here
  help: use a GPU of compute capability 8.0 or more, or a model that is quantized another way
""")
    assert reported(script("sglang serve --tp 8 --nnodes 3")) == snapshot("""\
error[model-nodes] SGLang takes 8 devices (tensor 8 x pipeline 1), which 3 nodes cannot share evenly
  at --nnodes: 8 does not divide by 3
  see --tp: --tp-size
  help: run it on 1, 2, 4 or 8 nodes, or make the product a multiple of 3
""")


@pytest.mark.parametrize(
    ("env", "severity"),
    [([], "error"), ("${ENV}", "warning"), (["${MORE}"], "warning"), ([{"name": "${NAME}"}], "warning")],
)
def test_a_placeholder_in_env_may_allow_a_longer_context(env, severity):
    manifest = vllm(QWEN, "--max-model-len 64k")
    manifest["spec"]["containers"][0]["env"] = env
    assert outcomes_for("model-length", manifest) == [severity]
