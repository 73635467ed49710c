"""Mutation testing of the rules and value types: `python -m tests.mutation [SOURCE_FILE_OR_FOLDER ...]`.

The mutants are mutmut's. `mutmut run` would skip every rule, as it does all decorated functions, and would start pytest
anew for each of some thousand mutants. Here pytest starts once, and each mutant lives in a fork of it, which runs the
tests that reach the changed statement. No source file is touched. Survivors go to mutants/survivors.txt.
It needs the `mutation` extra, and a system that can fork.
"""

import gc
import os
import resource
import signal
import sys
from collections import Counter, defaultdict
from functools import _lru_cache_wrapper
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import Phase, is_hypothesis_test, settings

from tests.mutation.mutants import live_functions, mutants_of

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "policies/chipgate"
TESTS = ROOT / "tests/policies"
FOLDERS = ("rules", "values")
TEST_FOLDERS = (*FOLDERS, "real_world")
OUTCOMES = ("killed", "timed out", "survived", "untested")
REQUIRED = 0.9
CPU_SECONDS = 5  # for one test
MEMORY = 2 << 30


class MutationRun:
    """A pytest plugin that takes over once the tests are collected."""

    def __init__(self, paths):
        self.paths = paths
        self.reached = defaultdict(Counter)  # (file, line) -> how often each test ran it
        self.seconds = Counter()
        self.kills = defaultdict(Counter)  # (file, function) -> how many of its mutants each test killed
        self.counts = defaultdict(Counter)
        self.caches = []  # emptied before each test, or a cached result would hide a mutant
        self.verdict = None  # in a fork, where to write which test failed

    def pytest_collection(self):
        settings.register_profile(
            "mutation", settings.default, phases=(Phase.explicit, Phase.generate), report_multiple_bugs=False
        )
        settings.load_profile("mutation")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        if self.verdict and call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            os.write(self.verdict, str(item.session.items.index(item)).encode())
            os._exit(0)
        self.seconds[item] += call.duration

    def pytest_runtestloop(self, session):
        for path in self.paths:
            module = import_module(
                ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
            )
            assert Path(module.__file__) == path, f"another copy of chipgate is imported: {module.__file__}"
        self.caches = [each for each in gc.get_objects() if _is_cache_of_mutated_code(each)]
        for test in session.items:
            self.trace(test)
            if session.testsfailed:
                return True
        live_functions()
        gc.freeze()
        (ROOT / "mutants").mkdir(exist_ok=True)
        with open(ROOT / "mutants/survivors.txt", "w", buffering=1, encoding="utf-8") as survivors:
            for path in self.paths:
                print(f"\n{path.relative_to(ROOT)}", end="", flush=True)
                for mutant in mutants_of(path):
                    outcome = self.judge(mutant, session)
                    self.counts[str(path.parent.relative_to(PACKAGE))][outcome] += 1
                    if outcome != "killed":
                        place = f"{path.relative_to(ROOT)}:{mutant.lines[0]}"
                        survivors.write(f"{place} {mutant.name}: {outcome}\n{mutant.diff()}\n\n")
        return True

    def run(self, test, following=None):
        for cache in self.caches:
            cache.cache_clear()
        test.ihook.pytest_runtest_protocol(item=test, nextitem=following)

    def trace(self, test):
        files = set(map(str, self.paths))

        def note(frame, event, _):
            if event == "line":
                self.reached[frame.f_code.co_filename, frame.f_lineno][test] += 1
            return note

        sys.settrace(lambda frame, *_: note if frame.f_code.co_filename in files else None)
        self.run(test)
        sys.settrace(None)

    def tests_for(self, mutant):
        """Likely killers first. Of the slow property tests only the module's own count, or else the closest one."""
        hits, kills = Counter(), self.kills[mutant.path, mutant.name]
        for line in mutant.lines:
            hits.update(self.reached[str(mutant.path), line])
        folder = TESTS / mutant.path.parent.relative_to(PACKAGE)
        own = folder / f"test_{mutant.path.name}"
        slow = [test for test, _ in hits.most_common() if is_hypothesis_test(test.obj)]
        quick = [test for test in hits if not is_hypothesis_test(test.obj)]
        quick.sort(key=lambda test: (-kills[test], test.path != own, test.path.parent != folder, self.seconds[test]))
        slow.sort(key=lambda test: test.path.parent != folder)
        return quick + ([test for test in slow if test.path == own] or slow[:1])

    def judge(self, mutant, session):
        if not (tests := self.tests_for(mutant)):
            return "untested"
        reading, writing = os.pipe()
        if not (child := os.fork()):
            self.try_in_fork(mutant, tests, writing)
        os.close(writing)
        with open(reading) as pipe:
            killer = pipe.read()
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status == -signal.SIGPROF:
            return "timed out"
        assert status == 0, f"could not try this mutant of {mutant.name}:\n{mutant.diff()}"
        if killer:
            self.kills[mutant.path, mutant.name][session.items[int(killer)]] += 1
        return "killed" if killer else "survived"

    def try_in_fork(self, mutant, tests, verdict):
        try:
            self.verdict = verdict
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
            mutant.switch_on()
            for test, following in zip(tests, [*tests[1:], None], strict=True):
                signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
                self.run(test, following)
            os._exit(0)
        finally:
            os._exit(1)


def _is_cache_of_mutated_code(value):
    return type(value) is _lru_cache_wrapper and value.__module__.startswith(("chipgate.rules", "chipgate.values"))


def _caught(counts):
    return (counts["killed"] + counts["timed out"]) / counts.total()


def main(arguments):
    roots = [Path(argument).resolve() for argument in arguments] or [PACKAGE / folder for folder in FOLDERS]
    paths = [path for root in roots for path in (sorted(root.rglob("*.py")) if root.is_dir() else [root])]
    run = MutationRun([path for path in paths if not path.stem.endswith("examples")])
    sys.path.insert(0, str(PACKAGE.parent))
    options = ["-q", "--capture=no", "-p", "no:cacheprovider", "-p", "no:hypothesispytest", "-p", "no:logging"]
    options += ["-Wignore::pytest.PytestAssertRewriteWarning", f"--ignore={TESTS / 'rules/test_every_rule.py'}"]
    if pytest.main([*options, *(str(TESTS / folder) for folder in TEST_FOLDERS)], plugins=[run]) or not run.counts:
        return "No mutant was tried: the tests must pass, and the files must hold functions."
    total = sum(run.counts.values(), Counter())
    print(f"{'':14}", *(f"{outcome:>9}" for outcome in OUTCOMES))
    for family, counts in (*sorted(run.counts.items()), ("all", total)):
        print(f"{family:14}", *(f"{counts[outcome]:9}" for outcome in OUTCOMES), f"{_caught(counts):7.1%}")
    return 0 if _caught(total) >= REQUIRED else f"Fewer than {REQUIRED:.0%} of the mutants were caught."


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
