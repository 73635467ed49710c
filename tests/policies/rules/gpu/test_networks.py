import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import gpu_oracle as oracle
from tests.support.gpu_checks import Said, gpu_pod, planned_pool, said, severities, undecided
from tests.support.manifests import GPU, GPU_ACCELERATOR, container

RULE = "gpu-networks"
INTERFACES = "networking.gke.io/interfaces"


def attached(networks, *args, **fields):
    names = [f"vpc{n}" for n in range(networks)] if isinstance(networks, int) else networks
    interfaces = [{"interfaceName": f"eth{n}", "network": name} for n, name in enumerate(["default", *names])]
    return gpu_pod(*args, annotations={INTERFACES: json.dumps(interfaces)}, **fields)


def with_daemon(name, gpus=8):
    return {"containers": [container({GPU: gpus}), container(name=name)]}


def rdma(count):
    return [f"rdma-{n}" for n in range(count)]


@pytest.mark.proves("gpu-networks")
@given(st.sampled_from(sorted(oracle.GPU_NETWORKS)), st.integers(0, 11))
def test_warns_exactly_between_ordinary_networking_and_the_full_set(machine, networks):
    expected = [] if networks <= 2 or networks in oracle.GPU_NETWORKS[machine] else ["warning"]
    assert severities(RULE, planned_pool(machine, networks=networks)) == expected
    assert severities(RULE, attached(networks, None, oracle.MACHINES[machine].gpus, machine)) == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            planned_pool("a3-megagpu-8g", networks=9),
            Said(
                "warning",
                "additional_node_network_configs",
                "GPUDirect-TCPXO on a3-megagpu-8g uses 8 networks, but the number of extra networks is 9",
                "attach 8 besides the default network, 8 of them for the GPUs",
                "9 extra networks",
                (("machine_type", "has 8 GPU NICs"),),
            ),
        ),
        (
            attached(["gvnic-1", *rdma(7)], oracle.B200, 8),
            Said(
                "warning",
                INTERFACES,
                "GPUDirect-RDMA on a4-highgpu-8g uses 8 networks, but the number of RDMA networks is 7",
                "attach 8 or 9 besides the default network, 8 of them for the GPUs",
                "7 RDMA networks",
                ((GPU_ACCELERATOR, "has 8 GPU NICs"),),
            ),
        ),
        (
            attached(2, spec=with_daemon("tcpx-daemon")),
            Said(
                "warning",
                INTERFACES,
                "GPUDirect-TCPX on a3-highgpu-8g uses 4 networks, but the number of extra networks is 2",
                "attach 4 besides the default network, 4 of them for the GPUs",
                "2 extra networks",
            ),
        ),
        (
            attached(4, oracle.H100, 7),
            Said(
                "warning",
                GPU,
                "a pod with GPUDirect-TCPX takes all the GPU networks of its node, "
                "but this one asks for 7 of its 8 GPUs",
                "ask for 8 GPUs, or leave GPUDirect out",
                "part of a3-highgpu-8g",
            ),
        ),
        (
            gpu_pod(oracle.GB200, 4, annotations={INTERFACES: '[{"network": "default"},]'}),
            Said(
                "warning",
                INTERFACES,
                f"{INTERFACES} is not a JSON list of interfaces",
                'write a list of {"interfaceName": ..., "network": ...}, with no trailing comma',
                "not read",
            ),
        ),
    ],
)
def test_the_whole_finding(given, expected):
    assert said(RULE, given) == [expected]


@pytest.mark.parametrize(
    "given",
    [
        attached(rdma(1), oracle.H200, 8),
        attached([*rdma(2), *(f"net-{n}" for n in range(6))], oracle.B200, 8),
        gpu_pod(spec=with_daemon("tcpxo-daemon", 1) | {"hostNetwork": True}),
        *(gpu_pod(oracle.H200, 8, annotations={INTERFACES: text}) for text in ("{}", "[1]", "[" * 100_000)),
    ],
)
def test_warns(given):
    assert severities(RULE, given) == ["warning"]


@pytest.mark.parametrize(
    "given",
    [
        gpu_pod(oracle.B200, 1),
        gpu_pod(oracle.H100_MEGA, spec=with_daemon("tcpxo-daemon") | {"hostNetwork": True}),
        attached(8, spec=with_daemon("tcpxo-daemon")),
        attached(rdma(8), oracle.B200, 8),
        attached(["gvnic-1", *rdma(8)], oracle.B200, 8),
        attached(["rdma", *(f"net-{n}" for n in range(7))], oracle.B200, 8),
        attached(2, oracle.B200, 1),
        attached(3, oracle.B200, None),
        attached(3, oracle.B200, 0),
        attached(3, oracle.L4, 1),
        attached(3, None, 1),
        attached(3, None, 1, "a3-highgpu-1g"),
        attached(8, oracle.B200, "${GPUS}"),
        planned_pool("g2-standard-96", networks=3),
    ],
)
def test_passes(given):
    assert said(RULE, given) == []


def test_a_placeholder_is_unchecked():
    pod = gpu_pod(oracle.B200, 8, annotations={INTERFACES: "${NETWORKS}"})
    assert (said(RULE, pod), undecided(RULE, pod)) == ([], [("the pod's networks are not known", None)])
