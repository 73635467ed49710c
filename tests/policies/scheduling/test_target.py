"""What the pools in sight prove, and what something out of sight may lift."""

import json

import pytest
import yaml
from inline_snapshot import snapshot

import chipgate
from chipgate.catalog import Catalog
from chipgate.inputs.cluster import load_cluster
from chipgate.scheduling.facts import ClusterFacts
from tests.support.checking import check_files, check_objects, errors, fired
from tests.support.clusters import (
    COMPUTE_CLASS,
    blueprint,
    cluster_queue,
    compute_class,
    flavor,
    gpu_node,
    local_queue,
    node,
    queued,
    taint,
    tpu_pool,
    v6e_settings,
)
from tests.support.findings import outcomes, reported
from tests.support.manifests import (
    GPU,
    GPU_ACCELERATOR,
    INSTANCE_TYPE,
    TPU,
    affinity,
    gpu_spec,
    job,
    jobset,
    obj,
    pod,
    pod_spec,
    tpu_spec,
)
from tests.webhook.kube.objects import full_size_node

COMPLETE = {"cluster": {"complete": True}}
OLD = "1.33.5-gke.1080000"
TPU7X = tpu_spec("tpu7x", "2x2x1")
OLD_POOL = tpu_pool("old", "2x2x1", 1, "tpu7x", version=f"v{OLD}")
V6E_CLASS = compute_class({"tpu": {"type": "tpu-v6e-slice", "topology": "2x2", "count": 4}})
L4 = {GPU_ACCELERATOR: "nvidia-l4"}


def severities(report, rule):
    return outcomes(report, rule)


def fit(manifest, cluster):
    return severities(check_objects(manifest, cluster=cluster, policy=COMPLETE), "cluster-fit")


def namespace(label="cloud.google.com/default-compute-class", name="default"):
    return obj("v1", "Namespace", {}, name, labels={label: "fast"})


@pytest.mark.parametrize(
    ("spec", "rule", "expected"),
    [
        (
            TPU7X,
            "gke-min-version",
            snapshot("""\
warning[gke-min-version] tpu7x needs GKE 1.34.3-gke.1318000 or later, but the cluster runs 1.33.5-gke.1080000 (there may be other pools, or some scaled to zero; if not, set cluster.complete in the policy)
  at spec.template.spec.nodeSelector[cloud.google.com/gke-tpu-accelerator]
  help: upgrade the cluster to 1.34.3-gke.1318000 or later
"""),
        ),
        (
            gpu_spec(),
            "cluster-fit",
            snapshot("""\
warning[cluster-fit] no pool can hold this job: the closest, pool old, has no label cloud.google.com/gke-accelerator, the job asks for nvidia-l4; it has no nvidia.com/gpu but offers 4 google.com/tpu, the job asks for 1 nvidia.com/gpu (there may be other pools, or some scaled to zero; if not, set cluster.complete in the policy)
  at spec.template.spec.nodeSelector[cloud.google.com/gke-accelerator]
  see spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]: this differs too
  help: add a pool with GPU nvidia-l4 and 1 nvidia.com/gpu on a node
"""),
        ),
    ],
)
def test_what_follows_from_a_node_list_warns_and_says_why(spec, rule, expected):
    assert reported(check_objects(job(spec), cluster=OLD_POOL), unchecked=rule) == expected
    assert errors(check_objects(job(spec), cluster=OLD_POOL, policy=COMPLETE)) == {rule}


def test_what_holds_on_any_pool_stays_an_error():
    policy = {"cluster": {"gke_version": OLD}}
    assert errors(check_objects(job(TPU7X), cluster=OLD_POOL, policy=policy)) == {"gke-min-version"}
    assert errors(check_objects(job(tpu_spec(topology="4x4"), 3), cluster=tpu_pool())) == {"tpu-host-count"}


def test_nodes_beside_the_clusters_plan_are_complete():
    assert errors(check_objects(pod(gpu_spec()), cluster=[blueprint(v6e_settings()), node("a")])) == {"cluster-fit"}


