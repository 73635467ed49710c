import pytest
from inline_snapshot import snapshot

from chipgate.errors import PolicyError
from chipgate.policy.file import load_policy, policy_from
from chipgate.policy.layers import MOST_FILES
from tests.support.checking import write_files

PLUGIN = '''\
from pathlib import Path

from chipgate import Workload, rule

Path("ran").touch()


@rule("site-shared", on=Workload)
def shared(workload, context):
    """Says nothing."""
'''
SHARED = "extends: ../shared/base.yaml\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(own, base="{}", more=None, **options):
        write_files(tmp_path, {"repo/chipgate.yaml": own, "shared/base.yaml": base, **(more or {})})
        return load_policy("repo/chipgate.yaml", **options)

    return load


def test_what_a_file_writes_wins_and_the_rest_is_inherited(load):
    base = """
help_url: https://wiki.example.com/gpus
cluster: {gke_version: "1.34", autopilot: true, driver_version: "580"}
rules: {gke-min-version: {severity: warning, recommended: false}, gpu-memory: off}
namespaces: {lab: {rules: {gpu-memory: info, gpu-request: info}}}
admission: {mode: warn, fail_closed: true, strict_children: true, namespaces: {a: audit}, rules: {gpu-memory: audit}}
exemptions: [{rule: gpu-request, name: a, reason: theirs}]
"""
    own = """
cluster: {gke_version: "1.35", autopilot: false}
rules: {gke-min-version: error}
namespaces: {lab: {rules: {gpu-request: off}}}
admission: {fail_closed: false, namespaces: {b: enforce}}
exemptions: [{rule: gpu-request, name: b, reason: ours}]
"""
    policy = load(SHARED + own, base)
    assert policy.files == ("shared/base.yaml", "repo/chipgate.yaml")
    assert policy.help_url == "https://wiki.example.com/gpus"
    assert (policy.cluster.gke_version, policy.cluster.autopilot, policy.cluster.driver_version) == (
        "1.35",
        False,
        "580",
    )
    assert policy.severities_in("lab") == {"gke-min-version": "error", "gpu-memory": "info", "gpu-request": "off"}
    assert policy.options["gke-min-version"] == {"recommended": False}
    admission = policy.admission
    assert (admission.mode, admission.fail_closed, admission.strict_children) == ("warn", False, True)
    assert (admission.namespaces, admission.rules) == ({"a": "audit", "b": "enforce"}, {"gpu-memory": "audit"})
    assert [(each.reason, each.file, each.line) for each in policy.exemptions] == [
        ("ours", "repo/chipgate.yaml", 7),
        ("theirs", "shared/base.yaml", 7),
    ]


def test_a_file_that_is_reached_twice_counts_once_and_the_last_listed_wins(load):
    more = {
        "shared/a.yaml": "extends: base.yaml\nrules: {gpu-memory: info, gpu-request: info}",
        "shared/b.yaml": "extends: ./base.yaml\nrules: {gpu-request: warning}",
    }
    policy = load("extends: [../shared/a.yaml, ../shared/b.yaml]", "rules: {gpu-memory: off}", more)
    assert policy.severities == {"gpu-memory": "info", "gpu-request": "warning"}


def test_a_site_rule_and_a_kind_are_replaced_and_a_catalog_entry_is_corrected(load):
    def text(word, severity):
        return (
            f"site_rules: [{{id: site-a, require: 'true', message: {word}, severity: {severity}}}]\n"
            f"kinds: [{{group: a.example, kind: T, plural: {word}, pods: [{{path: spec.template}}]}}]\n"
        )

    base = "catalog: {devices: {acme: {vendor: Acme, counts_as: gpus, resource: acme.example/gpu}}}"
    own = "catalog: {devices: {acme: {resource: acme.example/chip}}}"
    policy = load(SHARED + text("ours", "warning") + own, text("theirs", "off") + base)
    assert [(rule.summary, rule.severity) for rule in policy.rules if rule.id == "site-a"] == [("ours.", "warning")]
    assert policy.severities == {}
    assert [kind.plural for kind in policy.catalog.kinds.values()] == ["ours"]
    assert {"acme.example/gpu", "acme.example/chip"} & set(policy.catalog.devices.resources) == {"acme.example/chip"}


def test_patterns_of_a_shared_file_apply_here_and_those_of_a_file_above_to_its_own_tree(load):
    policy = load("extends: [../shared/base.yaml, ../root.yaml]", "exclude: [/a]", {"root.yaml": "exclude: [/repo/b]"})
    assert [policy.excludes(path) for path in ("repo/a", "shared/a", "repo/b", "repo/repo/b")] == [True, False] * 2


def test_a_plugin_is_found_beside_the_file_that_lists_it_and_loads_once(load):
    own = SHARED + "plugins: [../shared/site.py]\nadmission: {rules: {site-shared: warn}}"
    assert load(own, "plugins: [site.py]", {"shared/site.py": PLUGIN}).rules[-1].id == "site-shared"


