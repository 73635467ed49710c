"""Write the fixes that findings offer, and touch nothing else. Exits 1 if errors remain, or --diff shows any."""

from __future__ import annotations

import argparse
import re
import sys
from contextlib import redirect_stdout
from difflib import unified_diff

from chipgate.documents.source import Source
from chipgate.engine.checker import Checker
from chipgate.engine.run import judge_inputs
from chipgate.errors import ChipgateError
from chipgate.inputs.files import Files
from chipgate.report import Finding, Report
from chipgate_cli.adoption.gradual import add_baseline_options, chosen_baseline
from chipgate_cli.adoption.ignores import Ignores
from chipgate_cli.linting import (
    STDIN,
    add_input_options,
    collect,
    named_paths,
    standard_input,
    widen_if_settings_changed,
)
from chipgate_cli.options import chosen_checker
from chipgate_cli.output import Settings, text
from chipgate_cli.rewriting import Rewrite, Texts, rewrite
from chipgate_cli.terminal import Paint, complain, counted, printable, wants_colour
from chipgate_cli.writing import write_atomically

_BOM = "\ufeff"
_DIFF_STYLES = {"+": "help", "-": "error", "@": "frame"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    add_baseline_options(parser)
    parser.add_argument("--unsafe", action="store_true", help="also change values that someone wrote")
    parser.add_argument("--diff", action="store_true", help="only show the changes")


def run(arguments: argparse.Namespace) -> int:
    with redirect_stdout(sys.stderr):  # a site's rule may print
        checker, piped = chosen_checker(arguments), standard_input(arguments)
        widen_if_settings_changed(arguments, checker.policy)
        result = rewrite(lambda texts: _check(arguments, checker, {**piped, **texts}), unsafe=arguments.unsafe)
    failures = result.report.failures
    if arguments.diff:
        for path, after in result.after.items():
            _print_diff(result.before[path], after)
    else:
        failures += _write(result)
    for finding, reason in result.declined.values():
        complain(f"{_place(finding)}: {finding.rule} is not fixed: {reason}", "warning")
    if not (piped or arguments.diff):
        sys.stdout.write(text.render(result.report, Settings()))
    elif remaining := result.report.count("error"):
        complain(f"this leaves {counted(remaining, 'error')}; `chipgate check` shows what to write", "info")
    if piped and not arguments.diff:
        final = result.after.get(STDIN, piped[STDIN])
        sys.stdout.buffer.write(final.encode(final.text))
    for failure in failures:
        complain(failure)
    return 2 if failures else int(not result.report.ok or (arguments.diff and bool(result.after)))


def _check(arguments: argparse.Namespace, checker: Checker, texts: Texts) -> Report:
    inputs = collect(arguments, checker.policy, texts, named_paths(arguments), checker.policy.excludes)
    report = judge_inputs(checker, inputs)
    report.set_aside(Ignores(inputs.sources).cover, report.ignored)
    if baseline := chosen_baseline(arguments):
        report.set_aside(baseline.covers, report.baselined)
    return report


def _write(result: Rewrite) -> list[str]:
    failures, unwritten = [], set()
    for path, after in result.after.items():
        try:
            if path != STDIN:
                _replace(result.before[path], after)
        except ChipgateError as error:
            failures.append(str(error))
            unwritten.add(path)
    for finding in result.applied:
        if finding.fix and finding.fix.edits[0].at.document.path not in unwritten:
            complain(f"{_place(finding)}: fixed {finding.rule}: {finding.fix.title}", "info")
    return failures


def _replace(before: Source, after: Source) -> None:
    try:
        now = Files().source(before.path).text
    except OSError as error:
        raise ChipgateError(f"{before.path}: {error.strerror}") from None
    if now == after.text:  # a link to it was fixed first
        return
    if now != before.text:
        raise ChipgateError(f"{before.path}: changed while it was being fixed, so it is left as it is")
    write_atomically(after.path, after.encode(after.text))


def _place(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}"


def _print_diff(before: Source, after: Source) -> None:
    """Exact in a pipe, so that `patch` can apply it to a UTF-8 file; made harmless on a terminal."""
    paint, exact = Paint(wants_colour(sys.stdout)), not sys.stdout.isatty()
    old, new = (
        re.findall(r"[^\n]*\n|[^\n]+", _BOM * (source.mark == _BOM.encode()) + source.text)
        for source in (before, after)
    )
    for line in unified_diff(old, new, printable(before.path), printable(after.path)):
        ending = "" if line.endswith("\n") else "\n\\ No newline at end of file\n"
        if exact:
            sys.stdout.buffer.write((line + ending).encode("utf-8", "surrogateescape"))
        else:
            shown = printable(line.rstrip("\r\n").expandtabs())
            print(paint(_DIFF_STYLES[line[0]], shown) if line[0] in _DIFF_STYLES else shown)
