"""What the webhook said, read back from the API server's reply."""

import re

DENIED = "denied the request"
_DENIAL = re.compile(r"^error\[([\w-]+)\]: .*\n  --> (.*)$", re.MULTILINE)
_WARNING = re.compile(r"chipgate (?:allowed this despite )?(error|warning)\[([\w-]+)\] (.*?): ")


def findings(reply):
    """As a set of (rule, severity, field)."""
    denials = {(rule, "error", field) for rule, field in _DENIAL.findall(reply.message)}
    return denials | {match.group(2, 1, 3) for match in map(_WARNING.match, reply.warnings) if match}


def denied(reply):
    """The ids of the rules that refused the request. Fails the test if something else refused it."""
    assert reply.ok or DENIED in reply.message, reply.message
    return {rule for rule, _ in _DENIAL.findall(reply.message)}


def warned(reply):
    """The ids of the rules that warned about a request that went through."""
    assert reply.ok, reply.message
    return {rule for rule, _, _ in findings(reply)}
