"""The flags of one command, as argparse reads them. xpk and gcloud are both built on it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from chipgate.documents.shell.document import Group, ScriptDocument
from chipgate.documents.shell.text import UNKNOWN, UNKNOWN_WORDS, Text
from chipgate.fields.cursor import HIDDEN, Cursor, Value
from chipgate.fields.placeholders import has_placeholder, is_stand_in
from chipgate.subjects.subject import Feature

_LONGEST_BLANK = 40


class FlagSyntax(Struct, frozen=True, kw_only=True):
    """A flag that is not listed may or may not take the next word."""

    valued: frozenset[str]
    switches: frozenset[str]
    lists: frozenset[str] = frozenset()  # these take every word up to the next flag
    aliases: Mapping[str, str] = {}
    abbreviated: bool = False  # a flag may be cut short where no other starts the same way
    named_after: tuple[str, ...] = ()  # subcommands that are followed by the name of what they act on

    def meanings(self, written: str) -> list[str]:
        flag = self.aliases.get(written, written)
        listed = (self.valued, self.switches, self.lists)
        if not self.abbreviated or len(flag) < 3 or any(flag in flags for flags in listed):
            return [flag]
        return [known for flags in listed for known in flags if known.startswith(flag)] or [flag]


class Call(Struct, frozen=True):
    """A command from its program onward."""

    at: Cursor
    groups: list[Group]
    wrapped: bool = False  # another program runs it, and may add flags


class Flags:
    def __init__(self, call: Call, document: ScriptDocument, syntax: FlagSyntax) -> None:
        self.at = call.at
        self.complete = not call.wrapped  # no unknown word could hold more flags
        self._document = document
        self._syntax = syntax
        self._values: dict[str, list[tuple[Cursor, Text | None]]] = {}
        self._heads: dict[str, Cursor] = {}
        program, *groups = call.groups
        self._spare = list(program.words)  # those that belong to no flag
        for group in groups:
            self._take(group)
        named = len(self._spare) > 1 and self._spare[-2].value in syntax.named_after
        if "--flags-file" in self or any(
            _may_hold_flags(word, named and word is self._spare[-1]) for word in self._spare
        ):
            self.complete = False

    @property
    def asks_for_help(self) -> bool:
        return "--help" in self or "-h" in self

    @property
    def words(self) -> list[str]:
        """Those that belong to no flag: the subcommand, then any names."""
        return [self._document.shown(word) for word in self._spare]

    def __contains__(self, flag: str) -> bool:
        return flag in self._heads

    def __getitem__(self, flag: str) -> Cursor:
        """The flag's value. Of several, the last wins."""
        values = self._values.get(flag)
        return values[-1][0] if values else self._child(self.at, flag, None if self.complete else HIDDEN)

    def every(self, flag: str) -> list[Cursor]:
        return [cursor for cursor, _ in self._values.get(flag, ())]

    def integer(self, flag: str, default: int | None = None) -> Value[int]:
        return self[flag].integer(default, quoted=True)

    def switch(self, flag: str) -> Value[bool]:
        head = self._heads.get(flag)
        return Value(head.data, "written", head) if head else self[flag].boolean(default=False)

    def features(self, by_switch: Mapping[str, str]) -> tuple[Feature, ...]:
        return tuple(Feature(name, on.at) for flag, name in by_switch.items() if (on := self.switch(flag)).value)

    def settings(self, flag: str) -> list[FlagSettings]:
        """Each use of a flag whose value is a list with commas, such as `type=nvidia-l4,count=2`."""
        return [self._settings(cursor, word) for cursor, word in self._values.get(flag, ())]

    def _settings(self, cursor: Cursor, word: Text | None) -> FlagSettings:
        # A leading `^` is how gcloud chooses another separator.
        if (
            word is None
            or word.value.startswith("^")
            or (is_stand_in(cursor.data) and word.known and "=" not in cursor.data)
        ):
            return FlagSettings(cursor, {}, complete=False)
        parts = self._document.parts(word)
        entries = {key: self._child(cursor, key, self._document.shown(part)) for key, part in parts.items()}
        return FlagSettings(cursor, entries, complete=not has_placeholder(cursor.data))

    def _take(self, group: Group) -> None:
        flag, *others = self._syntax.meanings(group.name)
        if others or not group.head.known or any(UNKNOWN_WORDS in word.value for word in group.words):
            self.complete = False
        if others:
            return
        negated = flag.replace("--no-", "--", 1)
        if negated in self._syntax.switches:
            self._heads[negated] = self._child(self.at, group.name, negated == flag and _affirms(group))
            self._spare += group.words[group.joined :]
        elif flag in self._syntax.valued or flag in self._syntax.lists:
            self._take_values(flag, group)
        else:
            self._pass_over(group)

    def _take_values(self, flag: str, group: Group) -> None:
        head = self._heads[flag] = self._child(self.at, group.name, True)
        count = len(group.words) if flag in self._syntax.lists and not group.joined else 1
        values = self._values.setdefault(flag, [])
        for index, word in enumerate(group.words[:count], group.first_index):
            values.append((self._child(head, index, _marked(self._document.shown(word))), word))
        if not group.words:
            values.append((self._child(self.at, group.name, "${...}"), None))
        self.complete &= all(word.known for word in group.words[1:count])
        self._spare += group.words[count:]

    def _pass_over(self, group: Group) -> None:
        self._heads[group.name] = self._child(self.at, group.name, True)
        if group.name.startswith(("--enable-", "--no-")) and not group.joined:
            self._spare += group.words
            return
        self._spare += group.words[1:]
        if group.words and not group.joined and group.words[0].value.startswith(UNKNOWN):
            self.complete = False

    def _child(self, parent: Cursor, key: str | int, data: Any) -> Cursor:
        return Cursor(data, self._document, parent, key)


class FlagSettings(Struct, frozen=True):
    at: Cursor
    entries: Mapping[str | int, Cursor]  # under its key where an entry has one, else under its index
    complete: bool

    def __getitem__(self, key: str) -> Cursor:
        return self.entries.get(key) or Cursor(None if self.complete else HIDDEN, self.at.document, self.at, key)


def _marked(text: str) -> str:
    """Recipes leave blanks such as `CLUSTER=# fill in` and `CLUSTER=your_cluster`, which the shell takes for values."""
    if text.startswith("#"):
        return "${...}"
    return (
        f"<{text}>" if text.startswith(("your_", "your-")) and len(text) < _LONGEST_BLANK and "/" not in text else text
    )


def _may_hold_flags(word: Text, is_name: bool) -> bool:
    return word.value == "..." or UNKNOWN_WORDS in word.value or (word.value.startswith(UNKNOWN) and not is_name)


def _affirms(group: Group) -> bool:
    return not group.joined or group.words[0].value.lower() in ("true", "t", "yes", "y", "1")


def flag_set(names: str) -> frozenset[str]:
    return frozenset(f"--{name}" for name in names.split())
