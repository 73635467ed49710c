import pytest

from chipgate.values.image import Image, parse_image


@pytest.mark.parametrize(
    ("reference", "image", "name"),
    [
        ("ubuntu", Image("ubuntu", "", ""), "ubuntu"),
        (" nvidia/cuda:12.4.1-base ", Image("nvidia/cuda", "12.4.1-base", ""), "cuda"),
        ("docker.io/nvidia/cuda:1", Image("nvidia/cuda", "1", ""), "cuda"),
        ("index.docker.io/a/b", Image("a/b", "", ""), "b"),
        ("registry-1.docker.io/a/b", Image("a/b", "", ""), "b"),
        ("host:5000/a/b", Image("host:5000/a/b", "", ""), "b"),
        ("host:5000/a/b:v1@sha256:ab", Image("host:5000/a/b", "v1", "sha256:ab"), "b"),
        ("a@sha256:ab", Image("a", "", "sha256:ab"), "a"),
        ("a", Image("a", "", ""), "a"),
    ],
)
def test_parts(reference, image, name):
    assert (parse_image(reference), parse_image(reference).name) == (image, name)


def test_length_limits():
    assert parse_image("a" * 600) is not None
    assert parse_image("a" * 601) is None
    assert parse_image(" ") is None
