import pytest
from hypothesis import given

from tests.policies.documents.texts import only, parsed, routes, written

TEXT = """\
first: document
---
# note
base: &base
  chips: 0x4
  version: &v 1.30
job:
  <<: *base
  twice: 1
  twice: "2"
  alias: *v
  empty:
  script: |
    run
  list:
  - {a: b}
  - name: x
"""


@pytest.mark.parametrize(
    ("route", "line", "marked", "spelling"),
    [
        ((), 4, "base: &base", None),
        (("absent",), 4, "base: &base", None),
        (("job",), 7, "job", None),
        (("job", "absent", "below"), 7, "job", None),
        (("job", "chips"), 5, "0x4", "0x4"),
        (("job", "chips", "below"), 5, "chips", None),
        (("job", "twice"), 10, '"2"', '"2"'),
        (("job", "alias"), 6, "&v 1.30", "1.30"),
        (("job", "empty"), 12, "empty", ""),
        (("job", "script"), 13, "|", "|\n    run\n"),
        (("job", "list", 0), 16, "{a: b}", None),
        (("job", "list", 1, "absent"), 17, "name: x", None),
        (("job", "list", 2), 15, "list", None),
    ],
)
def test_places(route, line, marked, spelling):
    document = parsed(TEXT).documents[1]
    span = document.locate(route)
    assert (span.line, span.end_line) == (line, line)
    assert document.source.line(line)[span.column - 1 : span.end_column - 1] == marked
    assert document.spelling(route) == spelling


@pytest.mark.parametrize(("text", "column"), [("a:\n  key: 1", 3), ('{"a":\n\t{"key": 1}}', 3)])
def test_a_scalar_has_a_key_too(text, column):
    span = only(text).locate_key(("a", "key"))
    assert (span.line, span.column) == (2, column)


@given(written(with_json=True))
def test_every_scalar_is_found_where_it_is_written(sample):
    document = only(sample.text)
    for route, value in routes(sample.data):
        if not isinstance(value, (dict, list)):
            span, spelling = document.locate(route), document.spelling(route)
            assert document.source.line(span.line)[span.column - 1 : span.end_column - 1] == spelling.splitlines()[0]
            assert only(f"[{spelling}]" if document.is_json else f"- {spelling}").data == [value]
