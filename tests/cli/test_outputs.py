import json
import re
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest

from chipgate_cli import terminal
from tests.support.samples import BAD_JOB, GOOD_JOB, WARNED_JOB

SARIF_SCHEMA = json.loads((Path(__file__).parent / "sarif_schema/sarif-schema-2.1.0.json").read_text(encoding="utf-8"))
AWKWARD = "x\\e[2J\\n::error::forged %0a ]]>< [a](b) { 0} \\u202e"
AWKWARD_FILES = {
    "a, b:\n%.yaml": BAD_JOB.replace("name: pretrain", f'name: "{AWKWARD}"').replace("4x8", f'"{AWKWARD}"')
}


def sarif(cli, files):
    cli.write(files)
    log = json.loads(cli("check", "--format", "sarif").stdout)
    jsonschema.validate(log, SARIF_SCHEMA)
    return log["runs"][0]


def test_sarif_is_valid_with_no_findings(cli):
    assert sarif(cli, {})["results"] == []


def test_sarif_has_places_related_places_and_what_was_not_checked(cli):
    run = sarif(cli, {"my jobs/a.yaml": BAD_JOB})
    (result,) = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "tpu-host-count"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20jobs/a.yaml"},
        "region": {"startLine": 8, "startColumn": 16, "endLine": 8, "endColumn": 17},
    }
    assert [related["physicalLocation"]["region"]["startLine"] for related in result["relatedLocations"]] == [16]
    assert run["invocations"][0]["toolExecutionNotifications"][0]["associatedRule"] == {"id": "gke-min-version"}


def test_sarif_fingerprints_survive_moved_lines_and_tell_copies_apart(cli):
    def fingerprints(text):
        return [result["partialFingerprints"]["chipgate/v1"] for result in sarif(cli, {"a.yaml": text})["results"]]

    (before,) = fingerprints(BAD_JOB)
    moved, copy = fingerprints(f"\n\n{BAD_JOB}---\n{BAD_JOB}")
    assert before == moved != copy


def test_github_annotations(cli):
    cli.write({"a.yaml": BAD_JOB, "b.yaml": WARNED_JOB})
    error, warning, *_ = cli("check", "--format", "github").stdout.splitlines()
    assert error.startswith(
        "::error title=chipgate tpu-host-count,file=a.yaml,line=8,endLine=8,col=16,endColumn=17::Job/"
    )
    assert "%0Ahelp: set parallelism" in error
    assert warning.startswith("::warning title=chipgate tpu-multihost-setup,file=b.yaml")


def test_junit_fails_errors_and_skips_what_was_not_checked(cli):
    cli.write({"a.yaml": BAD_JOB})
    suite = ElementTree.fromstring(cli("check", "--format", "junit").stdout).find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "skipped")] == ["2", "1", "1"]
    assert suite.find("testcase[@line='8']/failure").get("type") == "tpu-host-count"
    cli.write({"a.yaml": GOOD_JOB})
    clean = ElementTree.fromstring(cli("check", "--format", "junit", "--gke-version=1.35").stdout).find("testsuite")
    assert (clean.get("tests"), clean.get("failures")) == ("1", "0")


@pytest.mark.parametrize("output", ["text", "github", "junit", "sarif", "json"])
def test_users_text_stays_text(cli, output):
    cli.write(AWKWARD_FILES)
    printed = cli("check", "--format", output).stdout
    assert "forged" in printed
    assert not re.search(r"[\x1b\u202e]|^ *::error::", printed, re.MULTILINE)
    if output == "github":
        assert "file=a%2C b%3A%0A%25.yaml," in printed
        assert "forged %250a" in printed
    if output == "junit":
        assert "]]>" in ElementTree.fromstring(printed).find(".//failure").text
    if output == "sarif":
        assert r"\[a\](b) {{ 0}}" in sarif(cli, {})["results"][0]["message"]["text"]


def test_a_long_line_is_cut_around_the_finding(cli):
    padded = BAD_JOB.replace("parallelism: 1", "parallelism:" + " " * 5000 + "1 #" + "x" * 5000)
    source, mark = cli("check", "-", stdin=padded).stdout.splitlines()[2:4]
    assert len(source) < 200
    assert source[mark.index("^")] == "1"


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_only_on_a_terminal_and_loses_no_file(monkeypatch, capsys, is_terminal):
    monkeypatch.setattr(terminal, "_PROGRESS_AFTER_SECONDS", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    monkeypatch.setenv("TERM", "xterm")
    assert list(terminal.with_progress(["a", "b"])) == ["a", "b"]
    assert ("Reading" in capsys.readouterr().err) == is_terminal


def test_a_run_that_failed_does_not_look_clean(cli):
    cli.write({"a.yaml": WARNED_JOB})
    arguments = ("check", "a.yaml", "gone.yaml", "--fail-on=warning", "--format")
    suite = ElementTree.fromstring(cli(*arguments, "junit").stdout).find("testsuite")
    assert (suite.get("failures"), suite.get("errors")) == ("1", "1")
    log = json.loads(cli(*arguments, "sarif").stdout)
    jsonschema.validate(log, SARIF_SCHEMA)
    assert not log["runs"][0]["invocations"][0]["executionSuccessful"]
