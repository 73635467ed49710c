import json
import re
from fractions import Fraction

import pytest
import yaml
from hypothesis import assume, given
from hypothesis import strategies as st
from inline_snapshot import snapshot
from msgspec.structs import replace

import chipgate
from chipgate.catalog import Catalog
from chipgate.fields.cursor import NOWHERE
from chipgate.rules.context import Context
from chipgate.rules.model.memory import memory
from chipgate.scheduling.facts import ClusterFacts
from chipgate.subjects.links import Links
from chipgate.subjects.server import DeclaredServer
from tests.support.checking import check_text, subjects_of
from tests.support.findings import of_rule, reported
from tests.support.gpu_checks import dstack_task, gpu_pod, report_on
from tests.support.manifests import pod
from tests.support.servers import (
    GPUS,
    LLAMA_8B,
    LLAMA_70B,
    MODELS,
    VLLM,
    gib_needed,
    outcomes_for,
    sglang,
    shares_heads,
    tgi,
    vllm,
)

RULE = "model-memory"
SHORT = "--max-model-len=4096"
models, labels = st.sampled_from(list(MODELS)), st.sampled_from(list(GPUS))
sizes, lengths = st.sampled_from([1, 2, 4]), st.sampled_from([512, 8192, 32768, 131072])
fractions = st.sampled_from(["0.3", "0.85", "0.95", "1"])


def flags(tensor, length, fraction, pipeline=1, data=1):
    return f"-tp {tensor} -pp {pipeline} -dp {data} --max-model-len {length} --gpu-memory-utilization {fraction}"


@pytest.mark.proves("model-memory")
@given(models, labels, sizes, st.sampled_from([(1, 1), (2, 1), (1, 2)]), lengths, fractions)
def test_denies_exactly_what_exceeds_the_budget(model, label, tensor, others, length, fraction):
    assume(shares_heads(model, tensor))
    length, gpus = min(length, MODELS[model].positions), tensor * others[0] * others[1]
    budget = Fraction(fraction) * GPUS[label][0]
    too_much = gib_needed(model, tensor, *others, length) > budget
    assert (
        outcomes_for(RULE, vllm(model, flags(tensor, length, fraction, *others), label, gpus)) == ["error"] * too_much
    )
    too_much = gib_needed(model, tensor, others[0]) > budget
    written = f"--tp {tensor} --pp {others[0]} --dp {others[1]} --context-length {length} --mem-frac {fraction}"
    assert outcomes_for(RULE, sglang(model, written, label, gpus)) == ["error"] * too_much


@given(models, st.lists(labels, min_size=2, max_size=2), st.lists(sizes, min_size=2, max_size=2), lengths, fractions)
def test_more_memory_or_more_devices_bring_no_error(model, two_labels, two_sizes, length, fraction):
    pairs = zip(sorted(two_labels, key=GPUS.get), sorted(two_sizes), strict=True)
    assume(all(shares_heads(model, size) for size in two_sizes))
    less, more = (outcomes_for(RULE, vllm(model, flags(size, length, fraction), label, size)) for label, size in pairs)
    assert len(more) <= len(less)


MACHINES = ["g2-standard-12", "a2-highgpu-1g", "g5.2xlarge", "g6e.xlarge", "g4dn.xlarge", "Standard_NC24ads_A100_v4"]


@given(models, st.sampled_from(MACHINES), st.none() | lengths, fractions, st.sampled_from(["v0.7.2", "v0.36.0"]))
def test_each_way_out_passes_every_rule(model, machine, length, fraction, tag):
    written = f"--gpu-memory-utilization={fraction}"
    written += f" --max-model-len={min(length, MODELS[model].positions)}" if length else ""

    def report(more="", gpus=1, on=machine):
        return report_on(vllm(model, f"{written} {more}", None, gpus, f"vllm/vllm-openai:{tag}", machine=on))

    before = report()
    others = {(each.rule, each.severity) for each in before.findings if each.rule != RULE}
    clouds = Catalog().clouds
    for way in (way for finding in of_rule(before, RULE) for way in finding.help.split("; or ")):
        if way.startswith("serve a smaller"):
            continue
        use = re.match(r"use (\d+) x [^(]*\((\S+)\)", way)
        more = " ".join(re.findall(r"--\S+", way))
        after = report(more, int(use[1]), use[2]) if use else report(more)
        assert {(each.rule, each.severity) for each in after.findings} <= others, way
        assert not use or clouds.of_machine(use[2]) == clouds.of_machine(machine)


