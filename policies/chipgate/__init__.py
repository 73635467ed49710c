"""Refuses TPU and GPU jobs that cannot run, and says what to write instead.

What is exported here is the public interface. The modules below are not.
"""

from chipgate.api import check, check_paths, load_policy
from chipgate.errors import ChipgateError, PolicyError
from chipgate.policy.settings import Policy
from chipgate.report import Finding, Report, Unchecked
from chipgate.rules.context import Context
from chipgate.rules.rule import Example, Label, Problem, Undecided, rule
from chipgate.subjects.pool import Pool
from chipgate.subjects.workload import Workload

__version__ = "0.1.0"
__all__ = [
    "ChipgateError",
    "Context",
    "Example",
    "Finding",
    "Label",
    "Policy",
    "PolicyError",
    "Pool",
    "Problem",
    "Report",
    "Unchecked",
    "Undecided",
    "Workload",
    "check",
    "check_paths",
    "load_policy",
    "rule",
]
