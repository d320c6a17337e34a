"""One HTTP call over ASGI, and errors in OpenAI's shape."""

import json
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

MAX_BODY = 50 * 2**20

Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]


class ClientLeft(Exception):
    pass


class ProxyError(Exception):
    def __init__(self, status: int, code: str, message: str, *, param: str | None = None) -> None:
        super().__init__(message)
        self.status, self.code, self.param = status, code, param

    def as_json(self) -> bytes:
        kind = "server_error" if self.status >= 500 else "invalid_request_error"
        kind = "rate_limit_error" if self.status == 429 else kind
        error = {"message": str(self), "type": kind, "param": self.param, "code": self.code}
        return json.dumps({"error": error}).encode()


class Call:
    def __init__(self, scope: Mapping[str, Any], receive: Receive, send: Send) -> None:
        self.method: str = scope["method"]
        self.path: str = scope["path"]
        self.query: bytes = scope["query_string"]
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        # Ours, for whichever response is sent in the end.
        self.reply_headers = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
        self._receive, self._send = receive, send

    @property
    def key(self) -> str:
        scheme, _, key = self.headers.get(b"authorization", b"").decode("latin-1").partition(" ")
        return key.strip() if scheme.lower() == "bearer" else ""

    def header(self, name: str) -> str:
        return self.headers.get(name.encode(), b"").decode(errors="surrogateescape")

    async def body(self) -> bytes:
        chunks, size, more = [], 0, True
        while more:
            event = await self._receive()
            if event["type"] == "http.disconnect":
                raise ClientLeft
            chunks.append(event["body"])
            size, more = size + len(event["body"]), event["more_body"]
            if size > MAX_BODY:
                limit = f"A chat request may have at most {MAX_BODY // 2**20} MB."
                raise ProxyError(413, "request_too_large", limit)
        return b"".join(chunks)

    async def departure(self) -> None:
        """Returns when the client has gone. Read the body first."""
        while (await self._receive())["type"] != "http.disconnect":
            pass

    async def start(self, status: int, headers: Iterable[tuple[bytes, bytes]]) -> None:
        ours = {name.encode(): value.encode() for name, value in self.reply_headers.items()}
        headers = [*(pair for pair in headers if pair[0] not in ours), *ours.items()]
        await self._send({"type": "http.response.start", "status": status, "headers": headers})

    async def write(self, chunk: bytes, *, last: bool = False) -> None:
        await self._send({"type": "http.response.body", "body": chunk, "more_body": not last})

    async def refuse(self, error: ProxyError) -> None:
        await self.start(error.status, [(b"content-type", b"application/json")])
        await self.write(error.as_json(), last=True)
