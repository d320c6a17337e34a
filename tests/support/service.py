"""The real `ai-memory serve`, on a scratch folder and a free port."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from functools import cached_property
from pathlib import Path

import httpx2
import pytest

PROGRAM = Path(sys.executable).with_name("ai-memory")
OUR_VARIABLES = ("AI_MEMORY_", "DJANGO_", "DATABASE_URL", "CELERY_", "OPENAI_")
MACHINE_VARIABLES = {"AI_MEMORY_CACHE_DIR", "AI_MEMORY_POSTGRES_BIN"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)
    return value


class Service:
    """`with Service(AI_MEMORY_LLM_MODEL="x") as service:` starts it, then stops and removes it."""

    def __init__(self, **environment):
        self.scratch = Path(tempfile.mkdtemp(prefix="ai-memory-test-"))
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name in MACHINE_VARIABLES or not name.startswith(OUR_VARIABLES)
        }
        self.environment = inherited | {
            "AI_MEMORY_DATA_DIR": str(self.scratch / "data folder"),
            "AI_MEMORY_PORT": str(free_port()),
            "AI_MEMORY_WEB_PROCESSES": "1",
            **environment,
        }
        self.data_dir = Path(self.environment["AI_MEMORY_DATA_DIR"])
        self.port = int(self.environment["AI_MEMORY_PORT"])
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self._log = self.scratch / "serve.log"
        self._log.touch()

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.remove()
            raise
        return self

    def __exit__(self, *exception):
        self.remove()

    @property
    def log(self):
        """All that `serve` and its children have printed, over every start."""
        return self._log.read_text(errors="replace")

    @cached_property
    def key(self):
        return self.create_key("test-bot")

    @cached_property
    def client(self):
        """An HTTP client that carries `key`; paths start at the root, as in `/api/v1/recall/`."""
        headers = {"Authorization": f"Bearer {self.key}"}
        return httpx2.Client(base_url=self.url, headers=headers, timeout=90, trust_env=False)

    def create_key(self, bot):
        return self.run("create_key", bot).stdout.splitlines()[-1]

    def run(self, *arguments, check=True, input=""):
        """Run another `ai-memory` command on the same data folder."""
        result = subprocess.run(
            [PROGRAM, *arguments],
            env=self.environment,
            cwd=self.scratch,
            input=input,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert not (check and result.returncode), result.stdout + result.stderr
        return result

    def spawn(self, *arguments):
        """Start a command in the background, writing to `log`. The caller stops it."""
        with self._log.open("ab") as log:
            return subprocess.Popen(
                [PROGRAM, *arguments],
                env=self.environment,
                cwd=self.scratch,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def start(self):
        banners = self.log.count("is ready at")
        self.process = self.spawn("serve")

        def is_ready():
            assert self.process.poll() is None, self.log
            return self.log.count("is ready at") > banners

        wait_for(is_ready, seconds=900)  # a first start on a machine downloads the model

    def is_healthy(self):
        try:
            return httpx2.get(f"{self.url}/healthz", trust_env=False).status_code == 200
        except httpx2.TransportError:
            return False

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(how)
        return self.process.wait(timeout=60)

    def restart(self):
        self.stop()
        self.start()

    def remove(self):
        if "client" in self.__dict__:
            self.client.close()
        if self.process:
            self.stop()
        # A killed supervisor leaves the database up; whoever uses it next stops it.
        if (self.data_dir / "postgres" / "postmaster.pid").exists():
            self.run("showmigrations", check=False)
        shutil.rmtree(self.scratch, ignore_errors=True)


@pytest.fixture(scope="session")
def service():
    """One service for the whole run. Give each test a user id of its own."""
    with Service() as running:
        yield running
