import json
import subprocess
import sys
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

import chipgate
from tests.support.checking import check_files, check_text, fired, write_files
from tests.support.manifests import GPU, pod, pod_spec
from tests.support.plans import node_pool, plan
from tests.support.terraform import call, tpu_pool, variable
from tests.support.variations import as_yaml

BAD, GOOD = '"3x3"', '"4x4"'
RULE = "tpu-topology-divisible"
BY_VARIABLE = tpu_pool("var.shape")
EITHER_WAY = 'locals {\n a = {shape = "3x3", zone = ""}\n b = data.a.b.c ? merge(local.a, {zone = "b"}) : local.a\n}'
GKE = "terraform-google-modules/kubernetes-engine/google"
EKS = "terraform-aws-modules/eks/aws"


def verdict(files, paths=(".",), **options):
    """Each finding's severity and file, and the text under its caret."""
    return [
        (
            each.severity,
            each.path,
            files[each.path].splitlines()[each.line - 1][each.column - 1 : each.location.span.end_column - 1],
        )
        for each in check_files(files, list(paths), **options).findings
    ]


def child(default=None):
    return {"pool/main.tf": BY_VARIABLE, "pool/variables.tf": variable("shape", default)}


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({"main.tf": tpu_pool(BAD)}, "main.tf"),
        ({"main.tofu": tpu_pool(BAD), "main.tf": tpu_pool(GOOD)}, "main.tofu"),
        ({"main.tf": tpu_pool("local.a.b[1]"), "l.tf": 'locals {\n a = {b = ["4x4", "3x3"]}\n}'}, "l.tf"),
        ({"main.tf": tpu_pool('lookup({}, "a", true ? "3x3" : "4x4")')}, "main.tf"),
        ({"main.tf": tpu_pool("local.b.shape") + EITHER_WAY}, "main.tf"),
        ({"main.tf": tpu_pool("each.value", head='for_each = {a = "4x4", b = "3x3"}')}, "main.tf"),
        ({"main.tf": tpu_pool('["4x4", "3x3"][count.index]', head="count = 2")}, "main.tf"),
        ({"main.tf": tpu_pool(BAD, head="count = var.on ? 1 : 0") + variable("on", "true")}, "main.tf"),
        ({"main.tf": BY_VARIABLE + variable("shape", GOOD), "terraform.tfvars": 'shape = "3x3"'}, "terraform.tfvars"),
        (
            {
                "main.tf": BY_VARIABLE + variable("shape"),
                "terraform.tfvars": 'shape = "4x4"',
                "a.auto.tfvars": 'shape = "3x3"',
            },
            "a.auto.tfvars",
        ),
        ({"main.tf": BY_VARIABLE + variable("shape"), "a.auto.tfvars.json": '{"shape": "3x3"}'}, "a.auto.tfvars.json"),
        ({"main.tf": call("./pool", shape=BAD), **child(GOOD)}, "main.tf"),
        ({"main.tf": call("./pool"), **child(BAD)}, "pool/variables.tf"),
        ({"main.tf": call("./pool", for_each='toset(["3x3"])', shape="each.key"), **child()}, "main.tf"),
        ({"main.tf": call("./a") + tpu_pool("module.pool.o"), "a/o.tf": 'output "o" { value = "3x3" }'}, "a/o.tf"),
        (
            {
                "main.tf": tpu_pool("var.p.shape")
                + variable("p", more='type = object({shape = optional(string, "3x3")})'),
                "terraform.tfvars": "p = {}",
            },
            "main.tf",
        ),
        ({"main.tf": tpu_pool(GOOD), "a_override.tf": tpu_pool(BAD)}, "a_override.tf"),
        ({"main.tf": "\ufeff# é\r\n" + tpu_pool(BAD).replace("\n", "\r\n")}, "main.tf"),
        ({"main.tf": ("# a pool\n" + tpu_pool(BAD)).replace("\n", "\r").replace("  ", "\xa0")}, "main.tf"),
    ],
)
def test_a_denial_points_at_where_the_value_is_written(files, path):
    assert verdict(files) == [("error", path, BAD)]


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({"main.tf": BY_VARIABLE + variable("shape", BAD)}, "main.tf"),
        ({"main.tf": tpu_pool('var.big ? "4x4" : "3x3"') + variable("big", "false")}, "main.tf"),
        ({"main.tf": call("./pool", shape="var.shape") + variable("shape", BAD), **child()}, "main.tf"),
        (child(BAD), "pool/variables.tf"),
        ({"main.tf": tpu_pool(BAD, head="count = length(data.a.b.c)")}, "main.tf"),
        ({"main.tf": call("./pool", for_each="data.a.b.c", shape=BAD), **child()}, "main.tf"),
        (
            {"main.tf": BY_VARIABLE + variable("shape"), "a.tfvars": 'shape = "4x4"', "env/b.tfvars": 'shape = "3x3"'},
            "env/b.tfvars",
        ),
    ],
)
def test_what_a_run_may_replace_only_warns(files, path):
    assert verdict(files) == [("warning", path, BAD)]
    assert path in {each.path for each in check_files(files, ["."]).unchecked if "can only warn" in each.reason}