def test_the_whole_findings():
    assert reported(report_on(vllm(LLAMA_70B, f"-tp 2 {SHORT}", gpus=2))) == snapshot("""\
error[model-memory] meta-llama/Llama-3.3-70B-Instruct needs 65.7 GiB of weights (131.4 / 2) on each L4, which has 24 GiB
  at spec.containers[0].args[1]: needs at least 65.7 GiB
  see spec.containers[0].args[3]: --tensor-parallel-size
  see spec.nodeSelector[cloud.google.com/gke-accelerator]: 24 GiB each
  help: use 8 x L4 (g2-standard-96) with --tensor-parallel-size=8; or use 2 x A100 80GB (a2-ultragpu-2g) with --tensor-parallel-size=2
""")
    assert reported(report_on(vllm(LLAMA_8B, "", None, machine="g6.xlarge"))) == snapshot("""\
warning[model-memory] meta-llama/Llama-3.1-8B-Instruct needs 15 GiB of weights and 16 GiB of KV cache for 131072 tokens on one L4, which has 24 GiB; with no --max-model-len it takes the model's longest context
  at spec.containers[0].args[1]: needs at least 31 GiB
  see spec.nodeSelector[node.kubernetes.io/instance-type]: 24 GiB each
  help: write --max-model-len=54272; or use 2 x L4 (g6.12xlarge) with --tensor-parallel-size=2; or use 1 x L40S (g6e.xlarge) with --tensor-parallel-size=1
""")
    assert reported(report_on(tgi(LLAMA_70B, gpus=4))) == snapshot("""\
error[model-memory] meta-llama/Llama-3.3-70B-Instruct needs 32.9 GiB of weights (131.4 / 4) on each L4, which has 24 GiB
  at spec.containers[0].env[0].value: needs at least 32.9 GiB
  see spec.nodeSelector[cloud.google.com/gke-accelerator]: 24 GiB each
  help: use 8 x L4 (g2-standard-96) with --num-shard=8; or use 2 x A100 80GB (a2-ultragpu-2g) with --num-shard=2
""")


def on_tpu(model, tensor):
    selector = {"cloud.google.com/gke-tpu-accelerator": "tpu-v6e-slice", "cloud.google.com/gke-tpu-topology": "2x4"}
    command = ["vllm", "serve", model, f"-tp={tensor}"]
    main = {
        "name": "main",
        "image": "vllm/vllm-tpu",
        "command": command,
        "resources": {"limits": {"google.com/tpu": 8}},
    }
    return pod({"nodeSelector": selector, "containers": [main]})


