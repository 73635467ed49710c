"""Metrics are plain numbers that OpenTelemetry reads when asked. Every label takes values from a fixed set."""

from collections import defaultdict
from collections.abc import Iterable
from typing import get_args

from opentelemetry.metrics import CallbackOptions, Meter, Observation

from chipgate.rules import builtin_rules
from chipgate_webhook.admission.decision import ENGINE
from chipgate_webhook.admission.review import Reason
from chipgate_webhook.telemetry.latency import Latency


class Counter:
    def __init__(self, meter: Meter, name: str, description: str, *labels: str) -> None:
        self._labels = labels
        self._counts: defaultdict[tuple[str, ...], int] = defaultdict(int)
        meter.create_observable_counter(name, [self._observe], description=description)

    def add(self, *values: str) -> None:
        self._counts[values] += 1

    def expect(self, *values: str) -> None:
        """Start a series at zero. Prometheus sees no increase in one that first appears as 1."""
        self._counts.setdefault(values, 0)

    def _observe(self, _: CallbackOptions) -> Iterable[Observation]:
        for values, count in self._counts.copy().items():
            yield Observation(count, dict(zip(self._labels, values, strict=True)))


class Gauge:
    """Left out until it has a value."""

    def __init__(self, meter: Meter, name: str, description: str, unit: str = "") -> None:
        self.value: float | None = None
        meter.create_observable_gauge(name, [self._observe], unit=unit, description=description)

    def _observe(self, _: CallbackOptions) -> Iterable[Observation]:
        return [] if self.value is None else [Observation(self.value)]


class Metrics:
    def __init__(self, meter: Meter, latency: Latency) -> None:
        self.latency = latency
        self.reviews = Counter(
            meter, "chipgate.reviews", "Reviews answered.", "webhook", "operation", "kind", "outcome"
        )
        self.findings = Counter(
            meter, "chipgate.findings", "Findings, and what became of them.", "rule", "severity", "outcome"
        )
        self.unchecked = Counter(meter, "chipgate.unchecked", "Checks that applied but could not be decided.", "rule")
        self.crashes = Counter(meter, "chipgate.rule.crashes", "Rules that raised an exception.", "rule")
        self.bad_requests = Counter(meter, "chipgate.bad_requests", "Requests refused without a verdict.", "reason")
        self.task_failures = Counter(meter, "chipgate.task.failures", "Failed rounds of background work.", "task")
        self.policy_reloads = Counter(meter, "chipgate.policy.reloads", "Changes of the policy file.", "result")
        self.policy_stale = Gauge(meter, "chipgate.policy.stale", "1 while the policy file on disk is refused.")
        self.certificate_reloads = Counter(
            meter, "chipgate.certificate.reloads", "Changes of the serving certificate.", "result"
        )
        self.certificate_expiry = Gauge(
            meter, "chipgate.certificate.expiry.timestamp", "When the serving certificate expires.", "s"
        )
        self.cluster_refresh = Gauge(
            meter, "chipgate.cluster.refresh.timestamp", "When the cluster's facts were last read.", "s"
        )
        self.cluster_age = Gauge(
            meter, "chipgate.cluster.age", "How long ago the nodes, classes and queues were known to be current.", "s"
        )
        self.policy_stale.value = 0
        for rule_id in (ENGINE, *(rule.id for rule in builtin_rules())):
            self.crashes.expect(rule_id)
        for reason in get_args(Reason):
            self.bad_requests.expect(reason)
        for result in ("loaded", "refused"):
            self.policy_reloads.expect(result)
            self.certificate_reloads.expect(result)
