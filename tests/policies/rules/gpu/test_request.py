import pytest
from hypothesis import given
from hypothesis import strategies as st
from inline_snapshot import snapshot

from chipgate.fields.fixes import fixed
from chipgate.rules.gpu.request import request as request_rule
from tests.support import gpu_oracle as oracle
from tests.support.clusters import gpu_node
from tests.support.findings import numbers, of_rule, reported
from tests.support.gpu_checks import COUNT, dstack_task, gpu_pod, on_nodes, report_on, severities, undecided
from tests.support.manifests import GPU, container

RULE = "gpu-request"
MIG = "cloud.google.com/gke-gpu-partition-size"
SHARING = "cloud.google.com/gke-gpu-sharing-strategy"
CLIENTS = "cloud.google.com/gke-max-shared-clients-per-gpu"


def asking(request, limit, resource=GPU):
    amounts = {"requests": request, "limits": limit}
    return gpu_pod(resources={side: {resource: amount} for side, amount in amounts.items() if amount is not None})


def several(label, amounts, **fields):
    containers = [container({GPU: amount}, name=f"c{index}") for index, amount in enumerate(amounts)]
    return gpu_pod(label, spec={"containers": containers}, **fields)


@pytest.mark.proves("gpu-request")
@given(st.sampled_from(oracle.LABELS), st.integers(0, 18), st.sampled_from([int, str, "{}000m".format]))
def test_denies_exactly_more_than_the_largest_machine_has(label, gpus, spelled):
    most = oracle.most_gpus(label)
    found = of_rule(report_on(gpu_pod(label, spelled(gpus))), RULE)
    assert [finding.severity for finding in found] == (["error"] if gpus > most else [])
    assert all(numbers(finding.help)[0] == most for finding in found)


