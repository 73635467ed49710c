"""Sets aside what comments and the baseline cover, and tells which of those, and of the exemptions, are stale."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from chipgate.engine.report import Report
from chipgate.inputs.collect import Inputs
from chipgate.policy.settings import Policy
from chipgate_cli.adoption.ignores import Ignore, Ignores, hides_document
from chipgate_cli.options import BASELINE_NAME, nearest_file
from chipgate_cli.terminal import complain, counted

if TYPE_CHECKING:
    from chipgate_cli.adoption.baseline import Baseline

# The options that decide what is found, and where it is recorded.
_DECISIVE = (
    *("config", "no_plugins", "baseline", "gke_version", "driver_version", "namespace", "cluster", "context"),
    *("var_file", "deployment", "vars", "render", "values", "remote_bases"),
)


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


def set_aside(
    report: Report, inputs: Inputs, policy: Policy, baseline: Baseline | None, *, updating: bool = False
) -> list[Ignore]:
    """Moves findings within `report`, and returns the comments of the files that were checked."""
    ignores = Ignores(inputs.sources)
    report.set_aside(ignores.cover, report.ignored)
    if baseline:
        baseline.note_run(report, inputs.paths)
        if updating:
            baseline.update(report.findings)
            complain(f"{baseline.path}: recorded {counted(len(report.findings), 'finding')}", "info")
        report.set_aside(baseline.covers, report.baselined)
    for finding in filter(hides_document, (*report.ignored, *report.baselined)):
        report.unchecked.append(finding.as_unchecked("a known error keeps this document from being read"))
    if policy.charts:
        from chipgate_cli.rendering.checking import drop_repeats  # loads subprocess

        drop_repeats(report)
    return [ignore for ignore in ignores.all if ignore.path in inputs.paths]


def complain_of_stale(
    report: Report, ignores: list[Ignore], policy: Policy, baseline: Baseline | None, *, unused: bool
) -> int:
    """With `unused`, also of what covers nothing, and then it returns 1 if there is anything."""
    notes = [*_not_in_force(ignores, policy)]
    if unused:
        notes += _unused(ignores, report, policy)
        for entry in baseline.unmatched() if baseline else ():
            notes.append(f"{entry.path}: the baseline's {entry.rule} on {entry.subject} no longer occurs")
    for note in notes:
        complain(note, "error" if unused else "warning")
    return int(unused and bool(notes))


def explain_unchanged(report: Report, arguments: argparse.Namespace, changed: Sequence[str]) -> None:
    """Says why other files than those given as `changed` fail, if a change to the settings had them all checked."""
    if not changed:
        return
    given = tuple(os.path.abspath(path) + os.sep for path in changed)
    failing = (each.path for each in report.findings if each.path and each.severity in ("error", arguments.fail_on))
    if others := {path for path in failing if not (os.path.abspath(path) + os.sep).startswith(given)}:
        sys.stdout.flush()  # a hook shows both streams as one
        files = counted(len(others), "unchanged file")
        complain(f"the policy or the baseline changed, so every file was checked, and {files} failed", "info")
        if not arguments.no_baseline:
            complain(f"to accept all of the findings above for now, run: {_recording(arguments)}", "info")


def _recording(arguments: argparse.Namespace) -> str:
    """The command that records what this run found, and stages it."""
    import shlex

    words = ["chipgate", "check", "--update-baseline"]
    for name in _DECISIVE:
        flag, given = "--" + name.replace("_", "-"), getattr(arguments, name)
        for value in filter(None, given if isinstance(given, list) else [given]):
            words.append(flag if value is True else f"{flag}={value}")
    path = arguments.baseline or nearest_file((BASELINE_NAME,)) or BASELINE_NAME
    return f"{shlex.join(words)} && git add {shlex.quote(path)}"


def chosen_baseline(arguments: argparse.Namespace, policy: Policy, *, updating: bool = False) -> Baseline | None:
    path = arguments.baseline or nearest_file((BASELINE_NAME,))
    if not updating and (path is None or arguments.no_baseline):
        return None
    from chipgate_cli.adoption.baseline import Baseline, Run  # loads OpenSSL and tempfile

    run = Run(
        policy=policy,
        namespace=arguments.namespace,
        cluster=bool(arguments.cluster) or arguments.context is not None,
        rendered=arguments.render,
        charts=() if arguments.values else policy.charts,
    )
    return Baseline(path or BASELINE_NAME, run, must_exist=not updating)


def _not_in_force(ignores: list[Ignore], policy: Policy) -> Iterator[str]:
    known = {rule.id for rule in policy.rules}
    for ignore in ignores:
        if fault := ignore.fault(known):
            yield f"{ignore.path}:{ignore.line}: {fault}"
    for exemption in policy.exemptions:
        if exemption.expired:
            place = f"{exemption.file}:{exemption.line}"
            yield f"{place}: the exemption from {exemption.rule} expired on {exemption.expires}"


def _unused(ignores: list[Ignore], report: Report, policy: Policy) -> Iterator[str]:
    known = {rule.id for rule in policy.rules}
    for ignore in ignores:
        if ignore.reason and ignore.rule in known and not ignore.used:
            yield f"{ignore.path}:{ignore.line}: there is no {ignore.rule} here to ignore"
    used = {exemption for _, exemption in report.exempted}
    for exemption in policy.exemptions:
        # One for a sender holds only at admission, and a shared file's may be meant for another repository.
        if exemption not in used and exemption.file == policy.path and not (exemption.expired or exemption.is_personal):
            yield f"{policy.path}:{exemption.line}: the exemption from {exemption.rule} covers nothing in these files"