@pytest.mark.parametrize("suffix", ["", "-non-daemonset"])
def test_a_namespaces_default_class_stands_in_for_selectors(suffix):
    platform = [namespace(f"cloud.google.com/default-compute-class{suffix}"), V6E_CLASS]
    bare = job(pod_spec(None, {TPU: 4}))
    assert fired(check_objects([bare, *platform])) == fired(check_objects(bare, cluster=platform)) == set()
    assert errors(check_objects([job(pod_spec(None, {TPU: 8})), *platform]))
    assert errors(check_objects([bare, namespace(name="other"), V6E_CLASS])) == {"tpu-selectors"}


def test_a_default_class_that_may_apply_denies_nothing():
    bare = job(pod_spec(None, {TPU: 8}))
    files = {"jobs/a.json": json.dumps(bare), "platform/a.yaml": yaml.safe_dump_all([namespace(), V6E_CLASS])}
    assert check_files(files).ok
    assert check_objects(bare, cluster=ClusterFacts(unread=frozenset({"Namespace"}))).ok


@pytest.mark.parametrize("labels", ["${LABELS}", {"${KEY}": "fast"}])
def test_a_placeholder_for_a_namespaces_labels_may_name_a_default_class(labels):
    assert check_objects([job(pod_spec(None, {TPU: 4})), obj("v1", "Namespace", {}, "default", labels=labels)]).ok


def test_a_default_class_brings_its_toleration():
    cluster = [gpu_node(labels={COMPUTE_CLASS: "fast"}, taints=[taint(COMPUTE_CLASS, "fast")])]
    assert [fit(job(gpu_spec()), cluster + more) for more in ([], [namespace()])] == [["error"], []]


def test_namespaces_that_could_not_be_read_may_have_a_default_class():
    cluster = ClusterFacts(unread=frozenset({"Namespace"})).over(load_cluster(node("plain"), Catalog()))
    assert fit(job(gpu_spec()), cluster) == ["warning"]


def test_a_plain_namespace_is_not_counted_as_checked():
    assert check_objects([namespace("team")]).subjects == 0


def test_a_multikueue_job_is_not_judged_by_its_manager():
    facts = {
        "cluster": [node("manager", version=f"v{OLD}")],
        "policy": {"cluster": {"gke_version": OLD, "complete": True}},
    }
    sent = job(TPU7X, managedBy="kueue.x-k8s.io/multikueue")
    assert errors(check_objects(job(TPU7X), **facts)) == {"gke-min-version", "cluster-fit"}
    assert fired(report := check_objects(sent, **facts)) == set()
    assert severities(report, "cluster-fit") == ["unchecked"]
    assert errors(check_objects(sent, gke_version=OLD)) == {"gke-min-version"}


def test_an_admission_check_may_be_multikueue():
    queue = cluster_queue({"main": {TPU: 8}}, admissionChecks=["dispatch"], namespaceSelector={})
    report = check_objects(queued(job(TPU7X)), cluster=[*OLD_POOL, local_queue(), queue, flavor()], policy=COMPLETE)
    assert fired(report) == {("gke-min-version", "warning")}


@pytest.mark.parametrize("listed", [{}, {GPU: "0"}])
def test_gpus_served_through_dra(listed):
    served = obj("resource.k8s.io/v1", "DeviceClass", {"extendedResourceName": GPU}, "gpu.nvidia.com")
    manifest, cluster = job(gpu_spec(), 2), [node("a", L4, listed)]
    assert [fit(manifest, cluster + more) for more in ([], [served])] == [["error"], ["unchecked"]]
    assert fit(job(gpu_spec("nvidia-tesla-t4")), [*cluster, served]) == ["error"]


def test_jobset_tolerates_its_own_taint_when_it_selects_nodes():
    exclusive = {"alpha.jobset.sigs.k8s.io/exclusive-topology": "cloud.google.com/gke-nodepool"}
    selecting = {"alpha.jobset.sigs.k8s.io/node-selector": "true"}
    cluster = tpu_pool(topology="2x2", hosts=1, taints=[taint("alpha.jobset.sigs.k8s.io/no-schedule", "true")])
    manifests = [
        jobset(tpu_spec(), metadata={"annotations": each}) for each in (exclusive | selecting, exclusive, selecting)
    ]
    assert [fit(manifest, cluster) for manifest in manifests] == [[], ["error"], ["error"]]


