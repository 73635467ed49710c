"""Objects that pass only because of another role, patch or object. A placeholder for any part of them denies nothing."""

import pytest

from chipgate.fields.document import field_name
from tests.support.checking import check_objects, errors, fired
from tests.support.clusters import compute_class, queued
from tests.support.manifests import GPU, TPU, TPU_TOPOLOGY, gpu_spec, job, obj, pod_spec, tpu_spec
from tests.support.servers import VLLM
from tests.support.trainer import runtime, train_job
from tests.support.variations import routes, with_value

HOST = {"spec": tpu_spec(topology="4x4")}
BARE = pod_spec(None, {TPU: 4})
SERVE = ["vllm", "serve", "team/model", "--pipeline-parallel-size=3", "--distributed-executor-backend=ray"]


def group(leader, worker, size):
    templates = {"leaderTemplate": leader, "workerTemplate": worker, "size": size}
    return obj("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", {"leaderWorkerTemplate": templates})


def patch(selector):
    jobs = [{"name": "node", "template": {"spec": {"template": {"spec": {"nodeSelector": selector}}}}}]
    return {"trainingRuntimeSpec": {"template": {"spec": {"replicatedJobs": jobs}}}}


TWO_PATCHES = [patch(HOST["spec"]["nodeSelector"]), patch({TPU_TOPOLOGY: "2x4"})]
ROLES = {"Master": {"replicas": 1, "template": HOST}, "Worker": {"replicas": 3, "template": HOST}}
TASKS = [{"name": name.lower(), **role} for name, role in ROLES.items()]
SERVER = {"name": "kserve-container", "image": "team/server", "resources": {"limits": {GPU: 1}}}
MODEL = {"modelFormat": {"name": "any"}, "runtime": "chat", "resources": {"requests": {GPU: 1}}}
PASSING = {
    "a leader on the slice": [group(HOST, HOST, 4)],
    "a leader in the pipeline": [group({"spec": gpu_spec()}, {"spec": gpu_spec(image=VLLM, command=SERVE)}, 3)],
    "a master on the slice": [obj("kubeflow.org/v1", "PyTorchJob", {"pytorchReplicaSpecs": ROLES})],
    "two tasks on the slice": [obj("batch.volcano.sh/v1alpha1", "Job", {"tasks": TASKS})],
    "a later patch": [train_job(2, {"limits": {TPU: 4}}, runtimePatches=TWO_PATCHES)],
    "a later patch over a runtime": [train_job(2, runtimePatches=TWO_PATCHES), runtime(BARE)],
    "a runtime's limit": [
        obj("serving.kserve.io/v1beta1", "InferenceService", {"predictor": {"model": MODEL}}),
        obj("serving.kserve.io/v1alpha1", "ServingRuntime", {"containers": [SERVER]}, name="chat"),
    ],
    "a queue's selectors": [queued(job(BARE))],
}


@pytest.mark.parametrize("objects", PASSING.values(), ids=PASSING)
def test_a_placeholder_for_any_part_adds_no_error(objects):
    report = check_objects(objects)
    assert (report.subjects > 0, errors(report)) == (True, set())
    for route in routes(objects):
        if len(route) > 1:
            assert errors(check_objects(with_value(objects, route, "${LATER}"))) == set(), route


@pytest.mark.parametrize(
    ("of_job", "declared", "denied"),
    [("tpus", "tpus", False), ("${NS}", "tpus", False), ("tpus", "${NS}", False), ("other", "tpus", True)],
)
def test_a_placeholder_may_name_the_namespace_with_a_default_class(of_job, declared, denied):
    namespace = obj("v1", "Namespace", {}, declared, labels={"cloud.google.com/default-compute-class": "fast"})
    tpus = compute_class({"tpu": {"type": "tpu-v6e-slice", "topology": "2x2", "count": 4}})
    report = check_objects([job(BARE, metadata={"namespace": of_job}), namespace, tpus])
    assert fired(report) == ({("tpu-selectors", "error")} if denied else set())


def test_a_placeholder_for_the_namespace_excuses_nothing_where_none_has_a_default_class():
    report = check_objects([job(BARE, metadata={"namespace": "${NS}"}), obj("v1", "Namespace", {}, "tpus")])
    assert errors(report) == {"tpu-selectors"}


CONTAINER = ("spec", "template", "spec", "containers", 0)


@pytest.mark.parametrize(
    "route", [CONTAINER[:-1], CONTAINER, (*CONTAINER, "resources"), (*CONTAINER, "resources", "limits")]
)
def test_a_placeholder_for_a_whole_part_is_listed_where_it_stands(route):
    hiding = with_value(job(tpu_spec(chips=3)), route, "${LATER}")
    report = check_objects({"apiVersion": "v1", "kind": "List", "items": [hiding, job(tpu_spec(), name="plain")]})
    noted = [(each.subject, each.field) for each in report.unchecked if each.rule == "input-syntax"]
    assert (report.findings, noted) == ([], [("Job/train", field_name(("items", 0, *route)))])


def test_a_placeholder_in_a_job_without_accelerators_is_not_listed():
    assert check_objects(with_value(job(pod_spec()), (*CONTAINER, "resources"), "${LATER}")).unchecked == []
