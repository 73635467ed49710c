"""The parts of a Batch job, in each spelling that the API and its clients take."""

from __future__ import annotations

import re

from msgspec import Struct

from chipgate.documents.node import Node, Value
from chipgate.readers.launching import verbatim

_CAPITAL = re.compile(r"[A-Z]")


class Allocation(Struct, frozen=True):
    """The parts of an allocation policy that Batch uses: its first instance, and that one's first accelerator."""

    instance: Node
    policy: Node
    accelerator: Node
    selections: list[Node]  # instance flexibility, which overrides the policy's machine
    template: Node | None


def field(message: Node, name: str) -> Node:
    """Protocol buffers take each key in camelCase or in snake_case."""
    snake = _CAPITAL.sub(lambda capital: f"_{capital[0].lower()}", name)
    return message[snake if type(message.data) is dict and snake in message.data else name]


def repeated(node: Node) -> list[Node]:
    """gcloud takes a lone mapping for a list of one, and Google's own samples rely on that."""
    return [node] if type(node.data) is dict else node.elements()


def _first(node: Node) -> Node:
    """The first item, or else a place whose fields are absent or unknown as the list is."""
    items = repeated(node)
    return items[0] if items else Node(None, node.document, node, 0) if node.data == [] else node


def read_allocation(policy: Node) -> Allocation:
    instance = _first(field(policy, "instances"))
    machine = policy["instance"] if policy["instance"].present else instance["policy"]  # `instance` is v1alpha's
    templates = (field(instance, "instanceTemplate"), field(policy, "instanceTemplates"))
    selections = field(field(policy, "instanceFlexibilityPolicy"), "instanceSelections")
    return Allocation(
        instance=instance,
        policy=machine,
        accelerator=_first(machine["accelerators"]),
        selections=list(selections.entries().values()),
        template=next((template for template in templates if template.present), None),
    )


def command_of(container: Node) -> tuple[Value[str], ...]:
    commands = container["commands"]
    return verbatim([container["entrypoint"], *([commands] if type(commands.data) is str else commands.elements())])
