"""Reads and parses each file once, whoever asks for it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import Literal

from chipgate.documents.document import Document, Parsed, ParseFault, Span
from chipgate.documents.limits import MAX_FILE_BYTES
from chipgate.documents.parse import parse
from chipgate.documents.source import Source

# data: YAML or JSON. maybe: a template, or a file with no extension; read if it parses, and never a syntax error.
Nature = Literal["data", "script", "maybe", "other"]

_NATURES: dict[str, Nature] = {
    **dict.fromkeys(("yaml", "yml", "json"), "data"),
    **dict.fromkeys(("sh", "bash", "zsh"), "script"),
    **dict.fromkeys(("", "tftpl", "tpl", "tmpl", "template", "j2", "jinja", "jinja2", "gotmpl", "envsubst"), "maybe"),
    **dict.fromkeys(("in", "erb", "mustache", "liquid"), "maybe"),
}
_SHELL_SHEBANG = re.compile(r"#![^\n]{0,100}\b(?:ba|z|da|k)?sh\b")


def nature_of(path: str) -> Nature:
    return _NATURES.get(os.path.splitext(path)[1][1:].lower(), "other")


def is_script(source: Source) -> bool:
    return nature_of(source.path) == "script" or _SHELL_SHEBANG.match(source.text) is not None


def mentions_commands(text: str) -> bool:
    return "xpk" in text or "gcloud" in text


class TooLargeError(OSError):
    def __init__(self) -> None:
        super().__init__(0, f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB")

    def as_parsed(self) -> Parsed:
        return Parsed([], [ParseFault("limit", str(self.strerror), Span(1, 1, 1, 1), "")])


class Files:
    """`texts` stand in for what is on disk: standard input, or a fix that is not written yet."""

    def __init__(self, texts: Mapping[str, Source] | None = None) -> None:
        self._texts = {os.path.abspath(path): source for path, source in (texts or {}).items()}
        self._parsed: dict[str, Parsed] = {}
        self._listings: dict[str, list[str]] = {}

    def source(self, path: str) -> Source:
        """Raises OSError."""
        if self._texts and (source := self._texts.get(os.path.abspath(path))):
            return source
        with open(path, "rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            if size > MAX_FILE_BYTES:
                raise TooLargeError
            return Source.decode(path, file.readall() if size else read_stream(file.fileno()))

    def parsed(self, source: Source) -> Parsed:
        key = os.path.abspath(source.path)
        if key not in self._parsed:
            self._parsed[key] = parse(source)
        return self._parsed[key]

    def is_only_text(self, path: str) -> bool:
        """Whether it has a text and no file, and so no neighbours."""
        return bool(self._texts) and os.path.abspath(path) in self._texts and not os.path.isfile(path)

    def documents_at(self, path: str) -> Sequence[Document]:
        if known := self._parsed.get(os.path.abspath(path)):
            return known.documents
        try:
            return self.parsed(self.source(path)).documents if os.path.isfile(path) else ()
        except (OSError, ValueError):
            return ()

    def beside(self, path: str) -> Sequence[str]:
        return [other for other in self.in_folder(os.path.dirname(path)) if other != path]

    def in_folder(self, folder: str) -> Sequence[str]:
        if folder not in self._listings:
            try:
                names = sorted(os.listdir(folder or "."))
            except (OSError, ValueError):
                names = []
            paths = (os.path.join(folder, name) for name in names)
            self._listings[folder] = list(filter(os.path.isfile, paths))
        return self._listings[folder]


def read_stream(descriptor: int) -> bytes:
    """All of a pipe, which has no size to check beforehand."""
    chunks, size = [], 0
    while chunk := os.read(descriptor, 1 << 20):
        chunks.append(chunk)
        size += len(chunk)
        if size > MAX_FILE_BYTES:
            raise TooLargeError
    return b"".join(chunks)
