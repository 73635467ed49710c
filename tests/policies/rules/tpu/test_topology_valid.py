import pytest
from hypothesis import given
from hypothesis import strategies as st
from inline_snapshot import snapshot

from tests.support import tpu_oracle as oracle
from tests.support.findings import reported
from tests.support.manifests import (
    pod,
    tpu_spec,
)
from tests.support.tpu_findings import (
    check,
    compute_class,
    node_pool,
    only_finding,
    repaired,
    sliced,
    tpu_vm,
    unchecked,
    verdicts,
    workload_policy,
)

RULE = "tpu-topology-valid"


@pytest.mark.proves("tpu-topology-valid")
@given(oracle.multi_host(), st.lists(st.sampled_from([1, 2, 3, 4, 6, 8, 16]), min_size=1, max_size=3))
def test_impossible_shapes_are_denied_and_real_ones_pass(real, sides):
    other = real._replace(dimensions=(4, *sides))
    found = verdicts(pod(other.spec()))
    if oracle.host_sizes(real.family, other.dimensions):
        assert found == set()
    elif oracle.surely_impossible(real.family, other.dimensions):
        assert found == {(RULE, "error")}
        offer = only_finding(pod(other.spec())).help.split()[1]
        assert verdicts(pod(tpu_spec(real.label, offer))) == set()
    else:
        assert {rule for rule, _ in found} == {RULE}


def test_a_shape_off_the_list():
    assert reported(check(pod(tpu_spec("tpu-v6e-slice", "4x2")))) == snapshot("""\
error[tpu-topology-valid] v6e has no 4x2 topology; it has 1x1, 2x2, 2x4, 4x4, 4x8, 8x8, 8x16 or 16x16
  at spec.nodeSelector[cloud.google.com/gke-tpu-topology]
  see spec.nodeSelector[cloud.google.com/gke-tpu-accelerator]: this is v6e
  help: use 2x4 (8 chips on 2 hosts)
""")


def test_the_wrong_number_of_dimensions():
    assert reported(check(pod(tpu_spec("tpu7x", "4x4")))) == snapshot("""\
error[tpu-topology-valid] tpu7x topologies have 3 dimensions, but 4x4 has 2
  at spec.nodeSelector[cloud.google.com/gke-tpu-topology]
  see spec.nodeSelector[cloud.google.com/gke-tpu-accelerator]: this is tpu7x
  help: use 2x2x4 (16 chips on 4 hosts)
""")


