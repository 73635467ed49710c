"""Report what enforcement would refuse in a live cluster, and why its accelerator workloads wait. It only reads."""

from __future__ import annotations

import argparse
import sys
from contextlib import redirect_stdout

from chipgate_cli.live import add_live_options
from chipgate_cli.options import add_policy_options, add_version_options, chosen_policy, given_versions, needs_extra
from chipgate_cli.output import denials, policy_reports
from chipgate_cli.reporting import add_report_options, check_required_rules, conclude, publish


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_live_options(parser, "only this namespace (default: all)")
    add_policy_options(parser)
    add_version_options(parser)
    add_report_options(parser, *policy_reports.APIS)


def run(arguments: argparse.Namespace) -> int:
    policy = chosen_policy(arguments)
    check_required_rules(arguments, policy)
    flags = given_versions(arguments)
    with needs_extra("cluster", "audit"):
        from chipgate_webhook.audit.kueue_workloads import KueueWorkloads
        from chipgate_webhook.audit.stored import audit, stored_workloads
        from chipgate_webhook.kube.context import connected, read_facts

    with connected(arguments.context) as api, redirect_stdout(sys.stderr):  # a site's rule may print
        cluster = flags.over(read_facts(api, policy.catalog))
        kueue = KueueWorkloads.read(api, arguments.namespace)
        report = audit(stored_workloads(api, arguments.namespace, policy.catalog), policy, cluster, kueue)
    report.namespace = arguments.namespace
    if arguments.format in policy_reports.APIS:
        sys.stdout.write(policy_reports.render(report, arguments.format))
        return conclude(report, arguments)
    code = publish(report, arguments, policy)
    if arguments.format == "text":
        sys.stdout.write(denials.render(report))
    return code
