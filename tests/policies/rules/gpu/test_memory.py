import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from inline_snapshot import snapshot

from chipgate.fields.cursor import Cursor
from chipgate.fields.document import Document
from chipgate.rules.gpu.memory import memory
from chipgate.rules.rule import Undecided
from tests.support import gpu_oracle as oracle
from tests.support.findings import of_rule, reported
from tests.support.gpu_checks import dstack_task, gpu_pod, report_on, severities, with_hardware

RULE = "gpu-memory"


def task(gpu, machine=None):
    return dstack_task(gpu, backends=["gcp"], **({"instance_types": [machine]} if machine else {}))


@pytest.mark.proves("gpu-memory")
@given(st.sampled_from(sorted(oracle.MACHINES)), st.integers(-2, 2))
def test_denies_exactly_more_than_one_gpu_has(machine, excess):
    required = f"{oracle.MACHINES[machine].gpu_memory_gb + excess}GB.."
    found = of_rule(report_on(task(required, machine)), RULE)
    assert [finding.severity for finding in found] == (["error"] if excess > 0 else [])
    for suggested in re.findall(r"\b[ag]\dx?-[\w-]+", found[0].help) if found else ():
        assert of_rule(report_on(task(required, suggested)), RULE) == []


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            task("40GB..", "g4-standard-12"),
            snapshot("""\
error[gpu-memory] 40 GB are required of each GPU, but g4-standard-12 (1/4 of an RTX PRO 6000) has 24 GB
  at resources.gpu: needs 40 GB
  see instance_types[0]: 24 GB on each GPU
  help: require at most 24 GB, or use g4-standard-48 (RTX PRO 6000, 96 GB)
error[gpu-fractional-g4] g4-standard-12 has 1/4 of an RTX PRO 6000 (24 GB, not 96 GB), and only the vGPU driver can use it
  at instance_types[0]: 1/4 of a GPU
  help: use g4-standard-48 for a whole GPU; if a slice is what you want, put `rules: {gpu-fractional-g4: off}` or an exemption in the policy file
  unsafe fix: use g4-standard-48
    instance_types[0] = 'g4-standard-48'
"""),
        ),
        (
            task("40GB..", "g2-standard-96"),
            snapshot("""\
error[gpu-memory] 40 GB are required of each GPU, but g2-standard-96 (L4) has 24 GB
  at resources.gpu: needs 40 GB
  see instance_types[0]: 24 GB on each GPU
  help: require at most 24 GB, or use a2-highgpu-1g (A100 40GB, 40 GB)
"""),
        ),
        (
            task("L4:400GB.."),
            snapshot("""\
error[gpu-memory] 400 GB are required of each GPU, but the L4 has 24 GB
  at resources.gpu: needs 400 GB
  help: require at most 24 GB, and shard the model over several GPUs
"""),
        ),
    ],
)
def test_the_whole_finding(given, expected):
    assert reported(report_on(given)) == expected


@pytest.mark.parametrize(
    ("gpu", "machine", "advised"),
    [
        ("45GB..", "g2-standard-8", "a2-ultragpu-1g"),
        ("20GB..", "g4-standard-6", "g4-standard-48"),
        ("40GB..:2", "g2-standard-24", "a2-highgpu-2g"),
    ],
)
def test_the_advised_machine_passes_every_rule(gpu, machine, advised):
    [finding] = of_rule(report_on(task(gpu, machine)), RULE)
    assert f"use {advised} " in finding.help
    assert not report_on(task(gpu, advised)).findings


def test_advice_keeps_the_prefix_of_a_hyperpod_machine():
    given = gpu_pod(machine="ml.g5.xlarge", selector={"nvidia.com/gpu.memory": "40000"})
    [finding] = of_rule(report_on(given), RULE)
    assert finding.help == snapshot("require at most 24 GB, or use ml.p4d.24xlarge (A100 40GB, 40 GB)")


@pytest.mark.parametrize("given", [task("A100:80GB"), task("80GB.."), dstack_task("V100:32GB")])
def test_passes(given):
    assert severities(RULE, given) == []


def test_a_placeholder_is_unchecked():
    placeholder = Cursor("${MEMORY}", Document(None)).unknown()
    [outcome] = with_hardware(memory, task("L4"), gpu_memory_gb=placeholder)
    assert outcome == Undecided(outcome.reason, placeholder.at)
    assert outcome.reason == snapshot("the GPU memory that is required is not known")
