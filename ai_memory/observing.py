"""Gives each request an id, a line in the log and a place in the metrics."""

import logging
import re
import time
from collections.abc import Awaitable, Callable
from secrets import token_hex
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from ai_memory.headers import View
from ai_memory.health import PROBES
from ai_memory.logs import Visit, begin_visit, current_visit
from ai_memory.metrics import count_request

Application = Callable[[Any, Any, Any], Awaitable[None]]

CALLERS_ID = re.compile(rb"[\w.-]{8,64}")
METHODS = {"GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"}

logger = logging.getLogger("ai_memory.requests")


def observed(application: Application) -> Application:
    async def observe(scope: Any, receive: Any, send: Any) -> None:
        start, status = time.perf_counter(), 0
        visit = begin_visit(_request_id(scope))

        async def send_with_id(event: dict[str, Any]) -> None:
            nonlocal status
            if event["type"] == "http.response.start":
                status, headers = event["status"], event.get("headers", ())
                if b"x-request-id" not in dict(headers):  # the chat proxy passes on its upstream's
                    event["headers"] = [*headers, (b"x-request-id", visit.id.encode())]
            await send(event)

        try:
            await application(scope, receive, send_with_id)
        except Exception:  # the server would log the exception's text
            logger.exception("A request broke.")
            if not status:
                await send_with_id({"type": "http.response.start", "status": 500})
                await send({"type": "http.response.body", "body": b""})
        finally:
            # 499 is the customary code for a caller who left before the answer.
            _record(scope, visit, status or 499, time.perf_counter() - start)

    return observe


def name_route(get_response: View) -> View:
    """Django middleware: only Django knows which pattern an address matched."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.resolver_match:
            current_visit().route = f"/{request.resolver_match.route}"
        return response

    return middleware


def _request_id(scope: Any) -> str:
    given: bytes = dict(scope["headers"]).get(b"x-request-id", b"")
    return given.decode() if CALLERS_ID.fullmatch(given) else token_hex(8)


def _record(scope: Any, visit: Visit, status: int, seconds: float) -> None:
    if scope["path"] in PROBES and status == 200:
        return
    method = scope["method"] if scope["method"] in METHODS else "other"
    if settings.METRICS_KEY:
        count_request(method, visit.route, status, seconds)
    if logger.isEnabledFor(logging.INFO):
        fields = {"method": method, "route": visit.route, "status": status}
        fields |= {"ms": round(seconds * 1000, 1), "bot": visit.bot}
        logger.info("request", extra={"fields": fields})
