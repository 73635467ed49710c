"""The library's door."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from chipgate.cluster.facts import ClusterFacts
from chipgate.engine.checker import Checker
from chipgate.engine.run import judge_inputs
from chipgate.errors import ChipgateError
from chipgate.inputs.collect import Collector
from chipgate.inputs.objects import read_objects
from chipgate.policy.plugins import default_policy
from chipgate.policy.settings import Policy
from chipgate.readers.reading import Reading
from chipgate.report import Report

StrPath = str | os.PathLike[str]
PolicyLike = Policy | StrPath | Mapping[str, Any] | None


def check(
    objects: Any,
    *,
    policy: PolicyLike = None,
    cluster: Any = None,
    namespace: str | None = None,
    gke_version: str | None = None,
    driver_version: str | None = None,
) -> Report:
    """Judge a mapping, a model of the `kubernetes` client, or a list of either. The objects are not changed.

    policy: a policy file's path, its content as a mapping, or what `load_policy` returned.
    cluster: the target's nodes, classes and queues, as objects or as paths of files.

    Raises ChipgateError for a bad argument or policy. Anything wrong with the objects is a finding.
    """
    checker = _checker(policy, cluster, gke_version, driver_version)
    return checker.judge(read_objects(objects, Reading(catalog=checker.policy.catalog, namespace=namespace)))


def check_paths(
    paths: StrPath | Iterable[StrPath],
    *,
    policy: PolicyLike = None,
    cluster: Any = None,
    namespace: str | None = None,
    gke_version: str | None = None,
    driver_version: str | None = None,
) -> Report:
    """Judge files and folders of any format. The options are those of `check`; a missing path raises ChipgateError."""
    checker = _checker(policy, cluster, gke_version, driver_version)
    listed: Sequence[StrPath] = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    collector = Collector(
        Reading(catalog=checker.policy.catalog, namespace=namespace), excludes=checker.policy.excludes
    )
    inputs = collector.collect([os.fspath(path) for path in listed])
    if inputs.missing:
        raise ChipgateError("\n".join(inputs.missing))
    return judge_inputs(checker, inputs)


def load_policy(policy: StrPath | Mapping[str, Any]) -> Policy:
    """Read a policy once, to pass to many checks. Raises PolicyError."""
    from chipgate.policy import file

    return file.policy_from(policy) if isinstance(policy, Mapping) else file.load_policy(os.fspath(policy))


def _checker(policy: PolicyLike, cluster: Any, gke_version: str | None, driver_version: str | None) -> Checker:
    if not all(isinstance(version, str | None) for version in (gke_version, driver_version)):
        raise ChipgateError("a version must be given as text, such as '1.30' or '580'")
    if not isinstance(policy, Policy):
        policy = default_policy() if policy is None else load_policy(policy)
    facts = ClusterFacts()
    if cluster is not None:
        from chipgate.cluster.load import load_cluster

        facts = load_cluster(cluster, policy.catalog)
    return Checker(policy, cluster=facts.with_versions(gke_version, driver_version))
