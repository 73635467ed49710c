import pytest
from hypothesis import given
from hypothesis import strategies as st

from chipgate.fixes import fixed
from chipgate.rules.gpu.fractional_g4 import fractional_g4
from tests.support import gpu_oracle as oracle
from tests.support.checking import check_files, fired
from tests.support.gpu_checks import (
    Said,
    dstack_task,
    gpu_pod,
    on_nodes,
    planned_pool,
    report_on,
    said,
    severities,
    undecided,
)
from tests.support.manifests import GPU, INSTANCE_TYPE, affinity, obj

RULE = "gpu-fractional-g4"
ADVICE = "use g4-standard-48 for a whole GPU; if a slice is what you want, add an exemption or turn the rule off"
FORMATS = [
    lambda machines: gpu_pod(spec={"affinity": affinity({INSTANCE_TYPE: machines})}),
    lambda machines: dstack_task(1, instance_types=machines),
    lambda machines: {
        "resources": {"any_of": [{"cloud": "gcp", "instance_type": name} for name in machines]},
        "run": "x",
    },
]


@pytest.mark.proves("gpu-fractional-g4")
@given(
    st.lists(st.sampled_from(sorted(oracle.WHOLE)), max_size=2, unique=True),
    st.lists(st.sampled_from(sorted(oracle.FRACTIONAL)), max_size=2, unique=True),
    st.sampled_from(FORMATS),
)
def test_every_fraction_named_is_denied_whatever_stands_beside_it(whole, fractions, written):
    found = said(RULE, written([*whole, *fractions] or ["g4-standard-48"]))
    assert [finding.severity for finding in found] == ["error"] * len(fractions)
    for name, finding in zip(fractions, found, strict=True):
        machine = oracle.FRACTIONAL[name]
        assert f"{name} has 1/{48 // machine.cpus} of an RTX PRO 6000 ({machine.gpu_memory_gb} GB" in finding.message


def test_the_whole_finding_and_its_fix():
    pod = gpu_pod(oracle.RTX, machine="g4-standard-12")
    message = "g4-standard-12 has 1/4 of an RTX PRO 6000 (24 GB, not 96 GB), and only the vGPU driver can use it"
    assert said(RULE, pod) == [Said("error", INSTANCE_TYPE, message, ADVICE, "1/4 of a GPU")]
    [finding] = report_on(pod).findings
    assert (finding.fix.title, finding.fix.safe) == ("use g4-standard-48", False)
    assert fixed(pod, finding.fix) == gpu_pod(oracle.RTX, machine="g4-standard-48")


def test_a_pool_is_denied():
    assert severities(RULE, planned_pool("g4-standard-24")) == ["error"]


def test_the_vgpu_driver_makes_it_a_warning_with_no_fix():
    pod = gpu_pod(machine="g4-standard-6", command=["sh", "NVIDIA-Linux-x86_64-580.126.09-grid-gcp.run"])
    [finding] = report_on(pod).findings
    assert (finding.severity, finding.fix) == ("warning", None)
    assert finding.message.endswith("(12 GB, not 96 GB), and this file installs the vGPU driver that it needs")


def test_a_fleet_denies_its_task_at_the_reference():
    fleet = "type: fleet\nname: render\nnodes: 1\ninstance_types: [g4-standard-6]\n"
    task = "type: task\ncommands: [render]\nfleets: [render]\nresources: {gpu: 1}\n"
    report = check_files({"fleet.dstack.yml": fleet, "task.dstack.yml": task})
    [linked] = [finding for finding in report.findings if finding.path == "task.dstack.yml"]
    assert (linked.rule, linked.severity, linked.field, linked.fix) == (RULE, "error", "fleets[0]", None)


def test_one_priority_of_a_compute_class_denies_its_pod():
    priorities = [{"machineType": "g4-standard-48"}, {"machineType": "g4-standard-12"}]
    compute_class = obj("cloud.google.com/v1", "ComputeClass", {"priorities": priorities}, "render")
    pod = gpu_pod(selector={"cloud.google.com/compute-class": "render"})
    assert [(finding.severity, finding.at) for finding in said(RULE, [compute_class, pod])] == [
        ("error", "machineType"),
        ("error", "cloud.google.com/compute-class"),
    ]


