"""A catalog entry from a model's folder: its config.json and the headers of its safetensors files."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from math import ceil, prod
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from chipgate.catalog.models import Format, Model
from chipgate.errors import ChipgateError

T = TypeVar("T")
_Count = Annotated[int, Meta(ge=0, le=2**62)]
_Setting = Annotated[int, Meta(le=2**62)]
_Factor = Annotated[float, Meta(ge=0, lt=2**20)]

_INDEX, _SINGLE = "model.safetensors.index.json", "model.safetensors"
_LONGEST_JSON = 100_000_000  # the format's own limit for a header
# Buffers, and the parts that a server need not load.
_LEFT_OUT = re.compile(
    r"\.(?:attn|attention)\.(?:masked_)?bias$|inv_freq|position_ids|vision|visual|audio|multi_?modal|mm_projector"
    r"|(?:^|\.)mtp|draft|per_layer|engram|ngram"
)
_OUTPUT = re.compile(r"(?:^|\.)(?:lm_head|embed_out)\.")
_LAYER = re.compile(r"(?:^|\.)layers\.(\d{1,9})\.")
_FLOATS = {"F64": 2, "F32": 2, "F16": 2, "BF16": 2}  # bytes when served
# Types whose layers all keep a full cache, unless the config gives them a window.
_PLAIN = re.compile(
    r"llama|mistral|mixtral|gpt2|opt|gpt_neox|gemma|granite|olmo2?|phi3?|qwen[23](?:_5_vl|_vl)?(?:_moe)?(?:_text)?"
    r"|glm4(?:_moe)?|minimax_m2|smollm3|deepseek_v(?:2|3|32)|kimi_k2"
)
_ONE_FULL_LAYER_IN = {"gemma2": 2, "gemma3_text": 6}
_LISTS_ITS_LAYERS = ("gpt_oss", "qwen3_next", "qwen3_5_text", "qwen3_5_moe_text", "olmo3", *_ONE_FULL_LAYER_IN)
_LAYER_KINDS = {"sliding_attention": "sliding", "linear_attention": "linear", "chunked_attention": "chunked"}


class _Tensor(Struct):
    dtype: str
    shape: Annotated[list[_Count], Meta(max_length=64)]
    data_offsets: tuple[_Count, _Count]


class _Index(Struct):
    weight_map: dict[str, str]


class _Config:
    """The language model's settings, by any of their spellings."""

    def __init__(self, path: Path) -> None:
        top = _decoded(path, _bytes_of(path), dict[str, Any])
        text = top.get("text_config")
        self._path, self._data = path, top | text if isinstance(text, dict) else top

    def get(self, kind: type[T], *keys: str) -> T | None:
        key = next((key for key in keys if self._data.get(key) is not None), None)
        return None if key is None else self.checked(self._data[key], kind, key)

    def checked(self, value: Any, kind: type[T], key: str) -> T:
        try:
            return msgspec.convert(value, kind)
        except msgspec.ValidationError as error:
            raise ChipgateError(f"{self._path}: {key}: {error}") from None

    def count(self, *keys: str) -> int | None:
        number = self.get(int, *keys)
        return self.checked(number, _Setting, keys[0]) if number and number > 0 else None


def read_checkpoint(folder: Path) -> Model:
    if not folder.is_dir():
        raise ChipgateError(f"{folder} is not a folder; give the one that holds config.json")
    config = _Config(folder / "config.json")
    layers = config.count("num_hidden_layers", "n_layer", "num_layers")
    tied = config.get(bool, "tie_word_embeddings") is not False
    tensors = [tensor for name, tensor in _tensors(folder) if _is_served(name, layers, tied=tied)]
    if not tensors:
        raise ChipgateError(f"{folder}: its safetensors files hold no weights of a language model")
    stored, method = _format(config, folder, tensors)
    heads = config.count("num_attention_heads", "n_head")
    kv_heads = 1 if config.get(bool, "multi_query") else config.count("num_key_value_heads", "num_kv_heads") or heads
    attention, kv_values = _attention(config, layers, heads, kv_heads)
    positions, stretch = _positions(config)
    return Model(
        parameters=sum(prod(tensor.shape) for tensor in tensors) or None,
        weight_bytes=sum(map(_served_bytes, tensors)) or None,
        format=stored,
        quantization=method,
        dtype=config.get(str, "dtype", "torch_dtype"),
        no_float16=config.get(str, "model_type") in ("gemma2", "gemma3", "gemma3_text", "glm4"),
        heads=heads,
        kv_heads=None if attention == "mla" else kv_heads,
        attention=attention,
        kv_values=kv_values,
        experts=config.count("num_local_experts", "num_experts", "n_routed_experts", "moe_num_experts") or 0,
        positions=positions,
        stretch=stretch,
        source="its config.json and safetensors headers",
    )


def _tensors(folder: Path) -> Iterator[tuple[str, _Tensor]]:
    """Only those of the files that the index lists: a folder may hold the weights twice."""
    index = folder / _INDEX
    if not (index.exists() or (folder / _SINGLE).exists()):
        raise ChipgateError(f"{folder} has neither {_SINGLE} nor {_INDEX}; weights in other formats cannot be read")
    listed = _decoded(index, _bytes_of(index), _Index).weight_map if index.exists() else None
    for file in sorted(set(listed.values())) if listed else (_SINGLE,):
        path = folder / file
        for name, tensor in _decoded(path, _header(path), dict[str, _Tensor]).items():
            if not listed or listed.get(name) == file:
                yield name, tensor


