import pytest
from hypothesis import given
from hypothesis import strategies as st

from chipgate.catalog import Catalog
from chipgate.values.nvidia_versions import parse_cuda, parse_driver

CUDA = Catalog().cuda


@pytest.mark.parametrize(
    ("reference", "version"),
    [
        ("nvidia/cuda:12.4.1-cudnn-devel-ubuntu22.04", "12.4"),
        ("docker.io/nvidia/cuda:11.0-base", "11.0"),
        ("nvcr.io/nvidia/cuda:11.8.0-cudnn8-runtime-ubuntu20.04", "11.8"),
        ("nvcr.io/nvidia/cuda-dl-base:26.09-cuda13.4-devel-ubuntu24.04", "13.4"),
        ("nvcr.io/nvidia/pytorch:24.12-py3", "12.6"),
        ("nvcr.io/nvidia/pytorch:25.07-py3", "12.9"),
        ("nvcr.io/nvidia/pytorch:25.08-py3", "13.0"),
        ("nvcr.io/nvidia/pytorch:26.12-py3", "13.5"),
        ("nvcr.io/nvidia/tritonserver:25.08-trtllm-python-py3", "12.9"),
        ("pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime", "12.4"),
        ("vllm/vllm-openai:v0.19.1", "12"),
        ("vllm/vllm-openai:v0.20.0", "13.0"),
        ("vllm/vllm-openai:v0.20.0-cu129", "12.9"),
        ("lmsysorg/sglang:v0.5.11.post1-runtime", "13.0"),
        ("lmsysorg/sglang:v0.5.12-cu12-runtime", "12"),
        ("rayproject/ray:2.9.0-py311-cu118", "11.8"),
        ("gcr.io/deeplearning-platform-release/pytorch-cu121.2-3.py310", "12.1"),
        ("registry.example.com/base-cu124.py310:m1@sha256:ab", "12.4"),
        ("registry.example.com/app:cu92", "9.2"),
        ("registry.example.com/app:cuda9.2", "9.2"),
        ("registry.example.com/app:CUDA-12.8_v3", "12.8"),
        ("registry.example.com/app-cu118:cu124", "12.4"),
        ("rapidsai/base:25.12-cuda13-py3.13", "13"),
    ],
)
def test_images_that_tell(reference, version):
    found = CUDA.of_image(reference)
    assert (str(found.version), found.doubt) == (version, None)


@pytest.mark.parametrize(
    "reference",
    [
        "",
        "nvidia/cuda:latest",
        "pytorch/pytorch:latest",
        "registry.example.com/app:12.4.1-runtime",
        "registry.example.com/cuda:12.4.1-runtime",
        "registry.example.com/app:focu124",
        "registry.example.com/app:cu1245",
        "registry.example.com/app:cu124f",
        "registry.example.com/app:cudnn9",
        "registry.example.com/app:cu118-to-cu124",
        "registry.example.com/cu124/app:1",
        "nvcr.io/nvidia/nemo:24.07",
        "nvcr.io/nvidia/pytorch:24.12-py3-igpu",
        "nvcr.io/nvidia/pytorch:21.12-py3",
        "nvcr.io/nvidia/pytorch:27.01-py3",
        "vllm/vllm-openai:latest",
        "vllm/vllm-tpu:v0.20.0",
        "lmsysorg/sglang:v0.5.11-rocm700-mi30x",
        "rayproject/ray:2.9.0-gpu",
    ],
)
def test_images_that_do_not(reference):
    assert CUDA.of_image(reference) is None


@pytest.mark.parametrize(
    ("reference", "doubt"),
    [
        ("nvidia/cuda:13.0.1-base-ubuntu24.04@sha256:ab", "the digest, not the tag, chooses the image"),
        ("mirror.example.com/nvidia/cuda:13.0.1-base", "the image only looks like a mirror of nvidia/cuda"),
        ("mirror.example.com/vllm/vllm-openai:v0.20.1", "the image only looks like a mirror of vllm/vllm-openai"),
    ],
)
def test_images_that_only_suggest(reference, doubt):
    found = CUDA.of_image(reference)
    assert (str(found.version), found.doubt) == ("13.0", doubt)


@given(st.text(alphabet="cuda0129.-:/@v٣²", max_size=30))
def test_any_tag_is_read_without_a_crash(tag):
    found = CUDA.of_image(f"vllm/vllm-openai:{tag}")
    assert found is None or parse_cuda(str(found.version)) == found.version


def test_a_site_maps_its_own_images_and_wins():
    cuda = Catalog({"cuda": {"images": {"registry/x:*": "12.4"}}}).cuda
    assert str(cuda.of_image("registry/x:cu130").version) == "12.4"
    assert cuda.of_image("registry/y:1") is None


@pytest.mark.parametrize(
    ("addition", "complaint"),
    [
        ({"images": {"x:*": 12.4}}, r"x:\*: Expected `str`"),
        ({"images": {"x:*": "new"}}, "'new' is not a CUDA version"),
        ({"floors": {"14": {"driver": "soon"}}}, "'soon' is not a driver version"),
        ({"gke_defaults": {"1.x": {"driver": "600"}}}, "'1.x' is not a release"),
        ({"image": {}}, "unknown field `image`"),
    ],
)
def test_a_bad_addition_is_named(addition, complaint):
    with pytest.raises(ValueError, match=complaint):
        _ = Catalog({"cuda": addition}).cuda


@pytest.mark.parametrize(
    ("cuda", "floor"),
    [("10.2", "440.33"), ("11.0", "450.36.06"), ("11", "450.36.06"), ("11.8", "450.80.02"), ("14.0", "None")],
)
def test_floors(cuda, floor):
    assert str(CUDA.floor(parse_cuda(cuda))) == floor


@pytest.mark.parametrize(("driver", "cuda"), [("470", "11"), ("535.54.03", "12"), ("580", "13"), ("390", "None")])
def test_newest_cuda_on_a_driver(driver, cuda):
    assert str(CUDA.newest_on(parse_driver(driver))) == cuda


@pytest.mark.parametrize(("minor", "branch"), [(25, "None"), (27, "R470"), (28, "R535"), (33, "R535"), (34, "R580")])
def test_gke_default(minor, branch):
    assert str(CUDA.gke_default(1, minor)) == branch
