"""A container's command line, read as the commands that it would run."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from chipgate.documents.shell.text import UNKNOWN, UNKNOWN_WORDS, Text, joined
from chipgate.documents.shell.wrappers import nested_script, settings_in, unwrapped
from chipgate.fields.cursor import Cursor, Value
from chipgate.fields.placeholders import has_placeholder
from chipgate.values.patterns import regex

_REFERENCE = regex(r"\$\$(?=\()|\$\(([A-Za-z_][\w.-]{0,200})\)", re.ASCII)  # as Kubernetes expands them
_MENTION = regex(r"\$\{?([A-Za-z_]\w*+)", re.ASCII)
_TEMPLATE_BRANCH = regex(r"\{\{-?\s{0,9}(?:if|else|range)\b|\{%")
_BLANK = regex(r"\s")
_MOST_HANDED_ON = 16
_DEEPEST_REFERENCE = 3
_MOST_FROM_VARIABLES = 2**17  # characters
ANOTHER_BRANCH = "the script may take another branch"
HANDED_ON = "another program starts it"


class Word(Struct, frozen=True):
    text: str  # with variables filled in, and as it is written where they cannot be
    known: bool
    at: Cursor
    set_at: Cursor  # the same place, or the variable that holds its end

    @property
    def value(self) -> Value[str]:
        return Value(self.text, "written", self.at) if self.known else self.at.unknown()


class Command(Struct, frozen=True):
    words: tuple[Word, ...]  # from the program onward: without `exec`, `env`, `python -m` and the like
    doubt: str | None  # why it may not run here
    in_shell: bool
    _line: CommandLine
    _settings: Mapping[str, Text | None]

    def variable(self, name: str) -> Word | None:
        """What the program finds in its environment. None where neither the script nor the container sets it."""
        if name not in self._settings:
            return self._line.variable(name)
        text, at = self._settings[name], self.words[0].at
        return Word(f"${name}", False, at, at) if text is None else self._line.word(text, at)


class CommandLine:
    """Lays the words and variables end to end, so that each character's offset tells where it was written."""

    def __init__(self, words: Sequence[Value[str]], env: Mapping[str, Value[str]]) -> None:
        self._env = env
        self._starts: list[int] = []
        self._written: list[tuple[str, Cursor]] = []
        self._variables: dict[str, Text] = {}
        self._handed = 0
        self._left = _MOST_FROM_VARIABLES
        texts = [self._laid(word) for word in words]
        self._own = len(texts)
        self._texts = [self._expanded(text) for text in texts]

    def commands(self, hints: Sequence[str] = ()) -> Iterator[Command]:
        """With `hints`, a script is read only if it holds one of them. Text handed to a program is read only then."""
        texts, places = self._texts, [at for _, at in self._written[: self._own]]
        if _BLANK.search(texts[0].value):  # no program has such a name: these are the lines of a script
            newline = Text("\n", [texts[0].offsets[-1]])
            yield from self._in_script(joined(part for text in texts for part in (text, newline)), hints, None)
            return
        words = unwrapped(texts) or texts[-1:]
        skipped = len(texts) - len(words)
        settings = dict(settings_in(texts[:skipped]))
        if script := nested_script(words):
            yield from self._in_script(script, hints, None, settings)
            return
        own = tuple(self.word(text, at, placed=True) for text, at in zip(words, places[skipped:], strict=True))
        yield Command(own, None, False, self, settings)
        yield from self._handed_on(words, hints)

    def arguments(self) -> Command:
        """All the words as they are, for an entry point that gets them."""
        places = (at for _, at in self._written)
        words = tuple(self.word(text, at, placed=True) for text, at in zip(self._texts, places, strict=False))
        return Command(words, None, False, self, {})

    def variable(self, name: str) -> Word | None:
        if name not in self._env:
            return None
        return self.word(self._variable(name), self._env[name].at, placed=True)

    def word(self, text: Text, at: Cursor, *, placed: bool = False) -> Word:
        """`at` stands in where the word is not written in the command itself."""
        if not text.value:
            return Word("", True, at, at)
        first, last = self._piece(text.offsets[0]), self._piece(text.offsets[-1])
        at = self._written[first][1] if first < self._own and not placed else at
        shown = text.value if text.known else "".join(map(self._character, text.value, text.offsets))
        known = text.known and not has_placeholder(shown)
        return Word(shown, known, at, at if last < self._own else self._written[last][1])

    def _in_script(
        self, text: Text, hints: Sequence[str], doubt: str | None, outer: Mapping[str, Text | None] | None = None
    ) -> Iterator[Command]:
        if hints and not any(hint in text.value for hint in hints):
            return
        from chipgate.documents.shell.script import Script  # loads tree-sitter
        from chipgate.documents.shell.variables import Budget

        outer = outer or {}
        names = [name for name in dict.fromkeys(_MENTION.findall(text.value)) if name in self._env]
        given = {name: self._variable(name) for name in names if name not in outer and not self._env[name].unknown}
        given = {name: value for name, value in given.items() if "$" not in value.value}
        script = Script(text, Budget(_MOST_FROM_VARIABLES), given=given)
        templated = _TEMPLATE_BRANCH.search(text.value) is not None
        script_at = self._written[min(self._piece(text.offsets[0]), self._own - 1) if text.value else 0][1]
        for words, call in zip(script.commands, script.calls, strict=True):
            first = self.word(words[0], script_at)
            own = (first, *(self.word(word, first.at) for word in words[1:]))
            why = doubt or (ANOTHER_BRANCH if call.optional or templated else None)
            yield Command(own, why, True, self, {**outer, **call.settings} if outer else call.settings)
            if doubt is None and nested_script(words) is None:
                yield from self._handed_on(words, hints)
        for body in script.manifests.scripts:
            if self._handed < _MOST_HANDED_ON and any(hint in body.value for hint in hints):
                self._handed += 1
                yield from self._in_script(body, hints, HANDED_ON)

    def _handed_on(self, words: Sequence[Text], hints: Sequence[str]) -> Iterator[Command]:
        if hints and words[0].value not in ("echo", "printf", "pkill", "pgrep", "grep"):
            for word in words[1:]:
                if self._handed < _MOST_HANDED_ON and " " in word.value and any(hint in word.value for hint in hints):
                    self._handed += 1
                    yield from self._in_script(word, hints, HANDED_ON)

    def _laid(self, value: Value[str]) -> Text:
        written = "${...}" if value.value is None else value.value
        start = self._starts[-1] + len(self._written[-1][0]) + 1 if self._starts else 0
        self._starts.append(start)
        self._written.append((written, value.at))
        text = Text(written, range(start, start + len(written)))
        return text.hidden() if value.value is None else text

    def _expanded(self, text: Text, depth: int = 0) -> Text:
        pieces, start = [], 0
        for match in _REFERENCE.finditer(text.value) if "$(" in text.value else ():
            if match[1] is None:
                pieces.append(text[start : match.start() + 1])
            elif match[1] in self._env and depth < _DEEPEST_REFERENCE and self._left > 0:
                value = self._variable(match[1], depth + 1)
                self._left -= len(value.value)
                pieces += [text[start : match.start()], value]
            else:
                continue
            start = match.end()
        return joined([*pieces, text[start:]]) if pieces else text

    def _variable(self, name: str, depth: int = 0) -> Text:
        if name not in self._variables:
            self._variables[name] = self._expanded(self._laid(self._env[name]), depth)
        return self._variables[name]

    def _piece(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _character(self, character: str, offset: int) -> str:
        if character not in (UNKNOWN, UNKNOWN_WORDS):
            return character
        piece = self._piece(offset)
        return self._written[piece][0][(index := offset - self._starts[piece]) : index + 1]
