import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from inline_snapshot import snapshot

from tests.support.checking import check_files
from tests.support.findings import of_rule, reported
from tests.support.launchers import (
    OTHER_PARTITION,
    PARTITION,
    check_json,
    gpu_capability,
    instance_type,
    request,
    undecided,
)

RULE = "nvlink-infiniband"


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
    assert of_rule(check([*valid[1:], valid[0] | {"vendor": "Mellanox"}], *machine), RULE) == []

    indexes = [{"deviceInstance": index} for index in (-1, count, inactive)]
    fields = [{"device": "cx5"}, {"vendor": "Intel"}, {"isPhysical": False}, {"virtualFunctionId": 0}, valid[1]]
    broken = valid[0] | data.draw(st.sampled_from([*indexes, *fields, {"partitionId": "red"}]))
    assert [finding.severity for finding in of_rule(check([*valid[1:], broken], *machine), RULE)] == ["error"]


@pytest.mark.parametrize(
    ("field", "value", "capability", "expected"),
    [
        (
            "device",
            None,
            {},
            snapshot("""\
error[nvlink-infiniband] this interface names no device
  at infinibandInterfaces[0].device
  help: set device to the name of one of the instance type's InfiniBand capabilities
"""),
        ),
        (
            "device",
            "",
            {},
            snapshot("""\
error[nvlink-infiniband] this interface names no device
  at infinibandInterfaces[0].device
  help: set device to the name of one of the instance type's InfiniBand capabilities
"""),
        ),
        (
            "partitionId",
            None,
            {},
            snapshot("""\
error[nvlink-infiniband] this interface has no partitionId
  at infinibandInterfaces[0].partitionId
  help: set partitionId to the partition's id, as the API returned it
"""),
        ),
        (
            "deviceInstance",
            -1,
            {},
            snapshot("""\
error[nvlink-infiniband] deviceInstance is -1, but devices are numbered from 0
  at infinibandInterfaces[0].deviceInstance
  help: use 0 or more
"""),
        ),
        (
            "isPhysical",
            False,
            {},
            snapshot("""\
error[nvlink-infiniband] isPhysical is false, but the API supports only physical InfiniBand interfaces
  at infinibandInterfaces[0].isPhysical
  help: set isPhysical to true
  unsafe fix: set isPhysical to true
    infinibandInterfaces[0].isPhysical = True
"""),
        ),
        (
            "isPhysical",
            None,
            {},
            snapshot("""\
error[nvlink-infiniband] isPhysical is missing, which means false, but the API supports only physical InfiniBand interfaces
  at infinibandInterfaces[0].isPhysical
  help: set isPhysical to true
  safe fix: set isPhysical to true
    infinibandInterfaces[0].isPhysical = True
"""),
        ),
        (
            "virtualFunctionId",
            2,
            {},
            snapshot("""\
error[nvlink-infiniband] virtualFunctionId is 2, but the API supports no InfiniBand virtual functions
  at infinibandInterfaces[0].virtualFunctionId
  help: remove virtualFunctionId
"""),
        ),
        (
            "device",
            "cx5",
            {},
            snapshot("""\
error[nvlink-infiniband] instance type rack counts no InfiniBand device 'cx5'
  at infinibandInterfaces[0].device
  see machineCapabilities: the capabilities are listed here
  help: set device to 'cx7'
"""),
        ),
        (
            "device",
            "cx7",
            {"count": None},
            snapshot("""\
error[nvlink-infiniband] instance type rack counts no InfiniBand device 'cx7'
  at infinibandInterfaces[0].device
  see machineCapabilities: the capabilities are listed here
  help: give the capability a count
"""),
        ),
        (
            "vendor",
            "Intel",
            {},
            snapshot("""\
error[nvlink-infiniband] instance type rack lists no InfiniBand vendor 'Intel'
  at infinibandInterfaces[0].vendor
  see machineCapabilities: the capabilities are listed here
  help: remove vendor
"""),
        ),
        (
            "vendor",
            "Intel",
            {"vendor": "Mellanox"},
            snapshot("""\
error[nvlink-infiniband] instance type rack lists no InfiniBand vendor 'Intel'
  at infinibandInterfaces[0].vendor
  see machineCapabilities: the capabilities are listed here
  help: set vendor to 'Mellanox', or remove it
"""),
        ),
        (
            "deviceInstance",
            1,
            {"count": 1},
            snapshot("""\
error[nvlink-infiniband] deviceInstance is 1, but instance type rack has 1 such device
  at infinibandInterfaces[0].deviceInstance
  see machineCapabilities[0].count: the devices are counted here
  help: use 0
"""),
        ),
        (
            "deviceInstance",
            2,
            {"inactiveDevices": [1, 2]},
            snapshot("""\
error[nvlink-infiniband] deviceInstance 2 of cx7 is inactive on instance type rack
  at infinibandInterfaces[0].deviceInstance
  see machineCapabilities[0].inactiveDevices[1]: inactive
  help: use an index that is not in inactiveDevices
"""),
        ),
    ],
)
def test_each_field(field, value, capability, expected):
    assert reported(check([port() | {field: value}], devices() | capability)) == expected


