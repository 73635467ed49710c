"""Small Cluster Toolkit blueprints."""

import yaml

SOURCES = {
    "cluster": "modules/scheduler/gke-cluster",
    "pool": "modules/compute/gke-node-pool",
    "policy": "modules/compute/resource-policy",
    "networks": "modules/network/multivpc",
    "kueue": "modules/management/kubectl-apply",
    "vm": "modules/compute/vm-instance",
    "nodeset": "community/modules/compute/schedmd-slurm-gcp-v6-nodeset",
    "tpu-nodeset": "community/modules/compute/schedmd-slurm-gcp-v6-nodeset-tpu",
}


def module(id, /, *use, source=None, **settings):
    """A module whose source follows from its id, less any trailing digits, unless one is given."""
    return {"id": id, "source": source or SOURCES[id.rstrip("0123456789")], "use": list(use), "settings": settings}


def blueprint(*modules, top=None, **variables):
    groups = [{"group": "primary", "modules": list(modules)}]
    data = {"blueprint_name": "demo", **(top or {}), "vars": variables, "deployment_groups": groups}
    return yaml.safe_dump(data, sort_keys=False)


def deployment(**variables):
    return yaml.safe_dump({"vars": variables}, sort_keys=False)
