"""The three kinds of process: web, worker and beat.

`serve` starts each as `python -m ai_memory.runtime.roles ROLE PARENT_PID`, which loads no more
than the role needs: neither beat nor granian's master process ever imports the models.
"""

import atexit
import os
import socket
import sys
import threading
import time
import warnings
from functools import partial

from django.conf import settings
from django.utils.module_loading import import_string

APPLICATION = "ai_memory.asgi.application"
# Open connections per web process: the chat proxy keeps hundreds of slow streams.
CONNECTIONS = 2048
FINISH_REQUESTS_SECONDS = 5


def run_web() -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    server = Granian(
        APPLICATION,
        address=listening_address(),
        port=settings.PORT,
        interface=Interfaces.ASGINL,
        workers=settings.WEB_PROCESSES,
        websockets=False,
        backpressure=CONNECTIONS,
        log_level=LogLevels.warning,
        log_access=False,  # sign-in links are in URLs
        respawn_failed_workers=True,
        respawn_interval=0,
        workers_kill_timeout=FINISH_REQUESTS_SECONDS,
    )
    # By its importable name, since this module may be running as __main__.
    loader = import_string("ai_memory.runtime.roles.load_application")
    server.serve(target_loader=partial(loader, os.getpid()), wrap_loader=False)


def load_application(master_pid: int) -> object:
    exit_with_parent(master_pid)
    # granian's threads can abort an interpreter that is shutting down. This handler runs last.
    atexit.register(os._exit, 0)
    return import_string(APPLICATION)


def run_worker() -> None:
    from ai_memory.celery import app

    # Threads share one copy of the embedder, and their calls to an LLM overlap.
    options = ["--pool=threads", f"--concurrency={settings.WORKER_THREADS}", "--loglevel=WARNING"]
    options += ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    app.start(["--quiet", "worker", *options])


def run_beat() -> None:
    from ai_memory.celery import create_app

    # Beat sends tasks by name, so it does without Django's apps. Its schedule stays in memory.
    app = create_app(fixups=[])
    app.Beat(scheduler="celery.beat:Scheduler", loglevel="WARNING", quiet=True).run()


def listening_address() -> str:
    """settings.HOST as an IP address, which is all that granian takes."""
    return str(socket.getaddrinfo(settings.HOST, settings.PORT, type=socket.SOCK_STREAM)[0][4][0])


def exit_with_parent(parent_pid: int) -> None:
    """Leave no orphan holding the port when the parent is killed outright."""

    def watch() -> None:
        while os.getppid() == parent_pid:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, name="parent-watch", daemon=True).start()


ROLES = {"web": run_web, "worker": run_worker, "beat": run_beat}

if __name__ == "__main__":
    exit_with_parent(int(sys.argv[2]))
    ROLES[sys.argv[1]]()
