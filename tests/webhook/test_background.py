import threading

from prometheus_client.parser import text_string_to_metric_families

from chipgate_webhook.background import Background, FileWatch
from chipgate_webhook.telemetry.providers import Telemetry
from tests.support.processes import PATIENCE_SECONDS


def test_a_task_that_fails_is_counted_and_retried_before_its_next_round():
    telemetry, rounds, succeeded = Telemetry(), iter([0, 0, 1]), threading.Event()

    def step():
        if 1 / next(rounds):
            succeeded.set()

    background = Background(telemetry.metrics)
    background.repeat("flaky", step, seconds=3600, longest_retry=0.01)
    assert succeeded.wait(PATIENCE_SECONDS)
    background.stop()
    families = text_string_to_metric_families(telemetry.prometheus_text().decode())
    (failures,) = next(family.samples for family in families if family.name == "chipgate_task_failures")
    assert (failures.labels, failures.value) == ({"task": "flaky"}, 2)


def test_a_file_is_reported_once_and_never_half_written(tmp_path):
    path, seen = tmp_path / "policy", []
    path.write_text("old")
    watch = FileWatch([path], lambda: seen.append(path.read_text() if path.exists() else None))
    for text in ("old", "old", "", "ne", "new", "new", "new"):
        path.write_text(text)
        watch.poll()
    path.unlink()
    watch.poll()
    watch.poll()
    assert seen == ["new", None]
