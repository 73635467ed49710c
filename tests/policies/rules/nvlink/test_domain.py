import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from inline_snapshot import snapshot

from chipgate import Policy
from chipgate.engine.checker import Checker
from chipgate.fields.fixes import fixed
from tests.support.checking import check_files, check_objects
from tests.support.findings import numbers, of_rule, reported
from tests.support.launchers import undecided
from tests.support.manifests import GPU, GPU_ACCELERATOR, INSTANCE_TYPE, container, deployment, job, jobset, obj, pod

RULE = "nvlink-domain"
CLIQUE = "nvidia.com/gpu.clique"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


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


def checked(*objects, **facts):
    return check_objects(list(objects), **facts)


def severities(*objects, **facts):
    return [finding.severity for finding in of_rule(checked(*objects, **facts), RULE)]


@pytest.mark.proves("nvlink-domain")
@given(pods=st.integers(1, 18), slices=st.integers(1, 3), gpus=st.integers(1, 4), counted=st.booleans())
def test_wired_jobs_pass_and_each_break_fires(pods, slices, gpus, counted):
    nodes = pods * slices if counted else 0
    wired = spec(gpus, together=CLIQUE)
    assert of_rule(checked(domain(nodes), jobset(wired, pods, slices)), RULE) == []
    assert severities(domain(nodes), jobset(spec(gpus, uses="other"), pods, slices)) == ["error"]
    assert severities(domain(), jobset(spec(4, together=CLIQUE), pods + 18, slices)) == ["error"]
    [finding] = of_rule(checked(domain(pods * slices + 1), jobset(wired, pods, slices)), RULE)
    assert (finding.severity, len(finding.related)) == ("warning", 1)
    assert of_rule(checked(domain(numbers(finding.help)[0]), jobset(wired, pods, slices)), RULE) == []


@pytest.mark.parametrize(
    ("faulty", "expected"),
    [
        (
            domain(2, template=None),
            snapshot("""\
error[nvlink-domain] this ComputeDomain names no claim template, so no pod can claim its channel
  at spec.channel.resourceClaimTemplate.name
  help: set spec.channel.resourceClaimTemplate.name; the driver creates the template
"""),
        ),
        (
            domain(template=""),
            snapshot("""\
error[nvlink-domain] this ComputeDomain names no claim template, so no pod can claim its channel
  at spec.channel.resourceClaimTemplate.name
  help: set spec.channel.resourceClaimTemplate.name; the driver creates the template
"""),
        ),
        (
            domain(-1),
            snapshot("""\
error[nvlink-domain] numNodes is -1, but cannot be negative
  at spec.numNodes
  help: set numNodes to 0
"""),
        ),
        (
            domain(allocationMode="ALL"),
            snapshot("""\
error[nvlink-domain] allocationMode is 'ALL', which the driver does not know
  at spec.channel.allocationMode
  help: use Single or All
"""),
        ),
    ],
)
def test_malformed_domains(faulty, expected):
    assert reported(checked(faulty)) == expected


@pytest.mark.parametrize("fine", [domain(None), domain(36), domain(allocationMode="All"), domain("${N}", "${NAME}")])
def test_sound_domains(fine):
    assert of_rule(checked(fine), RULE) == []