@pytest.mark.parametrize(
    "text",
    [
        'resource "google_compute_reservation" "a" {\n specific_reservation {\n instance_properties {\n machine_type = "n1-standard-8"\n guest_accelerators {\n accelerator_type = "nvidia-tesla-t4"\n accelerator_count = @\n}\n}\n}\n}',
        'resource "google_workstations_workstation_config" "a" {\n host {\n gce_instance {\n machine_type = "n1-standard-8"\n accelerators {\n type = "nvidia-tesla-t4"\n count = @\n}\n}\n}\n}',
        'resource "google_compute_instance" "a" {\n machine_type = "n1-standard-8"\n scheduling { on_host_maintenance = "TERMINATE" }\n guest_accelerator {\n type = "nvidia-tesla-v100"\n count = 0\n}\n guest_accelerator {\n type = "nvidia-tesla-t4"\n count = @\n}\n}',
    ],
    ids=["reservation", "workstation", "after-one-that-is-switched-off"],
)
def test_other_machines_with_gpus(text):
    assert verdict({"main.tf": text.replace("@", "2")}) == []
    assert verdict({"main.tf": text.replace("@", "3")}) == [("error", "main.tf", "3")]


@pytest.mark.parametrize(
    "files",
    [
        {"main.tf": BY_VARIABLE + variable("shape")},
        {"main.tf": tpu_pool('try(data.a.b.shape, "3x3")')},
        {"main.tf": BY_VARIABLE + variable("shape", BAD), "terraform.tfvars": 'shape = "4x4"\nproject = <PROJECT_ID>'},
        {"main.tf": call("./pool", shape=GOOD), **child(BAD)},
        {"main.tf": tpu_pool("local.a") + "locals {\n a = local.b\n b = local.a\n}"},
        {"main.tf": tpu_pool("local.a"), "a.tf": 'locals { a = "4x4" }', "b.tf": 'locals { a = "3x3" }'},
        {"main.tf": call(GKE, node_pools='[{name = "a", accelerator_type = "nvidia-l4", tpu_topology = "3x3"}]')},
        {"main.tf": call(GKE, node_pools='[{name = "a", machine_type = "g2-standard-4"}]')},
    ],
)
def test_what_passes(files):
    report = check_files(files, ["."])
    assert (report.findings, report.subjects > 0) == ([], True)


@pytest.mark.parametrize(
    "files",
    [
        {"main.tf": tpu_pool(BAD, head="count = 0")},
        {"main.tf": tpu_pool(BAD, head="for_each = {}")},
        {"main.tf": call("./pool", count="0", shape=BAD), **child()},
    ],
)
def test_a_pool_that_is_not_created_is_listed(files):
    report = check_files(files, ["."])
    assert (report.findings, ["is not created" in each.reason for each in report.unchecked]) == ([], [True])


