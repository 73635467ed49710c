"""Say what a rule checks and why, with a failing and a passing example."""

from __future__ import annotations

import argparse
import sys

from chipgate.errors import ChipgateError, did_you_mean
from chipgate_cli.options import add_policy_options, chosen_policy
from chipgate_cli.rule_pages import page
from chipgate_cli.terminal import printable, wants_colour


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", help="an id, as `chipgate rules` lists them")
    add_policy_options(parser)


def run(arguments: argparse.Namespace) -> int:
    rules = {rule.id: rule for rule in chosen_policy(arguments, judging=False).rules}
    if arguments.rule not in rules:
        hint = did_you_mean(arguments.rule, rules) or "; `chipgate rules` lists them, and a plugin's with --config"
        raise ChipgateError(f"there is no rule {arguments.rule}{hint}")
    text = "\n".join(map(printable, page(rules[arguments.rule]).expandtabs().split("\n")))
    if wants_colour(sys.stdout):
        from rich.console import Console
        from rich.markdown import Markdown

        Console().print(Markdown(text))
    else:
        print(text, end="")
    return 0
