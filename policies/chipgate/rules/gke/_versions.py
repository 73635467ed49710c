"""The version that a subject is judged against, and words for it."""

from __future__ import annotations

from chipgate.documents.node import Value
from chipgate.values.gke_version import GkeRange, first_release, minimum_for, parse_gke_version


def misread_by_yaml(version: Value[str]) -> str | None:
    """What was typed, where YAML read it as a number that is another version: `1.30` as 1.3."""
    if version.value is None or "-" in version.value or version.state == "supplied":
        return None
    typed = version.spelling
    is_padded = typed is not None and typed != version.value and typed.rstrip("0") == version.value.rstrip("0")
    return typed if is_padded and "." in version.value else None


def releases_of(version: Value[str]) -> GkeRange | None:
    return None if version.value is None else parse_gke_version(misread_by_yaml(version) or version.value)


def required(releases: GkeRange, minimums: tuple[str, ...]) -> str:
    """The minimum that `releases` misses, with those of later minors."""
    own = minimum_for(releases.lowest, minimums)
    later = [f"{first} on {first.major}.{first.minor}" for first in sorted(map(first_release, minimums)) if first > own]
    return f"{own} or later" + (f" ({', '.join(later)})" if later else "")


def found(version: Value[str], releases: GkeRange) -> str:
    """The version in a message, as a clause that ends in what it is."""
    if version.state == "supplied":
        return f"the cluster runs {version.value}"
    default = " by default" if version.state == "defaulted" else ""
    if releases.exact:
        return f"the version is {version.value}{default}"
    return f'"{misread_by_yaml(version) or version.value}"{default} selects only releases that fall short'
