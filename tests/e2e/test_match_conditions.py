"""Which objects the API server sends. With no replica and `Fail`, an object that is sent fails in a known way."""

import pytest

import chipgate
from chipgate.readers.kubernetes.kinds import KINDS
from tests.e2e.installation import FAILED_CALL, installed
from tests.support.chart import MUTATING, REGISTRATIONS, VALIDATING, rendered
from tests.support.manifests import (
    GPU,
    GPU_ACCELERATOR,
    INSTANCE_TYPE,
    TPU,
    TPU_ACCELERATOR,
    TPU_TOPOLOGY,
    affinity,
    container,
    deployment,
    job,
    job_spec,
    jobset,
    obj,
    pod,
    pod_spec,
    tpu_spec,
)
from tests.support.processes import eventually

PLAIN = pod_spec()
CLAIMS = [{"name": "gpus", "resourceClaimTemplateName": "gpus"}]
CHOOSING_LABELS = [
    (TPU_ACCELERATOR, "tpu-v6e-slice"),
    (TPU_TOPOLOGY, "2x2"),
    ("cloud.google.com/gke-tpu-partition-4x4x4-state", "HEALTHY"),
    (GPU_ACCELERATOR, "nvidia-l4"),
    ("cloud.google.com/gke-accelerator-count", "2"),
    ("cloud.google.com/gke-gpu-partition-size", "1g.5gb"),
    ("cloud.google.com/compute-class", "training"),
    ("nvidia.com/gpu.product", "NVIDIA-L4"),
    *(
        (INSTANCE_TYPE, machine)
        for machine in ("a3-highgpu-8g", "g4-standard-6", "ct6e-standard-4t", "tpu7x-standard-4t")
    ),
    ("beta.kubernetes.io/instance-type", "g2-standard-8"),
]
OTHER_LABELS = [
    (INSTANCE_TYPE, "n2-standard-8"),
    (INSTANCE_TYPE, "c3-standard-4"),
    ("cloud.google.com/gke-spot", "true"),
    ("team", "a3-lovers"),
]