@pytest.mark.parametrize(
    ("nodes", "pods", "expected", "also_expected"),
    [
        (
            2,
            1,
            snapshot("""\
warning[nvlink-domain] numNodes is 2, but the channel is claimed by 1 pod, one to a node: the domain never turns Ready, and older drivers start no pod
  at spec.numNodes
  see spec.parallelism: Job/train claims the channel
  help: set numNodes to 1, or to 0 if the DRA driver is v25.8.0 or later
  unsafe fix: set numNodes to 1
    spec.numNodes = 1
warning[gpu-shared-memory] this container works on 4 GPUs with the default 64 MB of /dev/shm
  at spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
            snapshot(
                (
                    "set numNodes to 1",
                    False,
                    {
                        "apiVersion": "resource.nvidia.com/v1beta1",
                        "kind": "ComputeDomain",
                        "metadata": {"name": "rack", "namespace": None},
                        "spec": {"numNodes": 1, "channel": {"resourceClaimTemplate": {"name": "fabric"}}},
                    },
                )
            ),
        ),
        (
            1,
            2,
            snapshot("""\
warning[nvlink-domain] numNodes is 1, but the channel is claimed by 2 pods, one to a node: older drivers may start pods before their peers have joined
  at spec.numNodes
  see spec.parallelism: Job/train claims the channel
  help: set numNodes to 2, or to 0 if the DRA driver is v25.8.0 or later
  unsafe fix: set numNodes to 2
    spec.numNodes = 2
warning[gpu-shared-memory] this container works on 4 GPUs with the default 64 MB of /dev/shm
  at spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
            snapshot(
                (
                    "set numNodes to 2",
                    False,
                    {
                        "apiVersion": "resource.nvidia.com/v1beta1",
                        "kind": "ComputeDomain",
                        "metadata": {"name": "rack", "namespace": None},
                        "spec": {"numNodes": 2, "channel": {"resourceClaimTemplate": {"name": "fabric"}}},
                    },
                )
            ),
        ),
    ],
)
def test_num_nodes_differs_from_the_claiming_pods(nodes, pods, expected, also_expected):
    report = check_objects([domain(nodes), job(spec(), pods)])
    assert reported(report) == expected
    [fix] = [finding.fix for finding in report.findings if finding.rule == RULE]
    assert (fix.title, fix.safe, fixed(domain(nodes), fix)) == also_expected


def test_objects_may_share_a_domain_together_or_in_turn():
    objects = job(spec(), 2), pod(spec(), "probe"), pod(plain(gpus=None), "launcher")
    assert [severities(domain(nodes), *objects) for nodes in (1, 2, 3, 4)] == [[], [], [], ["warning"]]
    assert of_rule(checked(domain(2), deployment(spec(), 0)), RULE) == []


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ([], snapshot([("spec.numNodes", "the number of pods that claim this domain's channel is not known")])),
        (
            [job(spec(), "${PODS}")],
            snapshot([("spec.numNodes", "the number of pods that claim this domain's channel is not known")]),
        ),
        (
            [deployment(spec(), kind="DaemonSet")],
            snapshot([("spec.numNodes", "the number of pods that claim this domain's channel is not known")]),
        ),
        (
            [pod(spec(), namespace="other")],
            snapshot(
                [
                    ("spec.numNodes", "the number of pods that claim this domain's channel is not known"),
                    (
                        "spec.resourceClaims[0]",
                        "no ComputeDomain among the inputs shows whether a claim is its channel",
                    ),
                ]
            ),
        ),
    ],
)
def test_pods_that_cannot_be_counted(others, expected):
    report = check_objects([domain(2), *others])
    assert of_rule(report, RULE) == []
    assert undecided(report, RULE) == expected


def test_pods_in_another_folder_are_not_counted():
    report = check_files({"a/1.json": json.dumps(domain(2)), "b/2.json": json.dumps(pod(spec(uses=None)))})
    assert of_rule(report, RULE) == []


