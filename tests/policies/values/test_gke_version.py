import pytest
from hypothesis import given
from hypothesis import strategies as st

from chipgate.values.gke_version import Floor, first_release, parse_gke_version, standing
from tests.support.tpu_oracle import release_text, releases

PER_MINOR = ("1.32.8-gke.1108000", "1.34.5-gke.1153000")


def exact(release):
    return parse_gke_version(release_text(release)).lowest


@given(releases(), releases(), releases())
def test_order_is_total_and_numeric(a, b, c):
    x, y, z = map(exact, (a, b, c))
    assert [x < y, x == y, x > y].count(True) == 1
    assert (x < y) == (a < b)
    assert x <= z or not x <= y <= z
    assert str(x) == release_text(a)


@given(releases(), st.sampled_from(["{0}.", "{0}.{1}", "{0}.{1}.", "{0}.{1}.{2}", "{0}.{1}.{2}-gke.", "latest", "-"]))
def test_a_range_holds_its_releases_and_never_contradicts_them(release, form):
    whole = parse_gke_version(form.format(*release))
    assert whole.lowest <= exact(release) <= whole.highest
    assert not whole.exact
    assert standing(whole, PER_MINOR) in ("open", standing(parse_gke_version(release_text(release)), PER_MINOR))


@pytest.mark.parametrize("text", ["1.34.3-gke.1318000", "v1.34.3-gke.1318000", "1.34.3-gke.1318000+preview"])
def test_spellings_of_one_release(text):
    assert parse_gke_version(text).exact
    assert parse_gke_version(text).lowest == (1, 34, 3, 1318000)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "1",
        "1.34.x-gke",
        "1.34.3-gke.x",
        "1.34-gke.1",
        "v1.32.6",
        "v1.32.3-eks-473151a",
        "v1.31.4+k3s1",
        "Latest",
        "1.34 ",
        "1.34\n",
        "1.\N{FULLWIDTH DIGIT FOUR}",
        "1." + "9" * 60,
    ],
)
def test_what_is_no_gke_version(text):
    assert parse_gke_version(text) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.31.9-gke.9999999", "below"),
        ("1.32.8-gke.1107999", "below"),
        ("1.32.8-gke.1108000", "met"),
        ("1.33.0-gke.1", "met"),
        ("1.34.5-gke.1152999", "below"),
        ("1.34.10-gke.1", "met"),
        ("1.35.0-gke.1", "met"),
        ("1.31.", "below"),
        ("1.32.7", "below"),
        ("1.32.8", "open"),
        ("1.32", "open"),
        ("v1.33", "met"),
        ("1.", "open"),
        ("upgrade-target", "open"),
    ],
)
def test_floors_are_per_minor(text, expected):
    assert standing(parse_gke_version(text), PER_MINOR) == expected
    assert standing(parse_gke_version(text), ()) == "met"


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("1.34.9-gke.99", None),
        ("1.34.9-gke.100", "1.34.9-gke.100"),
        ("1.34.10-gke.199", "1.34.9-gke.100"),
        ("1.34.10-gke.200", None),
        ("1.34.", None),
        ("1.37.", "1.37"),
        ("1.38.0-gke.1", None),
        ("1.38.0-gke.0", None),
    ],
)
def test_broken_ranges(text, start):
    broken = {"1.34.9-gke.100": "1.34.10-gke.200", "1.37": None}
    assert Floor(broken=broken).broken_range(parse_gke_version(text)) == (start and (start, broken[start]))


def test_autopilot_falls_back_to_the_standard_floor():
    both = Floor(since=("1.30",), autopilot=("1.31",))
    assert (both.minimums(), both.minimums(autopilot=True)) == (("1.30",), ("1.31",))
    assert Floor(since=("1.30",)).minimums(autopilot=True) == ("1.30",)


@pytest.mark.parametrize("text", ["1.28", "1.28.3", "1.28.0-gke.5"])
def test_a_minimum_prints_as_written(text):
    assert str(first_release(text)) == text


@pytest.mark.parametrize(
    "fields",
    [
        {"since": ("latest",)},
        {"autopilot": ("1.",)},
        {"autoprovisioning": ("x",)},
        {"broken": {"x": None}},
        {"broken": {"1.30": "x"}},
    ],
)
def test_a_floor_takes_only_versions(fields):
    with pytest.raises(ValueError, match=r"^'.+' is not a GKE version such as 1\.34 or 1\.34\.3-gke\.1318000$"):
        Floor(**fields)
