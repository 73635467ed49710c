"""What Google documents about TPUs and GKE versions, written apart from the catalog and the rules."""

from math import prod
from typing import NamedTuple

from hypothesis import strategies as st

from tests.support import manifests

# (dimensions, chips per host)
_FLAT = [((1, 1), 1), ((2, 2), 4), ((2, 4), 8)] + [(d, 4) for d in [(2, 4), (4, 4), (4, 8), (8, 8), (8, 16), (16, 16)]]
_SMALL = [((2, 2, 1), 4), ((2, 2, 2), 4), ((2, 2, 4), 4), ((2, 4, 4), 4)]


def _cubes(most):
    counts = range(1, 65)
    return [
        ((4 * a, 4 * b, 4 * c), 4)
        for a in counts[:5]
        for b in counts[a - 1 : 12]
        for c in counts[b - 1 :]
        if a * b * c <= most
    ]


class Family(NamedTuple):
    label: str
    machine: str  # with {} for the chips
    prefix: str
    cores: int
    devices: int
    builds: list
    floor: tuple
    autoprovisioned: tuple
    runtime: str | None


FAMILIES = [
    Family(
        "tpu-v4-podslice",
        "ct4p-hightpu-{}t",
        "v4",
        2,
        1,
        _SMALL + _cubes(48),
        (1, 26, 1, 1500),
        (1, 29, 0, 0),
        "tpu-ubuntu2204-base",
    ),
    Family(
        "tpu-v5-lite-podslice",
        "ct5lp-hightpu-{}t",
        "v5litepod",
        1,
        1,
        _FLAT,
        (1, 27, 2, 2100),
        (1, 29, 0, 0),
        "v2-alpha-tpuv5-lite",
    ),
    Family(
        "tpu-v5p-slice",
        "ct5p-hightpu-{}t",
        "v5p",
        2,
        1,
        _SMALL + _cubes(96),
        (1, 28, 3, 1024000),
        (1, 29, 0, 0),
        "v2-alpha-tpuv5",
    ),
    Family(
        "tpu-v6e-slice", "ct6e-standard-{}t", "v6e", 1, 1, _FLAT, (1, 31, 1, 1846000), (1, 32, 0, 0), "v2-alpha-tpuv6e"
    ),
    Family(
        "tpu7x",
        "tpu7x-standard-{}t",
        "tpu7x",
        2,
        2,
        [((1, 1, 1), 1), *_SMALL, *_cubes(144)],
        (1, 34, 3, 1318000),
        (1, 34, 1, 2541000),
        None,
    ),
]


class Slice(NamedTuple):
    family: Family
    dimensions: tuple
    per_host: int

    def __repr__(self):
        return f"Slice({self.label} {self.topology}, {self.per_host} per host)"

    @property
    def label(self):
        return self.family.label

    @property
    def topology(self):
        return spelled(self.dimensions)

    @property
    def chips(self):
        return prod(self.dimensions)

    @property
    def hosts(self):
        return self.chips // self.per_host

    @property
    def machine(self):
        return self.family.machine.format(self.per_host)

    @property
    def name(self):
        return f"{self.family.prefix}-{self.chips * self.family.cores}"

    def spec(self, **fields):
        return manifests.tpu_spec(self.label, self.topology, self.per_host, **fields)

    def job(self, **fields):
        return manifests.job(self.spec(**fields), self.hosts)


def spelled(dimensions):
    return "x".join(map(str, dimensions))


def slices(where=lambda _: True):
    """Real slices. Each family is as likely as another, and small shapes as likely as large ones."""
    groups = [
        [made for build in builds if where(made := Slice(family, *build))]
        for family in FAMILIES
        for builds in (family.builds[:5], family.builds[5:])
    ]
    return st.sampled_from([group for group in groups if group]).flatmap(st.sampled_from)


def multi_host():
    return slices(lambda made: made.hosts > 1)


def host_sizes(family, dimensions):
    return {per_host for shape, per_host in family.builds if shape == dimensions}


def surely_impossible(family, dimensions):
    """No document or tool allows it. Even shapes in three dimensions that fit in a pod are left open."""
    if host_sizes(family, dimensions):
        return False
    return len(dimensions) != 3 or family.builds is _FLAT or any(side % 2 for side in dimensions)


def releases():
    builds = st.sampled_from([900, 1500, 2100, 999000, 1024000, 1317999, 1318000, 1846000, 2541000, 4681000])
    return st.tuples(st.just(1), st.integers(25, 37), st.integers(0, 12), builds)


def release_text(release):
    return "{}.{}.{}-gke.{}".format(*release)