@pytest.mark.proves("gpu-request")
@given(*[st.sampled_from([None, -1, 0, 0.5, 1, 2])] * 2)
def test_agrees_with_kubernetes_on_requests_and_limits(request, limit):
    accepted = (request, limit) == (None, None) or (limit in (0, 1, 2) and request in (None, limit))
    assert severities(RULE, asking(request, limit)) == ([] if accepted else ["error"])


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            asking(None, "1500m"),
            snapshot("""\
error[gpu-request] nvidia.com/gpu is 1.5, but a container can only have a whole number of GPUs
  at spec.containers[0].resources.limits[nvidia.com/gpu]: not a whole number
  help: write 2
"""),
        ),
        (
            asking(-1, 1),
            snapshot("""\
error[gpu-request] nvidia.com/gpu is -1, but a container can only have a whole number of GPUs
  at spec.containers[0].resources.requests[nvidia.com/gpu]: negative
  help: write 1
"""),
        ),
        (
            asking(1, 2),
            snapshot("""\
error[gpu-request] nvidia.com/gpu has a request of 1 and a limit of 2, but the two must be equal
  at spec.containers[0].resources.requests[nvidia.com/gpu]: the request is 1
  see spec.containers[0].resources.limits[nvidia.com/gpu]: the limit is 2
  help: set the request to 2 or leave it out: GPUs cannot be overcommitted
"""),
        ),
        (
            asking(2, None, "nvidia.com/mig-1g.5gb"),
            snapshot("""\
error[gpu-request] nvidia.com/mig-1g.5gb has a request of 2 but no limit, and Kubernetes requires one
  at spec.containers[0].resources.requests[nvidia.com/mig-1g.5gb]: no limit goes with this
  help: add nvidia.com/mig-1g.5gb: 2 under limits
  safe fix: set the nvidia.com/mig-1g.5gb limit to 2
    spec.containers[0].resources.limits[nvidia.com/mig-1g.5gb] = 2
"""),
        ),
        (
            several(oracle.T4, [4, 1]),
            snapshot("""\
error[gpu-request] 5 GPUs are asked for, but the largest T4 machine has 4
  at spec.containers[0].resources.limits[nvidia.com/gpu]: at most 4 fit on one machine
  see spec.nodeSelector[cloud.google.com/gke-accelerator]: has 4 GPUs
  help: ask for at most 4, and spread the work over several pods
"""),
        ),
        (
            gpu_pod(oracle.L4, 2, "g2-standard-32"),
            snapshot("""\
error[gpu-request] 2 GPUs are asked for, but g2-standard-32 has 1
  at spec.containers[0].resources.limits[nvidia.com/gpu]: at most 1 fit on one machine
  see spec.nodeSelector[node.kubernetes.io/instance-type]: has 1 GPU
  help: ask for at most 1, or use g2-standard-24, which has 2
"""),
        ),
        (
            gpu_pod(oracle.L4, 3, selector={COUNT: "2"}),
            snapshot("""\
error[gpu-request] 3 GPUs are asked for, but the selected node has 2
  at spec.containers[0].resources.limits[nvidia.com/gpu]: at most 2 fit on one machine
  see spec.nodeSelector[cloud.google.com/gke-accelerator-count]: has 2 GPUs
  help: ask for at most 2, or use g2-standard-48, which has 4
"""),
        ),
        (
            dstack_task("L4:16", backends=["gcp"]),
            snapshot("""\
error[gpu-request] 16 GPUs are asked for, but the largest L4 machine has 8
  at resources.gpu: at most 8 fit on one machine
  help: ask for at most 8, and spread the work over several nodes
"""),
        ),
        (
            gpu_pod(oracle.A100, selector={MIG: "1g.10gb"}),
            snapshot("""\
error[gpu-request] the A100 40GB has no MIG size 1g.10gb
  at spec.nodeSelector[cloud.google.com/gke-gpu-partition-size]: no such size
  see spec.nodeSelector[cloud.google.com/gke-accelerator]: the A100 40GB is chosen here
  help: use 1g.5gb, 2g.10gb, 3g.20gb or 7g.40gb; the nearest is 2g.10gb
"""),
        ),
        (
            gpu_pod(oracle.L4, selector={MIG: "1g.6gb"}),
            snapshot("""\
error[gpu-request] the L4 has no MIG size 1g.6gb
  at spec.nodeSelector[cloud.google.com/gke-gpu-partition-size]: no such size
  see spec.nodeSelector[cloud.google.com/gke-accelerator]: the L4 is chosen here
  help: the L4 cannot be partitioned; share it by time-sharing or mps
"""),
        ),
        (
            gpu_pod(None, 1, "g4-standard-24", selector={SHARING: "mps"}),
            snapshot("""\
error[gpu-fractional-g4] g4-standard-24 has 1/2 of an RTX PRO 6000 (48 GB, not 96 GB); GKE can run it, but it is refused as a policy
  at spec.nodeSelector[node.kubernetes.io/instance-type]: 1/2 of a GPU
  help: use g4-standard-48 for a whole GPU; if a slice is what you want, put `rules: {gpu-fractional-g4: off}` or an exemption in the policy file
error[gpu-request] g4-standard-24 has a slice of a GPU, which cannot be divided again by mps
  at spec.nodeSelector[cloud.google.com/gke-gpu-sharing-strategy]: needs a whole GPU
  see spec.nodeSelector[node.kubernetes.io/instance-type]: 1/2 of a GPU
  help: leave this out, or use a machine type with whole GPUs
"""),
        ),
        (
            gpu_pod(selector={SHARING: "time-slicing"}),
            snapshot("""\
warning[gpu-request] GKE has no GPU sharing strategy named time-slicing
  at spec.nodeSelector[cloud.google.com/gke-gpu-sharing-strategy]: not a strategy
  help: use time-sharing or mps
"""),
        ),
        (
            gpu_pod(selector={SHARING: "mps", CLIENTS: "49"}),
            snapshot("""\
error[gpu-request] a GPU can be shared by 2 to 48 clients, not by 49
  at spec.nodeSelector[cloud.google.com/gke-max-shared-clients-per-gpu]: out of range
  help: write 48
"""),
        ),
        (
            gpu_pod(selector={SHARING: "mps", CLIENTS: "1"}),
            snapshot("""\
error[gpu-request] a GPU can be shared by 2 to 48 clients, not by 1
  at spec.nodeSelector[cloud.google.com/gke-max-shared-clients-per-gpu]: out of range
  help: write 2
"""),
        ),
        (
            gpu_pod(None, 2, selector={SHARING: "time-sharing"}),
            snapshot("""\
error[gpu-request] a container asks for 2 GPUs, but under time-sharing it can have only one
  at spec.containers[0].resources.limits[nvidia.com/gpu]: must be 1
  see spec.nodeSelector[cloud.google.com/gke-gpu-sharing-strategy]: the GPUs are shared
  help: ask for 1, or select nodes whose GPUs are not shared
"""),
        ),
    ],
)
def test_the_whole_finding(given, expected):
    assert reported(report_on(given)) == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            gpu_pod(None, 2, "g2-standard-24", selector={SHARING: "mps"}),
            snapshot("""\
error[gpu-request] a container asks for 2 GPUs, but under MPS on a node with 2 GPUs it can have only one
  at spec.containers[0].resources.limits[nvidia.com/gpu]: must be 1
  see spec.nodeSelector[cloud.google.com/gke-gpu-sharing-strategy]: the GPUs are shared
  help: ask for 1, or select nodes whose GPUs are not shared
"""),
        ),
        (
            gpu_pod(None, 5, "g2-standard-4", selector={SHARING: "mps", CLIENTS: "4"}),
            snapshot("""\
error[gpu-request] 5 GPUs are asked for, but g2-standard-4 has 1, which give 4 shares
  at spec.containers[0].resources.limits[nvidia.com/gpu]: at most 4 fit on one machine
  see spec.nodeSelector[node.kubernetes.io/instance-type]: has 1 GPU
  help: ask for at most 4, or use g2-standard-96, which has 8
"""),
        ),
        (
            gpu_pod(None, 5, "a2-highgpu-1g", selector={SHARING: "mps", CLIENTS: "4"}),
            snapshot("""\
error[gpu-request] 5 GPUs are asked for, but a2-highgpu-1g has 1, which give 4 shares
  at spec.containers[0].resources.limits[nvidia.com/gpu]: at most 4 fit on one machine
  see spec.nodeSelector[node.kubernetes.io/instance-type]: has 1 GPU
  help: ask for at most 4, or use a2-highgpu-8g, which has 8
"""),
        ),
        (
            gpu_pod(None, 7, "a2-highgpu-2g", selector={MIG: "2g.10gb"}),
            snapshot("""\
error[gpu-request] 7 GPUs are asked for, but a2-highgpu-2g has 2, which give 6 shares
  at spec.containers[0].resources.limits[nvidia.com/gpu]: at most 6 fit on one machine
  see spec.nodeSelector[node.kubernetes.io/instance-type]: has 2 GPUs
  help: ask for at most 6, or use a2-highgpu-8g, which has 8
"""),
        ),
        (
            several(None, [1, 1, 0], machine="g2-standard-4"),
            snapshot("""\
warning[gpu-request] 2 GPUs are asked for, but g2-standard-4 has 1; it fits only if the node's GPUs are shared
  at spec.containers[0].resources.limits[nvidia.com/gpu]: at most 1 fit on one machine
  see spec.nodeSelector[node.kubernetes.io/instance-type]: has 1 GPU
  help: ask for at most 1, or use g2-standard-24, which has 2
"""),
        ),
        (
            several(None, [1, 1, 1], machine="g2-standard-4", selector={SHARING: "time-sharing", CLIENTS: "2"}),
            snapshot("""\
error[gpu-request] 3 GPUs are asked for, but g2-standard-4 has 1, which give 2 shares
  at spec.containers[0].resources.limits[nvidia.com/gpu]: at most 2 fit on one machine
  see spec.nodeSelector[node.kubernetes.io/instance-type]: has 1 GPU
  help: ask for at most 2, or use g2-standard-48, which has 4
"""),
        ),
        (
            gpu_pod(None, 1, "g4-standard-6", selector={MIG: "1g.24gb"}),
            snapshot("""\
error[gpu-fractional-g4] g4-standard-6 has 1/8 of an RTX PRO 6000 (12 GB, not 96 GB); GKE can run it, but it is refused as a policy
  at spec.nodeSelector[node.kubernetes.io/instance-type]: 1/8 of a GPU
  help: use g4-standard-48 for a whole GPU; if a slice is what you want, put `rules: {gpu-fractional-g4: off}` or an exemption in the policy file
error[gpu-request] g4-standard-6 has a slice of a GPU, which cannot be divided again by 1g.24gb
  at spec.nodeSelector[cloud.google.com/gke-gpu-partition-size]: needs a whole GPU
  see spec.nodeSelector[node.kubernetes.io/instance-type]: 1/8 of a GPU
  help: leave this out, or use a machine type with whole GPUs
"""),
        ),
    ],
)
def test_shared_and_partitioned_gpus(given, expected):
    assert reported(report_on(given)) == expected