def test_extending_is_no_way_to_run_code_from_a_policy_that_was_only_found(load, tmp_path):
    files = (SHARED + "rules: {site-shared: info}", "\nplugins: [site.py]", {"shared/site.py": PLUGIN})
    with pytest.raises(PolicyError, match=r"^shared/base.yaml:2: plugins: .* pass --config repo/chipgate.yaml "):
        load(*files, listed="refuse")
    load(*files, listed="skip")
    load(*files, plugins=False)
    assert not (tmp_path / "ran").exists()
    load(*files)
    assert (tmp_path / "ran").exists()


def test_a_list_of_cluster_files_replaces_the_inherited_one(load):
    policy = load(SHARED + "cluster: {files: []}", "cluster: {files: [only-theirs.yaml], complete: true}")
    assert policy.cluster.complete


def test_a_mapping_extends_from_the_working_folder(load):
    load("{}", "rules: {gpu-memory: off}")
    assert policy_from({"extends": "shared/base.yaml"}).is_off("gpu-memory")


@pytest.mark.parametrize(
    ("own", "base", "message"),
    [
        ("\nextends: gone.yaml", "", snapshot("repo/chipgate.yaml:2: extends: there is no file repo/gone.yaml")),
        (
            "extends:\n- ../shared/base.yaml\n- ../shared",
            "",
            snapshot("repo/chipgate.yaml:3: extends[1]: there is no file shared"),
        ),
        (
            "extends: https://example.com/p.yaml",
            "",
            snapshot(
                "repo/chipgate.yaml:1: extends: this takes a file, and fetches nothing; check the shared policy out beside yours"
            ),
        ),
        ("extends: 3", "", snapshot("repo/chipgate.yaml:1: extends: must be a valid list")),
        (
            "extends: chipgate.yaml",
            "",
            snapshot(
                "repo/chipgate.yaml:1: extends: a policy cannot extend itself: repo/chipgate.yaml -> repo/chipgate.yaml"
            ),
        ),
        (
            SHARED,
            "\nextends: ../repo/chipgate.yaml",
            snapshot(
                "shared/base.yaml:2: extends: a policy cannot extend itself: repo/chipgate.yaml -> shared/base.yaml -> repo/chipgate.yaml"
            ),
        ),
        (
            SHARED,
            "\n\nrules: {gpu-memry: off}",
            snapshot("shared/base.yaml:3: rules.gpu-memry: there is no rule gpu-memry; did you mean gpu-memory?"),
        ),
        (
            SHARED,
            "\na: [",
            snapshot("shared/base.yaml:2: did not find expected node content while parsing a flow node"),
        ),
        (
            SHARED + "catalog: {cuda: {}}",
            "\ncatalog: {tpus: {v9: {labl: x}}}",
            snapshot("shared/base.yaml:2: catalog.tpus: v9: Object contains unknown field `labl`"),
        ),
        (
            SHARED,
            "\ncluster: {files: [nodes.yaml]}",
            snapshot("shared/base.yaml:2: cluster.files: shared/nodes.yaml: no such file or folder"),
        ),
        (
            SHARED,
            "namespaces:\n  lab: {rule: {}}",
            snapshot("shared/base.yaml:2: namespaces.lab.rule: unknown key; did you mean rules?"),
        ),
        (
            SHARED,
            "namespaces:\n  lab: {rules: {gpu-memry: off}}",
            snapshot(
                "shared/base.yaml:2: namespaces.lab.rules.gpu-memry: there is no rule gpu-memry; did you mean gpu-memory?"
            ),
        ),
        (
            SHARED,
            "admission:\n  rules: {gpu-memry: warn}",
            snapshot(
                "shared/base.yaml:2: admission.rules.gpu-memry: there is no rule gpu-memry; did you mean gpu-memory?"
            ),
        ),
        (
            SHARED,
            "rules:\n  gpu-memory: {mode: warn}",
            snapshot(
                "shared/base.yaml:2: rules.gpu-memory.mode: gpu-memory has no option mode; a rule's mode goes under admission.rules"
            ),
        ),
        (
            SHARED,
            "exemptions: [{rule: gpu-memory, reason: a, labels: {old: true}}]",
            snapshot("shared/base.yaml:1: exemptions[0].labels.old: a label's value is text: put it in quotes"),
        ),
        (
            SHARED,
            "help_url: ask us",
            snapshot(
                "shared/base.yaml:1: help_url: must be an address such as https://wiki.example.com/accelerators, without blanks"
            ),
        ),
    ],
)
def test_a_fault_is_told_of_the_file_and_line_that_has_it(load, own, base, message):
    with pytest.raises(PolicyError) as refusal:
        load(own, base)
    assert str(refusal.value) == message


def test_the_number_of_files_is_bounded(load):
    chain = {f"repo/{number}.yaml": f"extends: {number + 1}.yaml" for number in range(MOST_FILES)}
    with pytest.raises(PolicyError, match=f"at most {MOST_FILES} files"):
        load("extends: 0.yaml", more=chain)