def test_a_device_listed_twice():
    assert reported(check([port(3), port(3)])) == snapshot("""\
error[nvlink-infiniband] deviceInstance 3 of cx7 is listed twice
  at infinibandInterfaces[1].deviceInstance
  see infinibandInterfaces[0].deviceInstance: first listed here
  help: give each interface of one device its own deviceInstance
""")


@pytest.mark.parametrize(
    ("written", "expected"),
    [(None, snapshot(("set isPhysical to true", True))), (False, snapshot(("set isPhysical to true", False)))],
)
def test_only_adding_is_physical_is_a_safe_fix(written, expected):
    [finding] = check([port(isPhysical=written)]).findings
    [edit] = finding.fix.edits
    assert (finding.fix.title, finding.fix.safe) == expected
    assert (edit.at.field, edit.value) == ("infinibandInterfaces[0].isPhysical", True)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (
            "batch",
            snapshot("""\
error[nvlink-infiniband] the request has InfiniBand interfaces, but instance type rack lists no InfiniBand device
  at infinibandInterfaces
  see machineCapabilities: no InfiniBand here
  help: choose an instance type with InfiniBand, or remove infinibandInterfaces
"""),
        ),
        (
            "create",
            snapshot("""\
warning[nvlink-infiniband] the request has InfiniBand interfaces, but instance type rack lists no InfiniBand device; it works only if the machine that is picked has one
  at infinibandInterfaces
  see machineCapabilities: no InfiniBand here
  help: choose an instance type with InfiniBand, or remove infinibandInterfaces
"""),
        ),
    ],
)
def test_a_type_without_infiniband(kind, expected):
    assert reported(check([port()], gpu_capability(), kind=kind)) == expected


@pytest.mark.parametrize("capability", [devices(1), devices(name="cx8"), devices(vendor="Intel"), gpu_capability()])
def test_a_type_in_another_folder_only_warns(capability):
    body = request("batch", infinibandInterfaces=[port(2, vendor="Mellanox")])
    machines = instance_type({"vendor": "Mellanox"} | capability)
    report = check_files({"a/1.json": json.dumps(body), "b/2.json": json.dumps(machines)})
    assert [finding.severity for finding in of_rule(report, RULE)] == ["warning"]


def test_placeholders_deny_nothing():
    assert of_rule(check([port(9, vendor="Intel")], devices(name="${NAME}", vendor="${VENDOR}")), RULE) == []
    assert of_rule(check([port(9), port("${A}"), port("${A}")], devices("${COUNT}")), RULE) == []


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (
            "create",
            snapshot(
                (
                    [],
                    [
                        (
                            "instanceTypeId",
                            "the machine's InfiniBand devices are not known; add the instance type's API response",
                        )
                    ],
                )
            ),
        ),
        (
            "update",
            snapshot(
                (
                    [],
                    [
                        (
                            "infinibandInterfaces",
                            "the machine's InfiniBand devices are not known; add the instance type's API response",
                        )
                    ],
                )
            ),
        ),
    ],
)
def test_without_the_type_the_devices_are_unchecked(kind, expected):
    report = check_json(request(kind, infinibandInterfaces=[port(7)]), instance_type("${MORE}"))
    assert (report.findings, undecided(report, RULE)) == expected


def test_at_most_four_devices_are_offered():
    assert reported(check([port()], *(devices(name=name) for name in "abcde"))) == snapshot("""\
error[nvlink-infiniband] instance type rack counts no InfiniBand device 'cx7'
  at infinibandInterfaces[0].device
  see machineCapabilities: the capabilities are listed here
  help: set device to 'a' or 'b' or 'c' or 'd'
""")


def test_a_count_of_0_bounds_nothing():
    assert of_rule(check([port(3)], devices(0)), RULE) == []
