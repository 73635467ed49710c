import pytest
from hypothesis import given
from hypothesis import strategies as st
from inline_snapshot import snapshot

from tests.support.checking import fired
from tests.support.findings import of_rule, reported
from tests.support.gpu_checks import report_on, severities, undecided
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
    pod,
    pod_spec,
)

RULE = "gpu-machine-fit"
EFA, AMD, NEURON, CORES = "vpc.amazonaws.com/efa", "amd.com/gpu", "aws.amazon.com/neuron", "aws.amazon.com/neuroncore"
FAMILY = "karpenter.k8s.aws/instance-family"
# Each machine's device, vCPUs, GiB and EFA interfaces, from the clouds' own pages.
MACHINES = {
    "g2-standard-8": (GPU, 8, 32, None),
    "g5.xlarge": (GPU, 4, 16, 0),
    "g4ad.8xlarge": (AMD, 32, 128, 0),
    "p4d.24xlarge": (GPU, 96, 1152, 4),
    "ml.p5.48xlarge": (GPU, 192, 2048, 32),
    "p5en.48xlarge": (GPU, 192, 2048, 16),
    "trn1.32xlarge": (NEURON, 128, 512, 8),
    "Standard_NC24ads_A100_v4": (GPU, 24, 220, None),
}


def on(machine, limits, requests=None, selector=None):
    return pod(pod_spec({INSTANCE_TYPE: machine} | (selector or {}), limits, requests, image="render:1"))


def batch_job(machine, gpu=None, **resources):
    policy = {"machineType": machine} | ({"accelerators": [{"type": gpu, "count": 1}]} if gpu else {})
    task = {"runnables": [{"container": {"imageUri": "render:1"}}], "computeResource": resources}
    instance = {"installGpuDrivers": True, "policy": policy}
    return {"taskGroups": [{"taskSpec": task}], "allocationPolicy": {"instances": [instance]}}


@pytest.mark.proves("gpu-machine-fit")
@given(
    st.sampled_from(sorted(MACHINES)),
    st.sampled_from([GPU, AMD, NEURON]),
    st.tuples(*[st.integers(-1, 1)] * 3),
    st.booleans(),
)
def test_denies_exactly_what_the_machine_lacks(machine, device, excess, split):
    own, cpus, gib, efa = MACHINES[machine]
    limits = {device: 1, "cpu": cpus + excess[0], "memory": f"{gib + excess[1]}Gi", EFA: max((efa or 0) + excess[2], 0)}
    spec = pod_spec({INSTANCE_TYPE: machine}, limits)
    if split:  # the containers of a pod add up
        spec["containers"] = [container(limits | {"cpu": limits["cpu"] - 1}), container({"cpu": 1}, name="proxy")]
    expected = [{1: "error", 0: "warning"}[each] for each in excess[:2] if each >= 0]
    expected += ["error"] if efa is not None and excess[2] > 0 else []
    assert sorted(severities(RULE, pod(spec))) == (sorted(expected) if device == own else ["error"])


