import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from chipgate_webhook.tls.issue import expiry, issue
from chipgate_webhook.tls.renewal import Keyring, Renewal

NAMES = ("gate.system.svc", "gate.system.svc.cluster.local")
NOW = 1_800_000_000
RENEWAL = Renewal(NAMES, 600)


def test_a_renewal_publishes_both_cas_then_switches_then_drops_the_old_one():
    first = RENEWAL.start(None, NOW)
    assert RENEWAL.advance(first, NOW + 399, 399) is None

    step, staged = RENEWAL.advance(first, NOW + 400, 400)
    assert (step, staged.serving) == ("staged", first.serving)
    assert staged.ca_bundle == first.serving.ca + staged.upcoming.ca
    assert RENEWAL.advance(staged, NOW + 590, 59) is None

    step, switched = RENEWAL.advance(staged, NOW + 460, 60)
    assert (step, switched.serving, switched.ca_bundle) == ("switched", staged.upcoming, staged.ca_bundle)
    assert RENEWAL.advance(switched, NOW + 559, 99) is None

    assert RENEWAL.advance(switched, NOW + 560, 100) == ("retired", Keyring(staged.upcoming))


@settings(max_examples=25, deadline=None)
@given(st.lists(st.integers(1, 30), min_size=60, max_size=100))
def test_a_replica_one_step_behind_is_always_trusted(pauses):
    now = changed = NOW
    keyring = RENEWAL.start(None, now)
    for pause in pauses:
        now += pause
        assert RENEWAL.read(keyring.files(), now) == keyring
        if step := RENEWAL.advance(keyring, now, now - changed):
            assert keyring.serving.ca in step[1].ca_bundle
            assert step[1].serving.ca in keyring.ca_bundle
            keyring, changed = step[1], now


@pytest.mark.parametrize(
    "spoil",
    [
        lambda good: replace(good, key=issue(NAMES, NOW, 600).key),
        lambda good: replace(good, ca=issue(NAMES, NOW, 600).ca),
        lambda good: replace(good, certificate=b"nonsense"),
        lambda good: replace(good, key=b""),
        lambda good: issue(["other.system.svc"], NOW, 600),
        lambda good: issue(NAMES, NOW - 600, 600),
    ],
    ids=["another key", "another CA", "not PEM", "no key", "another service", "expired"],
)
def test_a_secret_that_no_client_would_accept_is_useless(spoil):
    assert RENEWAL.read(Keyring(spoil(issue(NAMES, NOW, 600))).files(), NOW) is None


def test_a_staged_certificate_takes_over_from_an_expired_one():
    staged = Keyring(issue(NAMES, NOW, 600), issue(NAMES, NOW + 400, 600))
    assert RENEWAL.read(staged.files(), NOW + 600) == Keyring(staged.upcoming)


def test_a_lost_secret_starts_a_renewal_from_the_certificate_in_use():
    in_use = RENEWAL.start(None, NOW)
    restarted = RENEWAL.start(in_use, NOW + 1)
    assert restarted.serving == in_use.serving
    assert expiry(restarted.upcoming.certificate) == NOW + 601
    assert RENEWAL.start(in_use, NOW + 600).serving != in_use.serving


def test_replicas_with_different_lifetimes_renew_by_the_shorter():
    patient = Renewal(NAMES, 6000)
    assert patient.advance(RENEWAL.start(None, NOW), NOW + 399, 399) is None
    assert patient.advance(RENEWAL.start(None, NOW), NOW + 400, 400)[0] == "staged"
    assert RENEWAL.advance(patient.start(None, NOW), NOW + 400, 400)[0] == "staged"


def test_a_key_is_never_shown():
    assert "PRIVATE" not in repr(RENEWAL.start(None, NOW))
