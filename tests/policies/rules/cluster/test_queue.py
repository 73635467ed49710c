import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chipgate.cluster.facts import ClusterFacts
from tests.support.blueprints import module
from tests.support.checking import check_files, check_objects, check_text
from tests.support.clusters import (
    QUEUE_NAME,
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
    TPU_TOPOLOGY,
    affinity,
    deployment,
    gpu_spec,
    job,
    jobset,
    obj,
    pod_spec,
    tpu_spec,
)

RULE = "cluster-queue"
LIMITS = "spec.template.spec.containers[0].resources.limits"


def findings(workload, *objects, **facts):
    report = check_objects([queued(workload), local_queue(), *objects], **facts)
    return [(each.severity, each.message, each.help, each.field) for each in report.findings if each.rule == RULE]


def verdicts(workload, *objects, **facts):
    return said(check_objects([queued(workload), local_queue(), *objects], **facts), RULE)


def severities(workload, *objects, **facts):
    return [severity for severity, _ in verdicts(workload, *objects, **facts)]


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


@pytest.mark.parametrize(("pods", "needs"), [(1, f"2 {GPU}"), (2, f"4 {GPU} (2 pods)")])
def test_several_pods_and_a_flavor_without_a_name(pods, needs):
    message = (
        f"the job needs {needs}, but the whole quota of ClusterQueue/shared in the flavor a placeholder is 1 {GPU}"
    )
    assert verdicts(job(gpu_spec(gpus=2), pods), cluster_queue({"${FLAVOR}": {GPU: 1}})) == [("error", message)]


def test_the_flavor_that_holds_the_largest_share_is_named():
    queue = cluster_queue({"few-cpus": {GPU: 8, "cpu": 10}, "few-gpus": {GPU: 3, "cpu": 100}})
    ((_, message),) = verdicts(job(pod_spec(None, {GPU: 4, "cpu": 100})), queue)
    assert "in the flavor few-gpus" in message


@pytest.mark.parametrize("cpus", [{}, {"cpu": "${CPUS}"}])
def test_a_quota_that_is_missing_or_masked_hides_no_other(cpus):
    queue = cluster_queue({"first": {GPU: 0, "cpu": 8}, "second": {GPU: 1} | cpus})
    assert severities(job(pod_spec(None, {GPU: 2, "cpu": 1})), queue) == ["error"]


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
    message = (
        "the job requests a.io/nic, b.io/nic and c.io/nic, which ClusterQueue/shared does not cover, "
        "so Kueue admits it only if it is set to exclude that"
    )
    nics = job(pod_spec(None, {GPU: 1, "a.io/nic": 1, "b.io/nic": 1, "c.io/nic": 1}))
    assert verdicts(nics, queue) == [("warning", message)]
    reason = "ClusterQueue/shared does not cover cpu, and the request is not known"
    assert verdicts(job(pod_spec(None, {GPU: 1, "cpu": "${N}"})), queue) == [("unchecked", reason)]


def test_the_queue_and_further_resources_are_labelled():
    greedy = queued(job(pod_spec(None, {GPU: 1, "cpu": 2, "memory": "1Gi"})))
    (finding,) = check_objects([greedy, local_queue(), cluster_queue({"main": {GPU: 8}})]).findings
    assert [(place.field, place.label) for place in finding.related] == [
        (f"{LIMITS}.memory", "not covered either"),
        (f"metadata.labels[{QUEUE_NAME}]", "the queue is chosen here"),
    ]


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


def test_an_affinity_that_rules_out_the_flavors_is_pointed_at():
    required = job(pod_spec(None, {GPU: 1}, affinity=affinity({"zone": ["a"]})))
    ((*_, field),) = findings(required, cluster_queue({"main": {GPU: 8}}), flavor(labels={"zone": "b"}))
    assert field == "spec.template.spec.affinity"


def test_a_slice_of_its_own_shape_is_not_held_to_the_shape_of_a_flavor():
    sliced = job(tpu_spec("tpu7x", "4x4x8"), 32)
    objects = cluster_queue({"main": {TPU: 128}}), flavor(labels={TPU_TOPOLOGY: "4x4x4"})
    assert severities(sliced, *objects) == ["error"]
    sliced["spec"]["template"]["metadata"] = {"annotations": {"cloud.google.com/gke-tpu-slice-topology": "4x4x8"}}
    assert severities(sliced, *objects) == []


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


