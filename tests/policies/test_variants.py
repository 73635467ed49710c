"""Files as people really save them give the result of the clean file, or an error that names the cause."""

import codecs
import json
from pathlib import Path

import pytest

import chipgate
from chipgate.policy.file import load_policy
from tests.support.checking import check_files, check_text

EXAMPLES = Path(__file__).parents[2] / "examples"
JOB, FLEET, TASK, BLUEPRINT, BATCH, PLAN, INSTANCE, XPK, GCLOUD = SAMPLES = (
    "kubernetes/bad/pretrain.yaml",
    "dstack/bad/fleet.dstack.yml",
    "skypilot/bad.yaml",
    "toolkit/bad.yaml",
    "batch/bad.json",
    "terraform/bad.json",
    "bare-metal/bad/create-instance.json",
    "xpk/bad/bad.sh",
    "gcloud/bad/bad.sh",
)
SAVED = {
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16, unmarked": lambda text: text.encode("utf-16-le"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no last line break": lambda text: text.rstrip().encode(),
}
NO_BREAK = "a no-break space (U+00A0) stands where only a plain space will do"


def text_of(sample):
    return (EXAMPLES / sample).read_text()


def findings(sample, content):
    """The file is found in a folder, where what is not recognised is passed over in silence."""
    return check_files({Path(sample).name: content}, ["."]).findings


def changed(sample, old, new):
    assert old in text_of(sample)
    return findings(sample, text_of(sample).replace(old, new))


def verdict(found):
    return [(finding.rule, finding.severity, finding.field, finding.message) for finding in found]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("sample", SAMPLES)
def test_how_a_file_is_saved_changes_no_finding_and_no_place(sample, saved):
    clean, found = findings(sample, text_of(sample)), findings(sample, SAVED[saved](text_of(sample)))
    assert clean
    assert verdict(found) == verdict(clean)
    assert [(one.line, one.column) for one in found] == [(one.line, one.column) for one in clean]


@pytest.mark.parametrize("saved", SAVED)
def test_a_policy_file_may_be_saved_in_those_ways_too(saved, tmp_path):
    (tmp_path / "policy.yaml").write_bytes(SAVED[saved]("---\nrules:\n  tpu-host-count: warning\n---\n"))
    report = chipgate.check_paths(EXAMPLES / JOB, policy=load_policy(tmp_path / "policy.yaml"))
    assert [(finding.rule, finding.severity) for finding in report.findings] == [("tpu-host-count", "warning")]


@pytest.mark.parametrize("sample", [JOB, FLEET, TASK, BLUEPRINT])
def test_empty_documents_change_nothing(sample):
    padded = f"---\n# note\n---\n{text_of(sample)}---\n...\n"
    assert verdict(findings(sample, padded)) == verdict(findings(sample, text_of(sample)))


@pytest.mark.parametrize(
    ("sample", "old", "new"),
    [
        (JOB, "tpu: 4", 'tpu: "4"'),
        (JOB, "tpu: 4", "tpu: 4000m"),
        (JOB, "parallelism: 1", "parallelism: 8\n  parallelism: 1"),
        (JOB, "parallelism: 1", "<<: {parallelism: 8}\n  parallelism: 1"),
        (JOB, "parallelism: 1", "parallelism: 8\n  <<: {parallelism: 1}"),  # as kubectl 1.34 reads it
        (FLEET, "g4-standard-24", "G4-Standard-24"),
        (TASK, "L4:4", "l4:4"),
        (TASK, "L4:4", '{L4: "4"}'),
        (TASK, "accelerators: L4:4", "accelerators: L4:4\n  <<: {accelerators: 'L4:8'}"),
        (BLUEPRINT, "count: 8", 'count: "8"'),
        (BLUEPRINT, "count: 8", "count: 010"),
        (BATCH, '"count": 1', '"count": "1"'),
        (XPK, "--spot", "--spot --description='a \N{EN DASH}b\xa0--c'"),
    ],
)
def test_another_spelling_that_the_tool_takes_gives_the_same_findings(sample, old, new):
    assert verdict(changed(sample, old, new)) == verdict(findings(sample, text_of(sample)))


