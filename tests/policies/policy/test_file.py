import json
import re
from datetime import UTC, datetime, timedelta

import pytest

import chipgate
from tests.support.checking import check_files, check_objects, errors, fired, write_files
from tests.support.manifests import GPU, INSTANCE_TYPE, gpu_spec, job, pod, pod_spec, tpu_spec

FRACTION = pod(pod_spec({INSTANCE_TYPE: "g4-standard-6"}, {GPU: 1}), "preview", namespace="render-eu")
TPU7X = job(tpu_spec("tpu7x", "2x2x1"))
TODAY = datetime.now(UTC).date()


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text):
        write_files(".", {"chipgate.yaml": text})
        return chipgate.load_policy("chipgate.yaml")

    return load


@pytest.mark.parametrize(
    ("setting", "expected"),
    [("off", set()), ("false", set()), ("info", {"info"}), ("{severity: warning}", {"warning"}), ("{}", {"error"})],
)
def test_severities(load, setting, expected):
    report = check_objects(FRACTION, policy=load(f"rules:\n  gpu-fractional-g4: {setting}"))
    assert {finding.severity for finding in report.findings} == expected


@pytest.mark.parametrize("text", ["", "# nothing yet", "rules:\nexemptions:\n", "\ufeffversion: 1\r\n"])
def test_an_empty_policy_changes_nothing(load, text):
    assert errors(check_objects(FRACTION, policy=load(text))) == {"gpu-fractional-g4"}


@pytest.mark.parametrize(
    ("scope", "exempt"),
    [
        ("namespace: render-*", True),
        ("namespace: render", False),
        ("name: prev*", True),
        ("name: Pod/preview", True),
        ("name: preview, namespace: other", False),
        ("path: jobs/**", True),
        ("path: other/**", False),
        (f"name: preview, expires: {TODAY + timedelta(days=1)}", True),
        (f"name: preview, expires: {TODAY - timedelta(days=1)}", False),
    ],
)
def test_exemptions(scope, exempt):
    policy = f"exemptions:\n- {{rule: gpu-fractional-g4, reason: vGPU driver, {scope}}}"
    files = {"chipgate.yaml": policy, "jobs/pod.json": json.dumps(FRACTION)}
    report = check_files(files, ["jobs"], policy="chipgate.yaml")
    assert report.ok == exempt
    assert [exemption.reason for _, exemption in report.exempted] == ["vGPU driver"] * exempt


def test_a_flag_comes_before_a_target_and_a_target_before_the_default():
    policy = "cluster: {gke_version: '1.33'}\ntargets: [{paths: [new/**], cluster: {gke_version: '1.36'}}]"
    files = {"chipgate.yaml": policy, "old/job.json": json.dumps(TPU7X), "new/job.json": json.dumps(TPU7X)}

    def denied(**facts):
        return [finding.path for finding in check_files(files, ["."], policy="chipgate.yaml", **facts).findings]

    assert denied() == ["old/job.json"]
    assert denied(gke_version="1.32") == ["new/job.json", "old/job.json"]
    assert denied(gke_version="1.35") == []


def test_a_site_adds_to_the_catalog():
    machines = {"ct9-4t": {"chips": 4, "cpus": 8, "memory_gb": 8, "joins": True}}
    tpus = {"v9": {"label": "tpu-v9-slice", "machines": machines, "shapes": ["4x4"], "source": "our vendor"}}
    manifest = job(tpu_spec("tpu-v9-slice", "4x8"), 8)
    assert errors(check_objects(manifest)) == set()
    assert errors(check_objects(manifest, policy={"catalog": {"tpus": tpus}})) == {"tpu-topology-valid"}


def test_a_site_maps_its_images_to_cuda_versions():
    policy = {"cluster": {"driver_version": 535}, "catalog": {"cuda": {"images": {"registry.example.com/*": "13.0"}}}}
    assert fired(check_objects(pod(gpu_spec()), policy=policy)) == {("cuda-driver-compatible", "error")}


def test_modes_by_namespace(load):
    admission = load("admission: {mode: audit, namespaces: {m*: enforce, ml-*: warn, ml-prod: enforce}}").admission
    assert [admission.mode_for(name) for name in ("web", "ml-dev", "ml-prod")] == ["audit", "warn", "enforce"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nrule: {}", "chipgate.yaml:2: rule: unknown key; did you mean rules?"),
        ("cluster:\n  gke: '1.35'", "2: cluster.gke: unknown key; the keys here are gke_version, driver_version"),
        ("targets:\n- paths: [a]\n  cluster: {complet: true}", "3: targets[0].cluster.complet: unknown key; did you"),
        (
            "rules:\n  gpu-fractional: off",
            "2: rules.gpu-fractional: there is no rule gpu-fractional; did you mean gpu-f",
        ),
        ("rules:\n  gpu-memory: fatal", "2: rules.gpu-memory: must be 'off', 'info', 'warning' or 'error'"),
        ("rules:\n  nvlink-partial: {api_versio: '1'}", "has no option api_versio; did you mean api_version?"),
        ("rules:\n  nvlink-partial: {api_version: [1]}", "2: rules.nvlink-partial.api_version: Expected"),
        ("cluster:\n  gke_version: 1.30", "2: cluster.gke_version: put the version in quotes"),
        ("cluster: {gke_version: soon}", "'soon' is not a GKE version"),
        ("exemptions:\n- {rule: gpu-memory, name: a}", "2: exemptions[0].reason: this key is required"),
        ("exemptions:\n- {rule: gpu-memory, reason: a}", "an exemption needs a namespace, a name or a path"),
        ("exemptions:\n- {rule: gpu-memory, reason: a, name: a, expires: 2027}", "must be a date such as 2027-06-30"),
        ("exemptions:\n- {rule: nope, reason: a, name: a}", "2: exemptions[0].rule: there is no rule nope"),
        ("catalog:\n  tpu: {}", "2: catalog.tpu: there is no table tpu"),
        ("catalog:\n  tpus: {v9: {labl: x}}", "2: catalog.tpus: v9"),
        ("rules: {}\nexclude: []\nrules: {}", "chipgate.yaml:3: rules is written twice"),
        ("exclude: ['[z-a]']", "1: exclude: "),
        ("version: 2", "1: version: must be 1"),
        ("- a", "a policy is a mapping"),
        ("a: [", "chipgate.yaml:1: "),
        ("{}\n---\n{}", "holds one document, not 2"),
    ],
)
def test_a_wrong_policy_is_refused_with_its_line_and_cause(load, text, message):
    with pytest.raises(chipgate.PolicyError, match=re.escape(message)):
        load(text)
