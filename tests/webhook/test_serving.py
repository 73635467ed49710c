import json
import shlex
import socket
import ssl
import subprocess
import sys
import time
import urllib.request
from contextlib import closing
from pathlib import Path

import pytest

from chipgate_cli.main import main
from chipgate_webhook.tls.issue import expiry, issue
from tests.support.processes import PATIENCE_SECONDS
from tests.support.server import CHIPGATE, running_server, server_environment
from tests.webhook.reviews import bad_job, job, review

MANAGED = ("--self-managed-certs", "tls", "--service", "gate", "--namespace", "system", "--webhook-config", "gate")


def allowed(server, manifest):
    return json.loads(server.post("/validate", review(manifest))[1])["response"]["allowed"]


def der(credentials):
    return ssl.PEM_cert_to_DER_cert(credentials.certificate.decode())


def update_volume(folder, version, policy):
    """As the kubelet does: write a new folder, then swap one symlink."""
    (folder / version).mkdir()
    (folder / version / "chipgate.yaml").write_text(policy)
    (folder / "..new").symlink_to(version)
    (folder / "..new").replace(folder / "..data")


def test_the_printed_command_shows_a_denial(server):
    curl, _, ca, _, body, url = shlex.split(server.output.splitlines()[-1])
    tls = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=ca))
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), tls)
    with opener.open(url, Path(body.removeprefix("@")).read_bytes(), PATIENCE_SECONDS) as response:
        assert "error[tpu-host-count]" in json.load(response)["response"]["status"]["message"]
    assert curl == "curl"
    assert [path for path in Path(ca).parents[1].rglob("*") if path.is_file() and b"KEY" in path.read_bytes()] == []


def test_certificates_reload_and_half_a_new_pair_keeps_the_old(tmp_path):
    old, new = (issue(["localhost"], time.time(), lifetime) for lifetime in (3600, 7200))
    certificate, key = tmp_path / "tls.crt", tmp_path / "tls.key"
    certificate.write_bytes(old.certificate)
    key.write_bytes(old.key)
    with running_server("--tls-cert", certificate, "--tls-key", key) as server, closing(server.connect()) as early:
        certificate.write_bytes(new.certificate)
        assert "not this certificate's" in server.wait_for("certificate-refused")["error"]
        assert server.certificate() == der(old)

        key.write_bytes(new.key)
        server.wait_for("certificate-loaded", 2)
        assert server.certificate() == der(new)
        assert server.metric("chipgate_certificate_expiry_timestamp_seconds") == expiry(new.certificate)
        early.request("GET", "/readyz")
        assert early.getresponse().status == 200


def test_the_policy_reloads_and_a_bad_one_leaves_the_last_good_one(tmp_path):
    update_volume(tmp_path, "..1", "admission: {mode: enforce}")
    (tmp_path / "chipgate.yaml").symlink_to("..data/chipgate.yaml")
    with running_server("--config", tmp_path / "chipgate.yaml") as server:
        assert not allowed(server, bad_job())

        update_volume(tmp_path, "..2", "admission: {mode: warn}")
        server.wait_for("policy-loaded")
        assert allowed(server, bad_job())

        update_volume(tmp_path, "..3", "admision: {mode: enforce}")
        refusal = server.wait_for("policy-refused")
        assert (refusal["level"], "did you mean admission?" in refusal["error"]) == ("error", True)
        assert allowed(server, bad_job())
        assert server.metric("chipgate_policy_stale") == 1

        update_volume(tmp_path, "..4", "{}")
        server.wait_for("policy-loaded", 2)
        assert not allowed(server, bad_job())
        assert server.metric("chipgate_policy_stale") == 0
        assert server.metric("chipgate_policy_reloads_total", result="refused") == 1


def test_after_sigterm_it_is_not_ready_but_serves_then_drains_and_exits():
    body = json.dumps(review(job())).encode()
    with running_server("--shutdown-delay", 2) as server, closing(server.connect()) as pooled:
        idle, slow = server.connect(), server.connect()
        server.process.terminate()
        server.wait_for("stopping")
        slow.putrequest("POST", "/validate")
        slow.putheader("Content-Length", len(body))
        slow.endheaders(body[:10])

        assert (server.get("/readyz")[0], server.get("/healthz")[0]) == (503, 200)
        pooled.request("POST", "/validate", body)
        response = pooled.getresponse()
        assert (response.status, response.getheader("Connection")) == (200, "close")

        with closing(idle), closing(slow):
            assert idle.sock.recv(1) == b""  # the delay is over
            slow.send(body[10:])
            assert slow.getresponse().status == 200
            assert server.process.wait(PATIENCE_SECONDS) == 0


def refusal(*flags, cwd=None):
    command = [*CHIPGATE, "serve", "--port", "0", *map(str, flags)]
    done = subprocess.run(
        command, capture_output=True, text=True, cwd=cwd, env=server_environment(), timeout=PATIENCE_SECONDS
    )
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--port", "70000"), "from 0 to 65535"),
        (("--tls-cert", "junk"), "must be given together"),
        (("--tls-cert", "junk", "--tls-key", "absent"), "cannot read absent"),
        (("--tls-cert", "junk", "--tls-key", "junk"), "not in PEM format"),
        (("--config", "junk"), "junk:1: rulez"),
        (("--gke-version", "soon"), "soon"),
        (("--service", "gate"), "no effect without --self-managed-certs"),
        (("--self-managed-certs", "../tls"), "not a Kubernetes name"),
        (MANAGED[:4], "also needs --namespace, --webhook-config"),
        ((*MANAGED, "--tls-key", "junk"), "cannot be combined"),
        (MANAGED, "not running in a cluster, and no --kubeconfig was given"),
        (("--discover-cluster", "--kubeconfig", "junk"), "cannot use junk"),
    ],
)
def test_a_bad_start_names_its_cause(flags, cause, tmp_path):
    (tmp_path / "junk").write_text("rulez: {}")
    assert cause in refusal(*flags, cwd=tmp_path)


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"cannot listen on 127.0.0.1 port {port}" in refusal("--port", port)


@pytest.mark.parametrize(
    ("host", "cause"), [("127.0.0.1", "install chipgate[webhook]"), ("0.0.0.0", "certificate is for loopback only")]
)
def test_what_is_refused_before_the_server_is_imported(host, cause, monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "chipgate_webhook.serve", raising=False)
    monkeypatch.setitem(sys.modules, "chipgate_webhook.transport.server", None)
    assert main(["serve", "--host", host]) == 2
    assert cause in capsys.readouterr().err
