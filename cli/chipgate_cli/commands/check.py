"""Check TPU and GPU configurations. Exits 0 if they pass, 1 on findings, and 2 on bad usage."""

from __future__ import annotations

import argparse
import sys
from contextlib import redirect_stdout

from chipgate.engine.checker import Checker
from chipgate.engine.run import judge_inputs
from chipgate.errors import ChipgateError
from chipgate.inputs.collect import Inputs
from chipgate.report import Report
from chipgate_cli.adoption.gradual import add_adoption_options, set_aside
from chipgate_cli.linting import add_input_options, collect, named_paths, standard_input, widen_if_settings_changed
from chipgate_cli.options import chosen_checker
from chipgate_cli.reporting import add_report_options, check_required_rules, publish


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    parser.add_argument("--render", action="store_true", help="check Helm charts and kustomize overlays as rendered")
    parser.add_argument("--values", metavar="FILE", action="append", default=[], help="Helm values for --render")
    add_report_options(parser)
    add_adoption_options(parser)


def run(arguments: argparse.Namespace) -> int:
    with redirect_stdout(sys.stderr):  # a site's rule may print, and standard output is the report's
        checker = chosen_checker(arguments)
        check_required_rules(arguments, checker.policy)
        widen_if_settings_changed(arguments, checker.policy)
        report, inputs = _check(arguments, checker)
    stale = set_aside(report, inputs, arguments, checker.policy)
    return max(publish(report, arguments, checker.policy), stale)


def _check(arguments: argparse.Namespace, checker: Checker) -> tuple[Report, Inputs]:
    if arguments.render:
        from chipgate_cli.rendering.checking import check_rendered

        return check_rendered(arguments, checker)
    if arguments.values:
        raise ChipgateError("--values has no effect without --render")
    policy = checker.policy
    inputs = collect(arguments, policy, standard_input(arguments), named_paths(arguments), policy.excludes)
    return judge_inputs(checker, inputs), inputs