@pytest.mark.parametrize(
    ("label", "topology", "expected"),
    [
        (
            "tpu7x",
            "1x2x2",
            snapshot("""\
error[tpu-topology-valid] tpu7x has no 1x2x2 topology: the dimensions of a multi-host slice are even
  at spec.nodeSelector[cloud.google.com/gke-tpu-topology]
  see spec.nodeSelector[cloud.google.com/gke-tpu-accelerator]: this is tpu7x
  help: use 2x2x1 (4 chips on 1 host)
"""),
        ),
        (
            "tpu7x",
            "8x4x4",
            snapshot("""\
error[tpu-topology-valid] tpu7x has no 8x4x4 topology: the dimensions must ascend
  at spec.nodeSelector[cloud.google.com/gke-tpu-topology]
  see spec.nodeSelector[cloud.google.com/gke-tpu-accelerator]: this is tpu7x
  help: use 4x4x8 (128 chips on 32 hosts)
"""),
        ),
        (
            "tpu7x",
            "4x20x116",
            snapshot("""\
error[tpu-topology-valid] 4x20x116 is 9280 chips, but a whole tpu7x pod has 9216
  at spec.nodeSelector[cloud.google.com/gke-tpu-topology]
  see spec.nodeSelector[cloud.google.com/gke-tpu-accelerator]: this is tpu7x
  help: use 16x24x24 (9216 chips on 2304 hosts)
"""),
        ),
        (
            "tpu7x",
            "4x4x6",
            snapshot("""\
warning[tpu-topology-valid] 4x4x6 may not exist on tpu7x: beyond 2x4x4, every documented dimension is a multiple of 4
  at spec.nodeSelector[cloud.google.com/gke-tpu-topology]
  see spec.nodeSelector[cloud.google.com/gke-tpu-accelerator]: this is tpu7x
  help: use 4x4x4 (64 chips on 16 hosts) or 4x4x8 (128 chips on 32 hosts)
"""),
        ),
        (
            "tpu7x",
            "4x4x260",
            snapshot("""\
warning[tpu-topology-valid] 4x4x260 is 4160 chips, which is larger or longer than any documented tpu7x slice
  at spec.nodeSelector[cloud.google.com/gke-tpu-topology]
  see spec.nodeSelector[cloud.google.com/gke-tpu-accelerator]: this is tpu7x
  help: use 4x20x52 (4160 chips on 1040 hosts)
"""),
        ),
        (
            "tpu-v4-podslice",
            "8x4x4",
            snapshot("""\
warning[tpu-topology-valid] 8x4x4 may not exist on v4: GKE documents only ascending dimensions
  at spec.nodeSelector[cloud.google.com/gke-tpu-topology]
  see spec.nodeSelector[cloud.google.com/gke-tpu-accelerator]: this is v4
  help: use 4x4x8 (128 chips on 32 hosts)
"""),
        ),
        (
            "tpu-v4-podslice",
            "16x16x16",
            snapshot("""\
warning[tpu-topology-valid] 16x16x16 is 4096 chips, which is larger or longer than any documented v4 slice
  at spec.nodeSelector[cloud.google.com/gke-tpu-topology]
  see spec.nodeSelector[cloud.google.com/gke-tpu-accelerator]: this is v4
  help: use 12x16x16 (3072 chips on 768 hosts)
"""),
        ),
        (
            "${TPU}",
            "2x6",
            snapshot("""\
error[tpu-topology-valid] no known TPU has a 2x6 topology
  at spec.nodeSelector[cloud.google.com/gke-tpu-topology]
  help: use 2x4 (8 chips on 2 hosts) or 4x4 (16 chips on 4 hosts)
"""),
        ),
    ],
)
def test_each_flaw(label, topology, expected):
    assert reported(check(pod(tpu_spec(label, topology)))) == expected


@pytest.mark.parametrize(
    ("label", "topology"),
    [
        ("tpu7x", "16x24x24"),
        ("tpu7x", "4x4x256"),
        ("tpu7x", "4x12x16"),
        ("tpu-v4-podslice", "12x16x16"),
        ("tpu-v5p-slice", "16x16x24"),
        ("tpu-v3-slice", "32x32"),
        ("${TPU}", "2x4x8"),
    ],
)
def test_the_edges_pass(label, topology):
    assert verdicts(pod(tpu_spec(label, topology))) == set()


def test_a_machine_that_cannot_build_the_shape():
    assert reported(check(node_pool("ct6e-standard-8t", "--tpu-topology=4x4"))) == snapshot("""\
error[tpu-topology-valid] a 4x4 slice cannot be built of ct6e-standard-8t machines
  at --tpu-topology
  see --machine-type: 8 chips per machine
  help: use 2x4 (8 chips on 1 host), or the machine type ct6e-standard-4t
""")


def test_a_shape_in_a_type_name():
    assert reported(check(tpu_vm("v6e-2x6"))) == snapshot("""\
error[tpu-topology-valid] v6e has no 2x6 topology; it has 1x1, 2x2, 2x4, 4x4, 4x8, 8x8, 8x16 or 16x16
  at --accelerator-type
  help: use 2x4 (8 chips on 2 hosts) or 4x4 (16 chips on 4 hosts)
""")


def test_a_near_miss():
    assert reported(check(pod(tpu_spec("tpu-v6e-slice", "2X2")))) == snapshot("""\
error[tpu-topology-valid] '2X2' is not a topology: the separator must be a lower-case x, not 'X'
  at spec.nodeSelector[cloud.google.com/gke-tpu-topology]
  help: write 2x2
  unsafe fix: write 2x2
    spec.nodeSelector[cloud.google.com/gke-tpu-topology] = '2x2'
""")
    assert verdicts(repaired(pod(tpu_spec("tpu-v6e-slice", "2x2 ")))) == set()
    assert verdicts(sliced("4X4X4", 16)) == {(RULE, "error")}


