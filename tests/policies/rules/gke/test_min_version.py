import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import tpu_oracle as oracle
from tests.support.blueprints import blueprint, module
from tests.support.manifests import (
    GPU,
    TPU,
    container,
    gpu_spec,
    job,
    jobset,
    pod,
    pod_spec,
    tpu_spec,
)
from tests.support.tpu_findings import (
    ONE_POOL_EACH,
    annotated,
    check,
    node_pool,
    only_finding,
    said,
    sliced,
    tpu_vm,
    unchecked,
    verdicts,
)

RULE = "gke-min-version"
IRONWOOD = pod(tpu_spec("tpu7x", "2x2x1"))
AUTOPILOT = {"cluster": {"autopilot": True}}


def cluster(**settings):
    return "blueprint.yaml", blueprint(module("cluster", **settings))


def denied(given_as, **facts):
    return (RULE, "error") in verdicts(given_as, **facts)


@pytest.mark.proves("gke-min-version")
@given(oracle.slices(), oracle.releases())
def test_a_tpu_is_denied_exactly_below_its_floor(real, release):
    version, too_old = oracle.release_text(release), release < real.family.floor
    assert denied(real.job(), gke_version=version) == too_old
    assert denied(node_pool(real.machine, f"--node-version={version}")) == too_old
    if too_old:
        offer = only_finding(real.job(), gke_version=version).help.split()[-3]
        assert verdicts(real.job(), gke_version=offer) == set()


@given(oracle.slices(), st.integers(25, 37))
def test_an_alias_is_denied_only_if_all_its_releases_are(real, minor):
    assert denied(node_pool(real.machine, f"--node-version=1.{minor}")) == (minor < real.family.floor[1])


def test_a_supplied_version():
    assert said(IRONWOOD, gke_version="1.34.3-gke.999000") == [
        "error gke-min-version at gke-tpu-accelerator: tpu7x needs GKE 1.34.3-gke.1318000 or later, but the "
        "cluster runs 1.34.3-gke.999000",
        "help: upgrade the cluster to 1.34.3-gke.1318000 or later",
    ]


def test_a_written_version_wins():
    assert said(node_pool("tpu7x-standard-4t", "--node-version=1.34.3-gke.1317999"), gke_version="1.36") == [
        "error gke-min-version at --node-version: tpu7x needs GKE 1.34.3-gke.1318000 or later, but the "
        "version is 1.34.3-gke.1317999",
        "help: use 1.34.3-gke.1318000 or later",
        "see --machine-type: tpu7x is chosen here",
    ]


def test_the_option_lowers_tpu7x_to_the_floor_of_gke():
    policy = {"rules": {RULE: {"recommended": False}}}
    assert not denied(IRONWOOD, gke_version="1.34.0-gke.2201000", policy=policy)
    assert denied(IRONWOOD, gke_version="1.34.0-gke.2200999", policy=policy)
    assert said(IRONWOOD, gke_version="1.34.1-gke.3084000", policy=policy | AUTOPILOT)[0] == (
        "error gke-min-version at gke-tpu-accelerator: tpu7x on Autopilot needs GKE 1.34.1-gke.3084001 or "
        "later, but the cluster runs 1.34.1-gke.3084000"
    )


def test_floors_per_minor():
    assert said(node_pool("a4x-highgpu-4g", "--node-version=1.31"))[:2] == [
        "error gke-min-version at --node-version: a4x-highgpu-4g needs GKE 1.32.8-gke.1108000 or later "
        '(1.33.4-gke.1036000 on 1.33), but "1.31" selects only releases that fall short',
        "help: use 1.32.8-gke.1108000 or later",
    ]
    assert said(pod(gpu_spec("nvidia-gb200", 4)), gke_version="1.33.3-gke.1")[:2] == [
        "error gke-min-version at gke-accelerator: nvidia-gb200 needs GKE 1.33.4-gke.1036000 or later, but "
        "the cluster runs 1.33.3-gke.1",
        "help: upgrade the cluster to 1.33.4-gke.1036000 or later",
    ]
    assert not denied(pod(gpu_spec("nvidia-gb200", 4)), gke_version="1.32.8-gke.1108000")


