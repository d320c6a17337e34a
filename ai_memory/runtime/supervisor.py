"""Keeps web, worker, beat and the embedded database running, and stops them together."""

import http.client
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress

from django.conf import settings

from ai_memory.runtime import StartError, roles
from ai_memory.runtime.postgres import EmbeddedPostgres

FINISH_SECONDS = roles.FINISH_REQUESTS_SECONDS + 3
# A process that dies younger than this is restarted after a pause that doubles each time.
STEADY_SECONDS = 30
LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}

logger = logging.getLogger(__name__)


class Child:
    def __init__(self, role: str) -> None:
        self.role = role
        self.pause = 0.0
        self.restart_at: float | None = None
        self._start()

    def _start(self) -> None:
        self.started_at = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", roles.__name__, self.role, str(os.getpid())],
            stdin=subprocess.DEVNULL,
            # Ctrl-C reaches only the supervisor, which then stops everything in order.
            start_new_session=True,
        )

    def has_died(self) -> bool:
        return self.process.poll() is not None

    def revive(self) -> None:
        now = time.monotonic()
        if self.restart_at is None and self.has_died():
            self._kill_group()
            young = now - self.started_at < STEADY_SECONDS
            self.pause = min(self.pause * 2 + 0.5, STEADY_SECONDS) if young else 0
            self.restart_at = now + self.pause
            logger.error(
                "The %s process ended (%s); restarting it.", self.role, self.process.returncode
            )
        if self.restart_at is not None and now >= self.restart_at:
            self.restart_at = None
            self._start()

    def finish(self, deadline: float) -> None:
        if self.restart_at is not None:
            return
        try:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(deadline - time.monotonic())
        finally:
            self._kill_group()
            self.process.wait()

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)


def supervise(database: EmbeddedPostgres | None, *, on_ready: Callable[[], None]) -> None:
    """Run until interrupted. The caller keeps the embedded database, if there is one, in use."""
    children: list[Child] = []
    try:
        children.extend(Child(role) for role in roles.ROLES)
        _wait_until_ready(children)
        on_ready()
        while True:
            time.sleep(0.25)
            if database and not database.is_alive():
                _revive_database(database)
            for child in children:
                child.revive()
    finally:
        for child in children:
            child.process.terminate()
        deadline = time.monotonic() + FINISH_SECONDS
        for child in children:
            child.finish(deadline)


def _wait_until_ready(children: list[Child]) -> None:
    while not _answers():
        for child in children:
            if child.has_died():
                raise StartError(f"The {child.role} process could not start; its error is above.")
        time.sleep(0.1)


def _answers() -> bool:
    address = roles.listening_address()
    web = http.client.HTTPConnection(LOOPBACK.get(address, address), settings.PORT, timeout=2)
    with closing(web), suppress(OSError, http.client.HTTPException):
        web.request("GET", "/healthz")
        return web.getresponse().status < http.HTTPStatus.INTERNAL_SERVER_ERROR
    return False


def _revive_database(database: EmbeddedPostgres) -> None:
    logger.error("PostgreSQL ended; restarting it.")
    try:
        database.ensure_started()
    except StartError as error:  # a full disk, say: keep trying until someone makes room
        logger.error("%s", error)
        time.sleep(5)
