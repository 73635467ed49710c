import pytest
from hypothesis import given
from hypothesis import strategies as st

from chipgate.fixes import fixed
from chipgate.rules.gpu.request import request as request_rule
from tests.support import gpu_oracle as oracle
from tests.support.gpu_checks import COUNT, Said, dstack_task, gpu_pod, on_nodes, report_on, said, severities, undecided
from tests.support.manifests import GPU, GPU_ACCELERATOR, INSTANCE_TYPE, container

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
    found = said(RULE, gpu_pod(label, spelled(gpus)))
    assert [finding.severity for finding in found] == (["error"] if gpus > most else [])
    assert all(finding.help.startswith(f"ask for at most {most},") for finding in found)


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
            Said(
                "error",
                GPU,
                "nvidia.com/gpu is 1.5, but a container can only have a whole number of GPUs",
                "write 2",
                "not a whole number",
            ),
        ),
        (
            asking(-1, 1),
            Said(
                "error",
                GPU,
                "nvidia.com/gpu is -1, but a container can only have a whole number of GPUs",
                "write 1",
                "negative",
            ),
        ),
        (
            asking(1, 2),
            Said(
                "error",
                GPU,
                "nvidia.com/gpu has a request of 1 and a limit of 2, but the two must be equal",
                "set the request to 2 or leave it out: GPUs cannot be overcommitted",
                "the request is 1",
                ((GPU, "the limit is 2"),),
            ),
        ),
        (
            asking(2, None, "nvidia.com/mig-1g.5gb"),
            Said(
                "error",
                "nvidia.com/mig-1g.5gb",
                "nvidia.com/mig-1g.5gb has a request of 2 but no limit, and Kubernetes requires one",
                "add nvidia.com/mig-1g.5gb: 2 under limits",
                "no limit goes with this",
            ),
        ),
        (
            several(oracle.T4, [4, 1]),
            Said(
                "error",
                GPU,
                "5 GPUs are asked for, but the largest T4 machine has 4",
                "ask for at most 4, and spread the work over several pods",
                "at most 4 fit on one machine",
                ((GPU_ACCELERATOR, "has 4 GPUs"),),
            ),
        ),
        (
            gpu_pod(oracle.L4, 2, "g2-standard-32"),
            Said(
                "error",
                GPU,
                "2 GPUs are asked for, but g2-standard-32 has 1",
                "ask for at most 1, or use g2-standard-24, which has 2",
                "at most 1 fit on one machine",
                ((INSTANCE_TYPE, "has 1 GPU"),),
            ),
        ),
        (
            gpu_pod(oracle.L4, 3, selector={COUNT: "2"}),
            Said(
                "error",
                GPU,
                "3 GPUs are asked for, but the selected node has 2",
                "ask for at most 2, or use g2-standard-48, which has 4",
                "at most 2 fit on one machine",
                ((COUNT, "has 2 GPUs"),),
            ),
        ),
        (
            dstack_task("L4:16", backends=["gcp"]),
            Said(
                "error",
                "gpu",
                "16 GPUs are asked for, but the largest L4 machine has 8",
                "ask for at most 8, and spread the work over several nodes",
                "at most 8 fit on one machine",
            ),
        ),
        (
            gpu_pod(oracle.A100, selector={MIG: "1g.10gb"}),
            Said(
                "error",
                MIG,
                "the A100 40GB has no MIG size 1g.10gb",
                "use 1g.5gb, 2g.10gb, 3g.20gb or 7g.40gb; the nearest is 2g.10gb",
                "no such size",
                ((GPU_ACCELERATOR, "the A100 40GB is chosen here"),),
            ),
        ),
        (
            gpu_pod(oracle.L4, selector={MIG: "1g.6gb"}),
            Said(
                "error",
                MIG,
                "the L4 has no MIG size 1g.6gb",
                "the L4 cannot be partitioned; share it by time-sharing or mps",
                "no such size",
                ((GPU_ACCELERATOR, "the L4 is chosen here"),),
            ),
        ),
        (
            gpu_pod(None, 1, "g4-standard-24", selector={SHARING: "mps"}),
            Said(
                "error",
                SHARING,
                "g4-standard-24 has a slice of a GPU, which cannot be divided again by mps",
                "leave this out, or use a machine type with whole GPUs",
                "needs a whole GPU",
                ((INSTANCE_TYPE, "1/2 of a GPU"),),
            ),
        ),
        (
            gpu_pod(selector={SHARING: "time-slicing"}),
            Said(
                "warning",
                SHARING,
                "GKE has no GPU sharing strategy named time-slicing",
                "use time-sharing or mps",
                "not a strategy",
            ),
        ),
        (
            gpu_pod(selector={SHARING: "mps", CLIENTS: "49"}),
            Said("error", CLIENTS, "a GPU can be shared by 2 to 48 clients, not by 49", "write 48", "out of range"),
        ),
        (
            gpu_pod(selector={SHARING: "mps", CLIENTS: "1"}),
            Said("error", CLIENTS, "a GPU can be shared by 2 to 48 clients, not by 1", "write 2", "out of range"),
        ),
        (
            gpu_pod(None, 2, selector={SHARING: "time-sharing"}),
            Said(
                "error",
                GPU,
                "a container asks for 2 GPUs, but under time-sharing it can have only one",
                "ask for 1, or select nodes whose GPUs are not shared",
                "must be 1",
                ((SHARING, "the GPUs are shared"),),
            ),
        ),
    ],
)
def test_the_whole_finding(given, expected):
    assert said(RULE, given) == [expected]


