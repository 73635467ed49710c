import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chipgate.cluster.facts import ClusterFacts
from chipgate.cluster.inventory import Inventory
from tests.support.checking import check_files, check_objects, errors
from tests.support.clusters import (
    COMPUTE_CLASS,
    NODE_POOL,
    blueprint,
    cluster_queue,
    compute_class,
    flavor,
    gpu_node,
    local_queue,
    node,
    queued,
    said,
    taint,
    tpu_pool,
    v6e_settings,
)
from tests.support.manifests import (
    GPU,
    GPU_ACCELERATOR,
    INSTANCE_TYPE,
    TPU,
    TPU_ACCELERATOR,
    TPU_TOPOLOGY,
    affinity,
    deployment,
    gpu_spec,
    job,
    jobset,
    obj,
    pod,
    pod_spec,
    tpu_spec,
)

RULE = "cluster-fit"
NO_POOL = "no pool can hold this job: the closest, "
L4 = {GPU_ACCELERATOR: "nvidia-l4"}
SLICE_SHAPE = "cloud.google.com/gke-tpu-slice-topology"
HOSTS = {"2x2": 1, "2x4": 2, "4x4": 4, "4x8": 8}


def fit(objects, cluster=None, **facts):
    return said(check_objects(objects, cluster=cluster, **facts), RULE)


def severities(objects, cluster=None, **facts):
    return [severity for severity, _ in fit(objects, cluster, **facts)]


def finding(objects, cluster):
    (found,) = [each for each in check_objects(objects, cluster=cluster).findings if each.rule == RULE]
    return found.severity, found.message, found.help, found.field


def requiring(*expressions, part="matchExpressions"):
    listed = [{"key": key, "operator": operator, "values": values} for key, operator, *values in expressions]
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [{part: listed}]}}
    return pod(gpu_spec(affinity={"nodeAffinity": required}))


@pytest.mark.proves("cluster-fit")
@given(st.lists(st.sampled_from(list(HOSTS)), min_size=1, max_size=5), st.sampled_from(list(HOSTS)), st.integers(1, 3))
def test_a_jobset_fits_exactly_when_there_is_a_pool_of_its_shape_for_each_slice(shapes, wanted, slices):
    def cluster(shapes):
        return [each for number, shape in enumerate(shapes) for each in tpu_pool(f"p{number}", shape, HOSTS[shape])]

    manifest = jobset(tpu_spec(topology=wanted), HOSTS[wanted], slices)
    have = shapes.count(wanted)
    expected = [] if have >= slices else ["warning" if have and wanted == "2x2" else "error"]
    assert severities(manifest, cluster(shapes)) == expected
    assert severities(manifest, cluster(shapes + [wanted] * (slices - have))) == []


@pytest.mark.parametrize(
    ("manifest", "cluster", "difference", "help", "field"),
    [
        (
            job(tpu_spec(topology="4x8"), 8),
            [gpu_node(), *tpu_pool()],
            "pool v6e-a, has topology 4x4, the job asks for 4x8",
            "ask for topology 4x4, or add a pool that fits",
            f"spec.template.spec.nodeSelector[{TPU_TOPOLOGY}]",
        ),
        (
            pod(gpu_spec()),
            [node("plain")],
            f"node plain, has no label {GPU_ACCELERATOR}, the job asks for nvidia-l4; "
            f"it has no {GPU}, the job asks for 1 {GPU}",
            "add a pool that fits",
            f"spec.nodeSelector[{GPU_ACCELERATOR}]",
        ),
        (
            pod(gpu_spec(gpus=4)),
            [gpu_node(), gpu_node("pairs", gpus=2)],
            f"pool pairs, offers 2 {GPU} on a node, the job asks for 4 {GPU}",
            f"request at most 2 {GPU}, or add a pool that fits",
            f"spec.containers[0].resources.limits[{GPU}]",
        ),
        (
            pod(gpu_spec(requests={"cpu": "8001m", "memory": "32.5Gi"})),
            [gpu_node()],
            "pool l4, offers 8 cpu on a node, the job asks for 8.001 cpu; "
            "it offers 32Gi of memory on a node, the job asks for 32.5Gi of memory",
            "request at most 8 cpu and request at most 32Gi of memory, or add a pool that fits",
            "spec.containers[0].resources.requests.cpu",
        ),
        (
            pod(pod_spec(L4)),
            [node("plain"), gpu_node()],
            f"pool l4, has the taint {GPU}=present:NoSchedule, which the job does not tolerate",
            f"add the toleration {{key: {GPU}, operator: Exists, effect: NoSchedule}}, or add a pool that fits",
            "spec.tolerations",
        ),
        (
            pod(pod_spec(L4 | {"team": "a"}, {GPU: 1})),
            [gpu_node()],
            "pool l4, has no label team, the job asks for a",
            "stop selecting team, or add a pool that fits",
            "spec.nodeSelector.team",
        ),
    ],
)
def test_the_closest_pool_and_what_differs(manifest, cluster, difference, help, field):
    assert finding(manifest, cluster) == ("error", NO_POOL + difference, help, field)


