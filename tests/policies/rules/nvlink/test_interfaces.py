import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import chipgate
from tests.support.checking import check_files, errors
from tests.support.launchers import (
    OTHER_PARTITION,
    PARTITION,
    TYPE_ID,
    VPC_ID,
    check_json,
    gpu_capability,
    instance_type,
    links,
    request,
    said,
    undecided,
    vpc,
)

RULE = "nvlink-interfaces"
COUNTED = ("machineCapabilities[0].count", "the GPUs are counted here")
SECOND = "nvLinkInterfaces[1].deviceInstance"


def findings(interfaces, *others, kind="create", **facts):
    return said(check_json(request(kind, nvLinkInterfaces=interfaces), *others, **facts), RULE)


def options(**values):
    return {"rules": {RULE: values}}


@pytest.mark.proves("nvlink-interfaces")
@given(
    gpus=st.sampled_from([1, 2, 4, 8]),
    default=st.sampled_from([None, PARTITION]),
    kind=st.sampled_from(["create", "batch"]),
    data=st.data(),
)
def test_valid_requests_pass_and_each_break_is_denied(gpus, default, kind, data):
    usable = list(range(min(gpus, 4)))
    indexes = data.draw(st.lists(st.sampled_from(usable), min_size=1, unique=True))
    partitions = st.just(default) if default else st.sampled_from([PARTITION, OTHER_PARTITION])
    valid = [links(index, partition=data.draw(partitions))[0] for index in indexes]
    linked = instance_type(gpu_capability(gpus)), vpc(default)
    assert findings(valid, *linked, kind=kind) == []

    breaks = [{"deviceInstance": len(usable)}, {"deviceInstance": -1}, {"nvLinkLogicalPartitionId": "blue"}]
    breaks += [{"nvLinkLogicalPartitionId": OTHER_PARTITION}] if default else []
    breaks += [{"deviceInstance": indexes[0]}] if len(indexes) > 1 else []
    [(severity, _, _, advice, *_)] = findings([*valid[:-1], valid[-1] | data.draw(st.sampled_from(breaks))], *linked)
    assert severity == "error"
    if advice.startswith("set deviceInstance to "):
        assert findings([*valid[:-1], valid[-1] | {"deviceInstance": int(advice[-1])}], *linked) == []


@pytest.mark.parametrize("index", [-1, 4])
def test_the_api_takes_0_to_3_even_on_a_larger_machine(index):
    message = f"deviceInstance is {index}, but the API takes only 0 to 3"
    expected = [("error", SECOND, message, "set deviceInstance to 1, 2 or 3")]
    assert findings(links(0, index)) == findings(links(0, index), instance_type(gpu_capability(8))) == expected


def test_a_gpu_listed_twice():
    message = "deviceInstance 3 is listed twice, and a GPU can join only one partition"
    first = ("nvLinkInterfaces[0].deviceInstance", "first listed here")
    assert findings(links(3, 3)) == [("error", SECOND, message, "set deviceInstance to 0, 1 or 2", first)]
    assert findings(links(0, 1, 2, 3, 3))[0][3] == "remove this interface: every GPU is already listed"


@pytest.mark.parametrize("order", [1, -1])
def test_a_missing_index_is_0(order):
    [finding] = findings([{"nvLinkLogicalPartitionId": PARTITION}, *links(0)][::order])
    assert finding[2].startswith("deviceInstance 0 is listed twice (a missing deviceInstance is 0), and")


def test_an_index_beyond_the_smallest_capability():
    machines = instance_type(gpu_capability(2), gpu_capability(4, name="other"), gpu_capability(None, name="third"))
    message = "deviceInstance is 2, but instance type rack has 2 NVLink GPUs, numbered 0 to 1"
    assert findings(links(0, 2), machines) == [("error", SECOND, message, "set deviceInstance to 1", COUNTED)]


