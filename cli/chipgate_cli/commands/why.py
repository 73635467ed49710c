"""Say why a job or pod of a live cluster does not run. It only reads, and needs rights only in that namespace."""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

from chipgate.errors import ChipgateError
from chipgate_cli.live import add_live_options
from chipgate_cli.options import add_policy_options, add_version_options, chosen_policy, given_versions, needs_extra
from chipgate_cli.reporting import complain_of_crashes
from chipgate_cli.terminal import Paint, printable, wants_colour

if TYPE_CHECKING:
    from chipgate_webhook.why.answer import Answer

_HEADLINES = {
    "never": ("error", "can never run as written"),
    "blocked": ("warning", "is blocked"),
    "unknown": ("warning", "has not started, and whether it will is not known"),
    "waiting": ("info", "is only waiting"),
    "running": ("help", "is running"),
    "idle": ("info", "is not meant to run now"),
    "finished": ("help", "has finished"),
    "failed": ("error", "has failed"),
}
_MOST_LISTED = 3
_LINE_LENGTH = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("object", metavar="KIND/NAME", help="as for kubectl: job/train, deploy/chat, jobs.batch/train")
    parser.add_argument("name", nargs="?", help=argparse.SUPPRESS)
    add_live_options(parser, "the object's namespace (default: the context's)")
    add_policy_options(parser)
    add_version_options(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(arguments: argparse.Namespace) -> int:
    written = "/".join(filter(None, (arguments.object, arguments.name)))
    if not (parts := re.fullmatch(r"([A-Za-z][\w.-]*)/(\w[\w.:-]*)", written, re.ASCII)):
        raise ChipgateError(f"{written!r} is not KIND/NAME: write one like job/train")
    policy = chosen_policy(arguments)
    flags = given_versions(arguments)
    with needs_extra("cluster", "why"):
        from chipgate_webhook.audit.kueue_workloads import KueueWorkloads
        from chipgate_webhook.kube.context import connected, namespace_of, read_facts
        from chipgate_webhook.why.answer import answer
        from chipgate_webhook.why.family import read_family

    with connected(arguments.context) as api, redirect_stdout(sys.stderr):  # a site's rule may print
        namespace = arguments.namespace or namespace_of(arguments.context) or "default"
        family = read_family(api, parts[1], parts[2], namespace, policy.catalog)
        cluster = flags.over(read_facts(api, policy.catalog, tenant=namespace))
        result = answer(family, policy, cluster, KueueWorkloads.read(api, namespace))
    if arguments.format == "json":
        print(json.dumps(result.as_dict()))
    else:
        print("\n".join(lines(result, policy.help_url, Paint(wants_colour(sys.stdout)))))
    complain_of_crashes(result.report)
    return int(not result.ok)


def lines(result: Answer, help_url: str | None, paint: Paint) -> Iterator[str]:
    style, headline = _HEADLINES[result.verdict]
    others = [each for each in result.report.findings if each is not result.cause and each.severity != "info"]
    others.sort(key=lambda each: each.severity != "error")
    if others:
        headline = headline.replace("only ", "")
    reason = result.reason and f"{' ' if result.reason.startswith('for ') else ': '}{result.reason}"
    yield f"{printable(result.subject)} {paint(style, headline)}{_shown(reason)}"
    if result.cause:
        yield f"  --> {_shown(result.cause.address)}"
    for label, text in _details(result):
        yield f"{paint('help', label)}: {_shown(text)}"
    for finding in others[:_MOST_LISTED]:
        yield f"{paint(finding.severity, f'{finding.severity}[{finding.rule}]')}: {_shown(finding.message)}"
        yield f"  --> {_shown(finding.address)}"
        if finding.help:
            yield f"{paint('help', 'help')}: {_shown(finding.help)}"
    if (more := len(others[_MOST_LISTED:]) + len(result.also[_MOST_LISTED:])) > 0:
        yield f"and {more:,} more, which --format json lists"
    if result.forbidden:
        missed = ", so the job was not compared with the pools" * ("nodes" in result.forbidden)
        yield f"{paint('dim', 'not read')}: you may not list {', '.join(result.forbidden)}{missed}"
    pointers = [f"chipgate explain {each.rule}" for each in filter(None, [result.cause, *others])][:1]
    for pointer in (*pointers, *([help_url] if help_url and not result.ok else ())):
        yield f"learn more: {_shown(pointer)}"


def _details(result: Answer) -> Iterator[tuple[str, str]]:
    if result.help:
        yield "help", result.help
    yield from (("also", text) for text in result.also[:_MOST_LISTED])
    if result.pods:
        yield "pods", ", ".join(f"{count:,} {phase}" for phase, count in result.pods.items())
    if result.pools:
        yield "fits", " and ".join(result.pools)
    doubts = [each for each in result.report.unchecked if not each.flag]
    if result.forbidden:  # which says the same
        doubts = [each for each in doubts if not each.rule.startswith("cluster-")]
    if doubts and result.verdict in ("waiting", "unknown"):  # otherwise they would not change the answer
        doubt = min(doubts, key=lambda each: not each.rule.startswith("cluster-"))
        yield "unchecked", f"{doubt.rule}: {doubt.reason}" + "; --format json lists the rest" * (len(doubts) > 1)


def _shown(text: str) -> str:
    """A denial that an Event quotes has many lines."""
    text = re.sub(r"\s*\n\s*", " ", text[: 2 * _LINE_LENGTH])
    return printable(text if len(text) <= _LINE_LENGTH else f"{text[:_LINE_LENGTH]}...")
