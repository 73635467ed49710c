import pytest
from hypothesis import given

from chipgate.api import load_policy
from chipgate.engine.checker import Checker
from tests.support import tpu_oracle as oracle
from tests.support.manifests import (
    TPU,
    job,
    pod_spec,
)
from tests.support.tpu_findings import (
    repaired,
    said,
    unchecked,
    verdicts,
)

RULE = "tpu-shorthand"


def short(name, spec=None, **fields):
    return job(spec or pod_spec(subdomain="train"), metadata={"annotations": {"chipgate/tpu": name}}, **fields)


@pytest.mark.proves("tpu-shorthand")
@given(oracle.slices(lambda real: real.per_host != 8))
def test_the_expansion_is_the_job_written_out(real):
    brief = short(f"{real.family.prefix}-{real.topology}")
    assert verdicts(brief) == {(RULE, "info")}
    whole = repaired(brief)
    assert verdicts(whole) == set()
    assert whole["spec"]["template"]["spec"] == real.job()["spec"]["template"]["spec"]
    assert whole["spec"].get("parallelism", 1) == real.hosts
    assert verdicts(short(real.name, pod_spec(limits={TPU: 3}))) == {(RULE, "error")}


def test_in_a_file_it_is_a_note():
    assert said(short("v6e-4")) == [
        "info tpu-shorthand at tpu: the shorthand v6e-4 is checked as the mutating webhook will expand it",
        "help: `chipgate fix` writes it out",
        "safe fix: expand chipgate/tpu: v6e-4: gke-tpu-accelerator='tpu-v6e-slice', gke-tpu-topology='2x2', tpu=4",
    ]


def test_at_admission_it_must_be_expanded():
    (finding,) = Checker(load_policy({}), admission=True).check_object(short("v6e-4")).findings
    assert [finding.severity, finding.message, finding.help] == [
        "error",
        "the shorthand v6e-4 was not expanded",
        "run `chipgate fix` on the file, or have the mutating webhook enabled for this namespace",
    ]
    assert finding.fix.safe


def test_a_name_that_is_not_understood():
    assert said(short("v6e-12")) == [
        "error tpu-shorthand at tpu: 'v6e-12' is not the name of a TPU slice on GKE",
        "help: use v6e-8 or v6e-16",
    ]
    assert said(short("v2-8")) == [
        "error tpu-shorthand at tpu: 'v2-8' is not the name of a TPU slice on GKE",
        "help: use a name such as v6e-32 or tpu7x-4x4x4",
    ]


def test_a_conflict():
    assert said(short("v6e-16", parallelism=2)) == [
        "error tpu-shorthand at parallelism: v6e-16 needs parallelism to be 4, but it is written otherwise",
        "help: set it to 4 or leave it out, or change the annotation",
        "see tpu: the shorthand",
    ]


def test_a_placeholder_is_unchecked():
    assert unchecked(short("${TPU}"), RULE) == ["tpu: the name of the slice is not known"]
