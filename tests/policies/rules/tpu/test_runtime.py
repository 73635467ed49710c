import pytest
from hypothesis import given

from tests.support import tpu_oracle as oracle
from tests.support.tpu_findings import (
    only_finding,
    said,
    tpu_vm,
    unchecked,
    verdicts,
)

RULE = "tpu-runtime"
ON_VMS = oracle.slices(lambda real: real.family.runtime)


@pytest.mark.proves("tpu-runtime")
@given(ON_VMS, ON_VMS)
def test_each_generation_has_its_runtime(real, other):
    script = tpu_vm(real.name, f"--version={other.family.runtime}")
    assert verdicts(script) == (set() if real.family is other.family else {(RULE, "warning")})
    if real.family is not other.family:
        assert only_finding(script).help == f"use {real.family.runtime}"


def test_the_generic_runtime_on_v6e():
    assert said(tpu_vm("v6e-4", "--version=tpu-ubuntu2204-base")) == [
        "warning tpu-runtime at --version: the runtime tpu-ubuntu2204-base is meant for v4, but this TPU is v6e",
        "help: use v2-alpha-tpuv6e",
        "see --accelerator-type: this is v6e",
        "unsafe fix: use v2-alpha-tpuv6e: --version='v2-alpha-tpuv6e'",
    ]


def test_what_the_catalog_does_not_pair_passes():
    assert verdicts(tpu_vm("v6e-4", "--version=tpu-vm-tf-2.18.0-pjrt")) == set()
    assert verdicts(tpu_vm("tpu7x-8", "--version=tpu-ubuntu2204-base")) == set()


def test_a_placeholder_is_unchecked():
    assert unchecked(tpu_vm("v6e-4", '--version="$RUNTIME"'), RULE) == ["--version: the runtime version is not known"]
