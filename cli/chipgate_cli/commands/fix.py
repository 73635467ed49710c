"""Write the fixes that findings offer, and touch nothing else. Exits 1 if errors remain, or --diff shows any."""

from __future__ import annotations

import argparse
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

from chipgate.engine.checker import Checker
from chipgate.engine.report import Finding, Report
from chipgate.engine.run import judge_inputs
from chipgate.errors import ChipgateError
from chipgate.fields.source import Source
from chipgate.inputs.files import Files
from chipgate.policy.settings import PathTest
from chipgate_cli.adoption.gradual import add_baseline_options, chosen_baseline, explain_unchanged, set_aside
from chipgate_cli.fixing.diffs import print_diff
from chipgate_cli.fixing.rewriting import Rewrite, Texts, rewrite
from chipgate_cli.linting import add_input_options, collect, named_paths, standard_input, widen_if_settings_changed
from chipgate_cli.options import chosen_checker
from chipgate_cli.output import Settings, text
from chipgate_cli.terminal import complain, counted
from chipgate_cli.writing import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    add_baseline_options(parser)
    parser.add_argument("--unsafe", action="store_true", help="also change values that someone wrote")
    parser.add_argument("--diff", action="store_true", help="only show the changes")
    parser.set_defaults(render=False, values=[], remote_bases=False)  # only the policy's charts are rendered
    parser.set_defaults(fail_on="error")


def run(arguments: argparse.Namespace) -> int:
    with redirect_stdout(sys.stderr):  # a site's rule may print
        checker, piped = chosen_checker(arguments), standard_input(arguments)
        changed = widen_if_settings_changed(arguments, checker.policy)
        result = rewrite(
            lambda texts: _check(arguments, checker, {**piped, **texts}),
            unsafe=arguments.unsafe,
            may_edit=_within_given_paths(arguments, piped),
        )
        unwritten = {} if arguments.diff else _write(result, piped)
        renders = bool(checker.policy.charts) and not arguments.diff  # Helm sees only what is written
        if unwritten or renders:
            written = {path: after for path, after in result.after.items() if path not in unwritten}
            result.report = _check(arguments, checker, {**piped, **written}, renders=renders)
    failures = [*result.report.failures, *unwritten.values()]
    if arguments.diff:
        for path, after in result.after.items():
            print_diff(result.before[path], after)
    for finding, reason in result.declined.values():
        complain(f"{_place(finding)}: {finding.rule} is not fixed: {reason}", "warning")
    if not (piped or arguments.diff):
        sys.stdout.write(text.render(result.report, Settings()))
        explain_unchanged(result.report, arguments, changed)
    elif remaining := result.report.count("error"):
        complain(f"this leaves {counted(remaining, 'error')}; `chipgate check` shows what to write", "info")
    for name, source in () if arguments.diff else piped.items():
        final = result.after.get(name, source)
        sys.stdout.buffer.write(final.raw)
    for failure in failures:
        complain(failure)
    return 2 if failures else int(not result.report.ok or (arguments.diff and bool(result.after)))


def _check(arguments: argparse.Namespace, checker: Checker, texts: Texts, *, renders: bool = False) -> Report:
    inputs = collect(arguments, checker.policy, texts, named_paths(arguments), checker.policy.excludes)
    if renders:
        from chipgate_cli.rendering.checking import check_rendered  # loads subprocess

        report = check_rendered(arguments, checker, inputs)
    else:
        report = judge_inputs(checker, inputs)
    set_aside(report, inputs, checker.policy, chosen_baseline(arguments, checker.policy))
    return report


def _within_given_paths(arguments: argparse.Namespace, piped: Texts) -> PathTest:
    """Where links may lead: into a folder that was given, or for a file, into its folder or the working one."""
    named = (*named_paths(arguments), *arguments.deployment, *arguments.var_file)
    given = [path for path in named if path not in piped]
    folders = {path for path in given if os.path.isdir(path)}
    files = {os.path.abspath(path) for path in given if path not in folders}
    roots = {Path(folder).resolve() for folder in (*folders, *map(os.path.dirname, files))}

    def within(path: str) -> bool:
        above = Path(path).resolve().parents
        return path in piped or not roots.isdisjoint(above) or (os.path.abspath(path) in files and Path.cwd() in above)

    return within


def _write(result: Rewrite, piped: Texts) -> dict[str, str]:
    """Returns why, for each file that was not written."""
    unwritten = {}
    for path, after in result.after.items():
        try:
            if path not in piped:
                _replace(result.before[path], after)
        except ChipgateError as error:
            unwritten[path] = str(error)
    for finding in result.applied:
        if finding.fix and finding.fix.edits[0].at.document.path not in unwritten:
            complain(f"{_place(finding)}: fixed {finding.rule}: {finding.fix.title}", "info")
    return unwritten


def _replace(before: Source, after: Source) -> None:
    try:
        now = Files().source(before.path).raw
    except OSError as error:
        raise ChipgateError(f"{before.path}: {error.strerror}") from None
    if now == after.encode():  # a link to it was fixed first
        return
    if now != before.raw:
        raise ChipgateError(f"{before.path}: changed while it was being fixed, so it is left as it is")
    write_atomically(after.path, after.encode())


def _place(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}"
