"""From a review's bytes to the answer's, with the record of it."""

from collections.abc import Callable, Iterable
from time import perf_counter

import msgspec

from chipgate.engine.checker import Checker
from chipgate_webhook.admission.decision import Decision
from chipgate_webhook.admission.mutate import mutate
from chipgate_webhook.admission.response import encode_response
from chipgate_webhook.admission.review import BadRequestError, Request, decode_request
from chipgate_webhook.admission.validate import validate
from chipgate_webhook.current import Current
from chipgate_webhook.telemetry import log
from chipgate_webhook.telemetry.providers import Telemetry
from chipgate_webhook.telemetry.reviews import record_review, trace_review

WEBHOOKS: dict[str, Callable[[Request, Checker], Decision]] = {"validate": validate, "mutate": mutate}
_STATUS = {"too-large": 413, "busy": 429}


class Reviewer:
    def __init__(self, current: Current, telemetry: Telemetry) -> None:
        self._current = current
        self._telemetry = telemetry

    def answer(self, webhook: str, body: bytearray, headers: Iterable[tuple[bytes, bytes]], started: float) -> bytes:
        """Raises BadRequestError."""
        request = decode_request(body)
        decision = WEBHOOKS[webhook](request, self._current.checker)
        answer = encode_response(request, decision)
        seconds, telemetry = perf_counter() - started, self._telemetry
        record_review(telemetry.metrics, webhook, request, decision, seconds)
        if telemetry.tracer:
            trace_review(telemetry.tracer, headers, webhook, request, decision, seconds)
        return answer

    def refuse(self, error: BadRequestError) -> tuple[int, bytes]:
        """Records a request that gets no verdict, and gives the HTTP status and body for it."""
        self._telemetry.metrics.bad_requests.add(error.reason)
        log.warning("bad-request", reason=error.reason, error=str(error))
        return _STATUS.get(error.reason, 400), msgspec.json.encode({"detail": str(error)})
