"""How a check is stopped before its end, and what it then leaves undone. The caller keeps the clock."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator

from chipgate.rules.context import Context
from chipgate.rules.rule import Problem, Rule, Undecided
from chipgate.subjects.subject import Subject

# By rule and the number of its call: what it has yielded, then None if it has ended, or what it raised.
Journal = dict[tuple[str, int], list[Problem | Undecided | BaseException | None]]
_MOST_OUTCOMES = 5000  # of one call, so that a rule that yields for ever does not fill the memory


class OutOfTime(BaseException):
    """Raised into a running check from outside. It is no Exception, so that a rule's own `except` lets it by."""


class Deadline:
    """For the checks of one review, made in one thread.

    A site rule may never return, so only the rules that `may_run` are run. What they say goes into `journal` at
    once. The same checks can then be made again without running any: they are answered from the journal.
    """

    __slots__ = ("_calls", "_may_run", "journal", "left", "passed", "site_rule")

    def __init__(self, journal: Journal | None = None, may_run: Callable[[str], bool] | None = None) -> None:
        self.passed = False  # once it has, no further rule starts
        self.left: list[str] = []  # a rule's id, for each time that it did not get to its end
        self.site_rule: str | None = None  # the one that is running
        self.journal = {} if journal is None else journal
        self._may_run = may_run
        self._calls: Counter[str] | None = None

    def site_outcomes(self, rule: Rule, subject: Subject, context: Context) -> Iterator[Problem | Undecided]:
        if self.passed:
            raise OutOfTime
        calls = self._calls = self._calls or Counter()
        calls[rule.id] += 1
        call = (rule.id, calls[rule.id])
        if self._may_run and self._may_run(rule.id):
            self._run(call, rule, subject, context)
        for entry in self.journal.get(call, ()):
            if entry is None:
                return
            if isinstance(entry, BaseException):
                raise entry
            yield entry
        self.left.append(rule.id)

    def _run(self, call: tuple[str, int], rule: Rule, subject: Subject, context: Context) -> None:
        entries = self.journal[call] = []
        try:
            self.site_rule = rule.id
            for outcome in rule.check(subject, context) or ():
                if not isinstance(outcome, Problem | Undecided):
                    raise not_an_outcome(outcome)
                entries.append(outcome)
                if len(entries) == _MOST_OUTCOMES:
                    return
            entries.append(None)
        except OutOfTime:
            self.passed = True
        except BaseException as error:
            entries.append(error if isinstance(error, Exception | SystemExit) else RuntimeError(repr(error)))
        finally:
            self.site_rule = None


def not_an_outcome(value: object) -> TypeError:
    return TypeError(f"a rule yields Problem or Undecided, not {type(value).__name__}")
