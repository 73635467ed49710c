import os

import pytest

from tests.support.programs import program
from tests.support.samples import BAD_JOB, GOOD_JOB

CHART = {
    "charts/train/Chart.yaml": "apiVersion: v2\nname: trainer\nversion: 1.0.0\n",
    "charts/train/values.yaml": "topology: 4x8\n",
    "charts/train/templates/job.yaml": "{{- if true }}\n"
    + GOOD_JOB.replace("4x8", "{{ .Values.topology }}")
    + "{{- end }}\n",
    "large.yaml": "topology: 8x8\n",
}
PATCH = '[{"op": "replace", "path": "/spec/parallelism", "value": PODS}]'
OVERLAYS = {
    "base/job.yaml": GOOD_JOB.replace("parallelism: 8", "parallelism: 1"),
    "base/kustomization.yaml": "resources: [job.yaml]\n",
    **{
        f"overlays/{name}/kustomization.yaml": "resources: [../../base]\nnamePrefix: x-\n"
        f"patches: [{{target: {{kind: Job}}, patch: '{PATCH.replace('PODS', pods)}'}}]\n"
        for name, pods in (("prod", "8"), ("dev", "2"))
    },
}


def with_programs(*names):
    return {"PATH": os.pathsep.join(os.path.dirname(program(name)) for name in names)}


def places(report):
    return [(each["rule"], each["path"], each["line"], each["origin"]) for each in report["findings"]]


def test_a_chart_is_checked_with_its_values_and_reported_in_its_template(cli):
    cli.write(CHART)
    env = with_programs("helm")
    assert places(cli.report("--render", env=env)) == places(cli.report()) == []
    assert places(cli.report("--render", "--values", "large.yaml", env=env)) == [
        ("tpu-host-count", "charts/train/templates/job.yaml", 9, "trainer/templates/job.yaml")
    ]


def test_a_changed_values_file_renders_its_chart(cli):
    cli.write(CHART | {"charts/train/values.yaml": "topology: 8x8\n", "other/job.yaml": BAD_JOB})
    found = cli.found("--render", "--changed", "charts/train/values.yaml", env=with_programs("helm"))
    assert found == [("tpu-host-count", "charts/train/templates/job.yaml")]


@pytest.mark.parametrize("paths", [[], ["base/job.yaml"]])
def test_each_overlay_is_built_and_its_base_is_not_judged_alone(cli, paths):
    cli.write(OVERLAYS)
    assert places(cli.report(*paths)) == []
    assert places(cli.report("--render", *paths, env=with_programs("kustomize"))) == [
        ("tpu-host-count", "base/job.yaml", 8, "overlays/dev/kustomization.yaml")
    ]


def test_rendered_output_on_standard_input_names_its_template(cli):
    done = cli("check", "-", stdin=f"---\n# Source: trainer/templates/job.yaml\n{BAD_JOB}")
    assert "= rendered from trainer/templates/job.yaml" in done.stdout


def test_a_missing_program_is_an_error_and_the_rest_is_checked(cli):
    cli.write(CHART | OVERLAYS | {"job.yaml": BAD_JOB})
    done = cli("check", "--render", env={"PATH": ""})
    assert (done.returncode, "job.yaml:8:16" in done.stdout) == (2, True)
    assert "charts/train: --render needs helm on PATH" in done.stderr
    assert "overlays/dev: --render needs kustomize or kubectl on PATH" in done.stderr


def test_a_failed_render_gives_the_programs_own_words(cli):
    cli.write(CHART | {"charts/train/templates/job.yaml": '{{ required "a queue is needed" .Values.queue }}'})
    done = cli("check", "--render", env=with_programs("helm"))
    assert done.returncode == 2
    assert "charts/train: helm template failed" in done.stderr
    assert "a queue is needed" in done.stderr


def test_a_chart_is_found_from_its_templates_and_hides_no_other_file(cli):
    cli.write(CHART | {"charts/train/jobs/a.yaml": BAD_JOB})
    env, values = with_programs("helm"), ("--render", "--values", "large.yaml")
    assert cli.found("--render", env=env) == [("tpu-host-count", "charts/train/jobs/a.yaml")]
    in_template = [("tpu-host-count", "charts/train/templates/job.yaml")]
    assert cli.found(*values, "charts/train/templates", env=env) == in_template
    assert cli.found(*values, "--changed", "large.yaml", env=env) == in_template


def test_an_overlay_has_its_own_target_and_its_own_baseline_entries(cli):
    policy = "rules: {tpu-host-count: off}\ntargets: [{paths: [overlays/NAME/**], cluster: {gke_version: '1.28'}}]"
    cli.write(OVERLAYS | {"chipgate.yaml": policy.replace("NAME", "dev")})
    env = with_programs("kustomize")
    assert [origin for *_, origin in places(cli.report("--render", env=env))] == ["overlays/dev/kustomization.yaml"]
    cli("check", "--render", "--update-baseline", env=env)
    cli("check", "--update-baseline")
    assert cli.found("--render", env=env) == []
    cli.write({"chipgate.yaml": policy.replace("NAME", "prod")})
    assert cli.found("--render", env=env) == [("gke-min-version", "base/job.yaml")]
