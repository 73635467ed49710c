import json

import pytest

from chipgate.subjects.instance import Instance, Machines, Vpc
from tests.support.checking import errors, subjects_of
from tests.support.launchers import PARTITION, check_json, gpu_capability, instance_type, links, request, vpc


def read(document):
    return subjects_of(json.dumps(document), "body.json")


@pytest.mark.parametrize(("kind", "name"), [("create", "tray"), ("batch", "tray"), ("update", "")])
def test_a_request_is_told_by_its_keys(kind, name):
    [instance] = read(request(kind, nvLinkInterfaces=links(2)))
    assert (type(instance), instance.request, instance.name) == (Instance, kind, name)
    assert [(one.partition.value, one.index.value) for one in instance.nvlink] == [(PARTITION, 2)]


def test_keys_match_in_any_case():
    [instance] = read({"NVLinkInterfaces": [{"nvLinklogicalPartitionId": PARTITION, "deviceinstance": 3}]})
    assert [(one.partition.value, one.index.value) for one in instance.nvlink] == [(PARTITION, 3)]


def test_a_list_response_gives_what_requests_link_to():
    machines, network = read([instance_type(gpu_capability()), vpc(PARTITION)])
    [instance] = read(request())
    assert (type(machines), machines.provides) == (Machines, (instance.machines.key,))
    assert (type(network), network.provides) == (Vpc, (instance.vpc.key,))


def test_a_create_body_has_no_id_to_link_by():
    [machines] = read(instance_type() | {"id": None})
    assert machines.provides == ()


def test_an_instance_response_is_not_judged():
    assert read(request(nvLinkInterfaces=links(0, 0), id="1", status="Ready")) == []


@pytest.mark.parametrize("interfaces", [{"deviceInstance": 0}, links("0"), [3]])
def test_a_wrong_type_is_reported_and_no_more(interfaces):
    assert errors(check_json(request(nvLinkInterfaces=interfaces))) == {"input-type"}
