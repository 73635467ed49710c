"""Where each kind keeps its pods, and how many make a slice."""

import json

import pytest
from inline_snapshot import snapshot

import chipgate
from chipgate.readers.kubernetes.kinds import declared_kind
from tests.support.checking import check_objects, errors, subjects_of
from tests.support.manifests import (
    TPU,
    TPU_ACCELERATOR,
    TPU_TOPOLOGY,
    deployment,
    job,
    job_spec,
    jobset,
    obj,
    pod,
    pod_spec,
    tpu_spec,
)

SLICE = tpu_spec(topology="4x4")
TEMPLATE = {"spec": SLICE}
CHIPLESS = {"spec": pod_spec(SLICE["nodeSelector"])}


def layouts(manifest):
    return [
        (each.group, each.layout.pods.value, each.layout.slices.value, each.layout.replicas.value)
        for each in subjects_of(json.dumps(manifest))
    ]


def lws(size, **group):
    spec = {"replicas": 2, "leaderWorkerTemplate": {"size": size, "workerTemplate": TEMPLATE, **group}}
    return obj("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", spec)


def ray(kind, key=None, **group):
    cluster = {
        "headGroupSpec": {"template": {"spec": pod_spec()}},
        "workerGroupSpecs": [{"groupName": "tpu", "replicas": 3, "template": TEMPLATE, **group}],
    }
    return obj("ray.io/v1", kind, {key: cluster} if key else cluster)


def kubeflow(kind, key, **roles):
    specs = {role: {"replicas": pods, "template": template} for role, (pods, template) in roles.items()}
    return obj("kubeflow.org/v1", kind, {key: specs})


def train_job(nodes, **overrides):
    trainer = {"numNodes": nodes, "resourcesPerNode": {"limits": {TPU: 4}}}
    return obj("trainer.kubeflow.org/v1alpha1", "TrainJob", {"trainer": trainer, **overrides})


@pytest.mark.parametrize(
    ("manifest", "expected"),
    [
        (pod(SLICE), [("", None, None, 1)]),
        (job(SLICE), [("", 1, 1, 1)]),
        (job(SLICE, 4), [("", 4, 1, 4)]),
        (job(SLICE, 4, completions=2), [("", 2, 1, 2)]),
        (job(SLICE, 4, completions=8), [("", 4, 1, 4)]),
        (job(SLICE, 4, parallelism=0), [("", None, 1, 0)]),
        (obj("batch/v1", "CronJob", {"jobTemplate": {"spec": job_spec(SLICE, 4)}}), [("", 4, 1, 4)]),
        (jobset(SLICE, 4, slices=3), [("workers", 4, 3, 12)]),
        *((deployment(SLICE, 8, kind=kind), [("", 8, 1, 8)]) for kind in ("Deployment", "StatefulSet", "ReplicaSet")),
        (deployment(SLICE, kind="DaemonSet"), [("", None, None, None)]),
        (lws(4), [("worker", 4, 2, 8)]),
        (lws(4, leaderTemplate=TEMPLATE), [("leader", 4, 2, 2), ("worker", 4, 2, 6)]),
        (lws(5, leaderTemplate=CHIPLESS), [("leader", None, 2, 2), ("worker", 4, 2, 8)]),
        (lws(9, leaderTemplate={"spec": pod_spec()}, subGroupPolicy={"subGroupSize": 4}), [("worker", 4, 4, 16)]),
        (ray("RayCluster"), [("tpu", 1, 3, 3)]),
        (ray("RayJob", "rayClusterSpec", numOfHosts=4), [("tpu", 4, 3, 12)]),
        (ray("RayService", "rayClusterConfig", numOfHosts=4), [("tpu", 4, 3, 12)]),
        (
            kubeflow("PyTorchJob", "pytorchReplicaSpecs", Master=(1, TEMPLATE), Worker=(3, TEMPLATE)),
            [("Master", 4, 1, 1), ("Worker", 4, 1, 3)],
        ),
        (
            kubeflow("TFJob", "tfReplicaSpecs", Worker=(4, TEMPLATE), Evaluator=(2, TEMPLATE)),
            [("Worker", 4, 1, 4), ("Evaluator", 2, 1, 2)],
        ),
        (kubeflow("JAXJob", "jaxReplicaSpecs", Worker=(4, TEMPLATE)), [("Worker", 4, 1, 4)]),
        (
            kubeflow("MPIJob", "mpiReplicaSpecs", Launcher=(1, {"spec": pod_spec()}), Worker=(4, TEMPLATE)),
            [("Worker", 4, 1, 4)],
        ),
        (train_job(4), [("", 4, 1, 4)]),
        ({"apiVersion": "v1", "kind": "List", "items": [job(SLICE, 4), pod(pod_spec())]}, [("", 4, 1, 4)]),
    ],
    ids=lambda value: value["kind"] if isinstance(value, dict) else "",
)
def test_pods_per_slice_slices_and_pods_in_all(manifest, expected):
    assert layouts(manifest) == expected


@pytest.mark.parametrize(
    ("manifest", "field", "value"),
    [
        (lws(3, leaderTemplate=CHIPLESS), "spec.leaderWorkerTemplate.size", 5),
        (lws(3, leaderTemplate=TEMPLATE), "spec.leaderWorkerTemplate.size", 4),
        (ray("RayCluster", numOfHosts=2), "spec.workerGroupSpecs[0].numOfHosts", 4),
        (
            kubeflow("PyTorchJob", "pytorchReplicaSpecs", Worker=(4, TEMPLATE), Master=(1, TEMPLATE)),
            "spec.pytorchReplicaSpecs.Worker.replicas",
            3,
        ),
    ],
)
def test_a_wrong_count_is_reported_once_with_the_value_for_that_kind(manifest, field, value):
    (finding,) = check_objects(manifest).findings
    assert (finding.rule, finding.field) == ("tpu-host-count", field)
    assert [(edit.at.field, edit.value) for edit in finding.fix.edits] == [(field, value)]