@pytest.mark.parametrize(
    "given",
    [
        gpu_pod(None, 72),
        gpu_pod(None, 16, selector={"nvidia.com/gpu.product": "Tesla-T4"}),
        gpu_pod("nvidia-x9", 72),
        dstack_task("T4:8"),
        several(oracle.T4, [3, 1]),
        several(None, [1, 1], machine="g2-standard-4", selector={SHARING: "time-sharing", CLIENTS: "2"}),
        gpu_pod(None, 48, "g2-standard-4", selector={SHARING: "mps"}),
        gpu_pod(oracle.L4, 4, selector={SHARING: "mps", CLIENTS: "48"}),
        gpu_pod(None, 6, "a2-highgpu-2g", selector={MIG: "2g.10gb"}),
        gpu_pod(None, 7, "a2-highgpu-1g", selector={MIG: "${SIZE}"}),
        gpu_pod(oracle.H100_MEGA, selector={MIG: "1g.20gb"}),
        gpu_pod(oracle.GB300, selector={MIG: "1g.35gb"}),
        gpu_pod(selector={MIG: "1g.12gb", "nvidia.com/gpu.product": "NVIDIA-H100-NVL"}),
        asking(1, "${GPUS}"),
        asking("1000m", 1),
    ],
)
def test_passes(given):
    assert of_rule(report_on(given), RULE) == []


