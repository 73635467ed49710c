"""Run rules' examples: those that a site's rules carry, and those under DIR.

DIR holds a folder for each rule, named by its id. Each file or folder in there whose name starts with `bad` must make
the rule fire, and each that starts with `good` must be checked and must not.
"""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Iterator

from chipgate.engine.checker import Checker
from chipgate.engine.examples import check_example
from chipgate.engine.report import Report
from chipgate.engine.run import judge_inputs
from chipgate.errors import ChipgateError, did_you_mean
from chipgate.inputs.collect import Collector
from chipgate.inputs.terraform import var_files
from chipgate.readers.context import ReadContext
from chipgate.rules import builtin_rules
from chipgate_cli.options import add_policy_options, add_target_options, chosen_checker
from chipgate_cli.terminal import printable

_CASE_NAME = re.compile(r"(?:bad|good)(?![a-z])")
_Case = tuple[str, str, bool, Report]  # its name, the rule, whether that must fire, and what happened


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="its policy file is the nearest at or above it")
    add_policy_options(parser)
    add_target_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if not os.path.isdir(arguments.folder):
        raise ChipgateError(f"{arguments.folder}: no such folder")
    checker = chosen_checker(arguments, arguments.folder)
    context = ReadContext(
        catalog=checker.policy.catalog, namespace=arguments.namespace, var_files=var_files(arguments.var_file)
    )
    cases = [*_carried_cases(checker), *_folder_cases(arguments.folder, checker, context)]
    if not cases:
        raise ChipgateError(f"{arguments.folder}: no examples; expected RULE-ID/bad.yaml and RULE-ID/good.yaml in it")
    failed = 0
    for name, rule, must_fire, report in cases:
        failure = _failure(rule, must_fire, report)
        failed += failure is not None
        print(printable(f"FAIL {name}: {failure}" if failure else f"ok   {name}"))
    print(f"{len(cases) - failed} passed, {failed} failed")
    return int(failed > 0)


def _carried_cases(checker: Checker) -> Iterator[_Case]:
    for rule in checker.policy.rules:
        if rule.examples and rule not in builtin_rules():
            failing, passing = rule.examples()
            yield f"{rule.id}: its failing example", rule.id, True, check_example(failing, rule)
            yield f"{rule.id}: its passing example", rule.id, False, check_example(passing, rule)


def _folder_cases(top: str, checker: Checker, context: ReadContext) -> Iterator[_Case]:
    known = [rule.id for rule in checker.policy.rules]
    for folder, subfolders, files in os.walk(top):
        subfolders.sort()
        names = sorted(name for name in (*subfolders, *files) if _CASE_NAME.match(name))
        rule = os.path.basename(os.path.abspath(folder))
        if names and rule not in known:
            raise ChipgateError(f"{folder}: there is no rule {rule}{did_you_mean(rule, known)}")
        subfolders[:] = [name for name in subfolders if name not in names and not name.startswith(".")]
        for name in names:
            path = os.path.join(folder, name)
            yield path, rule, name.startswith("bad"), judge_inputs(checker, Collector(context).collect([path]))


def _failure(rule: str, must_fire: bool, report: Report) -> str | None:
    fired = [finding for finding in report.findings if finding.rule == rule]
    if fired:
        return None if must_fire else f"{rule} fired: {fired[0].message}"
    if broken := [finding for finding in report.findings if finding.rule == "input-syntax"]:
        return f"line {broken[0].line}: {broken[0].message}"
    if unchecked := [item for item in report.unchecked if item.rule == rule]:
        return f"{rule} was not checked: {unchecked[0].reason}"
    if not report.subjects:
        return "it holds no accelerator configuration"
    return f"{rule} did not fire" if must_fire else None
