"""The routes. FastAPI's request handling costs as much as judging a job, so reviews are answered in front of it."""

from collections.abc import Callable
from time import perf_counter

import msgspec
from fastapi import FastAPI, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.types import Receive, Scope, Send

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
from chipgate_webhook.transport.body import BodyReader

_Decide = Callable[[Request, Checker], Decision]
_WEBHOOKS: dict[str, tuple[str, _Decide]] = {"/validate": ("validate", validate), "/mutate": ("mutate", mutate)}
_STATUS = {"too-large": 413, "busy": 429}
_JSON = (b"content-type", b"application/json")
_CLOSE = (b"connection", b"close")


class App:
    def __init__(self, current: Current, telemetry: Telemetry, why_not_ready: Callable[[], str | None]) -> None:
        self._current = current
        self._telemetry = telemetry
        self._bodies = BodyReader()
        self._other_routes = _other_routes(telemetry, why_not_ready)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = _WEBHOOKS.get(scope["path"])
        if route is None or scope["method"] != "POST":
            return await self._other_routes(scope, receive, send)
        started = perf_counter()
        webhook, decide = route
        telemetry = self._telemetry
        try:
            body = await self._bodies.read(scope, receive)
            if body is None:
                return None
            request = decode_request(body)
            decision = decide(request, self._current.checker)
        except BadRequestError as error:
            telemetry.metrics.bad_requests.add(error.reason)
            log.warning("bad-request", reason=error.reason, error=str(error))
            answer = msgspec.json.encode({"detail": str(error)})
            return await _respond(send, _STATUS.get(error.reason, 400), answer, _CLOSE)
        answer = encode_response(request, decision)
        seconds = perf_counter() - started
        record_review(telemetry.metrics, webhook, request, decision, seconds)
        if telemetry.tracer:
            trace_review(telemetry.tracer, scope["headers"], webhook, request, decision, seconds)
        return await _respond(send, 200, answer)


async def _respond(send: Send, status: int, body: bytes, *headers: tuple[bytes, bytes]) -> None:
    length = (b"content-length", b"%d" % len(body))
    await send({"type": "http.response.start", "status": status, "headers": (_JSON, length, *headers)})
    await send({"type": "http.response.body", "body": body})


def _other_routes(telemetry: Telemetry, why_not_ready: Callable[[], str | None]) -> FastAPI:
    api = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )

    @api.get("/healthz")
    async def alive() -> Response:
        return PlainTextResponse("ok\n")

    @api.get("/readyz")
    async def ready() -> Response:
        reason = why_not_ready()
        return PlainTextResponse(f"{reason or 'ok'}\n", 503 if reason else 200)

    @api.get("/metrics")
    async def metrics() -> Response:
        return Response(telemetry.prometheus_text(), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    async def only_post() -> Response:
        return PlainTextResponse("POST an AdmissionReview here\n", 405, {"allow": "POST"})

    for path in _WEBHOOKS:
        api.add_api_route(path, only_post, methods=["GET", "HEAD", "PUT", "PATCH", "DELETE", "OPTIONS"])
    return api
