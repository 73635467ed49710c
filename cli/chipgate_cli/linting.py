"""What `check` and `fix` share: the inputs that the arguments name."""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections.abc import Iterable, Mapping

from chipgate.errors import ChipgateError
from chipgate.fields.source import Source
from chipgate.inputs.collect import Collector, Inputs
from chipgate.inputs.files import Files, read_stream
from chipgate.inputs.terraform import var_files
from chipgate.policy.settings import PathTest, Policy
from chipgate.readers.context import ReadContext
from chipgate_cli.options import BASELINE_NAME, add_policy_options, add_target_options, nearest_file
from chipgate_cli.terminal import with_progress

STDIN = "-"


def add_input_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", help="files, folders, or - for standard input (default: .)")
    parser.add_argument(
        "--changed", action="store_true", help="the paths are changed files: also check the files that depend on them"
    )
    parser.add_argument("--stdin-filename", metavar="PATH", help="take standard input for the file at this path")
    add_policy_options(parser)
    add_target_options(parser)
    parser.add_argument(
        "-d", "--deployment", metavar="FILE", action="append", default=[], help="a blueprint's deployment file"
    )
    parser.add_argument(
        "--vars", metavar="NAME=VALUE", action="append", default=[], help="blueprint variables, separated by commas"
    )


def standard_input(arguments: argparse.Namespace) -> dict[str, Source]:
    """With --stdin-filename, that name takes the place of `-` among `arguments.paths`."""
    name = STDIN
    if arguments.stdin_filename is not None:
        name = os.path.normpath(arguments.stdin_filename)
        if os.path.isdir(name):
            raise ChipgateError(
                f"--stdin-filename {arguments.stdin_filename!r}: expected a file's path, not a folder's"
            )
        if arguments.paths and STDIN not in arguments.paths:
            raise ChipgateError("--stdin-filename has no effect unless - is among the paths")
        # First, since a file that is reached twice keeps its first spelling.
        arguments.paths = [name, *(path for path in arguments.paths if path != STDIN)]
    elif STDIN not in arguments.paths:
        return {}
    if sys.stdin is None:
        raise ChipgateError("standard input is closed")
    try:
        source = Source.decode(name, read_stream(sys.stdin.fileno()))
    except OSError as error:
        raise ChipgateError(f"standard input: {error.strerror}") from None
    if name != STDIN and not source.text.strip():
        raise ChipgateError("standard input is empty: did the command that feeds it fail?")
    return {name: source}


def widen_if_settings_changed(arguments: argparse.Namespace, policy: Policy) -> list[str]:
    """Every file depends on the policy and the baseline, so under --changed a change to either checks them all.

    Returns the paths that had been given, if it replaced them.
    """
    given: list[str] = []
    if arguments.changed:
        settings = (*policy.files, arguments.baseline or nearest_file((BASELINE_NAME,)))
        files = [os.path.realpath(path) for path in settings if path]
        named = set(map(os.path.realpath, arguments.paths))
        # Git names a submodule that moved, and none of its files.
        here = os.path.join(os.getcwd(), "")
        folders = tuple(path + os.sep for path in named if path.startswith(here))
        if any(file in named or file.startswith(folders) for file in files):
            given, arguments.paths, arguments.changed = arguments.paths, ["."], False
    return given


def named_paths(arguments: argparse.Namespace) -> list[str]:
    return arguments.paths or ([] if arguments.changed else ["."])


def collect(
    arguments: argparse.Namespace,
    policy: Policy,
    texts: Mapping[str, Source],
    paths: list[str],
    excludes: PathTest | None,
    elsewhere: Iterable[str] = (),
) -> Inputs:
    """`texts` stand in for the files at those paths. The files `elsewhere` are read only for what they define."""
    files = Files(texts, as_saved=True)
    context = ReadContext(
        catalog=policy.catalog,
        namespace=arguments.namespace,
        deployments=tuple(_deployment(path, files) for path in arguments.deployment),
        variables=_variables(arguments.vars),
        var_files=var_files(arguments.var_file),
    )
    collector = Collector(context, files, excludes, with_progress)
    inputs = collector.collect(paths, changed=arguments.changed, context=elsewhere)
    # These were read, as the policy or as facts.
    settings = {os.path.abspath(path) for path in (*policy.files, *(arguments.cluster or ())) if path}
    inputs.unread = [file for file in inputs.unread if os.path.abspath(file.path) not in settings]
    return inputs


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
