import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chipgate import Policy
from chipgate.engine.checker import Checker
from chipgate.fixes import fixed
from tests.support.checking import check_files, check_objects
from tests.support.launchers import said, undecided
from tests.support.manifests import GPU, GPU_ACCELERATOR, container, deployment, job, jobset, obj, pod

RULE = "nvlink-domain"
CLIQUE = "nvidia.com/gpu.clique"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
POD = "spec.template.spec"


def domain(nodes=0, template="fabric", namespace=None, **channel):
    spec = {"numNodes": nodes, "channel": {"resourceClaimTemplate": {"name": template}, **channel}}
    return obj("resource.nvidia.com/v1beta1", "ComputeDomain", spec, "rack", namespace=namespace)


def spec(gpus=4, template="fabric", uses="imex", model="nvidia-gb200", together=None, env=None, **fields):
    main = container({GPU: gpus} if gpus else None, env=[{"name": k, "value": v} for k, v in (env or {}).items()])
    if template:
        fields["resourceClaims"] = [{"name": "imex", "resourceClaimTemplateName": template}]
    if uses:
        main.setdefault("resources", {})["claims"] = [{"name": uses}]
    if together:
        fields["affinity"] = {"podAffinity": {REQUIRED: [{"topologyKey": together}]}}
    return {"nodeSelector": {GPU_ACCELERATOR: model} if model else {}, "containers": [main], **fields}


def plain(**fields):
    return spec(template=None, uses=None, **fields)


def findings(*objects, **facts):
    return said(check_objects(list(objects), **facts), RULE)


def severities(*objects, **facts):
    return [finding[0] for finding in findings(*objects, **facts)]


@pytest.mark.proves("nvlink-domain")
@given(pods=st.integers(1, 18), slices=st.integers(1, 3), gpus=st.integers(1, 4), counted=st.booleans())
def test_wired_jobs_pass_and_each_break_fires(pods, slices, gpus, counted):
    nodes = pods * slices if counted else 0
    wired = spec(gpus, together=CLIQUE)
    assert findings(domain(nodes), jobset(wired, pods, slices)) == []
    assert severities(domain(nodes), jobset(spec(gpus, uses="other"), pods, slices)) == ["error"]
    assert severities(domain(), jobset(spec(4, together=CLIQUE), pods + 18, slices)) == ["error"]
    [(severity, _, _, advice, _)] = findings(domain(pods * slices + 1), jobset(wired, pods, slices))
    assert severity == "warning"
    assert findings(domain(int(advice.split()[3].rstrip(","))), jobset(wired, pods, slices)) == []


NO_TEMPLATE = (
    "spec.channel.resourceClaimTemplate.name",
    "this ComputeDomain names no claim template, so no pod can claim its channel",
    "set spec.channel.resourceClaimTemplate.name; the driver creates the template",
)


@pytest.mark.parametrize(
    ("faulty", "expected"),
    [
        (domain(2, template=None), NO_TEMPLATE),
        (domain(template=""), NO_TEMPLATE),
        (domain(-1), ("spec.numNodes", "numNodes is -1, but cannot be negative", "set numNodes to 0")),
        (
            domain(allocationMode="ALL"),
            (
                "spec.channel.allocationMode",
                "allocationMode is 'ALL', which the driver does not know",
                "use Single or All",
            ),
        ),
    ],
)
def test_malformed_domains(faulty, expected):
    assert findings(faulty) == [("error", *expected)]


@pytest.mark.parametrize("fine", [domain(None), domain(36), domain(allocationMode="All"), domain("${N}", "${NAME}")])
def test_sound_domains(fine):
    assert findings(fine) == []


@pytest.mark.parametrize(
    ("nodes", "pods", "words"),
    [
        (2, 1, "1 pod, one to a node: the domain never turns Ready, and older drivers start no pod"),
        (1, 2, "2 pods, one to a node: older drivers may start pods before their peers have joined"),
    ],
)
def test_num_nodes_differs_from_the_claiming_pods(nodes, pods, words):
    report = check_objects([domain(nodes), job(spec(), pods)])
    assert said(report, RULE) == [
        (
            "warning",
            "spec.numNodes",
            f"numNodes is {nodes}, but the channel is claimed by {words}",
            f"set numNodes to {pods}, or to 0 if the DRA driver is v25.8.0 or later",
            ("spec.parallelism", "Job/train claims the channel"),
        )
    ]
    [fix] = [finding.fix for finding in report.findings if finding.rule == RULE]
    assert (fix.title, fix.safe, fixed(domain(nodes), fix)) == (f"Set numNodes to {pods}", False, domain(pods))


