"""Looking into plain data where a wrong type is no fault of the document, as it would be under a cursor."""

from typing import Any


def member(data: Any, *keys: str) -> Any:
    """None where one of the keys is missing, or is not in a mapping."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def mapping_at(data: Any, *keys: str) -> dict[str, Any]:
    found = member(data, *keys)
    return found if isinstance(found, dict) else {}


def list_at(data: Any, *keys: str) -> list[Any]:
    found = member(data, *keys)
    return found if isinstance(found, list) else []


def merged(base: Any, layer: Any) -> Any:
    """Mappings merge key by key at every depth. All else is replaced."""
    if not (isinstance(base, dict) and isinstance(layer, dict)):
        return layer
    return base | {key: merged(base.get(key), value) for key, value in layer.items()}
