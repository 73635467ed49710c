from hypothesis import given, settings
from hypothesis import strategies as st

from chipgate.documents.yaml_data import load_yaml
from chipgate.documents.yaml_lines import load_by_lines
from tests.policies.documents.texts import written

MANIFEST = """\
---
# note
kind: Job  # note
spec:
  empty:
  containers:
  - name: 'main'
    args:
      - --flag=a#b
      - |
        echo "a: b"

          # kept
    command: ["sh", {c: [1]}]
    limits: {}
  -   image: repo/image:1
      chips: "4"
  hosts: 010
"""
VALUES = [
    *["", "", "", "", "a", "4", "no", "é", "a b", "a:b", "a: b", "a:", "a #b", "#b", "-a", "-", "- a", "--- a", "? a"],
    *["'a'", "'a''b'", "'a", '""', '"a\\n"', '"a" b', '"a": b', "[a]", "[a", "{}", "{a}", "{a: b}: c", "[&x a]", "a]"],
    *["|", "|", "|-", "|+", ">", "&x a", "*x", "!!str 4", "<<: {}", "\ta", "a\t", "a ", "\x85", "\xa0", "%a", "..."],
]
lines = st.tuples(
    st.sampled_from(["", "", " ", "  ", "  ", "    "]),
    st.sampled_from(["a: ", "b: ", "a:", "- ", "- ", "- a: ", "-  b: ", ""]),
    st.sampled_from(VALUES),
).map("".join)


def test_an_ordinary_manifest_takes_the_short_cut():
    assert load_by_lines(MANIFEST) == load_yaml(MANIFEST)
    assert load_by_lines(MANIFEST.replace("\n", "\r\n")) == load_yaml(MANIFEST)


def test_repeated_lines_share_no_collection():
    load_by_lines("a: [[1]]")["a"][0].clear()
    assert load_by_lines("a: [[1]]") == {"a": [[1]]}


@given(written())
def test_it_agrees_with_libyaml_on_valid_text(sample):
    assert repr(load_by_lines(sample.text)) in ("None", repr(load_yaml(sample.text)))


@given(st.lists(st.tuples(st.integers(0, 18), st.integers(0, 2), lines), min_size=1, max_size=2))
def test_it_agrees_with_libyaml_or_gives_up_on_damaged_text(changes):
    damaged = MANIFEST.split("\n")
    for number, removed, line in changes:
        damaged[number : number + removed] = [line]
    text = "\n".join(damaged)
    data = load_by_lines(text)
    assert data is None or repr(data) == repr(load_yaml(text))


FLOW_PIECES = [
    "a",
    "4",
    "1.30",
    "no",
    "null",
    "a b",
    '"4"',
    '""',
    ": ",
    ":",
    ", ",
    ", ",
    ",",
    " ",
    "-",
    " #",
    "~",
    "a: 1",
]


@settings(max_examples=500)
@given(
    st.sampled_from(["[]", "{}"]),
    st.lists(st.sampled_from(FLOW_PIECES), max_size=6),
    st.sampled_from(["", " # c", "#"]),
)
def test_it_agrees_with_libyaml_or_gives_up_on_flow_collections(brackets, pieces, after):
    text = f"key: {brackets[0]}{''.join(pieces)}{brackets[1]}{after}"
    data = load_by_lines(text)
    assert data is None or repr(data) == repr(load_yaml(text))
