"""The model servers that a workload starts, and what each is told by its flags and variables."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from chipgate.catalog import Catalog
from chipgate.catalog.models import Model
from chipgate.catalog.servers import Release, ServerEntry, ServerTable, Setting
from chipgate.fields.cursor import ABSENT, Cursor, Value
from chipgate.fields.placeholders import has_placeholder
from chipgate.subjects.commands import (
    ENTRY_POINT,
    HANDED_ON,
    Command,
    Word,
    commands,
    readable,
    uncommented,
    variable_of,
    word_of,
)
from chipgate.subjects.program import Program
from chipgate.subjects.server import DeclaredServer
from chipgate.subjects.workload import Container, Workload
from chipgate.values.image import parse_image
from chipgate.values.patterns import regex
from chipgate.values.quantity import parse_count

MORE_FLAGS = "more flags come from a variable or a file"
_WRAPPED = "another program starts the server"
_MORE_VARIABLES = "variables from elsewhere may set more of its flags"
# A flag that would lift a check does not with one of these values.
_NEUTRAL = ("0", "0.0", "false", "none", "null", "auto", "generate", "main", "{}")
_MOST_SERVERS = 32  # of one container: for each, its whole script is searched
_FLAG = regex(r"--?(?=[^\d.])")
_INSTALLS = regex(r"\binstall\b[^\n;&|]{0,300}?(?:vllm|sglang|\s-[re]\b)")
_LENGTH = regex(r"(\d{1,12}(?:\.\d{1,6}(?=[km]))?)([kKmM]?)", re.ASCII)
_REVISED = regex(r"(hf://[^:]+):(.+)")
_MULTIPLES = {"": 1, "k": 1000, "K": 1024, "m": 1000**2, "M": 1024**2}


class Server(Struct, frozen=True, kw_only=True):
    entry: ServerEntry
    container: Container
    at: Cursor
    settings: Mapping[Setting, Word]
    model: Model | None  # None where the catalog lacks it, or its name is not known
    stock: bool  # the image is its makers' own, and the command installs no other release
    release: Release | None
    doubt: str | None  # why this may not be the command that runs
    open_ended: bool  # it may get flags that cannot be seen
    sized_to_fit: bool = False
    gpu: Value[str] = ABSENT  # the only model of GPU on which it is placed
    cluster_gpus: Value[int] = ABSENT  # the most that its controller can place it on
    command: Command | None = None  # the one that starts it
    arguments: Sequence[Word] | None = None  # None where another program may split them in its own way
    start_doubt: str | None = None  # the part of `doubt` that further flags have no part in

    @property
    def title(self) -> str:
        return self.entry.title

    def has(self, setting: Setting) -> bool:
        """Whether it is set to something that has an effect, or may be."""
        word = self.settings.get(setting)
        return word is not None and not (word.known and word.text.lower() in _NEUTRAL)

    def text(self, setting: Setting) -> Value[str]:
        word = self.settings.get(setting)
        return Value(None, "absent", self.at) if word is None else word.value

    def count(self, setting: Setting) -> Value[int]:
        return self.text(setting).map(parse_count)

    def size(self, setting: Setting) -> int | None:
        """A parallel size: 1 where it is left out, and None where it is not known."""
        return self.count(setting).value or None if setting in self.settings else 1

    @property
    def length(self) -> Value[int]:
        """Unknown also for `auto` and -1, with which the server fits it to memory."""
        return self.text("length").map(_length)

    @property
    def fraction(self) -> Value[float]:
        return self.text("fraction").map(_fraction)

    @property
    def model_doubt(self) -> str | None:
        """Why the catalog's figures may not be those of what it loads."""
        doubt = self.doubt or ("a patch or a template may change its flags" if self.open_ended else None)
        return doubt or ("a flag may change the model" if self.has("changes_model") else None)


def servers(subject: Workload | Program, catalog: Catalog) -> list[Server]:
    doubt = subject.doubt if isinstance(subject, Program) else None
    # Whatever makes a pod of a fragment may add to its command.
    in_part = isinstance(subject, Workload) and subject.fragment
    table = catalog.servers
    found: list[Server] = []
    for container in subject.containers:
        if container.servers:
            entries = ((table.named.get(each.server), each) for each in container.servers)
            found += [_declared(entry, each, container, catalog) for entry, each in entries if entry]
        elif not in_part and _may_serve(container, table):
            found += _started(container, catalog, doubt)
    return found


def _may_serve(container: Container, table: ServerTable) -> bool:
    in_image = any(map((container.image.value or "").__contains__, table.words))
    signs = table.words if container.entrypoint_written else table.signs
    return (in_image or container.mentions(*signs)) and readable(container)


def _started(container: Container, catalog: Catalog, doubt: str | None) -> Iterator[Server]:
    table = catalog.servers
    for entry, arguments, command, why in islice(_launches(container, table), _MOST_SERVERS):
        settings, open_ended = _flags(entry, arguments)
        variables = _variables(entry, container, command)
        at = command.words[0].at if command else container.image.at
        server = _server(entry, container, catalog, at, variables | settings, doubt or why, open_ended=open_ended)
        direct = why not in (_WRAPPED, ENTRY_POINT)
        yield replace(server, command=command, arguments=arguments if direct else None)


