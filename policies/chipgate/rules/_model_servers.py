"""Reads from a vLLM or SGLang command how many devices it will take.

Every count is a lower bound: a flag that is not understood here can only add devices or spread them over more nodes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from math import prod
from typing import Literal

from msgspec import Struct

from chipgate.documents.node import Node, Value
from chipgate.documents.placeholders import has_placeholder
from chipgate.rules._shell_words import branches, simple_commands
from chipgate.subjects.workload import Container
from chipgate.values.image import parse_image

Words = Sequence[Value[str]]
# possible: Ray is the executor, or a script may start it. head: the container starts a cluster. remote: it joins one.
RayUse = Literal["possible", "head", "remote"]

_MODULES = {
    "vllm.entrypoints.openai.api_server": "vLLM",
    "vllm.entrypoints.api_server": "vLLM",
    "vllm.entrypoints.openai.run_batch": "vLLM",
    "dynamo.vllm": "vLLM",
    "sglang.launch_server": "SGLang",
    "sglang_router.launch_server": "SGLang",
    "sgl_jax.launch_server": "SGLang-JAX",
    "dynamo.sglang": "SGLang",
}
_PROGRAMS = {"vllm": "vLLM", "sglang": "SGLang"}
_SPELLINGS = {
    spelling: kind
    for kind, short in (("tensor", "tp"), ("pipeline", "pp"), ("data", "dp"))
    for spelling in (short, f"{short}-size", f"{kind}-parallel", f"{kind}-parallel-size")
} | {"dpl": "local", "data-parallel-size-local": "local", "n": "nnodes"}
# With any of these, vLLM's data-parallel ranks live in several processes, which may be anywhere.
_RANKS_ELSEWHERE = frozenset(("headless", "dpa", "dpb", "dpe", "dph", "dpn", "dpr")) | {
    f"data-parallel-{flag}" for flag in ("address", "backend", "external-lb", "hybrid-lb", "rank", "start-rank")
}
# Set by launchers to the GPUs that the task was given, so always right.
_DEVICE_COUNTS = ("DSTACK_GPUS_NUM", "DSTACK_GPUS_PER_NODE", "SKYPILOT_NUM_GPUS_PER_NODE")

_TRANSPARENT = re.compile(r"\w+=.*|(?:\S*/)?(?:python[\d.]*|exec|env|nohup|time|uv|run|then|else|do|\{)|-[mu]", re.S)
_NOT_LAUNCHERS = ("echo", "printf", "pkill", "pgrep", "grep")
_VARIABLE = re.compile(r"\$\((\w+)\)|\$\{(\w+)(?::?-[^}]*)?\}|\$(\w+)")
_RAY_JOINS = re.compile(r"\bray\s+(?:start\s[^\n;&]{0,300}--address|job\s)|RAY_ADDRESS")
_RAY_STARTS = re.compile(r"\bray\s+start\b|multi-node-serving|\bray[_-]\w{1,40}\.sh|run_cluster\.sh")
_RAY_HINTS = re.compile(r"\bray\b|\.sh\b")
_SHELL_FLAG = re.compile(r"-[a-z]{0,4}c[a-z]{0,4}")
_DEEPEST_SCRIPT = 2
_LONGEST_COMMAND = 2**17  # the most that Linux passes as one argument; it also bounds the time spent here
_WRAPPED = "another program starts the server"


class Size(Struct, frozen=True):
    name: str  # tensor, pipeline or data
    value: int | None  # None where it is a variable that cannot be resolved
    at: Node
    set_at: Node  # the same place, or the variable that holds it


class Sharding(Struct, frozen=True):
    server: str
    sizes: tuple[Size, ...]
    nodes: int | None  # what --nnodes says; None if that cannot be resolved
    ray: RayUse | None
    doubt: str | None  # why this may not be the command that runs

    @property
    def devices(self) -> int:
        return prod(size.value or 1 for size in self.sizes)


class _Launch(Struct, frozen=True):
    server: str
    arguments: Words
    doubt: str | None
    script: str | None = None  # the shell text around it


def read_sharding(container: Container) -> Sharding | None:
    """That of the container's server, or of the largest if it starts several."""
    text = "\n".join(word.value for word in container.command if word.value)
    launches = list(_launches(container)) if len(text) <= _LONGEST_COMMAND else []
    if not launches:
        return None
    assigned = frozenset(re.findall(r"\b(\w++)=", text))
    ray = _ray_use(text, container.env)
    found = (_sharding(launch, container.env, assigned, ray) for launch in launches)
    return max((one for one in found if one.sizes), key=lambda one: one.devices, default=None)


def _launches(container: Container) -> Iterator[_Launch]:
    words = container.command
    if container.entrypoint_written:
        return _launches_in(words, None, None, 0)
    image = parse_image(container.image.value or "")
    if image and image.name == "vllm-openai":
        return iter([_Launch("vLLM", words, None)])
    doubt = "the image's entry point gets these arguments first"
    server = next((title for program, title in _PROGRAMS.items() if image and program in image.name), None)
    if server and (words[0].value or "").startswith("--"):
        return iter([_Launch(server, words, doubt)])
    return _launches_in(words, doubt, None, 0)


