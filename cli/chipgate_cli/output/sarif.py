"""SARIF 2.1.0, for code scanning."""

from __future__ import annotations

import json
import os
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import quote

import chipgate
from chipgate.report import Finding, Location, Report, Unchecked
from chipgate.rules.rule import Rule
from chipgate_cli.fingerprints import fingerprint
from chipgate_cli.output import Settings

_LEVELS = {"error": "error", "warning": "warning", "info": "note"}


def render(report: Report, settings: Settings) -> str:
    indexes = {rule.id: index for index, rule in enumerate(settings.rules)}
    seen: Counter[tuple[str | None, str]] = Counter()
    results = []
    for finding in report.findings:
        name = fingerprint(finding)
        place = finding.path or finding.namespace, name
        seen[place] += 1
        results.append(_result(finding, indexes[finding.rule], f"{name}:{seen[place]}"))
    driver = {"name": "chipgate", "version": chipgate.__version__, "rules": [_rule(rule) for rule in settings.rules]}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {
                "executionSuccessful": not (report.crashes or report.failures),
                "toolExecutionNotifications": [
                    *({"level": "error", "message": _message(failure)} for failure in report.failures),
                    *map(_notification, report.unchecked),
                ],
            }
        ],
        "results": results,
    }
    schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}) + "\n"


def _rule(rule: Rule) -> dict[str, Any]:
    summary = rule.summary or rule.id
    return {
        "id": rule.id,
        "shortDescription": {"text": summary},
        "help": {"text": rule.explanation or summary, "markdown": rule.explanation or summary},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
    }


def _result(finding: Finding, rule_index: int, name: str) -> dict[str, Any]:
    related = [location for location in finding.related if location.path]
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": _message(finding.sentence),
        "locations": _locations(finding),
        "relatedLocations": [{"id": number, **_location(location)} for number, location in enumerate(related, 1)],
        "partialFingerprints": {"chipgate/v1": name},
    }


def _notification(item: Unchecked) -> dict[str, Any]:
    return {
        "level": "note",
        "message": _message(f"not checked: {item.reason}"),
        "associatedRule": {"id": item.rule},
        "locations": _locations(item),
    }


def _locations(item: Finding | Unchecked) -> list[dict[str, Any]]:
    return [_location(item.location) | {"logicalLocations": [{"fullyQualifiedName": item.address}]}]


def _location(location: Location) -> dict[str, Any]:
    described: dict[str, Any] = {"message": _message(location.label)} if location.label else {}
    if location.path:
        described["physicalLocation"] = {"artifactLocation": {"uri": _uri(location.path)}}
        if span := location.span:
            described["physicalLocation"]["region"] = {
                "startLine": span.line,
                "startColumn": span.column,
                "endLine": span.end_line,
                "endColumn": span.end_column,
            }
    return described


def _uri(path: str) -> str:
    if os.path.isabs(path):
        return Path(path).as_uri()
    return quote(os.fsencode(os.path.normpath(path).replace(os.sep, "/")))


def _message(text: str) -> dict[str, str]:
    """Brackets would make a link, and braces a placeholder."""
    escaped = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": escaped.replace("{", "{{").replace("}", "}}")}
