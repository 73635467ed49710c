"""Programs that only run another one: `sudo xpk`, `uv run xpk`, `python3 -m xpk`, `bash -c "xpk"`."""

from __future__ import annotations

import re
from itertools import islice

from chipgate.documents.shell.text import Text, joined

# Each wrapper's options that take the next word as their value.
_WRAPPERS = {
    "builtin": "",
    "command": "",
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "nice": "-n",
    "nohup": "",
    "pipx": "--spec --python",
    "poetry": "-C --directory",
    "python": "-W -X",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g -D --user --group",
    "time": "-f -o",
    "timeout": "-k -s --kill-after --signal",
    "uv": "-p --python --with --project --directory --extra --group --from --env-file",
    "uvx": "-p --python --with --from",
}
_SHELLS = ("bash", "sh", "zsh", "dash")
_PYTHON = re.compile(r"python[\d.]*")
# An option, a variable for the environment, a time limit, or a runner's own subcommand.
_WRAPPER_WORD = re.compile(r"-|\w+=|[\d.]+[smhd]?$|(?:run|tool)$")
_SCRIPT_OPTION = re.compile(r"-[a-z]{0,8}c[a-z]{0,8}")


def unwrapped(words: list[Text]) -> list[Text]:
    """The words from the program that does the work onward."""
    index = 0
    while index < len(words) and (valued := _WRAPPERS.get(_program(words[index]))) is not None:
        index += 1
        while index < len(words) and _WRAPPER_WORD.match(words[index].value):
            index += 2 if words[index].value in valued.split() else 1
    return words[index:]


def nested_script(words: list[Text]) -> Text | None:
    """The text that `eval` or `bash -c` is given to run."""
    if words[0].value == "eval":
        blank = Text(" ", words[0].offsets[:1])
        return joined(piece for word in words[1:] for piece in (word, blank))
    if _program(words[0]) in _SHELLS:
        for option, script in zip(islice(words, 1, None), islice(words, 2, None), strict=False):
            if _SCRIPT_OPTION.fullmatch(option.value):
                return script
    return None


def _program(word: Text) -> str:
    name = word.value.rpartition("/")[2]
    return "python" if _PYTHON.fullmatch(name) else name