@pytest.mark.parametrize(
    ("given", "severity", "message"),
    [
        (
            gpu_pod(None, 2, "g2-standard-24", selector={SHARING: "mps"}),
            "error",
            "a container asks for 2 GPUs, but under MPS on a node with 2 GPUs it can have only one",
        ),
        (
            gpu_pod(None, 5, "g2-standard-4", selector={SHARING: "mps", CLIENTS: "4"}),
            "error",
            "5 GPUs are asked for, but g2-standard-4 has 1, which give 4 shares",
        ),
        (
            gpu_pod(None, 5, "a2-highgpu-1g", selector={SHARING: "mps", CLIENTS: "4"}),
            "error",
            "5 GPUs are asked for, but a2-highgpu-1g has 1, which give 4 shares",
        ),
        (
            gpu_pod(None, 7, "a2-highgpu-2g", selector={MIG: "2g.10gb"}),
            "error",
            "7 GPUs are asked for, but a2-highgpu-2g has 2, which give 6 shares",
        ),
        (
            several(None, [1, 1, 0], machine="g2-standard-4"),
            "warning",
            "2 GPUs are asked for, but g2-standard-4 has 1; it fits only if the node's GPUs are shared",
        ),
        (
            several(None, [1, 1, 1], machine="g2-standard-4", selector={SHARING: "time-sharing", CLIENTS: "2"}),
            "error",
            "3 GPUs are asked for, but g2-standard-4 has 1, which give 2 shares",
        ),
        (
            gpu_pod(None, 1, "g4-standard-6", selector={MIG: "1g.24gb"}),
            "error",
            "g4-standard-6 has a slice of a GPU, which cannot be divided again by 1g.24gb",
        ),
    ],
)
def test_shared_and_partitioned_gpus(given, severity, message):
    assert [(finding.severity, finding.message) for finding in said(RULE, given)] == [(severity, message)]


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
    assert said(RULE, given) == []


def test_a_missing_limit_has_a_safe_fix():
    [finding] = report_on(asking(1, None)).findings
    assert (finding.fix.title, finding.fix.safe) == ("set the nvidia.com/gpu limit to 1", True)
    assert fixed(asking(1, None), finding.fix) == asking(1, 1)


def test_a_placeholder_is_unchecked():
    assert undecided(RULE, gpu_pod(oracle.L4, "${GPUS}")) == [("the number of GPUs is not known", None)]


@pytest.mark.parametrize(
    "supplied", [{"machine_type": "g2-standard-4"}, {"gpus_per_machine": 1}, {"sharing": "time-sharing"}]
)
def test_fitting_a_node_pool_is_left_to_the_cluster_rules(supplied):
    assert on_nodes(request_rule, gpu_pod(oracle.L4, 2), **supplied) == []


def test_half_a_gpu_is_not_called_negative():
    [finding] = said(RULE, asking(None, "500m"))
    assert (finding.label, finding.help) == ("not a whole number", "write 1")


def test_a_mig_size_like_no_other_gets_no_guess():
    [finding] = said(RULE, gpu_pod(oracle.A100, selector={MIG: "half"}))
    assert finding.help == "use 1g.5gb, 2g.10gb, 3g.20gb or 7g.40gb"


def test_a_node_selected_to_have_one_gpu_holds_one():
    [finding] = said(RULE, gpu_pod(oracle.L4, 2, selector={COUNT: "1"}))
    assert finding.message == "2 GPUs are asked for, but the selected node has 1"


@pytest.mark.parametrize(
    "pod", [gpu_pod(None, 9), gpu_pod(selector={MIG: "1g.5gb"}), gpu_pod(None, 2, selector={SHARING: "mps"})]
)
def test_the_machine_of_a_node_pool_is_not_held_against_a_pod(pod):
    assert on_nodes(request_rule, pod, machine_type="g2-standard-24") == []


@pytest.mark.parametrize(
    ("label", "title", "severity", "advice"),
    [
        (oracle.A100, "A100 40GB", "warning", "use 1g.5gb, 2g.10gb, 3g.20gb or 7g.40gb"),
        (oracle.L4, "L4", "error", "the L4 cannot be partitioned"),
    ],
)
def test_a_mig_resource_that_the_gpu_lacks(label, title, severity, advice):
    resource = "nvidia.com/mig-1g.6gb"
    chosen = ((GPU_ACCELERATOR, f"the {title} is chosen here"),)
    assert said(RULE, gpu_pod(label, resources={"limits": {GPU: 0, resource: 1}})) == [
        Said(severity, resource, f"the {title} has no MIG size 1g.6gb", advice, "no such size", chosen)
    ]


@pytest.mark.parametrize(("size", "amount"), [("1g.10gb.me", 1), ("1c.3g.20gb", 1), ("1g.6gb", 0)])
def test_only_the_memory_of_a_mig_resource_is_compared(size, amount):
    assert said(RULE, gpu_pod(oracle.A100, resources={"limits": {f"nvidia.com/mig-{size}": amount}})) == []


def test_more_gpus_than_a_machine_has_on_any_cloud():
    [finding] = said(RULE, dstack_task("H100:80"))
    assert finding[:4] == (
        "error",
        "gpu",
        "80 x H100 are asked for on one machine, and none has more than 16",
        "the count is for each node; if 80 is the memory, write 80GB",
    )
    assert said(RULE, dstack_task("H100:16")) == []