def test_a_missing_limit_has_a_safe_fix():
    [finding] = report_on(asking(1, None)).findings
    assert (finding.fix.title, finding.fix.safe) == snapshot(("set the nvidia.com/gpu limit to 1", True))
    assert fixed(asking(1, None), finding.fix) == asking(1, 1)


@given(st.integers(1, 2000))
def test_an_unusual_count_on_unnamed_hardware_is_unchecked(gpus):
    assert of_rule(report_on(gpu_pod(None, gpus)), RULE) == []
    expected = snapshot([("it asks for more than 16 GPUs on one machine, and names no known hardware", "--cluster")])
    assert undecided(RULE, gpu_pod(None, gpus)) == (expected if gpus > 16 else [])


def test_the_nodes_settle_an_unusual_count():
    assert undecided(RULE, gpu_pod(None, 32), cluster=[gpu_node(gpus=32)]) == []


def test_a_placeholder_is_unchecked():
    assert undecided(RULE, gpu_pod(oracle.L4, "${GPUS}")) == snapshot([("the number of GPUs is not known", None)])


@pytest.mark.parametrize(
    "supplied", [{"machine_type": "g2-standard-4"}, {"gpus_per_machine": 1}, {"sharing": "time-sharing"}]
)
def test_fitting_a_node_pool_is_left_to_the_cluster_rules(supplied):
    assert on_nodes(request_rule, gpu_pod(oracle.L4, 2), **supplied) == []


