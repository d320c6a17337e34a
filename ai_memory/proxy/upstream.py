"""Passing a call on to the model's server, and its answer back."""

import logging
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import cache

import httpx2
from django.conf import settings

from ai_memory.proxy.wire import MAX_BODY, Call, ProxyError

logger = logging.getLogger(__name__)

TIMEOUT = httpx2.Timeout(600, connect=10)
# Named one by one: any other may carry a key, or tell a gateway where to route or whom to bill.
REQUEST_HEADERS = frozenset(
    b"accept accept-language user-agent openai-beta idempotency-key x-client-request-id "
    b"x-request-id traceparent tracestate http-referer x-title".split()
)
# These describe the upstream's own connection or host.
LOCAL_HEADERS = frozenset(
    b"connection keep-alive transfer-encoding trailer upgrade content-length content-encoding "
    b"date server set-cookie alt-svc strict-transport-security".split()
)


@dataclass
class Answer:
    """A copy of what a successful call has sent to the client so far."""

    streamed: bool = False
    body: bytearray = field(default_factory=bytearray)


@cache
def client() -> httpx2.AsyncClient:
    """With no cap on connections, so that no stream waits for another to end."""
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=50)
    return httpx2.AsyncClient(limits=limits)


async def relay(call: Call, path: str, body: bytes, answer: Answer) -> None:
    """Cancelling this closes the upstream's connection."""
    try:
        response = await client().send(_request(call, path, body), stream=True)
        async with aclosing(response):
            if response.is_redirect:  # the client would follow it with its prompt
                raise ProxyError(502, "upstream_redirect", "AI_MEMORY_CHAT_URL redirects.")
            headers = [(name.lower(), value) for name, value in response.headers.raw]
            headers = [pair for pair in headers if pair[0] not in LOCAL_HEADERS]
            copy = answer.body if response.is_success else bytearray()
            answer.streamed = "text/event-stream" in response.headers.get("content-type", "")
            if answer.streamed:
                call.reply_headers["x-accel-buffering"] = "no"  # for an nginx in front of us
                await call.start(response.status_code, headers)
                await _stream(call, response, copy)
            else:
                copy += (content := await response.aread())
                await call.start(response.status_code, headers)
                await call.write(content, last=True)
    except httpx2.RequestError as error:
        raise _failure(error) from None


async def _stream(call: Call, response: httpx2.Response, copy: bytearray) -> None:
    ending = b""
    try:
        async for chunk in response.aiter_bytes():
            if len(copy) < MAX_BODY:
                copy += chunk
            await call.write(chunk)
    except httpx2.RequestError as error:
        # The status has gone out already, and a silent end would pass for a whole reply.
        ending = b"\n\ndata: " + _failure(error).as_json() + b"\n\n"
    await call.write(ending, last=True)


def _request(call: Call, path: str, body: bytes) -> httpx2.Request:
    """Built apart from the client, whose cookie jar would be shared between bots."""
    base = httpx2.URL(str(settings.CHAT_URL))
    parameters = httpx2.QueryParams(call.query.decode(errors="replace")).multi_items()
    keyless = httpx2.QueryParams([pair for pair in parameters if call.key not in pair[1]])
    url = base.copy_with(path=f"{base.path.rstrip('/')}/{path}", params=keyless.merge(base.params))

    headers = {name: value for name, value in call.headers.items() if name in REQUEST_HEADERS}
    headers[b"accept-encoding"] = b"identity"  # a compressor would hold chunks back
    if body:
        headers[b"content-type"] = b"application/json"
    if settings.CHAT_KEY:
        headers[b"authorization"] = f"Bearer {settings.CHAT_KEY}".encode()
    return httpx2.Request(
        call.method, url, headers=headers, content=body, extensions={"timeout": TIMEOUT.as_dict()}
    )


def _failure(error: httpx2.RequestError) -> ProxyError:
    cause = type(error).__name__
    logger.warning("The chat upstream failed (%s).", cause)
    if isinstance(error, httpx2.TimeoutException):
        return ProxyError(504, "upstream_timeout", f"The model's server is too slow ({cause}).")
    return ProxyError(502, "upstream_failed", f"The call to the model's server failed ({cause}).")
