"""Judges what was collected from files."""

from chipgate.engine.checker import Checker
from chipgate.inputs.collect import Inputs
from chipgate.report import Finding, Report


def judge_inputs(checker: Checker, inputs: Inputs) -> Report:
    report = checker.judge(inputs.subjects, inputs.changed)
    report.files, report.passed_over = len(inputs.paths), inputs.passed_over
    report.crashes += inputs.crashes
    report.failures += inputs.missing
    # Two commands or modules that use one wrong variable make one mistake.
    distinct: dict[object, Finding] = {}
    for finding in sorted(report.findings, key=reading_order):
        distinct.setdefault((*reading_order(finding), finding.rule, finding.field, finding.message), finding)
    report.findings = list(distinct.values())
    return report


def reading_order(finding: Finding) -> tuple[str, int, int]:
    return finding.path or "", finding.line or 0, finding.column or 0
