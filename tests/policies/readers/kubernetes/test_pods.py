"""What one pod asks for and selects."""

import json
from fractions import Fraction

import pytest

from tests.support.checking import check_objects, check_text, errors, subjects_of
from tests.support.manifests import (
    GPU,
    GPU_ACCELERATOR,
    INSTANCE_TYPE,
    TPU,
    TPU_ACCELERATOR,
    TPU_TOPOLOGY,
    affinity,
    container,
    gpu_spec,
    job,
    pod,
    pod_spec,
    tpu_spec,
)
from tests.support.variations import as_yaml


def workload(spec, **metadata):
    (only,) = subjects_of(json.dumps(pod(spec, **metadata)))
    return only


def offered(spec):
    subject = workload(spec)
    return [(each.gpu.value, each.machine_type.value) for each in subject.alternatives or [subject.hardware]]


@pytest.mark.parametrize("written", [4, "4", "4000m", "4e0", 4.0, "+4", "0.004k"])
def test_every_spelling_of_a_quantity_is_the_same_number(written):
    assert workload(tpu_spec(chips=written)).tpus.value == 4


@pytest.mark.parametrize("written", ["${N}", "$N", "$(N)", "{{ n }}", "<CHIPS>", "CHIPS_PER_NODE", "__N__"])
def test_a_placeholder_is_unknown_and_no_fault(written):
    report = check_objects(pod(tpu_spec(chips=written)))
    assert report.findings == []
    assert "tpu-chips-per-pod" in {item.rule for item in report.unchecked}


def test_sidecars_add_to_the_request_and_init_containers_only_set_a_peak():
    def gpus(*inits):
        return workload(gpu_spec(gpus=2, initContainers=list(inits))).gpus.value

    sidecar, init = container({GPU: 1}, restartPolicy="Always"), container({GPU: 3})
    assert [gpus(sidecar), gpus(container({GPU: 1})), gpus(init), gpus(init, sidecar), gpus(sidecar, init)] == [
        3,
        2,
        3,
        3,
        4,
    ]


def test_the_scheduler_counts_requests_before_limits_and_adds_overhead():
    spec = pod_spec(limits={GPU: 1, "cpu": 8, "memory": "1Gi"}, requests={"cpu": "500m"}, overhead={"cpu": 1})
    requests = {name: amount.value for name, amount in workload(spec).pod.requests.items()}
    assert requests == {GPU: 1, "cpu": Fraction(3, 2), "memory": 2**30}


@pytest.mark.parametrize(
    ("spec", "concerns_us"),
    [
        (pod_spec(limits={"cpu": 1}), False),
        (pod_spec({INSTANCE_TYPE: "n2-standard-8"}), False),
        (pod_spec({INSTANCE_TYPE: "g4-standard-6"}), True),
        (pod_spec({"cloud.google.com/compute-class": "gpus"}), True),
        (pod_spec(limits={"nvidia.com/mig-1g.10gb": 1}), True),
        (pod_spec(resourceClaims=[{"name": "gpu", "resourceClaimTemplateName": "one-gpu"}]), True),
        (pod_spec(affinity=affinity({GPU_ACCELERATOR: ["nvidia-l4"]})), True),
    ],
)
def test_which_pods_are_subjects(spec, concerns_us):
    assert len(subjects_of(json.dumps(pod(spec)))) == concerns_us


def test_terms_and_their_values_are_alternatives():
    terms = affinity({GPU_ACCELERATOR: ["nvidia-l4", "nvidia-tesla-t4"]}, {INSTANCE_TYPE: ["a2-highgpu-1g"]})
    assert offered(pod_spec(affinity=terms)) == [
        ("nvidia-l4", None),
        ("nvidia-tesla-t4", None),
        (None, "a2-highgpu-1g"),
    ]


def test_lists_in_one_term_mean_only_the_pairs_that_exist():
    term = {GPU_ACCELERATOR: ["nvidia-l4", "nvidia-tesla-a100"], INSTANCE_TYPE: ["g2-standard-8", "a2-highgpu-1g"]}
    assert offered(pod_spec(affinity=affinity(term))) == [
        ("nvidia-l4", "g2-standard-8"),
        ("nvidia-tesla-a100", "a2-highgpu-1g"),
    ]


def test_long_lists_are_not_multiplied_and_no_value_is_lost():
    machines = [f"g2-standard-{size}" for size in range(99)] + ["g4-standard-6"]
    spec = pod_spec(affinity=affinity({GPU_ACCELERATOR: [f"nvidia-{n}" for n in range(100)], INSTANCE_TYPE: machines}))
    assert len(offered(spec)) == 200
    assert errors(check_objects(pod(spec))) == {"gpu-fractional-g4"}


def test_an_excluded_value_is_not_selected():
    terms = affinity({INSTANCE_TYPE: ["g4-standard-6"]})
    next(iter(terms["nodeAffinity"].values()))["nodeSelectorTerms"][0]["matchExpressions"][0]["operator"] = "NotIn"
    assert offered(gpu_spec(affinity=terms)) == [("nvidia-l4", None)]


def test_required_affinity_selects_a_tpu_as_a_selector_does():
    terms = affinity({TPU_ACCELERATOR: ["tpu-v6e-slice"], TPU_TOPOLOGY: ["4x4"]})
    spec = pod_spec(limits={TPU: 4}, affinity=terms)
    assert [errors(check_objects(job(spec, pods))) for pods in (4, 2)] == [set(), {"tpu-host-count"}]


def test_in_a_fragment_what_is_absent_is_unknown():
    fragment = {"containers": [{"name": "main", "resources": {"requests": {TPU: 4}}}]}
    assert check_objects(job(fragment)).findings == []
    assert check_objects(job({**fragment, "nodeSelector": tpu_spec(topology="4x4")["nodeSelector"]})).findings == []


def test_a_placeholder_for_a_key_may_stand_for_any_selector():
    assert check_objects(job(pod_spec({"${KEY}": "x"}, {TPU: 4}))).findings == []


def test_the_environment_is_read_verbatim():
    env = [{"name": "A", "value": "$(B):1"}, {"name": "B", "valueFrom": {"fieldRef": {}}}, {"name": "C"}, "junk"]
    (main,) = workload({"containers": [container({GPU: 1}, env=env)]}).containers
    assert {name: value.value for name, value in main.env.items()} == {"A": "$(B):1", "B": None, "C": ""}


def test_names_and_queues_are_in_the_objects_namespace():
    subject = workload(gpu_spec(), namespace="team", labels={"kueue.x-k8s.io/queue-name": "gpus"})
    assert (subject.title, subject.queue.key.name, subject.queue.key.namespace) == ("Pod/train", "gpus", "team")


@pytest.mark.parametrize("written", ["<%= n %>", "{args.n}", "$1", "%(n)s", "@n@", "<< n >>", "TOPOLOGY1", "#{Hosts}#"])
def test_other_tools_placeholders_are_unknown_in_a_file_too(written):
    text = as_yaml([job(tpu_spec(topology="HERE", chips="HERE"), 4, parallelism="HERE")]).replace("HERE", written)
    report = check_text(text)
    assert (report.subjects, report.findings) == (1, [])
