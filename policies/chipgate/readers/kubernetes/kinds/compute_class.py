"""GKE's ComputeClass: a pool whose priorities are alternatives."""

from collections.abc import Iterator

from chipgate.documents.node import Node
from chipgate.readers.kubernetes.owner import Kind, Owner
from chipgate.subjects.hardware import Hardware
from chipgate.subjects.pool import Pool
from chipgate.subjects.subject import Key


def _compute_class(owner: Owner) -> Iterator[Pool]:
    choices = [_priority(priority) for priority in owner.spec["priorities"].elements()]
    if not choices or owner.spec["priorities"].opaque:
        choices.append(Hardware())
    yield Pool(
        kind=owner.kind,
        name=owner.name,
        at=owner.at,
        provides=(Key("ComputeClass", owner.name),),
        hardware=choices[0],
        alternatives=tuple(choices) if len(choices) > 1 else (),
    )


def _priority(priority: Node) -> Hardware:
    tpu, gpu = priority["tpu"], priority["gpu"]
    sharing = gpu["gpuSharing"]
    return Hardware(
        machine_type=priority["machineType"].name(),
        tpu=tpu["type"].name(),
        topology=tpu["topology"].name(),
        chips_per_machine=tpu["count"].integer(),
        gpu=gpu["type"].name(),
        gpus_per_machine=gpu["count"].integer(),
        driver_choice=gpu["driverVersion"].text().map(str.lower),
        partition=sharing["gpuPartitionSize"].name(),
        sharing=sharing["sharingStrategy"].text().map(lambda strategy: strategy.lower().replace("_", "-")),
        clients_per_gpu=sharing["maxSharedClientsPerGPU"].integer(),
    )


KINDS = (Kind("cloud.google.com", "ComputeClass", "computeclasses", _compute_class),)
