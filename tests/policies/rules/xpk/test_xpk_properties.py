"""Each rule against its own statement of what xpk accepts."""

import re
from itertools import combinations_with_replacement
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.checking import fired
from tests.support.scripts import check_script

CREATE = "xpk cluster create --cluster=lab"
SUBMIT = "xpk workload {} --cluster=lab --tpu-type=v6e-16 --command=run"

CUBES = [shape for shape in combinations_with_replacement((4, 8, 12, 16), 3) if prod(shape) <= 2048]
SHAPES = [(2, 2, 1), (2, 2, 2), (2, 2, 4), (2, 4, 4), *CUBES]
TPUS = [
    *(f"{prefix}-{'x'.join(map(str, shape))}" for prefix in ("v4", "v5p", "tpu7x") for shape in SHAPES),
    *(f"{prefix}-{2 * prod(shape)}" for prefix in ("v4", "v5p", "tpu7x") for shape in SHAPES),
    *(f"{prefix}-{2**power}" for prefix in ("v5litepod", "v6e") for power in range(3, 9)),
    *("v6e-1", "v6e-4", "tpu7x-2"),
]
NOT_TPUS = ["l4-1", "l4-8", "a100-40gb-4", "h100-80gb-8", "h200-141gb-8", "b200-8", "gb200-4", "n2-standard-4-256"]
NOT_IN_XPK = ["v5litepod-1", "v5litepod-4", "v5e-8", "v5e-256", "v2-8", "v3-32", "a3-megagpu-8g", "nvidia-b200"]
NAMES = st.from_regex(r"[a-z][a-z0-9]{0,6}", fullmatch=True)


def verdict(text):
    return fired(check_script(text))


def expected(rule, broken, severity="error"):
    return {(rule, severity)} if broken else set()


@pytest.mark.proves("xpk-device-type")
@given(
    st.sampled_from(TPUS) | st.sampled_from(NOT_TPUS) | st.sampled_from(NOT_IN_XPK),
    st.sets(st.sampled_from(["--tpu-type", "--device-type"])),
    st.sampled_from(["=", " ", " \\\n  "]),
)
def test_device_type(name, flags, separator):
    report = check_script(f"{CREATE} --spot " + " ".join(f"{flag}{separator}{name}" for flag in sorted(flags)))
    accepted = len(flags) == 1 and (name in TPUS or (name in NOT_TPUS and "--device-type" in flags))
    assert fired(report) == expected("xpk-device-type", not accepted)
    for finding in report.findings:
        for edit in finding.fix.edits if finding.fix else ():
            assert verdict(f"{CREATE} --spot --device-type={edit.value}") == set()


def is_reservation(segments):
    if segments[0] == "projects":
        if segments[2:3] != ["reservations"] or not all(segments):
            return False
        segments = segments[3:]
    keywords = {1: [], 3: ["reservationBlocks"], 5: ["reservationBlocks", "reservationSubBlocks"]}
    return all(segments) and segments[1::2] == keywords.get(len(segments))


@st.composite
def reservations(draw):
    path = draw(st.sampled_from([[], ["projects", "p", "reservations"]]))
    path = [*path, *["r", "reservationBlocks", "b", "reservationSubBlocks", "s"][: draw(st.integers(1, 5))]]
    if len(path) > 1 and draw(st.booleans()):
        path[draw(st.integers(0, len(path) - 1))] = draw(st.sampled_from(["", "x", "projects"]))
    return path


@pytest.mark.proves("xpk-capacity")
@given(st.sets(st.sampled_from(["--on-demand", "--spot", "--flex"])), st.lists(reservations(), max_size=2))
def test_capacity(switches, paths):
    flags = [*sorted(switches), *([f"--reservation={','.join(map('/'.join, paths))}"] if paths else [])]
    broken = len(flags) != 1 or not all(map(is_reservation, paths))
    assert verdict(f"{CREATE} --tpu-type=v6e-16 {' '.join(flags)}") == expected(
        "xpk-capacity", broken, "error" if flags else "warning"
    )


