"""Judges what was collected from files."""

from chipgate.engine.checker import Checker
from chipgate.inputs.collect import Inputs
from chipgate.report import Finding, Report


def judge_inputs(checker: Checker, inputs: Inputs) -> Report:
    report = checker.judge(inputs.subjects, inputs.changed)
    report.files, report.passed_over = len(inputs.paths), inputs.passed_over
    report.crashes += inputs.crashes
    report.findings.sort(key=reading_order)
    return report


def reading_order(finding: Finding) -> tuple[str, int, int]:
    return finding.path or "", finding.line or 0, finding.column or 0
