from __future__ import annotations

from chipgate.analysis.model_servers import servers
from chipgate.rules.context import Context
from chipgate.rules.examples.manifests import deployment, gpu_spec, manifest
from chipgate.rules.messages import doubted
from chipgate.rules.rule import Example, Label, Outcomes, Problem, rule
from chipgate.subjects.service import Service
from chipgate.subjects.subject import Key
from chipgate.subjects.workload import Workload


def _examples() -> tuple[Example, Example]:
    def example(name: str) -> Example:
        service = manifest("v1", "Service", name, {"selector": {"app": "serve"}, "ports": [{"port": 8000}]})
        spec = gpu_spec("nvidia-l4", image="vllm/vllm-openai:v0.11.0", container={"args": ["--model", "/models/chat"]})
        return Example(f"{deployment(spec)}---\n{service}")

    return example("vllm"), example("chat")


@rule("gpu-service-name", on=Workload, severity="warning", about="servers", examples=_examples)
def service_name(workload: Workload, context: Context) -> Outcomes:
    """A Service in the namespace of a vLLM server should not be named `vllm`.

    Kubernetes gives each new pod a variable `NAME_PORT=tcp://...` for every Service in its namespace. vLLM reads
    `VLLM_PORT` as a number, and exits. A pod that started before the Service existed works until it is replaced.

    The Service must be in the same file or folder, so the webhook does not see this. It passes a headless Service,
    `enableServiceLinks: false`, and a container that sets the variable itself.

    Source: https://docs.vllm.ai/en/stable/configuration/env_vars.html
    """
    for server in context.derive(servers) if workload.pod else ():
        for name, trap in context.catalog.images.service_variables.items():
            links = context.links(Key("Service", name, workload.namespace)) if trap.server == server.entry.title else ()
            service = next((link.subject for link in links if not link.distant), None)
            container, pod = server.container, workload.pod
            if not (isinstance(service, Service) and pod and pod.service_links.value):
                continue
            if trap.variable in container.env or container.mentions(trap.variable):
                continue
            message = (
                f"the Service {name} makes Kubernetes set {trap.variable} to an address, which stops {trap.server}"
            )
            yield Problem(
                doubted(message, "envFrom or a template may set it again" if container.hides_variables else None),
                container.at,
                help=f"rename the Service, for example to {name}-server, or set enableServiceLinks: false in the pod",
                label=f"reads {trap.variable} as a number",
                related=(Label(service.name_at, f"sets {trap.variable}=tcp://..."),),
                once_for=workload.at,
            )