def test_what_can_be_borrowed_hides_nothing_that_cannot():
    own = cluster_queue({"main": {GPU: 1, "cpu": 1}}, cohortName="all")
    other = cluster_queue({"main": {GPU: 0, "cpu": 8}}, "other", cohortName="all")
    assert severities(job(pod_spec(None, {GPU: 2, "cpu": 2})), own, other) == ["warning"]


@pytest.mark.parametrize(("groups", "quota", "needs"), [(3, 2, None), (3, 1, f"2 {GPU} (2 pods)"), (0, 0, None)])
def test_the_groups_of_a_server_are_admitted_one_by_one(groups, quota, needs):
    template = {"size": 2, "workerTemplate": {"spec": gpu_spec()}}
    server = obj(
        "leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", {"replicas": groups, "leaderWorkerTemplate": template}
    )
    found = verdicts(server, cluster_queue({"main": {GPU: quota}}))
    assert [message.partition(", but")[0] for _, message in found] == ([f"the job needs {needs}"] if needs else [])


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


def test_at_most_five_queues_that_exist_are_offered():
    (finding,) = check_objects(queued(job(gpu_spec())), cluster=[local_queue(name) for name in "fedcba"]).findings
    assert finding.help == "create it, or use one that exists: default/a, default/b, default/c, default/d, default/e"


def test_placeholders_leave_it_open():
    assert verdicts(job(gpu_spec(gpus="${N}")), cluster_queue({"main": {GPU: 0}})) == [
        ("unchecked", f"the request for {GPU} is not known, so neither is the quota it needs")
    ]
    assert verdicts(job(gpu_spec()), cluster_queue({"main": {"${RESOURCE}": 0}})) == [
        ("unchecked", "part of the job or of ClusterQueue/shared is out of sight")
    ]


@pytest.mark.parametrize(("resource", "expected"), [(GPU, "warning"), (TPU, "unchecked")])
def test_a_queue_in_another_folder_cannot_deny(resource, expected):
    queues = "\n---\n".join(map(json.dumps, (local_queue(), cluster_queue({"main": {resource: 0}}))))
    report = check_files({"jobs/job.yaml": json.dumps(queued(job(gpu_spec()))), "queues/all.yaml": queues})
    ((severity, text),) = said(report, RULE)
    assert severity == expected
    assert (text == "the only queue of that name is in another folder, and is for other hardware") == (resource == TPU)


def with_quota(quota, first, *others):
    settings = {"kueue": {"install": True, "config_template_vars": {"tpu_quota": quota}}}
    kueue = module("kueue", "cluster", **settings)
    pools = [module(f"pool{number}", "cluster", **each) for number, each in enumerate(others)]
    return check_text(json.dumps(blueprint(first, more=[*pools, kueue])))


@pytest.mark.parametrize(
    ("quota", "effect"),
    [(32, None), (31, "some chips can never be used"), (33, "Kueue admits jobs that then stay Pending")],
)
def test_a_blueprints_quota(quota, effect):
    report = with_quota(quota, v6e_settings(num_slices=2))
    message = f"the TPU quota is {quota}, but the blueprint creates 2 slices x 4 nodes x 4 chips = 32, so {effect}"
    assert said(report, RULE) == ([("warning", message)] if effect else [])


def test_a_quota_for_several_pools():
    pools = v6e_settings(), v6e_settings("4x8")
    assert [said(with_quota(quota, *pools), RULE) for quota in (16, 32, 48)] == [[], [], []]
    (finding,) = with_quota(96, *pools).findings
    assert "creates 1 slice x 4 nodes x 4 chips + 1 slice x 8 nodes x 4 chips = 48, so" in finding.message
    assert finding.help == "set tpu_quota to 48"


@pytest.mark.parametrize(
    ("quota", "settings", "warns"),
    [
        (24, {"static_node_count": 3, "zones": ["us-east5-a", "us-east5-b"]}, False),
        (12, {"autoscaling_max_node_count": 3}, False),
        (8, {"autoscaling_max_node_count": 3}, True),
        ("$(vars.later)", {"static_node_count": 3}, False),
        (8, {"static_node_count": "$(vars.later)"}, False),
        (8, {"static_node_count": 3, "num_slices": "$(vars.later)"}, False),
    ],
)
def test_how_a_blueprints_nodes_are_counted(quota, settings, warns):
    assert bool(said(with_quota(quota, {"machine_type": "ct6e-standard-4t"} | settings), RULE)) == warns
