import json
import shlex

import pytest
import yaml

from tests.support.samples import BAD_JOB, GOOD_JOB

IGNORE = "# chipgate: ignore[tpu-host-count] a smoke test on one host"
BASELINE = ".chipgate-baseline.json"
# As the first release wrote it. Every later one must read it, and match it to the same finding.
VERSION_1 = {
    "version": 1,
    "findings": [{"path": "a.yaml", "rule": "tpu-host-count", "fingerprint": "3bd5b4220b3277e8f760"}],
}


@pytest.mark.parametrize(
    ("old", "new", "ignored"),
    [
        ("parallelism: 1", f"parallelism: 1  {IGNORE}", 1),
        ("  parallelism: 1", f"  {IGNORE}\n  # more words\n  parallelism: 1", 1),
        ("4x8", f"4x8 {IGNORE}", 1),
        ("\nspec:", f"\n{IGNORE}\nspec:", 1),
        ("apiVersion", f"{IGNORE}\napiVersion", 1),
        ("\nmetadata:", f"\n{IGNORE}\nmetadata:", 0),
        ("parallelism: 1", "parallelism: 1  # chipgate: ignore[gpu-memory, tpu-host-count] two rules", 1),
        ("parallelism: 1", "parallelism: 1  # chipgate: ignore[gpu-memory] another rule", 0),
    ],
)
def test_what_a_comment_covers(cli, old, new, ignored):
    summary = cli.report("-", stdin=f"{BAD_JOB.replace(old, new)}---\n{BAD_JOB}")["summary"]
    assert (summary["ignored"], summary["errors"]) == (ignored, 2 - ignored)


def test_a_comment_above_a_command_covers_its_continued_lines_and_no_more(cli):
    command = "gcloud compute instances create a \\\n--machine-type=g4-standard-6\n"
    cli.write({"a.sh": f"#!/bin/sh\n# chipgate: ignore[gpu-fractional-g4] has the driver\n{command}{command}"})
    assert [finding["line"] for finding in cli.report()["findings"]] == [6]


@pytest.mark.parametrize(
    ("comment", "complaint"),
    [
        ("ignore[tpu-host-count]", "-:8: this ignore does nothing; write `# chipgate: ignore[tpu-host-count] REASON`"),
        ("ignore all", "write `# chipgate: ignore[RULE] REASON`"),
        ("ignore[tpu-hostcount] typo", "there is no rule tpu-hostcount to ignore; did you mean tpu-host-count?"),
    ],
)
def test_a_comment_that_cannot_work_says_so(cli, comment, complaint):
    done = cli("check", "-", stdin=BAD_JOB.replace("parallelism: 1", f"parallelism: 1  # chipgate: {comment}"))
    assert done.returncode == 1
    assert complaint in done.stderr


def test_a_baseline_survives_moved_lines_and_lets_nothing_new_through(cli):
    cli.write({"jobs/a.yaml": BAD_JOB})
    assert cli("check", "--update-baseline").returncode == 0
    cli.write({"jobs/a.yaml": f"\n\n{GOOD_JOB}---\n{BAD_JOB}"})
    assert cli("check", cwd="jobs").returncode == 0
    assert cli("check", "--no-baseline").returncode == 1
    for worse in (BAD_JOB.replace("4x8", "8x8"), f"{BAD_JOB}---\n{BAD_JOB}"):
        cli.write({"jobs/a.yaml": worse})
        assert cli.report()["summary"]["errors"] == 1


def test_an_update_keeps_the_entries_of_files_that_it_did_not_check(cli):
    cli.write({"a.yaml": BAD_JOB, "b.yaml": BAD_JOB, "c.yaml": BAD_JOB})
    cli("check", "--update-baseline")
    cli.write({"a.yaml": GOOD_JOB})
    (cli.folder / "c.yaml").unlink()
    cli("check", "--update-baseline", "a.yaml")
    assert [entry["path"] for entry in json.loads(cli.read(BASELINE))["findings"]] == ["b.yaml"]


def test_the_first_format_still_opens(cli):
    cli.write({"a.yaml": BAD_JOB, "known.json": json.dumps(VERSION_1)})
    assert cli.report("--baseline", "known.json")["summary"]["baselined"] == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{\n<<<<<<< HEAD", ":2: not a baseline"),
        ("[]", "it needs `version: 1`"),
        ('{"version": 2}', "written by a newer chipgate"),
        ('{"version": 1, "findings": [{"path": 1}]}', "Expected `str`, got `int`"),
    ],
)
def test_a_broken_baseline_is_refused_and_not_overwritten(cli, content, cause):
    cli.write({BASELINE: content})
    done = cli("check", "--update-baseline")
    assert (done.returncode, cli.read(BASELINE).decode()) == (2, content)
    assert cause in done.stderr


def test_what_is_unused_or_expired_is_reported(cli):
    cli.write({"a.yaml": BAD_JOB})
    cli("check", "--update-baseline")
    exemptions = "exemptions:\n- {rule: gpu-memory, name: a, reason: r}\n- {rule: gpu-machine, name: a, reason: r, "
    cli.write({"a.yaml": f"{IGNORE}\n{GOOD_JOB}", "chipgate.yaml": exemptions + "expires: 2020-01-31}"})
    quiet, done = cli("check"), cli("check", "--report-unused")
    expired = "chipgate.yaml:3: the exemption from gpu-machine expired on 2020-01-31"
    assert (quiet.returncode, quiet.stderr, done.returncode) == (0, f"chipgate: warning: {expired}\n", 1)
    assert [line.removeprefix("chipgate: error: ") for line in done.stderr.splitlines()] == [
        expired,
        "a.yaml:1: there is no tpu-host-count here to ignore",
        "chipgate.yaml:2: the exemption from gpu-memory covers nothing in these files",
        "a.yaml: the baseline's tpu-host-count on Job/pretrain no longer occurs",
    ]


