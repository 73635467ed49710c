import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from inline_snapshot import snapshot

from tests.support.checking import check_files, check_objects, check_text, errors
from tests.support.manifests import GPU, GPU_ACCELERATOR, gpu_spec, job, pod, pod_spec, tpu_spec
from tests.support.variations import as_yaml, json_values, with_value

GOOD = as_yaml([job(gpu_spec(), 2)])
BROKEN = "kind: Pod\nspec:\n  limits: {nvidia.com/gpu: 1\n"
POD_SPEC = ("spec", "template", "spec")
# What the Kubernetes API declares each field to be.
FIELD_TYPES = {
    ("spec", "parallelism"): int,
    ("spec", "completionMode"): str,
    (*POD_SPEC, "hostNetwork"): bool,
    (*POD_SPEC, "nodeSelector"): dict,
    (*POD_SPEC, "nodeSelector", GPU_ACCELERATOR): str,
    (*POD_SPEC, "tolerations"): list,
    (*POD_SPEC, "containers", 0, "image"): str,
    (*POD_SPEC, "containers", 0, "args"): list,
}
SAMPLES = {int: 2, str: "some", bool: True, dict: {}, list: []}


def is_yaml(text):
    try:
        list(yaml.compose_all(text, yaml.CSafeLoader))
    except yaml.YAMLError:
        return False
    return True


@pytest.mark.proves("input-syntax")
@given(position=st.integers(0, len(GOOD)), inserted=st.sampled_from([" ", ":", ": ", "\t", '"', "[", "\n", "- ", "#"]))
def test_syntax_errors_are_those_of_libyaml(position, inserted):
    text = GOOD[:position] + inserted + GOOD[position:]
    assert ("input-syntax" in errors(check_text(text))) == (not is_yaml(text))


@pytest.mark.proves("input-type")
@given(route=st.sampled_from(list(FIELD_TYPES)), written=st.sampled_from(list(SAMPLES)))
def test_a_field_of_another_type_is_reported_at_that_field(route, written):
    report = check_objects(with_value(job(gpu_spec(), 2), route, SAMPLES[written]))
    reported = [finding.field for finding in report.findings if finding.rule == "input-type"]
    assert len(reported) == (written is not FIELD_TYPES[route])
    assert all(str(route[-1]) in field for field in reported)


@pytest.mark.proves("input-limit")
@given(depth=st.integers(1, 190) | st.integers(201, 5000), as_json=st.booleans())
def test_nesting_is_limited(depth, as_json):
    nested = "[" * depth + "]" * depth
    report = check_text(f'{{"x": {nested}}}', "a.json") if as_json else check_text(f"x: {nested}")
    assert errors(report) == ({"input-limit"} if depth > 200 else set())


@given(value=json_values)
def test_an_object_without_accelerators_is_never_faulted(value):
    assert check_objects(pod(pod_spec(tolerations=value, nodeSelector=value))).findings == []


def test_a_bare_number_in_a_selector_is_shown_with_its_quotes():
    text = as_yaml([pod(pod_spec({"cloud.google.com/gke-accelerator-count": 8}, {GPU: 8}))])
    (finding,) = [finding for finding in check_text(text).findings if finding.rule == "input-type"]
    assert finding.message == snapshot("cloud.google.com/gke-accelerator-count must be text, but is a number (8)")
    assert (finding.help, finding.line, finding.subject) == snapshot(('put it in quotes: "8"', 7, "Pod/train"))


def test_a_wrong_element_is_named_by_its_whole_route():
    (finding,) = check_objects(pod(gpu_spec(command=["sleep", 5]))).findings
    assert finding.message == snapshot("spec.containers[0].command[1] must be text, but is a number (5)")
    assert finding.help is None


def test_a_topology_past_the_limit_is_reported_once():
    (finding,) = check_objects(pod(tpu_spec(topology="x".join("2" * 5000)))).findings
    assert (finding.rule, finding.field) == ("input-limit", "spec.nodeSelector[cloud.google.com/gke-tpu-topology]")
    assert finding.message == snapshot("a topology has at most 8 dimensions of 9 digits each")


def test_a_broken_document_hides_no_other():
    report = check_text(BROKEN + "---\n" + as_yaml([pod(tpu_spec(topology="3x3"))]))
    assert [(finding.rule, finding.line) for finding in report.findings] == [
        ("input-syntax", 3),
        ("tpu-topology-divisible", 12),
    ]


def test_in_a_folder_only_broken_files_about_accelerators_count():
    files = {"a/job.yaml": BROKEN, "a/other.yaml": "a: {", "a/job.yaml.tpl": BROKEN, "a/README.md": BROKEN}
    report = check_files(files, ["a"])
    assert [finding.path for finding in report.findings] == ["a/job.yaml"]
    assert [(item.path, item.flag) for item in report.unchecked] == [("a/job.yaml.tpl", None)]
    assert errors(check_files(files, ["a/other.yaml"])) == {"input-syntax"}


def test_a_binary_file_is_refused_and_an_empty_one_is_passed_over():
    assert errors(check_files({"a.yaml": b"\x89PNG\r\n\x1a\n\x00\xff"})) == {"input-syntax"}
    report = check_files({"a.yaml": b""})
    assert (report.findings, report.passed_over) == ([], 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (BROKEN, snapshot((3, 29, "did not find expected ',' or '}' while parsing a flow mapping"))),
        ("a: 1\nx: " + "[" * 250 + "]" * 250, snapshot((2, 203, "collections are nested more than 200 levels deep"))),
    ],
    ids=["syntax", "limit"],
)
def test_the_place_and_the_cause_are_given(text, expected):
    (finding,) = check_text(text).findings
    assert (finding.line, finding.column, finding.message) == expected


def test_only_a_charts_template_is_helped_by_rendering():
    files = {"chart/Chart.yaml": "name: a", "chart/templates/job.yaml.tpl": BROKEN, "job.yaml.j2": BROKEN}
    assert [(item.path, item.reason, item.flag) for item in check_files(files, ["."]).unchecked] == snapshot(
        [
            ("job.yaml.j2", "a template: pipe the rendered text to `chipgate check -`", None),
            ("chart/templates/job.yaml.tpl", "a Helm template: pass --render", "--render"),
        ]
    )
    script = check_text("xpk cluster create --tpu-type='v6e-16\n", "run.sh")
    assert [item.flag for item in script.unchecked if item.rule == "input-syntax"] == [None]
