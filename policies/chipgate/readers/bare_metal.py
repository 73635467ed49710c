"""NVIDIA's bare-metal REST API (infra-controller): instance requests, and instance types, machines and VPCs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from chipgate.fields.cursor import Cursor, Value
from chipgate.readers.context import ReadContext
from chipgate.subjects.instance import Capability, InfinibandInterface, Instance, Machines, NvlinkInterface, Vpc
from chipgate.subjects.subject import OWN_MACHINES, Key, Reference, Subject

_MACHINES = "Machines"
_VPC = "Vpc"


class _Object:
    """A JSON object as Go decodes it: a key matches in any letter case, and the last one wins."""

    def __init__(self, node: Cursor) -> None:
        self.node = node
        self._spellings = {key.lower(): key for key in node.entries()}

    def __getitem__(self, key: str) -> Cursor:
        return self.node[self._spellings.get(key.lower(), key)]

    def has(self, *keys: str) -> bool:
        return any(key.lower() in self._spellings for key in keys)

    def objects(self, key: str) -> list[_Object]:
        return [_Object(element) for element in self[key].elements()]


def read(root: Cursor, context: ReadContext) -> Iterator[Subject]:
    body = _Object(root)
    if body.has("machineCapabilities"):
        yield _machines(body)
    elif not body.has("nvLinkInterfaces", "infinibandInterfaces", "vpcId"):
        yield _vpc(body)
    elif not (body.has("id") and body.has("status", "created")):  # a response reports a state and asks for nothing
        yield _instance(body)


def _instance(body: _Object) -> Instance:
    request = _request(body)
    return Instance(
        kind="Instance",
        name=body["namePrefix" if request == "batch" else "name"].text().value or "",
        at=body.node,
        platform="bare-metal",
        traits=OWN_MACHINES,
        request=request,
        machines=_reference(_MACHINES, body["instanceTypeId"]) or _reference(_MACHINES, body["machineId"]),
        vpc=_reference(_VPC, body["vpcId"]),
        nvlink=tuple(map(_nvlink_interface, body.objects("nvLinkInterfaces"))),
        nvlink_listed=_length(body["nvLinkInterfaces"]),
        infiniband=tuple(map(_infiniband_interface, body.objects("infinibandInterfaces"))),
        infiniband_at=body["infinibandInterfaces"],
    )


def _request(body: _Object) -> Literal["create", "batch", "update"]:
    if body.has("namePrefix"):
        return "batch"
    return "create" if body.has("vpcId", "instanceTypeId", "machineId") else "update"


def _length(items: Cursor) -> Value[int]:
    if items.opaque or any(type(item.data) is not dict for item in items.elements()):
        return items.unknown()
    return items.derived(len(items.data)) if items.present else Value(None, "absent", items)


def _nvlink_interface(item: _Object) -> NvlinkInterface:
    return NvlinkInterface(
        partition=item["nvLinkLogicalPartitionId"].name(),
        index=item["deviceInstance"].integer(0),
        guid=item["gpuGuid"].text(),
    )


def _infiniband_interface(item: _Object) -> InfinibandInterface:
    return InfinibandInterface(
        partition=item["partitionId"].name(),
        device=item["device"].name(),
        vendor=item["vendor"].name(),
        index=item["deviceInstance"].integer(0),
        physical=item["isPhysical"].boolean(False),
        virtual_function=item["virtualFunctionId"].integer(),
    )


def _machines(body: _Object) -> Machines:
    single = body.has("controllerMachineId", "instanceTypeId")
    listed = body["machineCapabilities"]
    capabilities = tuple(map(_capability, body.objects("machineCapabilities")))
    return Machines(
        kind="Machine" if single else "InstanceType",
        name=body["name"].text().value or body["id"].text().value or "",
        at=body.node,
        platform="bare-metal",
        traits=OWN_MACHINES,
        provides=_provided(_MACHINES, body),
        single=single,
        capabilities=capabilities,
        capabilities_at=listed,
        complete=not listed.opaque and not any(one.type.unknown or one.device_type.unknown for one in capabilities),
    )


def _capability(item: _Object) -> Capability:
    return Capability(
        type=_enumerated(item["type"]),
        name=item["name"].name(),
        count=item["count"].integer(),
        device_type=_enumerated(item["deviceType"]),
        vendor=item["vendor"].name(),
        inactive=tuple(index.integer() for index in item["inactiveDevices"].elements()),
    )


def _enumerated(node: Cursor) -> Value[str]:
    return node.text() if node.data in ("CPU", "GPU", "DPU") else node.name()


def _vpc(body: _Object) -> Vpc:
    return Vpc(
        kind="VPC",
        name=body["name"].text().value or "",
        at=body.node,
        platform="bare-metal",
        traits=OWN_MACHINES,
        provides=_provided(_VPC, body),
        default_partition=body["nvLinkLogicalPartitionId"].name(),
    )


def _reference(kind: str, node: Cursor) -> Reference | None:
    if not node.present:
        return None
    identifier = node.name().value
    return Reference(Key(kind, identifier.lower()) if identifier else None, node)


def _provided(kind: str, body: _Object) -> tuple[Key, ...]:
    own = _reference(kind, body["id"])
    return (own.key,) if own and own.key else ()