def test_half_a_gpu_is_not_called_negative():
    assert reported(report_on(asking(None, "500m"))) == snapshot("""\
error[gpu-request] nvidia.com/gpu is 0.5, but a container can only have a whole number of GPUs
  at spec.containers[0].resources.limits[nvidia.com/gpu]: not a whole number
  help: write 1
""")


def test_a_mig_size_like_no_other_gets_no_guess():
    assert reported(report_on(gpu_pod(oracle.A100, selector={MIG: "half"}))) == snapshot("""\
error[gpu-request] the A100 40GB has no MIG size half
  at spec.nodeSelector[cloud.google.com/gke-gpu-partition-size]: no such size
  see spec.nodeSelector[cloud.google.com/gke-accelerator]: the A100 40GB is chosen here
  help: use 1g.5gb, 2g.10gb, 3g.20gb or 7g.40gb
""")


def test_a_node_selected_to_have_one_gpu_holds_one():
    assert reported(report_on(gpu_pod(oracle.L4, 2, selector={COUNT: "1"}))) == snapshot("""\
error[gpu-request] 2 GPUs are asked for, but the selected node has 1
  at spec.containers[0].resources.limits[nvidia.com/gpu]: at most 1 fit on one machine
  see spec.nodeSelector[cloud.google.com/gke-accelerator-count]: has 1 GPU
  help: ask for at most 1, or use g2-standard-24, which has 2
""")


@pytest.mark.parametrize(
    "pod", [gpu_pod(None, 9), gpu_pod(selector={MIG: "1g.5gb"}), gpu_pod(None, 2, selector={SHARING: "mps"})]
)
def test_the_machine_of_a_node_pool_is_not_held_against_a_pod(pod):
    assert on_nodes(request_rule, pod, machine_type="g2-standard-24") == []


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        (
            oracle.A100,
            snapshot("""\
warning[gpu-request] the A100 40GB has no MIG size 1g.6gb
  at spec.containers[0].resources.limits[nvidia.com/mig-1g.6gb]: no such size
  see spec.nodeSelector[cloud.google.com/gke-accelerator]: the A100 40GB is chosen here
  help: use 1g.5gb, 2g.10gb, 3g.20gb or 7g.40gb
"""),
        ),
        (
            oracle.L4,
            snapshot("""\
error[gpu-request] the L4 has no MIG size 1g.6gb
  at spec.containers[0].resources.limits[nvidia.com/mig-1g.6gb]: no such size
  see spec.nodeSelector[cloud.google.com/gke-accelerator]: the L4 is chosen here
  help: the L4 cannot be partitioned
"""),
        ),
    ],
)
def test_a_mig_resource_that_the_gpu_lacks(label, expected):
    resource = "nvidia.com/mig-1g.6gb"
    assert reported(report_on(gpu_pod(label, resources={"limits": {GPU: 0, resource: 1}}))) == expected


@pytest.mark.parametrize(("size", "amount"), [("1g.10gb.me", 1), ("1c.3g.20gb", 1), ("1g.6gb", 0)])
def test_only_the_memory_of_a_mig_resource_is_compared(size, amount):
    assert (
        of_rule(report_on(gpu_pod(oracle.A100, resources={"limits": {f"nvidia.com/mig-{size}": amount}})), RULE) == []
    )


def test_more_gpus_than_a_machine_has_on_any_cloud():
    assert reported(report_on(dstack_task("H100:80"))) == snapshot("""\
error[gpu-request] 80 x H100 are asked for on one machine, and none has more than 16
  at resources.gpu
  help: the count is for each node; if 80 is the memory, write 80GB
""")
    assert of_rule(report_on(dstack_task("H100:16")), RULE) == []
