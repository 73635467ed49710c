from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from inline_snapshot import snapshot

from tests.support.checking import check_objects
from tests.support.clusters import cluster_queue, gpu_node, local_queue
from tests.support.findings import outcomes
from tests.support.manifests import GPU, obj, pod_spec

RULE = "cluster-queue-capability"


def task(limits, replicas, **fields):
    return {"name": "task", "replicas": replicas, "template": {"spec": pod_spec(None, limits)}, **fields}


def volcano_job(*tasks, **spec):
    return obj("batch.volcano.sh/v1alpha1", "Job", {"tasks": list(tasks), **spec})


def queue(capability, name="default"):
    return obj("scheduling.volcano.sh/v1beta1", "Queue", {"capability": capability}, name)


def verdict(manifest, *cluster):
    return outcomes(check_objects(manifest, cluster=list(cluster) or None), RULE)


@pytest.mark.proves("cluster-queue-capability")
@given(st.lists(st.tuples(st.integers(1, 4), st.integers(1, 3)), min_size=1, max_size=3), st.integers(0, 20), st.data())
def test_it_warns_exactly_when_no_large_enough_set_of_pods_fits(tasks, ceiling, data):
    everyone = sum(replicas for _, replicas in tasks)
    least = data.draw(st.none() | st.integers(1, everyone))
    fits = any(
        sum(running) >= (least or everyone)
        and sum(n * each[0] for n, each in zip(running, tasks, strict=True)) <= ceiling
        for running in product(*(range(replicas + 1) for _, replicas in tasks))
    )
    manifest = volcano_job(*(task({GPU: gpus}, replicas) for gpus, replicas in tasks), minAvailable=least)
    assert verdict(manifest, queue({GPU: ceiling})) == ([] if fits else ["warning"])


def test_tasks_without_accelerators_and_their_own_minimums_count():
    manifest = volcano_job(task({"cpu": 4}, 1), task({GPU: 1, "cpu": 2}, 8, minAvailable=2), queue="research")
    assert verdict(manifest, queue({GPU: 2, "cpu": 8}, "research")) == []
    (finding,) = check_objects([manifest, queue({"cpu": 7}, "research")]).findings
    assert (finding.message, finding.help) == snapshot(
        (
            "the job needs at least 8 cpu for the 3 pods that it starts with, but the capability of Queue/research is 7 cpu, so it stays Pending",
            "raise the capability to 8 cpu, or lower minAvailable or the requests",
        )
    )


def test_the_advised_capability_is_enough_where_it_is_rounded():
    manifest = volcano_job(task({GPU: 1, "memory": "10G"}, 3))
    (finding,) = check_objects([manifest, queue({"memory": "1Gi"})]).findings
    assert finding.help.startswith("raise the capability to 27.94Gi")
    assert [verdict(manifest, queue({"memory": each})) for each in ("27.93Gi", "27.94Gi")] == [["warning"], []]


def test_what_is_not_listed_is_unlimited_and_what_is_not_known_is_unchecked():
    assert verdict(volcano_job(task({GPU: 1}, 9)), queue({"cpu": 1})) == []
    assert verdict(volcano_job(task({GPU: 1}, 9))) == []
    assert verdict(volcano_job(task({GPU: 1}, 9)), gpu_node()) == ["unchecked"]
    assert verdict(volcano_job(task({GPU: 1}, 9), minAvailable="${N}"), queue({GPU: 1})) == ["unchecked"]


def test_kueues_default_queue_does_not_take_it():
    objects = [volcano_job(task({GPU: 1}, 9)), local_queue("default"), cluster_queue({"main": {GPU: 1}})]
    assert outcomes(check_objects(objects), "cluster-queue") == []
