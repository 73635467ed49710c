"""A TrainJob together with its runtime, from the checked files and from the cluster."""

import json

import pytest

from tests.support.checking import check_files, check_objects, errors, fired
from tests.support.clusters import cluster_queue, local_queue, queued
from tests.support.manifests import GPU, TPU, TPU_TOPOLOGY, pod_spec, tpu_spec
from tests.support.trainer import runtime, train_job

SLICE = runtime(tpu_spec(topology="4x4"))
HOSTS = {"tpu-host-count"}
DOORS = {
    "objects": lambda job, base: check_objects([job, base]),
    "files": lambda job, base: check_files({"job.json": json.dumps(job), "runtime.json": json.dumps(base)}, ["."]),
    "cluster": lambda job, base: check_objects(job, cluster=[base]),
}


@pytest.fixture(params=DOORS.values(), ids=DOORS)
def check(request):
    return request.param


@pytest.mark.parametrize(
    ("nodes", "default", "expected"), [(4, 1, set()), (3, 4, HOSTS), (None, 4, set()), (None, None, HOSTS)]
)
def test_the_jobs_count_then_the_runtimes_must_fill_the_slice(check, nodes, default, expected):
    report = check(train_job(nodes), runtime(tpu_spec(topology="4x4"), numNodes=default))
    assert errors(report) == expected
    assert [(each.subject, each.field) for each in report.findings] == [
        ("TrainJob/train", "spec.trainer.numNodes")
    ] * len(expected)


def test_a_runtime_alone_has_no_pod_count_but_its_topology_is_checked():
    assert check_objects(runtime(tpu_spec(topology="4x4"), numNodes=1)).findings == []
    assert errors(check_objects(runtime(tpu_spec(topology="3x3"))))


def test_without_accelerators_neither_counts_as_checked():
    assert check_objects([train_job(3), runtime(pod_spec())]).subjects == 0
    assert check_objects(train_job(3)).subjects == 0


def test_a_patch_replaces_the_runtimes_topology(check):
    patch = [{"targetJobs": [{"name": "node"}], "spec": {"nodeSelector": {TPU_TOPOLOGY: "2x4"}}}]
    assert check(train_job(2, podTemplateOverrides=patch), SLICE).findings == []
    patch[0]["targetJobs"][0]["name"] = "${JOB}"
    assert errors(check(train_job(2, podTemplateOverrides=patch), SLICE)) == set()


@pytest.mark.parametrize(
    ("own", "expected"),
    [({"requests": {GPU: 1}}, set()), ({"limits": {GPU: 2}}, set()), ({"requests": {GPU: 2}}, {"gpu-request"})],
)
def test_resources_are_wrong_only_if_merging_and_replacing_both_fail(check, own, expected):
    assert errors(check(train_job(1, own), runtime(pod_spec(None, {GPU: 1}, {GPU: 1})))) == expected


@pytest.mark.parametrize("resources", [{"limits": {GPU: "${GPUS}"}}, {"limits": "${LIMITS}"}, "${RESOURCES}"])
def test_a_limit_that_may_equal_the_jobs_request_is_not_missing(check, resources):
    spec = pod_spec()
    spec["containers"][0]["resources"] = resources
    assert errors(check(train_job(1, {"requests": {GPU: 1}}), runtime(spec))) == set()


@pytest.mark.parametrize("resources", [{"requests": {GPU: "${GPUS}"}}, {"requests": "${REQUESTS}"}, "${RESOURCES}"])
def test_a_placeholder_in_the_runtime_does_not_hide_the_jobs_own_limit(check, resources):
    spec = pod_spec()
    spec["containers"][0]["resources"] = resources
    assert errors(check(train_job(1, {"limits": {GPU: 0.5}}), runtime(spec))) == {"gpu-request"}


def test_a_namespaced_runtime_serves_only_its_namespace(check):
    job = train_job(3, runtimeRef={"name": "jax", "kind": "TrainingRuntime"})
    for namespace, expected in (("default", HOSTS), ("other", set())):
        base = SLICE | {"kind": "TrainingRuntime", "metadata": {"name": "jax", "namespace": namespace}}
        assert errors(check(job, base)) == expected


def test_one_in_another_folder_only_warns_and_the_clusters_comes_before_it():
    files = {"a/job.json": json.dumps(train_job(3)), "b/runtime.json": json.dumps(SLICE)}
    assert fired(check_files(files)) == {("tpu-host-count", "warning")}
    assert fired(check_files(files, cluster=[SLICE])) == {("tpu-host-count", "error")}


def test_a_fault_in_the_clusters_runtime_names_it():
    [finding] = check_objects(train_job(4), cluster=[runtime(tpu_spec(topology="3x3"))]).findings
    assert finding.field.endswith(" of ClusterTrainingRuntime/jax")
    files = {"job.json": json.dumps(train_job(4))}
    [finding] = check_files(files, cluster=[runtime(tpu_spec(topology="3x3"))]).findings
    assert finding.message.endswith(" of ClusterTrainingRuntime/jax)")


@pytest.mark.parametrize(("quota", "expected"), [(16, set()), (15, {"cluster-queue"})])
def test_the_runtimes_chips_are_charged_to_the_jobs_queue(quota, expected):
    cluster = [SLICE, local_queue(), cluster_queue({"main": {TPU: quota}})]
    assert errors(check_objects(queued(train_job(4)), cluster=cluster)) == expected


@pytest.mark.parametrize(("quota", "expected"), [(3, set()), (2, {"cluster-queue"})])
def test_a_launcher_that_trains_is_one_of_the_nodes(quota, expected):
    base = runtime(pod_spec(), jobs=("node", "launcher"), mpi={"runLauncherAsNode": True})
    cluster = [base, local_queue(), cluster_queue({"main": {GPU: quota}})]
    assert errors(check_objects(queued(train_job(3, {"limits": {GPU: 1}})), cluster=cluster)) == expected