@pytest.mark.parametrize(
    ("meets", "fails", "wanted"),
    [
        (("In", "4", "5"), ("In", "4", "6"), "4 or 6"),
        (("In", "5"), ("In", *"abcdef"), "a, b, c, d, e or others"),
        (("NotIn", "4"), ("NotIn", "5"), "anything but 5"),
        (("In", "${RANK}", "5"), ("In", "", "4"), '"" or 4'),
        (("Exists",), ("DoesNotExist",), "a node without it"),
        (("Gt", "4"), ("Gt", "5"), "more than 5"),
        (("Lt", "6"), ("Lt", "5"), "less than 5"),
    ],
)
def test_each_affinity_operator(meets, fails, wanted):
    cluster = [gpu_node(labels={"rank": "5"})]
    assert fit(requiring(("rank", *meets)), cluster) == []
    message = f"{NO_POOL}pool l4, has rank: 5, the job asks for {wanted}"
    assert fit(requiring(("rank", *fails)), cluster) == [("error", message)]


@pytest.mark.parametrize(("expression", "wanted"), [(("Exists",), "any value"), (("In", "${RANK}"), "a placeholder")])
def test_a_label_that_no_pool_has(expression, wanted):
    message = f"{NO_POOL}pool l4, has no label rank, the job asks for {wanted}"
    assert fit(requiring(("rank", *expression)), [gpu_node()]) == [("error", message)]


def test_node_names_and_empty_terms():
    cluster = [gpu_node()]
    assert fit(requiring(("metadata.name", "In", "l4-0"), part="matchFields"), cluster) == []
    other = f"{NO_POOL}pool l4, is not the node wanted, the job asks for l4-9"
    assert fit(requiring(("metadata.name", "In", "l4-9"), part="matchFields"), cluster) == [("error", other)]
    assert fit(pod(gpu_spec(nodeName="l4-9")), cluster) == [("error", other)]
    empty = f"{NO_POOL}pool l4, is not selected, since an empty affinity term matches no node"
    assert fit(requiring(), cluster) == [("error", empty)]
    assert finding(requiring(), cluster)[2] == "remove the term, or add a pool that fits"
    assert finding(pod(gpu_spec(nodeName="l4-9")), cluster)[2] == "add a pool that fits"


@pytest.mark.parametrize(
    ("spec", "target"),
    [
        (gpu_spec(requests={"cpu": 8, "memory": "32Gi"}), gpu_node()),
        (gpu_spec(), gpu_node(taints=[taint("node.kubernetes.io/unschedulable"), taint("x", "", "PreferNoSchedule")])),
        (gpu_spec(tolerations=[{"key": "team", "value": "a"}]), gpu_node(taints=[taint("team", "a")])),
        (gpu_spec(tolerations=[{"operator": "Exists"}]), gpu_node(taints=[taint("team", "a", "NoExecute")])),
        (gpu_spec(nodeName="l4-0"), gpu_node(taints=[taint("team")])),
        (pod_spec(None, {"nvidia.com/mig-1g.5gb": 1}), node("a", None, {"nvidia.com/mig-1g.5gb": 7}, [taint(GPU)])),
        (
            pod_spec({COMPUTE_CLASS: "fast"}, {GPU: 1}),
            gpu_node(labels={COMPUTE_CLASS: "fast"}, taints=[taint(COMPUTE_CLASS, "fast")]),
        ),
        (pod_spec(None, {GPU: 1}, affinity=affinity({NODE_POOL: ["gone"]}, {NODE_POOL: ["l4"]})), gpu_node()),
    ],
)
def test_pods_that_fit(spec, target):
    assert fit(pod(spec), [target]) == []


