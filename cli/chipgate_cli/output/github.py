"""GitHub Actions' workflow commands, which show as annotations on the changed lines."""

from __future__ import annotations

import os

from chipgate.report import Finding, Report
from chipgate_cli.output import Settings
from chipgate_cli.output.text import closing_lines
from chipgate_cli.terminal import Paint, printable

_COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}


def render(report: Report, settings: Settings) -> str:
    # The runner also obeys the older `##[command]` anywhere in a line, and these lines can quote a file's name.
    closing = (line.replace("##[", "## [") for line in closing_lines(report, Paint(False)))
    return "".join(f"{line}\n" for line in (*map(_annotation, report.findings), *closing))


def _annotation(finding: Finding) -> str:
    properties: dict[str, object] = {"title": f"chipgate {finding.rule}"}
    span = finding.location.span
    if finding.path and span:
        properties |= {"file": os.path.normpath(finding.path), "line": span.line, "endLine": span.end_line}
        if span.line == span.end_line:
            properties |= {"col": span.column, "endColumn": span.end_column}
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    return f"::{_COMMANDS[finding.severity]} {listed}::{_data(finding.sentence)}"


def _data(text: str) -> str:
    return "%0A".join(printable(line).replace("%", "%25") for line in text.split("\n"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