def test_a_named_tfvars_file_denies():
    files = {"main.tf": BY_VARIABLE + variable("shape"), "a.tfvars": 'shape = "4x4"', "env/b.tfvars": 'shape = "3x3"'}
    denied = [("error", "env/b.tfvars", BAD)]
    assert verdict(files, var_files=["a.tfvars", "env/b.tfvars"]) == verdict(files, ["env/b.tfvars"]) == denied
    assert verdict(files, var_files=["env/b.tfvars", "a.tfvars"]) == []
    with pytest.raises(chipgate.ChipgateError, match="tfvars: no such file"):
        verdict(files, var_files=["c.tfvars"])


def test_a_value_of_the_wrong_type_denies_unless_it_is_a_default():
    assert verdict({"main.tf": tpu_pool(nodes="1.5")}) == [("error", "main.tf", "1.5")]
    assert verdict({"main.tf": tpu_pool(nodes="var.n") + variable("n", "1.5")}) == [("warning", "main.tf", "1.5")]


def test_a_cluster_may_be_newer_than_its_minimum():
    cluster = 'resource "google_container_cluster" "lab" {\n  min_master_version = "1.31"\n}\n'
    pool = 'resource "google_container_node_pool" "a" {{\n cluster = google_container_cluster.lab.id\n {}\n node_config {{ machine_type = "a4-highgpu-8g" }}\n}}'
    assert verdict({"main.tf": cluster + pool.format("")}) == [("warning", "main.tf", '"1.31"')]
    assert verdict({"main.tf": cluster + pool.format('version = "1.30"')}) == [("error", "main.tf", '"1.30"')]


@pytest.mark.parametrize(
    ("text", "severity", "shown"),
    [
        (
            call(
                GKE,
                node_pools='[{name = "a", machine_type = "g2-standard-4", accelerator_type = "nvidia-l4", accelerator_count = 3}]',
            ),
            "error",
            "3",
        ),
        (
            call(
                f"{GKE}//modules/beta-private-cluster",
                node_pools='[{name = "a", machine_type = "ct6e-standard-4t", disk_type = "hyperdisk-balanced", placement_policy = "COMPACT", tpu_topology = "3x3"}]',
            ),
            "error",
            BAD,
        ),
        (
            call(f"{GKE}//modules/gke-node-pool", node_config='{machine_type = "g4-standard-12"}'),
            "error",
            '"g4-standard-12"',
        ),
        (
            call(
                EKS,
                eks_managed_node_groups='{a = {instance_types = ["g5g.xlarge"], ami_type = "AL2023_x86_64_NVIDIA"}}',
            ),
            "error",
            '"AL2023_x86_64_NVIDIA"',
        ),
        (
            call(
                EKS,
                cluster_name='"a"',
                eks_managed_node_group_defaults='{ami_type = "AL2023_x86_64_STANDARD"}',
                eks_managed_node_groups='{a = {instance_types = ["g5.xlarge"]}}',
            ),
            "warning",
            '"AL2023_x86_64_STANDARD"',
        ),
        (
            call(EKS, eks_managed_node_groups='{a = {instance_types = ["g5.xlarge"]}}'),
            "warning",
            '{instance_types = ["g5.xlarge"]}',
        ),
    ],
)
def test_the_arguments_of_public_modules(text, severity, shown):
    assert verdict({"main.tf": text}) == [(severity, "main.tf", shown)]


@pytest.mark.parametrize(
    "settings", ['pre_bootstrap_user_data = "dnf install nvidia-open"', "ami_id = data.a.b.id", "create = false"]
)
def test_an_eks_group_that_may_bring_its_own_driver(settings):
    groups = f'{{a = {{instance_types = ["g5.xlarge"], {settings}}}}}'
    assert verdict({"main.tf": call(EKS, eks_managed_node_groups=groups)}) == []


