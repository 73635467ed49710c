"""Judges what was collected from files."""

from chipgate.engine.checker import Checker
from chipgate.inputs.collect import Inputs
from chipgate.report import Finding, Report


def judge_inputs(checker: Checker, inputs: Inputs) -> Report:
    report = checker.judge(inputs.subjects, inputs.changed)
    report.files, report.passed_over = len(inputs.paths), inputs.passed_over
    report.crashes += inputs.crashes
    # Two commands or modules that use one wrong variable make one mistake.
    distinct = {
        (*reading_order(found), found.rule, found.field, found.message): found for found in reversed(report.findings)
    }
    report.findings = sorted(reversed(distinct.values()), key=reading_order)
    return report


def reading_order(finding: Finding) -> tuple[str, int, int]:
    return finding.path or "", finding.line or 0, finding.column or 0
