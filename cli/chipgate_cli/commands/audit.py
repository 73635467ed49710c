"""Report what enforcement would refuse in a live cluster, and why its accelerator workloads wait. It only reads."""

from __future__ import annotations

import argparse
import re

from chipgate.cluster.facts import ClusterFacts
from chipgate_cli.options import add_policy_options, add_version_options, chosen_policy, webhook_extra
from chipgate_cli.reporting import add_report_options, check_required_rules, publish


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--context", metavar="NAME", help="a context of your kubeconfig (default: the current one)")
    parser.add_argument("--namespace", "-n", type=_namespace, metavar="N", help="only this namespace (default: all)")
    add_policy_options(parser)
    add_version_options(parser)
    add_report_options(parser)


def run(arguments: argparse.Namespace) -> int:
    policy = chosen_policy(arguments)
    check_required_rules(arguments, policy)
    flags = ClusterFacts().with_versions(arguments.gke_version, arguments.driver_version)
    with webhook_extra("audit"):
        from chipgate_webhook.live.audit import audit, stored_workloads
        from chipgate_webhook.live.context import connected, read_facts

    with connected(arguments.context) as api:
        cluster = flags.over(read_facts(api, policy.catalog))
        report = audit(stored_workloads(api, arguments.namespace), policy, cluster)
    return publish(report, arguments, policy)


def _namespace(text: str) -> str:
    if not re.fullmatch("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a namespace: use lower-case letters, digits and '-'")
    return text