def test_an_unpinned_dstack_request_warns():
    assert said(RULE, dstack_task("RTXPRO6000:24GB..", backends=["gcp"])) == [
        Said(
            "warning",
            "gpu",
            "this request for one RTX PRO 6000 can land on g4-standard-12 (1/4 of a GPU, 24 GB) or "
            "g4-standard-24 (1/2 of a GPU, 48 GB)",
            "for a whole GPU, add instance_types: [g4-standard-48]",
            "a slice also counts as one GPU",
        )
    ]


@pytest.mark.parametrize(
    ("gpu", "expected"), [("RTXPRO6000:1", ["warning"]), ("RTXPRO6000:2", []), ("RTXPRO6000:2..", [])]
)
def test_an_unpinned_fleet(gpu, expected):
    fleet = {"type": "fleet", "name": "render", "nodes": 1, "backends": ["gcp"], "resources": {"gpu": gpu}}
    assert severities(RULE, fleet) == expected


@pytest.mark.parametrize(
    "given",
    [
        gpu_pod(oracle.RTX),
        gpu_pod(oracle.L4, 2, "g2-standard-24"),
        dstack_task("RTXPRO6000:2", backends=["gcp"]),
        dstack_task("RTXPRO6000:96GB", backends=["gcp"]),
        dstack_task("RTXPRO6000", backends=["gcp"], resources={"cpu": "48.."}),
        dstack_task("RTXPRO6000", backends=["gcp"], fleets=["elsewhere"]),
        dstack_task("RTXPRO6000", backends=["gcp"], instance_types=["g4-standard-768"]),
        dstack_task("RTXPRO6000", backends=["runpod"]),
        dstack_task("L4", backends=["gcp"]),
        dstack_task(1, instance_types=["g4dn.xlarge"]),
        {"resources": {"cloud": "gcp", "accelerators": "RTXPRO6000"}, "run": "render"},
    ],
)
def test_passes(given):
    assert said(RULE, given) == undecided(RULE, given) == []


@pytest.mark.parametrize(("folder", "expected"), [("", {(RULE, "warning")}), ("other/", set())])
def test_an_unpinned_fleet_warns_its_task_only_from_nearby(folder, expected):
    fleet = "type: fleet\nname: render\nnodes: 1\nbackends: [gcp]\n"
    task = "type: task\ncommands: [render]\nfleets: [render]\nbackends: [gcp]\nresources: {gpu: RTXPRO6000}\n"
    assert fired(check_files({f"{folder}fleet.dstack.yml": fleet, "task.dstack.yml": task})) == expected


def test_a_placeholder_is_unchecked():
    reason = "the machine type is not known, and may have only a slice of a GPU"
    assert undecided(RULE, gpu_pod(oracle.RTX, machine="${MACHINE}")) == [(reason, None)]


@pytest.mark.parametrize(("label", "at"), [(oracle.RTX, "cloud.google.com/gke-accelerator"), (None, GPU)])
def test_a_node_pool_that_it_could_land_on_warns(label, at):
    [problem] = on_nodes(fractional_g4, gpu_pod(label), machine_type="g4-standard-6")
    assert (problem.severity, problem.at.key, problem.message, problem.help) == (
        "warning",
        at,
        "this request for one RTX PRO 6000 can land on g4-standard-6 (1/8 of a GPU, 12 GB)",
        f"for a whole GPU, add {INSTANCE_TYPE}: g4-standard-48",
    )


@pytest.mark.parametrize(
    ("limits", "fits"),
    [
        ({GPU: 1, "cpu": 6, "memory": "22Gi"}, True),
        ({GPU: 1, "cpu": "6001m"}, False),
        ({GPU: 1, "memory": "22529Mi"}, False),
        ({GPU: 2}, False),
        ({GPU: 0}, False),
    ],
)
def test_only_a_pod_that_fits_could_land_there(limits, fits):
    pod = gpu_pod(oracle.RTX, resources={"limits": limits})
    assert bool(on_nodes(fractional_g4, pod, machine_type="g4-standard-6")) == fits
