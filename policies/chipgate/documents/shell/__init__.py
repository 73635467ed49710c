"""Shell scripts, read as the commands that they would run. Nothing is executed."""

from __future__ import annotations

import re

from chipgate.documents.document import Parsed, ParseFault
from chipgate.documents.shell.document import ScriptDocument
from chipgate.documents.shell.script import Script
from chipgate.documents.shell.text import Text
from chipgate.documents.source import Source

# Jinja, Helm or Terraform control flow decides which lines there are.
_TEMPLATE_LINE = re.compile(r"^[ \t]*(?:\{%|\{\{|%\{)[-~]? ?(?:if|for|range|with) ", re.MULTILINE)


def parse(source: Source) -> Parsed:
    """Never gives a syntax fault: the grammar is not bash's own, so what it cannot follow is only passed over."""
    if _TEMPLATE_LINE.search(source.text):
        return Parsed([], [], unread_templates=1)
    script = Script(Text(source.text, range(len(source.text))))
    faults = []
    if (start := script.first_passed_over) is not None:
        message = "the shell syntax here cannot be followed, so commands from here on may have been missed"
        faults.append(ParseFault("unread", message, source.span(start, start + 1), source.text[start:]))
    return Parsed([ScriptDocument(script, source)], faults)
