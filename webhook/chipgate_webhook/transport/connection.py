"""uvicorn's HTTP connection, with the limits that it lacks: on a request's headers and its time to arrive."""

import asyncio
from time import monotonic

from chipgate_webhook.transport.review_connection import ReviewConnection

# The API server keeps idle connections for 90 s, and does not retry a call on one that we have just closed.
KEEP_ALIVE_SECONDS = 120
STALL_SECONDS = 5
_SLOWEST_BYTES_PER_SECOND = 2**20
_MAX_HEADER_BYTES = 64 * 2**10


class GuardedConnection(ReviewConnection):
    """Only notes when to give up. The server looks once a second, which is cheaper than a timer for each request."""

    give_up_at = 0.0
    receiving = False
    _bytes_outside_body = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.give_up_at = monotonic() + KEEP_ALIVE_SECONDS

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        # It refers back to us, and the connection's buffers should not have to wait for the garbage collector.
        self.cycle = None  # type: ignore[assignment]

    def data_received(self, data: bytes) -> None:
        self._bytes_outside_body += len(data)
        super().data_received(data)
        if self._bytes_outside_body > _MAX_HEADER_BYTES and not self.transport.is_closing():
            self.logger.warning("Request headers too large.")
            self.send_400_response("Request headers too large.")

    def on_message_begin(self) -> None:
        if self.pipeline:  # the API server never pipelines, and uvicorn would queue requests without limit
            raise ValueError("too many pipelined requests")  # the parser turns this into a 400
        super().on_message_begin()
        self.receiving = True
        self.give_up_at = monotonic() + STALL_SECONDS

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        self._bytes_outside_body = 0
        # Progress earns time, but none can be saved up for a long silence.
        self.give_up_at = min(self.give_up_at + len(body) / _SLOWEST_BYTES_PER_SECOND, monotonic() + STALL_SECONDS)

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self._bytes_outside_body = 0
        self.receiving = False
        self.give_up_at = monotonic() + KEEP_ALIVE_SECONDS

    def on_response_complete(self) -> None:
        # Without uvicorn's keep-alive timer, which outlives a connection that is reset and holds on to its buffers.
        if self.pipeline:
            super().on_response_complete()
        elif not self.transport.is_closing():
            self.flow.resume_reading()