@pytest.mark.proves("xpk-super-slicing")
@given(
    st.booleans(),
    st.sampled_from(["tpu7x-4x4x4", "tpu7x-128"]) | st.sampled_from(TPUS),
    st.sampled_from(["--reservation=r", "--spot"]),
    st.dictionaries(st.sampled_from(["--num-cubes", "--num-slices"]), st.integers(1, 3)),
)
def test_super_slicing(on, name, capacity, counts):
    flags = [capacity, *["--super-slicing"] * on, *(f"{flag}={count}" for flag, count in counts.items())]
    suitable = name in ("tpu7x-4x4x4", "tpu7x-128") and capacity != "--spot" and len(set(counts.values())) < 2
    broken = not suitable if on else "--num-cubes" in counts
    assert verdict(f"{CREATE} --tpu-type={name} {' '.join(flags)}") == expected("xpk-super-slicing", broken)


@pytest.mark.proves("xpk-pathways")
@given(st.sampled_from([("highcpu", 1), ("standard", 4), ("highmem", 8)]), st.sampled_from([8, 32, 48, 64, 80, 96]))
def test_pathways(shape, cpus):
    name, gb_per_cpu = shape
    text = f"{CREATE} --enable-pathways --spot --tpu-type=v6e-16 --pathways-gce-machine-type=n2-{name}-{cpus}"
    assert verdict(text) == expected("xpk-pathways", cpus < 49 or cpus * gb_per_cpu < 233)


@pytest.mark.proves("xpk-networks")
@given(st.integers(0, 2**32 - 1), st.integers(0, 32), st.booleans())
def test_networks(address, prefix, aligned):
    size = 2 ** (32 - prefix)
    address -= aligned * (address % size)
    command = f"{CREATE} --spot --tpu-type=v6e-16 --authorized-networks 192.0.2.0/24"
    report = check_script(f"{command} {'.'.join(map(str, address.to_bytes(4)))}/{prefix}")
    assert fired(report) == expected("xpk-networks", address % size)
    for finding in report.findings:
        first, second = re.findall(r"[\d.]+/\d+", finding.help)
        assert verdict(f"{command} {first} {second}") == set()


@pytest.mark.proves("xpk-names")
@given(st.text("ab1-_.", min_size=1, max_size=3), st.integers(0, 42), st.sampled_from(["create", "create-pathways"]))
def test_names(ends, padding, verb):
    name = ends[0] + "a" * padding + ends[1:]
    spelt = name[0].isalpha() and name[-1].isalnum() and not {"_", "."} & set(name)
    fits = len(name) <= 40 and (verb == "create" or len(f"{name}-pathways-head-0-0.{name}") <= 63)
    if name != "...":  # a placeholder
        assert verdict(f"{SUBMIT.format(verb)} --workload={name}") == expected("xpk-names", not (spelt and fits))


@pytest.mark.proves("xpk-documented-limits")
@given(
    st.sampled_from(["create", "adapt"]),
    st.sampled_from(["h100-mega-80gb-8", "h200-141gb-8", "b200-8", "v6e-16"]),
    st.sampled_from(["--on-demand", "--spot", "--reservation=r"]),
    st.sampled_from(["us-central1", "us-central2", "us-west1"]),
)
def test_documented_limits(verb, device, capacity, region):
    text = f"xpk cluster {verb} --cluster=lab --device-type={device} {capacity} --create-vertex-tensorboard"
    unsupported = {
        "adapt": device != "h200-141gb-8",
        "create": capacity == "--on-demand" and device in ("h200-141gb-8", "b200-8"),
    }
    broken = unsupported[verb] or region == "us-central2"
    assert verdict(f"{text} --tensorboard-region={region}") == expected("xpk-documented-limits", broken, "warning")


@pytest.mark.proves("xpk-image")
@given(
    st.sampled_from(["--docker-image", "--base-docker-image"]),
    st.sampled_from(["", "team/", "us-docker.pkg.dev/p/images/"]),
    NAMES.map("my_{}".format),
    st.sampled_from(["", ":2.3"]),
)
def test_image(flag, registry, name, tag):
    text = f"{SUBMIT.format('create')} --workload=train {flag}={registry}{name}{tag}"
    assert verdict(text) == expected("xpk-image", flag == "--docker-image" and not registry, "warning")
