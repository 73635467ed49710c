"""Check TPU and GPU configurations. Exits 0 if they pass, 1 on findings, and 2 on bad usage."""

from __future__ import annotations

import argparse
import sys
from contextlib import redirect_stdout

from chipgate.engine.checker import Checker
from chipgate.engine.report import Report
from chipgate.engine.required import note_doubts
from chipgate.engine.run import judge_inputs
from chipgate.errors import ChipgateError
from chipgate.inputs.collect import Inputs
from chipgate_cli.adoption.gradual import (
    add_adoption_options,
    chosen_baseline,
    complain_of_stale,
    explain_unchanged,
    set_aside,
)
from chipgate_cli.linting import add_input_options, collect, named_paths, standard_input, widen_if_settings_changed
from chipgate_cli.options import chosen_checker
from chipgate_cli.reporting import add_report_options, check_required_rules, publish


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    parser.add_argument("--render", action="store_true", help="check Helm charts and kustomize overlays as rendered")
    parser.add_argument("--values", metavar="FILE", action="append", default=[], help="Helm values for --render")
    parser.add_argument("--remote-bases", action="store_true", help="let --render download what an overlay names")
    add_report_options(parser)
    add_adoption_options(parser)


def run(arguments: argparse.Namespace) -> int:
    with redirect_stdout(sys.stderr):  # a site's rule may print, and standard output is the report's
        checker = chosen_checker(arguments)
        check_required_rules(arguments, checker.policy)
        changed = widen_if_settings_changed(arguments, checker.policy)
        report, inputs = _check(arguments, checker)
    if arguments.require:
        note_doubts(report, arguments.require, checker, inputs)
    policy, updating = checker.policy, arguments.update_baseline
    baseline = chosen_baseline(arguments, policy, updating=updating)
    ignores = set_aside(report, inputs, policy, baseline, updating=updating)
    stale = complain_of_stale(report, ignores, policy, baseline, unused=arguments.report_unused)
    code = publish(report, arguments, policy)
    explain_unchanged(report, arguments, changed)
    return max(code, stale)


def _check(arguments: argparse.Namespace, checker: Checker) -> tuple[Report, Inputs]:
    if not arguments.render and (arguments.values or arguments.remote_bases):
        raise ChipgateError(f"{'--values' if arguments.values else '--remote-bases'} has no effect without --render")
    policy = checker.policy
    inputs = collect(arguments, policy, standard_input(arguments), named_paths(arguments), policy.excludes)
    if arguments.render or policy.charts:
        from chipgate_cli.rendering.checking import check_rendered  # loads subprocess

        return check_rendered(arguments, checker, inputs), inputs
    return judge_inputs(checker, inputs), inputs
