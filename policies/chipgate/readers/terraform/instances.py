"""Expands a root module into its resources: variables, locals, `count`, `for_each`, `dynamic` and module calls."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from chipgate.documents.hcl.document import Attribute, Block
from chipgate.documents.hcl.expressions import Expression
from chipgate.documents.hcl.grammar import LimitError
from chipgate.documents.parsed import ParseFault
from chipgate.fields.cursor import Cursor
from chipgate.readers.terraform import values
from chipgate.readers.terraform.constraints import conformed
from chipgate.readers.terraform.evaluator import Budget, Evaluator, Names
from chipgate.readers.terraform.module import Module, may_create_pools, nested_name, public_module
from chipgate.readers.terraform.plan import DEEPEST, Resource
from chipgate.readers.terraform.term import Term
from chipgate.readers.terraform.values import InvalidError, Namespace, UnknownError, namespace

MAX_MODULE_DEPTH = 16
MAX_INSTANCES = 5000  # of modules and of the resources that we read or that those refer to, in one root module
UNKNOWN_KEY = "[?]"

_META = frozenset(("count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection", "timeouts"))

Existence = Literal["no", "maybe", "yes"]
Supply = Callable[[str], Term | None]  # a variable's value; None where its default applies
LEAST_FIRST: tuple[Existence, ...] = ("no", "maybe", "yes")


class Declared(Struct, frozen=True):
    resource: Resource
    exists: Existence
    block: Block


class _Copy(Struct, frozen=True):
    """One instance of a block. A block with none, or with an unknown number, has one with an unknown key."""

    key: str | int | None
    names: Names
    exists: Existence = "yes"

    @property
    def suffix(self) -> str:
        return UNKNOWN_KEY if self.exists != "yes" else "" if self.key is None else f"[{json.dumps(self.key)}]"


class Expansion:
    """`load` gives the module in a folder. Without `defaults`, those of the root's variables are unknown."""

    def __init__(self, root: Module, supply: Supply, load: Callable[[str], Module | None], *, defaults: bool) -> None:
        self.load = load
        self.defaults = defaults
        self.took_default = False
        self.budget = Budget()
        self.awaited: dict[Cursor, str] = {}  # the place of an id or the like, to its resource's address
        self.modules = {root: None}
        self.unseen_modules = False  # it calls some that are neither here nor known
        self._instances = 0
        self._root = _Instance(self, (root,), "", supply, "yes")

    def resources(self, types: Collection[str]) -> list[Declared]:
        """Raises LimitError."""
        blocks = self._root.blocks()
        return [each for owner, block in blocks if _is_one_of(block, types) for each in owner.resources(block)]

    def existence(self, wanted: Callable[[Block], bool]) -> Iterator[tuple[Block, Existence]]:
        """Of each `wanted` block, in each call of its module. Raises LimitError."""
        return ((block, owner.existence(block)) for owner, block in self._root.blocks() if wanted(block))

    def count(self, instances: int) -> None:
        self._instances += instances
        if self._instances > MAX_INSTANCES:
            raise LimitError(f"the configuration expands to more than {MAX_INSTANCES:,} modules and resources")


def _is_one_of(block: Block, types: Collection[str]) -> bool:
    return block.type == "resource" and len(block.labels) == 2 and block.labels[0] in types


def _expression_in(attribute: Attribute) -> Expression | None:
    """None, and a fault in its document, where it is past a limit."""
    attribute.used = True
    try:
        return attribute.expression
    except LimitError as error:
        document = attribute.document
        if document.source and not document.faults:
            span = document.source.span(error.offset, error.offset)
            document.faults.append(ParseFault("limit", str(error), span, document.text))
        return None


def constant(attribute: Attribute, budget: Budget) -> Term:
    """The value of an attribute that can refer to nothing."""
    if (expression := _expression_in(attribute)) is None:
        return Term.unknown_at(attribute.at)
    return Evaluator(lambda _, at: Term.unknown_at(at), budget).value(expression, {})


