"""The built-in rules: a package per family, found by walking them, so that a new rule is registered by existing."""

from __future__ import annotations

import os
from functools import cache
from importlib import import_module
from types import ModuleType

from chipgate.rules.rule import Rule

FAMILIES = ("input", "tpu", "gke", "cuda", "nvlink", "gpu", "xpk", "cluster")


def rules_in(module: ModuleType) -> list[Rule]:
    """The rules that `module` defines, as opposed to imports."""
    return [
        member
        for member in vars(module).values()
        if isinstance(member, Rule) and member.check.__module__ == module.__name__
    ]


@cache
def builtin_rules() -> tuple[Rule, ...]:
    found: list[Rule] = []
    for family in FAMILIES:
        folder = f"{__path__[0]}/{family}"
        names = os.listdir(folder) if os.path.isdir(folder) else []  # noqa: PTH112, PTH208
        for name in sorted(names):
            if name.endswith(".py") and not name.startswith("_"):
                found += rules_in(import_module(f"{__name__}.{family}.{name.removesuffix('.py')}"))
    return tuple(found)
