"""A file's text, and how to turn it back into the same bytes."""

from __future__ import annotations

import codecs
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from chipgate.documents.document import Span

# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_LINE_BREAK = re.compile(r"\r\n?|\n")


def _unmarked_utf16(raw: bytes) -> list[tuple[bytes, str]]:
    """A configuration file starts with ASCII, of which UTF-16 makes every other byte zero."""
    even, odd = raw[0:8:2], raw[1:8:2]
    if all(even) and not any(odd):
        return [(b"", "utf-16-le")]
    return [(b"", "utf-16-be")] if all(odd) and not any(even) else []


class Source:
    def __init__(self, path: str, text: str, encoding: str = "utf-8", mark: bytes = b"") -> None:
        self.path = path
        self.text = text
        self.encoding = encoding
        self.mark = mark

    @classmethod
    def decode(cls, path: str, raw: bytes) -> Source:
        """Never fails: bytes that are not text become lone surrogates, which the parsers report."""
        for mark, encoding in _MARKS if b"\0" not in raw[:2] else (*_MARKS, *_unmarked_utf16(raw)):
            if raw.startswith(mark):
                try:
                    return cls(path, raw[len(mark) :].decode(encoding), encoding, mark)
                except UnicodeDecodeError:
                    break
        return cls(path, raw.decode("utf-8", "surrogateescape"))

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.encoding, "surrogateescape")

    @cached_property
    def parser_text(self) -> str:
        """The text with every character at the same offset, but no bare carriage return or byte order mark.

        Files joined with `cat` have a mark at the start of a line. It moves to the end of the line before, as a space.
        """
        text = self.text
        if "\r" in text:
            text = re.sub(r"\r(?!\n)", "\n", text)
        if "}#" in text:  # Azure's token, which YAML would take for a comment and so for an absent value
            text = re.sub(r"(?<=[:-] )#(\{[\w.-]+\}#)", r"$\1", text)
        if "\ufeff" in text:
            text = re.sub("^\ufeff", "\n", re.sub("(\r?\n)\ufeff", r" \1", text))
        return text

    @cached_property
    def newline(self) -> str:
        """How the file ends its first line."""
        found = _LINE_BREAK.search(self.text)
        return found[0] if found else "\n"

    def _line_starts(self, *, lines: int = 0, offset: int = 0) -> list[int]:
        """Found only until they pass both, so that a fault at the top of a huge file is quick to report."""
        starts = self._starts
        while (len(starts) <= lines or starts[-1] <= offset) and (found := next(self._breaks, None)):
            starts.append(found.end())
        return starts

    @cached_property
    def _starts(self) -> list[int]:
        return [0]

    @cached_property
    def _breaks(self) -> Iterator[re.Match[str]]:
        return _LINE_BREAK.finditer(self.text)

    def line(self, number: int) -> str:
        starts = self._line_starts(lines=number)
        if not 1 <= number <= len(starts):
            return ""
        return self.text[starts[number - 1] : starts[number] if number < len(starts) else None].rstrip("\r\n")

    def span(self, start: int, end: int) -> Span:
        """The lines and columns of `text[start:end]`."""
        starts = self._line_starts(offset=end)
        line, end_line = bisect_right(starts, start), bisect_right(starts, end)
        return Span(line, start - starts[line - 1] + 1, end_line, end - starts[end_line - 1] + 1)