def test_objects_may_share_a_domain_together_or_in_turn():
    objects = job(spec(), 2), pod(spec(), "probe"), pod(plain(gpus=None), "launcher")
    assert [severities(domain(nodes), *objects) for nodes in (1, 2, 3, 4)] == [[], [], [], ["warning"]]
    assert findings(domain(2), deployment(spec(), 0)) == []


@pytest.mark.parametrize(
    "others", [[], [job(spec(), "${PODS}")], [deployment(spec(), kind="DaemonSet")], [pod(spec(), namespace="other")]]
)
def test_pods_that_cannot_be_counted(others):
    report = check_objects([domain(2), *others])
    assert said(report, RULE) == []
    assert ("spec.numNodes", "the number of pods that claim this domain's channel is not known") in undecided(
        report, RULE
    )


def test_pods_in_another_folder_are_not_counted():
    report = check_files({"a/1.json": json.dumps(domain(2)), "b/2.json": json.dumps(pod(spec(uses=None)))})
    assert said(report, RULE) == []


def test_at_admission_a_domain_comes_without_its_pods():
    report = Checker(Policy(), admission=True).check_object(domain(2))
    assert report.findings == report.unchecked == []


@pytest.mark.parametrize(
    ("template", "advice"),
    [("fabric", "use imex, or declare it in resourceClaims"), (None, "declare it in the pod's resourceClaims")],
)
def test_a_claim_that_the_pod_does_not_declare(template, advice):
    message = "container main uses the claim 'fabric', which its pod does not declare"
    found = findings(domain(), job(spec(template=template, uses="fabric"), 2))
    assert found == [("error", f"{POD}.containers[0].resources.claims[0].name", message, advice)]
    assert severities(pod(spec(None, template, "fabric", model=None))) == ["error"]


@pytest.mark.parametrize("claims", ["${CLAIMS}", [{"name": "${NAME}", "resourceClaimTemplateName": "fabric"}]])
def test_masked_claims_may_declare_anything(claims):
    assert findings(domain(), job(spec(template=None, resourceClaims=claims), 2)) == []


def test_a_channel_that_no_container_lists():
    assert findings(domain(), pod(spec(uses=None))) == [
        (
            "warning",
            "spec.resourceClaims[0].name",
            "the pod declares the channel of ComputeDomain/rack, but no container lists it, so none gets it",
            "add `- name: imex` to resources.claims of the container that uses NVLink",
        )
    ]
    assert findings(domain(), pod(spec(uses="${CLAIM}"))) == []


def test_more_nodes_than_a_clique_has():
    assert findings(domain(), job(spec(together=CLIQUE), 19)) == [
        (
            "error",
            "spec.parallelism",
            "19 pods need 19 nodes in one NVLink clique, but a clique has at most 18",
            "run at most 18 pods to a clique, or let the job span cliques",
            (f"{POD}.affinity.podAffinity.{REQUIRED}[0].topologyKey", "one clique is required here"),
        )
    ]
    assert findings(domain(), job(spec(together=CLIQUE), 19), policy={"rules": {RULE: {"nodes_per_clique": 19}}}) == []


def test_small_pods_without_a_channel_share_nodes():
    fields = {"gpus": 2, "together": CLIQUE, "env": {"NCCL_MNNVL_ENABLE": "0"}}
    assert findings(job(plain(**fields), 36)) == []
    assert findings(job(plain(**fields), 37))[0][2:4] == (
        "37 pods need 19 nodes in one NVLink clique, but a clique has at most 18",
        "run at most 36 pods to a clique, or let the job span cliques",
    )


def annotated(key):
    whole = job(spec(), 19)
    whole["spec"]["template"]["metadata"] = {"annotations": {"kueue.x-k8s.io/podset-required-topology": key}}
    return whole


