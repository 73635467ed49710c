"""What xpk's rules have in common."""

from __future__ import annotations

from chipgate.documents.node import Value
from chipgate.fixes import Edit, Fix
from chipgate.rules.rule import Example

A3_MEGA, A3_ULTRA, A4 = "h100-mega-80gb-8", "h200-141gb-8", "b200-8"
CLUSTER = "cluster create --cluster=lab"
WORKLOAD = 'workload create --cluster=lab --workload=train --command="python3 train.py"'


def examples_of(command: str, failing: str, passing: str) -> tuple[Example, Example]:
    def script(flags: str) -> Example:
        return Example(f"xpk {command} \\\n  {flags}\n", "example.sh")

    return script(failing), script(passing)


def replacing(value: Value[str] | Value[int], replacement: str | int) -> Fix:
    return Fix(f"write {replacement}", (Edit(value.at, replacement),))