def test_broken_ranges_stop_only_new_pools():
    assert said(node_pool("a4x-maxgpu-4g-metal", "--node-version=1.35.7-gke.1")) == [
        "error gke-min-version at --node-version: GKE cannot create a4x-maxgpu-4g-metal pools from "
        "1.35.6-gke.1049000 until 1.35.8-gke.1026000, and the version is 1.35.7-gke.1",
        "help: use 1.35.8-gke.1026000 or later",
        "see --machine-type: a4x-maxgpu-4g-metal is chosen here",
    ]
    assert said(node_pool("a4x-maxgpu-4g-metal", "--node-version=1.37"))[:2] == [
        "warning gke-min-version at --node-version: GKE could not create a4x-maxgpu-4g-metal pools on 1.37, "
        "and the catalog knows of no fix",
        "help: check GKE's known issues, or use an earlier minor version",
    ]
    assert not denied(pod(gpu_spec("nvidia-gb300", 4)), gke_version="1.35.7-gke.1")


def test_a_feature_of_the_cluster():
    assert said(cluster(version_prefix="1.34.", enable_ml_diagnostics=True)) == [
        "error gke-min-version at version_prefix: managed ML Diagnostics needs GKE 1.35.0-gke.3065000 or "
        'later, but "1.34." selects only releases that fall short',
        "help: use 1.35.0-gke.3065000 or later, or install its components by hand",
        "see enable_ml_diagnostics: managed ML Diagnostics is chosen here",
    ]
    assert verdicts(cluster(version_prefix="1.35.", enable_ml_diagnostics=True)) == set()


def test_xpk_installs_ml_diagnostics_itself():
    flags = "--cluster=lab --tpu-type=v6e-16 --spot --gke-version=1.33.5-gke.1080000 --managed-mldiagnostics"
    assert verdicts(f"xpk cluster create {flags}\n") == set()


@pytest.mark.parametrize(
    ("machine_type", "flag", "below", "enough"),
    [
        ("ct6e-standard-4t", "--flex-start", "1.33.0-gke.1711999", "1.33.0-gke.1712000"),
        ("g2-standard-4", "--flex-start", "1.32.2-gke.1651999", "1.32.2-gke.1652000"),
        (
            "g2-standard-4",
            "--accelerator=type=nvidia-l4 --sandbox=type=gvisor",
            "1.29.2-gke.1107999",
            "1.29.2-gke.1108000",
        ),
        ("a4-highgpu-8g", "--image-type=UBUNTU_CONTAINERD", "1.33.3-gke.1246999", "1.33.3-gke.1247000"),
    ],
)
def test_features_of_a_pool(machine_type, flag, below, enough):
    assert denied(node_pool(machine_type, flag), gke_version=below)
    assert not denied(node_pool(machine_type, flag), gke_version=enough)


def test_the_sandbox_floor_is_for_gpus_only():
    assert not denied(node_pool("n2-standard-8", "--sandbox=type=gvisor"), gke_version="1.28")


TWO_CONTAINERS = tpu_spec("tpu7x", "2x2x1") | {"containers": [container({TPU: 2}, name=name) for name in "ab"]}
TCPX = annotated(job(gpu_spec("nvidia-h100-80gb", 8)), {"devices.gke.io/container.tcpx-daemon": "- path: /dev/nvidia0"})


@pytest.mark.parametrize(
    ("workload", "below", "enough", "severity"),
    [
        (sliced("4x4x4", 16), "1.35.2-gke.1841999", "1.35.2-gke.1842000", "error"),
        (sliced("2x2x4", 4), "1.36.0-gke.3711999", "1.36.0-gke.3712000", "error"),
        (sliced("2x2x4", 4, pool="4x4x4"), "1.36.0-gke.3711999", "1.36.0-gke.3712000", "warning"),
        (pod(TWO_CONTAINERS), "1.34.1-gke.1099999", "1.34.1-gke.1100000", "error"),
        (
            jobset(tpu_spec("tpu-v4-podslice", "2x2x2"), 2, 2, metadata=ONE_POOL_EACH),
            "1.27.4-gke.899",
            "1.27.4-gke.900",
            "warning",
        ),
        (TCPX, "1.35.2-gke.1484999", "1.33.0-gke.1", "warning"),
    ],
)
def test_features_that_a_workload_shows(workload, below, enough, severity):
    policy = {"rules": {RULE: {"recommended": False}}}
    assert verdicts(workload, gke_version=below, policy=policy) == {(RULE, severity)}
    assert verdicts(workload, gke_version=enough, policy=policy) == set()