def test_no_topology_at_all():
    assert reported(check(pod(tpu_spec("tpu-v6e-slice", "v6e-4")))) == snapshot("""\
error[tpu-topology-valid] 'v6e-4' is not a topology: it must be positive whole numbers joined by x, such as 4x8 or 4x4x8
  at spec.nodeSelector[cloud.google.com/gke-tpu-topology]
  help: give the chips along each dimension, not a count or a type name
""")
    assert verdicts(pod(tpu_spec("tpu-v6e-slice", ""))) == {(RULE, "error")}
    assert verdicts(compute_class({"tpu": {"type": "tpu-v6e-slice", "topology": ""}})) == set()


def test_a_pool_of_unknown_machines_may_be_for_gpus():
    assert verdicts(workload_policy("1x72") + node_pool("$MACHINE", "--placement-policy=shape")) == set()


def test_an_unknown_tpu_may_have_any_shape():
    assert verdicts(pod(tpu_spec("tpu99i", "4x8x36x2"))) == {("tpu-accelerator-valid", "warning")}
    assert (RULE, "warning") in verdicts(pod(tpu_spec("tpu99i", "ring-16")))


def test_past_the_limit_it_is_left_to_the_input_rule():
    assert verdicts(pod(tpu_spec("tpu7x", "4x4x" + "4" * 10))) == {("input-limit", "error")}


def test_a_placeholder_is_unchecked():
    assert unchecked(pod(tpu_spec("tpu7x", "<shape>")), RULE) == snapshot(
        ["gke-tpu-topology: the topology is not known"]
    )


def test_shapes_are_offered_for_an_unknown_tpu_too():
    assert reported(check(pod(tpu_spec("${TPU}", "2x6")))) == snapshot("""\
error[tpu-topology-valid] no known TPU has a 2x6 topology
  at spec.nodeSelector[cloud.google.com/gke-tpu-topology]
  help: use 2x4 (8 chips on 2 hosts) or 4x4 (16 chips on 4 hosts)
""")


def test_a_request_that_no_host_has_does_not_count_the_hosts_on_offer():
    assert reported(check(pod(tpu_spec("tpu7x", "4x4", 2)))) == snapshot("""\
error[tpu-topology-valid] tpu7x topologies have 3 dimensions, but 4x4 has 2
  at spec.nodeSelector[cloud.google.com/gke-tpu-topology]
  see spec.nodeSelector[cloud.google.com/gke-tpu-accelerator]: this is tpu7x
  help: use 2x2x4 (16 chips on 4 hosts)
""")


def test_a_long_text_is_cut_short():
    assert reported(check(pod(tpu_spec(topology="a" * 61)))) == snapshot("""\
error[tpu-topology-valid] 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa' is not a topology: it must be positive whole numbers joined by x, such as 4x8 or 4x4x8
  at spec.nodeSelector[cloud.google.com/gke-tpu-topology]
  help: give the chips along each dimension, not a count or a type name
""")


def test_a_sites_tpu_may_have_only_shapes_of_cubes():
    machines = {"ct9-standard-4t": {"chips": 4, "cpus": 224, "memory_gb": 960, "joins": True}}
    entry = {"label": "tpu9", "machines": machines, "cubes": {"pod_chips": 4096}, "source": "a preview"}
    policy = {"catalog": {"tpus": {"v9": entry}}}
    assert verdicts(pod(tpu_spec("tpu9", "4x4x8")), policy=policy) == set()
    assert verdicts(pod(tpu_spec("tpu9", "4x8x4")), policy=policy) == {(RULE, "error")}
    assert only_finding(pod(tpu_spec("tpu9", "2x2x2")), policy=policy).message == snapshot(
        "2x2x2 may not exist on v9: every documented dimension is a multiple of 4"
    )
