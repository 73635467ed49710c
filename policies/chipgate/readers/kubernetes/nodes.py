"""Node objects. They are facts about the target and are never judged, so what is malformed is only left unknown."""

from __future__ import annotations

from typing import Any, Literal

from chipgate.cluster.machine import Gap, Machine, Supply, all_shared, shared
from chipgate.documents.placeholders import has_placeholder
from chipgate.subjects.labels import DRIVER_CHOICE, GPU_ACCELERATOR, INSTANCE_TYPES, NODE_POOL
from chipgate.subjects.pool import Taint
from chipgate.values.gke_version import parse_gke_version
from chipgate.values.nvidia_versions import parse_driver
from chipgate.values.quantity import Quantity, parse_quantity

# Taints that tell of a node's state today, and not of what its pool is for. Most are those that
# kubernetes/autoscaler sets aside in cluster-autoscaler/utils/taints/taints.go.
_TRANSIENT_TAINTS = (
    "node.kubernetes.io/",
    "node.cloudprovider.kubernetes.io/",
    "node.cilium.io/",
    "readiness.k8s.io/",
    "startup-taint.cluster-autoscaler.kubernetes.io/",
    "status-taint.cluster-autoscaler.kubernetes.io/",
    "ignore-taint.cluster-autoscaler.kubernetes.io/",
    "ToBeDeletedByClusterAutoscaler",
    "cloud.google.com/impending-node-termination",
    "cloud.google.com/maintenance-window-started",
    "node.gke.io/balloon-pod-resize",
    "NodeWithImpairedVolumes",
    "karpenter.sh/",
)
_DRIVER_ANNOTATION = "cloud.google.com/cuda.driver-version.full"
_DRIVER_LABELS = (
    ("nvidia.com/cuda.driver-version.full",),
    tuple(f"nvidia.com/cuda.driver-version.{part}" for part in ("major", "minor", "revision")),
    tuple(f"nvidia.com/cuda.driver.{part}" for part in ("major", "minor", "rev")),
)


def read_node(node: dict[str, Any]) -> Machine:
    metadata, status = part(node, "metadata"), part(node, "status")
    name = str(metadata.get("name") or "")
    written = {str(key): _label_text(value) for key, value in part(metadata, "labels").items()}
    labels = {key: value for key, value in written.items() if not has_placeholder(value)}
    resources, all_resources = _resources(status)
    gaps: dict[Gap, bool] = {"labels": len(labels) < len(written), "resources": not all_resources}
    return Machine(
        title=shared(f"pool {labels[NODE_POOL]}" if NODE_POOL in labels else f"node {name}"),
        name=name,
        labels=tuple(map(shared, labels.items())),
        taints=all_shared(_taints(part(node, "spec").get("taints"))),
        resources=all_shared(resources.items()),
        supply=shared(_supply(labels, part(metadata, "annotations"), part(status, "nodeInfo"))),
        gaps=tuple(gap for gap, is_open in gaps.items() if is_open),
        provisioner=_provisioner(name, labels),
    )


def part(holder: dict[str, Any], key: str) -> dict[str, Any]:
    found = holder.get(key)
    return found if isinstance(found, dict) else {}


def _label_text(value: Any) -> str:
    """A file written by hand may leave `true` or `4` unquoted."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | float) or (isinstance(value, int) and abs(value) < 2**63) else ""


def _resources(status: dict[str, Any]) -> tuple[dict[str, Quantity], bool]:
    """What pods can have, and whether that is all. A device that is unhealthy today still counts."""
    capacity = {str(name): parse_quantity(_label_text(text)) for name, text in part(status, "capacity").items()}
    allocatable = {str(name): parse_quantity(_label_text(text)) for name, text in part(status, "allocatable").items()}
    amounts = (allocatable or capacity) | {name: amount for name, amount in capacity.items() if "/" in name}
    known = {name: amount for name, amount in amounts.items() if amount is not None}
    return known, bool(known) and len(known) == len(amounts)


def _taints(listed: Any) -> list[Taint]:
    entries = [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []
    taints = (Taint(*(_label_text(entry.get(field)) for field in ("key", "value", "effect"))) for entry in entries)
    return [taint for taint in taints if not taint.key.startswith(_TRANSIENT_TAINTS)]


def _supply(labels: dict[str, str], annotations: dict[str, Any], info: dict[str, Any]) -> Supply:
    drivers = [
        _label_text(annotations.get(_DRIVER_ANNOTATION)),
        *(".".join(filter(None, map(labels.get, keys))) for keys in _DRIVER_LABELS),
    ]
    return Supply(
        gke_version=_version(_label_text(info.get("kubeletVersion")), labels),
        driver=next((driver for driver in drivers if driver and parse_driver(driver)), None),
        driver_choice=labels.get(DRIVER_CHOICE),
        machine_type=next(filter(None, map(labels.get, INSTANCE_TYPES)), None),
        gpu=labels.get(GPU_ACCELERATOR),
    )


def _version(kubelet: str, labels: dict[str, str]) -> str | None:
    """A node that is plainly not GKE's keeps its `v1.32.6`, to which none of GKE's minimum versions applies."""
    if "-gke." in kubelet:
        version = kubelet.removeprefix("v")
        return version if parse_gke_version(version) else None
    elsewhere = kubelet.startswith("v") and not any(key.startswith("cloud.google.com/gke-") for key in labels)
    return kubelet if elsewhere else None


def _provisioner(name: str, labels: dict[str, str]) -> Literal["autopilot", "autoprovisioning"] | None:
    """GKE tells both only by the names that it gives."""
    if name.startswith("gk3-"):
        return "autopilot"
    made_on_demand = labels.get(NODE_POOL, "").startswith("nap-") or "karpenter.sh/nodepool" in labels
    return "autoprovisioning" if made_on_demand else None
