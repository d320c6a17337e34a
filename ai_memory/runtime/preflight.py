"""What is checked and fetched before a long-running process starts."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

from django.conf import settings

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


def prepare_embedder() -> None:
    """Fetch the local model in a process of its own, which keeps onnxruntime out of this one."""
    with subprocess.Popen([sys.executable, "-P", "-m", __name__], start_new_session=True) as fetch:
        try:
            status = fetch.wait()
        except KeyboardInterrupt:
            with suppress(ProcessLookupError):
                os.killpg(fetch.pid, signal.SIGKILL)  # the converter too
            raise
    if status < 0:
        raise StartError("Preparing the embedding model was killed; is the machine out of memory?")
    if status:
        raise SystemExit(status)  # it has said why


if __name__ == "__main__":
    from memories.providers import minilm

    try:
        minilm.prepare()
    except minilm.ModelUnavailableError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"Cannot keep the model in {settings.CACHE_DIR} ({error.strerror}).")
