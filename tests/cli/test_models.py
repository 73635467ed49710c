import json

import pytest
import yaml
from huggingface_hub import snapshot_download
from inline_snapshot import snapshot

from tests.support.gpu_checks import report_on
from tests.support.servers import LLAMA_70B, vllm

CONFIG = {
    "model_type": "llama",
    "hidden_size": 4096,
    "num_hidden_layers": 2,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "max_position_embeddings": 4096,
    "tie_word_embeddings": True,
}
INDEX = "m/model.safetensors.index.json"
BYTES = {"BF16": 2, "F32": 4, "F8_E4M3": 1}


def safetensors(tensors):
    """Only the header, which is all that is read."""
    header = {"__metadata__": {"format": "pt"}}
    for name, (dtype, values) in tensors.items():
        header[name] = {"dtype": dtype, "shape": [values], "data_offsets": [0, values * BYTES[dtype]]}
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text


def folder(tensors=None, **config):
    weights = safetensors(tensors or {"model.layers.0.mlp.weight": ("BF16", 100)})
    return {"m/config.json": json.dumps(CONFIG | config), "m/model.safetensors": weights}


def entry(cli, path="m"):
    [found] = yaml.safe_load(cli("model", path).stdout)["catalog"]["models"].values()
    return found


def test_only_served_tensors_of_the_listed_files_count(cli):
    first = {"model.layers.0.mlp.weight": ("BF16", 100), "lm_head.weight": ("BF16", 7), "vision_tower.w": ("BF16", 7)}
    second = {"model.layers.1.mlp.weight": ("F32", 20), "model.layers.2.mlp.weight": ("BF16", 7)}
    index = dict.fromkeys(first, "1.safetensors") | dict.fromkeys(second, "2.safetensors")
    cli.write(folder() | {"m/1.safetensors": safetensors(first), "m/2.safetensors": safetensors(second)})
    cli.write({INDEX: json.dumps({"weight_map": index})})
    found = entry(cli)
    assert (found["parameters"], found["weight_bytes"], found["kv_values"]) == (120, 240, 2 * 2 * 8 * 128)


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"model_type": "new"}, {"kv_values": None, "heads": 32}),
        ({"layer_types": ["sliding_attention", "full_attention"]}, {"kv_values": 2048, "attention": "gqa+sliding"}),
        ({"sliding_window": 512}, {"kv_values": None}),
        ({"sliding_window": 512, "use_sliding_window": False}, {"kv_values": 4096}),
        ({"kv_lora_rank": 512, "qk_rope_head_dim": 64}, {"kv_values": 1152, "kv_heads": None}),
        ({"text_config": {"num_attention_heads": 16, "num_experts": 8}}, {"heads": 16, "experts": 8}),
        ({"rope_scaling": {"type": "linear", "factor": 4.0}}, {"positions": 16384}),
        ({"rope_scaling": {"rope_type": "llama3", "factor": 8.0}}, {"positions": 4096}),
        ({"quantization_config": {"quant_method": "awq", "bits": 4}}, {"format": "4-bit", "quantization": "awq"}),
    ],
)
def test_the_config_gives_the_shapes(cli, config, expected):
    cli.write(folder(**config))
    found = entry(cli)
    assert {key: found.get(key) for key in expected} == expected


def test_an_entry_that_is_tied_to_a_bucket_denies(cli):
    cli.write(folder({"model.layers.0.mlp.weight": ("BF16", 20 * 10**9)}))
    cli.write({"pod.yaml": json.dumps(vllm("gs://acme/chat/v2/"))})
    assert cli.found("pod.yaml") == []
    cli.write({"chipgate.yaml": cli("model", "m", "--id", "acme/chat", "--path", "gs://acme/chat/*").stdout})
    [finding] = cli.report("pod.yaml")["findings"]
    assert (finding["severity"], finding["message"].partition(" of weights")[0]) == (
        "error",
        "acme/chat needs 37.3 GiB",
    )
    assert cli("describe", "acme/chat").returncode == 0


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"m/config.json": "{"}, "config.json cannot be read"),
        ({"m/config.json": '{"num_attention_heads": "many"}'}, "num_attention_heads: Expected `int`"),
        ({"m/model.safetensors": "version https://git-lfs"}, "Git LFS pointer"),
        ({"m/model.safetensors": b"\xff" * 20}, "not a safetensors file"),
        ({"m/model.safetensors": safetensors({})}, "hold no weights"),
        ({"m/model.safetensors": safetensors({"a": ("BF16", 2**70)})}, "model.safetensors cannot be read"),
        ({INDEX: '{"weight_map": {"a": "gone.safetensors"}}'}, "gone.safetensors is missing"),
    ],
)
def test_a_broken_folder_names_its_fault(cli, files, cause):
    cli.write(folder() | files)
    done = cli("model", "m")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_text_that_is_not_unicode_is_escaped(cli):
    cli.write(folder(torch_dtype="\ud800"))
    assert entry(cli)["dtype"] == "\ud800"


