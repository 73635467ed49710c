"""Judges what was collected from files."""

from chipgate.engine.checker import Checker
from chipgate.inputs.collect import Inputs
from chipgate.report import Report


def judge_inputs(checker: Checker, inputs: Inputs) -> Report:
    report = checker.judge(inputs.subjects, inputs.changed)
    report.files, report.passed_over = inputs.files, inputs.passed_over
    report.crashes += inputs.crashes
    report.findings.sort(key=lambda finding: (finding.path or "", finding.line or 0, finding.column or 0))
    return report
