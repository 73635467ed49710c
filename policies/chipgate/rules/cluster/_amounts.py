"""Amounts of a resource as people write them."""

from chipgate.values.quantity import Quantity, format_quantity

_COUNTED_IN_BYTES = ("memory", "ephemeral-storage", "hugepages-")


def amount_of(resource: str, amount: Quantity) -> str:
    """`4 google.com/tpu`, `56.94Gi of memory`. Bytes are rounded down, so that what a node offers can be requested."""
    if not resource.startswith(_COUNTED_IN_BYTES):
        return f"{format_quantity(amount)} {resource}"
    for unit, size in (("Gi", 2**30), ("Mi", 2**20)):
        if amount >= size:
            whole, hundredths = divmod(amount * 100 // size, 100)
            return f"{whole}.{hundredths:02}".rstrip("0").rstrip(".") + f"{unit} of {resource}"
    return f"{format_quantity(amount)} bytes of {resource}"
