"""The lines that close a report: what was checked, what in part, what not at all, and what to do about each."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator

from chipgate.engine.report import Finding, Report, Unchecked
from chipgate.inputs.gaps import Unread
from chipgate.rules.rule import Severity
from chipgate_cli.terminal import Paint, counted, printable

_NOUNS: dict[Severity, str] = {"error": "error", "warning": "warning", "info": "note"}
_UNSEEN = "input-syntax"  # its unchecked items stand for input that no rule saw
_MOST_LISTED = 3  # rules in a row, and reasons with a row of their own
_LONGEST_NAMES = 60


def closing_lines(report: Report, paint: Paint) -> Iterator[str]:
    yield _totals(report, paint)
    failed = {each.path for each in report.not_rendered}
    partly = [item for item in partly_checked(report) if item.rule != _UNSEEN or item.path not in failed]
    folders = [Unread(os.path.dirname(each.path) or ".", each.reason) for each in report.not_rendered]
    sections = {
        "Checked in part": list(_by_flag(partly)),
        f"{paint('warning', 'Not rendered')}, so checked as written": list(_by_reason(folders, "folder")),
        paint("warning", "Not checked at all"): list(_by_reason(report.unread, "file")),
    }
    for title, rows in sections.items():
        if len(rows) == 1:
            yield f"{title}: {printable(rows[0])}."
        elif rows:
            yield f"{title}:"
            yield from (f"  {printable(row)}" for row in rows)
    if report.unread:
        yield "Review by hand what cannot be read, then `exclude` it in chipgate.yaml."
    shown = "\n".join(row for rows in sections.values() for row in rows)
    if any(detail not in shown for detail in _details(partly, [*folders, *report.unread])):
        yield "`--format json` lists all that was not checked, and why."
    if hint := _fixable(report.findings):
        yield hint


def partly_checked(report: Report) -> list[Unchecked]:
    """The unchecked items that say more than that a file is unread."""
    unread = {file.path for file in report.unread}
    return [item for item in report.unchecked if item.rule != _UNSEEN or item.path not in unread]


def _totals(report: Report, paint: Paint) -> str:
    found = [
        paint(severity, counted(report.count(severity), noun))
        for severity, noun in _NOUNS.items()
        if report.count(severity)
    ]
    files = f" in {counted(report.files, 'file')}" if report.files else ""
    if not (report.subjects or found or report.baselined or report.ignored or report.exempted):
        if report.unread or report.unchecked or report.failures:
            return "Nothing was checked."
        return f"Nothing was checked: no accelerator configuration{files}."
    set_aside = {
        "exempted": len(report.exempted),
        "ignored": len(report.ignored),
        "in the baseline": len(report.baselined),
        "unread": len(report.unread),
        "with nothing to check": report.passed_over,
    }
    remarks = [f"{number:,} {remark}" for remark, number in set_aside.items() if number]
    aside = f" ({', '.join(remarks)})" if remarks else ""
    return f"{', '.join(found) or 'No findings'}: checked {counted(report.subjects, 'item')}{files}{aside}."


def _by_flag(items: list[Unchecked]) -> Iterator[str]:
    """A row for each flag that would settle some of them, and one for the rest."""
    for flag, _ in Counter(item.flag for item in items if item.flag).most_common():
        yield f"{_missed([item for item in items if item.flag == flag])} (pass {flag})"
    if rest := [item for item in items if not item.flag]:
        reasons = {item.reason for item in rest}
        yield f"{_missed(rest)} ({rest[0].reason if len(reasons) == 1 else counted(len(reasons), 'reason')})"


def _missed(items: list[Unchecked]) -> str:
    places = _named([item.path or item.subject for item in items], "file" if items[0].path else "object")
    rules = [rule for rule, _ in Counter(item.rule for item in items).most_common() if rule != _UNSEEN]
    more = f" and {len(rules) - _MOST_LISTED:,} more" if len(rules) > _MOST_LISTED else ""
    return f"{places}, without {', '.join(rules[:_MOST_LISTED])}{more}" if rules else places


def _by_reason(files: list[Unread], noun: str) -> Iterator[str]:
    """A row for each of the commonest reasons, and one for the rest."""
    paths: dict[str, list[str]] = {}
    for file in files:
        paths.setdefault(file.reason, []).append(file.path)
    reasons = sorted(paths, key=lambda reason: -len(paths[reason]))
    others = reasons[_MOST_LISTED:] if len(reasons) > _MOST_LISTED + 1 else []
    for reason in reasons[: len(reasons) - len(others)]:
        yield f"{_named(paths[reason], noun)} ({reason})"
    if others:
        yield f"{_named([path for reason in others for path in paths[reason]], noun)} ({len(others):,} other reasons)"


def _named(places: list[str], noun: str) -> str:
    """Their names if those are short, or else their number and the folder that holds them all."""
    places = list(dict.fromkeys(places))
    names = ", ".join(places)
    if len(places) == 1 or len(names) <= _LONGEST_NAMES:
        return names
    try:
        folder = os.path.commonpath(places) if noun != "object" else ""
    except ValueError:  # only some are absolute
        folder = ""
    return counted(len(places), noun) + (f" in {folder}" if folder else "")


def _details(partly: list[Unchecked], files: list[Unread]) -> Iterator[str]:
    """What the rows would say if they left nothing out."""
    for item in partly:
        yield from (item.path or item.subject, item.flag or item.reason, "" if item.rule == _UNSEEN else item.rule)
    for file in files:
        yield from (file.path, file.reason)


def _fixable(findings: list[Finding]) -> str | None:
    offered = [finding.fix for finding in findings if finding.fix and finding.line and not finding.origin]
    fixes = [fix for fix in offered if not fix.edits[0].at.document.read_only]
    if not fixes:
        return None
    command = "chipgate fix" if all(fix.safe for fix in fixes) else "chipgate fix --unsafe"
    return f"`{command}` has a fix for {counted(len(fixes), 'finding')}; add --diff to see it first."
