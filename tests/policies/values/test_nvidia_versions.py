import pytest
from hypothesis import given
from hypothesis import strategies as st

from chipgate.values.nvidia_versions import CudaVersion, DriverVersion, parse_cuda, parse_driver

exact_parts = st.tuples(st.sampled_from([470, 535, 580, 1000]), st.sampled_from([0, 9, 26, 124]), st.integers(0, 11))
drivers = st.builds(lambda parts, length: DriverVersion(parts[:length]), exact_parts, st.integers(1, 3))


@pytest.mark.parametrize(
    ("text", "parts", "shown"),
    [
        ("580.82.07", (580, 82, 7), "580.82.07"),
        (" 570.26 ", (570, 26), "570.26"),
        ("580", (580,), "R580"),
        ("R535", (535,), "R535"),
        ("r535", (535,), "R535"),
        ("1000.1000.1000", (1000, 1000, 1000), "1000.1000.1000"),
    ],
)
def test_driver_spellings(text, parts, shown):
    driver = parse_driver(text)
    assert (driver.parts, driver.branch, str(driver)) == (parts, parts[0], shown)


@pytest.mark.parametrize("text", ["", "latest", "12.4", "058", "580.", "580.1.2.3", "580.x", "५८०", "5" * 5000])
def test_what_is_no_driver(text):
    assert parse_driver(text) is None


@pytest.mark.parametrize(("text", "shown"), [("12.4.1", "12.4"), (" 12.10 ", "12.10"), ("13", "13"), ("9.2", "9.2")])
def test_cuda_spellings(text, shown):
    assert (str(parse_cuda(text)), parse_cuda(text).major) == (shown, int(shown.partition(".")[0]))


@pytest.mark.parametrize("text", ["", "0", "124", "12.", "12.x", "cu124", "12.4.1.1"])
def test_what_is_no_cuda(text):
    assert parse_cuda(text) is None


def test_a_required_version_names_the_bad_text():
    with pytest.raises(ValueError, match=r"^'new' is not a driver version such as 580\.82\.07$"):
        DriverVersion.of("new")
    with pytest.raises(ValueError, match=r"^'new' is not a CUDA version such as 12\.4$"):
        CudaVersion.of("new")


def test_parts_compare_as_numbers():
    assert parse_driver("570.26").below(parse_driver("570.124.06"))
    assert parse_cuda("12.9") < parse_cuda("12.10")


@given(drivers)
def test_text_round_trips(driver):
    assert parse_driver(str(driver)) == driver


@given(drivers, drivers, drivers)
def test_below_is_a_strict_order(a, b, c):
    assert not a.below(a)
    assert not (a.below(b) and b.below(a))
    assert a.below(b) == b.above(a)
    assert a.below(c) or not (a.below(b) and b.below(c))
    assert a < b or not a.below(b)


@given(drivers, drivers)
def test_a_range_is_below_only_if_all_of_it_is(a, b):
    newest_of_a, oldest_of_b = (*a.parts, 9999, 9999)[:3], (*b.parts, 0, 0)[:3]
    assert a.below(b) == (newest_of_a < oldest_of_b)
