"""The three sources of certificates. Renewal under load is in test_availability.py."""

import base64
import time

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from chipgate_webhook.tls.issue import issue
from tests.e2e.installation import SECRET, installed
from tests.e2e.verdicts import denied
from tests.support.chart import REGISTRATIONS, of_kind, only, rendered, shipped
from tests.support.manifests import job, tpu_spec
from tests.support.processes import eventually

BAD_JOB = job(tpu_spec(topology="4x8"), pods=2)


def der(pem):
    return x509.load_pem_x509_certificate(pem).public_bytes(Encoding.DER)


def new_credentials():
    return issue(["chipgate.chipgate.svc"], time.time(), 3600)


def secret_holding(credentials, name):
    files = {"tls.crt": credentials.certificate.decode(), "tls.key": credentials.key.decode()}
    return SECRET | {"metadata": {"name": name, "namespace": "chipgate"}, "stringData": files}


def test_two_replicas_start_from_nothing_and_end_with_one_ca(control_plane, api):
    assert api.get(SECRET).status == 404
    with installed(control_plane, shipped(), replicas=2) as installation:
        files = {name: base64.b64decode(text) for name, text in api.get(SECRET).object["data"].items()}
        assert len(x509.load_pem_x509_certificates(files["ca.crt"])) == 1
        assert installation.ca_bundles() == {files["ca.crt"]}
        assert {replica.certificate() for replica in installation.replicas} == {der(files["tls.crt"])}
        assert sum(len(replica.events("certificate-secret-written")) for replica in installation.replicas) == 1
        assert [event for replica in installation.replicas for event in replica.events("task-failed")] == []
        assert denied(api.create(BAD_JOB, dry_run=True))


def test_the_ca_bundle_survives_an_apply_and_returns_after_a_reinstall(control_plane, api):
    with installed(control_plane, shipped()) as installation:
        bundles = installation.ca_bundles()
        installation.apply()
        assert installation.ca_bundles() == bundles
        assert len(installation.replicas[0].events("ca-bundle-published")) == len(REGISTRATIONS)

        for registration in of_kind(installation.objects, *REGISTRATIONS):
            assert api.delete(registration).ok
        installation.apply()
        eventually(lambda: installation.ca_bundles() == bundles, "caBundle to be restored")
        installation.await_calls()
        assert denied(api.create(BAD_JOB, dry_run=True))


def test_a_supplied_secret_is_served_and_reloaded(control_plane, api):
    first, second = new_credentials(), new_credentials()
    supplied = {"name": "our-tls", "caBundle": (first.ca + second.ca).decode()}
    objects = rendered(certificates={"source": "secret", "secret": supplied}, webhook={"failurePolicy": "Fail"})
    with installed(control_plane, [*objects, secret_holding(first, "our-tls")]) as installation:
        (replica,) = installation.replicas
        assert denied(api.create(BAD_JOB, dry_run=True))
        assert replica.certificate() == der(first.certificate)

        assert api.apply(secret_holding(second, "our-tls")).object
        installation.sync_volumes()
        eventually(lambda: replica.certificate() == der(second.certificate), "the new certificate")
        assert denied(api.create(BAD_JOB, dry_run=True))


def test_what_cert_manager_is_asked_for_is_what_the_api_server_needs(control_plane, api):
    """cert-manager does not run here: the test issues the Certificate and injects its CA."""
    objects = rendered(certificates={"source": "certManager", "certManager": {"issuerRef": {"name": "ours"}}})
    certificate = only(objects, "Certificate")
    objects.remove(certificate)
    credentials = issue(certificate["spec"]["dnsNames"], time.time(), 3600)
    for registration in of_kind(objects, *REGISTRATIONS):
        source = registration["metadata"]["annotations"]["cert-manager.io/inject-ca-from"]
        assert source == "{namespace}/{name}".format(**certificate["metadata"])
        for webhook in registration["webhooks"]:
            webhook["clientConfig"]["caBundle"] = base64.b64encode(credentials.ca).decode()

    with installed(control_plane, [*objects, secret_holding(credentials, certificate["spec"]["secretName"])]):
        assert denied(api.create(BAD_JOB, dry_run=True))
