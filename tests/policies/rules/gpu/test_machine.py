import pytest
from hypothesis import given
from hypothesis import strategies as st

from chipgate.fixes import fixed
from chipgate.rules.gpu.machine import machine as machine_rule
from tests.support import gpu_oracle as oracle
from tests.support.blueprints import blueprint, module
from tests.support.checking import check_files, check_text, fired
from tests.support.gpu_checks import (
    COUNT,
    Said,
    gpu_pod,
    on_nodes,
    planned_pool,
    planned_vm,
    report_on,
    said,
    severities,
)
from tests.support.manifests import GPU, GPU_ACCELERATOR, INSTANCE_TYPE, TPU_ACCELERATOR

RULE = "gpu-machine"
ASKED = ((GPU_ACCELERATOR, "the GPU is asked for here"),)
PRODUCT = "nvidia.com/gpu.product"
NEW = "add it under `catalog` in the policy file"


def selecting(machine, label, count=None):
    return gpu_pod(label, 1, machine, selector={COUNT: count and str(count)})


@pytest.mark.proves("gpu-machine")
@given(st.sampled_from(sorted(oracle.MACHINES)), st.sampled_from([selecting, planned_pool]), st.data())
def test_a_machine_has_only_its_own_gpu_and_count(name, written, data):
    own = oracle.MACHINES[name]
    assert said(RULE, written(name, own.gpu, own.gpus)) == []
    count = data.draw(st.integers(1, 17).filter(lambda count: count != own.gpus))
    [finding] = said(RULE, written(name, own.gpu, count))
    assert (finding.severity, finding.label) == ("error", f"must be {own.gpus}")
    label = data.draw(st.sampled_from([label for label in oracle.LABELS if label != own.gpu]))
    [finding] = said(RULE, written(name, label, 1))
    assert finding.severity == "error"
    suggested = finding.help.split()[-1] if label in oracle.N1_COUNTS else finding.help.split()[1].rstrip(",")
    assert said(RULE, selecting(suggested, label)) == []


