import pytest
from hypothesis import given

from tests.support import tpu_oracle as oracle
from tests.support.blueprints import blueprint, module
from tests.support.tpu_findings import (
    node_pool,
    said,
    unchecked,
    verdicts,
    workload_policy,
)

RULE = "tpu-placement"


@pytest.mark.proves("tpu-placement")
@given(oracle.slices())
def test_only_multi_host_tpu7x_needs_a_policy(real):
    with_flag = node_pool(real.machine, f"--tpu-topology={real.topology}")
    with_policy = workload_policy(real.topology) + node_pool(real.machine, "--placement-policy=shape")
    assert verdicts(with_flag) == ({(RULE, "error")} if real.label == "tpu7x" and real.hosts > 1 else set())
    assert verdicts(with_policy) == ({(RULE, "warning")} if real.hosts == 1 else set())


def test_no_policy():
    assert said(node_pool("tpu7x-standard-4t", "--tpu-topology=2x2x2")) == [
        "error tpu-placement at --tpu-topology: tpu7x 2x2x2 spans 2 hosts, so the pool needs a named workload policy",
        "help: create a HIGH_THROUGHPUT workload policy with the accelerator topology 2x2x2, and give its "
        "name as the pool's placement policy",
    ]


def test_a_single_host_with_a_policy():
    assert said(workload_policy("2x2x1") + node_pool("tpu7x-standard-4t", "--placement-policy=shape")) == [
        "warning tpu-placement at --placement-policy: tpu7x 2x2x1 is a single host, and GKE may refuse such a"
        " pool with a policy that carries a topology",
        "help: leave the placement policy out",
        "see --accelerator-topology: the policy's topology",
    ]


@pytest.mark.parametrize("name", ["made-elsewhere", "$POLICY"])
def test_a_policy_out_of_sight_passes(name):
    assert verdicts(node_pool("tpu7x-standard-4t", "--tpu-topology=2x2x2", f"--placement-policy={name}")) == set()


def test_flags_out_of_sight_are_unchecked():
    assert unchecked(node_pool("tpu7x-standard-4t", "--tpu-topology=2x2x2", "$MORE"), RULE) == [
        "--placement-policy: the pool's placement policy is not known"
    ]


@pytest.mark.parametrize("topology", ["2x2x1", "2x2x2"])
def test_the_toolkit_attaches_a_policy_to_every_pool(topology):
    policy = module(
        "policy", name="shape", workload_policy={"type": "HIGH_THROUGHPUT", "accelerator_topology": topology}
    )
    text = blueprint(policy, module("pool", "policy", machine_type="tpu7x-standard-4t"))
    assert verdicts(("blueprint.yaml", text)) == set()
