"""The FastAPI app: probes and metrics. Reviews are answered in front of it, in `review_connection`."""

from collections.abc import Callable

from fastapi import FastAPI, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from chipgate_webhook.telemetry.providers import Telemetry
from chipgate_webhook.transport.reviews import WEBHOOKS


def routes(telemetry: Telemetry, why_not_ready: Callable[[], str | None]) -> FastAPI:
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

    for webhook in WEBHOOKS:
        api.add_api_route(f"/{webhook}", only_post, methods=["GET", "HEAD", "PUT", "PATCH", "DELETE", "OPTIONS"])
    return api
