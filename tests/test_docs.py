"""The manual's links lead somewhere, and its examples run as written."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml

import chipgate
from tests.support.samples import EXAMPLES, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WRITTEN_PAGES = [page for page in PAGES if page.name != "rules.md"]
POLICY_KEYS = {"version", "cluster", "targets", "exclude", "rules", "exemptions", "catalog", "admission"}
NEEDS_A_CLUSTER = re.compile(r"--context|cluster\.yaml jobs/|chipgate serve")


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for page in WRITTEN_PAGES for block in pattern.findall(page.read_text(encoding="utf-8"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def run(arguments, cwd):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize(
    "command",
    [
        line.partition(" > ")[0]
        for block in blocks("sh")
        for line in block.splitlines()
        if line.startswith("chipgate ") and not NEEDS_A_CLUSTER.search(line)
    ],
)
def test_commands(command, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    done = run(["-m", "chipgate_cli", *shlex.split(command, comments=True)[1:]], tmp_path)
    assert done.returncode in (0, 1), done.stderr
    assert done.stdout
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.partition("\n")[0])
def test_python_examples(code):
    done = run(["-c", code], ROOT)
    assert (done.returncode, done.stderr) == (0, "")


def test_policy_examples():
    written = [yaml.safe_load(block) for block in blocks("yaml") if "files:" not in block]
    policies = [chipgate.load_policy(each) for each in written if each.keys() <= POLICY_KEYS]
    assert len(policies) >= 5


def test_the_readme_shows_what_its_first_command_prints():
    shown = blocks("text")[0]
    assert run(["-m", "chipgate_cli", "check", "examples/kubernetes/bad"], ROOT).stdout.startswith(shown)


def test_ci_runs_the_readmes_test_command():
    (command,) = [block.strip() for block in blocks("sh") if "bin/pytest" in block]
    assert command in (ROOT / ".ci/run").read_text()