def product(name, model=LLAMA_70B, tensor=2):
    return vllm(model, f"{SHORT} -tp {tensor}", None, tensor, selector={"nvidia.com/gpu.product": name})


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (vllm("$(MODEL)", SHORT, env={"MODEL": LLAMA_70B.lower()}), ["error"]),
        (
            gpu_pod("nvidia-l4", 1, command=["sh", "-c", 'M=$MODEL; vllm serve "$M"'], env={"MODEL": LLAMA_70B}),
            ["error"],
        ),
        (vllm(LLAMA_70B, SHORT, gpus=8), ["error"]),  # spare GPUs hold nothing
        (vllm(LLAMA_70B, f"{SHORT} --cpu-offload-gb 0"), ["error"]),
        (vllm(LLAMA_70B, f"{SHORT} --kv-offloading-size 100"), ["error"]),
        (vllm(LLAMA_70B, f"{SHORT} -q fp8"), ["error"]),
        (vllm(LLAMA_8B, "--max-model-len 64K"), []),
        (vllm(LLAMA_8B, "--max-model-len 128k"), ["error"]),
        (vllm(LLAMA_8B, "--max-model-len 64K", image="vllm/vllm-openai:v0.11.0"), ["error"]),  # its fraction is 0.9
        (vllm(LLAMA_8B, "--max-model-len 128k --kv-cache-dtype fp8_e4m3"), []),
        (vllm(LLAMA_8B, "--max-model-len 128k --kv-cache-dtype nvfp4"), []),
        (vllm(LLAMA_8B, "--max-model-len 128k --kv-cache-memory 1G --gpu-memory-utilization 0.1"), []),
        (vllm(LLAMA_8B, "--max-model-len auto"), []),
        (vllm(LLAMA_8B, "--max-model-len -1"), []),
        (vllm(LLAMA_8B), ["warning"]),
        (vllm(LLAMA_8B, "--runner pooling"), []),
        (sglang(LLAMA_8B, "--context-length 131072"), []),
        (vllm(LLAMA_70B, f"{SHORT} --revision awq"), ["warning"]),
        (vllm(LLAMA_70B, "--async-scheduling $(MORE)", gpus=8), []),
        (vllm(LLAMA_70B, "--port $(PORT)", gpus=8), ["error"]),
        (vllm("Qwen/Qwen3-30B-A3B", SHORT, env={"VLLM_DP_SIZE": "4"}), []),
        (vllm(LLAMA_70B, "--config serve.yaml"), ["warning"]),
        (vllm(LLAMA_70B, "--config serve.yaml", gpus=8), []),
        (vllm(LLAMA_70B, f"{SHORT} -tp 2 --quantization bitsandbytes", gpus=2), []),
        (vllm(LLAMA_70B, f"{SHORT} -tp 2 --load-format bitsandbytes", gpus=2), []),
        (vllm(LLAMA_70B, f"{SHORT} --quant torchao"), ["unchecked"]),
        (vllm(LLAMA_70B, f"{SHORT} --cpu-offload-gb 120"), ["unchecked"]),
        (sglang(LLAMA_70B, "--kt-weight-path /w"), ["unchecked"]),
        (vllm(LLAMA_70B, f"{SHORT} -tp $(TP)"), ["unchecked"]),
        (vllm(LLAMA_70B, SHORT, None), ["unchecked"]),
        (vllm(f"/models/{LLAMA_70B}"), ["unchecked"]),
        (vllm("acme/Llama-3.3-70B-Instruct", f"--served-model-name {LLAMA_70B}"), ["unchecked"]),
        (vllm(LLAMA_70B, "-dp 2 --data-parallel-size-local 0"), []),
        (vllm(LLAMA_70B, gpus=0), []),
        (vllm("openai/gpt-oss-120b", "", "nvidia-h100-80gb"), []),
        (vllm("deepseek-ai/DeepSeek-R1", "-tp 8 --kv-cache-dtype fp8", "nvidia-h200-141gb", 8), []),
        (tgi("google/gemma-2-27b-it", gpus=4), []),
        (tgi("google/gemma-2-27b-it", gpus=4, NUM_SHARD="2"), ["error"]),
        (tgi("google/gemma-2-27b-it", gpus=4, SHARDED="false"), ["error"]),
        (tgi(LLAMA_70B, gpus=2, QUANTIZE="bitsandbytes-nf4"), []),
        (tgi(LLAMA_70B, fields={"envFrom": [{"configMapRef": {"name": "tgi"}}]}), ["warning"]),
        (product("NVIDIA-A100-SXM4-40GB"), ["error"]),
        (product("NVIDIA-A100-SXM4-80GB"), []),
        (product("NVIDIA-A100"), []),
        (on_tpu(LLAMA_70B, 4), ["warning"]),
        (on_tpu(LLAMA_70B, 8), []),
        (dstack_task("L4:2", commands=[f"vllm serve {LLAMA_70B} -tp $DSTACK_GPUS_NUM"]), ["error"]),
        (dstack_task("L4:8", commands=[f"vllm serve {LLAMA_70B} -tp $DSTACK_GPUS_NUM"]), []),
        (dstack_task("L4:2..", commands=[f"vllm serve {LLAMA_70B} -tp $DSTACK_GPUS_NUM"]), ["unchecked"]),
    ],
)
def test_grades_and_lifts(given, expected):
    assert outcomes_for(RULE, given) == expected


@pytest.mark.parametrize(("tensor", "problems"), [("2", 1), ("8", 0)])
def test_a_server_that_is_declared_as_data(tensor, problems):
    [workload] = subjects_of(json.dumps(gpu_pod("nvidia-l4", 8)))
    server = DeclaredServer(
        server="vllm",
        at=NOWHERE,
        model=NOWHERE.derived(f"hf://{LLAMA_70B}"),
        flags={"tensor_parallel_size": NOWHERE.derived(tensor)},
        arguments=(NOWHERE.derived(SHORT),),
    )
    workload = replace(workload, containers=(replace(workload.containers[0], servers=(server,)),))
    found = list(memory.check(workload, Context(workload, Catalog(), ClusterFacts(), Links([]), {}, False)))
    assert [each.severity for each in found] == [None] * problems


@pytest.mark.parametrize(("gpus", "expected"), [(8, []), (2, ["warning"])])
def test_a_template_may_add_flags(gpus, expected):
    text = yaml.safe_dump(vllm(LLAMA_70B, SHORT, gpus=gpus))
    text = text.replace(f"- {SHORT}\n", f"- {SHORT}\n    {{{{- toYaml .Values.flags | nindent 4 }}}}\n")
    assert [each.severity for each in of_rule(check_text(text), RULE)] == expected


def test_the_models_are_loaded_only_when_a_server_is_met():
    policy = replace(chipgate.Policy(), catalog=Catalog())
    report_on(gpu_pod("nvidia-l4", 1, command=["python", "train.py"]), policy=policy)
    assert "models" not in vars(policy.catalog)
    report_on(gpu_pod("nvidia-l4", 1, image=VLLM, args=[LLAMA_8B]), policy=policy)
    assert "models" in vars(policy.catalog)
