import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import gpu_oracle as oracle
from tests.support.gpu_checks import Said, dstack_task, gpu_pod, said, severities, undecided
from tests.support.manifests import GPU, container

RULE = "cuda-driver-compatible"
CUDA_12, CUDA_13 = "nvidia/cuda:12.4.1-runtime-ubuntu22.04", "nvidia/cuda:13.0.1-runtime-ubuntu24.04"
CHOICE = "cloud.google.com/gke-gpu-driver-version"
TOO_OLD = "CUDA 13.0 needs driver R580 or later, but the driver is R535"
GKE_33 = "1.33.5-gke.1080000"

driver_parts = st.tuples(
    st.sampled_from([440, 450, 470, 525, 535, 575, 580, 610]), st.sampled_from([59, 60, 80, 124]), st.integers(1, 14)
)
spellings = st.sampled_from(["nvidia/cuda:{}.{}.0-devel-ubi9", "example.com/a:1-cuda{}.{}", "example.com/a-cu{}{}.py3"])


@pytest.mark.proves("cuda-driver-compatible")
@given(st.sampled_from([11, 12, 13]), st.integers(1, 8), driver_parts, spellings)
def test_denies_exactly_the_drivers_below_the_floor(major, minor, driver, spelling):
    pod = gpu_pod(image=spelling.format(major, minor))
    found = said(RULE, pod, driver_version=".".join(map(str, driver)))
    assert [finding.severity for finding in found] == (["error"] if driver < oracle.DRIVER_FLOORS[major] else [])
    for finding in found:
        assert said(RULE, pod, driver_version=finding.help.split()[2]) == []


def test_the_whole_finding():
    selector = {"nvidia.com/cuda.driver-version.full": "470.223.02"}
    assert said(RULE, gpu_pod(image=CUDA_12, selector=selector), driver_version="580") == [
        Said(
            "error",
            "image",
            "CUDA 12.4 needs driver 525.60.13 or later, but the driver is 470.223.02",
            "install driver 525.60.13 or later, or use an image built for CUDA 11",
            "needs driver 525.60.13",
            (("nvidia.com/cuda.driver-version.full", "driver 470.223.02"),),
        )
    ]


def test_a_driver_too_old_for_any_cuda_gets_no_image_advice():
    [finding] = said(RULE, gpu_pod(image=CUDA_12), driver_version="390")
    assert (finding.help, finding.related) == ("install driver 525.60.13 or later", ())


@pytest.mark.parametrize(
    ("driver", "expected"), [("525.60.12", ["error"]), ("525.60.13", []), ("525", []), ("620", [])]
)
def test_the_floor(driver, expected):
    assert severities(RULE, gpu_pod(image=CUDA_12), driver_version=driver) == expected


NAMED = "it can only work through the compatibility libraries that it names"
MAYBE = "it can only work if LD_LIBRARY_PATH leads to compatibility libraries"
VLLM = "it can only work through vLLM's compatibility libraries"


@pytest.mark.parametrize(
    ("fields", "doubt"),
    [
        ({"env": {"LD_LIBRARY_PATH": "/usr/local/cuda/compat:/usr/local/nvidia/lib64"}}, NAMED),
        ({"command": ["sh", "-c", "apt-get install cuda-compat-13-0 && run"]}, NAMED),
        ({"env": {"LD_LIBRARY_PATH": "${LIBRARIES}"}}, MAYBE),
        ({"env": {"VLLM_ENABLE_CUDA_COMPATIBILITY": "1"}}, VLLM),
        ({"env": {"VLLM_ENABLE_CUDA_COMPATIBILITY": "${COMPAT}"}}, VLLM),
        (
            {"image": "nvcr.io/nvidia/pytorch:25.08-py3"},
            "it can only work through the compatibility libraries of this NGC image",
        ),
        ({"image": f"{CUDA_13}@sha256:ab"}, "the digest, not the tag, chooses the image"),
        (
            {
                "gpus": None,
                "resources": {"claims": [{"name": "device"}]},
                "spec": {"resourceClaims": [{"name": "device"}]},
            },
            "its claim may be for another kind of device",
        ),
    ],
)
def test_doubt_only_warns(fields, doubt):
    [finding] = said(RULE, gpu_pod(**{"image": CUDA_13} | fields), driver_version="535")
    assert (finding.severity, finding.message) == ("warning", f"{TOO_OLD}; {doubt}")


