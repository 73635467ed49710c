import json
import os
import subprocess
import sys

import pytest

from tests.support.checking import write_files


class Cli:
    """The real command, in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, files):
        write_files(self.folder, files)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def __call__(self, *arguments, stdin="", cwd=".", env=None):
        done = subprocess.run(
            [sys.executable, "-m", "chipgate_cli", *arguments],
            cwd=self.folder / cwd,
            input=stdin.encode(),
            capture_output=True,
            env={**os.environ, "PYTHONUTF8": "1", **(env or {})},
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr
        return done

    def report(self, *arguments, **options):
        return json.loads(self("check", "--format", "json", *arguments, **options).stdout)

    def found(self, *arguments, **options):
        return [(each["rule"], each["path"]) for each in self.report(*arguments, **options)["findings"]]


@pytest.fixture
def cli(tmp_path):
    (tmp_path / ".git").mkdir()
    return Cli(tmp_path)