@pytest.mark.parametrize(
    "toleration",
    [
        {"key": "team", "value": "b"},
        {"key": "other", "operator": "Exists"},
        {"operator": "Exists", "effect": "NoSchedule"},
    ],
)
def test_tolerations_that_miss(toleration):
    cluster = [gpu_node(taints=[taint("team", "a", "NoExecute")])]
    assert severities(pod(gpu_spec(tolerations=[toleration])), cluster) == ["error"]


def test_a_gpu_that_is_unhealthy_today_still_counts():
    target = gpu_node()
    target["status"]["allocatable"][GPU] = "0"
    assert fit(pod(gpu_spec()), [target]) == []


def related(objects, cluster):
    (found,) = [each for each in check_objects(objects, cluster=cluster).findings if each.rule == RULE]
    return [(place.field, place.label) for place in found.related]


def test_further_differences_are_labelled():
    greedy = pod(gpu_spec(requests={"cpu": 9, "memory": "33Gi"}))
    assert related(greedy, [gpu_node()]) == [("spec.containers[0].resources.requests.memory", "this differs too")]


ON_G2 = {INSTANCE_TYPE: "g2-standard-24"}
TEAM = {"app": "a"}


@pytest.mark.parametrize(
    ("spec", "closer", "further"),
    [
        pytest.param(gpu_spec(gpus=2), {}, {"gpu": "nvidia-tesla-t4", "gpus": 2}, id="model before count"),
        pytest.param(
            pod_spec(ON_G2, {GPU: 2}),
            {"gpus": 2, "machine": "g2-standard-48"},
            {"machine": "g2-standard-24"},
            id="count before machine",
        ),
        pytest.param(
            pod_spec(ON_G2 | TEAM, {GPU: 1}), {"machine": "g2-standard-24"}, {"labels": TEAM}, id="machine before label"
        ),
        pytest.param(
            pod_spec({"zone": "a"}, {GPU: 1}),
            {"labels": {"zone": "a"}, "taints": [taint("a")]},
            {},
            id="label before taint",
        ),
    ],
)
def test_the_weightier_need_picks_the_closest_pool(spec, closer, further):
    cluster = [gpu_node("closer", **closer), gpu_node("further", **further)]
    for nodes in cluster, cluster[::-1]:
        assert finding(pod(spec), nodes)[1].startswith(f"{NO_POOL}pool closer,")


def test_too_few_cpus_weigh_less_than_a_taint():
    large = node("large", L4, {GPU: 1, "cpu": 64}, [taint("team")])
    assert finding(pod(gpu_spec(requests={"cpu": 9})), [large, gpu_node()])[1].startswith(f"{NO_POOL}pool l4,")


def test_the_affinity_term_that_differs_least_is_shown():
    terms = affinity({"a": ["1"], "b": ["1"]}, {"c": ["1"]})
    assert finding(pod(gpu_spec(affinity=terms)), [gpu_node()])[2] == "stop selecting c, or add a pool that fits"


def test_a_taint_is_named_beside_too_few_gpus():
    message = finding(pod(gpu_spec(gpus=2)), [gpu_node(taints=[taint("team", "")])])[1]
    assert message.endswith("; it has the taint team:NoSchedule, which the job does not tolerate")


@pytest.mark.parametrize("spec", [pod_spec(L4), pod_spec(None, {GPU: 1})])
def test_giving_up_the_accelerator_is_never_advised(spec):
    assert finding(pod(spec), [node("plain")])[2] == "add a pool that fits"


