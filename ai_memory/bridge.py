"""Runs Django's views on a fixed pool of threads, for the event loop.

Each hop between a thread and the loop costs about as much as a query. So a small body is read
before the thread starts and the answer is sent after it ends, which leaves one hop each way.
Views must therefore not stream: an answer is held whole.
"""

import asyncio
import contextvars
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from typing import Any

from a2wsgi.wsgi import Body, build_environ
from django.core.handlers.wsgi import WSGIHandler

from ai_memory.observing import Application

Headers = list[tuple[bytes, bytes]]


def on_threads(views: WSGIHandler, threads: int) -> Application:
    pool = ThreadPoolExecutor(threads, thread_name_prefix="view")

    async def serve(scope: Any, receive: Any, send: Any) -> None:
        loop, first = asyncio.get_running_loop(), await receive()
        body: Any = BytesIO(first.get("body", b""))
        if first.get("more_body"):
            body = Body(loop, receive)
            body.buffer.extend(first["body"])
        run = contextvars.copy_context().run
        status, headers, content = await loop.run_in_executor(
            pool, run, _answer, views, build_environ(scope, body)
        )
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": content})

    return serve


def _answer(views: WSGIHandler, environ: Any) -> tuple[int, Headers, bytes]:
    headers: Headers = []

    def start_response(status: str, fields: list[tuple[str, str]], *_: Any) -> Any:
        headers.extend(
            (name.lower().encode("latin1"), value.strip().encode("latin1"))
            for name, value in fields
        )

    response = views(environ, start_response)
    try:
        return response.status_code, headers, response.getvalue()
    finally:
        response.close()
