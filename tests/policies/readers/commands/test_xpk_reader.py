import pytest

from chipgate.subjects.pool import Cluster, Pool
from chipgate.subjects.subject import Subject
from chipgate.subjects.workload import Workload
from chipgate.subjects.xpk import XpkCommand
from tests.support.checking import errors
from tests.support.reading import seen
from tests.support.scripts import check_script, script_subject, script_subjects

CREATE = "xpk cluster create --cluster=lab --spot"
SUBMIT = "xpk workload create --cluster=lab --workload=train"


@pytest.mark.parametrize("program", ["xpk", "python3 xpk/xpk.py", "python -m xpk.main", "python src/xpk/main.py"])
@pytest.mark.parametrize("verb", ["create", "create-pathways", "create-ray", "adapt"])
def test_cluster_commands(program, verb):
    subjects = script_subjects(f"{program} cluster {verb} --cluster lab --tpu-type v6e-8", Subject)
    assert [(type(subject), subject.title) for subject in subjects] == [
        (kind, "xpk cluster/lab") for kind in (XpkCommand, Cluster, Pool)
    ]


@pytest.mark.parametrize(
    "text", ["xpk", "xpk cluster list", "xpk cluster $VERB", "xpk cluster create --help", "notxpk cluster create"]
)
def test_other_commands_give_nothing(text):
    assert script_subjects(text, Subject) == []


@pytest.mark.parametrize(
    ("flags", "tpu_type"),
    [
        ("--tpu-type=v6e-8", ("written", "v6e-8")),
        ("--tpu v6e-8", ("written", "v6e-8")),
        ("--dev=v6e-8", ("written", "v6e-8")),
        ("--tpu-type v4-8 --tpu-t=v6e-8", ("written", "v6e-8")),
        ("--tpu-type=v6e-8 --tpu-type=$T", "unknown"),
        ("--tpu-type TPU_TYPE", "unknown"),
        ("--tpu-type", "unknown"),
        ("--device-type=h100-80gb-8", "absent"),
    ],
)
def test_flags_are_read_as_argparse_reads_them(flags, tpu_type):
    assert seen(script_subject(f"{CREATE} {flags}", Pool).hardware.tpu_type) == tpu_type


@pytest.mark.parametrize(
    ("words", "complete"),
    [
        ('--zone $Z --project="$P" --other=$X', True),
        ("--authorized-networks $A", True),
        ("$EXTRA", False),
        ('"$EXTRA"', False),
        ('--zone "$@"', False),
        ("--zone z $EXTRA", False),
        ("--private $EXTRA", False),
        ("--unlisted $EXTRA", False),
        ("--enable-mtc $EXTRA", False),
        ("--$CAPACITY", False),
        ("--t=v6e-8", False),
        ("--authorized-networks $A $B", False),
    ],
)
def test_unknown_words_may_hold_any_flag(words, complete):
    command = script_subject(f"{CREATE} {words}", XpkCommand)
    assert (command.complete, command.tpu_type.state) == (complete, "absent" if complete else "unknown")


@pytest.mark.parametrize(
    ("flags", "machine", "nodes", "slices"),
    [
        ("--tpu-type=v6e-16 --num-nodes=9 --num-slices=3", "absent", "absent", ("written", 3)),
        ("--tpu-type=tpu7x-128 --num-cubes=4", "absent", "absent", ("written", 4)),
        ("--device-type=b200-8", ("derived", "a4-highgpu-8g"), ("defaulted", 2), ("defaulted", 1)),
        ("--device-type=l4-2 --num-nodes 5", ("derived", "g2-standard-24"), ("written", 5), ("defaulted", 1)),
        ("--device-type=n2-standard-32-4", ("derived", "n2-standard-32"), ("derived", 4), ("defaulted", 1)),
        ("--device-type=$D", "unknown", "absent", ("defaulted", 1)),
    ],
)
def test_pool(flags, machine, nodes, slices):
    pool = script_subject(f"{CREATE} {flags}", Pool)
    assert (seen(pool.hardware.machine_type), seen(pool.size.nodes), seen(pool.slices)) == (machine, nodes, slices)


def test_features_leave_out_ml_diagnostics():
    pool = script_subject(f"{CREATE} --flex --super-slicing --managed-mldiagnostics", Pool)
    assert [feature.name for feature in pool.features] == ["flex-start", "super-slicing"]


@pytest.mark.parametrize(
    ("text", "autoprovisioning"),
    [
        (CREATE, ("defaulted", False)),
        (f"{CREATE} --enable-autoprovisioning", ("written", True)),
        (f"{CREATE} --custom-cluster-arguments=--x", "unknown"),
        ("xpk cluster adapt", "unknown"),
    ],
)
def test_autoprovisioning(text, autoprovisioning):
    assert seen(script_subject(text, Cluster).autoprovisioning) == autoprovisioning


def test_tpu_workload():
    workload = script_subject(
        f'{SUBMIT} --tpu-type=v6e-32 --num-slices=2 --base-docker-image=mine --env A=b=c --command "run $X"', Workload
    )
    [container] = workload.containers
    assert (workload.tpus.value, workload.layout.pods.value, workload.layout.slices.value) == (4, 8, 2)
    assert (container.image.value, container.env["A"].value, container.command[0].value) == ("mine", "b=c", "run $X")


def test_gpu_workload():
    workload = script_subject(f"{SUBMIT} --device-type=h100-80gb-8 --num-nodes=3", Workload)
    assert (workload.gpus.value, workload.layout.pods.value) == (8, 3)


def test_a_cpu_workload_is_no_workload():
    assert script_subjects(f"{SUBMIT} --device-type=n2-standard-32-2", Workload) == []


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (f"{CREATE} --tpu-type=v5litepod-24", {"tpu-accelerator-valid"}),
        (f"{CREATE} --tpu-type=tpu7x-8 --gke-version=1.33.5-gke.1080000", {"gke-min-version"}),
        (f"{CREATE} --tpu-type=v6e-8 --gke-version=1.33.5-gke.1080000 --managed-mldiagnostics", set()),
        (f"{CREATE} --tpu-type=v6e-8 --num-slices=two", {"input-type"}),
        (f"{SUBMIT} --tpu-type=tpu7x-4x4x32 --command=run", set()),
        (f"{SUBMIT} --tpu-type=v6e-4 --command='vllm serve m --tensor-parallel-size 8'", {"tpu-parallelism"}),
    ],
)
def test_the_general_rules_apply(text, rules):
    assert errors(check_script(text)) == rules


def test_a_finding_points_at_the_assignment():
    [finding] = check_script(f'\nexport TPU=v5litepod-24\n{CREATE} --tpu-type="${{TPU}}"').findings
    assert (finding.line, finding.column, finding.field) == (2, 12, "--tpu-type")
