"""Judges what was collected from files."""

from chipgate.engine.checker import Checker
from chipgate.engine.report import Finding, Report, Unchecked
from chipgate.inputs.collect import Inputs
from chipgate.rules.rule import Undecided


def judge_inputs(checker: Checker, inputs: Inputs) -> Report:
    report = checker.judge(inputs.subjects, inputs.changed)
    report.files, report.passed_over = len(inputs.paths), inputs.passed_over
    report.crashes += inputs.crashes
    report.failures += inputs.missing
    report.unread += inputs.unread + checker.unread_facts
    for fault in {fault.at.document.path: fault for fault in inputs.unrendered}.values():
        report.unchecked.append(Unchecked("input-syntax", Undecided(fault.message, fault.at, fault.flag), fault))
    # Two commands or modules that use one wrong variable make one mistake.
    distinct: dict[object, Finding] = {}
    for finding in sorted(report.findings, key=reading_order):
        distinct.setdefault((*reading_order(finding), finding.rule, finding.field, finding.message), finding)
    report.findings = list(distinct.values())
    return report


def reading_order(finding: Finding) -> tuple[str, int, int]:
    return finding.path or "", finding.line or 0, finding.column or 0