@pytest.mark.proves("gpu-machine")
@given(st.sampled_from(oracle.LABELS), st.integers(1, 9))
def test_n1_takes_only_the_older_gpus_in_their_counts(label, count):
    valid = count in oracle.N1_COUNTS.get(label, ())
    assert severities(RULE, planned_pool("n1-standard-8", label, count)) == ([] if valid else ["error"])


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            gpu_pod(oracle.A100, 3, "g2-standard-48"),
            Said(
                "error",
                INSTANCE_TYPE,
                "g2-standard-48 comes with nvidia-l4, but nvidia-tesla-a100 is asked for",
                "use a2-highgpu-4g, which has 4 x A100 40GB",
                "comes with nvidia-l4",
                ASKED,
            ),
        ),
        (
            gpu_pod(oracle.RTX, 1, "n1-highmem-8"),
            Said(
                "error",
                INSTANCE_TYPE,
                "n1-highmem-8 takes only a K80, P4, P100, V100 or T4, but nvidia-rtx-pro-6000 is asked for",
                "use g4-standard-48, which has 1 x RTX PRO 6000",
                "takes only a K80, P4, P100, V100 or T4",
                ASKED,
            ),
        ),
        (
            gpu_pod(oracle.T4, 1, "e2-medium"),
            Said(
                "error",
                INSTANCE_TYPE,
                "e2-medium takes no GPU, but nvidia-tesla-t4 is asked for",
                "use an N1 machine type for the T4, such as n1-standard-8",
                "takes no GPU",
                ASKED,
            ),
        ),
        (
            gpu_pod(None, 1, "n2-standard-8"),
            Said(
                "error",
                INSTANCE_TYPE,
                "n2-standard-8 takes no GPU, but one is asked for",
                "choose a machine type with GPUs",
                "takes no GPU",
                ((GPU, "the GPU is asked for here"),),
            ),
        ),
        (
            selecting("g2-standard-32", None, 2),
            Said(
                "error",
                COUNT,
                "g2-standard-32 always has 1 GPU, but the count is 2",
                "set the count to 1, or use g2-standard-24",
                "must be 1",
                ((INSTANCE_TYPE, "has 1 GPU"),),
            ),
        ),
        (
            selecting("g4-standard-96", None, 1),
            Said(
                "error",
                COUNT,
                "g4-standard-96 always has 2 GPUs, but the count is 1",
                "set the count to 2, or use g4-standard-48",
                "must be 2",
                ((INSTANCE_TYPE, "has 2 GPUs"),),
            ),
        ),
        (
            selecting("a4-highgpu-8g", None, 4),
            Said(
                "error",
                COUNT,
                "a4-highgpu-8g always has 8 GPUs, but the count is 4",
                "set the count to 8",
                "must be 8",
                ((INSTANCE_TYPE, "has 8 GPUs"),),
            ),
        ),
        (
            selecting(None, oracle.L4, 3),
            Said(
                "error",
                COUNT,
                "no machine has 3 x L4",
                "set the count to 1, 2, 4 or 8",
                "no such size",
                ((GPU_ACCELERATOR, "the L4 is chosen here"),),
            ),
        ),
        (
            selecting("n1-standard-96", oracle.T4, 1),
            Said(
                "error",
                INSTANCE_TYPE,
                "n1-standard-96 has 96 vCPUs, but 1 x T4 allows at most 48",
                "choose a machine type with at most 48 vCPUs, or attach 4 GPUs",
                "96 vCPUs",
                ((COUNT, "at most 48 vCPUs"),),
            ),
        ),
        (
            selecting("n1-standard-96", oracle.K80, 8),
            Said(
                "error",
                INSTANCE_TYPE,
                "n1-standard-96 has 96 vCPUs, but 8 x K80 allows at most 64",
                "choose a machine type with at most 64 vCPUs",
                "96 vCPUs",
                ((COUNT, "at most 64 vCPUs"),),
            ),
        ),
        (
            gpu_pod(None, 1, "a3-highgpus-8g"),
            Said(
                "warning",
                INSTANCE_TYPE,
                "the catalog has no GPU machine type named a3-highgpus-8g",
                f"did you mean a3-highgpu-8g? If it is new, {NEW}",
                "not in the catalog",
            ),
        ),
        (
            gpu_pod("zzz"),
            Said(
                "warning",
                GPU_ACCELERATOR,
                "the catalog has no GPU named zzz",
                f"if it is new, {NEW}",
                "not in the catalog",
            ),
        ),
        (
            planned_pool("a3-highgpu-8g-nolssd", disk_type="pd-standard"),
            Said(
                "error",
                "disk_type",
                "a3-highgpu-8g-nolssd does not take pd-standard disks",
                "use pd-balanced",
                "refused by the machine type",
                (("machine_type", "the machine type is chosen here"),),
            ),
        ),
        (
            planned_vm("a2-highgpu-1g", "MIGRATE"),
            Said(
                "error",
                "on_host_maintenance",
                "the maintenance policy is MIGRATE, but a VM with a GPU cannot live-migrate",
                "set it to TERMINATE",
                "must be TERMINATE",
            ),
        ),
    ],
)
def test_the_whole_finding(given, expected):
    assert said(RULE, given) == [expected]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("nvidia-t4", oracle.T4),
        ("nvidia-h100", oracle.H100),
        ("a4-highgpu-8g", oracle.B200),
        ("nvidia-b20", oracle.B200),
    ],
)
def test_an_unknown_gpu_gets_the_likely_label(written, meant):
    [finding] = said(RULE, gpu_pod(written))
    assert (finding.severity, finding.help) == ("warning", f"did you mean {meant}? If it is new, {NEW}")


@pytest.mark.parametrize(("machine", "label"), [("g2-standard-64", None), ("x9-standard-4", oracle.L4)])
def test_an_unknown_machine_type_only_warns(machine, label):
    assert severities(RULE, gpu_pod(label, 1, machine)) == ["warning"]


@pytest.mark.parametrize(
    "given",
    [
        gpu_pod(oracle.H100, 1, "a3-edgegpu-8g-nolssd"),
        gpu_pod("nvidia-l4-vws", 1, "g2-standard-4"),
        gpu_pod(oracle.L4, 1, "g2-custom-4-16384"),
        gpu_pod(oracle.L4, 1, "${MACHINE}"),
        gpu_pod(None, 1, "n1-standard-1"),
        gpu_pod(None, 1, "a3-megagpu-8g", selector={PRODUCT: "NVIDIA-H100-80GB-HBM3"}),
        gpu_pod(None, 1, "a2-ultragpu-1g", selector={PRODUCT: "A100"}),
        gpu_pod(None, 0, "n2-standard-8"),
        gpu_pod(None, 8, "p4d.24xlarge"),
        gpu_pod(None, 1, "g2-gpu-rtx4000a1-s"),
        selecting("n1-custom-48-98304", oracle.T4, 1),
        selecting("n1-standard-96", oracle.T4),
        planned_pool("a3-highgpu-8g", disk_type="pd-ssd"),
        planned_pool("a2-highgpu-1g", disk_type="pd-standard"),
        planned_pool("n1-standard-8", oracle.T4, disk_type="pd-standard"),
        planned_pool("n2-standard-8"),
        planned_pool("n2-standard-8", oracle.T4, 0),
        planned_vm("a2-highgpu-1g", "TERMINATE"),
        planned_vm("n1-standard-8", "MIGRATE"),
    ],
)
def test_passes(given):
    assert said(RULE, given) == []


