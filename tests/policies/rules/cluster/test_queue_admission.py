"""A job as Kueue sees it: its pod sets, the flavors that suit them, and whom the queue admits."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from inline_snapshot import snapshot

from tests.support.checking import check_objects
from tests.support.clusters import KUEUE, QUEUE_NAME, cluster_queue, flavor, gpu_node, local_queue, queued, taint
from tests.support.findings import outcomes
from tests.support.kueue import config_map, job_of, replicated
from tests.support.manifests import GPU, deployment, gpu_spec, job, obj, pod_spec

RULE = "cluster-queue"
ONE = pod_spec(None, {GPU: 1})


def report(workload, *objects, **facts):
    return check_objects([queued(workload), local_queue(), *objects], **facts)


def verdict(workload, *objects, **facts):
    return outcomes(report(workload, *objects, **facts), RULE)


def advice(workload, *objects, **facts):
    found = report(workload, *objects, **facts).findings
    return [f"{each.message}; {each.help}" for each in found if each.rule == RULE]


def gpus(quota, **spec):
    return cluster_queue({"main": {GPU: quota}}, **spec)


@pytest.mark.proves("cluster-queue")
@given(st.lists(st.integers(0, 6), min_size=1, max_size=4), st.lists(st.integers(0, 9), min_size=1, max_size=3))
def test_groups_are_admissible_exactly_when_they_can_be_divided_among_the_flavors(sizes, quotas):
    def holds(choice):
        return all(sum(n for n, to in zip(sizes, choice, strict=True) if to == i) <= q for i, q in enumerate(quotas))

    fits = any(map(holds, product(range(len(quotas)), repeat=len(sizes))))
    queue = cluster_queue({f"f{number}": {GPU: quota} for number, quota in enumerate(quotas)})
    found = verdict(replicated(*((ONE, size) for size in sizes)), queue)
    assert set(found) == (set() if fits else {"error"})


@given(
    st.integers(1, 9),
    st.integers(0, 4),
    st.none() | st.integers(0, 4),
    st.integers(0, 6),
    st.none() | st.integers(0, 6),
)
def test_what_a_cohort_lends(pods, nominal, borrowing, other, lending):
    own = gpus(nominal if borrowing is None else (nominal, borrowing), cohortName="all")
    lender = gpus(other, name="other", cohortName="all")
    if lending is not None:
        lender["spec"]["resourceGroups"][0]["flavors"][0]["resources"][0]["lendingLimit"] = lending
    lent = other if lending is None else min(other, lending)
    never = borrowing is not None and pods > nominal + borrowing
    assert verdict(job(ONE, pods), own, lender) == (["error"] if never else ["warning"] * (pods > nominal + lent))


def test_cohorts_lend_across_their_tree():
    cohorts = [obj(KUEUE, "Cohort", {"parentName": "root"}, name) for name in ("left", "right")]
    queues = gpus(1, cohortName="left"), gpus(3, name="other", cohortName="right")
    assert verdict(job(ONE, 4), *queues) == ["warning"]
    assert verdict(job(ONE, 4), *queues, *cohorts) == []
    assert verdict(job(ONE, 5), *queues, *cohorts) == ["warning"]


def test_how_sums_are_worded():
    assert advice(replicated((ONE, 3), (ONE, 2)), gpus(4)) == snapshot(
        [
            "the job needs 5 nvidia.com/gpu (3 for g0 + 2 for g1), but the whole quota of ClusterQueue/shared in the flavor main is 4 nvidia.com/gpu; raise nominalQuota to 5 nvidia.com/gpu, or make the job smaller"
        ]
    )
    assert advice(replicated(*[(ONE, 2)] * 3), cluster_queue({"a": {GPU: 3}, "b": {GPU: 3}})) == snapshot(
        [
            "the job needs 6 nvidia.com/gpu (2 for g0 + 2 for g1 + 2 for g2), but each group takes its quota from one flavor, and the flavors a and b of ClusterQueue/shared cannot hold them that way; raise a flavor's nominalQuota, or make a group smaller"
        ]
    )
    assert advice(job(ONE, 4), gpus((1, 2), cohortName="all")) == snapshot(
        [
            "the job needs 4 nvidia.com/gpu (4 pods), but the whole quota of ClusterQueue/shared in the flavor main is 1 nvidia.com/gpu, and 3 nvidia.com/gpu with all that its borrowingLimit allows; raise nominalQuota or borrowingLimit until they add up to 4 nvidia.com/gpu, or make the job smaller"
        ]
    )


def ray(replicas, hosts=1, head=None):
    workers = {"groupName": "gpu", "replicas": replicas, "numOfHosts": hosts, "template": {"spec": ONE}}
    spec = {"headGroupSpec": {"template": {"spec": head or pod_spec(None, {})}}, "workerGroupSpecs": [workers]}
    return obj("ray.io/v1", "RayCluster", spec)


def server(size, groups, **more):
    template = {"size": size, "leaderTemplate": {"spec": ONE}, "workerTemplate": {"spec": ONE}, **more}
    return obj("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", {"replicas": groups, "leaderWorkerTemplate": template})


def roles(**counts):
    specs = {name: {"replicas": count, "template": {"spec": ONE}} for name, count in counts.items()}
    return obj("kubeflow.org/v1", "PyTorchJob", {"pytorchReplicaSpecs": specs})


@pytest.mark.parametrize(
    ("workload", "needed"),
    [
        (ray(3, 2), 6),
        (server(4, 9), 4),
        (server(4, 9, subGroupPolicy={"subGroupSize": 2}), 4),
        (roles(Master=1, Worker=3), 4),
        (obj("apps/v1", "StatefulSet", {"replicas": 5, "template": {"spec": ONE}}), 5),
        (deployment(ONE, 5), 1),
        (job(ONE, 8, metadata={"annotations": {"kueue.x-k8s.io/job-min-parallelism": "3"}}), 3),
    ],
)
def test_each_kind_is_counted_as_kueue_counts_it(workload, needed):
    assert (verdict(workload, gpus(needed)), verdict(workload, gpus(needed - 1))) == ([], ["error"])


def test_pods_that_name_the_queue_themselves_are_admitted_one_by_one():
    labelled = job(ONE, 8)
    labelled["spec"]["template"]["metadata"] = {"labels": {QUEUE_NAME: "training"}}
    assert outcomes(check_objects([labelled, local_queue(), gpus(1)]), RULE) == []


def test_a_count_that_is_not_known_is_unchecked():
    assert verdict(ray("${N}"), gpus(1)) == ["unchecked"]


def test_groups_without_accelerators_count():
    headed = ray(2, head=pod_spec(None, {"cpu": 8}))
    assert verdict(headed, gpus(2), config_map()) == ["error"]
    assert verdict(headed, cluster_queue({"main": {GPU: 2, "cpu": 8}})) == []
    assert advice(headed, cluster_queue({"main": {GPU: 2, "cpu": 4}})) == snapshot(
        [
            "the group head needs 8 cpu, but the whole quota of ClusterQueue/shared in the flavor main is 4 cpu; raise nominalQuota to 8 cpu, or make the job smaller"
        ]
    )
    both = replicated((pod_spec(None, {"cpu": 4}), 1), (pod_spec(None, {GPU: 1, "cpu": 2}), 2))
    assert verdict(both, cluster_queue({"main": {GPU: 2, "cpu": 7}})) == ["error"]
    assert verdict(both, gpus(2), config_map()) == ["error"]


def test_every_pod_is_charged_where_the_queue_covers_pods():
    assert verdict(ray(2), cluster_queue({"main": {GPU: 2, "pods": 3}})) == []
    assert advice(ray(2), cluster_queue({"main": {GPU: 2, "pods": 2}})) == snapshot(
        [
            "the job needs 3 pods (2 for gpu + 1 for head), but the whole quota of ClusterQueue/shared in the flavor main is 2 pods; raise nominalQuota to 3 pods, or make the job smaller"
        ]
    )


def test_more_groups_than_a_workload_holds():
    assert verdict(replicated(*[(ONE, 1)] * 18), gpus(18)) == []
    assert verdict(replicated(*[(ONE, 1)] * 19), gpus(19)) == ["warning"]


@pytest.mark.parametrize(
    ("toleration", "expected"),
    [
        ({"key": "spot", "value": "true"}, []),
        ({"operator": "Exists"}, []),
        ({"key": "${KEY}", "operator": "Exists"}, []),
        ({"key": "spot", "value": "false"}, ["error"]),
        ({"key": "spot", "operator": "Exists", "effect": "NoExecute"}, ["error"]),
    ],
)
def test_a_flavors_taint_is_tolerated_by_the_pod_or_the_flavor(toleration, expected):
    taints = [taint("spot", "true"), taint("soft", effect="PreferNoSchedule")]
    assert verdict(job(ONE | {"tolerations": [toleration]}), gpus(1), flavor(nodeTaints=taints)) == expected
    assert verdict(job(ONE), gpus(1), flavor(nodeTaints=taints, tolerations=[toleration])) == expected


def test_the_toleration_that_a_request_earns_is_not_on_a_jobs_template():
    objects = gpus(1), flavor(nodeTaints=[taint(GPU)])
    assert verdict(deployment(ONE), *objects) == []
    assert verdict(job(ONE), *objects) == ["warning"]
    assert verdict(job(gpu_spec()), *objects, cluster=[gpu_node()]) == ["error"]


TOPOLOGY = obj(KUEUE, "Topology", {"levels": [{"nodeLabel": "block"}, {"nodeLabel": "rack"}]}, "dc")


@pytest.mark.parametrize(
    ("annotations", "expected"),
    [
        ({}, []),
        ({"required-topology": "rack"}, []),
        ({"unconstrained-topology": "true"}, []),
        ({"required-topology": "${LEVEL}"}, []),
        ({"preferred-topology": "row"}, ["error"]),
        ({"required-topology": "block", "slice-required-topology": "rack", "slice-size": "1"}, []),
        ({"required-topology": "rack", "slice-required-topology": "block", "slice-size": "1"}, ["error"]),
        ({"slice-required-topology-constraints": '[{"topology": "row", "size": 1}]'}, ["error"]),
    ],
)
def test_the_levels_of_a_flavors_topology(annotations, expected):
    assert verdict(job_of(ONE, 1, annotations), gpus(1), flavor(topologyName="dc"), TOPOLOGY) == expected
    assert verdict(job_of(ONE, 1, annotations), gpus(1), flavor(topologyName="dc")) == []


def test_a_topology_and_the_request_for_one_go_together():
    assert advice(job_of(ONE, 1, {"required-topology": "rack"}), gpus(1), flavor()) == snapshot(
        [
            "the job can use no flavor that ClusterQueue/shared has for nvidia.com/gpu: main has no topologyName, and the pod asks for a topology; give the flavor a topologyName, or remove the annotation"
        ]
    )
    mixed = cluster_queue({"main": {GPU: 8}, "plain": {GPU: 1}}), flavor(topologyName="dc"), flavor("plain")
    assert verdict(job(ONE, 1), *mixed) == []
    assert verdict(job(ONE, 2), *mixed) == ["error"]
    assert verdict(job_of(ONE, 2, {"required-topology": "rack"}), *mixed) == []


@pytest.mark.parametrize(
    ("selector", "labels", "expected"),
    [
        (None, None, ["error"]),
        ({"matchLabels": {"kubernetes.io/metadata.name": "default"}}, None, []),
        ({"matchLabels": {"kubernetes.io/metadata.name": "other"}}, None, ["error"]),
        ({"matchLabels": {"team": "a"}}, None, ["unchecked"]),
        ({"matchLabels": {"team": "a"}}, {"team": "a"}, []),
        ({"matchLabels": {"team": "a"}}, {}, ["error"]),
        ({"matchLabels": {"team": "${TEAM}"}}, {"team": "b"}, ["unchecked"]),
        ({"matchExpressions": [{"key": "team", "operator": "NotIn", "values": ["a"]}]}, {}, []),
        ({"matchExpressions": [{"key": "team", "operator": "DoesNotExist"}]}, {"team": "a"}, ["error"]),
    ],
)
def test_which_namespaces_a_queue_admits(selector, labels, expected):
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "default", "labels": labels}}
    cluster = None if labels is None else [namespace]
    assert verdict(replicated((ONE, 1), (ONE, 1)), gpus(2, namespaceSelector=selector), cluster=cluster) == expected


def test_a_namespace_that_is_chosen_on_applying_is_not_held_to_the_selector():
    local = obj(KUEUE, "LocalQueue", {"clusterQueue": "shared"}, "training")
    queue = gpus(1, namespaceSelector={"matchLabels": {"kubernetes.io/metadata.name": "team"}})
    assert outcomes(check_objects([queued(job(ONE)), local, queue]), RULE) == ["unchecked"]


def test_a_stopped_queue_warns():
    assert verdict(job(ONE), gpus(1, stopPolicy="Hold")) == ["warning"]


def test_a_train_job_is_held_to_what_it_writes_itself():
    trainer = {"numNodes": 4, "resourcesPerNode": {"limits": {GPU: 2}}}
    manifest = obj("trainer.kubeflow.org/v1alpha1", "TrainJob", {"runtimeRef": {"name": "torch"}, "trainer": trainer})
    assert verdict(manifest, gpus(8)) == ["unchecked"]
    assert sorted(verdict(manifest, gpus(7))) == ["unchecked", "warning"]
    assert "error" in verdict(manifest, gpus(8, namespaceSelector=None))
