"""What was not checked: in each format, in the exit code, and under --require."""

import json
import os
from xml.etree import ElementTree

import pytest
from inline_snapshot import snapshot

from tests.support.programs import program
from tests.support.samples import GOOD_JOB

POOL = 'tpu_topology = "4x4"\n'
REQUIRE = ("--require", "tpu-host-count")
SUMMARY = """\
No findings: checked 1 item in 2 files (1 unread).
Checked in part: job.yaml, without gke-min-version (pass --gke-version).
Not checked at all: main.tf (tpu_topology on line 1 goes into nothing that chipgate checks).
Review by hand what cannot be read, then `exclude` it in chipgate.yaml.
"""
CHART = {
    "chart/Chart.yaml": "apiVersion: v2\nname: train\nversion: 1.0.0\n",
    "chart/templates/pod.yaml": """\
apiVersion: v1
kind: Pod
metadata: {name: train}
spec:
  containers:
  - name: main
    image: train:1
    resources: {{ toJson .Values.resources }}
""",
}


def test_the_summary_has_a_row_for_each_cause_and_counts_what_it_does_not_name(cli):
    cli.write({f"infra/{folder}/main.tf": POOL for folder in "abcdefg"})
    cli.write({f"line{number}/main.tf": "\n" * (number - 1) + POOL for number in range(2, 6)})
    cli.write({f"jobs/pretrain-{number}.yaml": GOOD_JOB for number in range(5)} | CHART)
    assert cli("check").stdout == snapshot("""\
No findings: checked 5 items in 18 files (11 unread, 2 with nothing to check).
Checked in part:
  5 files in jobs, without gke-min-version (pass --gke-version)
  chart/templates/pod.yaml (pass --render)
Not checked at all:
  7 files in infra (tpu_topology on line 1 goes into nothing that chipgate checks)
  line2/main.tf (tpu_topology on line 2 goes into nothing that chipgate checks)
  line3/main.tf (tpu_topology on line 3 goes into nothing that chipgate checks)
  line4/main.tf, line5/main.tf (2 other reasons)
Review by hand what cannot be read, then `exclude` it in chipgate.yaml.
`--format json` lists all that was not checked, and why.
""")
    assert "Not checked at all: 7 files (" in cli("check", "infra/a", *map(str, cli.folder.glob("infra/[b-g]"))).stdout


def test_every_format_lists_an_unread_file(cli):
    cli.write({"main.tf": POOL, "job.yaml": GOOD_JOB})
    done = cli("check")
    assert (done.returncode, done.stdout) == (0, SUMMARY)
    report = cli.report()
    assert ([file["path"] for file in report["unread"]], report["summary"]["unread"]) == (["main.tf"], 1)
    assert ",file=main.tf::main.tf: not checked: tpu_topology on line 1" in cli("check", "--format=github").stdout
    suite = ElementTree.fromstring(cli("check", "--format=junit").stdout)
    assert "tpu_topology" in suite.find("*/testcase[@file='main.tf']/skipped").get("message")
    (invocation,) = json.loads(cli("check", "--format=sarif").stdout)["runs"][0]["invocations"]
    place = invocation["toolExecutionNotifications"][-1]["locations"][0]
    assert place["physicalLocation"]["artifactLocation"]["uri"] == "main.tf"


def test_an_unread_file_fails_a_requirement_until_it_is_excluded(cli):
    cli.write({"main.tf": POOL})
    done = cli("check", *REQUIRE)
    assert (done.returncode, "main.tf" in done.stderr, "no accelerator" in done.stdout) == (1, True, False)
    cli.write({"chipgate.yaml": "exclude: [main.tf]"})
    assert cli("check", *REQUIRE).returncode == 0


def test_only_changed_files_are_unread(cli):
    cli.write({"a.tf": POOL, "b.tf": POOL})
    assert [file["path"] for file in cli.report("--changed", "b.tf")["unread"]] == ["b.tf"]


@pytest.mark.parametrize(("path", "text"), [("-", ""), ("-", "\n"), ("/dev/stdin", "")])
def test_an_empty_pipe_is_an_error(cli, path, text):
    done = cli("check", path, stdin=text)
    assert (done.returncode, "is empty" in done.stderr, "no accelerator" in done.stdout) == (2, True, False)


@pytest.mark.parametrize(
    ("rule", "written", "hidden", "code"),
    [
        ("tpu-multihost-setup", "4x8", "${TOPOLOGY}", 1),
        ("tpu-multihost-setup", "parallelism: 8", "parallelism: ${N}", 1),
        ("tpu-multihost-setup", "name: pretrain", "name: ${NAME}", 0),
        ("gpu-machine", "4x8", "${TOPOLOGY}", 0),
        ("tpu-host-count", "  parallelism: 8\n", "  parallelism: 8\n  {{ extra }}\n", 1),
        ("cluster-fit", "4x8", "4x8", 1),
    ],
)
def test_knowing_less_does_not_meet_a_requirement(cli, rule, written, hidden, code):
    assert written in GOOD_JOB
    assert cli("check", "-", "--require", rule, stdin=GOOD_JOB.replace(written, hidden)).returncode == code


SITE_RULE = """\
from chipgate import Workload, rule


@rule("site-subdomain", on=Workload, decided_by=lambda workload: [workload.pod.subdomain])
def subdomain(workload, context):
    return ()
"""


@pytest.mark.parametrize(("subdomain", "code"), [("pretrain", 0), ("${SERVICE}", 1)])
def test_a_rule_declares_the_values_that_a_requirement_needs(cli, subdomain, code):
    cli.write({"rules.py": SITE_RULE, "chipgate.yaml": "version: 1\nplugins: [rules.py]\n"})
    job = GOOD_JOB.replace("subdomain: pretrain", f"subdomain: {subdomain}")
    done = cli("check", "-", "--config", "chipgate.yaml", "--require", "site-subdomain", stdin=job)
    assert (done.returncode, "subdomain is not known" in done.stdout + done.stderr) == (code, bool(code))


def test_a_chart_meets_a_requirement_only_as_rendered(cli):
    env = {"PATH": f"{os.path.dirname(program('helm'))}{os.pathsep}{os.environ['PATH']}"}
    cli.write(CHART)
    done = cli("check", *REQUIRE)
    assert (done.returncode, "chart/templates/pod.yaml (pass --render)" in done.stdout) == (1, True)
    assert cli("check", "--render", *REQUIRE, env=env).returncode == 0

    cli.write({"chart/values-intel.yaml": "resources: {limits: {gpu.intel.com/xe: 1}}"})
    assert [file["path"] for file in cli.report("--render", env=env)["unread"]] == ["chart/values-intel.yaml"]
    (file,) = cli.report("--render", "--values=chart/values-intel.yaml", env=env)["unread"]
    assert (file["path"], "gpu.intel.com" in file["reason"]) == ("chart/templates/pod.yaml", True)