def test_a_product_name_must_be_the_machines_gpu():
    [finding] = said(RULE, gpu_pod(None, 1, "g2-standard-4", selector={PRODUCT: "H100"}))
    assert (finding.severity, finding.message, finding.related) == (
        "error",
        "g2-standard-4 comes with nvidia-l4, but nvidia-h100-80gb is asked for",
        ((PRODUCT, "the GPU is asked for here"),),
    )


def test_the_maintenance_policy_has_an_unsafe_fix():
    plan = planned_vm("g2-standard-4", "MIGRATE")
    [fix] = [finding.fix for finding in report_on(plan).findings if finding.rule == RULE]
    assert (fix.title, fix.safe) == ("set the maintenance policy to TERMINATE", False)
    assert fixed(plan, fix) == planned_vm("g2-standard-4", "TERMINATE")


def test_what_a_node_pool_supplies_is_not_judged():
    assert on_nodes(machine_rule, gpu_pod(oracle.T4), machine_type="g2-standard-4", gpus_per_machine=3) == []


def test_a_machine_is_offered_for_one_gpu_where_no_count_is_given():
    [finding] = said(RULE, gpu_pod(oracle.L4, None, "n2-standard-8"))
    assert finding.help == "use g2-standard-4, which has 1 x L4"


def test_a_machine_type_that_is_only_the_default_warns():
    pool = module("pool", guest_accelerator=[{"type": oracle.L4, "count": 1}])
    assert fired(check_text(blueprint(pool))) == {(RULE, "warning")}


@pytest.mark.parametrize(
    ("given", "at", "host", "wanted"),
    [
        (gpu_pod(None, 1, "ct6e-standard-4t"), GPU, (INSTANCE_TYPE, "ct6e-standard-4t"), "one"),
        (
            gpu_pod(oracle.L4, 1, selector={TPU_ACCELERATOR: "tpu7x"}),
            GPU_ACCELERATOR,
            (TPU_ACCELERATOR, "tpu7x"),
            oracle.L4,
        ),
    ],
)
def test_a_gpu_on_a_tpu_host(given, at, host, wanted):
    message = f"{host[1]} is a TPU host and has no GPU, but {wanted} is asked for"
    advice = "ask for google.com/tpu alone, or choose machines with GPUs"
    assert said(RULE, given) == [Said("error", at, message, advice, None, ((host[0], "the TPU is chosen here"),))]


@pytest.mark.parametrize(
    ("pool", "at", "name"),
    [
        (planned_pool("g2-standard-4", "nvidia-l4\u200b"), "type", oracle.L4),
        (planned_pool("g2-standard-4\u200b"), "machine_type", "g2-standard-4"),
    ],
)
def test_a_known_name_with_a_stray_character(pool, at, name):
    message = f"the name {name} is written with a zero width space (U+200B), so it matches nothing"
    assert said(RULE, pool) == [Said("error", at, message, f"write {name}", None)]


@pytest.mark.parametrize(
    ("gpu", "expected"),
    [
        ("L4:2", []),
        (
            "H100:1",
            [("fleets[0]", "the run asks for H100, but its fleets have only L4", "ask for L4, or name another fleet")],
        ),
        (
            "3",
            [
                (
                    "resources.gpu",
                    "the run asks for 3 GPUs, but its fleets' machines have at most 2",
                    "ask for at most 2, or name another fleet",
                )
            ],
        ),
    ],
)
def test_a_run_against_a_fleet_on_any_cloud(gpu, expected):
    fleet = "type: fleet\nname: lab\nnodes: 1\nresources: {gpu: 'L4:2'}\n"
    task = f"type: task\ncommands: [train]\nfleets: [lab]\nresources: {{gpu: '{gpu}'}}\n"
    found = check_files({"fleet.dstack.yml": fleet, "task.dstack.yml": task}).findings
    assert [(finding.field, finding.message, finding.help) for finding in found if finding.rule == RULE] == expected
