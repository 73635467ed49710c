import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from inline_snapshot import snapshot

from chipgate.scheduling.facts import ClusterFacts
from tests.support.blueprints import module
from tests.support.checking import check_files, check_objects, check_text
from tests.support.clusters import (
    blueprint,
    cluster_queue,
    flavor,
    gpu_node,
    local_queue,
    queued,
    v6e_settings,
)
from tests.support.findings import outcomes, reported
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


def findings(workload, *objects, **facts):
    report = check_objects([queued(workload), local_queue(), *objects], **facts)
    return [(each.severity, each.message, each.help, each.field) for each in report.findings if each.rule == RULE]


def verdicts(workload, *objects, **facts):
    return check_objects([queued(workload), local_queue(), *objects], **facts)


def severities(workload, *objects, **facts):
    return outcomes(verdicts(workload, *objects, **facts), RULE)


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
    assert findings(job(gpu_spec(gpus=2), 3), queue) == snapshot(
        [
            (
                "error",
                "the job needs 6 nvidia.com/gpu (3 pods), but the whole quota of ClusterQueue/shared in the flavor large is 5 nvidia.com/gpu",
                "raise nominalQuota to 6 nvidia.com/gpu, or make the job smaller",
                "spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]",
            )
        ]
    )


@pytest.mark.parametrize(
    ("pods", "expected"),
    [
        (
            1,
            snapshot("""\
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
error[cluster-queue] the job needs 2 nvidia.com/gpu, but the whole quota of ClusterQueue/shared in the flavor a placeholder is 1 nvidia.com/gpu
  at spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]
  see metadata.labels[kueue.x-k8s.io/queue-name]: the queue is chosen here
  help: raise nominalQuota to 2 nvidia.com/gpu, or make the job smaller
"""),
        ),
        (
            2,
            snapshot("""\
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
error[cluster-queue] the job needs 4 nvidia.com/gpu (2 pods), but the whole quota of ClusterQueue/shared in the flavor a placeholder is 1 nvidia.com/gpu
  at spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]
  see metadata.labels[kueue.x-k8s.io/queue-name]: the queue is chosen here
  help: raise nominalQuota to 4 nvidia.com/gpu, or make the job smaller
"""),
        ),
    ],
)
def test_several_pods_and_a_flavor_without_a_name(pods, expected):
    assert (
        reported(verdicts(job(gpu_spec(gpus=2), pods), cluster_queue({"${FLAVOR}": {GPU: 1}})), unchecked=RULE)
        == expected
    )


def test_the_flavor_that_holds_the_largest_share_is_named():
    queue = cluster_queue({"few-cpus": {GPU: 8, "cpu": 10}, "few-gpus": {GPU: 3, "cpu": 100}})
    assert reported(verdicts(job(pod_spec(None, {GPU: 4, "cpu": 100})), queue), unchecked=RULE) == snapshot("""\
warning[gpu-shared-memory] this container works on 4 GPUs with the default 64 MB of /dev/shm
  at spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
error[cluster-queue] the job needs 4 nvidia.com/gpu, but the whole quota of ClusterQueue/shared in the flavor few-gpus is 3 nvidia.com/gpu
  at spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]
  see metadata.labels[kueue.x-k8s.io/queue-name]: the queue is chosen here
  help: raise nominalQuota to 4 nvidia.com/gpu, or make the job smaller
""")


@pytest.mark.parametrize("cpus", [{}, {"cpu": "${CPUS}"}])
def test_a_quota_that_is_missing_or_masked_hides_no_other(cpus):
    queue = cluster_queue({"first": {GPU: 0, "cpu": 8}, "second": {GPU: 1} | cpus})
    assert severities(job(pod_spec(None, {GPU: 2, "cpu": 1})), queue) == ["error"]


def test_one_flavor_must_hold_every_resource_of_its_group():
    queue = cluster_queue({"a": {GPU: 8, "cpu": 1}, "b": {GPU: 1, "cpu": 64}})
    assert severities(job(pod_spec(None, {GPU: 2, "cpu": 2})), queue) == ["error"]
    assert severities(job(pod_spec(None, {GPU: 1, "cpu": 2})), queue) == []


def test_what_an_uncovered_resource_needs_to_count():
    queue = cluster_queue({"main": {GPU: 8}})
    greedy = job(pod_spec(None, {GPU: 1, "cpu": 2, "memory": "1Gi"}))
    assert severities(greedy, queue) == ["warning"]
    assert severities(greedy, queue, policy={"rules": {RULE: {"excluded_resources": ["cpu", "mem"]}}}) == []
    assert severities(job(pod_spec(None, {GPU: 1, "cpu": 0})), queue) == []
    assert reported(verdicts(job(pod_spec(None, {GPU: 1, "cpu": "${N}"})), queue), unchecked=RULE) == snapshot(
        "unchecked[cluster-queue] ClusterQueue/shared does not cover cpu, and the request is not known\n"
    )


