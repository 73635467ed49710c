"""Builds the bare-metal requests of this family's examples."""

from __future__ import annotations

import json
from typing import Any

from chipgate.rules.rule import Example


def uuid(number: int) -> str:
    return f"3f2b6c1e-8a47-4d90-b5e3-{number:012}"


def gpus(*indexes: int, partition: int = 10) -> list[dict[str, Any]]:
    return [{"nvLinkLogicalPartitionId": uuid(partition), "deviceInstance": index} for index in indexes]


def create_request(**lists: list[dict[str, Any]]) -> Example:
    body = {
        "name": "tray-1",
        "instanceTypeId": uuid(1),
        "vpcId": uuid(2),
        "operatingSystemId": uuid(3),
        "interfaces": [{"vpcPrefixId": uuid(4), "isPhysical": True}],
    }
    return Example(json.dumps(body | lists, indent=2) + "\n", "instance.json")
