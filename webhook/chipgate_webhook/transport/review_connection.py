"""A connection that answers reviews as soon as their last byte is in, and leaves other requests to FastAPI.

Going through ASGI and FastAPI's routing costs a task, two TLS records and more time than judging the job does.
"""

from time import monotonic, perf_counter

from uvicorn import Config
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol
from uvicorn.server import ServerState

from chipgate_webhook.admission.review import BadRequestError
from chipgate_webhook.telemetry import log
from chipgate_webhook.transport.body import Body, Budget, check_size
from chipgate_webhook.transport.reviews import WEBHOOKS, Reviewer

_WEBHOOK_AT = {f"/{webhook}".encode(): webhook for webhook in WEBHOOKS}
_ANSWER = b"%bcontent-type: application/json\r\ncontent-length: %d\r\n%b\r\n%b"


class ReviewConnection(HttpToolsProtocol):
    _webhook: str | None = None  # set while a review arrives
    _started = 0.0

    def __init__(self, config: Config, server_state: ServerState, reviewer: Reviewer, budget: Budget) -> None:
        super().__init__(config, server_state, {})
        self._reviewer = reviewer
        self._body = Body(budget)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._body.take()

    def on_headers_complete(self) -> None:
        is_post = self.parser.get_method() == b"POST"
        self._webhook = _WEBHOOK_AT.get(self.url.partition(b"?")[0]) if is_post else None
        if self._webhook is None:
            return super().on_headers_complete()
        if self.flow.write_paused or (self.cycle and not self.cycle.response_complete):
            raise ValueError("a review before the last answer was read")  # the parser turns this into a 400
        self._started = perf_counter()
        try:
            check_size(int(dict(self.headers).get(b"content-length", 0)))
        except BadRequestError as error:
            return self._refuse(error)
        if self.expect_100_continue:
            self.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        return None

    def on_body(self, body: bytes) -> None:
        if self._webhook is None:
            super().on_body(body)
        elif not self.transport.is_closing():
            try:
                self._body.add(body)
            except BadRequestError as error:
                self._refuse(error)

    def on_message_complete(self) -> None:
        webhook, self._webhook = self._webhook, None
        if webhook is None:
            super().on_message_complete()
        elif not self.transport.is_closing():
            self._review(webhook)

    def shutdown(self) -> None:
        if self._webhook is None:
            super().shutdown()
        else:
            self.deadline = monotonic()  # finish this one, then close

    def _review(self, webhook: str) -> None:
        try:
            answer = self._reviewer.answer(webhook, self._body.take(), self.headers, self._started)
        except BadRequestError as error:
            self._refuse(error)
        except Exception as error:  # the parser would swallow it, and blame the request
            log.error("review-failed", error=type(error).__name__)
            self._respond(500, b'{"detail":"internal error"}', keep_alive=False)
        else:
            self._respond(200, answer, keep_alive=self.parser.should_keep_alive() and monotonic() < self.deadline)

    def _refuse(self, error: BadRequestError) -> None:
        self._body.take()
        self._respond(*self._reviewer.refuse(error), keep_alive=False)

    def _respond(self, status: int, body: bytes, *, keep_alive: bool) -> None:
        closing = b"" if keep_alive else b"connection: close\r\n"
        self.transport.write(_ANSWER % (STATUS_LINE[status], len(body), closing, body))
        if not keep_alive:
            self.transport.close()
