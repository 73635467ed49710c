from pathlib import Path

import pytest

from tests.support.checking import check_text, errors
from tests.support.plans import cluster, node_pool, plan

EXAMPLES = Path(__file__).parents[4] / "examples" / "terraform"


def test_the_examples():
    assert not check_text((EXAMPLES / "good.json").read_text(), "plan.json").findings
    assert errors(check_text((EXAMPLES / "bad.json").read_text(), "plan.json")) == {"tpu-host-count"}


@pytest.mark.parametrize(
    ("version", "settings", "rule", "shown"),
    [
        ("1.36", {"machine_type": "g4-standard-12"}, "gpu-fractional-g4", '"machine_type": "g4-standard-12"'),
        ("1.31", {"machine_type": "a4-highgpu-8g"}, "gke-min-version", '"min_master_version": "1.31"'),
        ("1.36", {"machine_type": "g2-standard-4", "node_count": [2]}, "input-type", '"node_count": ['),
    ],
)
def test_a_finding_points_at_its_line(version, settings, rule, shown):
    text = plan(cluster(min_master_version=version), node_pool(cluster="lab", **settings))
    [finding] = check_text(text, "plan.json").findings
    assert finding.rule == rule
    assert shown in text.splitlines()[finding.line - 1]
