import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import tpu_oracle as oracle
from tests.support.manifests import (
    pod,
    tpu_spec,
)
from tests.support.tpu_findings import (
    said,
    verdicts,
)

RULE = "tpu-parallelism"


def serving(size):
    return ["vllm", "serve", "example/chat", f"--tensor-parallel-size={size}"]


def task(name, size):
    return "task.sky.yaml", f"resources:\n  accelerators: tpu-{name}\nrun: {' '.join(serving(size))}\n"


@pytest.mark.proves("tpu-parallelism")
@given(oracle.slices(lambda real: real.hosts <= 4), st.integers(1, 36))
def test_the_shards_must_fit_the_devices(real, size):
    too_many = size > real.chips * real.family.devices
    assert verdicts(real.job(command=serving(size))) == ({(RULE, "error")} if too_many else set())


def test_tpu7x_has_two_devices_a_chip():
    assert said(pod(tpu_spec("tpu7x", "2x2x1", command=serving(16))))[0] == (
        "error tpu-parallelism at command[3]: vLLM shards over 16 TPU devices (tensor 16), but its container "
        "has 8 (4 x 2 per chip)"
    )


def test_a_task_has_the_chips_of_its_type():
    assert (
        said(task("v5p-8", 8))[0]
        == "error tpu-parallelism at run: vLLM shards over 8 TPU devices (tensor 8), but its task has 4"
    )
    assert verdicts(task("v5p-8", 4)) == verdicts(task("v6e-8", 8)) == verdicts(task("v6e-16", 16)) == set()
    assert verdicts(task("v6e-16", 17)) == {(RULE, "error")}


def test_a_bare_pod_may_reach_its_whole_slice():
    assert verdicts(pod(tpu_spec("tpu-v6e-slice", "4x4", command=serving(16)))) == set()


def test_doubt_about_the_tpu_favours_the_job():
    assert verdicts(pod(tpu_spec("${TPU}", "2x2x1", command=serving(8)))) == set()
    assert verdicts(pod(tpu_spec("${TPU}", "2x2x1", command=serving(9)))) == {(RULE, "error")}
    assert (RULE, "error") not in verdicts(pod(tpu_spec("tpu99t", "2x2x1", command=serving(64))))


def test_privilege_shows_a_container_no_more_chips():
    spec = tpu_spec(command=serving(8))
    spec["containers"][0]["securityContext"] = {"privileged": True}
    assert verdicts(pod(spec)) == {(RULE, "error")}


def test_a_single_host_of_eight_chips_is_not_called_a_group():
    assert said(task("v6e-8", 9))[0].endswith("but its task has 8")


def test_a_topology_that_is_not_known_leaves_the_chips_of_the_pod():
    assert verdicts(pod(tpu_spec("tpu-v5p-slice", "${SHAPE}", command=serving(4)))) == set()
