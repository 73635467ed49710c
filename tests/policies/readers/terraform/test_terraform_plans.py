import json

import pytest

from chipgate.fields.document import CannotEditError
from chipgate.readers import terraform
from chipgate.subjects.pool import Taint
from tests.support.plans import cluster, node_pool, plan, resource, root_module
from tests.support.reading import read_first, seen

TPU7X = "tpu7x-standard-4t"
AWAITED = {"cluster": True}


def read_text(text):
    return {subject.name: subject for subject in read_first(terraform, {"plan.json": text})}


def read(*changes, **sections):
    return read_text(plan(*changes, **sections))


def configuration(**expressions):
    resources = [{"address": "google_container_node_pool.pool", "expressions": expressions}]
    return {"root_module": {"resources": resources, "module_calls": {"gke": {"module": {"resources": resources}}}}}


def test_plans_and_state_give_the_same_resources_from_every_module():
    changes = node_pool("top"), node_pool("nested", module="module.a.module.b")
    state = {"format_version": "1.0", "values": root_module(*changes)}
    changes_only = {"format_version": "1.2", "resource_changes": changes}
    for text in (plan(*changes), json.dumps(state), json.dumps(changes_only)):
        assert list(read_text(text)) == ["top", "nested"]


def test_data_sources_and_what_is_destroyed_are_left_out():
    replaced = node_pool("replaced", actions=("delete", "create"))
    deposed = node_pool("replaced", actions=("delete",)) | {"deposed": "0a1b2c3d"}
    changes = node_pool("gone", actions=("delete",)), cluster() | {"mode": "data"}, replaced, deposed
    assert list(read(*changes)) == ["replaced"]


@pytest.mark.parametrize(
    ("topology", "unknown", "expected"),
    [
        ("4x4", {}, ("written", "4x4")),
        ("", {}, "absent"),
        (None, {}, "absent"),
        (None, {"tpu_topology": True}, "unknown"),
    ],
)
def test_empty_is_absent_and_known_after_apply_is_unknown(topology, unknown, expected):
    placement = {"placement_policy": [{"tpu_topology": topology}], "unknown": {"placement_policy": [unknown]}}
    assert seen(read(node_pool(machine_type="ct6e-standard-4t", **placement))["pool"].hardware.topology) == expected


def test_sizes():
    limits = [{"max_node_count": 0, "total_max_node_count": 4}]
    pools = read(
        node_pool("fixed", node_count=2, initial_node_count=1, autoscaling=[], node_locations=["a", "b"]),
        node_pool("scaled", initial_node_count=0, autoscaling=limits, unknown={"node_count": True}),
    )
    fixed, scaled = pools["fixed"].size, pools["scaled"].size
    assert (fixed.nodes.value, fixed.autoscaled, fixed.zones) == (2, False, 2)
    assert (scaled.nodes.value, scaled.autoscaled, scaled.zones) == (0, True, None)
    assert (seen(scaled.max_nodes), scaled.total_max_nodes.value) == ("absent", 4)


@pytest.mark.parametrize(
    ("settings", "version"),
    [
        ({"cluster": "old"}, "1.33"),
        ({"cluster": "projects/p/locations/us-east5/clusters/old"}, "1.33"),
        ({"cluster": "old", "version": "1.32"}, "1.32"),
        ({"cluster": "old", "location": "us-west4"}, None),
        ({"cluster": "elsewhere"}, None),
        ({"unknown": AWAITED}, "1.35"),
    ],
)
def test_a_pool_takes_the_version_of_its_cluster(settings, version):
    clusters = (
        cluster("old", id="1", location="us-east5", min_master_version="1.33"),
        cluster(min_master_version="1.35"),
    )
    assert read(*clusters, node_pool(**settings))["pool"].hardware.gke_version.value == version


