import pytest
from hypothesis import given
from hypothesis import strategies as st
from inline_snapshot import snapshot

from tests.support.findings import reported
from tests.support.gpu_checks import gpu_pod, report_on
from tests.support.manifests import obj
from tests.support.servers import LLAMA_8B, SHARED_MEMORY, VLLM, outcomes_for, sglang, tgi, vllm

FLAGS = [("--port", "8000"), ("--dtype", "auto"), ("--max-model-len", "4096"), ("--tensor-parallel-size", "1")]


def started(*args, image=VLLM, **fields):
    return gpu_pod("nvidia-l4", 1, image=image, args=list(args), **SHARED_MEMORY, **fields)


def on_ray(pod):
    return obj("ray.io/v1", "RayCluster", {"headGroupSpec": {"template": {"spec": pod["spec"]}}})


@pytest.mark.proves("model-arguments")
@given(st.lists(st.sampled_from(["apart", "=", " "]), min_size=4, max_size=4), st.integers(1, 9999))
def test_denies_exactly_what_the_parser_refuses(joints, percent):
    words = [
        word
        for joint, pair in zip(joints, FLAGS, strict=True)
        for word in (pair if joint == "apart" else [joint.join(pair)])
    ]
    pod = started("/models/chat", *words, f"--gpu-memory-utilization={percent / 100}")
    assert outcomes_for("model-arguments", pod) == ["error"] * (" " in joints or percent > 100)


@pytest.mark.parametrize(
    ("pod", "expected"),
    [
        (started("vllm", "serve", "/m"), ["error"]),
        (started("serve", "/m"), ["error"]),
        (started("/usr/bin/python3", "-m", "vllm.entrypoints.openai.api_server"), ["error"]),
        (started("vllm serve /m --port 80"), ["error"]),
        (started("/m", '--tensor-parallel-size="1"'), ["error"]),
        (started("/m", "--tensor-parallel-size=1 --port=80"), ["error"]),
        (started("vllm serve /m --gpu-memory-utilization 0.5\\\n--port 80", command=["sh", "-c"]), ["error"]),
        (started("/m", "--port 80", image="acme/vllm-openai:1"), ["warning"]),
        (started("/m", "--served-model-name", "a", "--port 80"), ["warning"]),
        (sglang("/m", "--mem-fraction-static 85"), ["warning"]),
        (tgi("/m", MAX_INPUT_LENGTH="4096", MAX_TOTAL_TOKENS="4096"), ["error"]),
        (tgi("/m", SHARDED="true", NUM_SHARD="1"), ["error"]),
        (tgi("/m", SHARDED="true"), ["warning"]),
        (tgi("/m", MAX_INPUT_TOKENS="4095", MAX_TOTAL_TOKENS="4096"), []),
        (tgi("/m", gpus=2, SHARDED="true"), []),
        (started("/models/vllm"), []),
        (started("vllm", "serve", "/m", image="acme/vllm-openai:1"), []),
        (started("serve", "/m", command=["vllm"]), []),
        (started("/m", "--plugin-arguments", "--level 2"), []),
        (started("/m", '--limit-mm-per-prompt={"image": 2}'), []),
        (started("/m", "--tensor-parallel-size=$(GPUS)", "--gpu-memory-utilization", "FRACTION"), []),
        (started("vllm", "serve", "/m", "--port 80", command=["/start"]), []),
        (started("vllm serve /m $FLAGS", command=["sh", "-c"], env={"FLAGS": "--port 80"}), []),
        (on_ray(started("/m", "--port 80", command=["vllm", "serve"])), []),
    ],
)
def test_grades(pod, expected):
    assert outcomes_for("model-arguments", pod) == expected


def test_wording():
    pods = [started("/m", "--api-key hunter2"), vllm("/m", "--gpu-memory-utilization 85")]
    assert "".join(reported(report_on(pod)) for pod in pods) == snapshot("""\
error[model-arguments] --api-key and what follows it are one argument, which vLLM does not know
  at spec.containers[0].args[1]
  help: write --api-key=VALUE, and each flag as an argument of its own
error[model-arguments] --gpu-memory-utilization is a fraction of at most 1, but is 85
  at spec.containers[0].args[3]
  help: write --gpu-memory-utilization=0.85
""")