@pytest.mark.parametrize(
    ("workload", "expected"),
    [
        (job(spec(), 40), []),
        (job(spec(together="topology.kubernetes.io/zone"), 40), []),
        (job(spec(together=CLIQUE, model=None), 19), ["error"]),
        (job(spec(together=CLIQUE, model="nvidia-next"), 19), ["warning"]),
        (job(spec(2, together=CLIQUE), 36), ["warning"]),
        (job(spec(None, together=CLIQUE), 19), ["warning"]),
        (job(spec(8, together=CLIQUE, model=None), 19), ["error"]),
        (deployment(spec(together=CLIQUE), 19), ["warning"]),
        (job(spec(nodeSelector={CLIQUE: "a.1"}), 19), ["error"]),
        (
            jobset(spec(), 19, metadata={"annotations": {"alpha.jobset.sigs.k8s.io/exclusive-topology": CLIQUE}}),
            ["error"],
        ),
        (annotated("cloud.google.com/gce-topology-subblock"), ["error"]),
        (annotated("cloud.google.com/gce-topology-block"), []),
        (job(spec(together="cloud.google.com/gce-topology-subblock", model="nvidia-b200"), 19), []),
    ],
)
def test_what_requires_one_clique(workload, expected):
    assert severities(domain(), workload) == expected


def test_an_unknown_number_of_pods_in_one_clique():
    report = check_objects([domain(), job(spec(together=CLIQUE), "${PODS}")])
    reason = "the number of pods that must share one NVLink clique is not known"
    assert undecided(report, RULE) == [("spec.parallelism", reason)]


def test_independent_small_pods_waste_nodes():
    assert findings(domain(), deployment(spec(2), 2)) == [
        (
            "warning",
            f"{POD}.resourceClaims[0]",
            "each of these 2 pods takes 2 GPUs and its node's only IMEX channel, so they need 2 nodes of 4 GPUs",
            "drop the claim unless the pods share GPU memory across nodes",
            (f"{POD}.containers[0].resources.limits[nvidia.com/gpu]", "part of a node"),
        )
    ]


def test_small_pods_that_waste_nothing_or_do_so_on_purpose():
    apart = {"podAntiAffinity": {REQUIRED: [{"topologyKey": "kubernetes.io/hostname"}]}}
    for workload in deployment(spec(3), 8), deployment(spec(1), 1), deployment(spec(1, affinity=apart), 8):
        assert findings(domain(), workload) == []
    assert findings(domain(8), deployment(spec(1), 8)) == []


def test_a_multi_node_job_without_a_domain():
    assert findings(job(plain(), 2)) == [
        (
            "warning",
            f"{POD}.containers[0].resources.limits[nvidia.com/gpu]",
            "this job spans 2 pods on GB200 and claims no ComputeDomain, so its nodes cannot use NVLink together",
            "add a ComputeDomain and claim its channel, or set NCCL_MNNVL_ENABLE=0 to use the network on purpose",
            ("spec.parallelism", "2 pods start together"),
        )
    ]
    assert severities(job(plain(gpus=1, env={"NCCL_MNNVL_ENABLE": "1"}), 5)) == ["warning"]


def test_a_claim_that_is_known_to_be_no_channel():
    nics = obj("resource.k8s.io/v1", "ResourceClaimTemplate", {}, "rdma")
    assert severities(nics, job(spec(template="rdma"), 2)) == ["warning"]


@pytest.mark.parametrize(
    "workload",
    [
        job(plain(), 1),
        job(plain(gpus=2), 2),
        job(plain(gpus=8, model="nvidia-b200"), 4),
        job(plain(env={"NCCL_MNNVL_ENABLE": "0"}), 2),
        job(plain(env={"NCCL_MNNVL_ENABLE": "${MNNVL}"}), 2),
        deployment(plain(), 4),
    ],
)
def test_jobs_that_need_no_domain(workload):
    assert findings(workload) == []


@pytest.mark.parametrize(
    ("template", "model", "reasons"),
    [
        ("train-channel", None, ["the ComputeDomain that makes the template train-channel is not among the inputs"]),
        ("fabric", "nvidia-gb300", ["no ComputeDomain among the inputs shows whether a claim is its channel"]),
        ("one-gpu", "nvidia-l4", []),
    ],
)
def test_a_claim_with_no_domain_in_sight(template, model, reasons):
    report = check_objects([job(spec(template=template, model=model), 2)])
    assert said(report, RULE) == []
    assert undecided(report, RULE) == [(f"{POD}.resourceClaims[0]", reason) for reason in reasons]


def test_at_most_four_declared_claims_are_offered():
    [finding] = findings(pod(spec(template=None, resourceClaims=[{"name": name} for name in "abcde"])))
    assert finding[3] == "use a or b or c or d, or declare it in resourceClaims"


def test_the_roles_of_one_object_run_together():
    whole = jobset(spec(), 2)
    [workers] = whole["spec"]["replicatedJobs"]
    whole["spec"]["replicatedJobs"].append(json.loads(json.dumps(workers | {"name": "more"})))
    assert [severities(domain(nodes), whole) for nodes in (2, 4)] == [["warning"], []]
