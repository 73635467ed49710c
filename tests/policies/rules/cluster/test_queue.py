import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chipgate.cluster.facts import ClusterFacts
from tests.support.checking import check_files, check_objects, check_text
from tests.support.clusters import (
    blueprint,
    cluster_queue,
    flavor,
    gpu_node,
    local_queue,
    queued,
    said,
    v6e_settings,
)
from tests.support.manifests import (
    GPU,
    GPU_ACCELERATOR,
    TPU,
    affinity,
    deployment,
    gpu_spec,
    job,
    jobset,
    pod_spec,
    tpu_spec,
)

RULE = "cluster-queue"
LIMITS = "spec.template.spec.containers[0].resources.limits"


def findings(workload, *objects, **facts):
    report = check_objects([queued(workload), local_queue(), *objects], **facts)
    return [(each.severity, each.message, each.help, each.field) for each in report.findings if each.rule == RULE]


def severities(workload, *objects, **facts):
    return [each for each, _ in said(check_objects([queued(workload), local_queue(), *objects], **facts), RULE)]


@pytest.mark.proves("cluster-queue")
@given(st.integers(1, 4), st.lists(st.integers(0, 70), min_size=1, max_size=3), st.booleans())
def test_a_jobset_is_admissible_exactly_when_one_flavor_holds_all_its_chips(slices, quotas, in_cohort):
    def verdict(quotas):
        flavors = {f"f{number}": {TPU: quota} for number, quota in enumerate(quotas)}
        queue = cluster_queue(flavors, **({"cohortName": "all"} if in_cohort else {}))
        return severities(jobset(tpu_spec(topology="4x4"), 4, slices), queue)

    assert verdict(quotas) == ([] if max(quotas) >= 16 * slices else ["warning" if in_cohort else "error"])
    assert verdict([*quotas, 16 * slices]) == []


def test_too_little_quota_names_the_largest_flavor():
    queue = cluster_queue({"small": {GPU: 1}, "large": {GPU: 5}})
    message = (
        f"the job needs 6 {GPU} (3 pods), but the whole quota of ClusterQueue/shared in the flavor large is 5 {GPU}"
    )
    help = f"raise nominalQuota to 6 {GPU}, or make the job smaller"
    assert findings(job(gpu_spec(gpus=2), 3), queue) == [("error", message, help, f"{LIMITS}[{GPU}]")]


def test_one_flavor_must_hold_every_resource_of_its_group():
    queue = cluster_queue({"a": {GPU: 8, "cpu": 1}, "b": {GPU: 1, "cpu": 64}})
    assert severities(job(pod_spec(None, {GPU: 2, "cpu": 2})), queue) == ["error"]
    assert severities(job(pod_spec(None, {GPU: 1, "cpu": 2})), queue) == []


def test_uncovered_resources():
    queue = cluster_queue({"main": {GPU: 8}})
    greedy = job(pod_spec(None, {GPU: 1, "cpu": 2, "memory": "1Gi"}))
    assert findings(greedy, queue) == [
        (
            "error",
            "the job requests cpu and memory, which ClusterQueue/shared does not cover, so Kueue never admits it",
            "add cpu and memory to the queue's coveredResources and flavors, or stop requesting it; "
            "if Kueue excludes it, set this rule's option excluded_resources",
            f"{LIMITS}.cpu",
        )
    ]
    assert severities(greedy, queue, policy={"rules": {RULE: {"excluded_resources": ["cpu", "mem"]}}}) == []
    assert severities(job(pod_spec(None, {GPU: 1, "cpu": 0})), queue) == []
    assert severities(job(pod_spec(None, {GPU: 1, "example.com/nic": 1})), queue) == ["warning"]
    assert severities(job(pod_spec(None, {GPU: 1, "cpu": "${N}"})), queue) == ["unchecked"]