@pytest.mark.proves("gpu-command")
@given(st.sampled_from(["python3", "/opt/my app/run", "torchrun"]), st.integers(1, 3), st.booleans())
def test_a_line_in_the_first_item_is_no_program(program, together, in_shell):
    words = [program.replace(" ", "-") if together > 1 else program, "--epochs", "3"]
    command = ["sh", "-c", " ".join(words)] if in_shell else [" ".join(words[:together]), *words[together:]]
    assert outcomes_for("gpu-command", gpu_pod("nvidia-l4", command=command)) == ["error"] * (
        together > 1 and not in_shell
    )


@pytest.mark.parametrize(
    ("pod", "expected"),
    [
        (started("vllm serve /m", "--port=80", command=["bash", "-c"]), ["warning"]),
        (started('vllm serve /m "$@"', "--", "--port=80", command=["bash", "-c"]), []),
        (started("--", "sleep 1", command=["bash", "-c"]), []),
        (started("python3 train.py", image="acme/train:1"), []),
        (started(command=["{{ .Values.command }}"]), []),
        (on_ray(started(command=["pip install ray"])), []),
    ],
)
def test_commands(pod, expected):
    assert outcomes_for("gpu-command", pod) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("bash <<EOF\n{}\nEOF", ["warning"]),
        ("cat <<'EOF' | sh\n{}\nEOF", ["warning"]),
        ("cat > /tmp/start.sh <<'EOF'\n{}\nEOF\nbash /tmp/start.sh", ["warning"]),
        ("tee /start <<-EOF\n\t#!/bin/bash\n\t{}\n\tEOF\n/start", ["warning"]),
        ("cat <<EOF\n{}\nEOF", []),
        ("cat > README.md <<EOF\n{}\nEOF", []),
    ],
)
def test_a_server_in_a_here_document(script, expected):
    pod = started(script.format(f"vllm serve {LLAMA_8B} \\\n  -tp 2"), command=["bash", "-c"])
    assert outcomes_for("gpu-parallelism", pod) == expected


def on_partition(resource, count=1, flags=""):
    pod = vllm(LLAMA_8B, f"--max-model-len=4096 {flags}", None)
    pod["spec"]["containers"][0]["resources"] = {"limits": {f"nvidia.com/mig-{resource}": count}}
    return pod


@given(st.sampled_from([("1g.5gb", 5), ("1g.10gb.me", 10), ("2g.10gb", 10), ("3g.20gb", 20), ("7g.80gb", 80)]))
def test_a_partition_has_the_memory_of_its_profile(profile):
    name, size = profile
    assert outcomes_for("model-memory", on_partition(name)) == ["error"] * (size < 15.5)


@pytest.mark.parametrize(
    "selector",
    [
        {"nvidia.com/gpu.product": "NVIDIA-A100-SXM4-40GB-MIG-2g.10gb"},
        {"cloud.google.com/gke-accelerator": "nvidia-tesla-a100", "cloud.google.com/gke-gpu-partition-size": "2g.10gb"},
    ],
)
def test_a_partition_that_a_label_names(selector):
    assert outcomes_for("model-memory", vllm(LLAMA_8B, "--max-model-len=4096", None, selector=selector)) == ["error"]


def test_wording_for_partitions():
    pods = [on_partition("1g.10gb"), on_partition("3g.40gb", 2, "-tp 2")]
    assert "".join(reported(report_on(pod)) for pod in pods) == snapshot("""\
error[model-memory] meta-llama/Llama-3.1-8B-Instruct needs 15 GiB of weights on one 1g.10gb partition, which has 10 GiB
  at spec.containers[0].args[1]: needs at least 15 GiB
  see spec.containers[0].resources.limits[nvidia.com/mig-1g.10gb]: 10 GiB each
  help: use a partition or a whole GPU with at least 18 GiB
warning[gpu-parallelism] vLLM shards over 2 devices, but gets 3g.40gb partitions, between which NCCL passes no data
  at spec.containers[0].args[4]
  see spec.containers[0].resources.limits[nvidia.com/mig-3g.40gb]: a MIG partition
  help: ask for 2 whole GPUs, or for one partition with --tensor-parallel-size=1
""")


@pytest.mark.parametrize("release", ["0.5.4", "0.7.3", "0.11.0", "0.36.0"])
def test_the_data_type_in_the_catalog_never_denies(release):
    pod = vllm(LLAMA_8B, "", "nvidia-tesla-t4", image=f"vllm/vllm-openai:v{release}")
    assert outcomes_for("model-dtype", pod) == ["warning"] * (release in ("0.5.4", "0.7.3"))
