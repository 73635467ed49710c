"""Rules in CEL, from a policy that is merely found."""

import json

import pytest

from tests.support.manifests import deployment, gpu_spec

POLICY = """\
site_rules:
- id: site-gpu-cap
  require: job.gpus <= 16
  message: a job may use at most 16 GPUs
  help: ask for a reservation
  url: https://wiki.example.com/gpus
"""


def serving(replicas):
    return json.dumps(deployment(gpu_spec(), replicas), indent=1)


@pytest.fixture(autouse=True)
def _files(cli):
    cli.write({"chipgate.yaml": POLICY, "job.json": serving(20)})


@pytest.mark.parametrize("flags", [(), ("--no-plugins",)])
def test_a_finding_is_placed_at_the_count(cli, flags):
    (finding,) = cli.report("job.json", *flags)["findings"]
    assert [finding[key] for key in ("rule", "field", "message", "help", "related")] == [
        "site-gpu-cap",
        "spec.replicas",
        "a job may use at most 16 GPUs (job.gpus is 20)",
        "ask for a reservation; see https://wiki.example.com/gpus",
        [],
    ]


def test_rules_and_explain_know_it(cli):
    assert cli("rules").stdout.splitlines()[-1].split(None, 2) == [
        "site-gpu-cap",
        "error",
        "a job may use at most 16 GPUs.",
    ]
    page = cli("explain", "site-gpu-cap").stdout
    assert ("job.gpus <= 16" in page, "https://wiki.example.com/gpus" in page) == (True, True)


def test_explain_spells_out_control_characters(cli):
    cli.write({"chipgate.yaml": POLICY.replace("ask for a reservation", r'"ask\e[2J"')})
    assert r"ask\x1b[2J" in cli("explain", "site-gpu-cap").stdout


def test_its_examples_are_tested(cli):
    cli.write({"cases/site-gpu-cap/bad.json": serving(17), "cases/site-gpu-cap/good.json": serving(16)})
    assert cli("test", "cases").stdout.endswith("2 passed, 0 failed\n")
    cli.write({"cases/site-gpu-cap/good.json": serving("${N}")})
    assert "site-gpu-cap was not checked: job.gpus is not known" in cli("test", "cases").stdout


def test_a_baseline_excuses_a_job_until_it_grows(cli):
    cli("check", "job.json", "--baseline", "known.json", "--update-baseline")
    assert cli("check", "job.json", "--baseline", "known.json").returncode == 0
    cli.write({"job.json": serving(21)})
    assert cli("check", "job.json", "--baseline", "known.json").returncode == 1


def test_the_library_is_loaded_only_for_such_rules(cli):
    def is_loaded():
        return "cel_expr_python" in cli("check", "job.json", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr

    assert is_loaded()
    cli.write({"chipgate.yaml": "site_rules: []"})
    assert not is_loaded()
