"""Stands in for a Service: it spreads TCP connections over loopback ports, and never retries one."""

import select
import socket
from contextlib import suppress
from itertools import count
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread


class Balancer(ThreadingTCPServer):
    """Use it in a `with` block. As with kube-proxy, taking a port from `backends` leaves its connections open."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.port = self.server_address[1]
        self.backends = []
        self._turns = count()

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def next_backend(self):
        backends = list(self.backends)
        return backends[next(self._turns) % len(backends)] if backends else None


class _Relay(BaseRequestHandler):
    def handle(self):
        if port := self.server.next_backend():
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as backend:
                _copy_both_ways(self.request, backend)


def _copy_both_ways(client, backend):
    other_end = {client: backend, backend: client}
    for end in other_end:
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    while True:
        for end in select.select(list(other_end), [], [])[0]:
            if not (data := end.recv(65536)):
                return
            other_end[end].sendall(data)
