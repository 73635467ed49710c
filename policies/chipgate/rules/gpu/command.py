from __future__ import annotations

import re

from chipgate.fields.placeholders import has_placeholder
from chipgate.rules.context import Context
from chipgate.rules.examples.manifests import gpu_spec, pod
from chipgate.rules.rule import Example, Outcomes, Problem, rule
from chipgate.subjects.workload import Container, Workload
from chipgate.values.patterns import regex

# A name and then more, or a path and then a flag: a folder's name may hold a blank.
_LINE = regex(r"\s*+(?:[\w.-]++\s++\S|[\w./-]++\s++-)", re.ASCII)
_SHELL = regex(r"(?:/[\w/]*/)?(?:ba|da|z)?sh")
_SCRIPT_OPTION = regex(r"-[a-z]{0,8}c[a-z]{0,8}")
_FLAG = regex(r"--[a-z]")
_TAKES_ARGUMENTS = regex(r"\$\{?[@*#\d(]|\bgetopts\b|\bsource\b|(?:^|\s)\.\s|\bfor \w+\s*[;\n]")
_LOOKED_AT = 200  # characters of the first word


def _examples() -> tuple[Example, Example]:
    def example(*words: str) -> Example:
        return Example(pod(gpu_spec("nvidia-l4", command=words)))

    return example("python3 train.py --epochs=3"), example("python3", "train.py", "--epochs=3")


@rule("gpu-command", on=Workload, examples=_examples)
def command(workload: Workload, _context: Context) -> Outcomes:
    """The `command` of a container with accelerators must reach its program as separate words.

    No shell reads `command` and `args`. A whole line in the first item is taken as the name of a program, and the
    container fails to start once its node is there. KubeRay joins the items into a script, so its pods pass.

    After `sh -c`, only the next item is the script. Flags in further items never reach the program unless the script
    passes them on with `"$@"`, which is a warning.

    Source: https://kubernetes.io/docs/tasks/inject-data-application/define-command-argument-container/
    """
    if workload.pod is None or workload.traits.joins_command:
        return
    for container in workload.containers:
        if container.entrypoint_written and container.command and (container.accelerators or container.claims):
            yield from _judged(container)


def _judged(container: Container) -> Outcomes:
    words = container.command
    first = (words[0].value or "")[:_LOOKED_AT]
    if container.in_part:
        return
    if _LINE.match(first) and not has_placeholder(first):
        yield Problem(
            "the first item of command holds a whole line, which is taken as the name of one program",
            words[0].at,
            help="write each word as an item of its own, or put sh and -c in front",
            label="no shell splits this",
        )
    elif len(words) > 3 and _SHELL.fullmatch(first) and _SCRIPT_OPTION.fullmatch(words[1].value or ""):
        script = words[2].value
        lost = next((word for word in words[3:] if _FLAG.match(word.value or "")), None)
        if lost and script and not (script.startswith("-") or _TAKES_ARGUMENTS.search(script) or "{{" in script):
            yield Problem(
                "the shell runs only the item after -c, so this flag and the other later items are ignored",
                lost.at,
                help="move them into the script, or run the program without a shell",
                label="never reaches the program",
                severity="warning",
            )