@pytest.mark.parametrize(
    "fields",
    [
        {"env": {"LD_LIBRARY_PATH": "/usr/local/nvidia/lib64:$(LD_LIBRARY_PATH)"}},
        {"env": {"VLLM_ENABLE_CUDA_COMPATIBILITY": "0"}},
        {"env": {"VLLM_ENABLE_CUDA_COMPATIBILITY": "False"}},
        {"env": {"VLLM_ENABLE_CUDA_COMPATIBILITY": ""}},
        {"env": {"NVIDIA_DISABLE_REQUIRE": "1"}},
        {"image": f"nvcr.io/{CUDA_13}"},
        {"image": "nvcr.io/nvidia/k8s/cuda-sample:vectoradd-cuda13.0.1"},
        {"command": ["python", "/compatible/run.py"]},
        {"command": ["sh", "-c", "nvidia-smi && python train.py"]},
        {"command": ["sleep", "infinity"]},
        {"gpus": None, "resources": {"limits": {"nvidia.com/mig-1g.10gb": 1}}},
    ],
)
def test_what_is_no_excuse(fields):
    [finding] = said(RULE, gpu_pod(**{"image": CUDA_13} | fields), driver_version="535")
    assert (finding.severity, finding.message) == ("error", TOO_OLD)


@pytest.mark.parametrize(
    "pod",
    [
        gpu_pod(oracle.L4, None, image=CUDA_13),
        gpu_pod(oracle.L4, 0, image=CUDA_13),
        gpu_pod(image=CUDA_13, command=["nvidia-smi", "-L"]),
        gpu_pod(image=CUDA_13, command=["/bin/bash", "-c", "/usr/bin/nvidia-smi; sleep 600"]),
        gpu_pod(spec={"containers": [container({GPU: 1}, image=CUDA_12), container(image=CUDA_13, name="fetch")]}),
        gpu_pod(
            spec={"containers": [container({GPU: 1}, image=CUDA_12), container({GPU: 0}, image=CUDA_13, name="b")]}
        ),
    ],
)
def test_a_container_that_runs_no_cuda_passes(pod):
    assert said(RULE, pod, driver_version="535") == undecided(RULE, pod, driver_version="535") == []


def test_a_launchers_default_image_only_warns():
    [finding] = said(RULE, dstack_task("L4:1"), driver_version="535")
    assert (finding.severity, finding.message) == ("warning", f"{TOO_OLD}; an older server has an older default image")


@pytest.mark.parametrize("selector", [{}, {CHOICE: "default"}])
def test_gkes_default_driver_only_warns(selector):
    assert said(RULE, gpu_pod(oracle.L4, image=CUDA_13, selector=selector), gke_version=GKE_33) == [
        Said(
            "warning",
            "image",
            f"CUDA 13.0 needs driver R580 or later, but GKE {GKE_33} installs R535 by default",
            f"use nodes with {CHOICE}: latest, or use an image built for CUDA 12",
            "needs driver R580",
        )
    ]


@pytest.mark.parametrize(("image", "gke_version"), [(CUDA_12, GKE_33), (CUDA_13, "1.34")])
def test_a_default_driver_that_is_enough(image, gke_version):
    pod = gpu_pod(image=image)
    assert said(RULE, pod, gke_version=gke_version) == undecided(RULE, pod, gke_version=gke_version) == []


@pytest.mark.parametrize(
    ("given", "gke_version"),
    [
        (gpu_pod(oracle.L4, image=CUDA_13), None),
        (gpu_pod(oracle.L4, image=CUDA_13), "latest"),
        (gpu_pod(oracle.L4, image=CUDA_13, selector={CHOICE: "latest"}), GKE_33),
        (gpu_pod(oracle.L4, image=CUDA_13, selector={CHOICE: "disabled"}), GKE_33),
        (gpu_pod(oracle.L4, image=CUDA_13, selector={"nvidia.com/cuda.driver.major": "${DRIVER}"}), GKE_33),
        (gpu_pod(oracle.H200, image=CUDA_13), GKE_33),
        (dstack_task("L4:1", image=CUDA_13), GKE_33),
    ],
)
def test_an_unknown_driver_is_unchecked(given, gke_version):
    reason = "CUDA 13.0 needs driver R580 or later, and the driver is not known"
    assert undecided(RULE, given, gke_version=gke_version) == [(reason, "--driver-version")]
    assert said(RULE, given, gke_version=gke_version) == []


def test_a_silent_image_is_unchecked_once_a_driver_is_given():
    reason = "the image does not tell its CUDA version; `catalog.cuda.images` in the policy file can"
    assert undecided(RULE, gpu_pod(), driver_version="535") == [(reason, None)]
    assert undecided(RULE, gpu_pod()) == []


def test_a_cuda_newer_than_the_catalog_is_unchecked():
    pod = gpu_pod(image="example.com/a:cu140")
    assert undecided(RULE, pod, driver_version="535") == [("the catalog has no driver floor for CUDA 14.0", None)]


def test_the_policy_maps_a_sites_images():
    policy = {"catalog": {"cuda": {"images": {"registry.example.com/*": "13.0"}}}}
    assert severities(RULE, gpu_pod(), driver_version="535", policy=policy) == ["error"]
