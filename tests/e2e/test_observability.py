"""What an operator sees, with an API server that has tracing and an audit log switched on."""

import json
import re
import secrets
import socket

import pytest
import yaml

from tests.e2e.installation import installed
from tests.e2e.verdicts import denied
from tests.support.chart import CHART, rendered, shipped
from tests.support.control_plane import ControlPlane
from tests.support.manifests import job, tpu_spec
from tests.support.otlp import otlp_receiver, texts
from tests.support.processes import eventually

BAD_JOB = job(tpu_spec(topology="4x8"), pods=2)
JOBS = "/apis/batch/v1/namespaces/default/jobs"


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    folder = tmp_path_factory.mktemp("observed")
    # The API server exports its own spans by gRPC only. They go to a socket that nobody reads.
    with socket.create_server(("127.0.0.1", 0)) as sink:
        tracing = {"apiVersion": "apiserver.config.k8s.io/v1beta1", "kind": "TracingConfiguration"}
        (folder / "tracing.json").write_text(json.dumps(tracing | {"endpoint": f"127.0.0.1:{sink.getsockname()[1]}"}))
        jobs = {"level": "Metadata", "resources": [{"group": "batch", "resources": ["jobs"]}]}
        (folder / "audit.json").write_text(
            json.dumps({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [jobs]})
        )
        flags = (
            f"--tracing-config-file={folder / 'tracing.json'}",
            f"--audit-policy-file={folder / 'audit.json'}",
            f"--audit-log-path={folder / 'audit.log'}",
        )
        with ControlPlane(folder, api_server_flags=flags) as plane:
            yield plane


def test_a_receiver_gets_spans_within_the_api_servers_trace_and_the_metrics(plane):
    trace, caller = secrets.token_hex(16), secrets.token_hex(8)
    soon = [{"name": name, "value": "200"} for name in ("OTEL_BSP_SCHEDULE_DELAY", "OTEL_METRIC_EXPORT_INTERVAL")]
    with otlp_receiver() as receiver, installed(plane, rendered(otel={"endpoint": receiver.url}, env=soon)):
        headers = {"traceparent": f"00-{trace}-{caller}-01"}
        assert denied(plane.api.request("post", JOBS, body=BAD_JOB, header_params=headers)) == {"tpu-host-count"}

        def spans():
            return {span.name: span for span in list(receiver.spans) if span.trace_id.hex() == trace}

        def denials():
            # An earlier export may count only what the installation's probe was warned of.
            findings = receiver.metrics.get("chipgate.findings")
            counted = (
                [(texts(point.attributes), point.as_int) for point in findings.sum.data_points] if findings else []
            )
            return [(labels, count) for labels, count in counted if labels["outcome"] == "denied"]

        eventually(lambda: len(spans()) == 2 and denials(), "the exports")

    assert texts(spans()["POST /validate"].attributes)["chipgate.outcome"] == "denied"
    assert texts(spans()["POST /mutate"].attributes)["chipgate.outcome"] == "allowed"
    assert spans()["POST /validate"].parent_span_id.hex() not in ("", caller)  # a span of the API server lies between
    assert denials() == [({"rule": "tpu-host-count", "severity": "error", "outcome": "denied"}, 1)]
    assert receiver.services == {"chipgate"}


def test_audit_mode_is_silent_but_reaches_the_audit_log(plane):
    with installed(plane, rendered(policy={"admission": {"mode": "audit"}})):
        reply = plane.api.create(BAD_JOB | {"metadata": {"name": "audited"}})
    assert (reply.status, reply.warnings) == (201, ())

    def completed():
        events = map(json.loads, (plane.folder / "audit.log").read_text().split("\n")[:-1])
        return [event for event in events if event.get("responseStatus", {}).get("code") == 201]

    (event,) = eventually(completed, "the audit event")
    assert event["annotations"]["workloads.validate.chipgate.internal/errors"] == "tpu-host-count"
    assert event["annotations"]["workloads.validate.chipgate.internal/outcome"] == "audited"


def test_every_metric_that_an_alert_names_exists(plane):
    (group,) = yaml.safe_load((CHART / "files/alerts.yaml").read_text())["groups"]
    expressions = " ".join(rule["expr"] for rule in group["rules"])
    with installed(plane, shipped()) as installation:
        assert denied(plane.api.create(BAD_JOB, dry_run=True))
        exposed = installation.replicas[0].get("/metrics")[1].decode()
        installation.crash_replica(installation.replicas[0])
        assert installation.probe().ok
    exposed += plane.api.request("get", "/metrics", header_params={"Accept": "text/plain"}).object

    named = set(re.findall(r"\b(?:chipgate|apiserver)_\w+", expressions))
    assert named - set(re.findall(r"^\w+", exposed, re.MULTILINE)) == set()
    (webhook_names,) = set(re.findall(r'name=~"(.+?)"', expressions))
    assert re.search(rf'^apiserver_admission_webhook_fail_open_count{{name="{webhook_names}",', exposed, re.MULTILINE)
