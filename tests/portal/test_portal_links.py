import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from accounts import portal
from tests.support.api import tables_holding

SIGNED_OUT = "/me/signed-out/"


@pytest.fixture
def link(api):
    return api.post("portal-links")["url"]


def test_a_link_is_built_from_the_origin_and_stored_as_a_digest(api, settings):
    settings.ORIGIN = "https://memory.example"
    response = api.send("POST", "portal-links")
    url = response.json()["url"]
    assert response.status_code == 201
    assert url.startswith("https://memory.example/me/link/")
    assert tables_holding(url.split("/")[-2]) == []


def test_a_link_survives_a_preview_and_then_works_once(api, link):
    api.store("I keep bees")
    preview = Client()
    assert preview.head(link).status_code == 200
    page = preview.get(link)
    assert page.text.count("<form") == 1
    assert "bees" not in page.text
    assert page["Referrer-Policy"] == "strict-origin"
    assert preview.get("/me/").url == SIGNED_OUT

    assert "I keep bees" in Client().post(link, follow=True).text
    assert Client().post(link).status_code == Client().get(link).status_code == 410


def test_of_two_requests_that_found_a_link_one_gets_in(link):
    first, second = (portal.find_link(link.split("/")[-2]) for _ in range(2))
    assert portal.spend_link(first)
    assert portal.spend_link(second) is None


def test_a_post_without_the_forms_token_leaves_the_link_unspent(link):
    client = Client(enforce_csrf_checks=True)
    refused = client.post(link)
    assert refused.status_code == 403
    assert "nothing was changed" in refused.text
    client.get(link)
    assert client.post(link, {"csrfmiddlewaretoken": client.cookies["csrftoken"].value}).url


def test_a_link_expires(link, time_machine):
    time_machine.move_to(timezone.now() + portal.LINK_LIFE + timedelta(seconds=1))
    assert "no longer works" in Client().post(link).text


def test_a_sign_in_expires(me, time_machine):
    time_machine.move_to(timezone.now() + portal.SIGN_IN_LIFE + timedelta(seconds=1))
    assert me.get("/me/").url == SIGNED_OUT
    assert me.get("/me/", headers={"HX-Request": "true"})["HX-Redirect"] == SIGNED_OUT


def test_the_cookie_is_kept_from_scripts_and_dies_with_signing_out(me):
    cookie = me.cookies["memory_manager"]
    assert (cookie["httponly"], cookie["path"], cookie["samesite"]) == (True, "/me/", "Lax")
    token = cookie.value
    me.post("/me/sign-out/")
    assert portal.find_sign_in(token) is None


def test_erasing_a_user_ends_their_links_and_sign_ins(api, me, link):
    api.post("erase", all=True)
    assert me.get("/me/").url == SIGNED_OUT
    assert me.get(link).status_code == 410


def test_a_tab_left_open_cannot_act_on_the_next_bots_account(me, stranger, sign_in):
    stranger.store("I keep bees")
    mark = re.search(r'name="account" value="(\w+)"', me.get("/me/erase/").text)[1]
    sign_in(stranger, me)

    assert me.post("/me/erase/", {"understood": "on", "account": mark}).url == "/me/switched/"
    assert me.get("/me/", headers={"X-Account": mark}).url == "/me/switched/"
    assert stranger.contents() == ["I keep bees"]
