"""OpenTofu's console is the oracle: whatever the evaluator claims to know, the console must print."""

import json
from base64 import b64decode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chipgate.documents.hcl.document import HclDocument
from chipgate.fields.source import Source
from chipgate.readers.terraform.evaluator import Budget
from chipgate.readers.terraform.functions import FUNCTIONS
from chipgate.readers.terraform.instances import constant
from chipgate.readers.terraform.values import UnknownError, plain
from tests.support.programs import run

UNKNOWN = object()
EXPRESSIONS = r"""
[1 + 2 * 3 - 4 / 8, 10 - 3 - 2, -7 % 4, 1e3, 2.5e1, "2" * 4, 0.1 * 30, --2, 2 * [3][0] + {a = 1}.a]
[true ? 1 : false ? 2 : 3, false ? 1 : true ? 2 : 3, true ? false ? 1 : 2 : 3, !true || 1 < 2 && 2 <= 2]
[1 == 1.0, "a" != "b", null == null, "a" == null, [1] == [], 1 == true, "true" ? 1 : 2]
[" a ${1 + 1} b ", "${true}", "x${true}", "$${a} %%{b}", "\"\\\n\t\u00e9 é", "a # b", "${1} // c", " ", "${1} ${2}"]
["a ${~ "b" ~} c", "%{ if false } a %{ else } b %{ endif }", "%{ for k, v in {b = 1, a = 2} ~} ${k}=${v},%{ endfor }"]
[[for v in [1, 2, 3] : v * 2 if v != 2], [for k, v in {b = 1, a = 2} : k], [for i, v in ["a", "b"] : i]]
[{for v in ["a", "b", "a"] : v => 1...}, {for k, v in toset(["b", "a"]) : k => v}, {("a") = 1, "b" : 2, 3 = 4}]
[[{a = [1, 2]}, {a = [3]}][*].a[0], [{a = [1, 2]}, {a = [3]}].*.a[0], {a = 1}[*].a, null[*], [[5]].0[0], [7]["0"]]
[try({}.a, [][0], tonumber("x"), 4), try(null, 1), can({}.a), can(1), try(lookup({}, "a"), 2), try(coalesce(""), 3)]
[abs(-2), ceil(1.2), floor(-1.2), max(1, 3), min([4, 2]...), pow(2, 3), sum([1, 2])]
[range(3), range(1, 8, 3), range(4, 1), range(-2), range(4, 0, -2), range(2, 2)]
[alltrue([]), alltrue([true, false]), anytrue([true, false]), contains(["a"], "a"), contains([1], 2)]
[coalesce(null, "", "a"), coalescelist([], [1]), compact(["a", "", null]), concat([1], [], [2]), distinct([2, 1, 2])]
[element([1, 2], 3), flatten([1, [2, [3]], []]), index(["a", "b"], "b"), one([]), one([1]), reverse([1, 2])]
[slice([1, 2, 3], 1, 2), sort(["b", "a", "B"]), length("abc"), length({a = 1}), keys({b = 1, a = 2}), values({b = 1, a = 2})]
[lookup({a = 1}, "a", 2), lookup({a = 1}, "b", 2), merge({a = 1, b = 1}, null, {b = 2}), zipmap(["a"], [1])]
[setproduct(["a", "b"], [1, 2]), setunion(["b"], ["a"]), setintersection([1, 2], [2]), setsubtract([1, 2], [2])]
[format("%s-%02d%%%v", "a", 3, true), join("x", [2, 2]), split("x", "2x4"), split(",", ""), replace("a-b", "-", "_")]
[lower("Ab"), upper("Ab"), substr("abcd", 1, 2), substr("abcd", -2, -1), trimspace(" a "), base64encode("é")]
[startswith("ab", "a"), endswith("ab", "a"), strcontains("ab", "b"), trimprefix("ab", "a"), trimsuffix("ab", "b")]
[tobool("true"), tonumber("04"), tostring(4), tostring(null), tolist(toset([10, 9])), tomap({a = 1})]
jsonencode({b = [1, null], a = "<é>"})
""".strip().splitlines()
HEREDOCS = ["<<E\n a ${1}\\n\n  b\nE\n", "<<-E\n    a\n      ${1} b\n    ${2}\n    E\n", "<<E\nE\n"]