@pytest.mark.parametrize(
    ("offered", "shown"),
    [("1Gi", "1Gi"), ("1023Mi", "1023Mi"), ("1536Ki", "1.5Mi"), ("1Mi", "1Mi"), ("1023Ki", "1047552 bytes")],
)
def test_memory_is_shown_in_a_unit_that_suits_it(offered, shown):
    small = node("small", L4, {GPU: 1, "memory": offered})
    advice = finding(pod(gpu_spec(requests={"memory": "2Gi"})), [small])[2]
    assert advice == f"request at most {shown} of memory, or add a pool that fits"


def test_a_cluster_without_nodes():
    empty = ClusterFacts(nodes=Inventory.of([]), complete=True)
    message = "no pool can hold this job: the cluster has no nodes"
    assert finding(pod(gpu_spec()), empty) == ("error", message, "add a pool that fits", "")


def test_groups_of_gpu_pods_are_counted():
    groups, cluster = jobset(gpu_spec(), 2, 2), [gpu_node(gpus=3)]
    assert finding(groups, cluster)[:3] == (
        "warning",
        "2 groups of 2 pods are 4 pods, but the pools that fit, such as pool l4, have room for 3 pods",
        "ask for at most 1 group, or add pools",
    )
    assert related(groups, cluster) == [("spec.replicatedJobs[0].template.spec.parallelism", "pods in each group")]
    assert related(jobset(gpu_spec(), None, 4), cluster) == []


@pytest.mark.parametrize(
    "manifest",
    [
        jobset(gpu_spec(), 2, 0),
        jobset(gpu_spec(), "${PODS}", 2),
        job(gpu_spec(gpus=0, tolerations=[{"operator": "Exists"}]), 2),
        job(pod_spec(L4, tolerations=[{"operator": "Exists"}]), 2),
    ],
)
def test_pods_that_cannot_be_counted_or_hold_no_gpu_need_no_room(manifest):
    assert fit(manifest, [gpu_node()]) == []


def test_hosts_and_slices_are_counted():
    spec, offer = tpu_spec(topology="4x4"), "the pools that fit, such as pool v6e-a, have room for"
    assert finding(job(spec, 4), tpu_pool(hosts=3)) == (
        "error",
        f"one slice is 4 pods, but {offer} 3 pods",
        "add nodes for 1 more pod",
        "spec.parallelism",
    )
    assert finding(jobset(spec, 4, 2), tpu_pool()) == (
        "error",
        f"2 slices of 4 pods are 8 pods, but {offer} 4 pods",
        "ask for at most 1 slice, or add pools",
        "spec.replicatedJobs[0].replicas",
    )


def test_pods_that_can_take_turns_are_not_refused():
    cluster = [gpu_node(gpus=4)]
    assert fit(job(gpu_spec(gpus=2), 2), cluster) == []
    message = "the job is 3 pods, but the pools that fit, such as pool l4, have room for 2 pods"
    assert fit(job(gpu_spec(gpus=2), 3), cluster) == [("warning", message)]
    assert fit(job(gpu_spec(), parallelism=9), cluster) == []
    assert fit(deployment(gpu_spec(), 9), cluster) == []


def test_a_pathways_job_needs_its_slices():
    def pathways(slices):
        workers = [{"type": "ct6e-standard-4t", "topology": "4x4", "numSlices": slices}]
        return obj("pathways-job.pathways.domain/v1", "PathwaysJob", {"workers": workers})

    assert [severities(pathways(slices), tpu_pool()) for slices in (1, 2)] == [[], ["error"]]


@pytest.mark.parametrize(
    ("cluster", "stated", "expected"),
    [
        (tpu_pool(), {"complete": False}, ("warning", "(there may be other pools, or some scaled to zero)")),
        (tpu_pool(), {"autoprovisioning": True}, ("warning", "(auto-provisioning may create a pool)")),
        (tpu_pool("nap-ct6e"), {}, ("warning", "(auto-provisioning may create a pool)")),
        (tpu_pool("nap-ct6e"), {"complete": True}, ("error", f"1 {GPU}")),
        (tpu_pool("gk3-lab"), {}, ("unchecked", "no pool can hold it now, but Autopilot may provide one")),
        (ClusterFacts(unavailable="no answer"), {}, ("unchecked", "the cluster's pools are not known: no answer")),
    ],
)
def test_only_a_complete_list_of_pools_denies(cluster, stated, expected):
    ((severity, text),) = fit(pod(gpu_spec()), cluster, policy={"cluster": stated})
    assert (severity, text[-len(expected[1]) :]) == expected


