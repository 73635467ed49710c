from pathlib import Path

import pytest

from tests.support.blueprints import blueprint, deployment, module
from tests.support.checking import check_files, check_text, errors

EXAMPLES = Path(__file__).parents[4] / "examples" / "toolkit"
VARIABLES = {"tpu_topology": "2x2x4", "num_slices": 2, "version_prefix": "1.35.", "enable_ml_diagnostics": True}
BLUEPRINT = blueprint(
    module("cluster"),
    module(
        "policy",
        name="slice",
        workload_policy={"type": "HIGH_THROUGHPUT", "accelerator_topology": "$(vars.tpu_topology)"},
    ),
    module("pool", "cluster", "policy", machine_type="tpu7x-standard-4t"),
    **dict.fromkeys(VARIABLES),
)


def check(**changes):
    text = deployment(**VARIABLES | changes)
    return text, check_files({"tpu.yaml": BLUEPRINT, "tpu-deployment.yaml": text}, ["tpu.yaml"])


def test_the_examples():
    assert not check_text((EXAMPLES / "good.yaml").read_text()).findings
    assert errors(check_text((EXAMPLES / "bad.yaml").read_text())) == {"tpu-host-count", "gke-min-version"}


@pytest.mark.parametrize("changes", [{}, {"static_node_count": 4}, {"tpu_topology": "2x2x1"}, {"tpu_topology": None}])
def test_a_valid_or_unfinished_pair_passes(changes):
    assert not check(**changes)[1].findings


@pytest.mark.parametrize(
    ("name", "value", "rule"),
    [
        ("tpu_topology", "3x3x3", "tpu-topology-divisible"),
        ("tpu_topology", "4x4", "tpu-topology-valid"),
        ("static_node_count", 8, "tpu-host-count"),
        ("static_node_count", "four", "input-type"),
        ("version_prefix", "1.34.", "gke-min-version"),
    ],
)
def test_a_finding_points_at_its_line_of_the_deployment_file(name, value, rule):
    text, report = check(**{name: value})
    [finding] = report.findings
    assert (finding.rule, finding.path, finding.field) == (rule, "tpu-deployment.yaml", f"vars.{name}")
    assert text.splitlines()[finding.line - 1].startswith(f"  {name}:")


def test_the_default_version_is_unchecked_and_never_denied():
    text = blueprint(module("cluster"), module("pool", "cluster", machine_type="a4-highgpu-8g"))
    report = check_text(text)
    assert (report.ok, {each.rule for each in report.unchecked}) == (True, {"gke-min-version"})
    assert errors(check_text(text, gke_version="1.31")) == {"gke-min-version"}
