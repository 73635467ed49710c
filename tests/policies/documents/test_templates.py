import pytest

from chipgate.fields.placeholders import has_placeholder, is_stand_in
from tests.policies.documents.texts import only, parsed


def seen(data):
    """The data with ? for each placeholder."""
    if isinstance(data, dict):
        return {seen(key): seen(value) for key, value in data.items()}
    if isinstance(data, list):
        return [seen(value) for value in data]
    return "?" if isinstance(data, str) and has_placeholder(data) else data


@pytest.mark.parametrize(
    "value",
    [
        "{{X}}",
        "{{ 4 }}",
        '{{ .Values.chips | default "a: b" }}',
        '"{{ index .Values "chips" }}"',
        "{{ .a }}x{{ .b }}",
        "{{ dict\n1 }}",
        "${CHIPS: 4}",
        "$(a ? b : c)",
        "<chips: 4 or 8>",
        "@CHIPS@",
        "%CHIPS%",
    ],
)
def test_a_masked_value_is_unknown_and_the_rest_is_read(value):
    document = only(f"chips: {value}\nhosts: 2 {{{{/* note */}}}}\n")
    assert seen(document.data) == {"chips": "?", "hosts": 2}
    assert not document.partial
    assert document.spelling(("chips",)) == value
    assert document.locate(("hosts",)).line == 2 + value.count("\n")


def test_json_with_a_bare_variable():
    assert seen(only('{\n\t"count": ${N},\n\t"zone": "a"\n}', "job.json").data) == {"count": "?", "zone": "a"}


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("a:\n  {{- toYaml .Values.a | nindent 2 }}\nb: 1", {"a": None, "b": 1}),
        ("a: {{- include 'x' . | nindent 2 }}\n  c: 2\nb: 1", {"a": {"c": 2}, "b": 1}),
        ("a: {{ if .x }}4{{ else }}8{{ end }}\nb: 1", {"a": "?", "b": 1}),
        ("a: #@ data.values.a\nb: 1", {"a": None, "b": 1}),
        ("a:\n{{ if .x }}\n  {}\n{{ else }}\n  c: 1\n{{ end }}\nb: 1", {"a": None, "b": 1}),
        ("a:\n  %{for s in c}- ${s}%{endfor}\nb: 1", {"a": "?", "b": 1}),
        ("a:\n%{for s in c}- ${s}%{endfor}\nb: 1", {"a": None, "b": 1}),
        ("a: 1\n${MORE}\nb: 1", {"a": 1, "b": 1}),
        ("{{- if .on }}\na: 1\n{{- end }}\n", {"a": 1}),
        ("{{- if .on }}\n---\na: 1\n{{- end }}\n", {"a": 1}),
        ("{{ if .x }}\na: 1\n{{ else }}\na: 2\nc: {d: 3}\n{{ end }}\nb: 1", {"a": "?", "c": "?", "b": 1}),
        ("{{ if .on }}\nb: 1\n{{ with .x }} # note\na: 1\n{{ end }}\n{{ end }}", {"b": 1, "a": "?"}),
        ("a:\n- 1\n{% for x in y %}\n- k: 2\n{% endfor %}\n- 3", {"a": [1, "?", 3]}),
        ("a:\r\n%{ if x ~}\r\n  c: 1\r\n%{ endif ~}\r\n  d: 2\r\n", {"a": {"c": "?", "d": 2}}),
        ("a: |\n      {{- if .x }}\n  run\n{{- end }}\nb: 1", {"a": "?", "b": 1}),
        ("{{/*\nnote: 1\n*/}}\n{{- $x := 1 }}\nb: 1", {"b": 1}),
    ],
)
def test_control_flow_leaves_only_what_is_certain(text, data):
    document = only(text)
    assert seen(document.data) == data
    assert document.partial


def test_a_program_that_does_not_parse_is_counted_and_is_no_fault():
    result = parsed("{{ .Values.x }}\n- a\nb: 1\n---\nc: 1")
    assert ([document.data for document in result.documents], result.faults) == ([{"c": 1}], [])
    assert result.unread_templates == 1


def test_a_broken_file_with_variables_in_a_script_is_a_fault():
    result = parsed("a: 1\n  b: 2\nrun: |\n  echo ${HOME} $(date) {{.Id}}\n")
    assert [(fault.kind, fault.span.line) for fault in result.faults] == [("syntax", 2)]


@pytest.mark.parametrize("text", ["${A}", "$A", "x-$(A)", "{{ a }}", "{% a %}", "%{ a }", "<a>", "__A__", "((a))"])
def test_placeholders(text):
    assert has_placeholder(text)
    assert is_stand_in(text)


@pytest.mark.parametrize(
    "text", ["NODE_COUNT", "V5_POOL", "{chips}", "2x{n}", "[ZONE]", "...", "??", "pods_placeholder"]
)
def test_stand_ins(text):
    assert is_stand_in(text)
    assert not has_placeholder(text)


@pytest.mark.parametrize(
    "text", ["", "4x4", "A100", "nvidia-l4", "5$", "a < b", "50%", "image@sha256:0", "a_b", "gpu-placeholder"]
)
def test_real_values(text):
    assert not is_stand_in(text)


CHAT = "{% for m in messages %}{{ m }}{% endfor %}"


@pytest.mark.parametrize(
    "rest",
    [
        f'args: ["--chat-template", "{CHAT}"]',
        f"args:\n- 'it''s # {CHAT}'",
        f'chat: "first\n  {CHAT}"',
        f"chat: |-\n  first\n\n  {CHAT}\n",
        "args:\r\n- >\r\n  {{ range .Messages }}{{ .Content }}{{ end }}\r\n",
        f"# {CHAT}",
        "# was {{ .Values.image }}",
    ],
)
def test_control_flow_in_a_value_or_comment_hides_no_syntax_error(rest):
    result = parsed(f"a: 1\n  b: 2\n{rest}\n")
    assert ([(fault.kind, fault.span.line) for fault in result.faults], result.unread_templates) == ([("syntax", 2)], 0)


@pytest.mark.parametrize("rest", ['c: "{{ .Values.c }}"', "c: |\n  it's\n{% if x %}\nd: 'e'\n{% endif %}"])
def test_helm_values_and_control_flow_outside_values_make_a_template(rest):
    result = parsed(f"a: 1\n  b: 2\n{rest}\n")
    assert (result.faults, result.unread_templates) == ([], 1)


@pytest.mark.parametrize(
    ("comment", "is_ytt"),
    [
        ("#@ owner: the vision team", False),
        ("#@ if in doubt, ask", False),
        ('#@ load("@ytt:data", "data")', False),
        ("b: 2 #@ alice", False),
        ("b: #@ data.values.b", True),
        ("b:\n- #@ template.replace(more)", True),
        ("#@ if/end data.values.on:", True),
        ("#@overlay/match by=overlay.all", True),
    ],
)
def test_only_a_ytt_directive_that_shapes_the_document_makes_it_partial(comment, is_ytt):
    assert only(f"{comment}\na: 1\n").partial == is_ytt


@pytest.mark.parametrize("image", ["{registry}/a:1", "{your registry}/a:1", "{0}/a", "[PROJECT]/a:1", "{a}:{b}"])
def test_a_placeholder_in_brackets_may_start_a_value(image):
    assert seen(only(f"image: {image}\nb: 1\n").data) == {"image": "?", "b": 1}