def test_the_queue_and_further_resources_are_labelled():
    greedy = queued(job(pod_spec(None, {GPU: 1, "cpu": 2, "memory": "1Gi"})))
    (finding,) = check_objects([greedy, local_queue(), cluster_queue({"main": {GPU: 8}})]).findings
    assert [(place.field, place.label) for place in finding.related] == snapshot(
        [
            ("spec.template.spec.containers[0].resources.limits.memory", "not covered either"),
            ("metadata.labels[kueue.x-k8s.io/queue-name]", "the queue is chosen here"),
        ]
    )


def test_selectors_rule_out_flavors():
    t4, l4 = (flavor(name, {GPU_ACCELERATOR: gpu}) for name, gpu in (("t4", "nvidia-tesla-t4"), ("l4", "nvidia-l4")))
    only_t4 = cluster_queue({"t4": {GPU: 8}})
    assert findings(job(gpu_spec()), only_t4, t4) == snapshot(
        [
            (
                "error",
                "the job's selectors rule out every flavor that ClusterQueue/shared has for nvidia.com/gpu: t4 sets cloud.google.com/gke-accelerator: nvidia-tesla-t4",
                "select what one of the flavors offers, or add a flavor for this hardware",
                "spec.template.spec.nodeSelector",
            )
        ]
    )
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
    assert message == snapshot(
        "the job needs 4 nvidia.com/gpu (4 pods), but the whole quota of ClusterQueue/shared in the flavor main is 1 nvidia.com/gpu, so it runs only if it can borrow the rest from its cohort"
    )
    assert severities(four, member("shared", 1), member("other", 3)) == []
    assert severities(four, member("shared", (1, 3)), cluster_queue({"main": {GPU: 3}}, "all", "Cohort")) == []
    assert severities(four, member("shared", (1, 2)), member("other", 3)) == ["error"]


def test_what_can_be_borrowed_hides_nothing_that_cannot():
    own = cluster_queue({"main": {GPU: 1, "cpu": 1}}, cohortName="all")
    other = cluster_queue({"main": {GPU: 0, "cpu": 8}}, "other", cohortName="all")
    assert severities(job(pod_spec(None, {GPU: 2, "cpu": 2})), own, other) == ["warning"]


@pytest.mark.parametrize(
    ("groups", "quota", "expected"),
    [
        (3, 2, snapshot("")),
        (
            3,
            1,
            snapshot("""\
error[cluster-queue] the job needs 2 nvidia.com/gpu (2 pods), but the whole quota of ClusterQueue/shared in the flavor main is 1 nvidia.com/gpu
  at spec.leaderWorkerTemplate.workerTemplate.spec.containers[0].resources.limits[nvidia.com/gpu]
  see metadata.labels[kueue.x-k8s.io/queue-name]: the queue is chosen here
  help: raise nominalQuota to 2 nvidia.com/gpu, or make the job smaller
"""),
        ),
        (0, 0, snapshot("")),
    ],
)
def test_the_groups_of_a_server_are_admitted_one_by_one(groups, quota, expected):
    template = {"size": 2, "workerTemplate": {"spec": gpu_spec()}}
    server = obj(
        "leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", {"replicas": groups, "leaderWorkerTemplate": template}
    )
    assert reported(verdicts(server, cluster_queue({"main": {GPU: quota}})), unchecked=RULE) == expected


def test_what_is_admitted_piece_by_piece():
    queue = cluster_queue({"main": {GPU: 1}})
    assert severities(deployment(gpu_spec(), 9), queue) == []
    assert severities(deployment(gpu_spec(gpus=2)), queue) == ["error"]
    partial = {"annotations": {"kueue.x-k8s.io/job-min-parallelism": "1"}}
    assert severities(job(gpu_spec(), 4, metadata=partial), queue) == []


def test_a_queue_that_is_out_of_sight():
    def verdict(cluster):
        return check_objects(queued(job(gpu_spec())), cluster=cluster)

    assert outcomes(verdict(None), RULE) == []
    assert reported(verdict([gpu_node()]), unchecked=RULE) == snapshot(
        "unchecked[cluster-queue] its LocalQueue or ClusterQueue was not found\n"
    )
    assert reported(verdict([local_queue()]), unchecked=RULE) == snapshot(
        "unchecked[cluster-queue] its LocalQueue or ClusterQueue was not found\n"
    )
    assert reported(verdict([local_queue("other")]), unchecked=RULE) == snapshot("""\
warning[cluster-queue] the cluster has no LocalQueue training in the namespace default
  at metadata.labels[kueue.x-k8s.io/queue-name]
  help: create it, or use one that exists: default/other
""")
    assert reported(verdict(ClusterFacts(unavailable="no answer")), unchecked=RULE) == snapshot(
        "unchecked[cluster-queue] the cluster's queues are not known: no answer\n"
    )


