"""Bots that never stop writing, and the ledger of what the service has promised them."""

import itertools
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from uuid import uuid4

import httpx2

from tests.production.deployments import database_of, post, store
from tests.support.service import wait_for

RECOVERY_SECONDS = 120
KNOWN = "My parrot is called Biscuit"


class Writer:
    """One user's messages. As the manual advises, each is sent again until it gets its 202."""

    def __init__(self, service):
        self.service, self.user_id = service, uuid4().hex
        self.accepted = []

    def write_until(self, stopped):
        for number in itertools.count(7000):
            text = f"My locker is number {number}"
            body = {"messages": [{"role": "user", "content": text, "id": str(number)}]}
            while not self._send(body):
                if stopped.wait(0.1):
                    return
            self.accepted.append(text)
            if stopped.wait(0.25):
                return

    def _send(self, body):
        with suppress(httpx2.TransportError):
            body = {"user_id": self.user_id, **body}
            reply = self.service.client.post("/api/v1/messages/", json=body)
            assert reply.status_code in (202, 503), reply.text
            return reply.status_code == 202

    def memories(self):
        """Oldest first."""
        query = {"user_id": self.user_id, "page_size": 1000}
        return self.service.client.get("/api/v1/memories/", params=query).json()["results"][::-1]


class Traffic:
    def __init__(self, service, threads):
        self.service, self.threads, self.stopped = service, threads, threading.Event()
        self.writers, self.running = [], []

    def add_user(self):
        self.writers.append(writer := Writer(self.service))
        self.running.append(self.threads.submit(writer.write_until, self.stopped))
        return writer

    def flows(self, messages=2):
        """Return once every user has had some more messages accepted."""
        goals = {writer: len(writer.accepted) + messages for writer in self.writers}

        def reached():
            for writing in self.running:
                if writing.done():
                    writing.result()
            return all(len(writer.accepted) >= goal for writer, goal in goals.items())

        wait_for(reached, RECOVERY_SECONDS)

    def assert_all_took_effect(self):
        """Once each, and in the order of sending."""
        wait_for(lambda: not unfinished_jobs(self.service), RECOVERY_SECONDS)
        for writer in self.writers:
            memories = writer.memories()
            assert [memory["content"] for memory in memories] == writer.accepted
            assert {(len(memory["sources"]), memory["version"]) for memory in memories} == {(1, 1)}
            changes = rows(self.service, JOB_CHANGES, writer.user_id)
            assert changes == [([["created", memory["id"]]],) for memory in memories]


JOB_CHANGES = """
    SELECT changes FROM memories_job job JOIN accounts_enduser owner ON owner.id = user_id
    WHERE external_id = %s AND changes <> '[]' ORDER BY job.created_at
"""


@contextmanager
def steady_writes(service):
    """Writes before, during and after the block, then checks that all of them took effect."""
    assert service.client  # made here, not by each thread
    with ThreadPoolExecutor(16) as threads:
        traffic = Traffic(service, threads)
        try:
            traffic.add_user()
            traffic.add_user()
            traffic.flows()
            yield traffic
            traffic.flows()
        finally:
            traffic.stopped.set()
    for writing in traffic.running:
        writing.result()
    traffic.assert_all_took_effect()


def assert_recall_works(service):
    """For a new user, so that no cache can answer."""
    user_id = uuid4().hex
    store(service, user_id, KNOWN)
    assert KNOWN in post(service, "recall", user_id, query="What is my parrot called?")["prompt"]


def rows(service, sql, *values):
    with database_of(service) as database:
        return database.execute(sql, values).fetchall()


def unfinished_jobs(service):
    return rows(service, "SELECT status, error FROM memories_job WHERE status <> 'done'")


def kill(pids):
    assert pids
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
