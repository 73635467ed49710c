import json
import os
import tarfile
import threading
import zlib
from http.server import BaseHTTPRequestHandler, HTTPServer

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
        ("tpu-host-count", "overlays/dev/kustomization.yaml", 3, "overlays/dev/kustomization.yaml")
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


def test_a_named_chart_that_fails_gives_the_templates_own_words(cli):
    cli.write(CHART | {"charts/train/templates/job.yaml": '{{ required "a queue is needed" .Values.queue }}'})
    done = cli("check", "--render", "charts/train", env=with_programs("helm"))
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


POD = """\
apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}-work
spec:
  nodeSelector: {cloud.google.com/gke-accelerator: nvidia-l4}
  volumes: [{name: shm, emptyDir: {medium: Memory}}]
  containers:
  {{- if .Values.sidecar }}
  - {name: sidecar, image: proxy}
  {{- end }}
  - name: main
    image: train
    volumeMounts: [{name: shm, mountPath: /dev/shm}]
    resources:
      RESOURCES
"""
COUNTED = POD.replace("RESOURCES", "limits:\n        nvidia.com/gpu: {{ .Values.size }}")
TIED = {
    "chart/Chart.yaml": "apiVersion: v2\nname: work\nversion: 1.0.0\n",
    "chart/values.yaml": "size: 1\n",
    "chart/templates/pod.yaml": COUNTED,
    "env/common.yaml": "gpus: 16\nsize: 16\n",
    "env/prod.yaml": "size: 2\n",
    "chipgate.yaml": "charts: [{path: chart, values: [[env/common.yaml, 'env/p*.yaml']]}]",
}


def test_a_change_to_values_alone_is_rendered_and_reported_at_the_value_that_counts(cli):
    cli.write(TIED)
    env = with_programs("helm")
    assert cli("check", env=env).stdout.startswith("No findings: checked 1 item")
    cli.write({"env/prod.yaml": "gpu: 16\nsize: 16\n", "notes.txt": ""})
    report = cli.report("--changed", "env/prod.yaml", env=env)
    assert places(report) == [("gpu-request", "env/prod.yaml", 2, "env/prod.yaml")]
    assert ("chart/templates/pod.yaml", 17) in [(e["path"], e["line"]) for e in report["findings"][0]["related"]]
    assert cli("fix", "--changed", "env/prod.yaml", env=env).returncode == 1
    assert cli("check", "--changed", "notes.txt", env={"PATH": ""}).returncode == 0
    cli.write({"env/prod.yaml": "size: 16  # chipgate: ignore[gpu-request] on purpose\n"})
    assert cli("check", "--report-unused", env=env).returncode == 0


def test_a_mistake_that_releases_share_is_reported_once(cli):
    cli.write(TIED | {"env/prod.yaml": "a: 1", "env/preview.yaml": "a: 2"})
    assert cli.found(env=with_programs("helm")) == [("gpu-request", "env/common.yaml")]
    assert cli("fix", env=with_programs("helm")).stdout.count("error[gpu-request]") == 1


def recorded_origins(cli, *arguments):
    cli("check", "--update-baseline", *arguments, env=with_programs("helm", "kustomize"))
    return [entry["origin"] for entry in json.loads(cli.read(".chipgate-baseline.json"))["findings"]]


def test_an_update_keeps_the_entries_of_overlays_that_it_did_not_render(cli):
    overlays = [f"overlays/{name}/kustomization.yaml" for name in ("dev", "prod")]
    cli.write(OVERLAYS | dict.fromkeys(overlays, "resources: [../../base]"))
    assert recorded_origins(cli, "--render") == recorded_origins(cli, "--render", "overlays/dev") == overlays
    cli.write({"base/job.yaml": GOOD_JOB})
    assert recorded_origins(cli, "--render", "overlays/dev") == overlays[1:]
    (cli.folder / overlays[1]).unlink()
    assert recorded_origins(cli, "--render") == []


def test_an_update_drops_the_entries_of_the_policys_releases_once_they_render_clean(cli):
    cli.write(TIED | {"env/prod.yaml": "a: 1", "env/preview.yaml": "a: 2"})
    both = ["env/preview.yaml", "env/prod.yaml"]
    assert recorded_origins(cli) == recorded_origins(cli, "--render", "env/prod.yaml") == both
    assert recorded_origins(cli, "--render", "--values", "chart/values.yaml") == both
    cli.write({"env/prod.yaml": "size: 2"})
    assert recorded_origins(cli) == both[:1]


def test_a_corrupt_subchart_is_a_failed_render(cli):
    schema = tarfile.TarInfo("sub/values.schema.json")
    schema.size = 1_000_000
    packer = zlib.compressobj(level=0, wbits=31)
    start = packer.compress(schema.tobuf() + b" " * 500_000) + packer.flush(zlib.Z_FULL_FLUSH)
    cli.write(CHART | {"charts/train/charts/sub.tgz": start + b"\xff" * 50})
    done = cli("check", "--render", "charts/train", env=with_programs("helm"))
    assert (done.returncode, "helm template failed" in done.stderr) == (2, True)


def test_a_copied_block_is_reported_once_in_the_values(cli):
    template = POD.replace("RESOURCES", "{{- toYaml .Values.resources | nindent 6 }}")
    values = "resources:\n  limits:\n    nvidia.com/gpu: 1.5\n"
    cli.write(TIED | {"chart/templates/pod.yaml": template, "env/prod.yaml": values})
    report = cli.report(env=with_programs("helm"))
    assert [(path, line) for _, path, line, _ in places(report)] == [("env/prod.yaml", 3)]


