"""`chipgate audit` of a real cluster, whose controllers and scheduler have had their say."""

import json

import pytest
import yaml

from chipgate_cli.reporting import FORMATS
from chipgate_webhook.audit.lifecycle import scheduler_message
from chipgate_webhook.audit.stored import stored_workloads
from chipgate_webhook.kube import client as kube
from chipgate_webhook.kube.watched import WATCHED_KINDS
from tests.e2e.live_cluster import Account, chipgate, only_complaint
from tests.support.control_plane import ControlPlane
from tests.support.custom_kinds import stub_definition
from tests.support.kube_api import reference
from tests.support.manifests import TPU, deployment, job, jobset, pod, pod_spec, tpu_spec
from tests.support.processes import eventually
from tests.webhook.kube.objects import node

# GKE would add this toleration itself.
TOLERANT = {"tolerations": [{"key": TPU, "operator": "Exists"}]}


def settled(api, namespace, count):
    pods = api.list(reference("v1", "Pod", namespace=namespace))
    return sum(bool(each["spec"].get("nodeName") or scheduler_message(each)) for each in pods) == count


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("audited"), controllers=True, scheduler=True) as started:
        api = started.api
        for manifest in (node("a-0"), *(reference("v1", "Namespace", name) for name in ("serving", "research"))):
            assert api.create(manifest).ok
        assert api.create(deployment(tpu_spec(**TOLERANT), replicas=3, name="chat"), "serving").ok
        for manifest in (
            job(tpu_spec(topology="2x4", **TOLERANT), pods=2, name="too-big"),
            jobset(tpu_spec(topology="4x8"), pods=2, name="too-few"),
            pod(pod_spec(), "plain"),
            pod(tpu_spec(topology="2x4", chips=3), "finished", namespace="research"),
            pod(tpu_spec(topology="2x4", chips=3), "leaving", finalizers=["example.com/hold"]),
        ):
            assert api.create(manifest, "research").ok
        eventually(lambda: settled(api, "serving", 3) and settled(api, "research", 5), "the scheduler")
        assert api.patch(reference("v1", "Pod", "finished", "research"), {"status": {"phase": "Failed"}}, "status").ok
        assert api.delete(reference("v1", "Pod", "leaving", "research")).ok
        yield started


def audited(kubeconfig, *flags):
    result = chipgate(kubeconfig, "audit", "--format", "json", *flags)
    assert result.stderr == ""
    return result.returncode, json.loads(result.stdout)


def brief(report):
    return [(each["namespace"], each["subject"], each["rule"], each["severity"]) for each in report["findings"]]


EVERYTHING = [
    ("research", "Job/too-big", "cluster-fit", "warning"),
    ("research", "Job/too-big", "cluster-fit", "info"),
    ("research", "JobSet/too-few", "tpu-host-count", "error"),
    ("serving", "Deployment/chat", "cluster-fit", "info"),
]


def test_it_reports_what_would_be_refused_and_why_pods_are_pending(plane):
    code, report = audited(plane.kubeconfig)
    assert (code, brief(report)) == (1, EVERYTHING)
    _, too_big, _, chat = report["findings"]
    assert (
        too_big["message"]
        == "2 pods are Pending: no pool can hold this job: see the cluster-fit warning on Job/too-big"
    )
    assert chat["message"] == "2 pods are Pending, but only waiting: pool v6e-a can hold this job"
    assert "Insufficient google.com/tpu" in chat["help"]


def test_one_namespace_where_pods_only_wait_passes(plane):
    code, report = audited(plane.kubeconfig, "--context", "test", "--namespace", "serving", "--fail-on", "warning")
    assert (code, brief(report)) == (0, EVERYTHING[3:])


def test_the_policy_and_the_version_flags_apply(plane, tmp_path):
    policy = tmp_path / "policy.yaml"
    policy.write_text("exemptions: [{rule: tpu-host-count, namespace: research, reason: being rewritten}]")
    code, report = audited(plane.kubeconfig, "--config", policy)
    assert (code, report["exempted"][0]["subject"]) == (0, "JobSet/too-few")
    _, report = audited(plane.kubeconfig, "-n", "serving", "--gke-version", "1.27")
    assert ("serving", "Deployment/chat", "gke-min-version", "error") in brief(report)


