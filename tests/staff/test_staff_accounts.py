from datetime import timedelta
from io import StringIO

import pytest
import time_machine
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from review.staff import first_admin_notice
from review.tasks import drop_expired
from tests.staff.desk import PASSWORD
from tests.support.api import tables_holding

NEW = "seven herons at dusk"


def sign_in(name, password, address="127.0.0.1", **more):
    data = {"username": name, "password": password, **more}
    return Client().post("/staff/sign-in/", data, REMOTE_ADDR=address)


def create_admin(link, name="root", password=NEW):
    return Client().post(link, {"username": name, "password1": password, "password2": password})


def choose_password(link):
    return Client().post(link, {"new_password1": NEW, "new_password2": NEW}, follow=True)


def test_the_first_link_survives_a_preview_and_a_weak_password_and_works_once(db, client):
    link = first_admin_notice()[1].strip()
    assert tables_holding(link.split("/")[-2]) == []
    assert client.get(link).status_code == 200
    assert "too short" in create_admin(link, password="short").text
    assert "cannot start with @" in create_admin(link, name="@bot").text
    assert create_admin(link).url == "/staff/"
    assert create_admin(link, name="second").url == "/staff/sign-in/"
    assert User.objects.get().is_superuser
    assert "welcome" not in "".join(first_admin_notice())


def test_a_first_link_ends_with_a_restart_a_day_or_another_admin(db):
    old, link = (first_admin_notice()[1].strip() for _ in range(2))
    create_admin(old)
    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        create_admin(link)
    User.objects.create_superuser("made-by-command")
    create_admin(link)
    assert not User.objects.filter(username="root").exists()


def test_guessing_is_throttled_for_a_while_and_only_at_that_address(moderator):
    assert [sign_in("moderator", "guess").status_code for _ in range(6)] == [200] * 5 + [429]
    assert sign_in("moderator", PASSWORD).status_code == 429
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        assert sign_in("moderator", PASSWORD).status_code == 302
    for _ in range(6):
        sign_in("moderator", "guess")
    assert sign_in("moderator", PASSWORD, "127.0.0.2").status_code == 302


def test_guesses_from_many_addresses_add_up(moderator):
    for number in range(25):
        sign_in("moderator", "guess", f"127.0.1.{number}")
    drop_expired()
    assert sign_in("moderator", PASSWORD).status_code == 429


def test_sign_in_leads_only_to_our_own_pages(moderator):
    assert sign_in("moderator", PASSWORD, next="/staff/queue/").url == "/staff/queue/"
    assert sign_in("moderator", PASSWORD, next="https://example.org/").url == "/staff/"


def test_a_password_change_signs_other_browsers_out(moderator, client):
    client.force_login(moderator.staff)
    moderator.post("account", old_password=PASSWORD, new_password1=NEW, new_password2=NEW)
    assert moderator.get("queue").status_code == 200
    assert client.get("/staff/queue/").status_code == 302
    assert sign_in("moderator", NEW).status_code == 302


def test_the_reset_command_ends_the_old_password_and_lifts_the_throttle(moderator):
    call_command("reset_password", "moderator", stdout=(out := StringIO()))
    assert moderator.get("queue").status_code == 302
    assert [sign_in("moderator", PASSWORD).status_code for _ in range(6)] == [200] * 5 + [429]
    choose_password(out.getvalue().strip())
    assert sign_in("moderator", NEW).status_code == 302
    with pytest.raises(CommandError, match="Staff: moderator"):
        call_command("reset_password", "nobody")


def test_an_admin_adds_assigns_and_removes_a_moderator(admin, bot, stranger):
    link = admin.post("team", username="新同事", bots=[bot.pk]).context["link"]
    assert "Review queue" in choose_password(link).text
    added = User.objects.get(username="新同事")
    assert (list(added.bots.all()), added.is_superuser) == ([bot], False)
    admin.post(f"team/{added.pk}", bots=[stranger.bot.pk])
    assert list(added.bots.all()) == [stranger.bot]
    assert "already has this name" in admin.post("team", username="ADMIN").text
    admin.post(f"team/{added.pk}/remove")
    assert sign_in("新同事", NEW).status_code == 200


@pytest.mark.parametrize("path", ["", "/remove"])
def test_the_last_admin_stays(admin, path):
    assert "the only admin" in admin.post(f"team/{admin.staff.pk}{path}").text
    assert User.objects.get().is_superuser
