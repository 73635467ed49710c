import pytest
from hypothesis import given
from hypothesis import strategies as st

from chipgate.documents.document import Document
from chipgate.documents.node import Node
from chipgate.rules.gpu.memory import memory
from chipgate.rules.rule import Undecided
from tests.support import gpu_oracle as oracle
from tests.support.gpu_checks import Said, dstack_task, said, severities, with_hardware

RULE = "gpu-memory"


def task(gpu, machine=None):
    return dstack_task(gpu, backends=["gcp"], **({"instance_types": [machine]} if machine else {}))


@pytest.mark.proves("gpu-memory")
@given(st.sampled_from(sorted(oracle.MACHINES)), st.integers(-2, 2))
def test_denies_exactly_more_than_one_gpu_has(machine, excess):
    required = f"{oracle.MACHINES[machine].gpu_memory_gb + excess}GB.."
    found = said(RULE, task(required, machine))
    assert [finding.severity for finding in found] == (["error"] if excess > 0 else [])
    if found and ", or use " in found[0].help:
        assert said(RULE, task(required, found[0].help.partition(", or use ")[2].split()[0])) == []


@pytest.mark.parametrize(
    ("given", "message", "advice", "related"),
    [
        (
            task("40GB..", "g4-standard-12"),
            "40 GB are required of each GPU, but g4-standard-12 (1/4 of an RTX PRO 6000) has 24 GB",
            "require at most 24 GB, or use g4-standard-24 (RTX PRO 6000, 48 GB)",
            (("0", "24 GB on each GPU"),),
        ),
        (
            task("40GB..", "g2-standard-96"),
            "40 GB are required of each GPU, but g2-standard-96 (L4) has 24 GB",
            "require at most 24 GB, or use a2-highgpu-1g (A100 40GB, 40 GB)",
            (("0", "24 GB on each GPU"),),
        ),
        (
            task("L4:400GB.."),
            "400 GB are required of each GPU, but the L4 has 24 GB",
            "require at most 24 GB, and shard the model over several GPUs",
            (),
        ),
    ],
)
def test_the_whole_finding(given, message, advice, related):
    assert said(RULE, given) == [Said("error", "gpu", message, advice, f"needs {message.split()[0]} GB", related)]


@pytest.mark.parametrize("given", [task("A100:80GB"), task("80GB.."), dstack_task("V100:32GB")])
def test_passes(given):
    assert severities(RULE, given) == []


def test_a_placeholder_is_unchecked():
    placeholder = Node("${MEMORY}", Document(None)).unknown()
    [outcome] = with_hardware(memory, task("L4"), gpu_memory_gb=placeholder)
    assert outcome == Undecided("the GPU memory that is required is not known", placeholder.at)
