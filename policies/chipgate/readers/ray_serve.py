"""Ray Serve's config, in a file of its own or in a RayService: each LLM config in it is a vLLM server."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from msgspec.structs import replace

from chipgate.catalog import Catalog
from chipgate.documents.embedded import documents_in
from chipgate.fields.cursor import UNKNOWN, Cursor, Value
from chipgate.fields.plain import list_at, mapping_at
from chipgate.readers.context import ReadContext
from chipgate.readers.launching import environment
from chipgate.readers.server_flags import server_flags
from chipgate.subjects.hardware import Hardware
from chipgate.subjects.server import DeclaredServer
from chipgate.subjects.subject import InputFault, Subject
from chipgate.subjects.workload import Container, Layout, Workload

KEY = "model_loading_config"
_CONFIG_KEYS = ("llm_configs", "llm_config", "prefill_config", "decode_config")
_OWN_BUILDERS = ("ray.serve.llm", "ray.llm.")
_MOST_SERVERS = 1000  # aliases can repeat a list in every application


def is_config(data: dict[str, Any]) -> bool:
    """One LLM config, or applications of which some have one."""
    if type(data.get(KEY)) is dict:
        return True
    return any(key in mapping_at(each, "args") for each in list_at(data, "applications") for key in _CONFIG_KEYS)


def read(top: Cursor, context: ReadContext) -> Iterator[Subject]:
    """Ray finds the devices for each server, on a cluster of which the file says nothing."""
    servers = _servers(top)
    for server in islice(servers, _MOST_SERVERS):
        name = server.at[KEY]["model_id"].data
        yield Workload(
            kind="Ray Serve model",
            name=name if type(name) is str else "",
            at=server.at,
            hardware=Hardware(),
            gpus=server.at.unknown(),
            containers=(Container(name="", at=server.at, servers=(server,)),),
            layout=Layout(pods=UNKNOWN, replicas=UNKNOWN, pooled=UNKNOWN),
            fragment=True,
        )
    if next(servers, None):
        message = f"only its first {_MOST_SERVERS} models were checked"
        yield InputFault(kind="Ray Serve config", name="", at=top, fault="unread", message=message)


def with_servers(groups: Sequence[Workload], config: Cursor, catalog: Catalog) -> list[Workload]:
    """The groups of a Ray cluster, with each server of the string `config` in the one that suits it best."""
    hosts = [index for index, group in enumerate(groups) if _ray_container(group) is not None]
    placed: dict[int, list[DeclaredServer]] = {}
    suited: dict[str | None, int] = {}
    most = _most_gpus(groups, config)
    for document in documents_in(config)[:1] if hosts else ():
        for server in islice(_servers(Cursor.root(document)), _MOST_SERVERS):
            if (wanted := server.gpu.value) not in suited:
                suited[wanted] = max(hosts, key=lambda index: _suitability(groups[index], wanted, catalog))
            placed.setdefault(suited[wanted], []).append(replace(server, cluster_gpus=most))
    return [_holding(group, placed[index]) if index in placed else group for index, group in enumerate(groups)]


def _most_gpus(groups: Sequence[Workload], at: Cursor) -> Value[int]:
    """With every group at its largest."""
    total = 0
    for group in filter(_ray_container, groups):
        pods = group.layout.most if group.layout.most.given else group.layout.replicas
        partitioned = group.pod is not None and (group.pod.claims or group.pod.requests_mig)
        if group.gpus.value is None or pods.value is None or partitioned or at.document.partial:
            return at.unknown()
        total += int(group.gpus.value) * pods.value
    return at.derived(total)


def _ray_container(group: Workload) -> Container | None:
    return next((each for each in group.containers if each.accelerators or each.claims), None)


def _holding(group: Workload, servers: list[DeclaredServer]) -> Workload:
    ray = _ray_container(group)
    containers = (replace(each, servers=tuple(servers)) if each is ray else each for each in group.containers)
    return replace(group, containers=tuple(containers))


def _suitability(group: Workload, wanted: str | None, catalog: Catalog) -> tuple[bool, bool, float]:
    """Ray may choose any group, so only the roomiest can prove that a model does not fit. Unknown counts as most."""
    on_tpu = (wanted or "").upper().startswith("TPU")
    named = catalog.gpus.by_product(wanted or "")
    matches, most = named is None, 0.0
    for hardware in group.choices:
        gpus = catalog.gpus_on(hardware.cloud)
        machine = gpus.machine(hardware.machine_type.value or "")
        models = gpus.models_named(machine.gpu if machine else hardware.gpu.value or "")
        model = models[0] if len(models) == 1 else gpus.by_product(hardware.gpu_product.value or "")
        matches = matches or model is None or (named is not None and model.chip == named.chip)
        most = max(most, machine.gpu_memory_gb if machine else model.memory_gb if model else float("inf"))
    return group.tpus.given == on_tpu, matches, most


def _servers(top: Cursor) -> Iterator[DeclaredServer]:
    if top[KEY].present and (server := _server(top, {}, None)):
        yield server
    for application in top["applications"].elements():
        arguments, builder = application["args"], application["import_path"].text().value or ""
        if type(arguments.data) is not dict:
            continue
        doubt = None if builder.startswith(_OWN_BUILDERS) else "the application's own code may change its settings"
        env = _variables(application)
        for held in map(arguments.__getitem__, _CONFIG_KEYS):
            for config in held.elements() if type(held.data) is list else (held,):  # text is the path of a file
                if type(config.data) is dict and KEY in config.data and (server := _server(config, env, doubt)):
                    yield server


def _server(config: Cursor, env: Mapping[str, Value[str]], doubt: str | None) -> DeclaredServer | None:
    if str(config["llm_engine"].data or "vllm").lower() != "vllm" or config["server_cls"].present:
        return None
    loading, settings = config[KEY], config["engine_kwargs"]
    source = loading["model_source"]
    if type(source.data) is dict:
        source = source["bucket_uri"]
    elif source.text().absent:
        source = loading["model_id"]
    flags = server_flags(settings)
    if settings.opaque or not (settings.data is None or type(settings.data) is dict):
        doubt = "more of its settings may come from elsewhere"
        flags.setdefault("tensor_parallel_size", settings.unknown())
    return DeclaredServer(
        server="vllm",
        at=config,
        model=source.text(),
        flags=flags,
        doubt=doubt,
        sized_to_fit=True,
        env={**env, **_variables(config)},
        gpu=config["accelerator_type"].text(),
    )


def _variables(at: Cursor) -> dict[str, Value[str]]:
    return environment(at["runtime_env"]["env_vars"])