class _Instance:
    """A module as one call sees it. The outline of a public module has a `place`, which is that of the call."""

    def __init__(
        self,
        expansion: Expansion,
        modules: tuple[Module, ...],
        address: str,
        supply: Supply,
        exists: Existence,
        place: Cursor | None = None,
    ) -> None:
        self._expansion, self._budget = expansion, expansion.budget
        self._modules, self._module = modules, modules[-1]
        self._address = address
        self._supply = supply
        self._exists = exists
        self._place = place
        self._terms: dict[object, Term] = {}
        self._copies_of: dict[Block, list[_Copy]] = {}
        self._children: dict[tuple[Block, str], _Instance | None] = {}

    def blocks(self) -> Iterator[tuple[_Instance, Block]]:
        """Its own, and those of the modules that it calls."""
        for block in (*self._module.blocks.values(), *self._module.local_blocks):
            self._budget.spend()
            yield self, block
            if block.type == "module" and len(block.labels) == 1 and self._callee(block):
                for copy in self._copies(block):
                    if child := self._child(block, copy):
                        yield from child.blocks()

    def resources(self, block: Block) -> Iterator[Declared]:
        for copy in self._copies(block):
            body = self._body(block, copy.names, self._place_of(copy.names), _META)
            resource = Resource(block.labels[0], self._address_of(block, copy), body)
            yield Declared(resource, self._existence(copy), block)

    def existence(self, block: Block) -> Existence:
        return self._exists if block.type == "locals" else self._existence(self._copies(block)[0])

    def _body(self, block: Block, names: Names, place: Cursor | None, skipped: Collection[str] = ()) -> Term:
        """In the shape that a plan gives it."""
        members = {
            name: self._as_planned(self._attribute(attribute, names, place), DEEPEST)
            for name, attribute in block.attributes.items()
            if name not in skipped
        }
        for nested in block.blocks:
            if (name := nested_name(nested)) in skipped:
                continue
            at = place or nested.at.parent or nested.at
            listed = members.setdefault(name, Term([], "derived", at))
            try:
                values.items(listed).extend(self._nested(nested, names, place))
            except (UnknownError, InvalidError):
                members[name] = Term.unknown_at(at)
        return Term(members, "derived", place or block.at)

    def _nested(self, block: Block, names: Names, place: Cursor | None) -> list[Term]:
        if block.type != "dynamic":
            return [self._body(block, names, place)]
        content = next((each for each in block.blocks if each.type == "content"), None)
        if content is None or "for_each" not in block.attributes:
            raise InvalidError
        iterator = _expression_in(block.attributes["iterator"]) if "iterator" in block.attributes else None
        name = str(iterator.value) if iterator else nested_name(block)
        pairs = values.pairs(self._attribute(block.attributes["for_each"], names, place))
        self._budget.spend(len(pairs))
        return [self._body(content, {**names, name: _each(*pair)}, place) for pair in pairs]

    def _as_planned(self, term: Term, depth: int) -> Term:
        self._budget.spend()
        data = term.data
        if type(data) is Namespace or not depth:
            return Term.unknown_at(term.at)
        if type(data) is dict:
            return Term({key: self._as_planned(each, depth - 1) for key, each in data.items()}, "derived", term.at)
        if type(data) is list:
            return Term([self._as_planned(each, depth - 1) for each in data], "derived", term.at)
        return Term.absent_at(term.at) if data == "" else term

    def _attribute(self, attribute: Attribute, names: Names, place: Cursor | None = None) -> Term:
        if (expression := _expression_in(attribute)) is None:
            return Term.unknown_at(attribute.at)
        place = place or self._place
        evaluator = Evaluator(self._lookup, self._budget, place, "defaulted" if place else "written")
        return evaluator.value(expression, names)

    def _copies(self, block: Block) -> list[_Copy]:
        if block not in self._copies_of:
            at = self._place or block.at
            unknown = {"each": namespace(lambda _, use: Term.unknown_at(use), at), "count": Term.unknown_at(at)}
            self._copies_of[block] = [_Copy(None, unknown, "maybe")]
            try:
                self._copies_of[block] = self._counted(block) or [_Copy(None, unknown, "no")]
            except (UnknownError, InvalidError):
                self._expansion.count(1)
        return self._copies_of[block]

    def _counted(self, block: Block) -> list[_Copy]:
        if "count" in block.attributes:
            count = self._attribute(block.attributes["count"], {})
            self._expansion.count(max(1, number := values.whole(count)))
            at = self._place or block.at
            return [_Copy(n, {"count": Term({"index": Term(n, "derived", at)}, "derived", at)}) for n in range(number)]
        if "for_each" in block.attributes:
            pairs = values.pairs(self._attribute(block.attributes["for_each"], {}))
            self._expansion.count(max(1, len(pairs)))
            return [_Copy(values.data_of(key, str, int), {"each": _each(key, value)}) for key, value in pairs]
        self._expansion.count(1)
        return [_Copy(None, {})]

    def _callee(self, call: Block) -> Module | None:
        attribute = call.attributes.get("source")
        source = constant(attribute, self._budget).data if attribute else None
        if type(source) is str and source.startswith(("./", "../")):
            module = self._expansion.load(os.path.normpath(os.path.join(self._module.folder, source)))
        else:
            module = public_module(source) if type(source) is str else None
        self._expansion.unseen_modules |= module is None and may_create_pools(str(source))
        return module

    def _child(self, call: Block, copy: _Copy) -> _Instance | None:
        if (key := (call, copy.suffix)) in self._children:
            return self._children[key]
        if (module := self._callee(call)) is None:
            return None
        if len(self._modules) > MAX_MODULE_DEPTH:
            raise LimitError(f"modules call one another more than {MAX_MODULE_DEPTH} levels deep")
        self._expansion.modules[module] = None
        place = self._place_of(copy.names)

        def supply(name: str) -> Term | None:
            return self._attribute(call.attributes[name], copy.names, place) if name in call.attributes else None

        address, modules = f"{self._address}module.{call.labels[0]}{copy.suffix}.", (*self._modules, module)
        shown_at = None if module.folder else place or call.at
        self._children[key] = _Instance(self._expansion, modules, address, supply, self._existence(copy), shown_at)
        return self._children[key]

    def _lookup(self, name: str, at: Cursor) -> Term:
        if name in self._module.resource_types:
            return namespace(partial(self._reference, ("resource", name)), at)
        if name == "module":
            return namespace(partial(self._reference, ("module",)), at)
        owners = {"var": self._variable, "local": self._local}
        return namespace(owners[name], at) if name in owners else Term.unknown_at(at)

    def _local(self, name: str, at: Cursor) -> Term:
        if name not in self._module.locals or ("local", name) in self._module.disputed:
            return Term.unknown_at(at)
        return self._once(("local", name), at, lambda: self._attribute(self._module.locals[name], {}))

    def _variable(self, name: str, at: Cursor) -> Term:
        block = self._module.blocks.get(key := ("variable", name))
        if self._place and block is None:  # an outline declares only those with a default
            term = self._once(key, at, lambda: self._supply(name) or Term(None, "absent", at))
            return Term(None, "absent", at) if term.absent else term
        if block is None or key in self._module.disputed:
            return Term.unknown_at(at)
        term = self._once(key, at, lambda: self._declared_value(block))
        return Term.unknown_at(at) if term.at is block.at else term

    def _declared_value(self, variable: Block) -> Term:
        attributes = variable.attributes
        flags = {name: constant(attributes[name], self._budget) for name in {"sensitive", "nullable"} & set(attributes)}
        term, default = self._supply(variable.labels[0]), attributes.get("default")
        if default:
            default.used = True
        if "sensitive" in flags and flags["sensitive"].data not in (False, "false"):
            return Term.unknown_at(variable.at)  # what is never read can never be shown
        if term is None or (term.absent and "nullable" in flags and flags["nullable"].data is False):
            is_root = len(self._modules) == 1
            if default is None or (is_root and not self._expansion.defaults):
                return Term.unknown_at(variable.at)
            self._expansion.took_default |= is_root
            term = self._attribute(default, {})
        if "type" not in attributes or (kind := _expression_in(attributes["type"])) is None:
            return term
        return conformed(term, kind, partial(Evaluator(self._lookup, self._budget).value, names={}), self._budget)

    def _reference(self, prefix: tuple[str, ...], name: str, at: Cursor) -> Term:
        """A resource or a module call, or the list or map of its instances."""
        block = self._module.blocks.get(key := (*prefix, name))
        if block is None or key in self._module.disputed:
            return Term.unknown_at(at)
        self._budget.depth += 2
        try:
            copies = self._copies(block)
        finally:
            self._budget.depth -= 2
        if copies[0].exists == "maybe":
            return Term.unknown_at(at)
        self._budget.spend(len(copies) // 8)
        member = self._output if block.type == "module" else self._argument
        each = {copy.key: namespace(partial(member, block, copy), at) for copy in copies if copy.exists == "yes"}
        if "count" in block.attributes:
            return Term(list(each.values()), "derived", at)
        return each.get(None) or Term({str(key): term for key, term in each.items()}, "derived", at)

    def _argument(self, block: Block, copy: _Copy, name: str, at: Cursor) -> Term:
        if (attribute := block.attributes.get(name)) and name not in _META:
            compute = partial(self._attribute, attribute, copy.names, self._place_of(copy.names))
            if (term := self._once((attribute, copy.suffix), at, compute)).known:
                return term
        self._expansion.awaited[at := replace(at)] = self._address_of(block, copy)
        return Term.unknown_at(at)

    def _output(self, call: Block, copy: _Copy, name: str, at: Cursor) -> Term:
        child = self._child(call, copy)
        output = child._module.blocks.get(("output", name)) if child else None
        if child is None or output is None or "value" not in output.attributes or "sensitive" in output.attributes:
            return Term.unknown_at(at)
        return child._once(output, at, lambda: child._attribute(output.attributes["value"], {}))

    def _once(self, key: object, at: Cursor, compute: Callable[[], Term]) -> Term:
        """Whatever is reached again while it is being worked out is unknown."""
        if key not in self._terms:
            self._terms[key] = Term.unknown_at(at)
            self._budget.depth += 1
            self._terms[key] = compute()
            self._budget.depth -= 1
        return self._terms[key]

    def _place_of(self, names: Names) -> Cursor | None:
        """In an outline, a pool is shown at its entry in the caller's list."""
        each = names.get("each")
        return each.at if self._place and each else self._place

    def _address_of(self, block: Block, copy: _Copy) -> str:
        return f"{self._address}{'.'.join(block.labels)}{copy.suffix}"

    def _existence(self, copy: _Copy) -> Existence:
        return min(self._exists, copy.exists, key=LEAST_FIRST.index)


def _each(key: Term, value: Term) -> Term:
    return Term({"key": key, "value": value}, "derived", value.at)
