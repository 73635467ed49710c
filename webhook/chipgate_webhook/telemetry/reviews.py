"""The record of each review. It names the object, its rules and its fields, and never holds a field's value."""

import time
from collections.abc import Iterable
from traceback import walk_tb
from typing import Any

from opentelemetry.trace import SpanKind, StatusCode, Tracer
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from chipgate.readers.kubernetes.kinds import KINDS
from chipgate_webhook.admission.decision import Decision
from chipgate_webhook.admission.review import Request, dig
from chipgate_webhook.telemetry import log
from chipgate_webhook.telemetry.metrics import Metrics

_ITEMS_LOGGED = 50
_TEXT_LENGTH = 300
_PROPAGATOR = TraceContextTextMapPropagator()


def record_review(metrics: Metrics, webhook: str, request: Request, decision: Decision, seconds: float) -> None:
    metrics.latency.record(webhook, seconds)
    metrics.reviews.add(webhook, *_bounded_labels(request), decision.outcome)
    for rule in decision.unchecked:
        metrics.unchecked.add(rule)
    if not decision.noteworthy:
        return
    for finding, fate in decision.findings:
        metrics.findings.add(finding.rule, finding.severity, fate)
    for finding, _ in decision.exempted:
        metrics.findings.add(finding.rule, finding.severity, "exempted")
    for crash, _ in decision.crashes:
        metrics.crashes.add(crash.rule)
    write = log.error if decision.crashes else log.info
    write("review", **_summary(webhook, request, decision), **_particulars(decision))


def trace_review(
    tracer: Tracer,
    headers: Iterable[tuple[bytes, bytes]],
    webhook: str,
    request: Request,
    decision: Decision,
    seconds: float,
) -> None:
    """A span for a review that has just ended, in the API server's trace if it sent one."""
    ended = time.time_ns()
    parent = _PROPAGATOR.extract({name.decode("latin-1"): value.decode("latin-1") for name, value in headers})
    span = tracer.start_span(f"POST /{webhook}", parent, SpanKind.SERVER, start_time=ended - int(seconds * 1e9))
    if span.is_recording():
        span.set_attributes({f"chipgate.{key}": value for key, value in _summary(webhook, request, decision).items()})
        if decision.findings:
            span.set_attribute("chipgate.rules", sorted({finding.rule for finding, _ in decision.findings}))
        if decision.crashes:
            span.set_status(StatusCode.ERROR, "a check crashed")
    span.end(ended)


def _bounded_labels(request: Request) -> tuple[str, str]:
    operation = request.operation if request.operation in ("CREATE", "UPDATE") else "other"
    known = KINDS.get(request.group_kind)
    return operation, known.name if known else "other"


def _summary(webhook: str, request: Request, decision: Decision) -> dict[str, str | bool]:
    operation, kind = _bounded_labels(request)
    metadata = dig(request.object, "metadata")
    name = request.name or dig(metadata, "name") or dig(metadata, "generateName")
    summary: dict[str, str | bool] = {
        "webhook": webhook,
        "uid": request.uid,
        "operation": operation,
        "kind": kind,
        "namespace": (request.namespace or "")[:_TEXT_LENGTH],
        "name": name[:_TEXT_LENGTH] if type(name) is str else "",
        "user": request.username[:_TEXT_LENGTH],
        "dry_run": bool(request.dry_run),
        "mode": decision.mode,
        "outcome": decision.outcome,
    }
    if decision.excuse:
        summary["reason"] = decision.excuse
    return summary


def _particulars(decision: Decision) -> dict[str, list[Any]]:
    particulars: dict[str, list[Any]] = {
        "findings": [
            {"rule": finding.rule, "severity": finding.severity, "field": finding.field[:_TEXT_LENGTH], "outcome": fate}
            for finding, fate in decision.findings
        ],
        "exempted": [{"rule": finding.rule, "reason": reason} for finding, reason in decision.exempted],
        "unchecked": sorted(set(decision.unchecked)),
        "crashed": sorted({crash.rule for crash, _ in decision.crashes}),
        "exceptions": [_origin(crash.error) for crash, _ in decision.crashes],
        "patched": [operation["path"] for operation in decision.patch],
    }
    return {key: items[:_ITEMS_LOGGED] for key, items in particulars.items() if items}


def _origin(error: BaseException) -> str:
    """Without its message, which may quote the object."""
    places = [f" at {frame.f_code.co_filename}:{line}" for frame, line in walk_tb(error.__traceback__)]
    return type(error).__name__ + "".join(places[-1:])