def test_a_computed_value_is_reported_in_its_own_container(cli):
    cli.write(TIED | {"chart/templates/pod.yaml": COUNTED.replace(".Values.size", "mul .Values.size 8")})
    assert places(cli.report(env=with_programs("helm"))) == [
        ("gpu-request", "chart/templates/pod.yaml", 17, "env/prod.yaml")
    ]


def test_an_object_that_a_helper_writes_gets_no_caret(cli):
    helper = '{{ define "pod" }}' + COUNTED.replace("{{ .Values.size }}", "16") + "{{ end }}"
    cli.write(TIED | {"chart/templates/_pod.tpl": helper, "chart/templates/pod.yaml": '# a\n{{ include "pod" . }}'})
    env = with_programs("helm")
    assert ("gpu-request", "chart/templates/pod.yaml", None, "env/prod.yaml") in places(cli.report(env=env))
    assert "chart/templates/pod.yaml" in cli("check", env=env).stdout


def test_a_tied_values_file_that_is_missing_fails_the_run(cli):
    cli.write(TIED | {"chipgate.yaml": "charts: [{path: chart, values: [env/gone.yaml]}]"})
    done = cli("check", env=with_programs("helm"))
    assert (done.returncode, "env/gone.yaml does not exist" in done.stderr) == (2, True)


def test_what_was_only_found_and_fails_is_listed_and_checked_as_written(cli):
    needs = "{{- $queue := required 'a queue' .Values.queue }}\n".replace("'", '"')
    overlay = "resources: [job.yaml]\nconfigMapGenerator: [{name: a, envs: [.env]}]"
    pod = needs + COUNTED.replace("{{ .Values.size }}", "1.5")
    cli.write(CHART | {"charts/train/templates/job.yaml": pod, "app/kustomization.yaml": overlay})
    cli.write({"app/job.yaml": BAD_JOB})
    done = cli("check", "--render", env=with_programs("helm", "kustomize"))
    rows = done.stdout.partition("Not rendered, so checked as written:\n")[2]
    assert (done.returncode, "2 errors" in done.stdout, "pass --render" in done.stdout) == (1, True, False)
    assert ("app/.env does not exist" in rows, "templates/job.yaml:1: a queue" in rows) == (True, True)


def test_a_template_that_the_values_leave_out_is_still_checked(cli):
    pod = "{{- if .Values.enabled }}\n" + COUNTED.replace("{{ .Values.size }}", "1.5") + "{{- end }}\n"
    cli.write(CHART | {"charts/train/templates/pod.yaml": pod})
    plain, rendered = cli.report(), cli.report("--render", env=with_programs("helm"))
    assert places(rendered) == places(plain) != []
    assert rendered["summary"]["subjects"] == plain["summary"]["subjects"] == 2


@pytest.mark.parametrize(
    "files",
    [
        {"charts/train/templates/job.yaml": '{{ fail (printf "bad token %s" .Values.token) }}'},
        {"charts/train/templates/job.yaml": "{{ fail (b64enc .Values.token) }}"},
        {"charts/train/values.schema.json": '{"properties": {"token": {"pattern": "^a$"}}}'},
        {"app/kustomization.yaml": "secretGenerator: [{name: a, literals: [hunter2]}]"},
        {"app/kustomization.yaml": "resources: ['https://hunter2@example.invalid/a.yaml']"},
    ],
)
def test_a_failure_shows_no_value(cli, files):
    cli.write(CHART | {"charts/train/values.yaml": "topology: 4x8\ntoken: hunter2\n"} | files)
    done = cli("check", "--render", "--format", "json", env=with_programs("helm", "kustomize"))
    assert "not rendered" in done.stdout
    assert not any(secret in done.stdout + done.stderr for secret in ("hunter2", "aHVudGVyMg"))


@pytest.fixture
def served():
    """The address of a server that has a job at every path, and the paths that it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(BAD_JOB.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.mark.parametrize("reference", ["$ref", r"\u0024ref"])
def test_nothing_is_downloaded_unasked(cli, served, reference):
    url, asked = served
    dependency = f"dependencies: [{{name: a, version: 1.0.0, repository: '{url}'}}]"
    cli.write(
        CHART
        | {
            "charts/train/values.schema.json": f'{{"{reference}": "{url}/schema.json"}}',
            "needy/Chart.yaml": TIED["chart/Chart.yaml"] + dependency,
            "base/kustomization.yaml": f"resources: ['{url}/job.yaml']",
            "prod/kustomization.yaml": "resources: [../base]",
            "other/kustomization.yaml": "transformers: [change.yaml]",
            "other/change.yaml": f"{{apiVersion: builtin, kind: PatchTransformer, metadata: {{name: a}}, path: '{url}'}}",
        }
    )
    env = with_programs("helm", "kustomize")
    report = cli.report("--render", env=env)
    failed = {each["path"].split("/")[0] for each in report["unchecked"] if each["reason"].startswith("not rendered")}
    assert (asked, failed, report["failures"]) == ([], {"needy", "prod", "other"}, [])
    assert cli.found("--render", "--remote-bases", "prod", env=env) == [("tpu-host-count", "prod/kustomization.yaml")]
    assert asked == ["/job.yaml"]
