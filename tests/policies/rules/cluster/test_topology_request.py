import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from inline_snapshot import snapshot

from tests.support.checking import check_objects
from tests.support.clusters import gpu_node, queued
from tests.support.findings import outcomes
from tests.support.kueue import job_of, replicated
from tests.support.manifests import GPU, gpu_spec, pod_spec

RULE = "cluster-topology-request"
ONE = pod_spec(None, {GPU: 1})
MODES = {"required-topology": "a.io/block", "preferred-topology": "rack", "unconstrained-topology": "true"}
CONSTRAINTS = "slice-required-topology-constraints"


def verdict(workload, **facts):
    return outcomes(check_objects(queued(workload), **facts), RULE)


@pytest.mark.proves("cluster-topology-request")
@given(
    st.integers(1, 8),
    st.sets(st.sampled_from(sorted(MODES))),
    st.booleans(),
    st.none() | st.integers(-1, 9),
    st.none() | st.lists(st.integers(0, 9), max_size=4),
)
def test_a_request_is_refused_exactly_when_kueue_refuses_it(pods, modes, has_level, size, layers):
    annotations = {mode: MODES[mode] for mode in modes}
    accepted = len(modes) < 2 and has_level == (size is not None)
    if has_level:
        annotations["slice-required-topology"] = "host"
    if size is not None:
        annotations["slice-size"] = str(size)
        accepted &= 1 <= size <= pods
    if layers is not None:
        annotations[CONSTRAINTS] = json.dumps([{"topology": f"l{i}", "size": n} for i, n in enumerate(layers)])
        accepted &= not has_level and len(layers) in (1, 2, 3) and 0 not in layers and layers[0] <= pods
        accepted = accepted and all(layers[i - 1] % layers[i] == 0 for i in range(1, len(layers)))
    manifest = job_of(ONE, pods, annotations)
    assert set(verdict(manifest)) == (set() if accepted else {"error"})
    assert set(outcomes(check_objects(manifest), RULE)) == (set() if accepted else {"warning"})


def test_what_is_said_of_bad_values():
    def message_for(name, value):
        report = check_objects(queued(job_of(ONE, 2, {name: value})))
        (finding,) = (each for each in report.findings if each.rule == RULE)
        return finding.message

    assert message_for("required-topology", "a rack") == snapshot(
        "Kueue refuses podset-required-topology: 'a rack', which is no label key"
    )
    assert message_for("unconstrained-topology", "yes") == snapshot(
        "Kueue refuses podset-unconstrained-topology: 'yes', which is no boolean"
    )
    assert message_for("slice-size", "two") == snapshot("Kueue refuses a slice size of 'two'")
    assert message_for(CONSTRAINTS, "[" * 5000) == snapshot(
        "Kueue refuses podset-slice-required-topology-constraints: it is no JSON list of topologies and sizes"
    )
    assert message_for("group-name", "7") == snapshot("Kueue refuses the number 7 as the name of a group")


def test_placeholders_pass():
    annotations = {"required-topology": "${LEVEL}", "slice-required-topology": "host", "slice-size": "${SIZE}"}
    assert verdict(job_of(ONE, 2, annotations)) == []


def test_a_jobsets_slices_span_its_replicas_and_may_have_a_default_size():
    level = {"slice-required-topology": "host"}
    assert verdict(replicated((ONE, 4, level | {"slice-size": "3"}))) == []
    assert verdict(replicated((ONE, 4, level | {"slice-size": "5"}))) == ["error"]
    assert verdict(replicated((ONE, 4, level))) == ["warning"]


def test_a_group_pairs_one_leader_with_its_workers():
    rack, leader = {"group-name": "g", "required-topology": "rack"}, pod_spec(None, {"cpu": 1})
    assert verdict(replicated((leader, 1, rack), (ONE, 4, rack))) == []
    assert verdict(replicated((leader, 1), (ONE, 4, rack))) == ["error"]
    assert verdict(replicated((leader, 2, rack), (ONE, 4, rack))) == ["error"]
    assert verdict(replicated((leader, 1, rack | {"required-topology": "block"}), (ONE, 4, rack))) == ["error"]
    assert verdict(replicated((leader, 1, MODES), (ONE, 4))) == ["error"]


@pytest.mark.parametrize(
    ("mode", "pods", "expected"), [("required", 2, []), ("required", 3, ["warning"]), ("preferred", 3, [])]
)
def test_pods_that_must_share_a_node(mode, pods, expected):
    manifest = job_of(gpu_spec(), pods, {f"{mode}-topology": "kubernetes.io/hostname"})
    assert verdict(manifest, cluster=[gpu_node(gpus=2, machine="g2-standard-24")]) == expected
