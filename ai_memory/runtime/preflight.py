"""What is checked and fetched before a long-running process starts."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.utils.module_loading import import_string

from ai_memory.runtime import StartError
from ai_memory.runtime.roles import listening_address

# The processes of a service that was just killed need a moment to let go of the port.
PORT_PATIENCE_SECONDS = 1


def check_port() -> None:
    """granian binds with SO_REUSEPORT, and would silently share a port with another service."""
    deadline = time.monotonic() + PORT_PATIENCE_SECONDS
    while True:
        try:
            address = listening_address()
            family = socket.AF_INET6 if ":" in address else socket.AF_INET
            with socket.socket(family) as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind((address, settings.PORT))
            return
        except OSError as error:
            if time.monotonic() > deadline:
                raise StartError(
                    f"Cannot listen on {settings.HOST} port {settings.PORT} ({error.strerror}); "
                    "choose another with AI_MEMORY_PORT or AI_MEMORY_HOST."
                ) from error
            time.sleep(0.1)


def prepare() -> str:
    """Migrate and fetch the model in a process that ends. Returns what there is to announce."""
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as preparing:
        try:
            notices = preparing.communicate()[0]
        except KeyboardInterrupt:
            with suppress(ProcessLookupError):
                os.killpg(preparing.pid, signal.SIGKILL)  # the model's converter too
            raise
    if preparing.returncode < 0:
        raise StartError("Preparing to start was killed; is the machine out of memory?")
    if preparing.returncode:
        raise SystemExit(preparing.returncode)  # it has said why
    return notices


def prepare_embedder() -> None:
    from memories.providers import minilm

    try:
        minilm.prepare()
    except minilm.ModelUnavailableError as error:
        raise StartError(str(error)) from error
    except OSError as error:
        raise StartError(
            f"Cannot keep the model in {settings.CACHE_DIR} ({error.strerror}); "
            "set AI_MEMORY_CACHE_DIR to a folder that you can write to."
        ) from error


def _prepare_here() -> None:
    from ai_memory.runtime import schema

    django.setup()
    schema.migrate_if_needed()
    prepare_embedder()
    for path in settings.START_NOTICES:
        print(*import_string(path)(), sep="\n")
    schema.disconnect()


if __name__ == "__main__":
    try:
        _prepare_here()
    except (StartError, ImproperlyConfigured) as error:
        sys.exit(str(error))
