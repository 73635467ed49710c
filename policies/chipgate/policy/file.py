"""Reads a policy file, and refuses a wrong one with the line and the nearest valid name."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from itertools import filterfalse
from pathlib import PurePath
from typing import Any, Literal

import msgspec

from chipgate.catalog import SHIPPED, TABLES, Catalog
from chipgate.catalog.kinds import SiteKind
from chipgate.errors import did_you_mean
from chipgate.fields.document import Document, Route
from chipgate.fields.plain import merged
from chipgate.inputs.cluster import load_cluster
from chipgate.inputs.objects import plain
from chipgate.policy.layers import Layer, layers_of
from chipgate.policy.plugins import RESERVED_FAMILIES, fault_in_id, installed_rules, load_plugin, with_plugins
from chipgate.policy.schema import ClusterSection
from chipgate.policy.settings import Admission, Chart, Exemption, PathTest, Policy, Severities, Target, path_test
from chipgate.policy.site_rules import site_rule
from chipgate.readers.kubernetes.site_kinds import kind_of
from chipgate.rules.rule import Rule
from chipgate.scheduling.facts import ClusterFacts

Listed = Literal["run", "skip", "refuse"]

_ELSEWHERE = {
    "mode": "; a rule's mode goes under admission.rules",
    "namespaces": "; its severity in a namespace goes under namespaces.NAME.rules",
}


def load_policy(
    path: str | os.PathLike[str],
    *,
    plugins: bool = True,
    listed: Listed = "run",
    targets: bool = True,
    on_missing: Callable[[str], object] | None = None,
    on_extended: Callable[[str], object] | None = None,
) -> Policy:
    """`listed` is what becomes of the plugins that it or an extended file lists. Without `plugins`, none loads.

    For a server, which has no checkout: without `targets` those are only validated, and a `cluster.files` entry that
    does not exist is passed to `on_missing` and left out. `on_extended` gets each extended file before it is read.
    """
    layers = layers_of(Layer.read(os.fspath(path)), on_extended)
    return _Builder(layers, on_missing).build(plugins, listed, targets)


def policy_from(content: Mapping[str, Any]) -> Policy:
    """Paths in it are relative to the working folder."""
    return _Builder(layers_of(Layer(Document(plain(content)), None))).build(plugins=True, listed="run", targets=True)


class _Builder:
    def __init__(self, layers: list[Layer], on_missing: Callable[[str], object] | None = None) -> None:
        self._layers = layers
        self._top = layers[-1]
        self._on_missing = on_missing

    def build(self, plugins: bool, listed: Listed, targets: bool) -> Policy:
        layers = self._layers
        listing = [layer for layer in layers if layer.file.plugins]
        if plugins and listing and listed == "refuse":
            raise listing[-1].error(
                ("plugins",),
                "plugins are code, and run only from a policy that you name; "
                f"pass --config {self._top.path} to run them, or --no-plugins to go without",
            )
        all_loaded = plugins and (listed == "run" or not listing)
        rules = {
            rule.id: rule for rule in (_rules(listing if listed == "run" else []) if plugins else with_plugins(()))
        }
        rules |= self._site_rules(rules)
        for layer in layers:
            for route, name in _named_rules(layer):
                # Without its plugins, a policy still names their rules.
                if name not in rules and (all_loaded or name.partition("-")[0] in RESERVED_FAMILIES):
                    raise layer.error(route, f"there is no rule {name}{did_you_mean(name, rules)}")
        catalog = self._catalog()
        return Policy(
            path=self._top.path,
            files=tuple(layer.path for layer in layers if layer.path),
            rules=tuple(rules.values()),
            severities=self._severities(),
            namespaces=_all_merged(
                {name: each.rules for name, each in layer.file.namespaces.items()} for layer in layers
            ),
            options=self._options(rules),
            exemptions=tuple(each for layer in reversed(layers) for each in self._exemptions(layer)),
            cluster=self._whole_cluster(catalog),
            targets=tuple(each for layer in reversed(layers) if targets for each in self._targets(layer, catalog)),
            charts=tuple(
                Chart(layer.root, chart.path, tuple(map(tuple, chart.values)), chart.namespace)
                for layer in layers
                for chart in layer.file.charts
            ),
            excludes=self._excludes(),
            catalog=catalog,
            admission=Admission(**_all_merged(layer.file.admission.model_dump(exclude_unset=True) for layer in layers)),
            help_url=next(filter(None, (layer.file.help_url for layer in reversed(layers))), None),
        )

    def _site_rules(self, others: Mapping[str, Rule]) -> dict[str, Rule]:
        rules = {}
        for layer in self._layers:
            taken = set(others)
            for index, section in enumerate(layer.file.site_rules):
                if fault := fault_in_id(section.id) or (section.id in taken and f"two rules have the id {section.id}"):
                    raise layer.error(("site_rules", index, "id"), fault)
                taken.add(section.id)
                severity = "error" if section.severity == "off" else section.severity
                with layer.at(("site_rules", index, "require")):
                    rules[section.id] = site_rule(**section.model_dump(exclude={"severity"}), severity=severity)
        return rules

    def _severities(self) -> Severities:
        severities: dict[str, Any] = {}
        for file in (layer.file for layer in self._layers):
            severities |= {each.id: "off" if each.severity == "off" else None for each in file.site_rules}
            severities |= {name: section.severity for name, section in file.rules.items() if section.severity}
        return {name: severity for name, severity in severities.items() if severity}

    def _options(self, rules: Mapping[str, Rule]) -> dict[str, dict[str, Any]]:
        options: dict[str, dict[str, Any]] = {}
        for layer in self._layers:
            for name, section in layer.file.rules.items():
                if name in rules:
                    options.setdefault(name, {}).update(_options(layer, rules[name], section.model_extra or {}))
        return options

    def _exemptions(self, layer: Layer) -> Iterator[Exemption]:
        for index, entry in enumerate(layer.file.exemptions):
            span = layer.document.locate(("exemptions", index, "rule"))
            yield Exemption(
                **entry.model_dump(exclude={"path", "users", "groups"}),
                path=self._path_test(layer, [entry.path], ("exemptions", index, "path")) if entry.path else None,
                users=tuple(entry.users),
                groups=tuple(entry.groups),
                file=layer.path,
                line=span.line if span else None,
            )

    def _targets(self, layer: Layer, catalog: Catalog) -> Iterator[Target]:
        for index, target in enumerate(layer.file.targets):
            yield Target(
                self._path_test(layer, target.paths, ("targets", index, "paths")),
                self._cluster(layer, target.cluster, ("targets", index, "cluster"), catalog),
            )

    def _excludes(self) -> PathTest | None:
        tests = [self._path_test(each, each.file.exclude, ("exclude",)) for each in self._layers if each.file.exclude]
        return (lambda path: any(test(path) for test in tests)) if tests else None

    def _catalog(self) -> Catalog:
        kinds = [kind for layer in self._layers for kind in _kinds(layer)]
        catalog = Catalog({}, kinds) if kinds else SHIPPED
        additions: dict[str, Any] = {}
        # Built anew for each file, so that a fault is told of the file that brought it.
        for layer in (each for each in self._layers if each.file.catalog):
            additions = merged(additions, layer.file.catalog)
            catalog = Catalog(additions, kinds)
            for table in additions:
                with layer.at(("catalog", table)):
                    if table not in TABLES:
                        raise ValueError(f"there is no table {table}; the tables are {', '.join(TABLES)}")
                    getattr(catalog, table)
        return catalog

    def _whole_cluster(self, catalog: Catalog) -> ClusterFacts:
        """Only the strongest list of files is read: two lists are about two clusters."""
        facts, listed = ClusterFacts(), False
        for layer in reversed(self._layers):
            section = layer.file.cluster.model_copy(update={"files": []}) if listed else layer.file.cluster
            listed = listed or "files" in section.model_fields_set
            facts = facts.over(self._cluster(layer, section, ("cluster",), catalog))
        return facts

    def _cluster(self, layer: Layer, section: ClusterSection, route: Route, catalog: Catalog) -> ClusterFacts:
        written = ClusterFacts(**section.model_dump(exclude={"files"}))
        paths = [os.path.relpath(os.path.join(layer.root, name)) for name in section.files]
        if self._on_missing:
            for path in filterfalse(os.path.exists, paths):
                self._on_missing(path)
            paths = list(filter(os.path.exists, paths))
        if not paths:
            return written
        with layer.at((*route, "files")):
            return load_cluster(paths, catalog).over(written)

    def _path_test(self, layer: Layer, patterns: list[str], route: Route) -> PathTest:
        """A file in a folder above speaks of its own tree. A shared one speaks of each repository that extends it."""
        is_above = PurePath(self._top.root).is_relative_to(layer.root)
        with layer.at(route):
            return path_test(patterns, layer.root if is_above else self._top.root)


def _rules(listing: list[Layer]) -> tuple[Rule, ...]:
    rules = with_plugins(installed_rules())
    loaded = set()
    for layer in listing:
        added: list[Rule] = []
        for index, name in enumerate(layer.file.plugins):
            if (plugin := os.path.realpath(os.path.join(layer.root, name))) not in loaded:
                loaded.add(plugin)
                with layer.at(("plugins", index)):
                    added += load_plugin(name, layer.root)
        with layer.at(("plugins",)):
            rules = with_plugins((*rules, *added))
    return rules


def _named_rules(layer: Layer) -> Iterator[tuple[Route, str]]:
    file = layer.file
    yield from ((("rules", name), name) for name in file.rules)
    yield from ((("exemptions", index, "rule"), entry.rule) for index, entry in enumerate(file.exemptions))
    yield from ((("admission", "rules", name), name) for name in file.admission.rules)
    for pattern, section in file.namespaces.items():
        yield from ((("namespaces", pattern, "rules", name), name) for name in section.rules)


def _options(layer: Layer, rule: Rule, written: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in written.items():
        with layer.at(("rules", rule.id, name)):
            if name not in rule.options:
                known = ("severity", *rule.options)
                hint = _ELSEWHERE.get(name) or did_you_mean(name, known) or f"; it has {', '.join(known)}"
                raise ValueError(f"{rule.id} has no option {name}{hint}")
            converted = msgspec.convert(value, rule.options[name].type)
        yield name, converted


def _kinds(layer: Layer) -> Iterator[SiteKind]:
    seen = set()
    for index, section in enumerate(layer.file.kinds):
        if (section.group, section.kind) in seen:
            raise layer.error(("kinds", index, "kind"), f"{section.kind} of {section.group} is declared twice")
        seen.add((section.group, section.kind))
        declared = msgspec.convert(section.model_dump(), SiteKind)
        with layer.at(("kinds", index, "pods")):
            kind_of(declared)
        yield declared


def _all_merged(mappings: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    return reduce(merged, mappings, {})
