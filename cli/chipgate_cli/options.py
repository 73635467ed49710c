"""The options that several commands share: which policy, and which target."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from chipgate.engine.checker import Checker
from chipgate.errors import ChipgateError
from chipgate.inputs.terraform import var_files
from chipgate.inputs.walk import repository_root
from chipgate.policy.plugins import default_policy
from chipgate.policy.settings import Policy
from chipgate.scheduling.facts import ClusterFacts

POLICY_NAMES = ("chipgate.yaml", "chipgate.yml")
BASELINE_NAME = ".chipgate-baseline.json"


def add_policy_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config",
        metavar="FILE",
        help="the policy file (default: the nearest chipgate.yaml, whose plugins do not run)",
    )
    parser.add_argument(
        "--no-plugins", action="store_true", help="load no site rules, from the policy or from packages"
    )


def add_version_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--gke-version", metavar="V", help="the target's GKE version, such as 1.35.2-gke.1842000")
    parser.add_argument("--driver-version", metavar="V", help="the target's NVIDIA driver, such as 580.82.07")


def add_target_options(parser: argparse.ArgumentParser) -> None:
    add_version_options(parser)
    parser.add_argument("--namespace", "-n", metavar="N", help="the namespace of objects that name none")
    parser.add_argument(
        "--var-file", metavar="FILE", action="append", default=[], help="values for Terraform's variables (repeatable)"
    )
    target = parser.add_mutually_exclusive_group()
    target.add_argument(
        "--cluster",
        metavar="PATH",
        action="append",
        help="the target's pools and queues: kubectl output, a blueprint, Terraform, a script or a fleet (repeatable)",
    )
    target.add_argument("--context", metavar="NAME", help="read the same from a live cluster of your kubeconfig")


def chosen_policy(arguments: argparse.Namespace, folder: str = ".", *, judging: bool = True) -> Policy:
    """A policy that was only found runs no code. A command that is `judging` must not go on without its rules."""
    path = arguments.config or nearest_file(POLICY_NAMES, folder)
    with redirect_stdout(sys.stderr):  # a plugin may print as it loads
        if path is None:
            return default_policy(plugins=not arguments.no_plugins)
        from chipgate.policy.file import Listed, load_policy

        listed: Listed = "run" if arguments.config else "refuse" if judging else "skip"
        return load_policy(path, plugins=not arguments.no_plugins, listed=listed)


def given_versions(arguments: argparse.Namespace) -> ClusterFacts:
    return ClusterFacts().with_versions(arguments.gke_version, arguments.driver_version)


def chosen_checker(arguments: argparse.Namespace, folder: str = ".") -> Checker:
    return checker_for(chosen_policy(arguments, folder), arguments)


def checker_for(policy: Policy, arguments: argparse.Namespace) -> Checker:
    """A --context also supplies `arguments.namespace`, as it does for kubectl."""
    facts = ClusterFacts()
    if arguments.cluster:
        from chipgate.inputs.cluster import load_cluster  # loads the readers of nodes and provisioners

        facts = load_cluster(arguments.cluster, policy.catalog, var_files(arguments.var_file))
    elif arguments.context is not None:
        with needs_extra("cluster", "--context"):
            from chipgate_webhook.kube.context import connected, namespace_of, read_facts

        with connected(arguments.context) as api:
            facts = read_facts(api, policy.catalog)
        arguments.namespace = arguments.namespace or namespace_of(arguments.context)
    return Checker(policy, cluster=facts.with_versions(arguments.gke_version, arguments.driver_version))


@contextmanager
def needs_extra(extra: str, needed_by: str) -> Iterator[None]:
    """Around the import of what a plain install lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        raise ChipgateError(
            f"{needed_by} needs {package}, which comes with an extra: install chipgate[{extra}]"
        ) from error


def nearest_file(names: tuple[str, ...], folder: str = ".") -> str | None:
    """A file of one of these names, in `folder` or the nearest folder above it, up to the repository's root."""
    folder, root = os.path.abspath(folder), repository_root(folder)
    while True:
        for name in names:
            if os.path.isfile(path := os.path.join(folder, name)):
                return os.path.relpath(path)
        folder, below = os.path.dirname(folder), folder
        if below in (folder, root):
            return None
