"""Erasure while the same user's messages, memories and recalls keep coming."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from tests.faults.traffic import RECOVERY_SECONDS, rows, unfinished_jobs
from tests.production.deployments import post
from tests.support.service import wait_for

ROUNDS = 10
CALLS = {
    "messages": lambda text: {"messages": [{"role": "user", "content": text}], **CHAT},
    "memories": lambda text: {"memories": [{"content": text, **CHAT}]},
    "recall": lambda text: {"query": text, **CHAT},
    "portal-links": lambda text: {},
}
CHAT = {"conversation_id": "chat"}


def everything_in(service):
    tables = rows(service, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    return str(rows(service, " UNION ALL ".join(f"SELECT t::text FROM {t} t" for (t,) in tables)))


@pytest.mark.parametrize("scope", [{"all": True}, CHAT], ids=["a user", "a conversation"])
def test_nothing_erased_returns_and_nothing_said_afterwards_is_lost(served, scope):
    user_id, stopped, answered, numbers = uuid4().hex, threading.Event(), [], itertools.count()
    client = served.client

    def keep_calling(name):
        while not stopped.is_set():
            code = f"{user_id[:4]}x{next(numbers)}z"
            body = {"user_id": user_id, **CALLS[name](f"My locker is called {code}")}
            reply = client.post(f"/api/v1/{name}/", json=body)
            assert reply.is_success or reply.status_code == 409, (name, reply.status_code)
            answered.append(code)

    with ThreadPoolExecutor() as threads:
        calling = [threads.submit(keep_calling, name) for name in CALLS]
        try:
            for _ in range(ROUNDS):
                time.sleep(0.05)
                erased = list(answered)
                post(served, "erase", user_id, **scope)
        finally:
            stopped.set()
    for calls in calling:
        calls.result()
    post(served, "messages", user_id, **CALLS["messages"]("I have two cats"))
    wait_for(lambda: not unfinished_jobs(served), RECOVERY_SECONDS)

    held = everything_in(served)
    assert erased
    assert [code for code in erased if code in held] == []
    assert "I have two cats" in client.get("/api/v1/memories/", params={"user_id": user_id}).text
