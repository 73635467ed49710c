from __future__ import annotations

from chipgate.fields.cursor import NOWHERE
from chipgate.rules.cluster.taints import taint_on, toleration_for
from chipgate.rules.context import Context
from chipgate.rules.examples.manifests import manifest, pod_spec
from chipgate.rules.examples.nodes import node
from chipgate.rules.fitting import fit_on
from chipgate.rules.messages import listed
from chipgate.rules.rule import Example, Outcomes, Problem, Undecided, rule
from chipgate.scheduling.needs import LabelNeed, Need, ResourceNeed, TaintNeed
from chipgate.scheduling.stranded import stranded
from chipgate.subjects.device_plugin import DevicePlugin
from chipgate.subjects.node_group import NodeGroup


def _examples() -> tuple[Example, Example]:
    taint = {"key": "sku", "value": "gpu", "effect": "NoSchedule"}
    nodes = node({}, labels={"nvidia.com/gpu.present": "true"}, taints=[taint])

    def example(**fields: object) -> Example:
        volumes = [{"name": "sockets", "hostPath": {"path": "/var/lib/kubelet/device-plugins"}}]
        spec = pod_spec(image="nvcr.io/nvidia/k8s-device-plugin:v0.17.1", volumes=volumes) | fields
        labels = {"app": "plugin"}
        body = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": spec}}
        return Example(manifest("apps/v1", "DaemonSet", "plugin", body), cluster=nodes)

    return example(), example(tolerations=[taint])


@rule("cluster-device-plugin", on=DevicePlugin, severity="warning", examples=_examples)
def device_plugin(plugin: DevicePlugin, context: Context) -> Outcomes:
    """A device plugin must be able to run on the nodes that have its device.

    A node offers no GPU until the vendor's plugin runs on it. The plugin requests none itself, so no cloud adds a
    toleration for it, and the vendors' manifests tolerate only the taint that is named after their resource. On a pool
    with another taint, such as AKS's `sku=gpu`, the DaemonSet looks healthy while every job stays Pending.

    A plugin is known by its image and by its mount of the kubelet's `device-plugins` folder. A node has the device if
    its machine type, a label, a taint or a resource says so. A plugin may leave some such nodes out by its selector,
    and nodes that offer the device already may have it from another DaemonSet.

    Source: https://kubernetes.io/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins/
    """
    cluster, pod = context.cluster, plugin.pods.pod
    if cluster.unavailable:
        yield Undecided(f"the cluster's pools are not known: {cluster.unavailable}", plugin.at)
        return
    if cluster.nodes is None or pod is None:
        return
    if not pod.complete:
        yield Undecided("the pod is only partly written here, so where it runs is not known", pod.at)
        return
    fit = fit_on(plugin.pods, cluster.nodes, context)
    if (found := stranded(fit, plugin.device, context.catalog)) is None:
        return
    group, unmet = found
    obstacles, remedies = zip(*(_obstacle(need, group) for need in unmet), strict=True)
    yield Problem(
        f"this device plugin cannot run on {group.title}, which {listed(obstacles, 'and')}; "
        f"without one, pods get no {plugin.device.resource} there",
        plugin.at if unmet[0].at is NOWHERE else unmet[0].at,
        help=" and ".join(dict.fromkeys(remedies)),
    )


def _obstacle(need: Need, group: NodeGroup) -> tuple[str, str]:
    if isinstance(need, TaintNeed):
        return f"has the taint {taint_on(group, need)}", f"add the toleration {toleration_for(need)}"
    if isinstance(need, ResourceNeed):
        return f"has too little {need.resource}", f"request less {need.resource}"
    if not isinstance(need, LabelNeed) or need.on_name:
        return "is not among the nodes that it selects", "select the nodes by a label"
    has = dict(group.labels).get(need.key or "")
    obstacle = f"has no label {need.key}" if has is None else f"has {need.key}: {has}"
    return obstacle, "label the nodes or select a label that they have"