def test_a_sensitive_value_is_never_shown():
    files = {"main.tf": BY_VARIABLE + variable("shape", more="sensitive = true"), "terraform.tfvars": 'shape = "7x13"'}
    report = check_files(files, ["."])
    assert (report.findings, report.subjects, "7x13" in json.dumps(report.as_dict())) == ([], 1, False)


def test_a_broken_file_hides_no_other():
    broken = 'resource "a" "b" {\n  tpu_topology = = "4x4"\n}\n'
    report = check_files({"a.tf": broken, "b.tf": tpu_pool(BAD), "c.tf": "{% if a %}\n" + broken}, ["."])
    assert [(each.rule, each.path, each.line) for each in report.findings] == [
        ("input-syntax", "a.tf", 2),
        (RULE, "b.tf", 10),
    ]
    assert [each.path for each in report.unread] == ["a.tf", "c.tf"]


def test_a_request_in_helm_values_is_unread_beside_a_pool_that_is_read():
    release = 'resource "helm_release" "a" {\n  values = ["nvidia.com/gpu: 1"]\n}\n'
    report = check_text(tpu_pool() + release, "main.tf")
    assert (report.subjects, [each.reason for each in report.unread]) == (
        1,
        ["helm_release.a.values on line 14 goes into nothing that chipgate checks"],
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (tpu_pool("[" * 5000 + "]" * 5000), "nested more than 64"),
        (tpu_pool("1" + " + 1" * 5000), "nested more than 64"),
        (tpu_pool(head="a {\n" * 100 + "}\n" * 100), "nested more than 64"),
        (tpu_pool(head="count = 1000000000"), "more than 5,000 modules and resources"),
        (tpu_pool() + call("./"), "more than 16 levels"),
        (tpu_pool("[for a in range(999) : [for b in range(999) : 1]]"), "500,000 steps"),
    ],
    ids=range(6),
)
def test_limits(text, message):
    [finding] = check_text(text, "main.tf").findings
    assert (finding.rule, message in finding.message) == ("input-limit", True)


def test_text_that_is_nested_past_the_grammar_gets_a_located_error():
    [finding] = check_text(tpu_pool('"${' * 5000 + "1" + '}"' * 5000), "main.tf").findings
    assert (finding.rule, finding.line in range(1, 11)) == ("input-syntax", True)


MANIFEST = textwrap.indent("---\n" + as_yaml([pod(pod_spec(limits={GPU: 1.5}))]), "    ")
VALUES = "    name: ${var.name}\n    resources:\n      limits:\n        nvidia.com/gpu: 1.5\n"


@pytest.mark.parametrize("text", [MANIFEST, VALUES], ids=["manifest", "values"])
@pytest.mark.parametrize(("count", "severities"), [("1", ["error"]), ("data.a.b.c", ["warning"]), ("0", [])])
def test_a_here_document(text, count, severities):
    files = {"main.tf": f'resource "a" "b" {{\n  count = {count}\n  body = <<-YAML\n{text}  YAML\n}}\n'}
    assert verdict(files) == [(severity, "main.tf", "1.5") for severity in severities]
    assert bool(check_files(files).unread) == (count == "0")


def test_a_long_chain_of_references_is_unknown():
    chain = "".join(f"a{index} = try(local.a{index + 1})\n" for index in range(2000))
    report = check_text(tpu_pool("local.a0") + f'locals {{\n{chain}a2000 = "3x3"\n}}', "main.tf")
    assert (report.findings, report.subjects) == ([], 1)


