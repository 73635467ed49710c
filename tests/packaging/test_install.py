"""The installed product, outside the checkout."""

import os
import subprocess
import sys
import zipfile

import yaml

from tests.support.checking import write_files
from tests.support.programs import program
from tests.support.repositories import run
from tests.support.samples import BAD_JOB, EXAMPLES


def test_the_wheel_holds_three_typed_packages_and_the_catalog(repository, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, repository, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    names = set(zipfile.ZipFile(wheel).namelist())
    packages = {name.partition("/")[0] for name in names if ".dist-info" not in name}
    assert packages == {"chipgate", "chipgate_webhook", "chipgate_cli"}
    assert {f"{package}/py.typed" for package in packages} | {"chipgate/catalog/data/tpus.yaml"} <= names
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", "site", wheel, cwd=tmp_path)
    write_files(tmp_path, {"job.yaml": BAD_JOB})
    script = "import chipgate; print(chipgate.__file__, chipgate.check_paths('job.yaml').findings[0].rule)"
    printed = run(sys.executable, "-c", script, cwd=tmp_path, PYTHONPATH=tmp_path / "site").stdout
    assert printed.split() == [str(tmp_path / "site/chipgate/__init__.py"), "tpu-host-count"]


def test_a_git_url_installs_the_linter_without_the_servers_dependencies(repository, tmp_path):
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    run(tmp_path / "env/bin/pip", "install", f"git+file://{repository}", cwd=tmp_path)
    write_files(tmp_path, {"job.yaml": BAD_JOB})
    assert "error[tpu-host-count]" in run(tmp_path / "env/bin/chipgate", "check", cwd=tmp_path, check=False).stdout
    for command in (["serve"], ["audit"], ["check", "--context=none"]):
        refused = run(tmp_path / "env/bin/chipgate", *command, cwd=tmp_path, check=False, KUBECONFIG=os.devnull)
        assert (refused.returncode, "webhook" in refused.stdout, "Traceback" in refused.stdout) == (2, True, False)


def test_actionlint_accepts_the_sample_workflow_with_our_action(repository, tmp_path):
    def lint(workflow):
        files = {
            ".github/workflows/check.yml": workflow,
            "chipgate/action.yml": (repository / "action.yml").read_text(),
        }
        write_files(tmp_path, files | {".git/HEAD": ""})
        return run(program("actionlint"), cwd=tmp_path, check=False)

    workflow = (EXAMPLES / "ci/github-workflow.yml").read_text().replace("OWNER/chipgate@TAG", "./chipgate")
    assert lint(workflow).stdout == ""
    assert 'input "path" is not defined' in lint(workflow.replace("paths:", "path:")).stdout


def test_the_actions_script_annotates_and_runs_none_of_its_input(repository, tmp_path):
    script = yaml.safe_load((repository / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    write_files(tmp_path, {"jobs/a.yaml": BAD_JOB})
    (tmp_path / "chipgate").symlink_to(sys.prefix)
    inputs = {"PATHS": "jobs\n", "ARGS": "--namespace $(touch${IFS}ran)", "FORMAT": "github", "OUTPUT": ""}
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script],
        cwd=tmp_path,
        env={**os.environ, **inputs, "RUNNER_TEMP": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout[:7], (tmp_path / "ran").exists()) == (1, "::error", False)
