"""Reads a root module as its plan would be read, without running Terraform.

A run may replace a variable's default, and may not use a tfvars file that was only found. So the module is expanded
with those values and again without, and each subject carries what is left of it without them.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from msgspec.structs import asdict, replace

from chipgate.catalog import Catalog
from chipgate.documents.hcl.document import Attribute, Block, HclDocument
from chipgate.fields.cursor import Cursor, Value
from chipgate.fields.document import Document, Route
from chipgate.readers.context import ReadContext
from chipgate.readers.mentions import mentions_accelerators, requests_accelerators
from chipgate.readers.terraform import here_documents, kubernetes, read_resource, types_for
from chipgate.readers.terraform.evaluator import Budget
from chipgate.readers.terraform.instances import (
    LEAST_FIRST,
    UNKNOWN_KEY,
    Declared,
    Existence,
    Expansion,
    Supply,
    constant,
)
from chipgate.readers.terraform.module import Module
from chipgate.readers.terraform.plan import Resource, Resources, term_of
from chipgate.readers.terraform.term import Term
from chipgate.subjects.pool import Cluster, Pool
from chipgate.subjects.subject import Assumption, InputFault, Subject
from chipgate.values.gke_version import parse_gke_version

ASSUMED = "if no other value is given for a variable; --var-file settles it"
UNCOUNTED = "if it is created: its count or for_each is not known"
UPGRADED = "if the cluster is new or has not been upgraded since"

_NOTES = {
    ASSUMED: "its hardware comes from a variable that a run may set otherwise, so it can only warn: pass --var-file",
    UNCOUNTED: "its count or for_each is not known, so it can only warn",
}
_KEY = re.compile(r'\[(?:\d+|"(?:[^"\\]|\\.)*+")\]')


class _Configured(Resources):
    def __init__(self, expansion: Expansion, context: ReadContext) -> None:
        self.expansion = expansion
        self.declared = expansion.resources(types_for(context))
        super().__init__([each.resource for each in self.declared if each.exists != "no"])

    def _awaited(self, resource_type: str, field: Term, source: Resource, route: tuple[str, ...]) -> list[Resource]:
        named = self._by_address.get(self.expansion.awaited.get(field.at, ""), [])
        return [resource for resource in named if resource.type == resource_type]


class SourceReader:
    """For one run. `load` gives the module in a folder."""

    def __init__(self, context: ReadContext, load: Callable[[str], Module | None]) -> None:
        self._context = context
        self._load = load
        self._of_cluster = context.of_cluster
        self.expanded: set[Module] = set()
        self._switched_off: dict[tuple[Document, Route], Subject] = {}
        self._created: set[tuple[Document, Route]] = set()

    @property
    def switched_off(self) -> list[Subject]:
        """The accelerators that no reading created."""
        return [subject for place, subject in self._switched_off.items() if place not in self._created]

    def read(self, root: Module, given: Sequence[Document], found: Sequence[Document] = ()) -> list[Subject]:
        """Of the `given` tfvars files, the last counts most. Each `found` one is tried alone. Raises LimitError."""
        firm = self._configured(root, given, defaults=False)
        readings = [self._configured(root, given, defaults=True)]
        subjects = self._subjects(readings[0], firm, given, guessed=False)
        for document in () if self._of_cluster else found:
            files = (*given, document)
            readings.append(self._configured(root, files, defaults=True))
            subjects += self._subjects(readings[-1], firm, files, guessed=True)
        holders = self._holders(each.expansion for each in readings)
        if self._of_cluster and holders:  # a provisioner adds nodes beside the pools
            subjects = [_as_fact(each, complete=False) if isinstance(each, Pool) else each for each in subjects]
        return [*subjects, *self._manifests(holders)]

    def _holders(self, expansions: Iterable[Expansion]) -> dict[Block, Existence]:
        """The blocks that hold manifests, each as its likeliest reading has it."""
        holders: dict[Block, Existence] = {}
        for expansion in expansions:
            for block, exists in expansion.existence(partial(here_documents.holds_any, context=self._context)):
                holders[block] = max(exists, holders.get(block, "no"), key=LEAST_FIRST.index)
        return {block: exists for block, exists in holders.items() if exists != "no"}

    def _manifests(self, holders: dict[Block, Existence]) -> Iterator[Subject]:
        for block, exists in holders.items():
            assumptions = () if exists == "yes" else (Assumption(UNCOUNTED, ()),)
            for subject in here_documents.read(block, self._context):
                yield replace(subject, assumptions=(*subject.assumptions, *assumptions))

    def _configured(self, root: Module, files: Sequence[Document], *, defaults: bool) -> _Configured:
        expansion = Expansion(root, _supply(files), self._load, defaults=defaults)
        try:
            return _Configured(expansion, self._context)
        finally:
            self.expanded |= expansion.modules.keys()

    def _subjects(
        self, assumed: _Configured, firm: _Configured, files: Sequence[Document], *, guessed: bool
    ) -> list[Subject]:
        # A change to any of them may change any verdict.
        modules = [module for module in assumed.expansion.modules if module.folder]
        documents = (*(document for module in modules for document in module.documents), *files)
        twins = _Twins(firm.declared)
        is_firm = not (guessed or assumed.expansion.took_default)
        subjects: list[Subject] = []
        complete = not assumed.expansion.unseen_modules
        for declared in assumed.declared:
            twin, place = twins.of(declared), declared.resource.values.at
            complete = complete and twin is not None and twin.exists != "maybe"
            if declared.exists == "no":
                for subject in filter(self._is_accelerated, self._read(declared, assumed, documents)):
                    self._switched_off[place.document, place.route] = subject
                continue
            self._created.add((place.document, place.route))
            reason = ASSUMED if declared.exists == "yes" else UNCOUNTED
            sure = self._read(twin, firm, documents) if twin and reason == ASSUMED else []
            for subject, without in _paired(self._read(declared, assumed, documents), sure):
                assumptions = list(subject.assumptions)
                if not is_firm or reason == UNCOUNTED:
                    assumptions.append(Assumption(reason, (without,) if without else ()))
                    subjects += () if self._of_cluster else self._notes(subject, without, reason, documents)
                if upgraded := _without_floor(subject, declared.resource):
                    assumptions.append(Assumption(UPGRADED, (upgraded,)))
                complete = complete and _same_nodes(subject, without)
                also_from = (*documents, *subject.also_from)
                subjects.append(replace(subject, assumptions=tuple(assumptions), also_from=also_from))
        return [_as_fact(subject, complete=complete) for subject in subjects] if self._of_cluster else subjects

    def _read(self, declared: Declared, configured: _Configured, documents: Sequence[Document]) -> list[Subject]:
        """With the values of the wrong type that it meets, which are then forgotten: another reading may not."""
        subjects = read_resource(declared.resource, configured, self._context)
        if subjects and declared.resource.type in kubernetes.TYPES:
            for attribute in declared.block.every_attribute():
                attribute.holds_manifests = True
        if self._of_cluster:
            subjects = [_without_floor(subject, declared.resource) or subject for subject in subjects]
        kind, name = (subjects[0].kind, subjects[0].name) if subjects else (declared.resource.type, "")
        for document in documents:
            while document.type_faults:
                route, message = document.type_faults.popitem()
                at = Cursor.root(document).follow(route)
                subjects.append(InputFault(kind=kind, name=name, at=at, fault="type", message=message))
        return subjects

    def _notes(
        self, subject: Subject, without: Subject | None, reason: str, documents: tuple[Document, ...]
    ) -> list[Subject]:
        """A pass on assumed hardware proves little, so each file that supplies some is listed as checked in part."""
        if not (isinstance(subject, Pool) and self._is_accelerated(subject)):
            return []
        firm = _hardware(without) if isinstance(without, Pool) else {}
        assumed = (value for name, value in _hardware(subject).items() if name not in firm)
        return [
            InputFault(
                kind=subject.kind, name=subject.name, at=at, fault="unread", message=_NOTES[reason], also_from=documents
            )
            for at in {value.at.document: value.at for value in assumed}.values()
        ]

    def _is_accelerated(self, subject: Subject) -> bool:
        return any(mentions_accelerators(str(value.value), self._context.catalog) for value in subject.hardware_values)


class _Twins:
    """Finds a resource among those of another expansion, where some keys may be unknown."""

    def __init__(self, declared: Iterable[Declared]) -> None:
        self._exact = {each.resource.address: each for each in declared}
        self._vague: dict[str, list[Declared]] = defaultdict(list)
        for address, each in self._exact.items():
            if UNKNOWN_KEY in address:
                self._vague[_KEY.sub(UNKNOWN_KEY, address)].append(each)

    def of(self, declared: Declared) -> Declared | None:
        address = declared.resource.address
        if address in self._exact:
            return self._exact[address]
        # Where only some of its keys are unknown there are several, and none is surely the same.
        candidates = self._vague.get(_KEY.sub(UNKNOWN_KEY, address), [])
        starts = (each for each in candidates if address.startswith(each.resource.address.partition(UNKNOWN_KEY)[0]))
        return next(starts, None)


def _paired(subjects: list[Subject], sure: list[Subject]) -> Iterator[tuple[Subject, Subject | None]]:
    """Each with the one of `sure` that is of its type and at its place, in their order."""
    waiting: dict[object, list[Subject]] = defaultdict(list)
    for subject in reversed(sure):
        waiting[type(subject), subject.at.document.original, subject.at.route].append(subject)
    for subject in subjects:
        same = waiting[type(subject), subject.at.document.original, subject.at.route]
        yield subject, same.pop() if same else None


def _hardware(pool: Pool) -> dict[str, Value[object]]:
    values = asdict(pool.hardware).items()
    return {name: each for name, each in values if isinstance(each, Value) and each.stated and name != "gke_version"}


def _same_nodes(subject: Subject, without: Subject | None) -> bool:
    def facts(pool: Pool) -> object:
        sizes = (pool.size.nodes, pool.size.max_nodes, pool.size.total_max_nodes)
        return [value.value for value in (*pool.hardware_values, *sizes)], pool.nodes, pool.size.zones

    return not isinstance(subject, Pool) or (isinstance(without, Pool) and facts(subject) == facts(without))


def _without_floor(subject: Subject, resource: Resource) -> Subject | None:
    """With an unknown version, if its version is a cluster's `min_master_version`. Only state tells the real one."""
    if isinstance(subject, Cluster) and parse_gke_version(subject.gke_version.value or ""):
        return replace(subject, gke_version=subject.gke_version.at.unknown())
    if isinstance(subject, Pool) and not resource.values["version"].known:
        version = subject.hardware.gke_version
        if parse_gke_version(version.value or ""):
            return replace(subject, hardware=replace(subject.hardware, gke_version=version.at.unknown()))
    return None


