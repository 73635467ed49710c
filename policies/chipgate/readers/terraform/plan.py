"""The resources in the output of `terraform show -json`, and which of them names which."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from msgspec import Struct

from chipgate.fields.cursor import Cursor
from chipgate.fields.plain import list_at, mapping_at, member
from chipgate.readers.terraform.configuration import PlanConfiguration
from chipgate.readers.terraform.term import Term

DEEPEST = 24  # no attribute that we read is nested further


class Resource(Struct, frozen=True, eq=False):
    type: str
    address: str
    values: Term

    @property
    def exists(self) -> bool:
        return self.values["id"].known

    @property
    def module(self) -> str:
        """How the addresses in its module begin."""
        return self.address.rpartition(self.type + ".")[0]

    def name_of(self, values: Term) -> str:
        """The name of this resource or of a block in it; the address where that is not known yet."""
        return values["name"].text().value or self.address


class Resources(ABC):
    """The resources of a plan or of source, as readers look them up."""

    def __init__(self, resources: list[Resource]) -> None:
        self.resources = resources
        self._by_name: dict[tuple[str, str | None], list[Resource]] = defaultdict(list)
        self._by_address: dict[str, list[Resource]] = defaultdict(list)
        self._new: dict[str, list[Resource]] = defaultdict(list)
        self._by_module: dict[tuple[str, str], list[Resource]] = defaultdict(list)
        for resource in resources:
            self._index(resource)

    def as_configured(self, attribute: Term, resource: Resource) -> Term:
        """The attribute, absent if its author left it out."""
        return attribute

    def manages(self, resource_type: str, name: str | None) -> bool:
        return (resource_type, name) in self._by_name

    def target(self, resource_type: str, field: Term, source: Resource, *route: str) -> Resource | None:
        """The one resource of a type that `field` names. `route` leads to the field in the source's configuration."""
        if (name := field.text().value) is not None:
            candidates = self._by_name.get((resource_type, name.rpartition("/")[2]), [])
        elif field.unknown:
            candidates = self._awaited(resource_type, field, source, route)
        else:
            return None
        return candidates[0] if len(candidates) == 1 else None

    def beside(self, resource_type: str, source: Resource, *route: str) -> Resource | None:
        """A last guess, where references cannot be followed to their end."""
        return None

    @abstractmethod
    def _awaited(self, resource_type: str, field: Term, source: Resource, route: tuple[str, ...]) -> list[Resource]:
        """Those that an unknown name may come from."""

    def _index(self, resource: Resource) -> None:
        for name in {resource.values[key].text().value for key in ("name", "id")} - {None}:
            self._by_name[resource.type, name].append(resource)
        self._by_module[resource.type, resource.module].append(resource)
        self._by_address[resource.address].append(resource)
        if resource.address.endswith("]"):
            self._by_address[resource.address.rpartition("[")[0]].append(resource)
        if not resource.exists:
            self._new[resource.type].append(resource)


class Plan(Resources):
    """Holds only the resources of the given types that exist once the plan is applied."""

    def __init__(self, root: Cursor, types: Collection[str]) -> None:
        self._configuration = PlanConfiguration(root.data)
        self._types = types
        changes = [each for each in root["resource_changes"].elements() if self._wanted(each)]
        self._changes = {_text(each["address"]): each for each in changes if not each["deposed"].present}
        self._before = {(_text(each["type"]), _text(each["change"]["before"]["name"])) for each in changes}
        super().__init__(self._resources(root))

    def as_configured(self, attribute: Term, resource: Resource) -> Term:
        """An attribute that the provider computes is unknown even where its author left it out; here it is absent."""
        if not attribute.unknown:
            return attribute
        route = attribute.at.route[len(resource.values.at.route) :]
        keys = [step for step in route if type(step) is str]
        left_out = bool(keys) and self._configuration.leaves_out(resource.address, *keys)
        return Term.absent_at(attribute.at) if left_out else attribute

    def manages(self, resource_type: str, name: str | None) -> bool:
        """Whether such a resource has this name, before or after the plan is applied."""
        return super().manages(resource_type, name) or (resource_type, name) in self._before

    def beside(self, resource_type: str, source: Resource, *route: str) -> Resource | None:
        """The one resource of a type in the source's own module, where only that module's locals lead to the field."""
        is_local = all(each.startswith("local.") for each in self._configuration.references(source.address, *route))
        candidates = self._by_module.get((resource_type, source.module), []) if is_local else []
        return candidates[0] if len(candidates) == 1 else None

    def _awaited(self, resource_type: str, field: Term, source: Resource, route: tuple[str, ...]) -> list[Resource]:
        """A name that is known only after apply comes from a resource that the plan has yet to create."""
        references = self._configuration.references(source.address, *route)
        module = source.module
        for reference in references:
            if reference.startswith(resource_type + ".") and module + reference in self._by_address:
                return self._by_address[module + reference]
        indirect = all(reference.startswith(("var.", "local.", "module.")) for reference in references)
        return self._new.get(resource_type, []) if indirect else []

    def _resources(self, root: Cursor) -> list[Resource]:
        values = root["planned_values"] if root["planned_values"].present else root["values"]
        found = [(each, each["values"]) for each in _in_modules(values["root_module"]) if self._wanted(each)]
        seen = {_text(each["address"]) for each, _ in found}
        found += [(each, each["change"]["after"]) for address, each in self._changes.items() if address not in seen]
        resources = []
        for entry, attributes in found:
            address = _text(entry["address"])
            change = self._changes[address]["change"].data if address in self._changes else None
            leaving = member(change, "actions") in (["delete"], ["forget"]) or entry["deposed_key"].present
            if attributes.present and not leaving:
                terms = term_of(attributes, member(change, "after_unknown"))
                resources.append(Resource(_text(entry["type"]), address, terms))
        return resources

    def _wanted(self, entry: Cursor) -> bool:
        return _text(entry["type"]) in self._types and entry["mode"].data != "data"


def _in_modules(root_module: Cursor) -> Iterator[Cursor]:
    waiting = [root_module]
    while waiting:
        module = waiting.pop()
        yield from module["resources"].elements()
        waiting += reversed(module["child_modules"].elements())


def term_of(cursor: Cursor, unknown: Any = None, depth: int = DEEPEST) -> Term:
    """`unknown` has the shape of the value, with `true` wherever that is known only after apply."""
    data = cursor.data
    if unknown is True or depth == 0:
        return Term.unknown_at(cursor)
    if type(data) is dict:
        keys = [key for key in data | mapping_at(unknown) if type(key) is str]
        return Term({key: term_of(cursor[key], member(unknown, key), depth - 1) for key in keys}, "written", cursor)
    if type(data) is list:
        marks = list_at(unknown)
        terms = [
            term_of(element, marks[index] if index < len(marks) else None, depth - 1)
            for index, element in enumerate(cursor.elements())
        ]
        return Term(terms, "written", cursor)
    return Term.absent_at(cursor) if data is None or data == "" else Term(data, "written", cursor)


def _text(cursor: Cursor) -> str:
    return cursor.data if type(cursor.data) is str else ""
