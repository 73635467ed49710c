"""Shell scripts, read as the commands that they would run. Nothing is executed."""

from __future__ import annotations

import re

from chipgate.documents.document import Parsed, ParseFault
from chipgate.documents.limits import MAX_DEPTH, MAX_SCRIPT_CHARACTERS
from chipgate.documents.parse import past_limit
from chipgate.documents.shell.document import ScriptDocument
from chipgate.documents.shell.script import Script
from chipgate.documents.shell.text import Text
from chipgate.documents.shell.typos import typos
from chipgate.documents.source import Source

_NEAR = 1000  # characters around a slip that tell whether its command concerns accelerators
# Jinja, Helm or Terraform control flow decides which lines there are.
_TEMPLATE_LINE = re.compile(r"^[ \t]*(?:\{%|\{\{|%\{)[-~]? ?(?:if|for|range|with) ", re.MULTILINE)


def parse(source: Source) -> Parsed:
    """The grammar is not bash's own, so what it cannot follow is only passed over, and is no syntax fault."""
    if _TEMPLATE_LINE.search(source.text):
        return Parsed([], [], unread_templates=1)
    if len(source.text) > MAX_SCRIPT_CHARACTERS:
        return past_limit(source, f"the script is longer than the limit of {MAX_SCRIPT_CHARACTERS:,} characters")
    script = Script(Text(source.parser_text, range(len(source.text))))
    if script.too_deep:
        return past_limit(source, f"blocks are nested more than {MAX_DEPTH} levels deep")
    faults = [
        ParseFault("syntax", cause, source.span(index, index + 1), source.text[max(index - _NEAR, 0) : index + _NEAR])
        for index, cause in typos(script.commands, source.text)
    ]
    if (start := script.first_passed_over) is not None:
        message = "the shell syntax here cannot be followed, so commands from here on may have been missed"
        faults.append(ParseFault("unread", message, source.span(start, start + 1), source.text[start:]))
    return Parsed([ScriptDocument(script, source)], faults)
