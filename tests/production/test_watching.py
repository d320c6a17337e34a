"""Readiness, metrics and logs."""

import json
import logging
import sys
import uuid
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.utils import timezone

from ai_memory.logs import TextFreeFormatter
from ai_memory.models import Heartbeat
from tests.production.deployments import database_of, metric, post, probe
from tests.support.service import wait_for

HTTPS = {"X-Forwarded-Proto": "https"}


def lines_of(service, request_id):
    """The last of them is written just after the answer."""

    def written():
        lines = [json.loads(line) for line in service.log.splitlines() if request_id in line]
        return lines if lines and "status" in lines[-1] else None

    return wait_for(written)


def test_readiness_needs_a_recent_heartbeat(db, client):
    assert client.get("/healthz").status_code == 200
    Heartbeat.objects.create(worker=uuid.uuid4(), at=timezone.now() - timedelta(minutes=1))
    reply = client.get("/readyz")
    assert reply.status_code == 503
    assert reply.json() == {"status": "unavailable", "database": True, "worker": False}
    Heartbeat.objects.create(worker=uuid.uuid4(), at=timezone.now())
    assert client.get("/readyz").status_code == 200


def test_metrics_are_off_without_a_key(client):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


def test_metrics_take_only_their_own_key(public):
    assert probe(public, "/metrics").status_code == 401
    assert public.client.get("/metrics").status_code == 401


def test_metrics_add_up_the_web_processes_and_name_no_user(public):
    labels = {"route": "/api/v1/jobs/<uuid:id>/", "status": "404"}
    before = metric(public, "requests_total", **labels)
    for _ in range(20):
        path = f"/api/v1/jobs/{uuid.uuid4()}/?user_id=ada-lovelace"
        probe(public, path, Authorization=f"Bearer {public.key}")
    wait_for(lambda: metric(public, "requests_total", **labels) == before + 20)
    assert {metric(public, "requests_total", **labels) for _ in range(8)} == {before + 20}
    assert metric(public, "request_seconds_count", route=labels["route"]) >= 20


def test_metrics_show_the_backlog(api, client, settings):
    settings.METRICS_KEY = "key"
    api.post("messages", messages=[{"role": "user", "content": "I keep bees"}])
    lines = client.get("/metrics", headers={"Authorization": "Bearer key"}).text.splitlines()
    assert {"ai_memory_jobs_pending 1.0", "ai_memory_workers 0.0"} <= set(lines)


def test_a_request_is_logged_by_route_under_the_id_in_its_answer(public):
    reply = public.client.get("/api/v1/memories/?user_id=ada-lovelace")
    [line] = lines_of(public, reply.headers["X-Request-ID"])
    assert (line["method"], line["route"], line["status"]) == ("GET", "/api/v1/memories/", 200)
    assert line["bot"] == 1
    assert "lovelace" not in public.log


@pytest.mark.parametrize(("given", "kept"), [("trace-1234", True), ("I keep bees", False)])
def test_a_callers_request_id_is_kept_if_it_looks_like_one(public, given, kept):
    reply = probe(public, "/healthz", **{"X-Request-ID": given})
    assert (reply.headers["X-Request-ID"] == given) == kept


def test_a_sign_in_link_stays_out_of_the_log_even_when_its_page_breaks(public):
    link = urlsplit(post(public, "portal-links", "ada-lovelace")["url"]).path
    with database_of(public) as database:
        database.execute("ALTER TABLE accounts_portallink RENAME TO misplaced")
        reply = probe(public, link, **HTTPS)
        database.execute("ALTER TABLE misplaced RENAME TO accounts_portallink")
    failure, request = lines_of(public, reply.headers["X-Request-ID"])
    assert failure["exception"].endswith("ProgrammingError")
    assert (request["route"], request["status"]) == ("/me/link/<slug:token>/", 500)
    assert link.split("/")[-2] not in public.log


@pytest.mark.parametrize("readable", [True, False])
def test_an_exception_is_logged_without_its_text(readable):
    try:
        int("".join(["shell", "fish"]))
    except ValueError:
        record = logging.makeLogRecord({"msg": "It broke.", "exc_info": sys.exc_info()})
    line = TextFreeFormatter(readable).format(record)
    assert "ValueError" in line
    assert "shellfish" not in line
    assert line.startswith("{") != readable