OVERRIDE = {"nodeSelector": SLICE["nodeSelector"]}
NODE = [{"name": "node"}]
PATCHED_JOB = {"name": "node", "template": {"spec": {"template": {"spec": OVERRIDE}}}}


@pytest.mark.parametrize(
    "overrides",
    [
        {"podSpecOverrides": [{"targetJobs": NODE, **OVERRIDE}]},
        {"podTemplateOverrides": [{"targetJobs": [{"name": "other"}]}, {"targetJobs": NODE, "spec": OVERRIDE}]},
        {"runtimePatches": [{"trainingRuntimeSpec": {"template": {"spec": {"replicatedJobs": [PATCHED_JOB]}}}}]},
    ],
)
def test_a_train_job_takes_its_selectors_from_overrides_and_may_span_slices(overrides):
    assert errors(check_objects(train_job(3, **overrides))) == {"tpu-host-count"}
    assert errors(check_objects([train_job(4, **overrides), train_job(8, **overrides)])) == set()


def test_a_train_job_may_leave_its_selectors_to_the_runtime():
    assert check_objects(train_job(3)).findings == []


@pytest.mark.parametrize(("topology", "expected"), [("4x4", set()), ("3x3", {"tpu-topology-divisible"})])
def test_a_pathways_job_is_judged_by_its_machine_type(topology, expected):
    workers = [{"type": "ct6e-standard-4t", "topology": topology, "numSlices": 2}]
    manifest = obj("pathways-job.pathways.domain/v1", "PathwaysJob", {"workers": workers})
    assert errors(check_objects(manifest)) == expected


def test_each_priority_of_a_compute_class_is_an_alternative():
    priorities = [
        {"tpu": {"type": "tpu7x", "count": 4, "topology": "2x2x1"}},
        {"gpu": {"type": "nvidia-l4", "count": 1, "gpuSharing": {"sharingStrategy": "TIME_SHARING"}}},
    ]
    (pool,) = subjects_of(json.dumps(obj("cloud.google.com/v1", "ComputeClass", {"priorities": priorities})))
    tpu, gpu = pool.alternatives
    assert (tpu.tpu.value, tpu.chips_per_machine.value, tpu.topology.value) == ("tpu7x", 4, "2x2x1")
    assert (gpu.gpu.value, gpu.gpus_per_machine.value, gpu.sharing.value) == ("nvidia-l4", 1, "time-sharing")


def test_roles_on_different_slices_are_counted_apart():
    single = {"spec": pod_spec({TPU_ACCELERATOR: "tpu-v6e-slice", TPU_TOPOLOGY: "2x2"}, {TPU: 4})}
    assert check_objects(lws(5, leaderTemplate=single)).findings == []


def test_another_kind_that_asks_for_accelerators_is_checked_in_part():
    report = check_objects([obj("batch.example.com/v1alpha1", "Job", job_spec(spec)) for spec in (SLICE, pod_spec())])
    assert (report.subjects, report.findings) == (1, [])
    assert ["Job has no reader" in item.reason for item in report.unchecked] == [True]


CONTROLLED = {"ownerReferences": [{"kind": "JobSet", "name": "train", "controller": True}]}


def test_a_suspended_child_may_get_its_selectors_from_its_owners_queue():
    unselected = pod_spec(limits={TPU: 4})
    assert errors(check_objects(job(unselected, metadata=CONTROLLED, suspend=True))) == set()
    assert errors(check_objects(job(unselected, metadata=CONTROLLED))) == {"tpu-selectors"}


def test_parts_of_a_slice_and_jobs_that_are_switched_off_are_not_counted():
    assert check_objects(deployment(SLICE, 3, kind="StatefulSet", metadata=CONTROLLED)).findings == []
    assert check_objects(jobset(SLICE, 1, slices=0)).findings == []


def test_the_items_of_an_api_list_have_its_kind():
    item = {key: value for key, value in job(SLICE, 2).items() if key not in ("apiVersion", "kind")}
    (finding,) = check_objects({"apiVersion": "batch/v1", "kind": "JobList", "items": [item]}).findings
    assert (finding.subject, finding.field) == ("Job/train", "items[0].spec.parallelism")


def test_a_wrong_or_missing_api_version_does_not_pass_in_silence():
    (finding,) = check_objects(job(SLICE, 4) | {"apiVersion": "v1"}).findings
    assert finding.message == snapshot("apiVersion has no Job; write batch/v1")
    bare = {key: value for key, value in job(SLICE, 4).items() if key != "apiVersion"}
    assert [item.reason for item in check_objects(bare).unchecked] == snapshot(["the object has no apiVersion"])


@pytest.mark.parametrize(("succeeded", "ended"), [(1, True), (0, False), ("1", False)])
def test_a_sites_kind_may_end_at_a_number(succeeded, ended):
    declared = {"group": "example.com", "kind": "Run", "plural": "runs", "pods": [{"path": "spec.template"}]}
    policy = chipgate.load_policy({"kinds": [declared | {"finished": [{"path": "status.succeeded", "values": [1]}]}]})
    lifecycle = declared_kind("example.com", "Run", policy.catalog).lifecycle
    assert lifecycle.is_finished({"status": {"succeeded": succeeded}}) is ended
