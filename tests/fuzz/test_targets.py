"""Keeps the targets in step with the parsers between runs of the fuzzer."""

import pytest

from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize(("name", "seed"), [(name, seed) for name in TARGETS for seed in TARGETS[name].seeds])
def test_every_start_of_a_seed_keeps_the_invariants(name, seed):
    for length in range(len(seed) + 1):
        TARGETS[name].check(seed[:length])
