"""Model servers: how each is started, what its flags mean, and what it refuses."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from chipgate.catalog.entries import Name, Positive, decoded
from chipgate.values.image import Image, parse_image
from chipgate.values.patterns import regex
from chipgate.values.release import is_up_to, parse_release

# What a flag or a variable can set. data/servers.yaml explains each.
Setting = Literal[
    "model",
    "tensor",
    "pipeline",
    "data",
    "local",
    "prefill_context",
    "decode_context",
    "sharded",
    "nodes",
    "uneven_nodes",
    "rank",
    "leader",
    "executor",
    "data_executor",
    "ray",
    "ranks_elsewhere",
    "within_tensor",
    "fraction",
    "length",
    "longer",
    "input_length",
    "total_length",
    "dtype",
    "cache_dtype",
    "cache_size",
    "quantization",
    "load_format",
    "offload",
    "changes_model",
    "config",
]
Version = Annotated[str, Meta(pattern=r"^\d{1,4}(\.\d{1,4}){0,2}$")]

_SHORTEST_ABBREVIATION = 4
_TAG = regex(r"v?(\d{1,4}\.\d{1,4}(?:\.\d{1,4})?)(?![\d])", re.ASCII)


class Release(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    up_to: Version | None = None
    fraction: Annotated[float, Meta(gt=0, le=1)] = 1
    keeps_bfloat16: bool = False
    refuses_float16: bool = False
    capabilities: dict[str, Version] = {}


class ServerEntry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str = ""  # filled in from its key
    title: str
    words: tuple[Name, ...]
    commands: tuple[Name, ...] = ()
    images: tuple[Name, ...] = ()
    stock_images: tuple[Name, ...] = ()
    flags: dict[Setting, Annotated[tuple[Name, ...], Meta(min_length=1)]] = {}
    variables: dict[Setting, tuple[Name, ...]] = {}
    switches: tuple[Name, ...] = ()
    valued: tuple[Name, ...] = ()
    lists: tuple[Name, ...] = ()
    bits: dict[str, Positive] = {}
    kv_heads: Literal["copied", "split"] | None = None
    uses_ray: bool = False
    takes_all_devices: bool = False
    spreads_experts: bool = False
    holds_one_sequence: bool = False
    stretches: bool = False
    refuses_bfloat16: bool = False
    refuses_fraction: bool = False
    even_nodes: bool = False
    releases: Annotated[tuple[Release, ...], Meta(min_length=1)] = (Release(),)
    source: str = ""
    checked: date | None = None

    def setting_of(self, flag: str) -> Setting | None:
        """`flag` has no dashes in front. As argparse allows, it may be cut short where that leaves one meaning."""
        flag = flag.replace("_", "-").partition(".")[0]
        longer: dict[str, Setting] = {}
        for setting, spellings in self.flags.items():
            for spelling in spellings:
                if flag == spelling or (spelling.endswith("*") and flag.startswith(spelling[:-1])):
                    return setting
                if len(flag) >= _SHORTEST_ABBREVIATION and spelling.startswith(flag):
                    longer[spelling] = setting
        shortest = min(longer, key=len, default="")
        alone = all(each.startswith(shortest) or meant == longer[shortest] for each, meant in longer.items())
        return longer.get(shortest) if alone else None

    def takes_value(self, flag: str) -> bool:
        """False also where that is not known."""
        return any(fnmatchcase(flag.replace("_", "-"), pattern) for pattern in self.valued)

    def takes_one_value(self, flag: str) -> bool:
        """False also where that is not known."""
        return flag not in self.lists and (self.setting_of(flag) is not None or self.takes_value(flag))

    def flag(self, setting: Setting) -> str:
        """How advice spells it."""
        return f"--{self.flags.get(setting, (setting,))[0]}"

    def starts_in(self, image: Image) -> bool:
        """Whether the image's entry point is this server."""
        return any(fnmatchcase(image.name, pattern) for pattern in self.images)

    def release_of(self, image: Image) -> Release | None:
        """None unless the image is the makers' own and its tag tells."""
        if image.repository not in self.stock_images:
            return None
        if match := _TAG.match(image.tag):
            for release in self.releases:
                if is_up_to(parse_release(match[1]), release.up_to):
                    return release
        return self.releases[-1] if image.tag in ("", "latest", "nightly") and not image.digest else None


class Start(Struct, frozen=True):
    """Where in a command a server is named."""

    entry: ServerEntry
    index: int
    arguments: int  # the index of its first argument


class ServerTable:
    def __init__(self, data: Any) -> None:
        self.named: Mapping[str, ServerEntry] = {
            name: replace(entry, name=name) for name, entry in decoded(data, ServerEntry).items()
        }
        entries = self.named.values()
        self.words = tuple(dict.fromkeys(word for entry in entries for word in entry.words))
        # Tells the server of an unknown image. Reversed, so that the first of two with the same flag wins.
        self.by_flag = {entry.flag("tensor"): entry for entry in reversed(list(entries)) if "tensor" in entry.flags}
        self.signs = (*self.words, *self.by_flag)
        self._commands = {command: entry for entry in entries for command in entry.commands}

    def started_by(self, words: Sequence[str]) -> Start | None:
        if words[0] in ("echo", "printf", "pkill", "pgrep", "grep", "which", "pip", "pip3"):
            return None
        runs_image = "run" in words[1:3] and words[0].rpartition("/")[2] in ("docker", "podman", "nerdctl")
        start = None
        for index, word in enumerate(words):
            program = word.rpartition("/")[2]
            if entry := self._commands.get(program):
                return Start(entry, index, index + 1)
            if entry := self._commands.get(" ".join((program, *words[index + 1 : index + 2]))):
                return Start(entry, index, index + 2)
            if runs_image and start is None and "/" in word and (entry := self.of_image(word)):
                start = Start(entry, index, index + 1)
        return start

    def of_image(self, reference: str) -> ServerEntry | None:
        image = parse_image(reference)
        return next((entry for entry in self.named.values() if entry.starts_in(image)), None) if image else None