def test_a_real_model(cli):
    model, expected = "HuggingFaceTB/SmolLM2-135M-Instruct", (134515008, 269030016, 9, 3, 11520, 8192)
    try:
        path = snapshot_download(model, allow_patterns=["config.json", "model.safetensors"])
    except OSError as error:
        pytest.skip(f"the model hub cannot be reached: {type(error).__name__}")
    found = yaml.safe_load(cli("model", path).stdout)["catalog"]["models"][model]
    keys = ("parameters", "weight_bytes", "heads", "kv_heads", "kv_values", "positions")
    assert tuple(found[key] for key in keys) == expected


def test_describe_a_model(cli):
    assert cli("describe", "qwen/qwen3-32b", "--cloud", "aws").stdout == snapshot("""\
Qwen/Qwen3-32B
  weights       at least 61 GiB, 16-bit
  heads         64 (8 KV)
  tensor sizes  1, 2, 4, 8, 16, 32, 64
  context       40960 tokens
  KV cache      at least 256 KiB a token

Not ruled out on aws (--cloud chooses another), smallest first:
  devices           machine             tensor x pipeline  GiB each: weights  memory  longest context
  2 x V100          p3dn.24xlarge       2 x 1              30.5               32      12194
  2 x RTX PRO 4500  g7.12xlarge         2 x 1              30.5               32      12194
  4 x T4            g4dn.12xlarge       4 x 1              15.3               16      12194
  4 x T4G           2 x g5g.16xlarge    2 x 2              15.3               16      12194
  3 x L4            g6.12xlarge         1 x 3              20.3               24      40960
  3 x A10G          g5.12xlarge         1 x 3              20.3               24      40960
  1 x A100 80GB     p4de.24xlarge       1 x 1              61                 80      40960
  1 x H100          p5.4xlarge          1 x 1              61                 80      40960
  2 x A100 40GB     p4d.24xlarge        2 x 1              30.5               40      40960
  1 x RTX PRO 6000  g7e.2xlarge         1 x 1              61                 96      40960
  2 x L40S          g6e.12xlarge        2 x 1              30.5               48      40960
  1 x H200          p5e.48xlarge        1 x 1              61                 141     40960
  1 x B200          p6-b200.48xlarge    1 x 1              61                 180     40960
  1 x GB200         p6e-gb200.36xlarge  1 x 1              61                 186     40960
  1 x B300          p6-b300.48xlarge    1 x 1              61                 270     40960

These are lower bounds: the devices hold the weights, and the longest context fills what is left.
No overhead is counted, so a server may need more memory or a shorter context.
""")
    assert "did you mean Qwen/Qwen3-32B?" in cli("describe", "Qwen3-32B").stderr


@pytest.mark.parametrize("cloud", ["gcp", "aws", "azure"])
def test_what_describe_lists_passes_and_a_longer_context_does_not(cli, cloud):
    ways = json.loads(cli("describe", LLAMA_70B, "--cloud", cloud, "--format", "json").stdout)["hardware"]
    totals = [way["devices"] * way["memory_gib_each"] for way in ways]
    assert totals == sorted(totals)
    on_one = [way for way in ways if way["machine_type"] and way["machines"] == 1 and way["longest_context"]]
    assert on_one
    for way in on_one:
        for beyond in (0, 1):
            flags = f"-tp {way['tensor']} -pp {way['pipeline']} --max-model-len {way['longest_context'] + beyond}"
            report = report_on(vllm(LLAMA_70B, flags, None, way["devices"], machine=way["machine_type"]))
            assert any(each.rule.startswith("model-") for each in report.findings) == bool(beyond), way
