import pytest

from tests.support.checking import check_objects
from tests.support.manifests import GPU, GPU_ACCELERATOR, IMAGE, TPU, affinity, gpu_spec, job, pod, pod_spec


def refusals(obj):
    return [(one.field, one.message) for one in check_objects(obj).findings if one.rule == "input-type"]


@pytest.mark.parametrize("part", ["limits", "requests"])
@pytest.mark.parametrize(
    ("name", "meant"),
    [
        *((name, TPU) for name in ("google.com/TPU", "google.com/tpus", "cloud.google.com/tpu")),
        *((name, GPU) for name in ("nvidia.com/gpus", "NVIDIA.com/gpu", "nvidia/gpu", "nvida.com/gpu", "gpu")),
    ],
)
def test_a_misspelt_resource(name, meant, part):
    ((_, message),) = refusals(pod(pod_spec({GPU_ACCELERATOR: "nvidia-l4"}, **{part: {name: 1}})))
    assert message == f"{name} is no resource that a node offers; write {meant}"


@pytest.mark.parametrize("name", ["google.com/TPU", "nvidia.com/gpus", "nvidia.com/gpu "])
def test_it_is_reported_where_nothing_else_concerns_accelerators(name):
    assert len(refusals(pod(pod_spec(limits={name: 1})))) == 1


@pytest.mark.parametrize(
    "name", ["nvidia.com/vgpu", "nvidia.com/gpumem", "nvidia.com/gpu.shared", "amd.com/gpu", "${R}"]
)
def test_other_resources_are_left_alone(name):
    assert refusals(pod(pod_spec({GPU_ACCELERATOR: "nvidia-l4"}, {name: 1}))) == []


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ({"resources": {"limit": {GPU: 1}}}, "resources.limit"),
        ({"Resources": {"limits": {GPU: 1}}}, "Resources.limits"),
        ({"resources": {"limits": None, GPU: 1}}, "resources"),
        ({GPU: 1}, "the container"),
    ],
)
def test_a_resource_in_the_wrong_place(fields, place):
    ((_, message),) = refusals(pod({"containers": [{"name": "main", "image": IMAGE, **fields}]}))
    assert message == f"{GPU} is under {place}, but counts only under resources.limits"


@pytest.mark.parametrize(
    ("key", "because"),
    [
        ("cloud.google.com/gke-acelerator", ""),
        ("cloud.google.com/GKE-accelerator", ""),
        (f"{GPU_ACCELERATOR} ", ", as it holds a trailing space"),
    ],
)
def test_a_misspelt_label(key, because):
    cause = f"names a label that no node has{because}; write {GPU_ACCELERATOR}"
    assert [message for _, message in refusals(pod(pod_spec({key: "nvidia-l4"}, {GPU: 1})))] == [f"{key} {cause}"]
    required = pod_spec(limits={GPU: 1}, affinity=affinity({key: ["nvidia-l4"]}))
    assert [message for _, message in refusals(pod(required))] == [f"key {cause}"]


@pytest.mark.parametrize(
    ("value", "stray"), [("nvidia-l4 ", "a trailing space"), ("\u201cnvidia-l4\u201d", "a smart quote (U+201C)")]
)
def test_a_label_value_with_a_stray_character_is_one_error(value, stray):
    (finding,) = check_objects(pod(gpu_spec(value))).findings
    assert (finding.severity, finding.message) == (
        "error",
        f"{GPU_ACCELERATOR} holds {stray}, which no label value may",
    )


@pytest.mark.parametrize(
    ("field", "text", "message"),
    [
        ("kind", "job", "kind has 'job', which the API server does not know; write Job"),
        ("apiVersion", "Batch/v1", "apiVersion has 'Batch', which the API server does not know; write batch"),
    ],
)
def test_a_kind_in_another_case(field, text, message):
    assert refusals(job(gpu_spec()) | {field: text}) == [(field, message)]


def test_a_kind_of_another_group_is_left_alone():
    assert refusals(job(gpu_spec()) | {"apiVersion": "batch.volcano.sh/v1alpha1"}) == []
