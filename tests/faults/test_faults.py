"""The real service under steady writes, while its parts die. `steady_writes` checks the outcome."""

import signal
import threading
from contextlib import contextmanager

import pytest

from tests.faults.traffic import (
    RECOVERY_SECONDS,
    assert_recall_works,
    kill,
    rows,
    steady_writes,
)
from tests.production.deployments import database_of
from tests.runtime.processes import pids_of, processes_of
from tests.support.llm import Reply
from tests.support.service import wait_for


@contextmanager
def job_in_flight(traffic, model):
    """The block begins while the worker waits for the LLM to read a new user's message."""
    asked, usual = threading.Event(), model.chat
    model.chat = lambda request: asked.set() or usual(request)
    traffic.add_user()
    try:
        assert asked.wait(RECOVERY_SECONDS)
    finally:
        model.chat = usual
    yield
    traffic.flows()


@contextmanager
def nothing_restarted(service):
    service.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        service.process.send_signal(signal.SIGCONT)


def test_kill_9_of_each_part_and_of_everything(served, model):
    """In one test, so that the killed workers' leases run out side by side."""
    with steady_writes(served) as traffic:
        with nothing_restarted(served), job_in_flight(traffic, model):
            kill(pids_of(served, "roles worker"))
            assert_recall_works(served)
        with job_in_flight(traffic, model):
            kill(processes_of(served))
            served.process.wait()
            served.start()
        for part in ("bin/postgres", "roles web", "roles beat"):
            with job_in_flight(traffic, model):
                kill(killed := pids_of(served, part))
                wait_for(lambda part=part, killed=killed: pids_of(served, part) - killed)
    assert "locker" not in served.log


def test_the_broker_is_down(served):
    with steady_writes(served) as traffic, database_of(served) as database:
        database.execute("ALTER SCHEMA pgmq RENAME TO gone")
        try:
            traffic.add_user()
            traffic.flows()
            assert "No worker was woken" in served.log
            assert_recall_works(served)
        finally:
            database.execute("ALTER SCHEMA gone RENAME TO pgmq")


@pytest.mark.parametrize(
    ("answer", "sign"),
    [(Reply(status=503), "status = 'failed'"), (Reply(delay=600), "error ~ 'timed out'")],
    ids=["down for longer than the retries", "hanging"],
)
def test_the_llm_is(served, model, answer, sign):
    with steady_writes(served) as traffic, pytest.MonkeyPatch.context() as patch:
        patch.setattr(model, "chat", answer)
        wait_for(lambda: rows(served, f"SELECT FROM memories_job WHERE {sign}"))
        traffic.flows()
        assert_recall_works(served)
