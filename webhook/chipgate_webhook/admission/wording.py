"""What the person at kubectl reads."""

from collections.abc import Iterable

from chipgate.report import Crash, Finding
from chipgate_webhook.admission.decision import Decision

_FINDINGS_IN_FULL = 20
_LINE_LENGTH = 1000
# The API server cuts and drops warnings once a request's add up to 4,096 characters, and we answer it twice.
_WARNINGS_LENGTH = 1700
_WARNING_LENGTH = 700
_REST_LENGTH = 300


def denial(decision: Decision) -> str:
    """kubectl prints this after `denied the request: `, with its line breaks."""
    findings = [finding for finding, fate in decision.findings if fate == "denied"]
    crashes = [crash for crash, fate in decision.crashes if fate == "denied"]
    count = len(findings) + len(crashes)
    lines = [f"{count} error{'' if count == 1 else 's'}"]
    for finding in findings[:_FINDINGS_IN_FULL]:
        lines += ["", f"error[{finding.rule}]: {finding.message}", f"  --> {finding.field}"]
        lines += [f"help: {finding.help}"] if finding.help else []
    if rest := findings[_FINDINGS_IN_FULL:]:
        lines += ["", f"and {len(rest)} more: {rule_list(finding.rule for finding in rest)}"]
    for crash in crashes[:_FINDINGS_IN_FULL]:
        lines += ["", f"error[{crash.rule}]: {_crashed(crash)}"]
        lines += ["help: this cluster refuses what chipgate could not check; tell its operator"]
    return "\n".join(one_line(line, _LINE_LENGTH) for line in lines)


def warnings(decision: Decision) -> list[str]:
    """Errors that were let through come first. What does not fit is summed up in a last line."""
    findings = [finding for finding, fate in decision.findings if fate == "warned"]
    findings.sort(key=lambda finding: finding.severity != "error")
    crashes = [crash for crash, fate in decision.crashes if fate == "warned"]
    pending = [
        *(("mutation", f"chipgate changed this object: {title}") for title in decision.changes),
        *((crash.rule, f"chipgate [{crash.rule}] {_crashed(crash)}") for crash in crashes),
        *((finding.rule, _warning(finding)) for finding in findings),
        *(
            ("placeholder", f"chipgate: {field} looks like a placeholder that was not filled in")
            for field in decision.placeholders
        ),
    ]
    shown: dict[str, None] = {}
    for index, (_, text) in enumerate(pending):
        line = one_line(text, _WARNING_LENGTH)
        if line not in shown and sum(map(len, shown)) + len(line) > _WARNINGS_LENGTH:
            rest = f"chipgate left out {len(pending) - index} more: {rule_list(rule for rule, _ in pending[index:])}"
            return [*shown, one_line(rest, _REST_LENGTH)]
        shown[line] = None
    return list(shown)


def rule_list(rules: Iterable[str]) -> str:
    return ",".join(dict.fromkeys(rules))


def one_line(text: str, limit: int) -> str:
    """The API server drops a warning that holds a control character, and a terminal would obey one."""
    text = text[: limit + 1]
    if not text.isprintable():
        text = "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
    return text if len(text) <= limit else f"{text[: limit - 3]}..."


def _warning(finding: Finding) -> str:
    lead = "chipgate allowed this despite" if finding.severity == "error" else "chipgate"
    text = f"{lead} {finding.severity}[{finding.rule}] {finding.field}: {finding.message}"
    return f"{text}; help: {finding.help}" if finding.help else text


def _crashed(crash: Crash) -> str:
    return f"this check crashed ({type(crash.error).__name__}: {crash.error})"
