import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chipgate.catalog import Catalog
from tests.support import manifests, tpu_oracle
from tests.support.tpu_findings import verdicts

TPUS = Catalog().tpus
NEW = {
    "label": "tpu99",
    "prefixes": ["tpu99"],
    "machines": {"tpu99-standard-2t": {"chips": 2, "cpus": 96, "memory_gb": 400, "alone": "1x2", "joins": True}},
    "shapes": ["2x3"],
    "gke": {"since": ["1.40"]},
    "source": "our contract",
}


@given(tpu_oracle.slices())
def test_every_real_slice_is_found_each_way(real):
    found = TPUS.slice(real.label, real.topology, real.per_host)
    assert (found.machine.name, found.hosts, found.chips) == (real.machine, real.hosts, real.chips)
    assert (found.devices, found.name) == (real.chips * real.family.devices, real.name)
    assert TPUS.machine(real.machine).generation is TPUS.generation(real.label) is found.generation
    assert TPUS.named(real.name).chips == real.chips
    assert TPUS.named(f"{real.family.prefix}-{real.topology}").topology == found.topology


@pytest.mark.parametrize(
    ("name", "label", "topology", "hosts"),
    [
        ("v2-8", None, "2x2", 1),
        ("v2-32", None, "4x4", 4),
        ("v3-8", "tpu-v3-device", "2x2", 1),
        ("v3-2048", "tpu-v3-slice", "32x32", 256),
        ("v4-4096", "tpu-v4-podslice", "8x16x16", 512),
        ("v5e-16", "tpu-v5-lite-podslice", "4x4", 4),
        ("v5p-128", "tpu-v5p-slice", "4x4x4", 16),
        ("tpu-v6e-8", "tpu-v6e-slice", "2x4", 2),
        ("tpu7x-2", "tpu7x", "1x1x1", 1),
        ("tpu7x-64", "tpu7x", "2x4x4", 8),
        ("tpu7x-2048", "tpu7x", "8x8x16", 256),
    ],
)
def test_names(name, label, topology, hosts):
    found = TPUS.named(name)
    assert (found.generation.label, str(found.topology), found.hosts) == (label, topology, hosts)


@pytest.mark.parametrize(
    ("name", "nearest"),
    [
        ("v6e-12", ["v6e-8", "v6e-16"]),
        ("v6e-512", ["v6e-256"]),
        ("v6e-08", ["v6e-8"]),
        ("V6E-8", ["v6e-8"]),
        ("v5p-9", ["v5p-8", "v5p-16"]),
        ("v3-16", ["v3-8", "v3-32"]),
        ("v5lightpod-16", ["v5litepod-16"]),
        ("tpu7x-3x3x3", ["tpu7x-2x2x4", "tpu7x-2x4x4"]),
        ("tpu7x-8x4x4", ["tpu7x-4x4x8"]),
        ("banana-8", []),
    ],
)
def test_nearest_names(name, nearest):
    assert (TPUS.named(name), TPUS.nearest_names(name)) == (None, nearest)


@given(
    st.text() | st.tuples(st.sampled_from(["v6e-", "tpu7x-", "v2-"]), st.text() | st.integers().map(str)).map("".join)
)
def test_any_suggested_name_is_valid(name):
    TPUS.named(name)
    assert all(map(TPUS.named, TPUS.nearest_names(name)))
    assert all(map(TPUS.xpk_offers, TPUS.nearest_names(name, xpk=True)))


def test_what_xpk_offers():
    offered = ["v5litepod-8", "v6e-1", "v4-8x4x4", "v5p-17920", "tpu7x-4x4x256", "tpu7-512"]
    lacking = ["v5litepod-4", "v5e-16", "tpu-v6e-8", "v3-8", "v5p-8x4x4", "v5p-2x4x8", "tpu7x-4x4x260", "tpu7-640"]
    assert [name for name in offered + lacking if TPUS.xpk_offers(name)] == offered
    assert TPUS.nearest_names("v5e-4", xpk=True) == ["v5litepod-8"]


def test_the_api_names_a_generation_only_where_one_label_can_be_meant():
    labels = [TPUS.label_of_api_type(name) for name in ("V5LITE_POD", "v6e", "V3", "V2", "")]
    assert labels == ["tpu-v5-lite-podslice", "tpu-v6e-slice", None, None, None]


def test_a_slice_that_does_not_exist():
    assert TPUS.slice("tpu-v6e-slice", "4x4", 8) is TPUS.slice("tpu99", "4x4") is TPUS.slice("tpu7x", "4X4") is None
    assert TPUS.slice("tpu-v6e-slice", "2x4").hosts == 2


def test_a_site_adds_a_tpu_with_data_alone():
    policy = {"catalog": {"tpus": {"tpu99": NEW}}}
    spec = manifests.tpu_spec("tpu99", "2x3", 2)
    assert verdicts(manifests.job(spec, 3), policy=policy) == set()
    assert verdicts(manifests.job(spec, 2), policy=policy, gke_version="1.39") == {
        ("tpu-host-count", "error"),
        ("gke-min-version", "error"),
    }


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"shape": []}, "tpu99: Object contains unknown field `shape`"),
        ({"shapes": ["2X3"]}, "tpu99: '2X3' is not a topology such as 4x8 or 4x4x8"),
        ({"shapes": ["2x2x2"]}, "tpu99: needs at least one shape, and the same number of dimensions in all"),
        ({"shapes": ["3x3"]}, "tpu99: none of its machines can build 3x3"),
        ({"gke": {"since": ["soon"]}}, "tpu99: 'soon' is not a GKE version"),
        (
            {"machines": {"m": {"chips": 4, "cpus": 1, "memory_gb": 1, "alone": "1x2"}}},
            "tpu99: m has 4 chips, but its shape 1x2 has 2",
        ),
    ],
)
def test_a_bad_addition_names_its_fault(change, complaint):
    with pytest.raises(ValueError, match=re.escape(complaint)):
        Catalog({"tpus": {"tpu99": NEW | change}}).tpus.generation("tpu99")
