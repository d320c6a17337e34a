from urllib.parse import urlsplit

import httpx2
import pytest

from tests.production.deployments import csrf_field, post, probe, store
from tests.support.service import wait_for

ORIGIN = "https://memory.example:8443"
FORWARDED = {"Host": "memory.example", "X-Forwarded-Proto": "https"}


def test_the_deployment_checks_pass(public):
    assert "no issues" in public.run("check", "--deploy", "--fail-level=WARNING").stdout


@pytest.mark.parametrize("host", ["memory.example:8443", "memory.example", "127.0.0.1:8000"])
def test_paging_links_lead_to_the_origin_whatever_the_proxy_makes_of_the_host(public, host):
    store(public, "pager", "I keep bees")
    store(public, "pager", "I sail")
    page = public.client.get(
        "/api/v1/memories/?user_id=pager&page_size=1", headers=FORWARDED | {"Host": host}
    )
    assert page.json()["next"].startswith(f"{ORIGIN}/api/v1/memories/?")
    assert page.headers["Strict-Transport-Security"] == "max-age=31536000"


def test_signing_in_works_and_sets_only_secure_cookies(public):
    url = post(public, "portal-links", "visitor")["url"]
    assert url.startswith(f"{ORIGIN}/me/")
    page = probe(public, urlsplit(url).path, **FORWARDED)
    headers = FORWARDED | {"Origin": ORIGIN, "Cookie": page.headers["Set-Cookie"].split(";")[0]}
    signed_in = httpx2.post(page.url, data=csrf_field(page), headers=headers, trust_env=False)
    assert signed_in.is_redirect
    for reply in (page, signed_in):
        cookies = reply.headers.get_list("Set-Cookie")
        assert cookies
        assert all("; Secure" in cookie for cookie in cookies)


def test_a_page_over_plain_http_moves_to_the_origin(public):
    assert probe(public, "/me/").headers["Location"] == f"{ORIGIN}/me/"


@pytest.mark.parametrize("path", ["/healthz", "/readyz"])
def test_probes_answer_over_plain_http_under_any_name(public, path):
    assert wait_for(lambda: probe(public, path, Host="pod-7.internal").status_code == 200)


def test_an_unknown_host_is_told_which_setting_it_lacks(public):
    reply = public.client.get("/api/v1/user/?user_id=u", headers={"Host": "other.example"})
    assert reply.status_code == 400
    assert "AI_MEMORY_ALLOWED_HOSTS" in reply.json()["detail"]


def test_without_an_https_origin_the_forwarded_protocol_is_not_believed(client):
    reply = client.get("/me/signed-out/", headers={"X-Forwarded-Proto": "https"})
    assert "Strict-Transport-Security" not in reply.headers