def requiring(**expression):
    terms = {"nodeSelectorTerms": [{"matchExpressions": [expression]}]}
    return pod_spec(affinity={"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}})


def selecting(labels):
    for key, value in labels:
        yield pod_spec({"kubernetes.io/os": "linux", key: value})
        yield pod_spec(affinity=affinity({"kubernetes.io/os": ["linux"]}, {key: ["e2-small", value]}))


ACCELERATED = [
    *(pod_spec(limits={resource: 1}) for resource in (TPU, GPU, "nvidia.com/mig-1g.5gb")),
    {"containers": [container(name="proxy"), container({"cpu": 1, GPU: 1})]},
    pod_spec(initContainers=[container({TPU: 4}, name="setup")]),
    pod_spec(resourceClaims=CLAIMS),
    {"containers": [container(resources={"claims": [{"name": "gpus"}]})], "resourceClaims": CLAIMS},
    requiring(key=GPU_ACCELERATOR, operator="Exists"),
    *selecting(CHOOSING_LABELS),
]
# Only a mutating webhook or a custom kind sees these: the API server refuses them in its own kinds.
MALFORMED = [pod_spec(requests={TPU: 4}), {"containers": [container(resources={"claims": [{"name": "gpus"}]})]}]
UNACCELERATED = [
    PLAIN,
    pod_spec(limits={"cpu": 1}, requests={"memory": "1Gi"}, initContainers=[container(name="setup")]),
    pod_spec(tolerations=[{"key": GPU, "operator": "Exists"}], affinity={"nodeAffinity": {}}, resourceClaims=[]),
    requiring(key=INSTANCE_TYPE, operator="Exists"),
    *selecting(OTHER_LABELS),
]


def cron_job(job_template):
    return obj("batch/v1", "CronJob", {"schedule": "@daily", "jobTemplate": job_template})


def daemon_set(spec):
    manifest = deployment(spec, kind="DaemonSet")
    del manifest["spec"]["replicas"]
    return manifest


def second_of_job_set(spec):
    manifest = jobset(spec)
    manifest["spec"]["replicatedJobs"].insert(0, {"name": "head", "template": {"spec": job_spec(PLAIN)}})
    return manifest


def leader_worker_set(**specs):
    templates = {role: {"spec": spec} for role, spec in specs.items()}
    return obj("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", {"leaderWorkerTemplate": templates})


def ray(kind, key, head, *workers):
    groups = [{"groupName": f"group-{index}", "template": {"spec": spec}} for index, spec in enumerate(workers)]
    cluster = {"headGroupSpec": {"template": {"spec": head}}, **({"workerGroupSpecs": groups} if groups else {})}
    return obj("ray.io/v1", kind, {key: cluster} if key else cluster)


def kubeflow(kind, spec, version="v1"):
    roles = {"Master": {"template": {"spec": PLAIN}}, "Worker": {"template": {"spec": spec}}}
    return obj(f"kubeflow.org/{version}", kind, {f"{kind.removesuffix('Job').lower()}ReplicaSpecs": roles})


def train_job(spec, override):
    """A TrainJob keeps a container's resources apart from the rest of the pod, and has no init containers."""
    last = (spec.get("initContainers") or spec["containers"])[-1]
    rest = {key: value for key, value in spec.items() if key not in ("containers", "initContainers")}
    trainer = {"resourcesPerNode": last["resources"]} if "resources" in last else {}
    target = {"targetJobs": [{"name": "node"}]}
    jobs = [{"name": "setup"}, {"name": "node", "template": {"spec": {"template": {"spec": rest}}}}]
    spellings = {
        "podTemplateOverrides": target | {"spec": rest},
        "podSpecOverrides": target | rest,
        "runtimePatches": {"trainingRuntimeSpec": {"template": {"spec": {"replicatedJobs": jobs}}}},
    }
    return obj("trainer.kubeflow.org/v1alpha1", "TrainJob", {"trainer": trainer, override: [spellings[override]]})


HOLDERS = {
    "Pod": pod,
    "Job": job,
    "CronJob": lambda spec: cron_job({"spec": job_spec(spec)}),
    "Deployment": deployment,
    "StatefulSet": lambda spec: deployment(spec, kind="StatefulSet"),
    "ReplicaSet": lambda spec: deployment(spec, kind="ReplicaSet"),
    "DaemonSet": daemon_set,
    "JobSet": second_of_job_set,
    "LeaderWorkerSet leader": lambda spec: leader_worker_set(leaderTemplate=spec, workerTemplate=PLAIN),
    "LeaderWorkerSet worker": lambda spec: leader_worker_set(workerTemplate=spec),
    "RayCluster head": lambda spec: ray("RayCluster", None, spec),
    "RayCluster worker": lambda spec: ray("RayCluster", None, PLAIN, PLAIN, spec),
    "RayJob": lambda spec: ray("RayJob", "rayClusterSpec", PLAIN, spec),
    "RayService": lambda spec: ray("RayService", "rayClusterConfig", PLAIN, spec),
    "PyTorchJob": lambda spec: kubeflow("PyTorchJob", spec),
    "TFJob": lambda spec: kubeflow("TFJob", spec),
    "JAXJob": lambda spec: kubeflow("JAXJob", spec),
    "MPIJob": lambda spec: kubeflow("MPIJob", spec, "v2beta1"),
    "TrainJob podTemplateOverrides": lambda spec: train_job(spec, "podTemplateOverrides"),
    "TrainJob podSpecOverrides": lambda spec: train_job(spec, "podSpecOverrides"),
    "TrainJob runtimePatches": lambda spec: train_job(spec, "runtimePatches"),
}
ALWAYS_SENT = [
    obj("cloud.google.com/v1", "ComputeClass", {"priorities": [{"machineType": "g4-standard-6"}]}),
    obj("pathways-job.pathways.domain/v1", "PathwaysJob", {"workers": [{"type": "ct6e-standard-4t"}]}),
    obj("resource.nvidia.com/v1beta1", "ComputeDomain", {"numNodes": 0}),
]


@pytest.fixture(scope="module", params=REGISTRATIONS)
def registration(request, control_plane):
    """One at a time, since a failed mutating call would hide the validating one."""
    (other,) = set(REGISTRATIONS) - {request.param}
    objects = [each for each in rendered(webhook={"failurePolicy": "Fail"}) if each["kind"] != other]
    with installed(control_plane, objects, replicas=0) as installation:
        eventually(lambda: FAILED_CALL in installation.probe().message, "the registration to take effect")
        yield request.param


@pytest.fixture
def is_sent(registration, api):
    def is_sent(manifest, namespace="default"):
        reply = api.create(manifest, namespace, dry_run=True)
        assert reply.ok or FAILED_CALL in reply.message, reply.message  # not an error in a condition
        return not reply.ok

    return is_sent


def test_every_kind_that_is_read_is_tried_here():
    tried = [*(holder(PLAIN) for holder in HOLDERS.values()), *ALWAYS_SENT]
    assert {manifest["kind"] for manifest in tried} == {kind for _, kind in KINDS}


@pytest.mark.parametrize("holder", HOLDERS)
def test_whatever_gives_a_subject_is_sent(is_sent, registration, holder):
    is_custom = "." in HOLDERS[holder](PLAIN)["apiVersion"]
    specs = ACCELERATED + (MALFORMED if is_custom or registration == MUTATING else [])
    for manifest in map(HOLDERS[holder], specs):
        assert chipgate.check(manifest).subjects
        assert is_sent(manifest), manifest


@pytest.mark.parametrize("holder", HOLDERS)
def test_plain_objects_give_no_subject_and_are_not_sent(is_sent, holder):
    for manifest in map(HOLDERS[holder], UNACCELERATED):
        assert not chipgate.check(manifest).subjects
        assert not is_sent(manifest), manifest


@pytest.mark.parametrize("on_pod_template", [False, True])
def test_the_shorthand_is_sent_wherever_it_may_be_written(is_sent, on_pod_template):
    template = {"spec": job_spec(PLAIN)}
    holder = template["spec"]["template"] if on_pod_template else template
    holder["metadata"] = {"annotations": {"chipgate/tpu": "v6e-32"}}
    for manifest in (
        obj("batch/v1", "Job", template["spec"], **template.get("metadata", {})),
        cron_job(template),
        obj("jobset.x-k8s.io/v1alpha2", "JobSet", {"replicatedJobs": [{"name": "workers", "template": template}]}),
    ):
        assert chipgate.check(manifest).subjects
        assert is_sent(manifest), manifest


def test_kinds_that_exist_to_describe_hardware_are_sent(is_sent):
    assert all(map(is_sent, ALWAYS_SENT))


def pruned(data):
    """Every copy of `data` that lacks one field."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield {other: kept for other, kept in data.items() if other != key}
            yield from (data | {key: smaller} for smaller in pruned(value))
    elif isinstance(data, list):
        for index, value in enumerate(data):
            yield from ([*data[:index], smaller, *data[index + 1 :]] for smaller in pruned(value))


@pytest.mark.parametrize("holder", [name for name, holder in HOLDERS.items() if "." in holder(PLAIN)["apiVersion"]])
def test_no_missing_field_makes_a_condition_fail(is_sent, holder):
    spec = pod_spec({INSTANCE_TYPE: "e2-small"}, {"cpu": 1}, affinity=affinity({INSTANCE_TYPE: ["e2-small"]}))
    whole = HOLDERS[holder](spec)
    without_spec = {key: value for key, value in whole.items() if key != "spec"}
    assert not any(map(is_sent, [without_spec, *(whole | {"spec": smaller} for smaller in pruned(whole["spec"]))]))


@pytest.mark.parametrize("namespace", ["kube-system", "kube-node-lease", "chipgate"])
def test_system_namespaces_and_our_own_are_left_out(is_sent, namespace):
    assert not is_sent(deployment(tpu_spec()), namespace)


def test_a_large_job_set_fits_the_cost_budget(is_sent):
    labels = {f"example.com/label-{index}": "yes" for index in range(10)}
    containers = [container({"cpu": 1, "memory": "1Gi"}, name=f"c{index}") for index in range(5)]
    manifest = jobset({"nodeSelector": labels, "containers": containers})
    manifest["spec"]["replicatedJobs"] *= 256
    assert not is_sent(manifest)


def test_an_update_that_adds_accelerators_is_validated_and_never_mutated(registration, api, namespace):
    manifest = api.create(jobset(PLAIN), namespace).object
    reply = api.patch(manifest, {"spec": jobset(tpu_spec())["spec"]})
    assert (FAILED_CALL in reply.message) == (registration == VALIDATING)
