"""Reading request bodies within a limit for each and a limit for all of them together."""

from starlette.types import Receive, Scope

from chipgate_webhook.admission.review import BadRequestError

MAX_BODY_BYTES = 32 * 2**20
_SHARED_BYTES = 2 * MAX_BODY_BYTES
_OWN_BYTES = 64 * 2**10  # outside the shared limit, so that large requests cannot starve ordinary ones


class BodyReader:
    def __init__(self) -> None:
        self._buffered = 0

    async def read(self, scope: Scope, receive: Receive) -> bytes | bytearray | None:
        """None if the client went away."""
        message = await receive()
        if message["type"] != "http.request":
            return None
        first: bytes = message["body"]
        if not message["more_body"]:
            return first
        _check_size(int(dict(scope["headers"]).get(b"content-length", 0)))
        return await self._read_rest(bytearray(first), receive)

    async def _read_rest(self, body: bytearray, receive: Receive) -> bytearray | None:
        charged = 0
        try:
            while True:
                charge = max(len(body) - _OWN_BYTES, 0)
                self._buffered += charge - charged
                charged = charge
                if charged and self._buffered > _SHARED_BYTES:
                    raise BadRequestError("busy", "too many large reviews are arriving at once")
                message = await receive()
                if message["type"] != "http.request":
                    return None
                body += message["body"]
                _check_size(len(body))
                if not message["more_body"]:
                    return body
        finally:
            self._buffered -= charged


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise BadRequestError("too-large", f"a review may be at most {MAX_BODY_BYTES // 2**20} MiB")