@pytest.mark.parametrize("output", FORMATS)
def test_every_format_names_the_namespace_the_object_and_the_field(plane, output):
    result = chipgate(plane.kubeconfig, "audit", "--format", output)
    assert result.returncode == 1
    if output == "concise":  # which keeps standard output for the findings
        totals, in_part = result.stderr.split("\n", 1)
        assert totals == "chipgate: info: 1 error, 1 warning, 2 notes: checked 3 items."
        assert in_part.startswith("chipgate: info: Checked in part:")
        assert "Job/too-big" in in_part
    else:
        assert result.stderr == ""
    for text in ("research", "JobSet/too-few", "spec.replicatedJobs", "only waiting"):
        assert text in result.stdout


def test_the_text_ends_with_the_totals(plane):
    assert chipgate(plane.kubeconfig, "audit").stdout.splitlines()[-3:] == [
        "NAMESPACE  RULE            OBJECTS  MODE",
        "research   tpu-host-count        1  enforce",
        "1 object would be denied if created now.",
    ]


@pytest.mark.parametrize(
    ("output", "group", "version", "kind"),
    [
        ("openreports", "openreports.io", "v1alpha1", "Report"),
        ("policyreport", "wgpolicyk8s.io", "v1alpha2", "PolicyReport"),
    ],
)
def test_kubectl_applies_the_reports_and_the_next_audit_replaces_them(plane, tmp_path, output, group, version, kind):
    def applied(*flags):
        plane.kubectl("apply", "-f", "-", input=chipgate(plane.kubeconfig, "audit", "--format", output, *flags).stdout)
        stored = yaml.safe_load(plane.kubectl("get", f"{kind}.{group}", "-A", "-o", "yaml").stdout)["items"]
        return {each["scope"]["name"]: each["summary"]["fail"] for each in stored if "scope" in each}

    plane.define([stub_definition(group, [version], kind, resource=f"{kind.lower()}s")])
    assert applied() == {"chat": 0, "too-big": 0, "too-few": 1}
    (policy := tmp_path / "policy.yaml").write_text("rules: {tpu-host-count: warning}")
    assert applied("--config", policy) == {"chat": 0, "too-big": 0, "too-few": 0}
    assert len(applied("--namespace", "kube-public")) == 3  # where there is nothing to report


def test_small_pages_give_the_same_objects(plane, monkeypatch):
    def names():
        workloads = stored_workloads(kube.KubeApi.from_kubeconfig(plane.kubeconfig), None)
        return [(each["kind"], each["metadata"]["name"]) for each in workloads]

    whole = names()
    monkeypatch.setattr(kube, "PAGE_SIZE", 2)
    assert names() == whole
    assert [kind for kind, _ in whole[-8:]] == ["Pod"] * 8


def test_the_right_to_list_is_all_that_it_needs(plane):
    account = Account(plane)
    account.grant(["list"], *(source.plural for source in WATCHED_KINDS))
    assert "is forbidden" in only_complaint(chipgate(account.kubeconfig, "audit"))
    account.grant(["list"], "jobs", "*")
    assert brief(audited(account.kubeconfig)[1]) == EVERYTHING


def test_it_reads_the_same_after_a_restart_and_says_so_meanwhile(plane):
    plane.stop_api_server()
    try:
        assert "cannot read the cluster" in only_complaint(chipgate(plane.kubeconfig, "audit"))
    finally:
        plane.start_api_server()
    assert brief(audited(plane.kubeconfig)[1]) == EVERYTHING


def test_a_namespace_must_be_a_name(tmp_path):
    result = chipgate(tmp_path / "kubeconfig", "audit", "--namespace", "a/b")
    assert (result.returncode, "'a/b' is not a namespace" in result.stderr) == (2, True)