def _as_fact(subject: Subject, *, complete: bool) -> Subject:
    """Pools that rest on a default, or that may have others beside them, cannot be the reason for a denial."""
    if not isinstance(subject, Pool):
        return next((each for assumption in subject.assumptions for each in assumption.without), subject)
    if complete or not subject.nodes:
        return subject
    return replace(subject, nodes=replace(subject.nodes, among_others=True))


def _supply(files: Sequence[Document]) -> Supply:
    budget = Budget()

    def supply(name: str) -> Term | None:
        found: Term | None = None
        for document in files:
            root = Cursor.root(document)
            if not isinstance(document, HclDocument):
                found = term_of(root[name]) if type(root.data) is dict and name in root.data else found
            elif attribute := document.body.attributes.get(name):
                found = constant(attribute, budget)
            elif document.faults:  # what could not be read may set it
                found = Term.unknown_at(root)
        return found

    return supply


def unread_attribute(document: HclDocument, catalog: Catalog) -> Attribute | None:
    """The first that is about accelerators and went into nothing that was read."""
    attributes = list(document.body.attributes.values())
    for block in document.body.blocks:
        if block.type == "variable":
            attributes += filter(None, [block.attributes.get("default")])
        elif block.type in ("resource", "module", "locals"):
            attributes += block.every_attribute()
    resources = "|".join(map(re.escape, catalog.devices.resources))
    tolerated = rf"""\bkey"? *+[:=] *+["']?(?:{resources})(?![\w.-])"""  # a taint's key asks for nothing
    for attribute in attributes:
        # A pod's request is not read just because something beside it is.
        hides = requests_accelerators if attribute.used else mentions_accelerators
        text = re.sub(tolerated, "", attribute.text)
        if attribute.name != "description" and not attribute.holds_manifests and hides(text, catalog):
            return attribute
    return None
