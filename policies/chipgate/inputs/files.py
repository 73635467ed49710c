"""Reads and parses each file once, whoever asks for it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from chipgate.documents.limits import MAX_FILE_BYTES
from chipgate.documents.parse import parse
from chipgate.documents.parsed import Parsed
from chipgate.fields.document import Document
from chipgate.fields.source import Source
from chipgate.inputs.walk import leads_to_file


class TooLargeError(OSError):
    def __init__(self, most: int = MAX_FILE_BYTES) -> None:
        super().__init__(0, f"the file is larger than the limit of {most >> 20} MB")


class Files:
    """`texts` stand in for what is on disk: standard input, an editor's buffer, or a fix that is not written yet.

    With `as_saved`, a text that has no file yet lies among the files of its folder all the same.
    """

    def __init__(self, texts: Mapping[str, Source] | None = None, *, as_saved: bool = False) -> None:
        self._texts = {os.path.abspath(path): source for path, source in (texts or {}).items()}
        self._as_saved = {os.path.abspath(path) for path in texts or () if as_saved and path != "-"}
        self._parsed: dict[str, Parsed] = {}
        self._bundled: dict[str, Any] = {}
        self._listings: dict[str, list[str]] = {}

    def source(self, path: str) -> Source:
        """Raises OSError."""
        if self._texts and (source := self._texts.get(os.path.abspath(path))):
            if len(source.text) > MAX_FILE_BYTES:
                raise TooLargeError
            return source
        with open(path, "rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            if size > MAX_FILE_BYTES:
                raise TooLargeError
            return Source.decode(path, file.readall() if size else read_stream(file.fileno()))

    def parsed(self, source: Source) -> Parsed:
        key = os.path.abspath(source.path)
        if key not in self._parsed:
            self._parsed[key] = parse(source, self._bundled)
        return self._parsed[key]

    def is_only_text(self, path: str) -> bool:
        """Whether it has a text and no file, and so no neighbours."""
        return bool(self._texts) and os.path.abspath(path) in self._texts and not self.is_file(path)

    def is_file(self, path: str) -> bool:
        return os.path.isfile(path) or os.path.abspath(path) in self._as_saved

    def documents_at(self, path: str) -> Sequence[Document]:
        if known := self._parsed.get(os.path.abspath(path)):
            return known.documents
        try:
            return self.parsed(self.source(path)).documents if self.is_file(path) else ()
        except (OSError, ValueError):
            return ()

    def beside(self, path: str) -> Sequence[str]:
        return [other for other in self.in_folder(os.path.dirname(path)) if other != path]

    def in_folder(self, folder: str) -> Sequence[str]:
        if folder not in self._listings:
            try:
                with os.scandir(folder or ".") as entries:
                    names = [entry.name for entry in entries if leads_to_file(entry)]
            except (OSError, ValueError):
                names = []
            names += (name for home, name in map(os.path.split, self._as_saved) if home == os.path.abspath(folder))
            self._listings[folder] = [os.path.join(folder, name) for name in sorted(set(names))]
        return self._listings[folder]


def read_stream(descriptor: int, most: int = MAX_FILE_BYTES) -> bytes:
    """All of a pipe, which has no size to check beforehand."""
    chunks, size = [], 0
    while chunk := os.read(descriptor, 1 << 20):
        chunks.append(chunk)
        size += len(chunk)
        if size > most:
            raise TooLargeError(most)
    return b"".join(chunks)
