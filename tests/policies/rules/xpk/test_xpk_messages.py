"""Every branch of xpk's rules, word for word."""

import pytest

from tests.support.scripts import check_script

BARE = "xpk cluster create --cluster=lab"
SPOT = f"{BARE} --spot"
TPU = f"{BARE} --tpu-type=v6e-16"
READY = f"{TPU} --spot"
CUBES = f"{BARE} --tpu-type=tpu7x-4x4x4 --reservation=r"
PATHWAYS = "xpk cluster create-pathways --cluster=lab --spot"
SIZED = f"{PATHWAYS} --tpu-type=v6e-16 --pathways-gce-machine-type"
SUBMIT = "xpk workload create --cluster=lab --workload=train --tpu-type=v6e-16 --command=run"
SUBMIT_PATHWAYS = SUBMIT.replace("create", "create-pathways")
ADAPT = "xpk cluster adapt --cluster=lab"
CHOICES = "--on-demand, --spot, --flex or --reservation"
FORM = "write [projects/PROJECT/reservations/]NAME[/reservationBlocks/BLOCK[/reservationSubBlocks/SUB_BLOCK]]"
SPELLING = "use lower-case letters, digits and hyphens; start with a letter and end with a letter or digit"
LARGER = "write n2-standard-64, which is the default, or a larger machine"

