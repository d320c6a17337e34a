"""Shares a web process's threads, so that nobody's flood starves the others.

A request needs a place in each of its lanes before it gets a thread: its user's, its bot's and,
if it is bulky, the one for such calls. Until then it waits on the event loop, which costs nothing.
Browsers, and keys that this process has yet to see, count together as one more bot.
"""

import asyncio
import re
from collections.abc import Hashable
from contextvars import ContextVar
from typing import Any, Self

from django.conf import settings

from ai_memory.health import PROBES
from ai_memory.observing import Application
from ai_memory.rate_limit import last_bot_of

# Callers that wait for a job may hold half of the threads, outside any lane.
BOT_PLACES = settings.WEB_THREADS * 3 // 8
USER_PLACES = 4
BULK_PLACES = 2
PROBE_PLACES = 3
WAITING_PER_PLACE = 64
BULK_BYTES = 8192
# Only a hint, from a query string or the start of a JSON body: the view reads the real one.
USER_ID = re.compile(rb'user_id(?:=|"\s{0,3}:\s{0,3}")([^"&]{1,255})')
CROWDED = b'{"detail":"Too many requests of this user or bot are waiting; send fewer at once."}'


class Crowded(Exception):
    """The queue for a lane is full."""


class Lane:
    def __init__(self, places: int) -> None:
        self.free = asyncio.Semaphore(places)
        self.room = places * WAITING_PER_PLACE
        self.present = 0


_lanes: dict[Hashable, Lane] = {}
_places: ContextVar["Places"] = ContextVar("places")


class Places:
    """`async with Places(...)` waits for one request's places, or raises `Crowded`."""

    def __init__(self, *, key: str, user: Hashable = None, bulk: str = "") -> None:
        """`bulk` names the call, if it is one that may take seconds."""
        bot = last_bot_of(key)
        # Narrowest first, so that a request waits without holding a place that others need.
        self._wanted: dict[Hashable, int] = {}
        if user:
            self._wanted[bot, bulk, user] = 1 if bulk else USER_PLACES
        if bulk:
            self._wanted[bot, bulk] = BULK_PLACES
        self._wanted[bot] = BOT_PLACES
        self._joined: list[Hashable] = []
        self._held: list[Lane] = []
        self.loop = asyncio.get_running_loop()

    async def __aenter__(self) -> Self:
        try:
            for name, places in self._wanted.items():
                lane = _lanes.get(name) or _lanes.setdefault(name, Lane(places))
                if lane.present == lane.room:
                    raise Crowded
                lane.present += 1
                self._joined.append(name)
                await lane.free.acquire()
                self._held.append(lane)
        except BaseException:
            self.give_back()
            raise
        _places.set(self)
        return self

    async def __aexit__(self, *_: object) -> None:
        self.give_back()

    def give_back(self) -> None:
        while self._held:
            self._held.pop().free.release()
        while self._joined:
            name = self._joined.pop()
            _lanes[name].present -= 1
            if not _lanes[name].present:
                del _lanes[name]


def step_aside() -> None:
    """For a view that is about to sleep: let the next request of its lanes in."""
    if places := _places.get(None):
        places.loop.call_soon_threadsafe(places.give_back)


def in_lanes(application: Application) -> Application:
    probing = asyncio.Semaphore(PROBE_PLACES)  # apart, so that a busy process still looks healthy

    async def admit(scope: Any, receive: Any, send: Any) -> None:
        path, headers = scope["path"], dict(scope["headers"])
        length = int(headers.get(b"content-length", 0))
        if (head := await _read(receive, min(length, BULK_BYTES))) is None:
            return
        read = [{"type": "http.request", "body": head, "more_body": len(head) < length}]

        async def replay() -> Any:
            return read.pop() if read else await receive()

        if path in PROBES:
            async with probing:
                await application(scope, replay, send)
            return
        named = USER_ID.search(scope["query_string"]) or USER_ID.search(head, 0, BULK_BYTES)
        try:
            async with Places(
                key=headers.get(b"authorization", b"").partition(b" ")[2].strip().decode("latin1"),
                user=named[1] if named else headers.get(b"cookie"),
                bulk=path if length > BULK_BYTES or path.endswith("/export/") else "",
            ):
                await application(scope, replay, send)
        except Crowded:
            await _turn_away(send)

    return admit


async def _read(receive: Any, size: int) -> bytes | None:
    """At least `size` bytes of the body, or None if the caller has left."""
    head = b""
    while len(head) < size:
        event = await receive()
        head += event.get("body", b"")
        if len(head) < size and not event.get("more_body"):
            return None
    return head


async def _turn_away(send: Any) -> None:
    headers = [(b"content-type", b"application/json"), (b"retry-after", b"1")]
    await send({"type": "http.response.start", "status": 429, "headers": headers})
    await send({"type": "http.response.body", "body": CROWDED})