def test_what_says_nothing():
    assert fit(pod(gpu_spec())) == []
    assert fit(deployment(gpu_spec(), kind="DaemonSet"), tpu_pool()) == []
    assert errors(check_objects(job(tpu_spec(topology="3x3")), cluster=tpu_pool())).isdisjoint({RULE})


def test_what_is_out_of_sight_is_unchecked_unless_the_rest_settles_it():
    depends = "whether pool l4 can hold it depends on {}, which is not known"
    assert fit(pod(gpu_spec("${GPU}")), [gpu_node()]) == [("unchecked", depends.format(GPU_ACCELERATOR))]
    assert fit(pod(gpu_spec(requests={"cpu": "${N}"})), [gpu_node()]) == [("unchecked", depends.format("cpu"))]
    hidden = pod(gpu_spec(tolerations="${ALL}"))
    assert fit(hidden, [gpu_node(taints=[taint("team")])]) == [("unchecked", depends.format("team"))]
    assert severities(pod(gpu_spec("${GPU}")), tpu_pool()) == ["error"]
    partial = "part of the pod is out of sight, so where it fits is not known"
    assert fit(pod(gpu_spec(image=None)), tpu_pool()) == [("unchecked", partial)]
    assert fit(pod(pod_spec({COMPUTE_CLASS: "fast"}, {GPU: 1}, image=None))) == []


def test_doubt_is_about_the_pool_and_the_term_that_may_fit():
    terms = affinity({"a": ["${A}"], NODE_POOL: ["gone"]}, {"b": ["${B}"]})
    cluster = [node("plain"), gpu_node(labels={"a": "1", "b": "1"})]
    reason = "whether pool l4 can hold it depends on b, which is not known"
    assert fit(pod(gpu_spec(affinity=terms)), cluster) == [("unchecked", reason)]


def test_another_scheduler_may_count_resources_itself():
    for target in gpu_node(), node("bare", L4):
        ((severity, message),) = fit(pod(gpu_spec(gpus=2, schedulerName="kai")), [target])
        assert (severity, message.rpartition(" (")[2]) == (
            "warning",
            "its scheduler may count resources in another way)",
        )
    assert severities(pod(gpu_spec("nvidia-tesla-t4", schedulerName="kai")), [gpu_node()]) == ["error"]


def test_a_queued_job_gets_its_flavors_labels_and_tolerations():
    def verdict(*objects, **spec):
        queue = [local_queue(), cluster_queue({"main": {GPU: 8}}, **spec)]
        return severities(queued(job(gpu_spec())), [gpu_node(taints=[taint("team")]), *queue, *objects])

    tolerations = [{"key": "team", "operator": "Exists"}]
    assert verdict(flavor(tolerations=tolerations)) == []
    assert verdict(flavor()) == ["error"]
    assert verdict(flavor(labels={"spot": "true"}, tolerations=tolerations)) == ["error"]
    assert verdict() == ["unchecked"]
    assert verdict(flavor(), admissionChecks=["dws"]) == ["unchecked"]


def test_slicing_changes_shapes():
    def sliced(selector, shape, pods):
        manifest = queued(job(pod_spec(selector, {TPU: 4}), pods))
        manifest["spec"]["template"]["metadata"] = {"annotations": {SLICE_SHAPE: shape}}
        return manifest

    cubes = [each for pool in "ab" for each in tpu_pool(pool, "4x4x4", 16, "tpu7x")]
    formed = {TPU_ACCELERATOR: "tpu7x", TPU_TOPOLOGY: "4x4x8", "cloud.google.com/gke-tpu-slice": "mine"}
    assert fit(sliced(formed, "4x4x8", 32), cubes) == []
    assert severities(sliced({TPU_ACCELERATOR: "tpu7x"}, "4x8x8", 64), cubes) == ["error"]
    for parent, expected in (("4x4", []), ("4x8", ["error"])):
        part = sliced({TPU_ACCELERATOR: "tpu-v6e-slice", TPU_TOPOLOGY: parent}, "2x4", 2)
        assert severities(part, tpu_pool()) == expected


