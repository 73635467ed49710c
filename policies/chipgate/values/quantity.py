"""Kubernetes resource quantities, kept exact: `4`, `4000m` and `4e0` are the same number."""

import re
from fractions import Fraction
from math import ceil, floor

from chipgate.values.patterns import regex
from chipgate.values.remembered import remembered

Quantity = int | Fraction
GIB = 2**30

_SUFFIXES: dict[str, Quantity] = {
    "n": Fraction(1, 10**9),
    "u": Fraction(1, 10**6),
    "m": Fraction(1, 1000),
    "": 1,
    **{letter: 1000**power for power, letter in enumerate("kMGTPE", 1)},
    **{f"{letter}i": 1024**power for power, letter in enumerate("KMGTPE", 1)},
}
_QUANTITY = regex(
    r"(?P<number>[+-]?(?:\d{1,40}(?:\.\d{0,40})?|\.\d{1,40}))"
    r"(?:[eE](?P<exponent>[+-]?\d{1,2})|(?P<suffix>[KMGTPE]i|[numkMGTPE])?)",
    re.ASCII,
)


@remembered
def parse_quantity(text: str) -> Quantity | None:
    """The exact number that `text` spells, or None if Kubernetes would refuse it."""
    match = _QUANTITY.fullmatch(text.strip())
    if match is None:
        return None
    scale = Fraction(10) ** int(match["exponent"]) if match["exponent"] else _SUFFIXES[match["suffix"] or ""]
    number = Fraction(match["number"]) * scale
    return number.numerator if number.denominator == 1 else number


def parse_count(text: str) -> int | None:
    """Of plain digits, and below a billion."""
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 10 else None


def format_quantity(quantity: Quantity) -> str:
    return str(quantity.numerator) if quantity.denominator == 1 else f"{float(quantity):.10g}"


def amount_of(resource: str, amount: Quantity, *, needed: bool = False) -> str:
    """`4 google.com/tpu`, `56.94Gi of memory`. An offer is rounded down and a need up, so that either can be copied."""
    if not resource.startswith(("memory", "ephemeral-storage", "hugepages-")):
        return f"{format_quantity(amount)} {resource}"
    for unit, size in (("Gi", GIB), ("Mi", 2**20)):
        if amount >= size:
            whole, hundredths = divmod((ceil if needed else floor)(Fraction(amount * 100, size)), 100)
            return f"{whole}.{hundredths:02}".rstrip("0").rstrip(".") + f"{unit} of {resource}"
    return f"{format_quantity(amount)} bytes of {resource}"