def _launches_in(words: Words, doubt: str | None, script: str | None, depth: int) -> Iterator[_Launch]:
    texts = [word.value or "" for word in words]
    if texts[0] in _NOT_LAUNCHERS:
        return
    for index, text in enumerate(texts):
        serves = texts[index + 1 : index + 2] == ["serve"]
        if server := _MODULES.get(text) or (_PROGRAMS.get(text.rpartition("/")[2]) if serves else None):
            direct = all(_TRANSPARENT.fullmatch(before) for before in texts[:index])
            wrapped = None if direct else _WRAPPED
            yield _Launch(server, words[index + 1 + serves :], doubt or wrapped, script)
            return
    # The words are a shell with its script, or the lines of a script. Any other program may run its text elsewhere.
    runs_here = depth == 0 and (" " in texts[0] or any(_SHELL_FLAG.fullmatch(text) for text in texts))
    for word, text in zip(words, texts, strict=True):
        if depth < _DEEPEST_SCRIPT and " " in text and ("vllm" in text or "sgl" in text):
            inner = doubt or ("the script may take another branch" if branches(text) else None)
            inner = inner or (None if runs_here else _WRAPPED)
            for command in simple_commands(word):
                yield from _launches_in(command, inner, text, depth + 1)


def _sharding(launch: _Launch, env: Mapping[str, Value[str]], assigned: frozenset[str], ray: RayUse | None) -> Sharding:
    flags, open_ended = _flags(launch.arguments)

    def size(name: str, flag: str) -> Size:
        written = flags[flag]
        value = _resolved(written, env, assigned, in_shell=launch.script is not None)
        return Size(name, _count(value.value), written.at, value.at)

    counted = {"tensor": "tensor", "pipeline": "pipeline", "data": _data_flag(launch.server, flags)}
    sizes = tuple(size(name, flag) for name, flag in counted.items() if flag in flags and not _follows(flags[flag]))
    if "local" in flags and size("data", "local").value == 0:  # an API server whose engines all run elsewhere
        sizes = ()
    backends = (flags.get("distributed-executor-backend"), flags.get("data-parallel-backend"))
    uses_ray = "worker-use-ray" in flags or any(backend and backend.value != "mp" for backend in backends)
    more_flags = "more flags come from a variable or a file" if open_ended or "config" in flags else None
    return Sharding(
        launch.server,
        sizes,
        size("nodes", "nnodes").value if "nnodes" in flags else 1,
        (ray or ("possible" if uses_ray else None)) if launch.server == "vLLM" else None,
        launch.doubt or more_flags,
    )


def _data_flag(server: str, flags: Mapping[str, Value[str]]) -> str:
    """The flag whose data parallelism takes further devices of this server; empty if none does."""
    if server == "SGLang-JAX" or "enable-dp-attention" in flags:  # it then divides the tensor-parallel devices
        return ""
    return "local" if "local" in flags or not _RANKS_ELSEWHERE.isdisjoint(flags) else "data"


def _flags(arguments: Words) -> tuple[dict[str, Value[str]], bool]:
    """Each flag's last value, and whether a variable stands where it could hold more flags."""
    flags: dict[str, Value[str]] = {}
    awaiting: str | None = "model"
    open_ended = False
    for word in arguments:
        text = word.value
        if text is not None and text.startswith("-"):
            spelling, equals, value = text.lstrip("-").partition("=")
            spelling = spelling.replace("_", "-")
            name = _SPELLINGS.get(spelling, spelling)
            flags[name] = Value(value, word.state, word.at)
            awaiting = None if equals or name.startswith(("enable-", "disable-", "trust-", "enforce-")) else name
        elif awaiting:
            flags[awaiting], awaiting = word, None
        else:
            open_ended = open_ended or text is None or text in ("$@", "$*") or has_placeholder(text)
    return flags, open_ended


def _resolved(
    word: Value[str], env: Mapping[str, Value[str]], assigned: frozenset[str], *, in_shell: bool
) -> Value[str]:
    """The variable that `word` consists of, where the container sets it. Without a shell only `$(NAME)` expands."""
    match = _VARIABLE.fullmatch(word.value or "")
    if match is None:
        return word
    name = match[match.lastindex or 0]
    expands = match[1] is not None or (in_shell and name not in assigned)
    return env.get(name, word) if expands else word


def _follows(word: Value[str]) -> bool:
    match = _VARIABLE.fullmatch(word.value or "")
    return match is not None and match[match.lastindex or 0] in _DEVICE_COUNTS


def _count(text: str | None) -> int | None:
    return int(text) if text and text.isascii() and text.isdecimal() and len(text) < 10 else None


def _ray_use(text: str, env: Mapping[str, Value[str]]) -> RayUse | None:
    words = text.replace("\\\n", " ")
    if "RAY_ADDRESS" in env or (_RAY_JOINS.search(words) and "--head" not in words):
        return "remote"
    if _RAY_STARTS.search(words) or "TPU_MULTIHOST_BACKEND" in env:
        return "head"
    return "possible" if _RAY_HINTS.search(words) or any(name.startswith("RAY_") for name in env) else None