def test_a_compute_class_is_judged_by_its_priorities():
    priorities = (
        {"machineType": "g2-standard-8", "gpu": {"type": "nvidia-l4", "count": 1}},
        {"machineType": "n2-standard-4"},
    )

    def user(**requests):
        return pod(pod_spec({COMPUTE_CLASS: "fast"}, {GPU: 1}, requests))

    assert fit([compute_class(*priorities), user(cpu=7)]) == []
    assert fit(user(cpu=7), [compute_class(*priorities), *tpu_pool()]) == []
    message = (
        "nothing that ComputeClass/fast offers can hold this job: "
        "the closest choice offers 7.94 cpu on a node, the job asks for 8 cpu"
    )
    assert fit([compute_class(*priorities), user(cpu=8)]) == [("error", message)]
    assert (
        finding([compute_class(*priorities), user(cpu=8)], None)[2]
        == "request at most 7.94 cpu, or add a choice that fits"
    )
    assert fit([compute_class(*priorities, whenUnsatisfiable="ScaleUpAnyway"), user(cpu=8)]) == [
        ("warning", f"{message} (it may fall back to other nodes)")
    ]
    assert fit([compute_class(*priorities, {"machineFamily": "g2"}), user(cpu=8)]) == []
    assert severities(user(), tpu_pool()) == ["unchecked"]
    assert severities(user(), [*tpu_pool(), compute_class(name="other")]) == ["error"]


SMALL_CLASS = compute_class({"machineType": "g2-standard-8", "gpu": {"type": "nvidia-l4", "count": 1}})


@pytest.mark.parametrize("name", ["Accelerator", "A3", "autopilot-spot", "gke-gpus", "${CLASS}"])
def test_a_class_that_gke_may_bring_is_not_missed(name):
    reason = "no pool can hold it now, but its ComputeClass may provide one"
    assert fit(pod(pod_spec({COMPUTE_CLASS: name}, {GPU: 1})), [*tpu_pool(), SMALL_CLASS]) == [("unchecked", reason)]


@pytest.mark.parametrize(
    ("selector", "terms", "expected"),
    [
        (None, [{COMPUTE_CLASS: ["fast"]}], ["error"]),
        (None, [{COMPUTE_CLASS: ["fast"]}, {NODE_POOL: ["large"]}], []),
        ({COMPUTE_CLASS: "fast"}, [{COMPUTE_CLASS: ["fast"]}, {NODE_POOL: ["large"]}], ["error"]),
    ],
)
def test_a_pod_is_bound_to_a_class_unless_a_term_leads_elsewhere(selector, terms, expected):
    assert (
        severities([SMALL_CLASS, pod(pod_spec(selector, {GPU: 1}, {"cpu": 9}, affinity=affinity(*terms)))]) == expected
    )


def test_a_class_in_another_folder_cannot_deny():
    user = queued(pod(pod_spec({COMPUTE_CLASS: "fast"}, {GPU: 1}, {"cpu": 9})))
    report = check_files({"jobs/pod.json": json.dumps(user), "classes/fast.json": json.dumps(SMALL_CLASS)})
    assert [severity for severity, _ in said(report, RULE)] == ["warning"]


def against(cluster, workload, name="cluster.yaml", job_name="job.yaml"):
    texts = [each if isinstance(each, str) else json.dumps(each) for each in (cluster, workload)]
    report = check_files(dict(zip((name, job_name), texts, strict=True)), [job_name], cluster=name)
    return [severity for severity, _ in said(report, RULE)]


