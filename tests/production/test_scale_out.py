"""Two web hosts and two workers on an outside database, none of them with a home folder."""

import json
import re
import threading
import time
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx2
import pytest
import redis

from tests.production import deployments
from tests.production.deployments import csrf_field, found, metric, post, probe, store
from tests.support.llm import FakeLLM
from tests.support.service import wait_for

STAFF_COOKIE = """
from django.contrib.auth.models import User
from django.test import Client
browser = Client()
browser.force_login(User.objects.create_superuser("admin"))
print(browser.cookies["sessionid"].value)
"""


@pytest.fixture(scope="module", params=["pgmq", "redis"])
def cluster(request, django_db_setup):
    with ExitStack() as stack:
        llm = stack.enter_context(FakeLLM())
        broker = stack.enter_context(deployments.redis_server()) if request.param == "redis" else ""
        hosts = stack.enter_context(
            deployments.hosts_running(
                ["web", "web", "worker", "worker", "beat"],
                DATABASE_URL=deployments.outside_database(),
                CELERY_BROKER_URL=broker,
                AI_MEMORY_METRICS_KEY=deployments.METRICS_KEY,
                **llm.environment,
            )
        )
        one, other = hosts[:2]

        def is_up():
            for host in hosts:
                assert host.process.poll() is None, host.log
            return one.is_healthy() and other.is_healthy() and metric(one, "workers") == 2

        wait_for(is_up, seconds=900)
        other.key = one.key
        yield SimpleNamespace(webs=[one, other], workers=hosts[2:4], llm=llm, broker=broker)


def test_a_write_or_an_erasure_is_seen_by_the_very_next_request_elsewhere(cluster):
    one, other = cluster.webs
    store(one, "ada", "I keep bees")
    for number in range(6):
        assert found(other, "ada", "parcel") == ["I keep bees"]  # now in its cache
        memory = store(one, "ada", f"My parcel is number {number}")
        assert found(other, "ada", "parcel")[0] == memory["content"]
        one.client.delete(f"/api/v1/memories/{memory['id']}/?user_id=ada").raise_for_status()
        one, other = other, one
    post(one, "erase", "ada", all=True)
    store(one, "ada", "I sail")
    assert found(other, "ada", "bees") == ["I sail"]


def test_one_users_jobs_run_in_order_and_once(cluster):
    read, alone = [], threading.Lock()

    def extract(request):
        newest = max(map(int, re.findall(r"compound Z(\d+)", json.dumps(request.data))))
        if not alone.acquire(blocking=False):
            read.append("two at once")
        else:
            time.sleep(0.03)
            read.append(newest)
            alone.release()
        return {"memories": []}

    cluster.llm.chat = extract
    for number in range(20):
        message = {"role": "user", "content": f"I am allergic to compound Z{number}"}
        message["id"] = f"message-{number}"
        for web in cluster.webs if number % 2 else cluster.webs[::-1]:  # as a retrying bot would
            post(web, "messages", "bo", messages=[message])
    wait_for(lambda: metric(cluster.webs[0], "jobs_pending") == 0)
    assert read == list(range(20))


def test_the_chosen_broker_carries_the_tasks(cluster):
    with deployments.database_of(cluster.webs[0]) as database:
        has_pgmq = database.execute("SELECT FROM pg_namespace WHERE nspname = 'pgmq'").rowcount
    assert has_pgmq == (not cluster.broker)
    if cluster.broker:
        with redis.from_url(cluster.broker) as broker:
            assert wait_for(lambda: "cmdstat_lpush" in broker.info("commandstats"))


def test_a_user_signs_in_at_one_host_and_is_known_at_the_other(cluster):
    one, other = cluster.webs
    store(one, "cy", "I play the cello")
    link = urlsplit(post(one, "portal-links", "cy")["url"]).path
    with httpx2.Client(trust_env=False) as browser:
        form = csrf_field(browser.get(one.url + link))
        assert browser.post(other.url + link, data=form).is_redirect
        assert "I play the cello" in browser.get(f"{one.url}/me/").text


def test_a_staff_session_signed_by_a_third_process_holds_at_both_hosts(cluster):
    session = cluster.workers[0].run("shell", "-c", STAFF_COOKIE).stdout.splitlines()[-1]
    for web in cluster.webs:
        assert 'type="password"' not in (page := _staff_page(web, session)).text
        assert page.status_code == 200
    assert 'type="password"' in _staff_page(cluster.webs[0], "unknown-session").text


def _staff_page(web, session):
    with httpx2.Client(trust_env=False, cookies={"sessionid": session}) as browser:
        return browser.get(f"{web.url}/staff/", follow_redirects=True)


def test_either_worker_is_enough(cluster):
    cluster.llm.chat = {"memories": []}
    assert cluster.workers[0].stop() == 0
    message = {"role": "user", "content": "I am allergic to peanuts"}
    job = post(cluster.webs[1], "messages", "di", messages=[message], wait=True)
    assert job["status"] == "done"
    assert probe(cluster.webs[0], "/readyz").status_code == 200