def test_the_whole_findings():
    given = [
        on("ml.g5.xlarge", {GPU: 1, "memory": "20Gi", "cpu": 4, EFA: 1}),
        on("trn1.2xlarge", {GPU: 8}),
        on("inf2.xlarge", {CORES: 4}),
        on("g5g.xlarge", {GPU: 1}, selector={"kubernetes.io/arch": "amd64"}),
        pod(pod_spec({FAMILY: "g5"}, {GPU: 1, "memory": "1Ti"})),
        batch_job("g2-standard-8", memoryMib="65536"),
    ]
    assert "".join(reported(report_on(each)) for each in given) == snapshot("""\
warning[gpu-machine-fit] the pod asks for 4 cpu, but g5.xlarge has 4; a node keeps some of that for itself
  at spec.containers[0].resources.limits.cpu: the machine has 4
  see spec.nodeSelector[node.kubernetes.io/instance-type]: the machine is chosen here
  help: ask for less than 4, or use ml.g5.8xlarge
error[gpu-machine-fit] the pod asks for 20Gi of memory, but g5.xlarge has 16Gi
  at spec.containers[0].resources.limits.memory: the machine has 16Gi
  see spec.nodeSelector[node.kubernetes.io/instance-type]: the machine is chosen here
  help: ask for less than 16Gi, or use ml.g5.8xlarge
error[gpu-machine-fit] the pod asks for 1 vpc.amazonaws.com/efa, but g5.xlarge has none
  at spec.containers[0].resources.limits[vpc.amazonaws.com/efa]: the machine has none
  see spec.nodeSelector[node.kubernetes.io/instance-type]: the machine is chosen here
  help: leave out vpc.amazonaws.com/efa, or use ml.g5.8xlarge
error[gpu-machine-fit] nvidia.com/gpu is asked for, but trn1.2xlarge has AWS's Trainium
  at spec.containers[0].resources.limits[nvidia.com/gpu]: another vendor's device
  see spec.nodeSelector[node.kubernetes.io/instance-type]: offers aws.amazon.com/neuron
  help: ask for aws.amazon.com/neuron, or select nodes with NVIDIA's devices
error[gpu-machine-fit] the pod asks for 4 aws.amazon.com/neuroncore, but inf2.xlarge has 2
  at spec.containers[0].resources.limits[aws.amazon.com/neuroncore]: the machine has 2
  see spec.nodeSelector[node.kubernetes.io/instance-type]: the machine is chosen here
  help: ask for at most 2, or use inf2.24xlarge
error[gpu-machine-fit] amd64 nodes are selected, but g5g.xlarge is arm64
  at spec.nodeSelector[kubernetes.io/arch]: must be arm64
  see spec.nodeSelector[node.kubernetes.io/instance-type]: is arm64
  help: write arm64, and use an image built for it
warning[gpu-machine-fit] the pod asks for 1024Gi of memory, but the largest g5 machine has 768Gi; it fits only a size that the catalog lacks
  at spec.containers[0].resources.limits.memory: the machine has 768Gi
  see spec.nodeSelector[karpenter.k8s.aws/instance-family]: the machine is chosen here
  help: ask for less than 768Gi
error[gpu-machine-fit] the task asks for 64Gi of memory, but g2-standard-8 has 32Gi
  at taskGroups[0].taskSpec.computeResource.memoryMib: the machine has 32Gi
  see allocationPolicy.instances[0].policy.machineType: the machine is chosen here
  help: ask for at most 32Gi, or use g2-standard-32
""")


@pytest.mark.parametrize(
    "given",
    [
        on("g5.xlarge", {GPU: 1, "memory": "64Gi"}, {"memory": "8Gi"}),
        on("g5.xlarge", {GPU: 1, "rdma/ib": 800, "nvidia.com/gpumem": 40000, "nvidia.com/gpucores": 300}),
        on("g5.xlarge", {GPU: 1, AMD: 0, NEURON: 0}),
        on("g99.xlarge", {GPU: 1, "memory": "9Ti", EFA: 99}),
        on("c5n.18xlarge", {EFA: 1}),
        on("g5.xlarge", {GPU: 1, "memory": "${MEMORY}"}),
        deployment(pod_spec({INSTANCE_TYPE: "g5.xlarge"}, {GPU: 1, "cpu": 9}), kind="DaemonSet"),
        batch_job("g2-standard-8", cpuMilli=8000, memoryMib=32768),
    ],
)
def test_passes(given):
    assert severities(RULE, given) == []


@pytest.mark.parametrize(
    "given",
    [
        batch_job("g2-standard-8", cpuMilli=8001),
        batch_job("g2-standard-8", memory_mib=32769),
        batch_job("n1-standard-4", "nvidia-tesla-t4", memoryMib=16000),
        on("ct6e-standard-4t", {"google.com/tpu": 4, "memory": "2Ti"}),
        pod(pod_spec({"kubernetes.azure.com/accelerator": "nvidia"}, {AMD: 1})),
        pod(pod_spec({FAMILY: "inf2"}, {GPU: 1})),
        pod(pod_spec({FAMILY: "g5", "karpenter.k8s.aws/instance-size": "xlarge"}, {GPU: 1, "cpu": 5})),
    ],
)
def test_denies(given):
    assert severities(RULE, given) == ["error"]