@pytest.mark.parametrize(
    ("sample", "old", "new", "rule", "cause"),
    [
        (JOB, ": 4x8", ": 4X8", "tpu-topology-valid", "must be a lower-case x, not 'X'"),
        (JOB, ": 4x8", ": 4\xd78", "tpu-topology-valid", "must be a lower-case x, not '\xd7'"),
        (JOB, ": 4x8", ': "4x8 "', "tpu-topology-valid", "it holds white space"),
        (JOB, ": 4x8", ": \u201c4x8\u201d", "tpu-topology-valid", "it holds a smart quote (U+201C)"),
        (JOB, ": 4x8", ": 4x8\u200b", "tpu-topology-valid", "it holds a zero width space (U+200B)"),
        (JOB, ": 4x8", ": no", "input-type", "must be text, but is a boolean (false)"),
        (JOB, "parallelism: 1", 'parallelism: "1"', "input-type", "must be a whole number, but is the text '1'"),
        (JOB, "  ", "\t", "input-syntax", "a tab is used to indent"),
        (JOB, "  ", "\xa0 ", "input-syntax", NO_BREAK),
        (JOB, "  parallelism", "\xa0\xa0parallelism", "input-syntax", NO_BREAK),
        (JOB, "    google.com", "\xa0\xa0\xa0\xa0google.com", "input-syntax", NO_BREAK),
        (JOB, "kind: ", "kind:\xa0", "input-syntax", NO_BREAK),
        (JOB, "apiVersion", "```yaml\napiVersion", "input-syntax", "a Markdown code fence"),
        (BLUEPRINT, '"1.33."', "1.30", "gke-version-valid", "YAML reads 1.30 as the number 1.3"),
        (FLEET, "instance_types:", "resources:\n  gpu: 8:24\ninstance_types:", "input-type", "one base-60 count"),
        (BATCH, "  ", "\xa0 ", "input-syntax", NO_BREAK),
        (BATCH, '"n1-standard-4"', "\u201cn1-standard-4\u201d", "input-syntax", "a smart quote (U+201C) stands where"),
        (BATCH, '"count": 1,', '"count": 1, // one', "input-syntax", "JSON allows no comments"),
        (BATCH, '{\n  "taskGroups', '// job\n{\n  "taskGroups', "input-syntax", "JSON allows no comments"),
        (GCLOUD, "-b \\\n", "-b \\ \n", "input-syntax", "a space follows the backslash"),
        (GCLOUD, "--machine-type=g4", "\u2013machine-type=g4", "input-syntax", "an en dash (U+2013) stands for --"),
        (GCLOUD, " --accelerator=", "\xa0--accelerator=", "input-syntax", "(U+00A0) stands for a space"),
    ],
)
def test_what_the_tool_would_refuse_is_an_error_with_its_cause(sample, old, new, rule, cause):
    found = [one.message for one in changed(sample, old, new) if (one.rule, one.severity) == (rule, "error")]
    assert any(cause in message for message in found)


def test_odd_spaces_are_text_inside_a_value_or_a_quoted_key():
    notes = '  annotations:\n    a: |\n      \xa0b: c\n    "\xa0d": e\xa0f\n    g:\n      \xa0h\n  name:'
    assert verdict(changed(JOB, "  name:", notes)) == verdict(findings(JOB, text_of(JOB)))


@pytest.mark.parametrize("placeholder", ["[[ shape ]]", "[[.Values.shape | quote]]", "[[ a ]]x[[ b ]]"])
def test_double_brackets_are_a_placeholder(placeholder):
    report = check_text(text_of(JOB).replace(": 4x8", f": {placeholder}"))
    assert not report.findings
    assert "tpu-host-count" in {item.rule for item in report.unchecked}


@pytest.mark.parametrize("nested", [[[4]], [["a", "b"]]])
def test_a_real_list_in_a_list_is_no_placeholder(nested):
    (finding,) = changed(JOB, ": 4x8", ": " + json.dumps(nested).replace('"', ""))
    assert finding.message.endswith("must be text, but is a list")