def _header(path: Path) -> bytes:
    with _regular(path).open("rb") as file:
        start = file.read(8)
        if start == b"version ":
            raise ChipgateError(f"{path} is a Git LFS pointer; fetch the file with `git lfs pull`")
        length = int.from_bytes(start, "little")
        if not 0 < length <= min(_LONGEST_JSON, path.stat().st_size - 8):
            raise ChipgateError(f"{path} is not a safetensors file, or is cut short")
        return file.read(length)


def _bytes_of(path: Path) -> bytes:
    if _regular(path).stat().st_size > _LONGEST_JSON:
        raise ChipgateError(f"{path} is larger than the limit of {_LONGEST_JSON:,} bytes")
    return path.read_bytes().removeprefix(b"\xef\xbb\xbf")


def _regular(path: Path) -> Path:
    if "\0" in str(path) or not path.is_file():
        raise ChipgateError(f"{path} is missing")
    return path


def _decoded(path: Path, raw: bytes, kind: type[T]) -> T:
    try:
        data = json.loads(raw)  # Python writes Infinity into some configs, which only its own parser takes
        if isinstance(data, dict):
            data.pop("__metadata__", None)
        return msgspec.convert(data, kind)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise ChipgateError(f"{path} cannot be read: {error}") from None


def _is_served(name: str, layers: int | None, *, tied: bool) -> bool:
    layer = _LAYER.search(name)
    draft = layer is not None and layers is not None and int(layer[1]) >= layers
    return not (draft or _LEFT_OUT.search(name) or (tied and _OUTPUT.search(name)))


def _served_bytes(tensor: _Tensor) -> int:
    start, end = tensor.data_offsets
    return prod(tensor.shape) * _FLOATS[tensor.dtype] if tensor.dtype in _FLOATS else max(0, end - start)


def _format(config: _Config, folder: Path, tensors: list[_Tensor]) -> tuple[Format, str | None]:
    settings = config.get(dict, "quantization_config") or {}
    method = settings.get("quant_method")
    method = method if isinstance(method, str) else "modelopt" if (folder / "hf_quant_config.json").exists() else None
    commonest = max(tensors, key=lambda tensor: (tensor.dtype not in _FLOATS, prod(tensor.shape))).dtype
    if method is None and not commonest.startswith("F8"):
        return "fp32" if commonest == "F32" else "16-bit", None
    if method == "mxfp4":
        return "mxfp4", method
    if commonest.startswith("F8"):
        return "fp8", method
    eight = commonest == "I8" or settings.get("bits") == 8
    return "8-bit" if eight else "4-bit", "modelopt_fp4" if method == "modelopt" else method


def _attention(config: _Config, layers: int | None, heads: int | None, kv_heads: int | None) -> tuple[str, int | None]:
    """Both are left out for a type of model whose cache is not known."""
    kind = config.get(str, "model_type") or ""
    if not (layers and heads and kv_heads and (_PLAIN.fullmatch(kind) or kind in _LISTS_ITS_LAYERS)):
        return "", None
    if latent := config.count("kv_lora_rank"):
        return "mla", layers * (latent + (config.count("qk_rope_head_dim") or 0))
    other = "sliding"
    if listed := config.get(list[str], "layer_types"):
        full = listed.count("full_attention")
        other = next((_LAYER_KINDS.get(each, "other") for each in listed if each != "full_attention"), "")
    elif kind in _LISTS_ITS_LAYERS:
        full = layers // (config.count("sliding_window_pattern") or _ONE_FULL_LAYER_IN.get(kind, layers + 1))
        other = other if kind in _ONE_FULL_LAYER_IN else "other"
    else:
        full = 0 if config.count("sliding_window") and config.get(bool, "use_sliding_window") is not False else layers
    size = config.count("head_dim") or (config.count("hidden_size", "n_embd") or 0) // heads
    name = "mha" if kv_heads == heads else "mqa" if kv_heads == 1 else "gqa"
    return name + (f"+{other}" if full < layers and other else ""), 2 * full * kv_heads * size or None


def _positions(config: _Config) -> tuple[int | None, int]:
    """The longest that any release of a server derives, and a factor that only some apply."""
    positions = config.count("max_position_embeddings", "n_positions", "max_seq_len", "seq_length")
    if positions is None:
        return None, 1
    rope = config.get(dict, "rope_scaling", "rope_parameters") or {}
    rope = rope["full_attention"] if isinstance(rope.get("full_attention"), dict) else rope
    kind = rope.get("rope_type", rope.get("type"))
    factor = max(config.checked(rope.get("factor") or 1, _Factor, "factor"), 1)
    if (config.get(str, "model_type") or "").startswith("gemma3"):
        return positions, ceil(factor)
    key = "original_max_position_embeddings"
    original = config.checked(rope.get(key) or 0, _Setting, key) if kind == "yarn" else None
    scaled = 0 if kind in ("llama3", "longrope", "su") else (original or positions) * factor
    return max(positions, int(scaled), config.count("model_max_length") or 0), 1
