"""Fuzzes the parsers with atheris: `python -m tests.fuzz.run SECONDS [TARGET ...]`. Needs the extra `fuzz`."""

import argparse
import multiprocessing
import os
import re
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["chipgate"]):
    from tests.fuzz.targets import TARGETS

LONGEST_INPUT = 400
SECONDS_FOR_ONE_INPUT = 5


def fuzz(name, seconds, folder):
    """Runs in a process of its own, because libFuzzer exits when it is done."""
    check, seeds = TARGETS[name]
    corpus = folder / "corpus"
    corpus.mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_text(seed)
    with (folder / "log").open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    flags = {
        "max_total_time": seconds,
        "max_len": LONGEST_INPUT,
        "timeout": SECONDS_FOR_ONE_INPUT,
        "artifact_prefix": f"{folder}/found-",
        "print_final_stats": 1,
    }
    arguments = [name, str(corpus), *(f"-{flag}={value}" for flag, value in flags.items())]

    def try_one(raw):
        try:
            check(raw.decode("utf-8", "surrogateescape"))
        except Exception:
            (folder / "found-error").write_bytes(raw)  # libFuzzer keeps only inputs that time out or crash Python
            raise

    atheris.Setup(arguments, try_one)
    atheris.Fuzz()


def survives(name, seconds):
    with tempfile.TemporaryDirectory() as folder:
        process = multiprocessing.get_context("fork").Process(target=fuzz, args=(name, seconds, Path(folder)))
        process.start()
        process.join()
        log = Path(folder, "log").read_text(errors="replace")
        found = [path.read_bytes() for path in Path(folder).glob("found-*")]
    runs = re.search(r"number_of_executed_units: (\d+)", log) or re.search(r"(?s).*^#(\d+)", log, re.MULTILINE)
    outcome = f"fails on {found}" if process.exitcode else "nothing found"
    print(f"{name}: {int(runs[1]) if runs else 0:,} runs, {outcome}", flush=True)
    if process.exitcode:
        print(log[max(log.find("=== Uncaught"), 0) :][-3000:], file=sys.stderr)
    return process.exitcode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", type=int, help="for each target")
    parser.add_argument("targets", nargs="*", help=f"default: {' '.join(TARGETS)}")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {min(unknown)}")
    outcomes = [survives(name, options.seconds) for name in options.targets or TARGETS]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
