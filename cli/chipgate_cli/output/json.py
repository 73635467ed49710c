"""The JSON report, whose keys are a contract."""

import json

from chipgate.policy.settings import Policy
from chipgate.report import Report


def render(report: Report, policy: Policy) -> str:
    return json.dumps(report.as_dict()) + "\n"