def test_at_admission_a_domain_comes_without_its_pods():
    report = Checker(Policy(), admission=True).check_object(domain(2))
    assert report.findings == report.unchecked == []


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (
            "fabric",
            snapshot("""\
error[nvlink-domain] container main uses the claim 'fabric', which its pod does not declare
  at spec.template.spec.containers[0].resources.claims[0].name
  help: use imex, or declare it in resourceClaims
warning[gpu-shared-memory] this container works on 4 GPUs with the default 64 MB of /dev/shm
  at spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
        (
            None,
            snapshot("""\
error[nvlink-domain] container main uses the claim 'fabric', which its pod does not declare
  at spec.template.spec.containers[0].resources.claims[0].name
  help: declare it in the pod's resourceClaims
warning[gpu-shared-memory] this container works on 4 GPUs with the default 64 MB of /dev/shm
  at spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
"""),
        ),
    ],
)
def test_a_claim_that_the_pod_does_not_declare(template, expected):
    assert reported(checked(domain(), job(spec(template=template, uses="fabric"), 2))) == expected
    assert severities(pod(spec(None, template, "fabric", model=None))) == ["error"]


@pytest.mark.parametrize("claims", ["${CLAIMS}", [{"name": "${NAME}", "resourceClaimTemplateName": "fabric"}]])
def test_masked_claims_may_declare_anything(claims):
    assert of_rule(checked(domain(), job(spec(template=None, resourceClaims=claims), 2)), RULE) == []


def test_a_channel_that_no_container_lists():
    assert reported(checked(domain(), pod(spec(uses=None)))) == snapshot("""\
warning[nvlink-domain] the pod declares the channel of ComputeDomain/rack, but no container lists it, so none gets it
  at spec.resourceClaims[0].name
  help: add `- name: imex` to resources.claims of the container that uses NVLink
warning[gpu-shared-memory] this container works on 4 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
""")
    assert of_rule(checked(domain(), pod(spec(uses="${CLAIM}"))), RULE) == []


def test_more_nodes_than_a_clique_has():
    assert reported(checked(domain(), job(spec(together=CLIQUE), 19))) == snapshot("""\
error[nvlink-domain] 19 pods need 19 nodes in one NVLink clique, but a clique has at most 18
  at spec.parallelism
  see spec.template.spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey: one clique is required here
  help: run at most 18 pods to a clique, or let the job span cliques
warning[gpu-shared-memory] this container works on 4 GPUs with the default 64 MB of /dev/shm
  at spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
""")
    assert (
        of_rule(
            checked(domain(), job(spec(together=CLIQUE), 19), policy={"rules": {RULE: {"nodes_per_clique": 19}}}), RULE
        )
        == []
    )


def test_small_pods_without_a_channel_share_nodes():
    fields = {"gpus": 2, "together": CLIQUE, "env": {"NCCL_MNNVL_ENABLE": "0"}}
    assert of_rule(checked(job(plain(**fields), 36)), RULE) == []
    assert reported(checked(job(plain(**fields), 37))) == snapshot("""\
error[nvlink-domain] 37 pods need 19 nodes in one NVLink clique, but a clique has at most 18
  at spec.parallelism
  see spec.template.spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey: one clique is required here
  help: run at most 36 pods to a clique, or let the job span cliques
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
""")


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
        (job(spec(together=CLIQUE, nodeSelector={INSTANCE_TYPE: "a4x-highgpu-4g"}), 19), ["error"]),
        (job(spec(together=CLIQUE, nodeSelector={INSTANCE_TYPE: "a9x-highgpu-4g"}), 19), ["warning"]),
        (job(spec(together=CLIQUE, nodeSelector={INSTANCE_TYPE: "${MACHINE}"}), 19), ["warning"]),
        (job(spec(together=CLIQUE, nodeSelector={"karpenter.k8s.aws/instance-family": "p9e"}), 19), ["warning"]),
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
    assert undecided(report, RULE) == snapshot(
        [("spec.parallelism", "the number of pods that must share one NVLink clique is not known")]
    )


def test_independent_small_pods_waste_nodes():
    assert reported(checked(domain(), deployment(spec(2), 2))) == snapshot("""\
warning[nvlink-domain] each of these 2 pods takes 2 GPUs and its node's only IMEX channel, so they need 2 nodes of 4 GPUs
  at spec.template.spec.resourceClaims[0]
  see spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]: part of a node
  help: drop the claim unless the pods share GPU memory across nodes
warning[gpu-shared-memory] this container works on 2 GPUs with the default 64 MB of /dev/shm
  at spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
""")


def test_small_pods_that_waste_nothing_or_do_so_on_purpose():
    apart = {"podAntiAffinity": {REQUIRED: [{"topologyKey": "kubernetes.io/hostname"}]}}
    for workload in deployment(spec(3), 8), deployment(spec(1), 1), deployment(spec(1, affinity=apart), 8):
        assert of_rule(checked(domain(), workload), RULE) == []
    assert of_rule(checked(domain(8), deployment(spec(1), 8)), RULE) == []


def test_a_multi_node_job_without_a_domain():
    assert reported(checked(job(plain(), 2))) == snapshot("""\
warning[nvlink-domain] this job spans 2 pods on GB200 and claims no ComputeDomain, so its nodes cannot use NVLink together
  at spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]
  see spec.parallelism: 2 pods start together
  help: add a ComputeDomain and claim its channel, or set NCCL_MNNVL_ENABLE=0 to use the network on purpose
warning[gpu-shared-memory] this container works on 4 GPUs with the default 64 MB of /dev/shm
  at spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
""")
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
    assert of_rule(checked(workload), RULE) == []


@pytest.mark.parametrize(
    ("template", "model", "expected"),
    [
        (
            "train-channel",
            None,
            snapshot(
                [
                    (
                        "spec.template.spec.resourceClaims[0]",
                        "the ComputeDomain that makes the template train-channel is not among the inputs",
                    )
                ]
            ),
        ),
        (
            "fabric",
            "nvidia-gb300",
            snapshot(
                [
                    (
                        "spec.template.spec.resourceClaims[0]",
                        "no ComputeDomain among the inputs shows whether a claim is its channel",
                    )
                ]
            ),
        ),
        ("one-gpu", "nvidia-l4", snapshot([])),
    ],
)
def test_a_claim_with_no_domain_in_sight(template, model, expected):
    report = check_objects([job(spec(template=template, model=model), 2)])
    assert of_rule(report, RULE) == []
    assert undecided(report, RULE) == expected


def test_at_most_four_declared_claims_are_offered():
    claims = [{"name": name, "resourceClaimName": name} for name in "abcde"]
    assert reported(checked(pod(spec(template=None, resourceClaims=claims)))) == snapshot("""\
error[nvlink-domain] container main uses the claim 'imex', which its pod does not declare
  at spec.containers[0].resources.claims[0].name
  help: use a or b or c or d, or declare it in resourceClaims
warning[gpu-shared-memory] this container works on 4 GPUs with the default 64 MB of /dev/shm
  at spec.containers[0].resources.limits[nvidia.com/gpu]: their processes talk through shared memory
  help: mount an emptyDir volume with medium: Memory at /dev/shm
""")


def test_the_roles_of_one_object_run_together():
    whole = jobset(spec(), 2)
    [workers] = whole["spec"]["replicatedJobs"]
    whole["spec"]["replicatedJobs"].append(json.loads(json.dumps(workers | {"name": "more"})))
    assert [severities(domain(nodes), whole) for nodes in (2, 4)] == [["warning"], []]
