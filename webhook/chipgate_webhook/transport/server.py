"""uvicorn, with bounded connections and the way of stopping that Kubernetes needs."""

import asyncio
import signal
import socket
import ssl
import time
from types import FrameType
from typing import cast

import uvicorn
from starlette.types import ASGIApp

from chipgate.errors import ChipgateError
from chipgate_webhook.admission.review import BadRequestError
from chipgate_webhook.telemetry import log
from chipgate_webhook.transport.body import Budget
from chipgate_webhook.transport.connection import STALL_SECONDS, GuardedConnection
from chipgate_webhook.transport.reviews import Reviewer

MAX_CONNECTIONS = 1000
_DRAIN_SECONDS = 10
_TICKS_PER_SECOND = 10


def listen(host: str, port: int) -> socket.socket:
    """`::` takes IPv4 as well, and falls back to it alone on a machine that has no IPv6."""
    try:
        if host == "::" and not socket.has_dualstack_ipv6():
            host = "0.0.0.0"
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except (OSError, TypeError) as error:  # TypeError: a host name that cannot be encoded
        raise ChipgateError(f"cannot listen on {host} port {port}: {error}") from error


class Server(uvicorn.Server):
    """After SIGTERM it serves for `shutdown_delay`, closing each connection after its next answer, and then drains."""

    def __init__(self, app: ASGIApp, reviewer: Reviewer, tls: ssl.SSLContext, shutdown_delay: int) -> None:
        config = uvicorn.Config(
            app,
            http=GuardedConnection,
            ws="none",
            lifespan="off",
            interface="asgi3",
            log_config=None,
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            date_header=False,
            timeout_lame_duck=shutdown_delay,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
        )
        super().__init__(config)
        self._tls = tls
        self._reviewer = reviewer
        self._budget = Budget()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        # uvicorn sets no TLS timeouts, so a silent client would hold a handshake for 60 s, and our exit for 30.
        loop = asyncio.get_running_loop()
        self.servers = []
        for listener in sockets or ():
            server = await loop.create_server(
                self._accept,
                sock=listener,
                backlog=self.config.backlog,
                ssl=self._tls,
                ssl_handshake_timeout=STALL_SECONDS,
                ssl_shutdown_timeout=1,
            )
            self.servers.append(server)
            host, port = listener.getsockname()[:2]
            log.info("listening", host=host, port=port)
        self.started = True

    async def on_tick(self, counter: int) -> bool:
        if counter % _TICKS_PER_SECOND == 0:
            now = time.monotonic()
            for connection in self._connections():
                if connection.give_up_at < now:
                    self._drop(connection)
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        log.info("stopping", delay=self.config.timeout_lame_duck)
        await super().shutdown()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # uvicorn's own raises the signal again at the end, which would lose the last telemetry and the exit status.
        self.force_exit = self.should_exit and sig == signal.SIGINT
        self.should_exit = True

    def _accept(self) -> GuardedConnection:
        if (excess := len(self.server_state.connections) + 1 - MAX_CONNECTIONS) > 0:
            idlest_first = sorted(self._connections(), key=lambda each: (each.receiving, each.give_up_at))
            for connection in idlest_first[:excess]:
                connection.transport.abort()
        return GuardedConnection(self.config, self.server_state, self._reviewer, self._budget)

    def _connections(self) -> list[GuardedConnection]:
        return cast("list[GuardedConnection]", list(self.server_state.connections))

    def _drop(self, connection: GuardedConnection) -> None:
        if connection.receiving:
            self._reviewer.refuse(BadRequestError("stalled", "the request did not arrive in time"))
        connection.transport.abort()