def sharing(label, topology, *chips):
    containers = [container({TPU: share}, name=f"c{n}") for n, share in enumerate(chips)]
    return pod(tpu_spec(label, topology) | {"containers": containers})


@pytest.mark.parametrize(
    ("workload", "version"),
    [
        (sharing("tpu7x", "2x2x1", 4, 0), "1.34.1-gke.1099999"),
        (sharing("tpu-v6e-slice", "2x2", 2, 2), "1.34.1-gke.1099999"),
        (jobset(tpu_spec("tpu-v4-podslice", "2x2x2"), 2, 1, metadata=ONE_POOL_EACH), "1.27.4-gke.899"),
        (jobset(tpu_spec("tpu-v4-podslice", "2x2x2"), 2, "${SLICES}", metadata=ONE_POOL_EACH), "1.27.4-gke.899"),
        (jobset(tpu_spec("tpu-v4-podslice", "2x2x1"), 1, 2, metadata=ONE_POOL_EACH), "1.27.4-gke.899"),
        (jobset(tpu_spec("tpu-v4-podslice", "2x2x2"), 2, 2), "1.27.4-gke.899"),
        (annotated(job(gpu_spec("nvidia-h100-80gb", 8)), {"team": "vision"}), "1.34.1-gke.1"),
        (pod(pod_spec({"nvidia.com/gpu.product": "NVIDIA-GB200"}, {GPU: 4})), "1.31.1-gke.1"),
    ],
)
def test_what_only_resembles_a_feature_or_a_machine_has_no_floor(workload, version):
    found = verdicts(workload, gke_version=version, policy={"rules": {RULE: {"recommended": False}}})
    assert RULE not in {rule for rule, _ in found}


def test_the_floors_of_several_later_minors():
    assert said(TCPX, gke_version="1.26.9-gke.1")[0].endswith(
        "(1.34.5-gke.1153000 on 1.34, 1.35.2-gke.1485000 on 1.35), but the cluster runs 1.26.9-gke.1"
    )


def test_an_implied_feature():
    assert said(TCPX, gke_version="1.34.1-gke.1")[0] == (
        "warning gke-min-version at container.tcpx-daemon: GPUDirect on a3-highgpu-8g needs GKE "
        "1.34.5-gke.1153000 or later (1.35.2-gke.1485000 on 1.35), but the cluster runs 1.34.1-gke.1"
    )
    assert verdicts(sliced("2x2x4", 4, pool="4x4x4"), gke_version="1.33") == {(RULE, "error")}


def test_machines_outside_gke_have_no_floor():
    assert verdicts(tpu_vm("v6e-4"), gke_version="1.25") == set()


def test_what_is_unchecked():
    assert unchecked(IRONWOOD, RULE) == ["gke-tpu-accelerator: tpu7x needs a minimum GKE version, and none is known"]
    assert unchecked(IRONWOOD, RULE, gke_version="1.34") == [
        "gke-tpu-accelerator: tpu7x needs GKE 1.34.3-gke.1318000 or later, and 1.34 may be older or newer"
    ]
    assert unchecked(pod(tpu_spec("${TPU}")), RULE, gke_version="1.34") == [
        "gke-tpu-accelerator: the accelerator is not known, so neither is the GKE version that it needs"
    ]
    assert {item.flag for item in check(IRONWOOD).unchecked if item.rule == RULE} == {"--gke-version"}
    assert {item.flag for item in check(IRONWOOD, gke_version="1.34").unchecked if item.rule == RULE} == {
        "--gke-version"
    }
    assert unchecked(node_pool("tpu7x-standard-4t", "--node-version=latest"), RULE) == []
    assert unchecked(node_pool("tpu7x-standard-4t", "--node-version=-"), RULE)
    assert unchecked("gcloud container clusters create lab --cluster-version=- -m tpu7x-standard-4t\n", RULE) == [
        "-m: tpu7x needs GKE 1.34.3-gke.1318000 or later, and - may be older or newer"
    ]
    assert unchecked(pod(gpu_spec("nvidia-l4")), RULE) == []


def test_a_feature_that_a_generation_never_gets():
    assert said(node_pool("ct4p-hightpu-4t", "--flex-start"), gke_version="1.36") == [
        "error gke-min-version at --flex-start: no GKE version offers flex-start on v4",
        "help: leave flex-start out, or choose a newer TPU",
    ]