def test_the_default_queues_flavor_brings_its_toleration():
    queue = [
        cluster_queue({"main": {GPU: 8}}, namespaceSelector={}),
        flavor(tolerations=[{"key": "team", "operator": "Exists"}]),
    ]
    cluster = [gpu_node(taints=[taint("team")]), *queue]
    assert [fit(job(gpu_spec()), [*cluster, local_queue(name)]) for name in ("default", "other")] == [[], ["error"]]


def test_alternatives_past_the_bound_are_unchecked_and_cannot_deny():
    wrong = [
        {GPU_ACCELERATOR: [f"nvidia-l4x{term}-{each}" for each in range(8)], INSTANCE_TYPE: ["g4-standard-48"]}
        for term in range(60)
    ]
    manifest = job(pod_spec(None, {GPU: 1}, affinity=affinity(*wrong, {GPU_ACCELERATOR: ["nvidia-l4"]})))
    report = check_objects(manifest, cluster=[gpu_node()], policy=COMPLETE)
    assert (report.ok, severities(report, "input-limit")) == (True, ["unchecked"])
    assert len(report.findings) <= 256


def test_priorities_past_the_bound_are_unchecked_and_cannot_deny():
    small, large = ({"gpu": {"type": "nvidia-l4", "count": count}} for count in (1, 8))
    user = pod(pod_spec({COMPUTE_CLASS: "fast"}, {GPU: 8}))
    assert not check_objects([user, compute_class(*[small] * 30)]).ok
    report = check_objects([user, compute_class(*[small] * 300, large)])
    assert (report.ok, severities(report, "input-limit")) == (True, ["unchecked"])


def test_terms_past_the_bound_leave_the_fit_unchecked():
    terms = affinity(*({"rack": [str(number)]} for number in range(300)))
    assert fit(pod(gpu_spec(affinity=terms)), [gpu_node(labels={"rack": "299"})]) == ["unchecked"]
    assert fit(pod(gpu_spec(affinity=terms)), [node("plain")]) == ["error"]


def as_list(items):
    return {"apiVersion": "v1", "items": items, "kind": "List"}


@pytest.mark.parametrize(
    "dump",
    [
        lambda items: json.dumps(as_list(items)),
        lambda items: "\n".join(map(json.dumps, items)),
        lambda items: yaml.dump(as_list(items), sort_keys=False),
        lambda items: yaml.dump_all(items, sort_keys=False),
    ],
)
def test_a_large_list_gives_the_facts_of_a_small_one(tmp_path, monkeypatch, dump):
    items = [*(full_size_node(f"host-{number}", "a", "4x4") for number in range(3)), V6E_CLASS, local_queue()]
    path = tmp_path / "cluster.yaml"
    path.write_text(text := dump(items))
    monkeypatch.setattr("chipgate.inputs.node_list._LARGE", 1000)
    monkeypatch.setattr("chipgate.documents.limits.MAX_VALUES", 500)
    facts, expected = load_cluster(path, Catalog()), load_cluster(items, Catalog())
    assert (facts.nodes.everyone, facts.nodes.first(4)) == (0b111, expected.nodes.first(4))
    assert facts.objects.keys() == expected.objects.keys()
    path.write_text(text + '\n"cut')
    with pytest.raises(chipgate.ChipgateError, match=r"cluster\.yaml:\d+: "):
        load_cluster(path, Catalog())


@pytest.mark.parametrize(("more", "expected"), [("", {("cluster-fit", "warning")}), ('"$@"', set())])
def test_a_pool_that_may_autoscale_has_no_known_size(tmp_path, more, expected):
    create = "gcloud container node-pools create l4 --cluster c --zone us-central1-a --node-locations us-central1-a"
    (script := tmp_path / "pools.sh").write_text(f"{create} --machine-type g2-standard-8 --num-nodes 1 {more}\n")
    assert fired(check_objects(job(gpu_spec(), 3), cluster=script)) == expected
