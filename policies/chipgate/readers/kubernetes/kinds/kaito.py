"""KAITO: a workspace names a machine type, which its controller provisions, and a preset model or a pod template."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from chipgate.documents.composing import changed, composed, constant, listed
from chipgate.documents.embedded import documents_in
from chipgate.fields.cursor import Cursor, Value
from chipgate.readers.bases import key_of
from chipgate.readers.kubernetes import serving
from chipgate.readers.kubernetes.kind import Kind
from chipgate.readers.kubernetes.lifecycle import Lifecycle, Ownership
from chipgate.readers.kubernetes.owner import Owner
from chipgate.readers.server_flags import server_flags
from chipgate.subjects.server import DeclaredServer
from chipgate.subjects.subject import Key
from chipgate.subjects.workload import Layout, Workload

_CONFIG, _CONFIG_FILE = "KAITO inference config", "inference_config.yaml"
_TOLERATIONS = [
    {"key": serving.GPU, "operator": "Exists", "effect": "NoSchedule"},
    {"key": "sku", "value": "gpu", "effect": "NoSchedule"},
    {"key": "kubernetes.azure.com/scalesetpriority", "value": "spot", "effect": "NoSchedule"},
]


def _on_nodes(spec: Cursor, machine: Cursor, selector: Cursor) -> Cursor:
    """The controller's selector replaces the pod's affinity, and its tolerations are added."""
    labels = selector["matchLabels"].entries()
    if machine.data:
        labels["node.kubernetes.io/instance-type"] = machine
    tolerations = spec["tolerations"]
    if not tolerations.opaque:
        tolerations = listed(tolerations, [*tolerations.elements(), *constant(tolerations, _TOLERATIONS).elements()])
    parts = {
        "nodeSelector": changed(spec["nodeSelector"], labels),
        "affinity": constant(spec["affinity"], None),
        "tolerations": tolerations,
    }
    # The nodes for a machine type are made afterwards, so those that exist say nothing.
    pod = changed(spec, parts)
    return pod.as_fragment() if machine.data else pod


def _config_keys(obj: Cursor, namespace: str) -> Iterator[Key]:
    data = obj.data
    if data.get("kind") == "ConfigMap" and type(data.get("data")) is dict and _CONFIG_FILE in data["data"]:
        yield key_of(obj, _CONFIG, namespace)


def _server(owner: Owner, preset: Cursor, config: Cursor) -> DeclaredServer:
    """`config` names a ConfigMap, whose flags come after the controller's own."""
    flags = {"tensor-parallel-size": preset.unknown(), "max-model-len": preset.derived("auto")}
    name = config.text().value
    held = owner.base(Key(_CONFIG, name, owner.namespace), _config_keys) if name else None
    documents = documents_in(held["data"][_CONFIG_FILE]) if held else []
    for document in documents[:1]:
        flags |= server_flags(Cursor.root(document)["vllm"])
    return DeclaredServer(
        server="vllm",
        at=preset,
        model=preset.text().map(owner.catalog.models.id_of_preset),
        flags=flags | {"pipeline-parallel-size": preset.unknown()},  # one stage for each node
        doubt="its ConfigMap may set other flags" if config.data and not documents else None,
        sized_to_fit=True,
    )


def _preset(
    owner: Owner, model: Cursor, machine: Cursor, selector: Cursor, config: Cursor | None, name: str = ""
) -> Iterator[Workload]:
    """The controller works out the GPUs and the nodes from the model's size. Tuning has no `config`."""
    container = composed(model, {})
    spec = _on_nodes(composed(model, {"containers": listed(model, [container])}), machine, selector)
    if template := serving.read_pod(owner, spec.as_fragment(), shared_memory=True, wanted=True):
        if config and owner.at["metadata"]["annotations"]["kaito.sh/runtime"].data in (None, "vllm"):
            servers = (_server(owner, model, config),)
            template = replace(template, containers=(replace(template.containers[0], servers=servers),))
            template = serving.with_commands_from(template, model)
        layout = Layout(replicas=model.unknown(), pooled=model.unknown())
        yield owner.workload(serving.with_some_gpus(template, model), layout, name)


def _workspace(owner: Owner, at: Cursor, selector: Cursor, replicas: Value[int]) -> Iterator[Workload]:
    machine, written = at["resource"]["instanceType"], at["inference"]["template"]
    if written.present:
        if template := serving.read_pod(owner, _on_nodes(written["spec"], machine, selector), written["metadata"]):
            yield serving.copies(owner, template, replicas)
        return
    for key in ("inference", "tuning"):
        if (model := at[key]["preset"]["name"]).present:
            yield from _preset(owner, model, machine, selector, at[key]["config"] if key == "inference" else None)


def _one_workspace(owner: Owner) -> Iterator[Workload]:
    resource = owner.at["resource"]
    return _workspace(owner, owner.at, resource["labelSelector"], resource["count"].integer(1))


def _inference_set(owner: Owner) -> Iterator[Workload]:
    return _workspace(owner, owner.spec["template"], owner.spec["labelSelector"], owner.spec["replicas"].integer(1))


def _multi_role(owner: Owner) -> Iterator[Workload]:
    spec = owner.spec
    for role in spec["roles"].elements():
        name = role["type"].text().value or ""
        model, config = spec["model"]["name"], role["runtimeConfig"]
        yield from _preset(owner, model, role["instanceType"], spec["labelSelector"], config, name)


def _rag_engine(owner: Owner) -> Iterator[Workload]:
    compute = owner.spec["compute"]
    spec = _on_nodes(composed(compute, {}), compute["instanceType"], compute["labelSelector"])
    if template := serving.read_pod(owner, spec):
        yield serving.copies(owner, template, compute["count"].integer(1))


def _kind(name: str, adapter: Callable[[Owner], Iterator[Workload]]) -> Kind:
    plural = f"{name.lower()}s"
    return Kind("kaito.sh", name, plural, adapter, versions=("v1alpha1",), webhook="kaito", markers=("kaito.sh/",))


KINDS = (
    replace(
        _kind("Workspace", _one_workspace),
        lifecycle=Lifecycle(rollout="inference"),
        ownership=Ownership(hides_pods=True),
        content=("resource", "inference", "tuning"),
        versions=("v1beta1", "v1alpha1"),
    ),
    _kind("InferenceSet", _inference_set),
    _kind("MultiRoleInference", _multi_role),
    _kind("RAGEngine", _rag_engine),
)
