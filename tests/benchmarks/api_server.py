"""What each webhook adds to a create through a real API server: interleaved dry runs, nothing pinned."""

import base64
import time
from statistics import median

from tests.benchmarks.rows import compared
from tests.benchmarks.servers import REVIEW, contenders
from tests.support.control_plane import ControlPlane
from tests.support.manifests import job, tpu_spec
from tests.support.processes import eventually

CREATES = 1500


def measure(folder):
    template = REVIEW["request"]["object"]["spec"]["replicatedJobs"][0]["template"]
    good = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "train"}, **template}
    (folder / "plane").mkdir()
    with ControlPlane(folder / "plane") as plane, contenders(folder) as servers:
        namespaces = [plane.new_namespace(), *(_guarded_by(server, plane) for server in servers)]
        taken = {namespace: [] for namespace in namespaces}
        for _ in range(CREATES):
            for namespace in namespaces:
                started = time.perf_counter()
                reply = plane.api.create(good, namespace, dry_run=True)
                taken[namespace].append((time.perf_counter() - started) * 1000)
                assert reply.ok, reply.message
    alone, ours, opa = map(median, taken.values())
    yield compared(f"added to a Job's create of {alone:.1f} ms", ours - alone, opa - alone, "ms", at_most=1)


def _guarded_by(server, plane):
    namespace = plane.new_namespace()
    webhook = {
        "name": f"{namespace}.benchmark.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {"url": server.url, "caBundle": base64.b64encode(server.certificate.read_bytes()).decode()},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
        "rules": [{"apiGroups": ["batch"], "apiVersions": ["v1"], "resources": ["jobs"], "operations": ["CREATE"]}],
    }
    registration = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration"}
    assert plane.api.create(registration | {"metadata": {"name": namespace}, "webhooks": [webhook]}).ok
    bad = job(tpu_spec(topology="4x4"), 3)
    eventually(lambda: "denied the request" in str(plane.api.create(bad, namespace, dry_run=True).message), "a denial")
    return namespace
