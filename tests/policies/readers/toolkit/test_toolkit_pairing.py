import pytest

from chipgate.readers import toolkit
from tests.support.blueprints import blueprint, deployment, module
from tests.support.reading import read_first, reading_of, seen

OPEN = blueprint(module("pool"), static_node_count=None)
SET = blueprint(module("pool"), static_node_count=1)


def counts(files, **options):
    return [pool.size.nodes for pool in read_first(toolkit, files, **options)]


@pytest.mark.parametrize(
    ("name", "other", "paired"),
    [
        ("tpu.yaml", "tpu-deployment.yaml", True),
        ("tpu.yml", "tpu_deployment.yml", True),
        ("tpu.yaml", "tpu-deployment-prod.yaml", True),
        ("tpu-advanced.yaml", "tpu-deployment.yaml", True),
        ("tpu-blueprint.yaml", "tpu-deployment.yaml", True),
        ("tpu-lustre-blueprint.yaml", "tpu-deployment.yaml", True),
        ("blueprint.yaml", "deployment.yaml", True),
        ("tpu.yaml", "deployment.yaml", False),
        ("tpu7x.yaml", "tpu-deployment.yaml", False),
        ("tpu.yaml", "tpu-7x-deployment.yaml", False),
        ("tpu.yaml", "tpu-values.yaml", False),
    ],
)
def test_files_pair_by_name(name, other, paired):
    files = {name: OPEN, other: deployment(static_node_count=4)}
    [pool] = read_first(toolkit, files)
    assert seen(pool.size.nodes) == (("written", 4) if paired else "unknown")
    assert [document.path for document in pool.also_from] == [other] * paired
    assert toolkit.blueprints_for(other, reading_of(files)) == [name] * paired


def test_the_longest_shared_name_wins():
    files = {"tpu-7x.yaml": OPEN, "tpu-deployment.yaml": deployment(static_node_count=4)}
    files["tpu-7x-deployment.yaml"] = deployment(static_node_count=8)
    assert [count.value for count in counts(files)] == [8]
    assert toolkit.blueprints_for("tpu-deployment.yaml", reading_of(files)) == []


@pytest.mark.parametrize("text", [SET, blueprint(module("pool"))], ids=["set", "undeclared"])
def test_a_file_that_may_serve_another_blueprint_only_fills_empty_variables(text):
    [count] = counts({"tpu-7x.yaml": text, "tpu-deployment.yaml": deployment(static_node_count=4)})
    assert count.unknown


def test_a_kubernetes_deployment_is_no_deployment_file():
    [count] = counts({"tpu.yaml": SET, "tpu-deployment.yaml": "kind: Deployment\nvars: {static_node_count: 4}"})
    assert count.value == 1


def test_an_unreadable_deployment_file_might_set_anything():
    [pool] = read_first(toolkit, {"tpu.yaml": SET, "tpu-deployment.yaml": "vars: [unclosed"})
    assert pool.size.nodes.unknown
    assert pool.hardware.machine_type.unknown


def test_a_deployment_file_alone_gives_nothing():
    assert read_first(toolkit, {"tpu-deployment.yaml": deployment(static_node_count=4), "tpu.yaml": SET}) == []


def test_each_named_file_is_paired_alone_and_in_place_of_the_one_beside():
    files = {"tpu.yaml": SET, "tpu-deployment.yaml": deployment(static_node_count=2)}
    files |= {"a.yaml": deployment(static_node_count=4), "b.yaml": deployment(zone="us-east5-a")}
    found = counts(files, deployments=("a.yaml", "b.yaml"))
    assert [(count.value, count.at.document.path) for count in found] == [(4, "a.yaml"), (1, "tpu.yaml")]


def test_an_empty_variable_in_the_deployment_file_erases_the_blueprints():
    [count] = counts({"tpu.yaml": SET, "tpu-deployment.yaml": deployment(static_node_count=None)})
    assert (count.state, count.given, count.at.document.path) == ("unknown", True, "tpu-deployment.yaml")


def test_a_variable_is_replaced_whole():
    text = blueprint(module("pool", static_node_count="$(vars.size.nodes)"), size={"nodes": 2})
    [count] = counts({"tpu.yaml": text, "tpu-deployment.yaml": deployment(size={"disk": 100})})
    assert count.unknown


def test_the_command_line_wins_and_is_read_as_yaml():
    files = {"tpu.yaml": SET, "tpu-deployment.yaml": deployment(static_node_count=2)}
    [pool] = read_first(toolkit, files, variables={"static_node_count": "16", "zones": "[a, b]", "gke_version": "1.30"})
    assert (pool.size.nodes.value, pool.size.nodes.at.field) == (16, "--vars static_node_count")
    assert pool.size.zones == 2
    assert pool.hardware.gke_version.spelling == "1.30"


@pytest.mark.parametrize("text", ["", "[unclosed"])
def test_a_command_line_value_that_is_no_yaml_is_unknown(text):
    [count] = counts({"tpu.yaml": SET}, variables={"static_node_count": text})
    assert count.unknown
