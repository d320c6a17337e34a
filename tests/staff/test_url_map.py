"""Every route of the project, tried by everyone. A route under no known prefix fails here.

A prefix gives its routes its strictest audience; only those named below are more open.
"""

import re
from itertools import product
from uuid import uuid4

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from accounts.portal import create_link
from tests.staff.desk import flagged

SECRET = "I breed axolotls."
EVERYONE = {"stranger", "end user", "outsider", "moderator", "admin"}
STAFF = {"outsider", "moderator", "admin"}
NEEDS_A_KEY = set()
NO_WORKER = ("readyz", 503)

PREFIXES = {"api/v1/": NEEDS_A_KEY, "mem0/": NEEDS_A_KEY, "me/": {"end user"}, "staff/": {"admin"}}
NAMED = {
    "": EVERYONE,
    "healthz": EVERYONE,
    "readyz": EVERYONE,
    "metrics": NEEDS_A_KEY,
    "api/schema/": EVERYONE,
    "api/docs/": EVERYONE,
    "i18n/setlang/": EVERYONE,
    "me/link/<slug:token>/": EVERYONE,
    "me/sign-out/": EVERYONE,
    "me/signed-out/": EVERYONE,
    "me/switched/": EVERYONE,
    "me/erased/": EVERYONE,
    "staff/sign-in/": EVERYONE,
    "staff/welcome/<slug:token>/": EVERYONE,
    "staff/": STAFF,
    "staff/sign-out/": STAFF,
    "staff/account/": STAFF,
    "staff/queue/": STAFF,
    "staff/queue/start/": STAFF,
    "staff/queue/bulk/": STAFF,
    "staff/queue/<uuid:memory_id>/": STAFF,
}
# These only say that there is no such call. Each comes with an address that reaches it.
DEAD_ENDS = {
    "api/v1/": "/api/v1/nothing",
    "mem0/": "/mem0/nothing",
    "mem0/^v1/memories/.": "/mem0/v1/memories/x",
    r"mem0/^v\d/entities/": "/mem0/v1/entities/",
}


def routes(resolver, prefix=""):
    for entry in resolver.url_patterns:
        route = prefix + str(entry.pattern)
        yield from routes(entry, route) if isinstance(entry, URLResolver) else [route]


ROUTES = list(routes(get_resolver()))


def audience_of(route):
    if route in NAMED:
        return NAMED[route]
    audiences = [who for prefix, who in PREFIXES.items() if route.startswith(prefix)]
    assert audiences, f"Say in this file who may open /{route}"
    return audiences[0]


def is_turned_away(route, who, response):
    if route.startswith("me/"):
        return response.get("Location") == "/me/signed-out/" and route != "me/sign-out/"
    if route.startswith("staff/") and who in STAFF:
        return response.status_code == 403
    if route.startswith("staff/"):
        return response.get("Location", "").startswith("/staff/sign-in/?next=")
    if route in DEAD_ENDS:
        return response.status_code in (400, 404)
    return response.status_code == 401 or (route == "metrics" and response.status_code >= 400)


def attempt(client, method, address):
    """Leaves the database and the client's cookies as they were."""
    visitor = Client()
    visitor.cookies.load({name: cookie.value for name, cookie in client.cookies.items()})
    with transaction.atomic():
        response = visitor.generic(method, address)
        transaction.set_rollback(True)
    return response


@pytest.fixture
def memory(api):
    return flagged(api, SECRET)


@pytest.fixture
def cast(api, memory, outsider, moderator, admin):
    end_user = Client()
    end_user.post(create_link(user=api.user).url)
    staff = {desk.staff.username: desk.client for desk in (outsider, moderator, admin)}
    return {"stranger": Client(), "end user": end_user, **staff}


@pytest.fixture
def address_of(api, memory, moderator):
    """With the ids of real things, so that a missing guard would show them."""
    real = {
        "id": memory["id"],
        "memory_id": memory["id"],
        "user_pk": api.user.pk,
        "bot_pk": api.bot.pk,
        "key_pk": api.bot.keys.get().pk,
        "staff_pk": moderator.staff.pk,
    }

    def fill(match):
        return str(real.get(match[2], 1 if match[1] == "int" else uuid4()))

    return lambda route: DEAD_ENDS.get(route) or "/" + re.sub(r"<(\w+):(\w+)>", fill, route)


def test_every_route_admits_exactly_its_audience(cast, address_of):
    faults = []
    for route in ROUTES:
        audience, address = audience_of(route), address_of(route)
        assert resolve(address).route.replace("^", "") == route.replace("^", "")
        for who, method in product(cast, ["GET", "POST", "DELETE"]):
            response = attempt(cast[who], method, address)
            admitted = not is_turned_away(route, who, response)
            leaked = SECRET in response.getvalue().decode() and who in ("stranger", "outsider")
            broken = response.status_code >= 500 and (route, response.status_code) != NO_WORKER
            if leaked or broken or admitted != (who in audience):
                faults.append((who, method, route, response.status_code))
    assert not faults, "\n".join(map(str, faults))


def test_no_exception_outlives_its_route():
    assert {*NAMED, *DEAD_ENDS} <= set(ROUTES)


def test_an_unclassified_route_fails():
    with pytest.raises(AssertionError, match="who may open /reports/"):
        audience_of("reports/")


@pytest.mark.parametrize("action", ["approve", "edit", "purge", "take_over"])
def test_another_bots_moderator_decides_nothing(memory, moderator, outsider, action):
    stamp = moderator.open(memory)
    moderator.queue()  # which gives up the claim
    assert outsider.decide(memory, action, stamp, content="Changed.").status_code == 404
    assert (moderator.queue(), moderator.open(memory)) == ([SECRET], stamp)


def test_no_staff_route_takes_a_post_without_the_csrf_token(admin, address_of):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin.staff)
    staff_routes = [route for route in ROUTES if route.startswith("staff/")]
    assert {client.post(address_of(route)).status_code for route in staff_routes} == {403}
