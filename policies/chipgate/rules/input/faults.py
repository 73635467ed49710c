"""Reports what the parsers and readers could not take."""

from chipgate.rules.context import Context
from chipgate.rules.rule import Example, Outcomes, Problem, Undecided, rule
from chipgate.subjects.hardware import Accelerated
from chipgate.subjects.subject import InputFault
from chipgate.values.topology import MAX_DIGITS, MAX_DIMENSIONS, exceeds_limit

_POD = """\
apiVersion: v1
kind: Pod
metadata:
  name: embed
spec:
  nodeSelector:
    cloud.google.com/gke-accelerator: nvidia-l4
    cloud.google.com/gke-accelerator-count: "1"
  containers:
  - name: main
    image: registry.example.com/embed:1.0
    resources:
      limits:
        nvidia.com/gpu: 1
"""


def _broken(right: str, wrong: str) -> tuple[Example, Example]:
    return Example(_POD.replace(right, wrong)), Example(_POD)


@rule("input-syntax", on=InputFault, examples=lambda: _broken("    image:", "     image:"))
def syntax(fault: InputFault, context: Context) -> Outcomes:
    """The file is neither valid YAML, JSON or HCL nor a template.

    A file that is named must parse. One that is found in a folder, or passed with `--changed`, is reported only if the
    broken part mentions accelerators. The other documents of the file are still checked.

    A file that parses once its placeholders are masked, or that holds Helm, Jinja or Terraform control flow, is a
    template and never a syntax error. If even that leaves it unreadable, it is listed as unread.
    """
    if fault.fault == "syntax":
        yield Problem(fault.message, fault.at, span=fault.span)
    elif fault.fault == "unread":
        yield Undecided(fault.message, fault.at, fault.flag)


@rule("input-type", on=InputFault, examples=lambda: _broken('count: "1"', "count: 1"))
def wrong_type(fault: InputFault, context: Context) -> Outcomes:
    """A field has a type that its consumer refuses.

    The usual case is a bare number or boolean in a `nodeSelector`, which takes only strings. Only fields that chipgate
    reads are checked, and only in documents that concern accelerators. The field then counts as unknown, and the rest
    of the document is judged as usual.
    """
    if fault.fault == "type":
        spelling = fault.at.document.spelling(fault.at.route)
        needs_quotes = spelling and fault.message.startswith("must be text")
        help = f'put it in quotes: "{spelling}"' if needs_quotes else None
        yield Problem(
            f"{fault.at.key if isinstance(fault.at.key, str) else fault.at.field} {fault.message}", fault.at, help
        )


@rule(
    "input-limit",
    on=(InputFault, Accelerated),
    on_fragments=True,
    examples=lambda: _broken("name: embed", "name: " + "[" * 250 + "]" * 250),
)
def past_limit(subject: InputFault | Accelerated, context: Context) -> Outcomes:
    """The input is past a limit on size, nesting, alias expansion or topology dimensions.

    The limits lie far above real use, and keep one file from taking all the time or memory of a run. They are listed
    in the page on formats.
    """
    if isinstance(subject, InputFault):
        if subject.fault == "limit":
            yield Problem(subject.message, subject.at, span=subject.span)
        return
    for shape in (subject.hardware.topology, subject.hardware.slice_topology):
        if shape.value and exceeds_limit(shape.value):
            yield Problem(f"a topology has at most {MAX_DIMENSIONS} dimensions of {MAX_DIGITS} digits each", shape.at)