@pytest.mark.parametrize(
    ("settings", "workload", "expected"),
    [
        (v6e_settings(num_slices=2), jobset(tpu_spec(topology="4x4"), 4, 2), []),
        (v6e_settings(num_slices=2), jobset(tpu_spec(topology="4x4"), 4, 3), ["error"]),
        (v6e_settings(), job(tpu_spec(topology="4x8"), 8), ["error"]),
        (v6e_settings(), pod(gpu_spec()), ["error"]),
        (v6e_settings(), pod(pod_spec({TPU_TOPOLOGY: "4x4"})), ["error"]),
        ({"machine_type": "g2-standard-8"}, pod(gpu_spec()), []),
        ({"machine_type": "g2-standard-8"}, pod(gpu_spec(gpus=2)), ["error"]),
        ({"machine_type": "g2-standard-8"}, pod(gpu_spec(requests={"memory": "33Gi"})), ["error"]),
        ({"machine_type": "g2-standard-8"}, pod(pod_spec({"team": "a"}, {GPU: 1})), ["error"]),
        (
            {"machine_type": "g2-standard-8", "kubernetes_labels": {"team": "a"}},
            pod(pod_spec({"team": "a"}, {GPU: 1})),
            [],
        ),
        (
            {"machine_type": "g2-standard-8"},
            pod(pod_spec({"cloud.google.com/gke-spot": "true"}, {GPU: 1})),
            ["unchecked"],
        ),
        ({"machine_type": "z9-future-8g"}, pod(gpu_spec()), ["unchecked"]),
    ],
)
def test_against_a_blueprint(settings, workload, expected):
    assert against(blueprint(settings), workload) == expected


def test_a_planned_pool_multiplies_its_gpus_by_partitions_and_clients():
    script = (
        "gcloud container node-pools create shared --cluster lab --machine-type a2-highgpu-1g --num-nodes 1 "
        "--node-locations us-central1-a --accelerator type=nvidia-tesla-a100,count=1,gpu-partition-size=3g.20gb,"
        "gpu-sharing-strategy=time-sharing,max-shared-clients-per-gpu=3\n"
    )
    partition = "cloud.google.com/gke-gpu-partition-size"
    assert against(script, job(pod_spec({partition: "3g.20gb"}, {GPU: 1}), 6), "make.sh") == []
    assert against(script, job(pod_spec({partition: "3g.20gb"}, {GPU: 1}), 7), "make.sh") == ["warning"]
    assert against(script, pod(pod_spec({partition: "1g.5gb"}, {GPU: 1})), "make.sh") == ["error"]


@pytest.mark.parametrize(
    ("pools", "workload", "expected"),
    [
        ("--tpu-type v6e-16 --num-slices 2", "--tpu-type v6e-16 --num-slices 2", []),
        ("--tpu-type v6e-16 --num-slices 2", "--tpu-type v6e-16 --num-slices 3", ["error"]),
        ("--tpu-type v6e-16", "--tpu-type v6e-32", ["error"]),
        ("--tpu-type v6e-16 --enable-autoprovisioning", "--tpu-type v6e-32", ["warning"]),
        ("--tpu-type v6e-32 --sub-slicing", "--tpu-type v6e-16", ["unchecked"]),
        ("--device-type h100-80gb-8 --num-nodes 2", "--device-type h100-80gb-8 --num-nodes 2", []),
        ("--device-type h100-80gb-8 --num-nodes 2", "--device-type h100-80gb-8 --num-nodes 3", ["error"]),
    ],
)
def test_an_xpk_workload_against_an_xpk_cluster(pools, workload, expected):
    create = f"xpk cluster create --cluster lab --spot {pools}\n"
    run = f"xpk workload create --cluster lab --workload a --command true {workload}\n"
    assert against(create, run, "make.sh", "run.sh") == expected


@pytest.mark.parametrize("named", [{}, {"fleets": ["lab"]}])
@pytest.mark.parametrize(("gpu", "refused"), [("L4:1", False), ("H100,L4:1", False), ("H100:1", True), ("L4:2", True)])
def test_a_dstack_run_against_a_fleet(gpu, refused, named):
    fleet = {"type": "fleet", "name": "lab", "backends": ["gcp"], "instance_types": ["g2-standard-8"]}
    task = {"type": "task", "commands": ["true"], "backends": ["gcp"], "resources": {"gpu": gpu}, **named}
    files = {"fleet.yml": json.dumps(fleet), "task.yml": json.dumps(task)}
    assert check_files(files, ["task.yml"], cluster="fleet.yml").ok is not refused
