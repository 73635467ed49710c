"""The JSON Patch between an object and its fixed copy."""

from collections.abc import Iterator
from typing import Any

import jsonpatch

Operation = dict[str, Any]


def patch_between(before: Any, after: Any) -> list[Operation]:
    """Tried on a copy first: a patch that does not apply fails the request even when the webhook fails open."""
    operations = list(_differences(before, after, ""))
    if jsonpatch.apply_patch(before, operations) != after:
        raise ValueError("the patch does not give the fixed object")
    return operations


def _differences(before: Any, after: Any, pointer: str) -> Iterator[Operation]:
    # Fixes only set values, and leave the rest shared. `jsonpatch.make_patch` would compare it all, and invent moves.
    if before is after:
        return
    if type(before) is dict and type(after) is dict:
        for key, value in after.items():
            below = f"{pointer}/{key.replace('~', '~0').replace('/', '~1')}"
            if before.get(key) is not None:
                yield from _differences(before[key], value, below)
            elif value is not None:
                yield {"op": "add", "path": below, "value": value}
    elif type(before) is list and type(after) is list and len(before) == len(after):
        for index, value in enumerate(after):
            yield from _differences(before[index], value, f"{pointer}/{index}")
    elif before != after:
        yield {"op": "replace", "path": pointer, "value": after}