def _launches(
    container: Container, table: ServerTable
) -> Iterator[tuple[ServerEntry, Sequence[Word], Command | None, str | None]]:
    """Each server with its arguments, the command that they are in, and the doubt that it runs."""
    doubt = None
    if not container.entrypoint_written:
        entry, doubt = table.of_image(container.image.value or ""), ENTRY_POINT
        if entry or (container.command and (container.command[0].value or "").startswith("--")):
            doubt = None if entry else doubt
            command = next(iter(commands(container, arguments=True)), None)
            entry = entry or _named_like(container, table) or _flagged_like(command, table)
            if entry and (command or "model" in entry.variables):
                yield entry, command.words if command else (), command, doubt
            return
    for command in commands(container, *table.words):
        if start := table.started_by([word.text for word in command.words]):
            why = doubt or (_WRAPPED if start.index or command.doubt == HANDED_ON else command.doubt)
            yield start.entry, command.words[start.arguments :], command, why


def _named_like(container: Container, table: ServerTable) -> ServerEntry | None:
    image = parse_image(container.image.value or "")
    return next((entry for name, entry in table.named.items() if image and name in image.name), None)


def _flagged_like(command: Command | None, table: ServerTable) -> ServerEntry | None:
    flags = (word.text.partition("=")[0] for word in command.words) if command else ()
    return next(filter(None, map(table.by_flag.get, flags)), None)


def _declared(entry: ServerEntry, declared: DeclaredServer, container: Container, catalog: Catalog) -> Server:
    settings = _variables(entry, container, None)
    settings |= _variables(entry, replace(container, env=declared.env), None)
    for flag, value in declared.flags.items():
        if not value.absent and (setting := entry.setting_of(flag)):
            settings[setting] = word_of(value)
    if not declared.model.absent:
        settings["model"] = word_of(declared.model)
    line = Container(name="", at=declared.at, command=declared.arguments, env=container.env)
    more, open_ended = _flags(entry, [word for each in commands(line, arguments=True) for word in each.words])
    server = _server(entry, container, catalog, declared.at, settings | more, declared.doubt, open_ended=open_ended)
    return replace(server, sized_to_fit=declared.sized_to_fit, gpu=declared.gpu, cluster_gpus=declared.cluster_gpus)


def _server(
    entry: ServerEntry,
    container: Container,
    catalog: Catalog,
    at: Cursor,
    settings: Mapping[Setting, Word],
    doubt: str | None,
    *,
    open_ended: bool,
) -> Server:
    settings = _downloaded(settings, container)
    name = settings.get("model")
    image = parse_image(container.image.value or "")
    stock = image is not None and image.repository in entry.stock_images
    stock = stock and not any(_INSTALLS.search(uncommented(word.value or "")) for word in container.command)
    open_ended = open_ended or "config" in settings
    by_variables = container.hides_variables and "model" in entry.variables
    return Server(
        entry=entry,
        container=container,
        at=at,
        settings=settings,
        model=catalog.models.find(name.text) if name and name.known else None,
        stock=stock,
        release=entry.release_of(image) if stock and image else None,
        doubt=doubt or (MORE_FLAGS if open_ended else _MORE_VARIABLES if by_variables else None),
        start_doubt=doubt,
        open_ended=open_ended or container.in_part,
    )


def _downloaded(settings: Mapping[Setting, Word], container: Container) -> Mapping[Setting, Word]:
    """With the model's address in place of the folder to which it is downloaded."""
    folder = settings.get("model")
    source = container.downloads.get(folder.text.rstrip("/")) if folder else None
    if source is None:
        return settings
    if revised := _REVISED.fullmatch(source.value or ""):
        revision, name = source.map(lambda _: revised[2]), source.map(lambda _: revised[1])
        return {"changes_model": word_of(revision), **settings, "model": word_of(name)}
    return {**settings, "model": word_of(source)}


def _flags(entry: ServerEntry, arguments: Sequence[Word]) -> tuple[dict[Setting, Word], bool]:
    """Each setting's last value, and whether a variable stands where it could hold more flags."""
    settings: dict[Setting, Word] = {}
    setting: Setting | None = "model"
    awaiting, valued, open_ended = True, True, False
    for word in arguments:
        if _FLAG.match(word.text):
            flag, equals, value = word.text.lstrip("-").partition("=")
            open_ended = open_ended or has_placeholder(flag) or " " in flag
            setting = entry.setting_of(flag)
            awaiting = not (equals or flag.replace("_", "-").startswith(entry.switches))
            valued = setting is not None or entry.takes_value(flag)
            if setting:
                settings[setting] = Word(value, word.known, word.at, word.set_at)
            continue
        if word.text in ("$@", "$*", "${@}") or not ((awaiting and valued) or word.known):
            open_ended = True
        if setting and awaiting:
            settings[setting] = word
        elif not awaiting:
            settings.setdefault("model", word)
        awaiting = False
    return settings, open_ended


def _variables(entry: ServerEntry, container: Container, command: Command | None) -> dict[Setting, Word]:
    names = ((setting, name) for setting, names in entry.variables.items() for name in names)
    found = ((setting, variable_of(container, command, name)) for setting, name in names)
    return {setting: word for setting, word in found if word and word.text}


def _length(text: str) -> int | None:
    match = _LENGTH.fullmatch(text)
    return int(float(match[1]) * _MULTIPLES[match[2]]) or None if match else None


def _fraction(text: str) -> float | None:
    try:
        return number if 0 < (number := float(text)) <= 1 else None
    except ValueError:
        return None
