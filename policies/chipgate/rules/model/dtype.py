from __future__ import annotations

from chipgate.analysis.gpu import GpuHardware
from chipgate.analysis.model_fit import gpu_doubt, server_gpu
from chipgate.analysis.model_servers import Server, servers
from chipgate.rules.context import Context
from chipgate.rules.examples.servers import serving
from chipgate.rules.gpu_places import chosen_here
from chipgate.rules.messages import doubted
from chipgate.rules.model.messages import older_than, set_elsewhere
from chipgate.rules.rule import Example, Outcomes, Problem, Undecided, rule
from chipgate.subjects.program import Program
from chipgate.subjects.workload import Workload

_BFLOAT16 = "8.0"
_NEWER_GPU = f"a GPU of compute capability {_BFLOAT16} or more"


def _examples() -> tuple[Example, Example]:
    serve = "vllm serve Qwen/Qwen3-1.7B --dtype="
    return serving("nvidia-tesla-t4", 1, f"{serve}bfloat16"), serving("nvidia-tesla-t4", 1, f"{serve}float16")


@rule(
    "model-dtype",
    on=(Workload, Program),
    about="servers",
    quiet_after=("gpu-machine",),
    on_fragments=True,
    examples=_examples,
)
def dtype(subject: Workload | Program, context: Context) -> Outcomes:
    """A server's data type must suit its GPU and its model.

    vLLM refuses `--dtype bfloat16` below compute capability 8.0, as on a T4 or a V100; SGLang falls back to float16.
    Up to vLLM 0.7, `auto` fails in the same way for a model that is stored in bfloat16, which is a warning.

    Gemma 2 and 3 overflow in float16, so vLLM refuses that from 0.11 on. It is a warning where the image does not tell
    the release.

    Source: https://docs.vllm.ai/en/latest/configuration/engine_args.html
    """
    for server in context.derive(servers):
        gpu = server_gpu(server, subject, context.catalog)
        written = server.text("dtype")
        too_old = gpu.model is not None and older_than(gpu.model, _BFLOAT16) and server.entry.refuses_bfloat16
        if written.value in ("float16", "half"):
            yield from _float16(server, too_old=too_old)
        elif too_old and written.unknown:
            yield Undecided("the data type is not known", written.at)
        elif too_old:
            yield from _bfloat16(server, gpu)


def _bfloat16(server: Server, gpu: GpuHardware) -> Outcomes:
    written, model, release = server.text("dtype"), server.model, server.release
    if written.value == "bfloat16":
        asked, doubt = f"{server.title} is told to use bfloat16", server.doubt or gpu_doubt(server, gpu)
    elif not server.has("dtype") and model and model.dtype == "bfloat16" and release and release.keeps_bfloat16:
        asked, doubt = f"this {server.title} takes bfloat16 from {model.id}", "later releases fall back to float16"
    else:
        return
    has = f"the {gpu.model.title} has {gpu.model.capability}" if gpu.model else ""
    half = "" if model and model.no_float16 else f"write {server.entry.flag('dtype')}=float16, or "
    yield Problem(
        doubted(f"{asked}, which needs compute capability {_BFLOAT16}, but {has}", doubt),
        written.at,
        help=f"{half}use {_NEWER_GPU}",
        label=f"needs compute capability {_BFLOAT16}",
        related=(*set_elsewhere(server, written.at, "dtype"), *chosen_here(gpu, written.at)),
        severity="warning" if doubt else None,
    )


def _float16(server: Server, *, too_old: bool) -> Outcomes:
    model, at = server.model, server.text("dtype").at
    if not (model and model.no_float16 and (server.release or server.entry.releases[-1]).refuses_float16):
        return
    doubt = server.model_doubt or (None if server.release else "older releases accept it")
    yield Problem(
        doubted(f"{model.id} overflows in float16, so {server.title} refuses it", doubt),
        at,
        help=f"write {server.entry.flag('dtype')}=bfloat16" + (f", on {_NEWER_GPU}" if too_old else ""),
        label="not for this model",
        related=set_elsewhere(server, at, "dtype", "model"),
        severity="warning" if doubt else None,
    )
