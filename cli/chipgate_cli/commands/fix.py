"""Write the fixes that findings offer, and touch nothing else. Exits 1 if errors remain, or --diff shows any."""

from __future__ import annotations

import argparse
import re
import sys
from difflib import unified_diff

from chipgate.documents.source import Source
from chipgate.engine.run import judge_inputs
from chipgate.errors import ChipgateError
from chipgate.inputs.files import Files
from chipgate.report import Finding, Report
from chipgate_cli.adoption.gradual import add_baseline_options, chosen_baseline
from chipgate_cli.adoption.ignores import Ignores
from chipgate_cli.linting import STDIN, add_input_options, collect, named_paths, standard_input
from chipgate_cli.options import chosen_checker
from chipgate_cli.output import text
from chipgate_cli.rewriting import Rewrite, Texts, rewrite
from chipgate_cli.terminal import Paint, complain, printable, wants_colour
from chipgate_cli.writing import write_atomically

_DIFF_STYLES = {"+": "help", "-": "error", "@": "frame"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    add_baseline_options(parser)
    parser.add_argument("--unsafe", action="store_true", help="also change values that someone wrote")
    parser.add_argument("--diff", action="store_true", help="only show the changes")


def run(arguments: argparse.Namespace) -> int:
    checker, piped = chosen_checker(arguments), standard_input(arguments)
    policy = checker.policy
    failures: list[str] = []

    def check(texts: Texts) -> Report:
        inputs = collect(arguments, policy, {**piped, **texts}, named_paths(arguments), policy.excludes)
        failures[:] = inputs.missing
        report, ignores, baseline = judge_inputs(checker, inputs), Ignores(inputs.sources), chosen_baseline(arguments)
        report.set_aside(ignores.cover, report.ignored)
        if baseline:
            report.set_aside(baseline.covers, report.baselined)
        return report

    result = rewrite(check, unsafe=arguments.unsafe)
    if arguments.diff:
        for path, after in result.after.items():
            _print_diff(result.before[path], after)
    else:
        failures += _write(result)
    for finding, reason in result.declined.values():
        complain(f"{_place(finding)}: {finding.rule} is not fixed: {reason}", "warning")
    if piped and not arguments.diff:
        final = result.after.get(STDIN, piped[STDIN])
        sys.stdout.buffer.write(final.encode(final.text))
    elif not arguments.diff:
        sys.stdout.write(text.render(result.report, policy))
    for failure in failures:
        complain(failure)
    return 2 if failures else int(bool(result.after) if arguments.diff else not result.report.ok)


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
        unchanged = Files().source(before.path).text == before.text
    except OSError as error:
        raise ChipgateError(f"{before.path}: {error.strerror}") from None
    if not unchanged:
        raise ChipgateError(f"{before.path}: changed while it was being fixed, so it is left as it is")
    write_atomically(after.path, after.encode(after.text))


def _place(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}"


def _print_diff(before: Source, after: Source) -> None:
    """Exact in a pipe, so that `patch` can apply it; made harmless on a terminal."""
    paint, exact = Paint(wants_colour(sys.stdout)), not sys.stdout.isatty()
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", source.text) for source in (before, after))
    for line in unified_diff(old, new, printable(before.path), printable(after.path)):
        ending = "" if line.endswith("\n") else "\n\\ No newline at end of file\n"
        if exact:
            sys.stdout.buffer.write((line + ending).encode("utf-8", "surrogateescape"))
        else:
            shown = printable(line.rstrip("\r\n").expandtabs())
            print(paint(_DIFF_STYLES[line[0]], shown) if line[0] in _DIFF_STYLES else shown)
