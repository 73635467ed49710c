from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chipgate.values.quantity import format_quantity, parse_quantity

SCALES = {
    "n": Fraction("1e-9"),
    "u": Fraction("1e-6"),
    "m": Fraction("1e-3"),
    "": 1,
    "e2": 100,
    "E-1": Fraction("0.1"),
    "k": 10**3,
    "M": 10**6,
    "G": 10**9,
    "T": 10**12,
    "P": 10**15,
    "E": 10**18,
    "Ki": 2**10,
    "Mi": 2**20,
    "Gi": 2**30,
    "Ti": 2**40,
    "Pi": 2**50,
    "Ei": 2**60,
}


@pytest.mark.parametrize("suffix", SCALES)
def test_each_suffix(suffix):
    assert parse_quantity(f"3{suffix}") == 3 * SCALES[suffix]


@given(st.integers(0, 10**12), st.integers(0, 999), st.sampled_from(list(SCALES)))
def test_a_quantity_is_exact_and_whole_ones_are_integers(whole, thousandths, suffix):
    expected = Fraction(whole * 1000 + thousandths, 1000) * SCALES[suffix]
    quantity = parse_quantity(f"{whole}.{thousandths:03}{suffix}")
    assert quantity == expected
    assert (type(quantity) is int) == (expected.denominator == 1)


@pytest.mark.parametrize("text", ["4", "+4", "4.", "4.0", "04", "4000m", "4e0", ".4e1", "40e-1", " 4 "])
def test_spellings_of_four(text):
    assert repr(parse_quantity(text)) == "4"


@pytest.mark.parametrize("text", ["", ".", "4K", "4ki", "4GB", "4 Gi", "4e", "4e1Gi", "0x4", "٤", "1e999", "9" * 200])
def test_what_is_no_quantity(text):
    assert parse_quantity(text) is None


@pytest.mark.parametrize(
    ("quantity", "text"), [(-4, "-4"), (2**60, str(2**60)), (Fraction(1, 2), "0.5"), (Fraction(1, 3), "0.3333333333")]
)
def test_formatting(quantity, text):
    assert format_quantity(quantity) == text