# A command, then: severity[rule] field: message | help
FAILING = {
    f"{READY} --device-type=v6e-16": "error[xpk-device-type] --device-type: "
    "xpk takes --tpu-type or --device-type, not both | remove one",
    f"{PATHWAYS} --device-type=v6e-16": "error[xpk-device-type] --device-type: "
    "create-pathways has no --device-type | Pathways runs on TPUs; use --tpu-type",
    SPOT: "error[xpk-device-type] --tpu-type: "
    "this command needs --tpu-type or --device-type | add one, such as --tpu-type=v6e-16",
    PATHWAYS: "error[xpk-device-type] --tpu-type: this command needs --tpu-type | add one, such as --tpu-type=v6e-16",
    f"{SPOT} --tpu-type=l4-1": "error[xpk-device-type] --tpu-type: "
    "l4-1 is not a TPU, and --tpu-type takes only TPUs | write --device-type=l4-1",
    f"{PATHWAYS} --tpu-type=n2-standard-4-2": "error[xpk-device-type] --tpu-type: "
    "n2-standard-4-2 is not a TPU, and --tpu-type takes only TPUs | Pathways runs only on TPUs",
    f"{SPOT} --tpu-type=v5e-16": "error[xpk-device-type] --tpu-type: "
    "xpk has no device type v5e-16 | write v5litepod-16",
    f"{SPOT} --tpu-type=v5litepod-4": "error[xpk-device-type] --tpu-type: "
    "xpk has no device type v5litepod-4 | write v5litepod-8",
    f"{SPOT} --tpu-type=v3-8": "error[xpk-device-type] --tpu-type: "
    "xpk has no device type v3-8 | xpk's names look like v6e-16, tpu7x-4x4x4 or h100-80gb-8",
    f"{SPOT} --device-type=a4-highgpu-8g": "error[xpk-device-type] --device-type: "
    "a4-highgpu-8g is Google Cloud's name, not an xpk device type | write b200-8",
    f"{SPOT} --device-type=nvidia-l4": "error[xpk-device-type] --device-type: "
    "nvidia-l4 is Google Cloud's name, not an xpk device type | write l4-1 or l4-2 or l4-4 or l4-8",
    f"{SPOT} --tpu-type=ct6e-standard-4t": "error[xpk-device-type] --tpu-type: ct6e-standard-4t is "
    "Google Cloud's name, not an xpk device type | xpk's names look like v6e-16, tpu7x-4x4x4 or h100-80gb-8",
    f"{SPOT} --device-type=h100-80g-8": "warning[xpk-device-type] --device-type: "
    "'h100-80g-8' is not a device type that chipgate knows | did you mean h100-80gb-8?",
    f"{SPOT} --tpu-type=v5lightpod-16": "warning[xpk-device-type] --tpu-type: "
    "'v5lightpod-16' is not a device type that chipgate knows | did you mean v5litepod-16?",
    f"{SPOT} --device-type=zzz": "warning[xpk-device-type] --device-type: "
    "'zzz' is not a device type that chipgate knows | check it against your version of xpk",
    f"{READY} --reservation=$R": "error[xpk-capacity] --reservation: "
    f"--spot and --reservation exclude each other | keep only one of {CHOICES}",
    f"{SUBMIT} --flex --on-demand": "warning[xpk-capacity] --flex: "
    f"--on-demand and --flex exclude each other | keep only one of {CHOICES}",
    f"{TPU} --reservation=": "warning[xpk-capacity] xpk: "
    f"no capacity type is given, and xpk needs one to create a node pool | add {CHOICES}",
    f"{TPU} --reservation=a,b/c": f"error[xpk-capacity] --reservation: xpk cannot parse the reservation 'b/c' | {FORM}",
    f"{SUBMIT} --reservation=a,": f"warning[xpk-capacity] --reservation: xpk cannot parse the reservation '' | {FORM}",
    f"{BARE} --device-type=b200-8 --reservation=a,b": "error[xpk-capacity] --reservation: "
    "a cluster of b200-8 takes one reservation, but 2 are given | keep one of them",
    f"{BARE} --tpu-type=tpu7x-64 --reservation=r --super-slicing": "error[xpk-super-slicing] --tpu-type: "
    "a super-slicing cluster is made of tpu7x-4x4x4 cubes, not of tpu7x-64 | "
    "write tpu7x-4x4x4, and give the size with --num-cubes",
    f"{SPOT} --tpu-type=tpu7x-128 --super-slicing": "error[xpk-super-slicing] --super-slicing: "
    "--super-slicing needs a reservation | name a Cluster Director one with --reservation",
    f"{CUBES} --num-cubes=$N --adapt-from-ct": "error[xpk-super-slicing] --num-cubes: "
    "--num-cubes needs --super-slicing | add --super-slicing, or use --num-slices",
    f"{CUBES} --super-slicing --num-cubes=2 --num-slices=3": "error[xpk-super-slicing] --num-slices: "
    "--num-cubes is 2 but --num-slices is 3, and they are the same setting | remove --num-slices",
    f"{SIZED}=n2-custom-48-238592": "error[xpk-pathways] --pathways-gce-machine-type: "
    f"n2-custom-48-238592 has 48 vCPUs and 233 GB, but Pathways needs 49 vCPUs and 233 GB | {LARGER}",
    f"{READY} --enable-pathways --pathways-gce=n2-custom-49-238080": "error[xpk-pathways] --pathways-gce: "
    f"n2-custom-49-238080 has 49 vCPUs and 232.5 GB, but Pathways needs 49 vCPUs and 233 GB | {LARGER}",
    f"{READY} --authorized-networks 192.0.2.9/24": "error[xpk-networks] --authorized-networks: 192.0.2.9/24 has bits "
    "set beyond its first 24 | write 192.0.2.0/24 for the whole network, or 192.0.2.9/32 for one address",
    f"{READY} --authorized-networks 192.0.2.0/33": "error[xpk-networks] --authorized-networks: "
    "'192.0.2.0/33' is not a network in CIDR notation | write a network such as 192.0.2.0/24",
    f"{READY} --authorized-networks=192.0.2.1,192.0.2.2": "error[xpk-networks] --authorized-networks: "
    "'192.0.2.1,192.0.2.2' is not a network in CIDR notation | give each network as a word of its own",
    f"{READY} --authorized-networks '192.0.2.1 192.0.2.2'": "error[xpk-networks] --authorized-networks: "
    "'192.0.2.1 192.0.2.2' is not a network in CIDR notation | give each network as a word of its own",
    f"{READY} --cluster=lab-": f"error[xpk-names] --cluster: xpk refuses the cluster name 'lab-' | {SPELLING}",
    f"{SUBMIT} --workload=8b": f"error[xpk-names] --workload: xpk refuses the workload name '8b' | {SPELLING}",
    f"{SUBMIT} --workload={'a' * 41}": "error[xpk-names] --workload: "
    "this workload name has 41 characters, and xpk takes 40 | shorten it to 40 characters",
    f"{SUBMIT} --use-pathways --workload={'a' * 23}": "error[xpk-names] --workload: this name of 23 characters makes "
    "a Pathways label of 2 x 23 + 19 = 65, and a label holds 63 | shorten it to 22 characters",
    f"{BARE} --device-type=b200-8 --on-demand": "warning[xpk-documented-limits] --on-demand: "
    "xpk's guide does not support --on-demand for b200-8 | use --reservation, --spot or --flex",
    f"{ADAPT} --tpu-type=v6e-16": "warning[xpk-documented-limits] --tpu-type: xpk's guide supports cluster adapt only "
    "for h200-141gb-8, not for v6e-16 | check the result, or make the cluster with xpk cluster create",
    f"{READY} --create-vertex-tensorboard --tensorboard-region=us-central2": "warning[xpk-documented-limits] "
    "--tensorboard-region: Vertex AI has no Tensorboard in us-central2 | "
    "choose another region, such as us-central1 or us-west1",
    f"{SUBMIT} --docker-image=mine:2": "warning[xpk-image] --docker-image: mine:2 names no registry, so it is probably "
    "a local image that the cluster cannot pull | "
    "write --base-docker-image=mine:2, or push the image and give its full name",
}


