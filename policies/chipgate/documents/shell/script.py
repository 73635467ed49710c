"""Follows a script from top to bottom and collects the commands that it may run, with their words expanded."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Mapping
from itertools import pairwise

from msgspec import Struct

from chipgate.documents.shell.heredocs import Manifests
from chipgate.documents.shell.outline import Outline, Step
from chipgate.documents.shell.text import UNKNOWN, UNKNOWN_RUN, UNKNOWN_WORDS, Text, joined
from chipgate.documents.shell.variables import Budget, ShellVariables
from chipgate.documents.shell.words import DECLARERS, Assignment, UnclosedError, Words
from chipgate.documents.shell.wrappers import nested_script, settings_in, unwrapped

_DEEPEST_NESTING = 4
# Seen as programs only where the grammar missed the start of their block, whose assignments then looked certain.
_STRAY_KEYWORDS = ("then", "elif", "else", "fi", "do", "done", "esac")
_VARIABLE_SETTERS = ("read", "readarray", "mapfile", "getopts", "let", "unset")
_VIRTUAL_ENVIRONMENT = "/bin/activate"  # sourced by many launch scripts; it sets only PATH and the like
_NAME = re.compile(r"[A-Za-z_]\w*+", re.ASCII)
_TAKES_TEXT = re.compile(r"-\w*[dinNptu]")  # options of `read`, such as its prompt
_ALL_EXPORT = re.compile(r"[-+][b-z]*a[a-z]*")
_CHANGES_VALUES = re.compile(r"-\w*[Ailnu]")
# The carriage returns of a Windows checkout, and the comments that people put between continued lines.
_IGNORED = re.compile(r"\r(?=\n)|`#[^`\n]*+`")
_PLACEHOLDER = re.compile(
    r"(?<!<)<[A-Za-z_][\w .:/-]{0,80}(?<! )>|\{\{-? ?if .{0,300}?end ?-?\}\}|\$?\{\{[^{}\n]{1,200}\}\}|\{%.{1,300}%\}"
)


class Circumstances(Struct, frozen=True):
    optional: bool  # a condition or a call of a function must lead to it
    settings: ChainMap[str, Text | None]  # what the script sets, in front of it or anywhere; None where not certain


class Script:
    """`given` is what the environment holds."""

    def __init__(
        self, text: Text, budget: Budget | None = None, depth: int = 0, given: Mapping[str, Text] | None = None
    ) -> None:
        self.commands: list[list[Text]] = []
        self.calls: list[Circumstances] = []  # one for each command
        self._settings: dict[str, Text | None] = {}
        self._optional = False
        self._text = _prepared(text)
        self._budget = budget or Budget()
        self._depth = depth
        outline = self._outline = Outline(self._text.value)
        self._variables = ShellVariables(self._text.value, outline.steps, self._budget)
        for name, value in (given or {}).items():
            self._variables.assign(Assignment(name, None, array=False, appends=False), [value])
        self.held = self._variables.held
        self.manifests = Manifests(self._text, outline.substitution_ends, outline.function_names, self._variables)
        self._exports_all = False  # under `set -a`
        self._function = Step("function")  # the last one to have been entered
        self.too_deep = outline.too_deep
        self._passed_over = list(outline.passed_over)
        self._last_read = range(0)
        self._finished = False
        for step in outline.steps:
            self._follow(step)
            if self._finished:
                break

    @property
    def first_passed_over(self) -> int | None:
        """The offset in the file from which commands may have been missed."""
        return min(
            (offset for start in self._passed_over for offset in self._text.offsets[start : start + 1]), default=None
        )

    def _follow(self, step: Step) -> None:
        if step.kind == "command":
            self._read(step.start)
        elif step.kind == "opaque":
            stretch = self._text[step.start : step.end]
            self._forget_names_in([stretch] if self._budget.affords([stretch]) else [])
        elif step.kind == "end":
            self._variables.leave()
        else:
            self._variables.enter(step)
            self._function = step if step.kind == "function" else self._function

    def _read(self, start: int) -> None:
        if start in self._last_read:
            return  # the grammar saw two commands where bash sees one
        self._optional = start in self._outline.optional
        command = Words(self._text, start, self._outline.substitution_ends)
        try:
            command.read()
        except UnclosedError:
            self._passed_over.append(start)
            self._variables.forget_all()
            self._finished = not self._budget.affords([self._text[start:]])
        else:
            words = self._variables.expand(command.words)
            if self._exports_all and not words:
                self.manifests.exported.update(each.name for each in command.assignments)
            self.manifests.follow(command, words, self._function.name if start < self._function.end else None)
            self._run(command.assignments, words)
        self._last_read = range(start, command.position)

    def _run(self, assignments: list[Assignment], words: list[Text]) -> None:
        if not words:
            for assignment in assignments:
                self._variables.assign(assignment, self._variables.evaluate(assignment))
                self._settings[assignment.name] = None
        elif words[0].value in DECLARERS:
            self._declare(assignments, words)
        elif own := unwrapped(words):
            in_front = {each.name: _only(self._variables.evaluate(each)) for each in assignments}
            self._call(own, in_front | dict(settings_in(words[: -len(own)])))

    def _declare(self, assignments: list[Assignment], words: list[Text]) -> None:
        options = [word.value for word in words[1:] if word.value.startswith("-")]
        others = [word for word in words[1:] if not word.value.startswith("-")]
        readonly = words[0].value == "readonly" or any("r" in option for option in options)
        values = [self._variables.evaluate(assignment) for assignment in assignments]
        for assignment, elements in zip(assignments, values, strict=True):
            self._variables.assign(assignment, elements, readonly=readonly)
            certain = words[0].value == "export" and not (self._optional or assignment.name in self._settings)
            self._settings[assignment.name] = _only(elements) if certain else None
        if words[0].value == "export" or any("x" in option for option in options):
            self.manifests.exported.update((each.name for each in assignments), (word.value for word in others))
        if any(_CHANGES_VALUES.match(option) for option in options):
            for name in [assignment.name for assignment in assignments] + [word.value for word in others]:
                self._variables.distrust(name)
        if "-n" in options or not all(_NAME.fullmatch(word.value) for word in others):
            self._variables.forget_all()  # as in `export $(cat .env)`
        elif others and words[0].value not in ("export", "readonly"):
            self._forget_names_in(others)

    def _call(self, words: list[Text], in_front: dict[str, Text | None]) -> None:
        program = words[0].value
        if program in self._outline.function_names:
            # A function named after a program usually wraps it, and may add flags.
            words = [*words, words[0].hidden(UNKNOWN_WORDS)]
        self.commands.append(words)
        settings = ChainMap(in_front, self._settings)
        self.calls.append(Circumstances(self._optional, settings))
        if (script := nested_script(words)) and self._depth < _DEEPEST_NESTING and self._budget.affords([script]):
            nested = Script(script, self._budget, self._depth + 1)
            self.commands += nested.commands
            for call in nested.calls:
                self.calls.append(Circumstances(self._optional or call.optional, ChainMap(call.settings, settings)))
            self.held += nested.held
            self.manifests.scripts += nested.manifests.scripts
            self.too_deep |= nested.too_deep
        if program in ("source", ".", "eval", *_STRAY_KEYWORDS):
            if not words[-1].value.endswith(_VIRTUAL_ENVIRONMENT):
                self._variables.forget_all()
        elif program in _VARIABLE_SETTERS:
            self._forget_names_in([word for option, word in pairwise(words) if not _TAKES_TEXT.fullmatch(option.value)])
        elif program == "printf" and len(words) > 2 and words[1].value == "-v":
            self._forget_names_in(words[2:3])
        elif program == "set" and (switches := [word.value for word in words if _ALL_EXPORT.fullmatch(word.value)]):
            self._exports_all = switches[-1].startswith("-")
        elif program == "exit":
            self._finished = self._variables.unconditional
        elif not words[0].known or any(word.value in self._outline.function_names for word in words):
            self._variables.note_call()

    def _forget_names_in(self, words: list[Text]) -> None:
        """Where the name itself is unknown, as in `read "$target"`, it may be any."""
        if any(UNKNOWN_RUN.fullmatch(word.value) for word in words):
            self._variables.forget_all()
        for word in words:
            for name in _NAME.findall(word.value):
                self._variables.forget(name)


def _only(elements: list[Text] | None) -> Text | None:
    return elements[0] if elements and len(elements) == 1 else None


def _prepared(text: Text) -> Text:
    text = joined(text.split(_IGNORED))
    return Text(_PLACEHOLDER.sub(lambda placeholder: UNKNOWN * len(placeholder[0]), text.value), text.offsets)
