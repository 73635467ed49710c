import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import chipgate
from tests.support.checking import check_files
from tests.support.launchers import (
    OTHER_PARTITION,
    PARTITION,
    check_json,
    gpu_capability,
    instance_type,
    links,
    request,
    said,
    undecided,
)

RULE = "nvlink-partial"
COUNTED = ("machineCapabilities[0].count", "the GPUs are counted here")


def on_api(version):
    return {"rules": {RULE: {"api_version": version}}}


def findings(interfaces, gpus=4, version=None, kind="create"):
    body = request(kind, nvLinkInterfaces=interfaces)
    return said(check_json(body, instance_type(gpu_capability(gpus)), policy=on_api(version)), RULE)


@pytest.mark.proves("nvlink-partial")
@given(
    gpus=st.integers(1, 4),
    release=st.sampled_from(
        [(None, "info"), ("1.0.6", "error"), ("v0.9", "error"), ("1.1", "info"), ("1.1.0", "info")]
    ),
    data=st.data(),
)
def test_only_all_gpus_in_one_partition_go_without_comment(gpus, release, data):
    version, severity = release
    partitions = data.draw(st.lists(st.sampled_from([PARTITION, OTHER_PARTITION]), max_size=gpus))
    interfaces = [links(index, partition=partition)[0] for index, partition in enumerate(partitions)]
    remarks = (0 < len(partitions) < gpus) + (len(set(partitions)) > 1)
    assert [finding[0] for finding in findings(interfaces, gpus, version)] == [severity] * remarks
    assert findings(links(*range(gpus)), gpus, version) == []


def test_a_subset():
    message = "the request connects 3 of the 4 NVLink GPUs of instance type rack"
    advice = "list deviceInstance 0 to 3"
    assert findings(links(0, 1, 2)) == [
        ("info", "nvLinkInterfaces", message, f"to connect them all, {advice}", COUNTED)
    ]
    assert findings(links(0, 1, 2), version="1.0.6") == [
        (
            "error",
            "nvLinkInterfaces",
            f"{message}; API 1.0.6 refuses that",
            f"{advice}, or upgrade the API to 1.1.0",
            COUNTED,
        )
    ]


def test_a_split():
    interfaces = links(0) + links(1, partition=PARTITION.upper()) + links(2, 3, partition=OTHER_PARTITION)
    advice = "give every interface the same nvLinkLogicalPartitionId"
    assert findings(interfaces) == [
        (
            "info",
            "nvLinkInterfaces[2].nvLinkLogicalPartitionId",
            "the GPUs are split over 2 partitions, which cannot reach one another over NVLink",
            f"if they work together, {advice}",
            ("nvLinkInterfaces[0].nvLinkLogicalPartitionId", "the first partition"),
        )
    ]
    assert findings(interfaces, version="1.0.6")[0][3] == f"{advice}, or upgrade the API to 1.1.0"


@pytest.mark.parametrize(("listed", "words"), [(0, "0 GPUs"), (1, "1 GPU"), (3, "3 GPUs")])
def test_an_update_replaces_the_list(listed, words):
    message = f"this update lists {words} and replaces the old list, so any other is disconnected"
    expected = [("info", "nvLinkInterfaces", message, "list every GPU that should stay connected")]
    assert findings(links(*range(listed)), kind="update") == expected


def test_full_masked_and_faulty_lists_get_no_remark():
    assert findings(links(0, 1, 2, 3), kind="update") == []
    assert findings(links(0, 1, 2, 3), gpus=8) == []
    assert findings([*links(0), "${MORE}"], version="1.0.6") == []
    assert findings(links(0, 0)) == []


def test_an_old_api_cannot_be_checked_without_the_type():
    body = request(nvLinkInterfaces=links(0))
    reason = "API 1.0.6 needs every GPU listed, and the GPU count is not known"
    assert undecided(check_json(body, policy=on_api("1.0.6")), RULE) == [("nvLinkInterfaces", reason)]
    assert undecided(check_json(body), RULE) == []


def test_a_type_in_another_folder_cannot_deny():
    body, machines = request(nvLinkInterfaces=links(0)), instance_type(gpu_capability())
    report = check_files({"a/1.json": json.dumps(body), "b/2.json": json.dumps(machines)}, policy=on_api("1.0.6"))
    assert [finding[0] for finding in said(report, RULE)] == ["warning"]


@pytest.mark.parametrize("version", ["old", "1", 1.0])
def test_a_version_that_is_none_is_refused(version):
    with pytest.raises(chipgate.PolicyError, match="api_version"):
        chipgate.load_policy(on_api(version))


def test_a_split_is_shown_where_it_begins_and_names_the_api_that_refuses_it():
    [finding] = findings(links(0) + links(1, partition=OTHER_PARTITION), 2, "1.0.6")
    assert finding[1] == "nvLinkInterfaces[1].nvLinkLogicalPartitionId"
    assert finding[2].endswith("; API 1.0.6 refuses that")
