"""Reads a policy file, and refuses a wrong one with the line and the nearest valid name."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast, get_args

import msgspec
import yaml
from pydantic import BaseModel, ValidationError

from chipgate.catalog import TABLES, Catalog
from chipgate.cluster.facts import ClusterFacts
from chipgate.documents.document import Document, Route
from chipgate.documents.parse import parse
from chipgate.errors import ChipgateError, PolicyError, did_you_mean
from chipgate.inputs.files import Files
from chipgate.inputs.objects import plain
from chipgate.inputs.walk import repository_root
from chipgate.policy.plugins import installed_rules, load_plugin, with_plugins
from chipgate.policy.schema import ClusterSection, ExemptionSection, PolicyFile
from chipgate.policy.settings import Admission, Exemption, PathTest, Policy, Target, path_test
from chipgate.rules import FAMILIES
from chipgate.rules.rule import Rule


def load_policy(path: str | os.PathLike[str], *, plugins: bool = True, discovered: bool = False) -> Policy:
    """A policy that was `discovered` rather than named loads plugins only from inside its own repository."""
    path = os.fspath(path)
    try:
        source = Files().source(path)
    except OSError as error:
        raise PolicyError(f"{path}: {error.strerror}") from None
    parsed = parse(source)
    if parsed.faults:
        raise PolicyError(f"{path}:{parsed.faults[0].span.line}: {parsed.faults[0].message}")
    if parsed.unread_templates or any(document.partial for document in parsed.documents):
        raise PolicyError(f"{path}: a policy file cannot be a template")
    if len(parsed.documents) > 1:
        raise PolicyError(f"{path}: a policy file holds one document, not {len(parsed.documents)}")
    if parsed.documents and (key := _repeated_key(source.parser_text)):
        raise PolicyError(f"{path}:{key.start_mark.line + 1}: {key.value} is written twice, and only one would count")
    root = os.path.dirname(os.path.abspath(path))
    inside = (repository_root(root) or root) if discovered else None
    return _Builder(parsed.documents[0] if parsed.documents else Document({}), path, root).build(plugins, inside)


def policy_from(content: Mapping[str, Any]) -> Policy:
    """Paths in it are relative to the working folder."""
    return _Builder(Document(plain(content)), None, os.getcwd()).build(plugins=True, inside=None)


class _Builder:
    def __init__(self, document: Document, path: str | None, root: str) -> None:
        self._document = document
        self._path = path
        self._root = root

    def build(self, plugins: bool, inside: str | None) -> Policy:
        file = self._validated()
        rules = {rule.id: rule for rule in (self._rules(file, inside) if plugins else with_plugins(()))}
        named: list[tuple[Route, str]] = [(("rules", name), name) for name in file.rules]
        named += [(("exemptions", index, "rule"), entry.rule) for index, entry in enumerate(file.exemptions)]
        for route, name in named:
            # Without its plugins, a policy still names their rules.
            if name not in rules and (plugins or name.partition("-")[0] in FAMILIES):
                raise self._error(route, f"there is no rule {name}{did_you_mean(name, rules)}")
        catalog = self._catalog(file)
        return Policy(
            path=self._path,
            rules=tuple(rules.values()),
            severities={name: section.severity for name, section in file.rules.items() if section.severity},
            options={
                name: self._options(rules[name], section.model_extra or {})
                for name, section in file.rules.items()
                if name in rules
            },
            exemptions=tuple(self._exemption(entry, index) for index, entry in enumerate(file.exemptions)),
            cluster=self._cluster(file.cluster, ("cluster",), catalog),
            targets=tuple(
                Target(
                    self._path_test(target.paths, ("targets", index, "paths")),
                    self._cluster(target.cluster, ("targets", index, "cluster"), catalog),
                )
                for index, target in enumerate(file.targets)
            ),
            excludes=self._path_test(file.exclude, ("exclude",)) if file.exclude else None,
            catalog=catalog,
            admission=Admission(**file.admission.model_dump()),
        )

    def _validated(self) -> PolicyFile:
        data = self._document.data
        if not isinstance(data, dict):
            raise self._error((), "a policy is a mapping, with keys such as cluster, rules and exemptions")
        try:
            # A section whose entries are all commented out reads as null.
            return PolicyFile.model_validate({key: value for key, value in data.items() if value is not None})
        except ValidationError as invalid:
            errors = [self._error(error["loc"], _explained(error)) for error in invalid.errors()[:10]]
            raise PolicyError("\n".join(map(str, errors))) from None

    def _rules(self, file: PolicyFile, inside: str | None) -> tuple[Rule, ...]:
        rules = list(installed_rules())
        for index, name in enumerate(file.plugins):
            with self._at(("plugins", index)):
                rules += load_plugin(name, self._root, inside)
        with self._at(("plugins",)):
            return with_plugins(rules)

    def _options(self, rule: Rule, written: Mapping[str, Any]) -> dict[str, Any]:
        options = {}
        for name, value in written.items():
            if name not in rule.options:
                known = ("severity", *rule.options)
                hint = did_you_mean(name, known) or f"; it has {', '.join(known)}"
                raise self._error(("rules", rule.id, name), f"{rule.id} has no option {name}{hint}")
            with self._at(("rules", rule.id, name)):
                options[name] = msgspec.convert(value, rule.options[name].type)
        return options

    def _exemption(self, entry: ExemptionSection, index: int) -> Exemption:
        span = self._document.locate(("exemptions", index, "rule"))
        return Exemption(
            **entry.model_dump(exclude={"path"}),
            path=self._path_test([entry.path], ("exemptions", index, "path")) if entry.path else None,
            line=span.line if span else None,
        )

    def _catalog(self, file: PolicyFile) -> Catalog:
        if not file.catalog:
            return Policy().catalog
        catalog = Catalog(file.catalog)
        for table in file.catalog:
            if table not in TABLES:
                raise self._error(("catalog", table), f"there is no table {table}; the tables are {', '.join(TABLES)}")
            with self._at(("catalog", table)):
                getattr(catalog, table)
        return catalog

    def _cluster(self, section: ClusterSection, route: Route, catalog: Catalog) -> ClusterFacts:
        written = ClusterFacts(**section.model_dump(exclude={"files"}))
        if not section.files:
            return written
        from chipgate.cluster.load import load_cluster

        paths = [os.path.relpath(os.path.join(self._root, name)) for name in section.files]
        with self._at((*route, "files")):
            return load_cluster(paths, catalog).over(written)

    def _path_test(self, patterns: list[str], route: Route) -> PathTest:
        with self._at(route):
            return path_test(patterns, self._root)

    @contextmanager
    def _at(self, route: Route) -> Iterator[None]:
        try:
            yield
        except (ChipgateError, ValueError, re.error, msgspec.ValidationError) as error:
            raise self._error(route, str(error)) from None

    def _error(self, route: Route, message: str) -> PolicyError:
        span = self._document.locate_key(route)
        place = f"{self._path}:{span.line}" if span else self._path or "policy"
        field = self._document.field(route[:-1] if route[-1:] == ("severity",) else route)
        return PolicyError(f"{place}: {field}: {message}" if field else f"{place}: {message}")


def _repeated_key(text: str) -> yaml.Node | None:
    try:
        pending = list(yaml.compose_all(text, yaml.CSafeLoader))
    except yaml.YAMLError:  # JSON that is not YAML
        return None
    while pending:
        node = pending.pop()
        if isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                if str(key.value) in seen and key.value != "<<":
                    return cast("yaml.Node", key)
                seen.add(str(key.value))
                pending.append(value)
        elif isinstance(node, yaml.SequenceNode):
            pending += node.value
    return None


def _explained(error: Mapping[str, Any]) -> str:
    if error["type"] == "extra_forbidden":
        known = _keys_at(error["loc"][:-1])
        return "unknown key" + (did_you_mean(str(error["loc"][-1]), known) or f"; the keys here are {', '.join(known)}")
    if error["type"] == "missing":
        return "this key is required"
    if error["type"] in ("model_type", "dict_type"):
        return "must be a mapping"
    return str(error["msg"]).removeprefix("Value error, ").replace("Input should be", "must be")


def _keys_at(route: Route) -> list[str]:
    model: type[BaseModel] = PolicyFile
    for step in route:
        if isinstance(step, str):
            annotation: Any = model.model_fields[step].annotation
            model = (get_args(annotation) or (annotation,))[0]
    return list(model.model_fields)
