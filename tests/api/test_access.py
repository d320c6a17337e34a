import pytest
from django.core.management import call_command
from django.test import Client

from accounts.keys import revoke_key
from tests.support.api import tables_holding


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer aim_nonsense", "Basic abc", "Bearer ü"])
def test_a_call_without_a_good_key_is_refused(db, header):
    response = Client().get("/api/v1/memories/?user_id=a", headers={"Authorization": header})
    assert response.status_code == 401
    assert "key" in response.json()["detail"].lower()


def test_a_revoked_key_stops_at_once(api):
    api.get("user")
    revoke_key(key=api.bot.keys.get())
    assert api.send("GET", "user").status_code == 401


def test_create_key_prints_a_working_key_and_stores_only_its_digest(db, capsys):
    call_command("create_key", "新机器人")
    key = capsys.readouterr().out.splitlines()[-1]
    response = Client().get("/api/v1/user/?user_id=a", headers={"Authorization": f"Bearer {key}"})
    assert response.status_code == 200
    assert tables_holding(key) == []


@pytest.mark.parametrize("other", ["neighbour", "stranger"])
def test_nobody_else_reaches_a_users_things(api, other, request):
    other = request.getfixturevalue(other)
    other.store("I collect stamps")
    job = api.say("I am allergic to shellfish")
    path = f"memories/{job['changes'][0]['memory']['id']}"

    assert other.recall("what am I allergic to?")["core"] == []
    assert other.found("shellfish") == other.contents() == ["I collect stamps"]
    assert "shellfish" not in str(other.get("export"))
    for method, target in [
        ("GET", path),
        ("PATCH", path),
        ("DELETE", path),
        ("GET", f"{path}/history"),
        ("GET", f"jobs/{job['job_id']}"),
        ("POST", f"jobs/{job['job_id']}/replay"),
    ]:
        assert other.send(method, target, {}).status_code == 404
    other.post("erase", all=True)
    assert api.contents() == ["I am allergic to shellfish"]


def test_reading_an_unknown_user_is_empty_and_creates_nobody(api):
    assert api.contents() == api.found("tea") == api.get("export")["memories"] == []
    assert api.recall("tea")["prompt"] == ""
    assert api.get("user") == {"user_id": "user-1", "paused": False, "memory_count": 0}
    assert api.post("erase", all=True) == {"erased": 0}
    assert api.user is None


@pytest.mark.parametrize("user_id", [" padded ", "张伟/../?&=", "a" * 255, "x' OR '1'='1", "%s"])
def test_any_string_names_one_user(api, user_id):
    api.user_id = user_id
    api.store("I like tea")
    assert api.get("user") == {"user_id": user_id, "paused": False, "memory_count": 1}
    api.user_id = user_id.strip().upper()[:-1] + "z"
    assert api.contents() == []
