from __future__ import annotations

from chipgate.analysis.model_servers import servers
from chipgate.rules.context import Context
from chipgate.rules.examples.servers import serving
from chipgate.rules.messages import doubted
from chipgate.rules.model.messages import set_elsewhere, unknown_model
from chipgate.rules.rule import Example, Outcomes, Problem, Undecided, rule
from chipgate.subjects.program import Program
from chipgate.subjects.workload import Workload


def _examples() -> tuple[Example, Example]:
    serve = "vllm serve Qwen/Qwen3-4B --max-model-len="
    return serving("nvidia-l4", 1, f"{serve}65536"), serving("nvidia-l4", 1, f"{serve}40960")


@rule("model-length", on=(Workload, Program), about="servers", on_fragments=True, examples=_examples)
def length(subject: Workload | Program, context: Context) -> Outcomes:
    """A server cannot be asked for a longer context than its model has.

    vLLM and SGLang refuse a `--max-model-len` or `--context-length` above the positions in the model's config. `32k`
    is 32000 and `32K` is 32768. It passes with `auto`, with RoPE scaling or another override of the config, and with
    `VLLM_ALLOW_LONG_MAX_MODEL_LEN` or `SGLANG_ALLOW_OVERWRITE_LONGER_CONTEXT_LEN`.

    An image can set those variables, and so can `envFrom` or the shell that runs a script. So it is an error only with
    the server's own image and every variable in the manifest, and otherwise a warning.

    Source: https://docs.vllm.ai/en/latest/configuration/engine_args.html
    """
    for server in context.derive(servers):
        written, model, entry = server.length, server.model, server.entry
        fitted = server.text("length").value in ("auto", "-1")
        if written.absent or fitted or server.has("longer") or server.has("changes_model"):
            continue
        if model is None:
            yield unknown_model(server)
        elif written.value is None or model.positions is None:
            unknown = f"the longest context of {model.id}" if written.value else "the context length"
            yield Undecided(f"{unknown} is not known", written.at)
        elif written.value > (most := model.positions * (model.stretch if entry.stretches else 1)):
            hidden = server.container.hides_variables or not server.stock
            variable = next(iter(entry.variables.get("longer", ())), None)
            doubt = server.doubt or (f"{variable} may be set elsewhere" if hidden and variable else None)
            yield Problem(
                doubted(f"{server.title} is asked for {written.value} tokens, but {model.id} has {most}", doubt),
                written.at,
                help=f"write {entry.flag('length')}={most} or less, or extend the model by RoPE scaling",
                label=f"at most {most}",
                related=set_elsewhere(server, written.at, "length", "model"),
                severity="warning" if doubt else None,
            )
