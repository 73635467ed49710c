"""The commands of a shell script whose own flags rules judge: a model server's or a launcher's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from chipgate.catalog import Catalog
from chipgate.catalog.launchers import VISIBLE
from chipgate.documents.shell.argv import ANOTHER_BRANCH
from chipgate.documents.shell.document import Group, ScriptDocument
from chipgate.documents.shell.script import Circumstances
from chipgate.fields.cursor import Cursor, Value
from chipgate.subjects.program import Program
from chipgate.subjects.subject import OWN_MACHINES
from chipgate.subjects.workload import Container


def read(
    at: Cursor, groups: list[Group], call: Circumstances, document: ScriptDocument, catalog: Catalog
) -> Iterator[Program]:
    texts = [text for group in groups for text in (group.name, *(word.value for word in group.words))]
    server = catalog.servers.started_by(texts)
    if (name := server.entry.title if server else _launcher(texts, call, catalog)) is None:
        return
    words = tuple(word for group in groups for word in _words(at, group))
    env = Settings(call, at, document)
    yield Program(
        kind="command",
        name=name,
        at=at,
        platform="compute",
        traits=OWN_MACHINES,
        container=Container(name=groups[0].name, at=at, command=words, env=env, more_env=True),
        doubt=ANOTHER_BRANCH if call.optional else None,
    )


def _launcher(texts: list[str], call: Circumstances, catalog: Catalog) -> str | None:
    """A script names no hardware, so there is something to judge only where it lists the GPUs or keeps nodes out."""
    if (start := catalog.launchers.started_by(texts)) is None:
        return None
    launcher, listed = catalog.launchers.named[start[0]], call.settings.get(VISIBLE)
    flags = {launcher.flag(text) for text in texts if text.startswith("-")}
    counts_gpus = launcher.processes_of != "slots" and not launcher.sets_visible and flags & set(launcher.processes)
    is_alone = flags & set(launcher.alone) and flags & set(launcher.nodes)
    return start[0] if is_alone or (counts_gpus and listed and listed.known) else None


class Settings(Mapping[str, Value[str]]):
    """The variables that the script sets for a command. Its commands share them, so none is copied."""

    def __init__(self, call: Circumstances, at: Cursor, document: ScriptDocument) -> None:
        self._settings, self._at, self._document = call.settings, at, document

    def __getitem__(self, name: str) -> Value[str]:
        text = self._settings[name]
        return self._at.unknown() if text is None else self._at.derived(self._document.shown(text))

    def __iter__(self) -> Iterator[str]:
        return iter(self._settings)

    def __len__(self) -> int:
        return len(self._settings)


def _words(command: Cursor, group: Group) -> Iterator[Value[str]]:
    head = command[group.name]
    values = [head.follow((group.first_index + index,)) for index in range(len(group.words))]
    if group.joined:
        yield Value(f"{group.name}={values[0].data}", "written", values.pop(0))
    else:
        yield Value(group.name, "written", head)
    yield from (Value(value.data, "written", value) for value in values)
