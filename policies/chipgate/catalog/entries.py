"""Decodes a table entry by entry, so that an error names the entry: msgspec's own path leaves mapping keys out."""

from __future__ import annotations

from typing import Annotated, Any, TypeVar

from msgspec import Meta, ValidationError, convert

T = TypeVar("T")
Positive = Annotated[int, Meta(gt=0)]


def decoded(data: Any, entry_type: type[T]) -> dict[str, T]:
    entries = {}
    for name, entry in convert(data, dict[str, Any]).items():
        try:
            entries[name] = convert(entry, entry_type)
        except ValidationError as error:
            raise ValidationError(f"{name}: {error}") from None
    return entries
