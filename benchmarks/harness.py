"""What the benchmarks share: a scratch service, a light HTTP client, and a stopwatch."""

import argparse
import http.client
import json
import os
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode, urlsplit

import django

from tests.support.service import Service


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--scale", type=float, default=1, help="shrink every size by this factor")
    return parser


@contextmanager
def scratch_service(**environment: str) -> Iterator[Service]:
    """`ai-memory serve` as users get it, on a folder that is removed afterwards."""
    processes = str(min(2, os.cpu_count() or 1))
    with Service(**{"AI_MEMORY_WEB_PROCESSES": processes, **environment}) as service:
        yield service


def attach(service: Service) -> None:
    """Point Django in this process at the service's database, to fill it. Import models after."""
    for name in ("DATABASE_URL", "CELERY_BROKER_URL"):
        os.environ.pop(name, None)
    os.environ.update(service.environment, DJANGO_SETTINGS_MODULE="ai_memory.settings")
    django.setup()


class Caller:
    """One kept-alive connection. The standard library's client takes the least of the CPU."""

    def __init__(self, url: str, key: str) -> None:
        self.url, self.key = url, key
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=600)
        self._last_used = 0.0

    def post(self, name: str, **body: Any) -> Any:
        return self.send("POST", name, body)

    def get(self, name: str, **query: Any) -> Any:
        return self.send("GET", name, **query)

    def send(self, method: str, name: str, body: Any = None, **query: Any) -> Any:
        if time.monotonic() - self._last_used > 1:  # the server may have hung up
            self._connection.close()
        path = f"/api/v1/{name}/" + (f"?{urlencode(query)}" if query else "")
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        self._connection.request(method, path, body and json.dumps(body).encode(), headers)
        response = self._connection.getresponse()
        reply = response.read()
        self._last_used = time.monotonic()
        if response.status >= 300:
            raise RuntimeError(f"{method} {path}: {response.status} {reply[:200]!r}")
        return json.loads(reply) if reply else None


def milliseconds(action: Callable[..., object], *args: Any, **kwargs: Any) -> float:
    start = time.perf_counter()
    action(*args, **kwargs)
    return (time.perf_counter() - start) * 1000


def percentile(times: Iterable[float], rank: int) -> float:
    return statistics.quantiles(times, n=100, method="inclusive")[rank - 1]


def row(*cells: object) -> None:
    """Print one row of a Markdown table."""
    shown = (f"{cell:,.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)