def test_selectors_rule_out_flavors():
    t4, l4 = (flavor(name, {GPU_ACCELERATOR: gpu}) for name, gpu in (("t4", "nvidia-tesla-t4"), ("l4", "nvidia-l4")))
    only_t4 = cluster_queue({"t4": {GPU: 8}})
    assert findings(job(gpu_spec()), only_t4, t4) == [
        (
            "error",
            f"the job's selectors rule out every flavor that ClusterQueue/shared has for {GPU}: "
            f"t4 sets {GPU_ACCELERATOR}: nvidia-tesla-t4",
            "select what one of the flavors offers, or add a flavor for this hardware",
            "spec.template.spec.nodeSelector",
        )
    ]
    assert severities(job(gpu_spec()), only_t4) == []
    assert severities(job(gpu_spec(), 2), cluster_queue({"t4": {GPU: 8}, "l4": {GPU: 1}}), t4, l4) == ["error"]
    for gpus, expected in ((["nvidia-l4"], ["error"]), (["nvidia-l4", "nvidia-tesla-t4"], [])):
        either = job(pod_spec(None, {GPU: 1}, affinity=affinity({GPU_ACCELERATOR: gpus})))
        assert severities(either, only_t4, t4) == expected


@pytest.mark.parametrize(("version", "key"), [("v1beta1", "cohort"), ("v1beta2", "cohortName")])
def test_borrowing(version, key):
    def member(name, quota):
        return cluster_queue({"main": {GPU: quota}}, name, version=f"kueue.x-k8s.io/{version}", **{key: "all"})

    four = job(gpu_spec(), 4)
    ((severity, message, _, _),) = findings(four, member("shared", 1), member("other", 2))
    assert severity == "warning"
    assert message.endswith(f"is 1 {GPU}, so it runs only if it can borrow the rest from its cohort")
    assert severities(four, member("shared", 1), member("other", 3)) == []
    assert severities(four, member("shared", (1, 3)), cluster_queue({"main": {GPU: 3}}, "all", "Cohort")) == []
    assert severities(four, member("shared", (1, 2)), member("other", 3)) == ["warning"]


def test_what_is_admitted_piece_by_piece():
    queue = cluster_queue({"main": {GPU: 1}})
    assert severities(deployment(gpu_spec(), 9), queue) == []
    assert severities(deployment(gpu_spec(gpus=2)), queue) == ["error"]
    partial = {"annotations": {"kueue.x-k8s.io/job-min-parallelism": "1"}}
    assert severities(job(gpu_spec(), 4, metadata=partial), queue) == []


def test_a_queue_that_is_out_of_sight():
    def verdict(cluster):
        return said(check_objects(queued(job(gpu_spec())), cluster=cluster), RULE)

    assert verdict(None) == []
    assert verdict([gpu_node()]) == [("unchecked", "its LocalQueue or ClusterQueue is not in sight")]
    assert verdict([local_queue()]) == [("unchecked", "its LocalQueue or ClusterQueue is not in sight")]
    missing = "the cluster has no LocalQueue training in the namespace default"
    assert verdict([local_queue("other")]) == [("warning", missing)]
    stale = "the cluster's queues are not known: no answer"
    assert verdict(ClusterFacts(unavailable="no answer")) == [("unchecked", stale)]


def test_placeholders_leave_it_open():
    assert severities(job(gpu_spec(gpus="${N}")), cluster_queue({"main": {GPU: 0}})) == ["unchecked"]
    assert severities(job(gpu_spec()), cluster_queue({"main": {"${RESOURCE}": 0}})) == ["unchecked"]


@pytest.mark.parametrize(("resource", "expected"), [(GPU, "warning"), (TPU, "unchecked")])
def test_a_queue_in_another_folder_cannot_deny(resource, expected):
    queues = "\n---\n".join(map(json.dumps, (local_queue(), cluster_queue({"main": {resource: 0}}))))
    report = check_files({"jobs/job.yaml": json.dumps(queued(job(gpu_spec()))), "queues/all.yaml": queues})
    assert [severity for severity, _ in said(report, RULE)] == [expected]


@pytest.mark.parametrize(
    ("quota", "effect"),
    [(32, None), (31, "some chips can never be used"), (33, "Kueue admits jobs that then stay Pending")],
)
def test_a_blueprints_quota(quota, effect):
    settings = {"kueue": {"install": True, "config_template_vars": {"tpu_quota": quota}}}
    kueue = {"id": "kueue", "source": "modules/management/kubectl-apply", "use": ["cluster"], "settings": settings}
    report = check_text(json.dumps(blueprint(v6e_settings(num_slices=2), more=[kueue])))
    message = f"the TPU quota is {quota}, but the blueprint creates 2 slices x 4 nodes x 4 chips = 32, so {effect}"
    assert said(report, RULE) == ([("warning", message)] if effect else [])
