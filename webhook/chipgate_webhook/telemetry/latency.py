"""The latency histogram. The SDK's own takes 14 µs a recording, so this one counts in lists and is read on demand."""

import time
from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate

from opentelemetry.sdk.metrics.export import (
    AggregationTemporality,
    Histogram,
    HistogramDataPoint,
    Metric,
    MetricProducer,
    ScopeMetrics,
)
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector

BOUNDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0)
_DESCRIPTION = "Time from a review's headers to its answer."


class Latency(MetricProducer, Collector):
    """Feeds OTLP as a producer and Prometheus as a collector, because the SDK's Prometheus reader takes no producer."""

    def __init__(self, webhooks: Iterable[str]) -> None:
        self._counts = {webhook: [0] * (len(BOUNDS) + 1) for webhook in webhooks}
        self._sums = dict.fromkeys(self._counts, 0.0)
        self._since = time.time_ns()

    def record(self, webhook: str, seconds: float) -> None:
        self._counts[webhook][bisect_left(BOUNDS, seconds)] += 1
        self._sums[webhook] += seconds

    def collect(self) -> Iterable[HistogramMetricFamily]:
        family = HistogramMetricFamily("chipgate_review_duration_seconds", _DESCRIPTION, labels=["webhook"])
        limits = [*map(str, BOUNDS), "+Inf"]
        for webhook, counts in self._counts.items():
            family.add_metric([webhook], list(zip(limits, accumulate(counts), strict=True)), self._sums[webhook])
        return [family]

    def produce(self, timeout_millis: float = 10_000) -> Iterable[ScopeMetrics]:
        histogram = Histogram([self._point(webhook) for webhook in self._counts], AggregationTemporality.CUMULATIVE)
        metric = Metric("chipgate.review.duration", _DESCRIPTION, "s", histogram)
        return [ScopeMetrics(InstrumentationScope(__name__), [metric], "")]

    def _point(self, webhook: str) -> HistogramDataPoint:
        counts = tuple(self._counts[webhook])
        return HistogramDataPoint(
            attributes={"webhook": webhook},
            start_time_unix_nano=self._since,
            time_unix_nano=time.time_ns(),
            count=sum(counts),
            sum=self._sums[webhook],
            bucket_counts=counts,
            explicit_bounds=BOUNDS,
            min=None,
            max=None,
        )
