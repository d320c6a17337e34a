"""Nobody's flood starves the others. Work is held up by locks here, so no test is timed."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx2
import pytest
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from ai_memory import lanes, rate_limit
from tests.production.deployments import database_of, found, metric, post, store
from tests.support.api import Api
from tests.support.service import wait_for

FLOOD = 90  # more than the threads of both web processes
BLOCKED = "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock'"


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(rate_limit, "time", Clock())
    return rate_limit.time


def test_a_key_over_its_limit_is_told_when_to_return(
    api, settings, clock, django_assert_num_queries
):
    settings.RATE_LIMIT = 3
    assert [api.send("GET", "user").status_code for _ in range(4)] == [200, 200, 200, 429]
    with django_assert_num_queries(0):
        refused = api.send("GET", "user")
    assert refused.headers["Retry-After"] == "1"
    assert "3 requests a second" in refused.json()["detail"]
    assert Api(api.bot, "user-1").send("GET", "user").status_code == 200
    assert Client().get("/mem0/v1/ping/", HTTP_AUTHORIZATION=f"Token {api.key}").status_code == 429
    clock.now += 3600  # idling saves up no more than a second's worth
    assert [api.send("GET", "user").status_code for _ in range(4)] == [200, 200, 200, 429]


@contextmanager
def stuck_flood(service, bodies, padding=0):
    """Writes that cannot end, since their users' rows are locked. They succeed after the block."""
    users = sorted({body["user_id"] for body in bodies})
    for user in users:
        post(service, "portal-links", user)
    limits = httpx2.Limits(max_connections=FLOOD)
    with (
        httpx2.Client(
            headers={**service.client.headers, "Content-Type": "application/json"},
            limits=limits,
            timeout=120,
            trust_env=False,
        ) as bot,
        ThreadPoolExecutor(FLOOD) as pool,
        database_of(service) as locker,
        database_of(service) as watcher,
    ):
        with locker.transaction():
            locker.execute(
                "SELECT FROM accounts_enduser WHERE external_id = ANY(%s) FOR UPDATE", [users]
            )
            url = f"{service.url}/api/v1/memories/"
            calls = [
                pool.submit(bot.post, url, content=json.dumps(b) + " " * padding) for b in bodies
            ]
            counts = []

            def has_settled():
                counts.append(watcher.execute(BLOCKED).rowcount)
                return counts[-1] and counts[-8:] == [counts[-1]] * 8

            wait_for(has_settled)
            yield
            assert not any(call.done() for call in calls)
        assert {call.result().status_code for call in calls} == {201}


def write(user_id):
    return {"user_id": user_id, "memories": [{"content": "I keep bees"}]}


def test_one_users_flood_leaves_room_for_the_bots_other_users(public):
    with stuck_flood(public, [write("flooder")] * FLOOD):
        store(public, "bystander", "I sail")
        assert found(public, "bystander", "boats") == ["I sail"]


def test_a_bots_bulk_writes_leave_room_for_its_own_small_calls(public):
    writes = [write(f"bulk-{n % 30}") for n in range(FLOOD // 2)]
    with stuck_flood(public, writes, padding=lanes.BULK_BYTES):
        assert [found(public, "nobody", "boats") for _ in range(3)] == [[]] * 3


def test_one_bots_flood_leaves_room_for_another_bot(public):
    headers = {"Authorization": f"Bearer {public.create_key('bystander')}"}
    with stuck_flood(public, [write(f"crowd-{n % 30}") for n in range(FLOOD)]):
        reply = public.client.post("/api/v1/memories/", json=write("u"), headers=headers)
        assert reply.status_code == 201


def test_a_backlog_neither_piles_up_in_the_broker_nor_blocks_its_waiting_callers(public):
    model_answers = threading.Event()
    public.llm.chat = lambda request: model_answers.wait(120) and {"memories": []}
    said = [{"role": "user", "content": "I am allergic to peanuts"}]
    with ThreadPoolExecutor(12) as pool, database_of(public) as database:
        try:
            for number in range(40):
                post(public, "messages", f"queued-{number}", messages=said)
            waiting = [
                pool.submit(post, public, "messages", "patient", messages=said, wait=True)
                for _ in range(12)
            ]
            wait_for(lambda: metric(public, "jobs_pending") == 52, seconds=30)
            assert found(public, "patient", "peanuts") == []
            # Periodic tasks share this queue, so they too are being taken.
            wait_for(lambda: not database.execute("SELECT FROM pgmq.q_celery").rowcount, seconds=30)
        finally:
            model_answers.set()
        assert {call.result()["status"] for call in waiting} == {"done"}
    wait_for(lambda: metric(public, "jobs_pending") == 0)


@given(st.lists(st.tuples(st.sampled_from([None, "a", "b"]), st.booleans(), st.booleans())))
def test_lanes_keep_their_limits_and_leave_nothing_behind(requests):
    inside = []

    async def request(user, bulk):
        async with lanes.Places(key="", user=user, bulk="import" if bulk else ""):
            inside.append((user, bulk))
            assert len(inside) <= lanes.BOT_PLACES
            assert sum(bulk for _, bulk in inside) <= lanes.BULK_PLACES
            assert inside.count(("a", False)) <= lanes.USER_PLACES
            try:
                await asyncio.sleep(0)
            finally:
                inside.remove((user, bulk))

    async def all_at_once():
        tasks = [(asyncio.create_task(request(u, bulk)), left) for u, bulk, left in requests * 4]
        await asyncio.sleep(0)
        for task, left in tasks:
            if left:
                task.cancel()
        ends = await asyncio.gather(*(task for task, _ in tasks), return_exceptions=True)
        return [end for end in ends if isinstance(end, Exception)]

    assert asyncio.run(all_at_once()) == []
    assert lanes._lanes == {}


def test_a_full_queue_turns_requests_away():
    room = lanes.USER_PLACES * lanes.WAITING_PER_PLACE

    async def slow(scope, receive, send):
        await asyncio.sleep(0)
        await send({"type": "http.response.start", "status": 200, "headers": []})

    async def flood():
        events = []

        async def send(event):
            events.append(event)

        scope = {"path": "/api/v1/user/", "query_string": b"user_id=a", "headers": []}
        await asyncio.gather(*(lanes.in_lanes(slow)(scope, None, send) for _ in range(room + 1)))
        return [event for event in events if "status" in event]

    refused, *served = asyncio.run(flood())
    assert (refused["status"], dict(refused["headers"])[b"retry-after"]) == (429, b"1")
    assert [event["status"] for event in served] == [200] * room
