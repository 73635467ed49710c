"""The expressions behind a plan's values, which tell why a value is known only after apply."""

from __future__ import annotations

import re
from typing import Any

_INSTANCE_KEY = re.compile(r'\[(?:\d+|"(?:[^"\\\[]|\\.)*")\]')


class Configuration:
    def __init__(self, plan: Any) -> None:
        self._expressions: dict[str, Any] = {}
        waiting = [("", member(member(plan, "configuration"), "root_module"))]
        while waiting:
            prefix, module = waiting.pop()
            for resource in listed(member(module, "resources")):
                if type(address := member(resource, "address")) is str:
                    self._expressions[prefix + address] = resource.get("expressions")
            if type(calls := member(module, "module_calls")) is dict:
                waiting += [(f"{prefix}module.{name}.", member(call, "module")) for name, call in calls.items()]

    def references(self, address: str, *route: str) -> list[str]:
        """What an attribute's expression refers to, the most specific first."""
        return [each for each in listed(member(self._at(address, route), "references")) if type(each) is str]

    def leaves_out(self, address: str, *route: str) -> bool:
        """False where that cannot be seen: a plan does not show `dynamic` blocks."""
        written = self._at(address, route[:-1])
        return type(written) is dict and route[-1] not in written

    def _at(self, address: str, route: tuple[str, ...]) -> Any:
        expression = self._expressions.get(_INSTANCE_KEY.sub("", address))
        for key in route:
            expression = member(expression, key)
            if type(expression) is list and len(expression) == 1:
                expression = expression[0]
        return expression


def member(data: Any, key: str) -> Any:
    return data.get(key) if type(data) is dict else None


def listed(data: Any) -> list[Any]:
    return data if type(data) is list else []