@pytest.mark.parametrize("text", FAILING)
def test_failing(text):
    findings = check_script(text).findings
    assert [f"{f.severity}[{f.rule}] {f.field}: {f.message} | {f.help}" for f in findings] == [FAILING[text]]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (f"{READY} --device-type=v6e-16", [("--tpu-type", "also given here")]),
        (f"{READY} --flex --on-demand", [("--on-demand", "also given here"), ("--spot", "also given here")]),
        (f"{BARE} --device-type=b200-8 --reservation=a,b", [("--device-type", "xpk builds this with Cluster Toolkit")]),
        (f"{TPU} --reservation=r --super-slicing", [("--super-slicing", "switched on here")]),
        (f"{CUBES} --super-slicing --num-cubes=2 --num-slices=3", [("--num-cubes", "the number of cubes")]),
        (f"{BARE} --device-type=b200-8 --on-demand", [("--device-type", "the device type")]),
    ],
)
def test_the_other_side_is_labelled(text, labels):
    [finding] = check_script(text).findings
    assert [(place.field, place.label) for place in finding.related] == labels


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        (f"{SPOT} --tpu-type=v5e-16", "--tpu-type", "v5litepod-16"),
        (f"{TPU} --reservation=r --super-slicing", "--tpu-type", "tpu7x-4x4x4"),
        (f"{SIZED}=n2-standard-8", "--pathways-gce-machine-type", "n2-standard-64"),
    ],
)
def test_fixes_replace_one_value_and_are_not_safe(text, field, value):
    [finding] = check_script(text).findings
    [edit] = finding.fix.edits
    assert (finding.fix.title, finding.fix.safe, edit.at.field, edit.value) == (f"write {value}", False, field, value)
    [splice] = edit.at.document.splices(edit.at.route, value)
    assert check_script(text[: splice.start] + splice.text + text[splice.end :]).findings == []


@pytest.mark.parametrize(
    "text",
    [
        f"{SPOT} --device-type=v6e-16",
        f"{SPOT} --device-type=n2-standard-32-2048",
        f"{SPOT} --device-type=gb200-4-nolssd",
        f"{SPOT} --tpu-type=v4-4x4x8 --default-pool-cpu-machine-type=e2-standard-4",
        f"{BARE} --device-type=h100-mega-80gb-8",
        f"{BARE} --device-type=h100-mega-80gb-8 --on-demand",
        f"{BARE} --device-type=b200-8 --reservation=a",
        f"{TPU} --adapt-from-ct --super-slicing --enable-pathways --pathways-gce-machine-type=e2-small",
        f"{TPU} --reservation='a/reservationBlocks/b, projects/p/reservations/projects'",
        f"{CUBES} --super-slicing --num-cubes=4 --num-slices=4",
        f"{CUBES} --num-cubes=4 $MORE",
        f"{SPOT} --tpu-type=$T --super-slicing $MORE",
        f"{SIZED}=n2-custom-49-238592",
        f"{READY} --pathways-gce-machine-type=n2-standard-8",
        f"{READY} --authorized-networks 192.0.2.9 2001:db8::/32 --authorized-networks 0.0.0.0/0",
        f"{READY} --tensorboard-region=us-central2",
        f"{READY} --cluster={'a' * 40}",
        f"{SUBMIT_PATHWAYS} --workload={'a' * 22} --cluster={'a' * 40}",
        f"{SUBMIT} --workload={'a' * 40} --docker-image=python:3.12",
        f"{ADAPT} --device-type=h200-141gb-8 --on-demand --num-cubes=2",
        "xpk cluster create --cluster CLUSTER_NAME --device-type DEVICE_TYPE --num-nodes=$N --reservation=$R",
    ],
)
def test_passing(text):
    assert check_script(text).findings == []


@pytest.mark.parametrize(
    ("text", "rule", "reason"),
    [
        (f"{SPOT} --device-type=$D", "xpk-device-type", "the device type is not known until the script runs"),
        (f"{TPU} $C", "xpk-capacity", "the capacity type may be among words that are not known until the script runs"),
        (f"{SIZED}=$M", "xpk-pathways", "the size of the Pathways machine is not known"),
        (f"{SIZED}=z9-standard-4", "xpk-pathways", "the size of the Pathways machine is not known"),
        (f"{READY} --authorized-networks $N", "xpk-networks", "this network is not known until the script runs"),
        (f"{SUBMIT_PATHWAYS} --workload=$W", "xpk-names", "the length of this name is not known until the script runs"),
    ],
)
def test_unchecked(text, rule, reason):
    report = check_script(text)
    assert report.findings == []
    assert [(entry.rule, entry.reason) for entry in report.unchecked if entry.rule.startswith("xpk")] == [
        (rule, reason)
    ]


def test_the_last_of_three_capacity_types_is_pointed_at():
    assert [finding.field for finding in check_script(f"{READY} --flex --on-demand").findings] == ["--flex"]


def test_a_choice_of_names_has_no_fix():
    assert [finding.fix for finding in check_script(f"{SPOT} --device-type=nvidia-l4").findings] == [None]


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("h100-80g-8", "check it against your version of xpk"),
        ("v5lightpod-4", "did you mean v5litepod-8?"),
        ("v5lightpod-12", "did you mean v5litepod-8 or v5litepod-16?"),
    ],
)
def test_only_tpus_that_xpk_has_are_offered_for_tpu_type(name, advice):
    assert [finding.help for finding in check_script(f"{SPOT} --tpu-type={name}").findings] == [advice]


def test_only_pathways_needs_the_length_of_a_name():
    assert [entry for entry in check_script(f"{SUBMIT} --workload=$W").unchecked if entry.rule == "xpk-names"] == []
