"""What `check` and `fix` share: the inputs that the arguments name."""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections.abc import Mapping

from chipgate.documents.source import Source
from chipgate.errors import ChipgateError
from chipgate.inputs.collect import Collector, Inputs
from chipgate.inputs.files import Files, read_stream
from chipgate.policy.settings import PathTest, Policy
from chipgate.readers.reading import Reading
from chipgate_cli.options import BASELINE_NAME, add_policy_options, add_target_options, nearest_file
from chipgate_cli.terminal import with_progress

STDIN = "-"


def add_input_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", help="files, folders, or - for standard input (default: .)")
    parser.add_argument(
        "--changed", action="store_true", help="the paths are changed files: also check what links to them"
    )
    add_policy_options(parser)
    add_target_options(parser)
    parser.add_argument(
        "-d", "--deployment", metavar="FILE", action="append", default=[], help="a blueprint's deployment file"
    )
    parser.add_argument(
        "--vars", metavar="NAME=VALUE", action="append", default=[], help="blueprint variables, separated by commas"
    )


def standard_input(arguments: argparse.Namespace) -> dict[str, Source]:
    if STDIN not in arguments.paths:
        return {}
    if sys.stdin is None:
        raise ChipgateError("standard input is closed")
    try:
        return {STDIN: Source.decode(STDIN, read_stream(sys.stdin.fileno()))}
    except OSError as error:
        raise ChipgateError(f"standard input: {error.strerror}") from None


def widen_if_settings_changed(arguments: argparse.Namespace, policy: Policy) -> None:
    """Every file depends on the policy and the baseline, so under --changed a change to either checks them all."""
    if arguments.changed:
        settings = (policy.path, arguments.baseline or nearest_file((BASELINE_NAME,)))
        if {os.path.abspath(path) for path in settings if path}.intersection(map(os.path.abspath, arguments.paths)):
            arguments.paths, arguments.changed = ["."], False


def named_paths(arguments: argparse.Namespace) -> list[str]:
    return arguments.paths or ([] if arguments.changed else ["."])


def collect(
    arguments: argparse.Namespace,
    policy: Policy,
    texts: Mapping[str, Source],
    paths: list[str],
    excludes: PathTest | None,
) -> Inputs:
    """`texts` stand in for the files at those paths."""
    files = Files(texts)
    reading = Reading(
        catalog=policy.catalog,
        namespace=arguments.namespace,
        deployments=tuple(_deployment(path, files) for path in arguments.deployment),
        variables=_variables(arguments.vars),
    )
    return Collector(reading, files, excludes, with_progress).collect(paths, changed=arguments.changed)


def _deployment(path: str, files: Files) -> str:
    if not os.path.isfile(path):
        raise ChipgateError(f"{path}: no such deployment file")
    try:
        parsed = files.parsed(files.source(path))
    except OSError as error:
        raise ChipgateError(f"{path}: {error.strerror}") from None
    if parsed.faults:
        raise ChipgateError(f"{path}:{parsed.faults[0].span.line}: {parsed.faults[0].message}")
    return path


def _variables(options: list[str]) -> dict[str, str]:
    variables = {}
    for option in options:
        # A comma separates only before another name, so that a value can be a list.
        for assignment in re.split(r",(?=\s*[\w-]+=)", option):
            name, equals, value = assignment.partition("=")
            if not (equals and name.strip()):
                raise ChipgateError(f"--vars {assignment}: expected NAME=VALUE")
            variables[name.strip()] = value
    return variables