@pytest.mark.parametrize(("machine", "severity"), [('"g2-standard-24"', "error"), ("var.machine", "warning")])
def test_source_as_the_cluster(machine, severity):
    files = {
        "infra/main.tf": f'resource "google_container_cluster" "a" {{}}\nresource "google_container_node_pool" "a" {{\n node_count = 1\n node_config {{ machine_type = {machine} }}\n}}\n'
        + variable("machine", '"g2-standard-24"'),
        "fits.yaml": as_yaml([pod(pod_spec(limits={GPU: 1}))]),
        "large.yaml": as_yaml([pod(pod_spec(limits={GPU: 4}))]),
    }
    assert not check_files(files, ["fits.yaml"], cluster="infra").findings
    assert {
        each.severity
        for each in check_files(files, ["large.yaml"], cluster="infra").findings
        if each.rule == "cluster-fit"
    } == {severity}


def test_hcl_is_loaded_only_for_a_module_about_accelerators(tmp_path):
    write_files(tmp_path, {"main.tf": 'resource "google_compute_network" "a" {}'})
    code = "import chipgate, sys; chipgate.check_paths('.'); print('tree_sitter_hcl' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True).stdout.strip() == b"False"


def _through(way, values, body):
    """Files in which `v.NAME` in the body has each of the values."""
    literal = json.dumps(values)
    return {
        "local": {"main.tf": f"locals {{\n v = {literal}\n}}\n" + body.replace("v.", "local.v.")},
        "tfvars": {"main.tf": variable("v") + body.replace("v.", "var.v."), "terraform.tfvars": f"v = {literal}"},
        "module": {"main.tf": call("./m", v=literal), "m/main.tf": variable("v") + body.replace("v.", "var.v.")},
        "for_each": {"main.tf": body.replace("v.", "each.value.").replace("#", f"for_each = {{a = {literal}}}")},
        "public": {"main.tf": call(GKE, node_pools=f"[{literal}]")},
    }[way]


POOL = """\
resource "google_container_node_pool" "pool" {
  #
  name       = v.name
  node_count = v.node_count
  node_config {
    machine_type = v.machine_type
    disk_type    = v.disk_type
    dynamic "guest_accelerator" {
      for_each = v.accelerator_count > 0 ? [v.accelerator_type] : []
      content {
        type  = guest_accelerator.value
        count = v.accelerator_count
      }
    }
  }
  dynamic "placement_policy" {
    for_each = compact([v.tpu_topology])
    iterator = shape
    content {
      type         = "COMPACT"
      tpu_topology = shape.value
    }
  }
}
"""


@given(
    way=st.sampled_from(["local", "tfvars", "module", "for_each", "public"]),
    machine=st.sampled_from(
        ["ct6e-standard-4t", "ct5p-hightpu-4t", "g2-standard-24", "a3-highgpu-8g", "n1-standard-8"]
    ),
    topology=st.sampled_from(["", "2x2", "3x3", "4x4", "2x2x2"]),
    nodes=st.integers(0, 4),
    gpu=st.sampled_from(["nvidia-l4", "nvidia-tesla-t4", "nvidia-h100-80gb"]),
    gpus=st.sampled_from([0, 0, 1, 2, 3, 8]),
    disk=st.sampled_from(["pd-standard", "hyperdisk-balanced"]),
)
def test_source_and_plan_give_the_same_verdict(way, machine, topology, nodes, gpu, gpus, disk):
    values = {"name": "pool", "machine_type": machine, "tpu_topology": topology, "node_count": nodes, "disk_type": disk}
    values |= {
        "accelerator_type": gpu,
        "accelerator_count": gpus,
        "autoscaling": False,
        "placement_policy": topology and "COMPACT",
    }
    config = {"disk_type": disk, "guest_accelerator": [{"type": gpu, "count": gpus}] if gpus else []}
    placement = [{"type": "COMPACT", "tpu_topology": topology}] if topology else []
    planned = check_text(
        plan(node_pool(machine_type=machine, config=config, node_count=nodes, placement_policy=placement)), "plan.json"
    )
    written = check_files(_through(way, values, POOL), ["."])
    assert fired(written) == fired(planned)
    assert {each.message for each in written.findings} == {each.message for each in planned.findings}