def test_more_interfaces_than_gpus_is_one_mistake():
    message = "the request has 3 NVLink interfaces, but instance type rack has 1 NVLink GPU"
    advice = "list each GPU at most once, with deviceInstance 0"
    found = findings(links(0, 1, 2), instance_type(gpu_capability(1)))
    assert found == [("error", "nvLinkInterfaces", message, advice, COUNTED)]
    assert len(findings(links(0, 1, 2, 3, 4, 0), instance_type(gpu_capability(4)))) == 1


@pytest.mark.parametrize(
    ("partition", "message"),
    [
        (None, "this interface has no nvLinkLogicalPartitionId"),
        ("", "nvLinkLogicalPartitionId is '', which is not a UUID"),
        (f"{PARTITION}0", f"nvLinkLogicalPartitionId is '{PARTITION}0', which is not a UUID"),
    ],
)
def test_partition_ids(partition, message):
    advice = "set nvLinkLogicalPartitionId to the partition's id, as the API returned it"
    found = findings(links(0, partition=partition), vpc(PARTITION))
    assert found == [("error", "nvLinkInterfaces[0].nvLinkLogicalPartitionId", message, advice)]


def test_a_guid_selects_nothing():
    by_guid = {"nvLinkLogicalPartitionId": PARTITION, "gpuGuid": "0x1f"}
    message = "this interface names its GPU by gpuGuid, which requests ignore, so it means deviceInstance 0"
    advice = "replace gpuGuid with deviceInstance: the GPU's position in slot order, 0 to 3"
    assert findings([*links(0), by_guid]) == [("error", "nvLinkInterfaces[1].gpuGuid", message, advice)]
    assert findings([by_guid | {"deviceInstance": 2}]) == []


def test_another_partition_than_the_default():
    assert findings(links(0, partition=OTHER_PARTITION), vpc(PARTITION)) == [
        (
            "error",
            "nvLinkInterfaces[0].nvLinkLogicalPartitionId",
            f"this interface joins partition {OTHER_PARTITION}, but VPC net allows only its default",
            f"set nvLinkLogicalPartitionId to {PARTITION}, or use a VPC with no default partition",
            ("nvLinkLogicalPartitionId", "the default is set here"),
        )
    ]
    assert findings(links(0, partition=PARTITION.upper()), vpc(PARTITION)) == []
    assert findings(links(0), vpc(PARTITION.upper())) == []


@pytest.mark.parametrize(
    ("kind", "names", "severity"),
    [
        ("batch", ["NVIDIA GB200"], "error"),
        ("create", ["NVIDIA L40S"], "error"),
        ("create", ["NVIDIA GB200"], "warning"),
        ("create", ["NVIDIA L40S", "NVIDIA Next"], "warning"),
        ("create", [], "warning"),
    ],
)
def test_no_nvlink_gpu_is_certain_only_where_the_machine_cannot_make_up_for_it(kind, names, severity):
    machines = instance_type(
        {"type": "CPU", "name": "Grace"}, *(gpu_capability(name=n, deviceType=None) for n in names)
    )
    doubt = "; it works only if the machine that is picked has one" if severity == "warning" else ""
    assert findings(links(0), machines, kind=kind) == [
        (
            severity,
            "nvLinkInterfaces",
            f"the request has NVLink interfaces, but instance type rack lists no GPU with deviceType NVLink{doubt}",
            "choose an instance type with NVLink-capable GPUs, or remove nvLinkInterfaces",
            ("machineCapabilities", "no NVLink-capable GPU here"),
        )
    ]


def test_a_named_machine_is_the_last_word():
    body = {"name": "tray", "machineId": "fm100", "vpcId": VPC_ID, "nvLinkInterfaces": links(0)}
    machine = {"id": "fm100", "controllerMachineId": "fm100", "machineCapabilities": []}
    [finding] = said(check_json(body, machine), RULE)
    assert (finding[0], finding[2].split(", but ")[1]) == ("error", "machine fm100 lists no GPU with deviceType NVLink")


