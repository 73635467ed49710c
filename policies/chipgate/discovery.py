"""Finds rules and workload kinds by their modules, so that adding one touches no list."""

import os
from importlib import import_module
from types import ModuleType


def modules_in(package: str) -> list[ModuleType]:
    """The package's public modules, by name. pkgutil would do, but importing it slows every start."""
    names = sorted(os.listdir(next(iter(import_module(package).__path__))))
    return [import_module(f"{package}.{name[:-3]}") for name in names if name.endswith(".py") and name[0] not in "_."]
