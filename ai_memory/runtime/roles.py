"""The three kinds of process: web, worker and beat.

`serve` starts each as `python -m ai_memory.runtime.roles ROLE PARENT_PID`, which loads no more
than the role needs: beat never imports the models.
"""

import copy
import gc
import os
import socket
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import django
from django.conf import settings
from django.utils.module_loading import import_string

Application = Callable[..., object]

APPLICATION = "ai_memory.asgi.application"
# Open connections per web process: the chat proxy keeps hundreds of slow streams.
CONNECTIONS = 2048
FINISH_REQUESTS_SECONDS = 5
# Beside those that run jobs, so that a backlog never holds up periodic work.
SPARE_WORKER_THREADS = 2


def run_web() -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels
    from granian.server.mp import WorkerProcess

    server = Granian(
        APPLICATION,
        address=listening_address(),
        port=settings.PORT,
        interface=Interfaces.ASGINL,
        workers=settings.WEB_PROCESSES,
        websockets=False,
        backpressure=CONNECTIONS,
        log_level=LogLevels.warning,
        log_dictconfig=copy.deepcopy(settings.LOGGING),
        log_access=False,  # sign-in links are in URLs
        respawn_failed_workers=True,
        respawn_interval=0,
        workers_kill_timeout=FINISH_REQUESTS_SECONDS,
    )
    # Forked, the web processes share one copy of the code and the model. granian would spawn them.
    WorkerProcess._spawn_method = "fork"
    with _folder_for_metrics():
        application = _load_application()
        loader = partial(_enter_web_process, application, os.getpid())
        server.serve(target_loader=loader, wrap_loader=False)


def _load_application() -> Application:
    application: Application = import_string(APPLICATION)
    str(settings.SECRET_KEY)  # it may be in the database, and no request should have to wait
    gc.freeze()  # or the collector, by walking these objects, would unshare their pages
    return application


def _enter_web_process(application: Application, master_pid: int) -> Application:
    exit_with_parent(master_pid)
    return application


@contextmanager
def _folder_for_metrics() -> Iterator[None]:
    """prometheus_client adds up the processes' counts there. It reads the name on import."""
    if not settings.METRICS_KEY:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="ai-memory-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        yield


def run_worker() -> None:
    django.setup()
    from ai_memory.celery import app
    from ai_memory.heartbeat import HeartbeatStep

    app.steps["consumer"].add(HeartbeatStep)
    # Threads share one copy of the embedder, and their calls to an LLM overlap.
    threads = settings.WORKER_THREADS + SPARE_WORKER_THREADS
    options = ["--pool=threads", f"--concurrency={threads}", "--loglevel=WARNING"]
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
