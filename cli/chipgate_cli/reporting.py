"""Prints a report in the chosen format and decides the exit code."""

from __future__ import annotations

import argparse
import sys
from importlib import import_module

from chipgate.errors import ChipgateError, did_you_mean
from chipgate.policy.settings import Policy
from chipgate.report import Report
from chipgate_cli.output import Settings
from chipgate_cli.terminal import complain

FORMATS = ("text", "json", "sarif", "github", "junit")


def add_report_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, default="text")
    parser.add_argument("--fail-on", choices=("error", "warning"), default="error", help="default: error")
    parser.add_argument(
        "--require", metavar="RULE", action="append", default=[], help="fail also when this rule was unchecked"
    )


def check_required_rules(arguments: argparse.Namespace, policy: Policy) -> None:
    known = [rule.id for rule in policy.rules]
    for name in arguments.require:
        if name not in known:
            raise ChipgateError(f"--require {name}: there is no such rule{did_you_mean(name, known)}")
        if policy.severities.get(name) == "off":
            raise ChipgateError(f"--require {name}: the policy turns this rule off")


def publish(report: Report, arguments: argparse.Namespace, policy: Policy) -> int:
    settings = Settings(policy.rules, ("error", arguments.fail_on))
    sys.stdout.write(import_module(f"chipgate_cli.output.{arguments.format}").render(report, settings))
    # Input that could not be read was checked by no rule.
    required = [
        item for item in report.unchecked if arguments.require and item.rule in (*arguments.require, "input-syntax")
    ]
    for item in required[:10]:
        place = f"{item.path}:{item.line}" if item.line else item.path or item.subject
        complain(f"{place}: a required rule was not checked ({item.rule}): {item.reason}")
    for crash in report.crashes[:10]:
        complain(f"{crash.rule} crashed on {crash.subject}: {type(crash.error).__name__}: {crash.error}", "warning")
    for failure in report.failures:
        complain(failure)
    return 2 if report.failures else int(bool(required) or any(map(report.count, settings.failing)))