def labelled(label, topology, count, **limits):
    selector = {TPU_ACCELERATOR: label, TPU_TOPOLOGY: topology} if topology else {GPU_ACCELERATOR: label}
    return pod(pod_spec(selector, {TPU if topology else GPU: count, **limits}, image="render:1"))


# What a pod selects and asks for, and the vCPUs and GiB of the largest machine that gives it.
LARGEST = [
    ("nvidia-l4", None, 1, 96, 384),
    ("nvidia-h100-80gb", None, 8, 208, 1872),
    ("tpu-v5-lite-podslice", "1x1", 1, 24, 48),
    ("tpu-v6e-slice", "2x2", 4, 180, 720),
    ("tpu-v6e-slice", "2x4", 8, 180, 1440),
]


@given(st.sampled_from(LARGEST), st.integers(-20, 20), st.booleans())
def test_a_label_alone_bounds_the_pod_by_its_largest_machine(largest, excess, by_cpu):
    *selected, cpus, memory = largest
    asked = {"cpu": cpus + excess} if by_cpu else {"memory": f"{memory + excess}Gi"}
    assert severities(RULE, labelled(*selected, **asked)) == (["warning"] if excess >= 0 else [])


def test_the_findings_for_a_label_alone():
    pods = [labelled("nvidia-l4", None, 1, memory="500Gi"), labelled("tpu-v5-lite-podslice", "1x1", 1, memory="100Gi")]
    assert "".join(reported(report_on(each)) for each in pods) == snapshot("""\
warning[gpu-machine-fit] the pod asks for 500Gi of memory, but the largest L4 machine has 384Gi; it fits only a size that the catalog lacks
  at spec.containers[0].resources.limits.memory: the machine has 384Gi
  see spec.nodeSelector[cloud.google.com/gke-accelerator]: the machine is chosen here
  help: ask for less than 384Gi
warning[gpu-machine-fit] the pod asks for 100Gi of memory, but the largest v5e host of 1 chip has 48Gi; it fits only a size that the catalog lacks
  at spec.containers[0].resources.limits.memory: the machine has 48Gi
  see spec.nodeSelector[cloud.google.com/gke-tpu-accelerator]: the machine is chosen here
  help: ask for less than 48Gi
""")


@pytest.mark.parametrize("label", ["nvidia-tesla-t4", "nvidia-x9", "${GPU}"])
def test_a_gpu_without_machines_of_its_own_bounds_nothing(label):
    assert severities(RULE, labelled(label, None, 1, memory="9Ti")) == []


def test_another_vendor_is_reported_once():
    assert fired(report_on(on("trn1.2xlarge", {GPU: 8, "cpu": 99}))) == {(RULE, "error")}


def test_one_machine_that_is_large_enough_spares_the_pod():
    spec = pod_spec(None, {GPU: 1, "cpu": 6}, affinity=affinity({INSTANCE_TYPE: ["g5.xlarge", "g5.2xlarge"]}))
    assert severities(RULE, pod(spec)) == ["warning"]


def test_a_limit_is_unchecked_where_a_lower_request_may_be_written_elsewhere():
    given = on("g5.xlarge", {GPU: 1, "memory": "64Gi"})
    del given["spec"]["containers"][0]["image"]
    assert of_rule(report_on(given), RULE) == []
    assert len(undecided(RULE, given)) == 1


def test_a_limit_is_unchecked_beside_a_placeholder_for_the_requests():
    given = on("g5.xlarge", {GPU: 1, "memory": "64Gi"})
    given["spec"]["containers"][0]["resources"]["requests"] = "${REQUESTS}"
    assert severities(RULE, given) == []