def test_the_policy_file_describes_types_and_vpcs():
    policy = options(instance_types={TYPE_ID.upper(): {"nvlink_gpus": 2}}, vpcs={VPC_ID: OTHER_PARTITION})
    assert sorted(finding[2] for finding in findings(links(3), policy=policy)) == [
        "deviceInstance is 3, but the instance type in the policy file has 2 NVLink GPUs, numbered 0 to 1",
        f"this interface joins partition {PARTITION}, but the VPC in the policy file allows only its default",
    ]
    assert findings(links(3), instance_type(gpu_capability(4)), vpc(), policy=policy) == []
    assert findings(links(0), policy=options(instance_types={TYPE_ID: {"nvlink_gpus": 0}}))[0][0] == "error"


def test_a_misspelt_option_is_refused():
    with pytest.raises(chipgate.PolicyError, match="gpus"):
        chipgate.load_policy(options(instance_types={TYPE_ID: {"gpus": 2}}))


@pytest.mark.parametrize(
    ("interfaces", "other"),
    [
        (links(3), instance_type(gpu_capability(2))),
        (links(0, 1), instance_type(gpu_capability(1))),
        (links(0), instance_type(gpu_capability(name="L40S", deviceType=None))),
        (links(0), vpc(OTHER_PARTITION)),
    ],
)
def test_an_object_in_another_folder_only_warns_and_yields_to_the_policy(interfaces, other):
    files = {"a/request.json": json.dumps(request(nvLinkInterfaces=interfaces)), "b/other.json": json.dumps([other])}
    assert [finding[0] for finding in said(check_files(files), RULE)] == ["warning"]
    policy = options(instance_types={TYPE_ID: {"nvlink_gpus": 4}}, vpcs={VPC_ID: None})
    assert said(check_files(files, policy=policy), RULE) == []


def test_what_is_not_known_is_listed():
    assert undecided(check_json(request(nvLinkInterfaces=links(0))), RULE) == [
        (
            "instanceTypeId",
            "the GPU count is not known; add the instance type's API response, or the option instance_types",
        ),
        ("vpcId", "the VPC's default partition is not known; add the VPC's API response, or the option vpcs"),
    ]
    assert undecided(check_json(request("update", nvLinkInterfaces=links(0))), RULE) == [
        ("nvLinkInterfaces", "the request does not say how many GPUs the machine has")
    ]
    masked = request(nvLinkInterfaces=links("${GPU}", partition="${PARTITION}"))
    report = check_json(masked, instance_type(gpu_capability()), vpc(PARTITION))
    assert errors(report) == set()
    assert [reason for _, reason in undecided(report, RULE)] == [
        "deviceInstance is not known",
        "nvLinkLogicalPartitionId is not known",
    ]


@pytest.mark.parametrize("capability", [gpu_capability(None), gpu_capability(deviceType="${KIND}"), "${MORE}"])
def test_an_uncounted_or_masked_capability_decides_nothing(capability):
    report = check_json(request("batch", nvLinkInterfaces=links(3)), instance_type(capability), vpc("${DEFAULT}"))
    assert said(report, RULE) == []
    assert [field for field, _ in undecided(report, RULE)] == ["instanceTypeId", "vpcId"]


def test_no_interfaces_need_nothing():
    report = check_json(request(nvLinkInterfaces=[]), instance_type())
    assert report.findings == report.unchecked == []


def test_capabilities_of_one_size():
    machines = instance_type(gpu_capability(2), gpu_capability(2, name="other"))
    assert findings(links(0, 2), machines)[0][4] == COUNTED


def test_indexes_are_judged_even_where_there_is_no_gpu():
    found = findings(links(0, 0), instance_type(gpu_capability(deviceType=None)))
    assert sorted(finding[1] for finding in found) == ["nvLinkInterfaces", SECOND]


def test_objects_without_a_name():
    nameless = instance_type(gpu_capability(2)) | {"name": ""}, vpc(OTHER_PARTITION) | {"name": ""}
    assert not any("  " in finding[2] for finding in findings(links(3), *nameless))
    assert len(findings(links(3), *nameless)) == 2
