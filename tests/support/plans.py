"""Small Terraform plans, in the shape that `terraform show -json` prints."""

import json


def resource(type, name="main", *, unknown=None, actions=("create",), before=None, module="", **values):
    return {
        "address": f"{module}.{type}.{name}".lstrip("."),
        "mode": "managed",
        "type": type,
        "change": {
            "actions": list(actions),
            "before": before,
            "after": None if actions == ("delete",) else {"name": name, **values},
            "after_unknown": unknown or {},
        },
    }


def node_pool(name="pool", *, machine_type="e2-standard-4", config=None, **rest):
    node_config = [{"machine_type": machine_type, **(config or {})}]
    return resource("google_container_node_pool", name, node_config=node_config, **rest)


def cluster(name="lab", **rest):
    return resource("google_container_cluster", name, **rest)


def root_module(*changes):
    """Each resource in a module sits two modules deep."""
    root, nested = [], []
    for change in changes:
        if (values := change["change"]["after"]) is not None:
            entry = {key: change[key] for key in ("address", "mode", "type")} | {"values": values}
            (nested if change["address"].startswith("module.") else root).append(entry)
    return {"root_module": {"resources": root, "child_modules": [{"child_modules": [{"resources": nested}]}]}}


def plan(*changes, **sections):
    data = {"format_version": "1.2", "terraform_version": "1.9.8", "planned_values": root_module(*changes)}
    return json.dumps(data | {"resource_changes": list(changes)} | sections, indent=2)
