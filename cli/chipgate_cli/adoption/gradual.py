"""Sets aside what comments and the baseline cover, and tells which of those, and of the exemptions, are stale."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from chipgate.errors import did_you_mean
from chipgate.inputs.collect import Inputs
from chipgate.policy.settings import Policy
from chipgate.report import Report
from chipgate_cli.adoption.ignores import Ignore, Ignores
from chipgate_cli.options import BASELINE_NAME, nearest_file
from chipgate_cli.terminal import complain, counted

if TYPE_CHECKING:
    from chipgate_cli.adoption.baseline import Baseline


def add_baseline_options(parser: argparse.ArgumentParser) -> None:
    baseline = parser.add_mutually_exclusive_group()
    baseline.add_argument("--baseline", metavar="FILE", help=f"known findings (default: the nearest {BASELINE_NAME})")
    baseline.add_argument("--no-baseline", action="store_true", help="report known findings too")


def add_adoption_options(parser: argparse.ArgumentParser) -> None:
    add_baseline_options(parser)
    parser.add_argument("--update-baseline", action="store_true", help="record today's findings as known")
    parser.add_argument(
        "--report-unused", action="store_true", help="fail on ignores, exemptions and baseline entries that do nothing"
    )


def set_aside(report: Report, inputs: Inputs, arguments: argparse.Namespace, policy: Policy) -> int:
    """Moves findings within `report`. Returns 1 if the run should fail for something stale."""
    ignores = Ignores(inputs.sources)
    report.set_aside(ignores.cover, report.ignored)
    baseline = chosen_baseline(arguments, updating=arguments.update_baseline)
    if baseline:
        baseline.note_run(report, inputs.paths, rendered=arguments.render)
        if arguments.update_baseline:
            baseline.update(report.findings)
            complain(f"{baseline.path}: recorded {counted(len(report.findings), 'finding')}", "info")
        report.set_aside(baseline.covers, report.baselined)

    ours = [ignore for ignore in ignores.all if ignore.path in inputs.paths]
    notes = [*_void(ours, policy)]
    if arguments.report_unused:
        notes += _unused(ours, report, policy)
        for entry in baseline.unmatched() if baseline else ():
            notes.append(f"{entry.path}: the baseline's {entry.rule} on {entry.subject} no longer occurs")
    for note in notes:
        complain(note, "error" if arguments.report_unused else "warning")
    return int(arguments.report_unused and bool(notes))


def chosen_baseline(arguments: argparse.Namespace, *, updating: bool = False) -> Baseline | None:
    path = arguments.baseline or nearest_file((BASELINE_NAME,))
    if not updating and (path is None or arguments.no_baseline):
        return None
    from chipgate_cli.adoption.baseline import Baseline

    return Baseline(path or BASELINE_NAME, must_exist=not updating)


def _void(ignores: list[Ignore], policy: Policy) -> Iterator[str]:
    """What its author believes to be in force and is not. Always worth a word."""
    known = {rule.id for rule in policy.rules}
    for ignore in ignores:
        place = f"{ignore.path}:{ignore.line}"
        if not (ignore.rule and ignore.reason):
            yield f"{place}: this ignore does nothing; write `# chipgate: ignore[{ignore.rule or 'RULE'}] REASON`"
        elif ignore.rule not in known:
            yield f"{place}: there is no rule {ignore.rule} to ignore{did_you_mean(ignore.rule, known)}"
    for exemption in policy.exemptions:
        if exemption.expired:
            yield f"{policy.path}:{exemption.line}: the exemption from {exemption.rule} expired on {exemption.expires}"


def _unused(ignores: list[Ignore], report: Report, policy: Policy) -> Iterator[str]:
    known = {rule.id for rule in policy.rules}
    for ignore in ignores:
        if ignore.reason and ignore.rule in known and not ignore.used:
            yield f"{ignore.path}:{ignore.line}: there is no {ignore.rule} here to ignore"
    used = {exemption for _, exemption in report.exempted}
    for exemption in policy.exemptions:
        if exemption not in used and not exemption.expired:
            yield f"{policy.path}:{exemption.line}: the exemption from {exemption.rule} covers nothing in these files"
