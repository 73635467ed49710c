"""A pod's containers, and what they ask for together."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Literal

from msgspec import Struct

from chipgate.catalog import Catalog
from chipgate.fields.cursor import Cursor, Value
from chipgate.fields.placeholders import has_placeholder, is_stand_in
from chipgate.readers.kubernetes.misspelt import check_resource_name
from chipgate.subjects.workload import Container, DeviceRequest
from chipgate.values.quantity import Quantity

Role = Literal["main", "sidecar", "init"]
Amounts = dict[str, Value[Quantity]]

_MAPPING_OR_NONE = (dict, type(None))
_NAME_OF = itemgetter("name")
_MOST_SEARCHES = 20


class Resources(Struct, frozen=True):
    """One container's `resources`."""

    container: Cursor
    role: Role
    amounts: Amounts
    accelerators: tuple[DeviceRequest, ...]
    claims: tuple[Cursor, ...]
    hidden: bool  # a placeholder stands where more could be asked for


class Environment(Mapping[str, Value[str]]):
    """A container's `env`. It can be hundreds long and is seldom needed, so it is indexed on first use."""

    __slots__ = ("_asked", "_at", "_names", "_positions")

    def __init__(self, at: Cursor) -> None:
        self._at = at
        self._asked = 0
        self._names: str | None = None
        self._positions: dict[str, int] | None = None

    def _index(self) -> dict[str, int]:
        if self._positions is None:
            entries = self._at.data if type(self._at.data) is list else ()
            # A placeholder for a whole entry counts as one for its name.
            names = (entry.get("name") if type(entry) is dict else entry for entry in entries)
            self._positions = {
                name: position
                for position, name in enumerate(names)
                if type(name) is str and (type(entries[position]) is dict or has_placeholder(name))
            }
        return self._positions

    def __getitem__(self, name: str) -> Value[str]:
        if name not in self:
            raise KeyError(name)
        entry = self._at.follow((self._index()[name],))
        value = entry["value"]
        if type(value.data) is str:
            return Value(value.data, "written", value)
        return entry.unknown() if value.present or entry["valueFrom"].present else entry.derived("")

    def __contains__(self, name: object) -> bool:
        # Every review asks for a few names that are seldom there, and a search costs a fraction of the index.
        self._asked += 1
        if self._asked == 1:
            try:
                self._names = " ".join(map(_NAME_OF, self._at.data or ()))
            except (KeyError, TypeError):
                self._names = None
        if self._names is not None and self._asked <= _MOST_SEARCHES and str(name) not in self._names:
            return False
        return name in self._index()

    def __iter__(self) -> Iterator[str]:
        return iter(self._index())

    def __len__(self) -> int:
        return len(self._index())


def read_resources(at: Cursor, role: Role, container: Cursor, catalog: Catalog) -> Resources:
    limits, requests = at["limits"], at["requests"]
    limited = _amounts(limits)
    requested = _amounts(requests) if requests.data is not None else {}
    amounts = limited | requested
    accelerators, hidden = [], not (type(limits.data) in _MAPPING_OR_NONE and type(requests.data) in _MAPPING_OR_NONE)
    for name in amounts:
        if device := catalog.devices.of_resource(name):
            request = DeviceRequest(
                name,
                requested.get(name) or _lacking(requests, name),
                limited.get(name) or _lacking(limits, name),
                device,
            )
            accelerators.append(request)
            amounts[name] = request.amount
        elif name not in ("cpu", "memory"):
            # The API server copies a pod's limit to its requests, and the limit is what its author wrote.
            limit = limited.get(name)
            if "/" in name and limit is not None and limit.value and limit.value == amounts[name].value:
                amounts[name] = limit
            check_resource_name(name, amounts[name].at, catalog)
            hidden = hidden or is_stand_in(name)
    claims = tuple(at["claims"].elements()) if "claims" in at.possible_keys else ()
    return Resources(container, role, amounts, tuple(accelerators), claims, hidden)


def read_container(resources: Resources, mounted: tuple[Value[str], ...]) -> Container:
    """`mounted` are the paths that the pod's controller mounts unasked."""
    at = resources.container
    keys, command, env = at.possible_keys, at["command"], at["env"]
    return Container(
        name=at["name"].text().value or "",
        at=at,
        role=resources.role,
        image=at["image"].name(),
        command=_words(command) + _words(at["args"]) if "args" in keys else _words(command),
        entrypoint_written=command.present,
        env=Environment(env),
        more_env=type(env.data) is str or ("envFrom" in keys and (at["envFrom"].opaque or bool(at["envFrom"].data))),
        accelerators=resources.accelerators,
        claims=tuple(claim["name"].text() for claim in claims) if (claims := resources.claims) else (),
        claim_requests=tuple(claim["request"].name() for claim in claims) if claims else (),
        privileged="securityContext" in keys and at["securityContext"]["privileged"].boolean().value is True,
        mounts=mounted + _mount_paths(at["volumeMounts"]) if "volumeMounts" in keys else mounted,
    )


def pod_requests(containers: Sequence[Resources]) -> Amounts:
    """What the scheduler reserves: all that run together, or the most that any step of start-up needs.

    Init containers come first in `containers`, in their order.
    """
    if len(containers) == 1:
        return containers[0].amounts
    running: Amounts = {}
    peak: Amounts = {}
    for container in containers:
        for name, amount in container.amounts.items():
            total = added(running.get(name), amount)
            if container.role == "init":
                peak[name] = _larger(peak.get(name), total)
            else:
                running[name] = total
    return running | {name: _larger(running.get(name), amount) for name, amount in peak.items()}


def added(total: Value[Quantity] | None, amount: Value[Quantity]) -> Value[Quantity]:
    if total is None or total.value == 0 or amount.value is None:
        return amount
    if total.value is None or amount.value == 0:
        return total
    return total.at.derived(total.value + amount.value)


def hides_keys(mapping: Cursor) -> bool:
    """Whether a placeholder stands for this mapping or for one of its keys."""
    data = mapping.data
    if type(data) is dict:
        return any(map(is_stand_in, data))
    return data is not None


def _larger(first: Value[Quantity] | None, second: Value[Quantity]) -> Value[Quantity]:
    if first is None or second.value is None:
        return second
    return first if first.value is None or first.value >= second.value else second


def _amounts(written: Cursor) -> Amounts:
    amounts = {}
    for name, amount in written.entries().items():
        if amount.data is not None:
            amounts[name] = amount.quantity()
    return amounts


def _lacking(amounts: Cursor, name: str) -> Value[Quantity]:
    at = amounts[name]
    return at.unknown() if amounts.data and hides_keys(amounts) else at.quantity()


def _mount_paths(mounts: Cursor) -> tuple[Value[str], ...]:
    paths = tuple([mount["mountPath"].text() for mount in mounts.elements()])
    return paths if paths or not mounts.opaque else (mounts.unknown(),)


def _words(at: Cursor) -> tuple[Value[str], ...]:
    words = [
        Value(word.data, "written", word) if type(word.data) is str else word.text()
        for word in at.elements()
        if word.data is not None
    ]
    return (at.unknown(),) if type(at.data) is str else tuple(words)