@pytest.mark.parametrize("module", ["", 'module.gke["a.b"]'])
@pytest.mark.parametrize(
    ("references", "version"),
    [(["google_container_cluster.b.id", "google_container_cluster.b"], "1.35"), (["var.cluster"], None)],
)
def test_among_several_new_clusters_the_configuration_decides(module, references, version):
    subjects = read(
        cluster("a", module=module, min_master_version="1.33"),
        cluster("b", module=module, min_master_version="1.35"),
        node_pool(module=module, unknown=AWAITED),
        configuration=configuration(cluster={"references": references}),
    )
    assert subjects["pool"].hardware.gke_version.value == version


def test_a_cluster_from_a_data_source_is_not_the_new_one():
    written = configuration(cluster={"references": ["data.google_container_cluster.other.id"]})
    subjects = read(cluster(min_master_version="1.33"), node_pool(unknown=AWAITED), configuration=written)
    assert subjects["pool"].hardware.gke_version.value is None


@pytest.mark.parametrize(
    ("least", "version"),
    [("1.30", "1.34.9-gke.100"), ("1.34", "1.34.9-gke.100"), (None, "1.34.9-gke.100"), ("1.34.10", "1.34.10")],
)
def test_a_running_cluster_has_the_later_of_its_two_versions(least, version):
    assert read(cluster(master_version="1.34.9-gke.100", min_master_version=least))["lab"].gke_version.value == version


@pytest.mark.parametrize(
    ("machine_type", "name", "topology", "policy_topology"),
    [
        (TPU7X, "slice", ("written", "2x2x2"), ("written", "2x2x2")),
        (TPU7X, "elsewhere", "unknown", "unknown"),
        (TPU7X, None, "absent", "absent"),
        ("a4x-highgpu-4g", "slice", "absent", ("written", "2x2x2")),
    ],
)
def test_a_workload_policy_gives_a_tpu_pool_its_topology(machine_type, name, topology, policy_topology):
    policy = resource("google_compute_resource_policy", "slice", workload_policy=[{"accelerator_topology": "2x2x2"}])
    [pool] = read(policy, node_pool(machine_type=machine_type, placement_policy=[{"policy_name": name}])).values()
    assert (seen(pool.hardware.topology), seen(pool.placement.policy_topology)) == (topology, policy_topology)


@pytest.mark.parametrize(
    ("settings", "pools"),
    [
        ({}, ["default-pool"]),
        ({"remove_default_node_pool": True}, []),
        ({"enable_autopilot": True}, []),
        ({"node_pool": [{"name": "inline"}]}, ["inline"]),
    ],
)
def test_pools_inside_a_cluster(settings, pools):
    subjects = read(cluster(node_config=[{"machine_type": "g2-standard-4"}], min_master_version="1.35", **settings))
    assert list(subjects) == ["lab", *pools]
    assert all(subjects[name].hardware.gke_version.value == "1.35" for name in pools)


def test_a_running_clusters_copies_of_separate_pools_are_left_out():
    copies = [{"name": name, "node_config": [{"machine_type": "g4-standard-6"}]} for name in ("pool", "gone")]
    gone = node_pool("gone", actions=("delete",), before={"name": "gone"})
    _, pool = read_first(terraform, {"plan.json": plan(cluster(id="1", node_pool=copies), node_pool(), gone)})
    assert pool.hardware.machine_type.value == "e2-standard-4"


def test_autoprovisioning():
    clusters = read(
        cluster("standard", cluster_autoscaling=[{"enabled": False}]),
        cluster("provisioned", cluster_autoscaling=[{"enabled": True}]),
        cluster("autopilot", enable_autopilot=True),
    )
    found = [(each.autoprovisioning.value, each.autopilot) for each in clusters.values()]
    assert found == [(False, False), (True, False), (True, True)]


