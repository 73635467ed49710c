"""The report for people: each finding with its source lines, then what was not checked, then the totals."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator

from chipgate.report import Finding, Location, Report, Unchecked
from chipgate.rules.rule import Severity
from chipgate_cli.output import Settings
from chipgate_cli.terminal import Paint, counted, printable, wants_colour

_WIDEST_SOURCE = 160
_UNREAD = {"input-syntax": "any rule"}  # its unchecked items stand for input that no rule saw
_NOUNS: dict[Severity, str] = {"error": "error", "warning": "warning", "info": "note"}


def render(report: Report, settings: Settings) -> str:
    paint = Paint(wants_colour(sys.stdout))
    blocks = ["\n".join(_finding(finding, paint)) for finding in report.findings]
    return "\n\n".join([*blocks, "\n".join(closing_lines(report, paint))]) + "\n"


def closing_lines(report: Report, paint: Paint) -> Iterator[str]:
    yield from (paint("dim", printable(line)) for line in _unchecked(report.unchecked))
    yield _totals(report, paint)
    if hint := _fixable(report.findings):
        yield hint


def _finding(finding: Finding, paint: Paint) -> Iterator[str]:
    yield paint(finding.severity, f"{finding.severity}[{finding.rule}]") + paint(
        "bold", f": {printable(finding.message)}"
    )
    primary = finding.location
    related = [location for location in finding.related if location.span and location.span != primary.span]
    width = max(len(str(location.span.line)) if location.span else 2 for location in (primary, *related))
    if primary.span:
        yield f"{' ' * width}{paint('frame', '-->')} {_place(primary)}"
        yield from _excerpt(primary, width, "^", finding.severity, paint)
    else:
        yield f"{' ' * width}{paint('frame', '-->')} {printable(finding.address)}"
    if finding.origin:
        yield f"{' ' * width} {paint('frame', '=')} rendered from {printable(finding.origin)}"
    path = primary.path
    for location in related:
        if location.path != path:
            path = location.path
            yield f"{' ' * width}{paint('frame', ':::')} {_place(location)}"
        yield from _excerpt(location, width, "-", "frame", paint)
    if finding.help:
        first, *rest = map(printable, finding.help.split("\n"))
        yield f"{paint('help', 'help')}: {first}"
        yield from (f"      {line}" for line in rest)


def _place(location: Location) -> str:
    position = f":{location.span.line}:{location.span.column}" if location.span else ""
    return printable(f"{location.path}{position}")


def _excerpt(location: Location, width: int, mark: str, style: str, paint: Paint) -> Iterator[str]:
    span, line = location.span, location.source_line
    if span is None or not line.strip() or "\0" in line:
        return
    start = span.column - 1
    end = span.end_column - 1 if span.end_line == span.line else len(line)
    # A line of minified JSON can be megabytes long.
    left = max(0, start - _WIDEST_SOURCE // 2) if len(line) > _WIDEST_SOURCE else 0
    right = left + _WIDEST_SOURCE
    before = ("..." if left else "") + _shown(line[left:start])
    marked = _shown(line[start : min(end, right)])
    after = _shown(line[max(start, end) : right]) + ("..." if len(line) > right else "")
    underline = f"{mark * max(1, _cells(marked))} {printable(location.label or '')}".rstrip()
    yield f"{paint('frame', f'{span.line:>{width}} |')} {before}{marked}{after}"
    yield f"{paint('frame', ' ' * width + ' |')} {' ' * _cells(before)}{paint(style, underline)}"


def _shown(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _unchecked(items: list[Unchecked]) -> Iterator[str]:
    by_flag = Counter(item.flag for item in items if item.flag)
    if by_flag:
        parts = [
            f"{_rules_of([item for item in items if item.flag == flag])} (pass {flag})"
            for flag, _ in by_flag.most_common()
        ]
        yield f"not checked: {'; '.join(parts)}"
    rest = [item for item in items if not item.flag]
    if len({item.reason for item in rest}) == 1:
        yield f"not checked: {_rules_of(rest)}: {rest[0].reason}"
    elif rest:
        yield f"not checked: {_rules_of(rest)}; --format json gives each reason"


def _rules_of(items: list[Unchecked]) -> str:
    rules = [rule for rule, _ in Counter(_UNREAD.get(item.rule, item.rule) for item in items).most_common()]
    named = ", ".join(rules[:3]) + (f" and {len(rules) - 3} more" if len(rules) > 3 else "")
    if len(items) == 1:
        return f"{named} for {items[0].path or items[0].subject}"
    return f"{named} in {counted(len(items), 'place')}"


def _totals(report: Report, paint: Paint) -> str:
    found = [
        paint(severity, counted(report.count(severity), noun))
        for severity, noun in _NOUNS.items()
        if report.count(severity)
    ]
    files = f" in {counted(report.files, 'file')}" if report.files else ""
    if not (report.subjects or found or report.baselined or report.ignored or report.exempted):
        return f"Nothing was checked: no accelerator configuration{files}."
    set_aside = {
        "exempted": len(report.exempted),
        "ignored": len(report.ignored),
        "in the baseline": len(report.baselined),
        "passed over": report.passed_over,
    }
    remarks = [f"{number:,} {remark}" for remark, number in set_aside.items() if number]
    aside = f" ({', '.join(remarks)})" if remarks else ""
    return f"{', '.join(found) or 'No findings'}: checked {counted(report.subjects, 'subject')}{files}{aside}."


def _fixable(findings: list[Finding]) -> str | None:
    offered = [finding.fix for finding in findings if finding.fix and finding.line and not finding.origin]
    fixes = [fix for fix in offered if not fix.edits[0].at.document.read_only]
    if not fixes:
        return None
    command = "chipgate fix" if all(fix.safe for fix in fixes) else "chipgate fix --unsafe"
    return f"`{command}` has a fix for {counted(len(fixes), 'finding')}; add --diff to see it first."