def test_at_most_five_queues_that_exist_are_offered():
    (finding,) = check_objects(queued(job(gpu_spec())), cluster=[local_queue(name) for name in "fedcba"]).findings
    assert finding.help == snapshot(
        "create it, or use one that exists: default/a, default/b, default/c, default/d, default/e"
    )


def test_a_placeholder_for_a_quota_that_the_job_needs_is_unchecked():
    queue = cluster_queue({"main": {GPU: "${QUOTA}"}})
    assert reported(verdicts(job(gpu_spec()), queue), unchecked=RULE) == snapshot(
        "unchecked[cluster-queue] the quota of ClusterQueue/shared for nvidia.com/gpu is not known\n"
    )
    assert reported(verdicts(job(gpu_spec()), cluster_queue({"main": {GPU: 1, "cpu": "${N}"}})), unchecked=RULE) == ""


def test_placeholders_leave_it_open():
    assert reported(
        verdicts(job(gpu_spec(gpus="${N}")), cluster_queue({"main": {GPU: 0}})), unchecked=RULE
    ) == snapshot(
        "unchecked[cluster-queue] the request for nvidia.com/gpu is not known, so neither is the quota it needs\n"
    )
    assert reported(verdicts(job(gpu_spec()), cluster_queue({"main": {"${RESOURCE}": 0}})), unchecked=RULE) == snapshot(
        "unchecked[cluster-queue] part of the job or of ClusterQueue/shared is not known\n"
    )


@pytest.mark.parametrize(
    ("resource", "expected"),
    [
        (
            GPU,
            snapshot("""\
warning[cluster-queue] the job needs 1 nvidia.com/gpu, but the whole quota of ClusterQueue/shared in the flavor main is 0 nvidia.com/gpu (if the object of that name in another folder is the one meant)
  at spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]
  see metadata.labels[kueue.x-k8s.io/queue-name]: the queue is chosen here
  help: raise nominalQuota to 1 nvidia.com/gpu, or make the job smaller
"""),
        ),
        (
            TPU,
            snapshot(
                "unchecked[cluster-queue] the only queue of that name is in another folder, and is for other hardware\n"
            ),
        ),
    ],
)
def test_a_queue_in_another_folder_cannot_deny(resource, expected):
    queues = "\n---\n".join(map(json.dumps, (local_queue(), cluster_queue({"main": {resource: 0}}))))
    report = check_files({"jobs/job.yaml": json.dumps(queued(job(gpu_spec()))), "queues/all.yaml": queues})
    assert reported(report, unchecked=RULE) == expected


def with_quota(quota, first, *others):
    settings = {"kueue": {"install": True, "config_template_vars": {"tpu_quota": quota}}}
    kueue = module("kueue", "cluster", **settings)
    pools = [module(f"pool{number}", "cluster", **each) for number, each in enumerate(others)]
    return check_text(json.dumps(blueprint(first, more=[*pools, kueue])))


@pytest.mark.parametrize(
    ("quota", "expected"),
    [
        (32, snapshot("")),
        (
            31,
            snapshot("""\
warning[cluster-queue] the TPU quota is 31, but the blueprint creates 2 slices x 4 nodes x 4 chips = 32, so some chips can never be used
  at deployment_groups[0].modules[2].settings.kueue.config_template_vars.tpu_quota
  help: set tpu_quota to 32
"""),
        ),
        (
            33,
            snapshot("""\
warning[cluster-queue] the TPU quota is 33, but the blueprint creates 2 slices x 4 nodes x 4 chips = 32, so Kueue admits jobs that then stay Pending
  at deployment_groups[0].modules[2].settings.kueue.config_template_vars.tpu_quota
  help: set tpu_quota to 32
"""),
        ),
    ],
)
def test_a_blueprints_quota(quota, expected):
    report = with_quota(quota, v6e_settings(num_slices=2))
    assert reported(report, unchecked=RULE) == expected


def test_a_quota_for_several_pools():
    pools = v6e_settings(), v6e_settings("4x8")
    assert [outcomes(with_quota(quota, *pools), RULE) for quota in (16, 32, 48)] == [[], [], []]
    (finding,) = with_quota(96, *pools).findings
    assert finding.message == snapshot(
        "the TPU quota is 96, but the blueprint creates 1 slice x 4 nodes x 4 chips + 1 slice x 8 nodes x 4 chips = 48, so Kueue admits jobs that then stay Pending"
    )
    assert finding.help == snapshot("set tpu_quota to 48")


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
    assert bool(outcomes(with_quota(quota, {"machine_type": "ct6e-standard-4t"} | settings), RULE)) == warns