def test_a_gpu_pools_settings():
    driver = [{"gpu_driver_version": "INSTALLATION_DISABLED"}]
    config = {
        "guest_accelerator": [{"type": "nvidia-h100-80gb", "count": 8, "gpu_driver_installation_config": driver}],
        "image_type": "COS_CONTAINERD",
        "flex_start": True,
        "sandbox_config": [{"type": "GVISOR"}],
        "labels": {"cloud.google.com/gke-networking-dra-driver": "true"},
        "taint": [{"key": "team", "value": "", "effect": "NO_EXECUTE"}],
    }
    networks = [{"additional_node_network_configs": [{}] * 4}]
    pool = read(node_pool(machine_type="a3-highgpu-8g", config=config, network_config=networks))["pool"]
    hardware = pool.hardware
    assert (hardware.gpu.value, hardware.gpus_per_machine.value) == ("nvidia-h100-80gb", 8)
    assert (hardware.driver_choice.value, pool.image_type.value) == ("disabled", "cos_containerd")
    assert [feature.name for feature in pool.features] == ["flex-start", "dranet", "gke-sandbox", "gpudirect"]
    assert (pool.extra_networks.value, pool.nodes.taints) == (4, (Taint("team", "", "NoExecute"),))


@pytest.mark.parametrize(("written", "unsure"), [([{}], False), ([{"labels": {}}], True), (None, True)])
def test_unknown_labels_leave_doubt_unless_the_configuration_sets_none(written, unsure):
    pool = node_pool(unknown={"node_config": [{"labels": True}]})
    assert read(pool, configuration=configuration(node_config=written))["pool"].nodes.unsure is unsure


@pytest.mark.parametrize(("written", "state"), [({}, "absent"), ({"initial_node_count": {}}, "unknown")])
def test_a_count_that_the_provider_computes_is_absent(written, state):
    pool = node_pool(unknown={"node_count": True, "initial_node_count": True})
    assert read(pool, configuration=configuration(**written))["pool"].size.nodes.state == state


@pytest.mark.parametrize("zero", [0, "0"])
def test_only_instances_with_accelerators_are_pools(zero):
    none = [{"type": "nvidia-tesla-t4", "count": zero}]
    subjects = read(
        resource("google_compute_instance", "cpu", machine_type="n1-standard-4", guest_accelerator=none),
        resource(
            "google_compute_instance",
            "vm",
            machine_type="zones/us-east5-a/machineTypes/a3-highgpu-8g",
            boot_disk=[{"initialize_params": [{"type": "pd-standard"}]}],
            scheduling=[{"on_host_maintenance": "MIGRATE"}],
        ),
        resource(
            "google_compute_instance_template", "many", machine_type="g2-standard-4", disk=[{"disk_type": "pd-ssd"}]
        ),
    )
    vm, many = subjects.values()
    assert (vm.platform, seen(vm.hardware.machine_type)) == ("compute", ("derived", "a3-highgpu-8g"))
    assert vm.maintenance.value == "MIGRATE"
    assert [disk.value for disk in vm.disk_types + many.disk_types] == ["pd-standard", "pd-ssd"]


def test_tpu_vms():
    node = {"accelerator_type": "v6e-8", "runtime_version": "v2-alpha-tpuv6e"}
    named, shaped, queued = read(
        resource("google_tpu_v2_vm", "named", **node),
        resource("google_tpu_v2_vm", "shaped", accelerator_config=[{"type": "V5P", "topology": "2x2x2"}]),
        resource("google_tpu_v2_queued_resource", "queued", tpu=[{"node_spec": [{"node": [node]}]}]),
    ).values()
    for pool in (named, queued):
        assert (pool.hardware.tpu_type.value, pool.runtime.value) == ("v6e-8", "v2-alpha-tpuv6e")
    assert (shaped.hardware.tpu.value, shaped.hardware.topology.value) == ("tpu-v5p-slice", "2x2x2")


def test_a_plan_is_never_edited():
    at = read(node_pool(node_count=3))["pool"].size.nodes.at
    assert "change the configuration" in at.document.read_only
    with pytest.raises(CannotEditError):
        at.document.splices(at.route, 4)
