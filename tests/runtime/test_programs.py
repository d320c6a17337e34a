"""Fetching PostgreSQL, through a local proxy that lets nothing out."""

import os
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ai_memory.runtime import StartError
from ai_memory.runtime.programs import postgres_programs
from tests.support.service import wait_for


class Refusing(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.server.asked.append(self.path)
        self.server.answering.wait()
        self.send_error(407)


@pytest.fixture
def proxy(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as server:
        server.asked, server.answering = [], threading.Event()
        server.answering.set()
        threading.Thread(target=server.serve_forever).start()
        for name in ("NO_PROXY", "no_proxy", "AI_MEMORY_POSTGRES_BIN"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:hunter2@127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AI_MEMORY_CACHE_DIR", str(tmp_path))
        yield server
        server.answering.set()
        server.shutdown()


def test_a_failed_fetch_is_retried_and_names_its_cause(proxy):
    with pytest.raises(StartError, match="proxy authorization required") as failure:
        postgres_programs()
    [sentence] = str(failure.value).splitlines()
    assert "hunter2" not in sentence
    assert len(proxy.asked) > 2  # one for this platform's index, and one for the shared index


def test_the_next_fetch_clears_what_a_killed_one_left(proxy, tmp_path):
    proxy.answering.clear()
    fetch = "from ai_memory.runtime.programs import postgres_programs; postgres_programs()"
    with subprocess.Popen([sys.executable, "-c", fetch], start_new_session=True) as killed:
        try:
            wait_for(lambda: proxy.asked)
        finally:
            os.killpg(killed.pid, signal.SIGKILL)
    [downloads] = tmp_path.rglob("tmp*")
    proxy.answering.set()
    with pytest.raises(StartError):
        postgres_programs()
    assert not downloads.exists()
