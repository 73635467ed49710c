import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.checking import check_files
from tests.support.launchers import (
    OTHER_PARTITION,
    PARTITION,
    check_json,
    gpu_capability,
    instance_type,
    request,
    said,
    undecided,
)

RULE = "nvlink-infiniband"
LISTED = ("machineCapabilities", "the capabilities are listed here")


def port(index=0, **fields):
    return {"partitionId": PARTITION, "device": "cx7", "deviceInstance": index, "isPhysical": True} | fields


def devices(count=4, **fields):
    return {"type": "InfiniBand", "name": "cx7", "count": count} | fields


def check(ports, *capabilities, kind="create"):
    return check_json(request(kind, infinibandInterfaces=ports), instance_type(*capabilities or [devices()]))


@pytest.mark.proves("nvlink-infiniband")
@given(count=st.integers(2, 8), data=st.data())
def test_any_subset_of_active_devices_passes_and_each_break_is_denied(count, data):
    inactive = data.draw(st.integers(0, count - 1))
    places = [(name, index) for name in ("cx7", "cx8") for index in range(count) if index != inactive]
    chosen = data.draw(st.lists(st.sampled_from(places), min_size=2, unique=True))
    partitions = st.sampled_from([PARTITION, OTHER_PARTITION])
    valid = [port(index, device=name, partitionId=data.draw(partitions)) for name, index in chosen]
    machine = [devices(count, name=name, inactiveDevices=[inactive], vendor="Mellanox") for name in ("cx7", "cx8")]
    assert said(check([*valid[1:], valid[0] | {"vendor": "Mellanox"}], *machine), RULE) == []

    indexes = [{"deviceInstance": index} for index in (-1, count, inactive)]
    fields = [{"device": "cx5"}, {"vendor": "Intel"}, {"isPhysical": False}, {"virtualFunctionId": 0}, valid[1]]
    broken = valid[0] | data.draw(st.sampled_from([*indexes, *fields, {"partitionId": "red"}]))
    assert [finding[0] for finding in said(check([*valid[1:], broken], *machine), RULE)] == ["error"]


NO_DEVICE = (
    "this interface names no device",
    "set device to the name of one of the instance type's InfiniBand capabilities",
)
PHYSICAL = "but the API supports only physical InfiniBand interfaces"


@pytest.mark.parametrize(
    ("field", "value", "capability", "expected"),
    [
        ("device", None, {}, NO_DEVICE),
        ("device", "", {}, NO_DEVICE),
        (
            "partitionId",
            None,
            {},
            ("this interface has no partitionId", "set partitionId to the partition's id, as the API returned it"),
        ),
        ("deviceInstance", -1, {}, ("deviceInstance is -1, but devices are numbered from 0", "use 0 or more")),
        ("isPhysical", False, {}, (f"isPhysical is false, {PHYSICAL}", "set isPhysical to true")),
        ("isPhysical", None, {}, (f"isPhysical is missing, which means false, {PHYSICAL}", "set isPhysical to true")),
        (
            "virtualFunctionId",
            2,
            {},
            (
                "virtualFunctionId is 2, but the API supports no InfiniBand virtual functions",
                "remove virtualFunctionId",
            ),
        ),
        ("device", "cx5", {}, ("instance type rack counts no InfiniBand device 'cx5'", "set device to 'cx7'", LISTED)),
        (
            "device",
            "cx7",
            {"count": None},
            ("instance type rack counts no InfiniBand device 'cx7'", "give the capability a count", LISTED),
        ),
        ("vendor", "Intel", {}, ("instance type rack lists no InfiniBand vendor 'Intel'", "remove vendor", LISTED)),
        (
            "vendor",
            "Intel",
            {"vendor": "Mellanox"},
            ("instance type rack lists no InfiniBand vendor 'Intel'", "set vendor to 'Mellanox', or remove it", LISTED),
        ),
        (
            "deviceInstance",
            1,
            {"count": 1},
            (
                "deviceInstance is 1, but instance type rack has 1 such device",
                "use 0",
                ("machineCapabilities[0].count", "the devices are counted here"),
            ),
        ),
        (
            "deviceInstance",
            2,
            {"inactiveDevices": [1, 2]},
            (
                "deviceInstance 2 of cx7 is inactive on instance type rack",
                "use an index that is not in inactiveDevices",
                ("machineCapabilities[0].inactiveDevices[1]", "inactive"),
            ),
        ),
    ],
)
def test_each_field(field, value, capability, expected):
    found = said(check([port() | {field: value}], devices() | capability), RULE)
    assert found == [("error", f"infinibandInterfaces[0].{field}", *expected)]


def test_a_device_listed_twice():
    assert said(check([port(3), port(3)]), RULE) == [
        (
            "error",
            "infinibandInterfaces[1].deviceInstance",
            "deviceInstance 3 of cx7 is listed twice",
            "give each interface of one device its own deviceInstance",
            ("infinibandInterfaces[0].deviceInstance", "first listed here"),
        )
    ]


@pytest.mark.parametrize(("written", "safe"), [(None, True), (False, False)])
def test_only_adding_is_physical_is_a_safe_fix(written, safe):
    [finding] = check([port(isPhysical=written)]).findings
    [edit] = finding.fix.edits
    assert (finding.fix.title, finding.fix.safe) == ("Set isPhysical to true", safe)
    assert (edit.at.field, edit.value) == ("infinibandInterfaces[0].isPhysical", True)


@pytest.mark.parametrize(
    ("kind", "severity", "doubt"),
    [("batch", "error", ""), ("create", "warning", "; it works only if the machine that is picked has one")],
)
def test_a_type_without_infiniband(kind, severity, doubt):
    assert said(check([port()], gpu_capability(), kind=kind), RULE) == [
        (
            severity,
            "infinibandInterfaces",
            f"the request has InfiniBand interfaces, but instance type rack lists no InfiniBand device{doubt}",
            "choose an instance type with InfiniBand, or remove infinibandInterfaces",
            ("machineCapabilities", "no InfiniBand here"),
        )
    ]


@pytest.mark.parametrize("capability", [devices(1), devices(name="cx8"), devices(vendor="Intel"), gpu_capability()])
def test_a_type_in_another_folder_only_warns(capability):
    body = request("batch", infinibandInterfaces=[port(2, vendor="Mellanox")])
    machines = instance_type({"vendor": "Mellanox"} | capability)
    report = check_files({"a/1.json": json.dumps(body), "b/2.json": json.dumps(machines)})
    assert [finding[0] for finding in said(report, RULE)] == ["warning"]


def test_placeholders_deny_nothing():
    assert said(check([port(9, vendor="Intel")], devices(name="${NAME}", vendor="${VENDOR}")), RULE) == []
    assert said(check([port(9), port("${A}"), port("${A}")], devices("${COUNT}")), RULE) == []


@pytest.mark.parametrize(("kind", "field"), [("create", "instanceTypeId"), ("update", "infinibandInterfaces")])
def test_without_the_type_the_devices_are_unchecked(kind, field):
    report = check_json(request(kind, infinibandInterfaces=[port(7)]), instance_type("${MORE}"))
    reason = "the machine's InfiniBand devices are not known; add the instance type's API response"
    assert (report.findings, undecided(report, RULE)) == ([], [(field, reason)])


def test_at_most_four_devices_are_offered():
    [finding] = said(check([port()], *(devices(name=name) for name in "abcde")), RULE)
    assert finding[3] == "set device to 'a' or 'b' or 'c' or 'd'"


def test_a_count_of_0_bounds_nothing():
    assert said(check([port(3)], devices(0)), RULE) == []