def test_a_baseline_follows_a_renamed_file_but_not_a_copy(cli):
    cli.write({"a.yaml": BAD_JOB})
    cli("check", "--update-baseline")
    cli.write({"b.yaml": BAD_JOB})
    assert cli.found() == [("tpu-host-count", "b.yaml")]
    (cli.folder / "a.yaml").unlink()
    assert cli.found() == []


def test_a_known_warning_or_syntax_error_covers_no_worse_one(cli):
    cli.write({"a.yaml": BAD_JOB, "b.yaml": "nvidia.com/gpu: [", "soft.yaml": "rules: {tpu-host-count: warning}"})
    cli("check", "--update-baseline", "--config", "soft.yaml")
    cli.write({"b.yaml": GOOD_JOB + "  oops: ["})
    assert cli.found() == [("tpu-host-count", "a.yaml"), ("input-syntax", "b.yaml")]


def test_an_update_keeps_the_entries_of_a_file_that_does_not_parse_just_now(cli):
    for text in (BAD_JOB, BAD_JOB + "  oops: ["):
        cli.write({"a.yaml": text})
        cli("check", "--update-baseline")
    assert [entry["rule"] for entry in json.loads(cli.read(BASELINE))["findings"]] == ["input-syntax", "tpu-host-count"]


def in_namespace(name):
    job = yaml.safe_load(BAD_JOB)
    job["metadata"]["namespace"] = name
    return yaml.safe_dump(job)


@pytest.mark.parametrize("path", ["a.yaml", "new.yaml"])
def test_an_entry_covers_no_job_of_another_namespace(cli, path):
    cli.write({"a.yaml": in_namespace("research")})
    cli("check", "--update-baseline")
    (cli.folder / "a.yaml").unlink()
    cli.write({path: in_namespace("production")})
    assert cli.found() == [("tpu-host-count", path)]
    cli.write({path: in_namespace("research")})
    assert cli.found() == []


def test_an_entry_holds_whichever_namespace_a_flag_supplies(cli):
    cli.write({"a.yaml": in_namespace(None)})
    cli("check", "--update-baseline", "-n", "staging")
    assert cli.found("-n", "production") == cli.found() == []


def test_a_recorded_syntax_error_covers_its_document_only_as_it_was(cli):
    broken = GOOD_JOB + "  oops: ["
    cli.write({"a.yaml": broken})
    cli("check", "--update-baseline")
    cli.write({"a.yaml": f"{GOOD_JOB}---\n\n{broken}\n".replace("\n", "\r\n")})
    report = cli.report("--gke-version=1.35")
    assert (report["findings"], [item["rule"] for item in report["unchecked"]]) == ([], ["input-syntax"])
    cli.write({"a.yaml": BAD_JOB + "  oops: ["})
    assert cli.found() == [("input-syntax", "a.yaml")]


@pytest.mark.parametrize("facts", [("--cluster", "pools.sh"), ("--gke-version", "1.28")])
def test_an_update_keeps_the_entries_that_need_facts_which_it_was_not_given(cli, facts):
    def rules():
        return {entry["rule"] for entry in json.loads(cli.read(BASELINE))["findings"]}

    pools = "#!/bin/sh\ngcloud container node-pools create a --cluster=c --machine-type=g2-standard-4\n"
    cli.write({"jobs/a.yaml": GOOD_JOB, "jobs/b.yaml": BAD_JOB, "pools.sh": pools})
    cli("check", "jobs", "--update-baseline", *facts)
    needing_facts = rules() - {"tpu-host-count"}
    cli.write({"jobs/b.yaml": ""})
    cli("check", "jobs", "--update-baseline")
    assert rules() == needing_facts != set()
    assert cli.found("jobs", *facts) == []
    cli.write({"jobs/a.yaml": ""})
    cli("check", "jobs", "--update-baseline", *facts)
    assert rules() == set()


@pytest.mark.parametrize("command", ["check", "fix"])
def test_a_new_rule_that_fails_unchanged_files_says_why_and_how_to_record_them(cli, command):
    hook = (command, "--changed", "--gke-version", "1.28", "-n", "research")
    cli.write({"a.yaml": BAD_JOB, "b.yaml": GOOD_JOB})
    cli("check", "--update-baseline")
    cli.write({"chipgate.yaml": "site_rules: [{id: site-no-tpus, require: job.tpus == 0, message: we have none}]"})
    recording = "check --update-baseline --gke-version=1.28 --namespace=research"
    done = cli(*hook, "chipgate.yaml")
    assert done.returncode == 1
    assert [line.removeprefix("chipgate: info: ") for line in done.stderr.splitlines()] == [
        "the policy or the baseline changed, so every file was checked, and 2 unchanged files failed",
        f"to accept all of the findings above for now, run: chipgate {recording} && git add {BASELINE}",
    ]
    assert cli(*hook, "chipgate.yaml", "a.yaml", "b.yaml").stderr == cli(*hook, "a.yaml").stderr == ""
    cli(*shlex.split(recording))
    done = cli(*hook, "chipgate.yaml", BASELINE)
    assert (done.returncode, done.stderr) == (0, "")
