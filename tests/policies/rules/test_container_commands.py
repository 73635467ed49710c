import pytest

from chipgate.documents.node import NOWHERE, Value
from chipgate.rules._idle import is_idle, only_looks
from chipgate.rules._shell_words import branches, simple_commands
from chipgate.subjects.workload import Container


def written(text):
    return Value(text, "unknown" if text is None else "written", NOWHERE)


@pytest.mark.parametrize(
    ("script", "commands"),
    [
        ("a 1 && b; c | d\n(e) &", [["a", "1"], ["b"], ["c"], ["d"], ["e"]]),
        ("a \\\n 1 2>&1 3", [["a", "1", "3"]]),
        ("a 'x; y' \"z\"w # b\nc", [["a", "x; y", "zw"], ["c"]]),
        ("a $(b c) x#y", [["a", "$(b c)", "x#y"]]),
        ("a 'open", [["a", "open"]]),
        (None, []),
    ],
)
def test_simple_commands(script, commands):
    assert [[word.value for word in command] for command in simple_commands(written(script))] == commands


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("a\n  if b; then c; fi", True),
        ("case $x in", True),
        ("serve() { a; }", True),
        ("{{- if .Values.big }} a {{ end }}", True),
        ("a && b --notif x; diff c", False),
    ],
)
def test_branches(script, expected):
    assert branches(script) == expected


@pytest.mark.parametrize(
    ("command", "idle", "looks"),
    [
        ([], False, False),
        (["sleep", "infinity"], True, False),
        (["tail", "-f", "/dev/null"], True, False),
        (["/usr/bin/nvidia-smi", "-L"], True, True),
        (["/bin/sh", "-c", "watch -n 5 nvidia-smi"], True, True),
        (["bash", "-c", "while true; do nvidia-smi | grep MiB; sleep 5; done"], True, True),
        (["nvidia-smi", "python train.py"], False, False),
        (["sh", "-c", "nvidia-smi; ./train"], False, False),
        (["sh", "-c", "nvidia-smi", None], False, False),
        (["bash"], False, False),
        (["sh", "sleep 5"], True, False),
        (["nvidia-smi".ljust(2000)], True, True),
        (["nvidia-smi".ljust(2001)], False, False),
    ],
)
def test_idle_containers(command, idle, looks):
    container = Container(name="main", at=NOWHERE, command=tuple(map(written, command)))
    assert (is_idle(container), only_looks(container)) == (idle, looks)
