import json
import shutil

import pytest

import chipgate
from tests.support.samples import EXAMPLES, GOOD_JOB
from tests.webhook.kube.stand_in import stand_in, write_kubeconfig

SITE = EXAMPLES / "site-rules"
RULE = "site-large-slice-needs-queue"
PLUGIN = (SITE / "policies/site_rules.py").read_text()
NAMED = ("--config", "chipgate.yaml")
LARGE = (SITE / f"tests/{RULE}/bad.yaml").read_text()


def test_a_sites_rule_runs_in_the_linter_and_the_library(cli):
    shutil.copytree(SITE, cli.folder, dirs_exist_ok=True)
    assert cli.found("-", *NAMED, stdin=LARGE) == [(RULE, "-")]
    assert cli.found("-", "--no-plugins", stdin=LARGE) == []
    assert "holds them idle" in cli("explain", RULE, *NAMED).stdout
    assert [finding.rule for finding in chipgate.check_paths(SITE, policy=SITE / "chipgate.yaml").findings] == [RULE]


@pytest.mark.parametrize(
    "command", ["check", "fix", "audit", "test .", "describe v6e-8", "rules", "explain gpu-memory", "schema"]
)
def test_a_policy_that_was_only_found_runs_no_code(cli, command):
    policy = f"plugins: [rules.py]\nrules: {{{RULE}: warning}}"
    cli.write({"chipgate.yaml": policy, "rules.py": f"open('ran', 'w').close()\n{PLUGIN}"})
    done = cli(*command.split(), env={"KUBECONFIG": str(cli.folder / "none")})
    assert not (cli.folder / "ran").exists()
    if command in ("check", "fix", "audit", "test ."):
        assert (done.returncode, "--config chipgate.yaml" in done.stderr, "--no-plugins" in done.stderr) == (
            2,
            True,
            True,
        )
    else:
        assert done.returncode == 0


def test_the_search_for_a_policy_or_baseline_stops_at_the_repositorys_root(cli):
    cli.write(
        {"chipgate.yaml": "wrong: 1", ".chipgate-baseline.json": "[", "repo/.git": "", "repo/jobs/a.yaml": GOOD_JOB}
    )
    assert cli("check", cwd="repo/jobs").returncode == 0
    cli.write({"repo/chipgate.yaml": "wrong: 1"})
    assert cli("check", cwd="repo/jobs").returncode == 2


def test_an_installed_package_adds_rules_through_an_entry_point(cli):
    cli.write(
        {
            "site/our_rules.py": PLUGIN,
            "site/our_rules-1.dist-info/METADATA": "Name: our-rules\nVersion: 1\n",
            "site/our_rules-1.dist-info/entry_points.txt": "[chipgate.rules]\nours = our_rules\n",
        }
    )
    env = {"PYTHONPATH": str(cli.folder / "site")}
    assert cli.found("-", stdin=LARGE, env=env) == [(RULE, "-")]
    assert cli.found("-", "--no-plugins", stdin=LARGE, env=env) == []


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (None, "rules.py cannot be loaded: No such file"),
        ("x = 1\n1 / 0", "rules.py cannot be loaded: line 2: ZeroDivisionError"),
        ("def (", "SyntaxError"),
        (PLUGIN.replace('"tpu"', '"TPU"'), "`accelerator` is 'TPU'"),
        ("x = 1", "rules.py defines no rule"),
        (PLUGIN.replace(RULE, "tpu-ours"), "must not start with one of chipgate's own families"),
    ],
)
def test_a_broken_plugin_is_named_with_the_cause(cli, code, cause):
    cli.write({"chipgate.yaml": "plugins: [rules.py]"} | ({"rules.py": code} if code else {}))
    done = cli("check", *NAMED)
    assert (done.returncode, done.stderr.startswith("chipgate: error: chipgate.yaml:1: plugins[0]: ")) == (2, True)
    assert cause in done.stderr


def test_the_test_command_passes_the_shipped_examples(cli):
    done = cli("test", str(SITE), "--config", str(SITE / "chipgate.yaml"))
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "2 passed, 0 failed")


@pytest.mark.parametrize(
    ("name", "text", "failure"),
    [
        ("bad-small.yaml", GOOD_JOB, f"{RULE} did not fire"),
        ("good/a.yaml", LARGE, f"{RULE} fired: a slice of 128 chips needs a queue"),
        ("good-empty.yaml", "a: 1", "it holds no accelerator configuration"),
        ("good-unknown.yaml", LARGE.replace(": 32", ": ${N}"), f"{RULE} was not checked"),
    ],
)
def test_the_test_command_fails_an_example_that_proves_nothing(cli, name, text, failure):
    shutil.copytree(SITE, cli.folder, dirs_exist_ok=True)
    cli.write({f"tests/{RULE}/{name}": text})
    done = cli("test", "tests", *NAMED)
    assert (done.returncode, failure in done.stdout) == (1, True)


def test_the_test_command_runs_the_examples_that_a_rule_carries(cli):
    carried = f"from chipgate import Example\nEXAMPLES = Example({LARGE!r}), Example({GOOD_JOB!r})\n"
    cli.write(
        {
            "chipgate.yaml": "plugins: [r.py]",
            "r.py": carried + PLUGIN.replace("on=W", "examples=lambda: EXAMPLES, on=W"),
        }
    )
    assert cli("test", ".", *NAMED).stdout.splitlines()[-1] == "2 passed, 0 failed"
    assert cli("test", ".", "--no-plugins").returncode == 2


def test_what_a_rule_prints_stays_out_of_the_report(cli):
    cli.write(
        {
            "chipgate.yaml": "plugins: [r.py]",
            "r.py": PLUGIN.replace("    if workload.q", "    print(1)\n    if workload.q"),
        }
    )
    assert cli.found("-", *NAMED, stdin=LARGE) == [(RULE, "-")]


@pytest.mark.parametrize("command", ["rules", "schema", "describe v6e-8"])
def test_what_a_plugin_prints_as_it_loads_stays_out_of_the_output(cli, command):
    cli.write({"chipgate.yaml": "plugins: [r.py]", "r.py": f"{PLUGIN}\nprint('as it loads')"})
    done = cli(*command.split(), *NAMED)
    assert (done.returncode, "as it loads" in done.stdout, "as it loads" in done.stderr) == (0, False, True)


@pytest.mark.parametrize("command", ["audit", "why pod/a"])
def test_what_a_plugin_prints_stays_out_of_a_clusters_report(cli, command):
    cli.write({"chipgate.yaml": "plugins: [r.py]", "r.py": f"{PLUGIN}\nprint('loaded')"})
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a", "namespace": "default", "uid": "1"}}
    with stand_in() as server:
        server.documents |= {
            "/api/v1": {"resources": [{"name": "pods", "kind": "Pod", "namespaced": True}]},
            "/api/v1/namespaces/default/pods/a": pod,
            "/api/v1/namespaces/default/pods": {"metadata": {}, "items": [pod]},
            "/api/v1/namespaces/default/events": {"metadata": {}, "items": []},
        }
        env = {"KUBECONFIG": str(write_kubeconfig(cli.folder / "kubeconfig", server.url))}
        done = cli(*command.split(), *NAMED, "-n", "default", "--format=json", env=env)
    assert (json.loads(done.stdout)["findings"], done.stderr) == ([], "loaded\n")
