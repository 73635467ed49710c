"""Alternatives, links, crashes and the identity of findings."""

import json
import sys

import pytest
from msgspec.structs import replace

import chipgate
from chipgate.policy.plugins import with_plugins
from tests.support.checking import check_files, check_objects, errors, fired
from tests.support.manifests import (
    GPU,
    GPU_ACCELERATOR,
    INSTANCE_TYPE,
    affinity,
    container,
    job,
    obj,
    pod,
    pod_spec,
    tpu_spec,
)

CLASS_USER = json.dumps(pod(pod_spec({"cloud.google.com/compute-class": "render"}, {GPU: 1})))


def compute_class(*machines):
    priorities = [{"machineType": machine} for machine in machines]
    return json.dumps(obj("cloud.google.com/v1", "ComputeClass", {"priorities": priorities}, "render"))


def on_any_of(*models):
    """A MIG size that only the A100 has."""
    selector = {"cloud.google.com/gke-gpu-partition-size": "1g.5gb"}
    return pod(pod_spec(selector, {GPU: 1}, affinity=affinity({GPU_ACCELERATOR: list(models)})))


def about_the_pod(files):
    findings = check_files(files).findings
    return [(finding.rule, finding.severity) for finding in findings if finding.subject == "Pod/train"]


def test_an_error_needs_every_alternative_to_fail():
    assert fired(check_objects(on_any_of("nvidia-l4", "nvidia-tesla-a100"))) == {("gpu-request", "warning")}
    assert fired(check_objects(on_any_of("nvidia-l4", "nvidia-tesla-t4"))) == {("gpu-request", "error")}


def test_a_fault_that_all_alternatives_share_is_reported_once_and_condemns_none():
    manifest = on_any_of("nvidia-l4", "nvidia-tesla-a100")
    manifest["spec"]["containers"][0]["image"] = "nvidia/cuda:13.0.0-base-ubuntu24.04"
    found = sorted((found.rule, found.severity) for found in check_objects(manifest, driver_version="550").findings)
    assert found == [("cuda-driver-compatible", "error"), ("gpu-request", "warning")]


def test_one_fractional_alternative_is_enough_to_deny():
    spec = pod_spec(limits={GPU: 1}, affinity=affinity({INSTANCE_TYPE: ["g4-standard-48", "g4-standard-6"]}))
    assert errors(check_objects(pod(spec))) == {"gpu-fractional-g4"}


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        ({"a/class.json": "g4-standard-6"}, [("gpu-fractional-g4", "error")]),
        ({"b/class.json": "g4-standard-6"}, [("gpu-fractional-g4", "warning")]),
        ({"a/class.json": "g4-standard-48", "b/class.json": "g4-standard-6"}, []),
        ({"a/one.json": "g4-standard-6", "a/two.json": "g4-standard-48"}, []),
        ({"a/one.json": "g4-standard-6", "a/two.json": "g4-standard-6"}, [("gpu-fractional-g4", "error")]),
    ],
)
def test_a_link_prefers_the_same_folder_and_only_warns_from_afar(classes, expected):
    files = {path: compute_class(machine) for path, machine in classes.items()}
    assert about_the_pod({"a/pod.json": CLASS_USER, **files}) == expected


def test_a_link_prefers_the_same_file():
    files = {
        "all.yaml": f"{CLASS_USER}\n---\n{compute_class('g4-standard-48')}",
        "b.json": compute_class("g4-standard-6"),
    }
    assert about_the_pod(files) == []


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        (lambda workload: {}["oops"], "KeyError: 'oops'"),
        (lambda workload: sys.exit(0), "SystemExit"),
        (lambda workload: "text", "yields Problem or Undecided"),
        (lambda workload: chipgate.Problem("m", workload.tpus), "`at` must be a place"),
        (lambda workload: chipgate.Undecided(3, workload.at), "must be text"),
        (lambda workload: chipgate.Problem("m", workload.at, severity="warn"), "`severity` is 'warn'"),
        (lambda workload: chipgate.Problem("m", workload.at, related=chipgate.Label(workload.at, "x")), "`related`"),
    ],
)
def test_a_rule_that_crashes_is_reported_and_the_others_still_run(slip, cause):
    @chipgate.rule("site-broken", on=chipgate.Workload)
    def broken(workload, context):
        yield slip(workload)

    policy = replace(chipgate.Policy(), rules=with_plugins([broken]))
    report = chipgate.check(pod(tpu_spec(topology="3x3")), policy=policy, gke_version="1.35")
    assert errors(report) == {"tpu-topology-divisible"}
    assert [crash.rule for crash in report.crashes] == ["site-broken"]
    assert [cause in item.reason for item in report.unchecked] == [True]


def test_a_crash_in_what_several_rules_share_is_told_of_each_and_stops_no_other(monkeypatch):
    monkeypatch.setattr("chipgate.analysis.launches._in_commands", lambda *_: 1 / 0)
    spec = tpu_spec(topology="3x3")
    spec["containers"][0]["command"] = ["torchrun", "train.py"]
    report = chipgate.check(pod(spec), gke_version="1.35")
    assert errors(report) == {"tpu-topology-divisible"}
    assert [crash.rule for crash in report.crashes] == ["gpu-launch-nodes"]


def test_identity_follows_names_and_values_but_not_indexes():
    def identity(request, *others):
        faulty = container({GPU: 1}, {GPU: request})
        (finding,) = check_objects(pod({"containers": [*others, faulty]})).findings
        return finding.identity

    assert identity(2) == identity(2, container(name="proxy"))
    assert identity(2) != identity(3)


def test_what_cannot_be_decided_is_unchecked_with_the_flag_that_settles_it():
    manifest = job(tpu_spec("tpu7x", "2x2x1"))
    assert [(item.rule, item.flag) for item in check_objects(manifest).unchecked] == [
        ("gke-min-version", "--gke-version")
    ]
    assert check_objects(manifest, gke_version="1.35").unchecked == []


def test_an_error_that_rests_on_a_doubt_keeps_no_certain_one_quiet():
    source = """\
variable "machine" { default = "g2-standard-8" }
resource "kubernetes_pod" "serve" {
  spec {
    node_selector = { "node.kubernetes.io/instance-type" = var.machine }
    container {
      image = "vllm/vllm-openai:v0.11.0"
      args  = ["--tensor-parallel-size", "4"]
      resources { limits = { "nvidia.com/gpu" = 2 } }
    }
  }
}
"""
    assert fired(check_files({"main.tf": source})) == {("gpu-request", "warning"), ("gpu-parallelism", "error")}


def test_a_far_too_long_value_is_quoted_only_by_its_ends():
    selector = {GPU_ACCELERATOR: "start" + "-" * 100_000 + "end"}
    (finding,) = check_objects(pod(pod_spec(selector, {GPU: 1}))).findings
    assert len(finding.message) < 1000
    assert "start--" in finding.message
    assert "--end" in finding.message
