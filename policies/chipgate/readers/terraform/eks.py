"""EKS's managed node groups, with the launch templates that they name."""

from __future__ import annotations

from base64 import b64decode
from collections.abc import Iterator

from chipgate.catalog import Catalog
from chipgate.fields.cursor import Value
from chipgate.readers import node_groups
from chipgate.readers.terraform import machines
from chipgate.readers.terraform.plan import Resource, Resources
from chipgate.readers.terraform.term import Term
from chipgate.subjects.pool import Fabric, Nodes, Pool
from chipgate.subjects.subject import Subject

NODE_GROUP = "aws_eks_node_group"
TEMPLATE = "aws_launch_template"

_SERVICE = "eks"
_DEFAULT_TYPE = "t3.medium"
_EFA_TYPES = ("efa", "efa-only")


def read_node_group(group: Resource, plan: Resources, catalog: Catalog) -> Iterator[Subject]:
    values = group.values
    template = _template(group, plan)
    choices = node_groups.choices(_machine_types(group, template, plan), _SERVICE, catalog)
    name = values["node_group_name"].text().value
    script = _decoded(template["user_data"].text().value or "")
    written = machines.nodes(values["labels"], values["taint"], None)
    capacity = plan.as_configured(values["capacity_type"], group)
    own = {
        "eks.amazonaws.com/nodegroup": name,
        "eks.amazonaws.com/capacityType": "ON_DEMAND" if capacity.absent else capacity.text().value,
    }
    yield Pool(
        kind=NODE_GROUP,
        name=name or group.address,
        at=values.at,
        hardware=choices[0],
        alternatives=choices if len(choices) > 1 else (),
        size=node_groups.size(values["scaling_config"].block()["max_size"].integer()),
        image=_image(group, template, plan, catalog),
        kubernetes_version=values["version"].name(),
        own_driver=node_groups.installs_driver(script),
        fabric=_fabric(template["network_interfaces"]),
        nodes=Nodes(
            labels={key: value for key, value in own.items() if value} | dict(written.labels),
            taints=written.taints,
            unsure=written.unsure or template["user_data"].unknown or node_groups.registers_node(script),
            among_others=True,
            managed_by=_SERVICE,
        ),
    )


def _template(group: Resource, plan: Resources) -> Term:
    """The launch template's attributes: absent without one, unknown where it or the version used is not here."""
    block = group.values["launch_template"].block()
    if not block.known:
        return block
    if keys := [key for key in ("id", "name") if block[key].known]:
        named = (plan.target(TEMPLATE, block[key], group, "launch_template", key) for key in keys)
        template = next(filter(None, named), None)
    else:
        key = "name" if plan.as_configured(block["id"], group).absent else "id"
        template = plan.target(TEMPLATE, block[key], group, "launch_template", key)
        template = template or plan.beside(TEMPLATE, group, "launch_template", key)
    if template is None:
        return Term.unknown_at(block.at)
    used = template.values["default_version"] if block["version"].data == "$Default" else block["version"]
    number = used.text().value or ""
    is_older = template.exists and number.isdecimal() and number != template.values["latest_version"].text().value
    return Term.unknown_at(block.at) if is_older else template.values


def _machine_types(group: Resource, template: Term, plan: Resources) -> list[Value[str]]:
    """EKS takes them from the group or from its template, never from both."""
    listed, one = plan.as_configured(group.values["instance_types"], group), template["instance_type"]
    if types := [each.name() for each in listed.elements()]:
        return types
    if not one.absent:
        return [one.name()]
    return [listed.at.unknown() if listed.unknown else Value(_DEFAULT_TYPE, "defaulted", listed.at)]


def _image(group: Resource, template: Term, plan: Resources, catalog: Catalog) -> Value[str]:
    ami_type = plan.as_configured(group.values["ami_type"], group)
    if template["image_id"].known or (ami_type.absent and not template.absent):
        return ami_type.at.unknown()
    if ami_type.absent:
        return Value(catalog.pools[_SERVICE].default_image, "defaulted", ami_type.at)
    return ami_type.text()


def _fabric(interfaces: Term) -> Fabric:
    kinds = [each["interface_type"].text() for each in interfaces.elements()]
    if interfaces.unknown or any(kind.unknown for kind in kinds):
        return Fabric(attached=interfaces.at.unknown())
    count = sum(kind.value in _EFA_TYPES for kind in kinds)
    return Fabric(attached=interfaces.at.derived(count > 0), interfaces=interfaces.at.derived(count))


def _decoded(user_data: str) -> str:
    try:
        return b64decode(user_data).decode(errors="replace")
    except ValueError:
        return user_data
