"""The queue, with workers that really run side by side: threads here, processes in `serve`."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from memories import tasks
from memories.models import Job, Turn
from memories.writing.queue import claim_turn
from tests.pipeline.talk import echo, post
from tests.runtime.processes import pids_of
from tests.support.api import Api, run_jobs, tables_holding
from tests.support.llm import FakeLLM, Reply
from tests.support.service import Service, free_port, wait_for

LYON, CATS = "I live in Lyon", "I have two cats"


@pytest.fixture
def start(transactional_db):
    """Run a function in another thread, with its own database connection."""

    def closing(function, *arguments, **options):
        try:
            return function(*arguments, **options)
        finally:
            connection.close()

    with ThreadPoolExecutor(32) as threads:
        yield lambda *call, **options: threads.submit(closing, *call, **options)


class Stall:
    """An LLM answer that is given only when the test says so."""

    def __init__(self):
        self.reached, self.released = threading.Event(), threading.Event()

    def __call__(self, request):
        self.reached.set()
        self.released.wait(30)
        return echo(request)


@pytest.fixture
def stalled(start, api, llm):
    """A worker that is waiting for the LLM to read LYON. Call the fixture to let it finish."""
    stall = Stall()
    llm.script(stall)
    llm.chat = echo
    post(api, LYON, conversation_id="chat")
    worker = start(run_jobs)
    assert stall.reached.wait(30)

    def finish():
        stall.released.set()
        worker.result()

    yield finish
    finish()


def test_many_workers_run_each_users_jobs_once_and_in_order(start, bot, llm):
    llm.chat = echo
    callers = [Api(bot, f"user-{n}") for n in range(3)]
    said = [f"My order number is 8812{n}" for n in range(5)]
    for text in said:
        for caller in callers:
            post(caller, text)
    for worker in [start(run_jobs) for _ in range(4)]:
        worker.result()
    assert [caller.contents() for caller in callers] == [said] * 3
    assert (len(llm.requests), Turn.objects.count()) == (15, 0)


def test_concurrent_writes_of_one_fact_leave_one_memory(start, bot):
    def write(caller, id):
        caller.post("messages", messages=[{"role": "user", "content": LYON, "id": id}])
        run_jobs()

    callers = [Api(bot, "new-user") for _ in range(6)]
    for writer in [start(write, caller, f"m{n % 3}") for n, caller in enumerate(callers)]:
        writer.result()
    [memory] = callers[0].get("memories")["results"]
    assert len(memory["sources"]) == 3


def test_a_slow_job_holds_back_its_own_user_only(stalled, api, neighbour):
    post(api, CATS)
    neighbour.say(CATS)
    assert (api.contents(), neighbour.contents()) == ([], [CATS])
    stalled()
    assert api.contents() == [LYON, CATS]


def test_no_connection_is_held_while_the_llm_thinks(stalled):
    connection.close()
    pool = connection.pool.get_stats
    assert wait_for(lambda: pool()["pool_available"] == pool()["pool_size"], seconds=2)


@pytest.fixture
def short_lease(settings):
    settings.JOB_LEASE_SECONDS = 0.4


def test_a_slow_job_renews_its_lease(short_lease, stalled, llm):
    first_end = Turn.objects.get().due_at
    wait_for(lambda: Turn.objects.get().due_at > first_end + timedelta(seconds=0.4))
    stalled()
    assert len(llm.requests) == 1


def test_a_worker_that_lost_its_lease_writes_nothing(stalled, api, llm):
    Turn.objects.update(due_at=timezone.now())
    llm.chat = {"memories": []}
    run_jobs()
    stalled()
    assert (api.contents(), Job.objects.get().status) == ([], "done")


@pytest.mark.parametrize("scope", [{"all": True}, {"conversation_id": "chat"}])
def test_a_job_in_flight_brings_nothing_back_after_erasure(stalled, api, llm, scope):
    api.post("erase", **scope)
    stalled()
    assert (tables_holding("Lyon"), len(llm.requests)) == ([], 1)
    assert not Job.objects.filter(status="pending")


def test_nor_after_one_memory_is_erased(stalled, api):
    api.delete(f"memories/{api.store(LYON)['id']}")
    stalled()
    assert tables_holding("Lyon") == []


def test_erasing_something_else_loses_nothing(stalled, api):
    api.delete(f"memories/{api.store(CATS)['id']}")
    stalled()
    assert api.contents() == [LYON]


def test_the_rest_of_an_erased_message_is_not_sent_out(start, api, llm):
    llm.chat = lambda request: start(api.post, "erase", all=True).result() and {"memories": []}
    post(api, f"{LYON}. " * 600)
    run_jobs()
    assert len(llm.requests) == 1


def test_a_dead_workers_turn_falls_due_again(api, time_machine):
    post(api, LYON)
    assert claim_turn()
    tasks.work()
    assert api.contents() == []
    time_machine.move_to(timezone.now() + timedelta(minutes=1))
    tasks.work()
    assert api.contents() == [LYON]


def test_a_job_that_keeps_killing_workers_fails(api):
    job = post(api, LYON)
    Job.objects.update(attempts=4)
    api.say(CATS)
    assert "worker stopped" in api.get(f"jobs/{job}")["error"]
    assert api.contents() == [CATS]


def test_a_failed_job_blocks_no_later_one_and_a_replay_keeps_its_time(api, llm):
    def reply(request):
        [memory] = echo(request)["memories"]
        return {"memories": [memory | {"attribute": "residence", "value": memory["quote"][10:]}]}

    llm.script(*[Reply(status=400)] * 4)
    llm.chat = reply
    failed = post(api, LYON)
    done = api.say("I live in Oslo")["job_id"]
    api.post(f"jobs/{failed}/replay")
    run_jobs()
    assert (api.contents(), api.contents(status="superseded")) == (["I live in Oslo"], [LYON])
    assert api.send("POST", f"jobs/{done}/replay").status_code == 409


def test_a_flood_from_one_user_does_not_starve_another(api, neighbour, llm):
    for _ in range(3):
        post(api, LYON)
    post(neighbour, CATS)
    run_jobs()
    assert llm.requests[1].data["messages"][0]["text"] == CATS


def test_a_waiter_gets_202_when_time_is_up(api, settings):
    settings.JOB_WAIT_SECONDS = 0.01
    body = {"messages": [{"role": "user", "content": LYON}], "wait": True}
    response = api.send("POST", "messages", body)
    assert (response.status_code, response.json()["status"]) == (202, "pending")


@pytest.fixture(scope="module")
def served():
    with FakeLLM() as llm, Service(**llm.environment) as service:
        llm.chat = echo
        yield service, llm


def say(service, user_id, text, **options):
    body = {"user_id": user_id, "messages": [{"role": "user", "content": text}], **options}
    return service.client.post("/api/v1/messages/", json=body)


def test_waiters_leave_web_threads_for_others(served, settings):
    service, llm = served
    llm.script(stall := Stall())
    say(service, "waiter", LYON)
    places, callers = settings.WEB_THREADS // 2, settings.WEB_THREADS + 2
    with ThreadPoolExecutor(callers) as threads:
        calls = [threads.submit(say, service, "waiter", "hi", wait=True) for _ in range(callers)]
        wait_for(lambda: sum(call.done() for call in calls) == callers - places, seconds=25)
        assert service.is_healthy()
        stall.released.set()
    statuses = [call.result().status_code for call in calls]
    assert (statuses.count(200), statuses.count(202)) == (places, callers - places)


def test_the_sweep_finishes_the_job_of_a_killed_worker(served):
    service, llm = served
    llm.script(stall := Stall())
    say(service, "survivor", LYON)
    assert stall.reached.wait(30)
    [worker] = pids_of(service, "roles worker")
    os.kill(worker, signal.SIGKILL)
    stall.released.set()
    skip_the_lease = "Turn.objects.update(due_at='2000-01-01T00:00Z')"
    service.run("shell", "-c", skip_the_lease)
    assert say(service, "survivor", CATS, wait=True).json()["status"] == "done"
    memories = service.client.get("/api/v1/memories/?user_id=survivor").json()["results"]
    assert [memory["content"] for memory in memories] == [CATS, LYON]
    assert "Lyon" not in service.log


def test_a_message_taken_while_the_broker_is_down_is_swept_up(served):
    service, _ = served
    broker = f"redis://127.0.0.1:{free_port()}"
    script = f"""
from memories.writing.intake import Incoming, receive_messages
user = EndUser.objects.create(bot=Bot.objects.get(), external_id="offline")
receive_messages(user=user, messages=[Incoming("user", "{LYON}")])
"""
    assert service.client.get("/api/v1/memories/?user_id=offline").json()["results"] == []
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(service.environment, "CELERY_BROKER_URL", broker)
        assert "No worker was woken" in service.run("shell", "-c", script).stderr
    wait_for(lambda: LYON in service.client.get("/api/v1/memories/?user_id=offline").text)
