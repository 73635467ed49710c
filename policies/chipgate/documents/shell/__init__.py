"""Shell scripts, read as the commands that they would run. Nothing is executed."""

from __future__ import annotations

import re

from chipgate.documents.document import Parsed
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
    return Parsed([ScriptDocument(script, source)], [])