def ours(expression):
    document = HclDocument(Source("a.tf", f"a = {expression}"))
    assert not document.faults
    try:
        return plain(constant(document.body.attributes["a"], Budget()))
    except UnknownError:
        return UNKNOWN


def consoles(expressions, folder):
    """What fails is "failed"."""
    listed = "".join(f'try({expression}, "failed"),\n' for expression in expressions)
    (folder / "main.tf").write_text(f"locals {{\n  all = [{listed}]\n}}\n", encoding="utf-8")
    printed = run("tofu", f"-chdir={folder}", "console", input="base64encode(jsonencode(local.all))").stdout
    return json.loads(b64decode(json.loads(printed)))


def test_each_construct_and_function_gives_what_the_console_gives(tmp_path):
    expressions = [*EXPRESSIONS, *HEREDOCS]
    assert [name for name in FUNCTIONS if f"{name}(" not in "".join(expressions)] == []
    for expression, expected in zip(expressions, consoles(expressions, tmp_path), strict=True):
        assert ours(expression) == expected, expression


def formed(*patterns):
    return st.one_of(*(st.builds(pattern.format, *parts) for pattern, *parts in patterns))


numbers = st.deferred(
    lambda: (
        st.integers(-3, 9).map(str)
        | formed(
            ("{} {} {}", numbers, st.sampled_from("+-*"), numbers),
            ("({} ? {} : {})", truths, numbers, numbers),
            ("length({})", lists),
            ("{}[{}]", lists, numbers),
            ("try({}, {})", numbers, numbers),
        )
    )
)
truths = st.deferred(
    lambda: (
        st.sampled_from(["true", "false"])
        | formed(
            ("{} {} {}", numbers, st.sampled_from(["<", ">=", "==", "!="]), numbers),
            ("{} {} {}", truths, st.sampled_from(["&&", "||"]), truths),
            ("!contains({}, {})", lists, numbers),
        )
    )
)
lists = st.deferred(
    lambda: formed(
        ("[{}, {}]", numbers, numbers),
        ("concat({}, {})", lists, lists),
        ("[for n in {} : n + {} if {}]", lists, numbers, truths),
    )
)


@settings(max_examples=15, deadline=None)
@given(st.lists(numbers | truths | lists | formed(('"${{{}}}x${{{}}}"', numbers, truths)), min_size=8, max_size=20))
def test_what_is_known_is_what_the_console_gives(tmp_path_factory, expressions):
    for expression, expected in zip(expressions, consoles(expressions, tmp_path_factory.mktemp("tofu")), strict=True):
        found = ours(expression)
        # With a failure in a branch that is not taken, or beside what decides `&&`, versions differ.
        assert found is UNKNOWN or found == expected or "failed" in str(expected), expression


@pytest.mark.parametrize(
    "expression",
    [
        "try(data.a.b.c, 1)",
        'try(file("a"), 1)',
        "can(a.b)",
        "a.b ? 1 : 2",
        "(a.b ? {x = 1} : {x = 2}).x",
        "[for m in [{x = 1}] : length(a.b ? merge(m, {y = 2}) : m)]",
        "try(a.b ? [][0] : 1, 2)",
        "coalesce(a.b, 1)",
        "length(merge({}, a.b))",
        "contains([a.b], 1)",
        "sensitive(1)",
        '"<PROJECT_ID>" == "a"',
        "<PROJECT_ID>",
        "range(5000)",
        "1 / 0",
    ],
)
def test_what_cannot_be_known_is_not_guessed(expression):
    assert ours(expression) is UNKNOWN
