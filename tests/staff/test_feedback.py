import uuid

import pytest

from accounts.models import Bot
from memories.models import Flag
from tests.support.api import tables_holding


@pytest.fixture
def recalled(api):
    api.store("My name is Noor.", attribute="name", value="Noor")
    api.store("I drink oolong tea every morning.")
    api.store("My bicycle is blue.")
    return api.recall("Which tea do I drink?")


def rate(api, recall, rating, **more):
    return api.send("POST", "feedback", {"recall_id": recall["recall_id"], "rating": rating} | more)


def test_a_bad_rating_flags_every_memory_of_the_recall_and_leaves_them_in_use(api, recalled):
    response = rate(api, recalled, "bad")
    used = [memory["id"] for memory in recalled["core"] + recalled["memories"]]
    assert (response.status_code, response.json(), len(used)) == (201, {"flagged": used}, 2)
    assert api.recall("Which tea do I drink?")["prompt"] == recalled["prompt"]


def test_the_item_shows_the_query_and_the_masked_comment(api, recalled, moderator):
    rate(api, recalled, "bad", comment="Coffee now! My password is tulip-4821")
    page = moderator.get(f"queue/{recalled['memories'][0]['id']}").text
    assert "Which tea do I drink?" in page
    assert "Coffee now!" in page
    assert tables_holding("tulip-4821") == []


def test_a_good_rating_flags_nothing(api, recalled):
    assert rate(api, recalled, "good").json() == {"flagged": []}
    assert api.user.recalls.get().rating == "good"


def test_a_policy_holds_them_until_approval_and_a_resend_changes_nothing(api, recalled, moderator):
    Bot.objects.update(hold_on_bad_rating=True)
    first = rate(api, recalled, "bad").json()
    assert api.recall("Which tea do I drink?")["prompt"] == ""
    moderator.decide(recalled["memories"][0], "approve")
    assert rate(api, recalled, "bad").json() == first
    assert "oolong" in api.recall("Which tea do I drink?")["prompt"]
    assert Flag.objects.count() == 2


def test_a_memory_erased_since_is_not_flagged(api, recalled):
    api.delete(f"memories/{recalled['memories'][0]['id']}")
    assert rate(api, recalled, "bad").json() == {"flagged": [recalled["core"][0]["id"]]}


def test_nothing_is_stored_in_a_pause_or_for_an_unknown_user(api, neighbour, recalled):
    api.patch("user", paused=True)
    for caller in (api, neighbour):
        response = rate(caller, recalled, "bad", comment="quite wrong")
        assert (response.status_code, response.json()) == (201, {"flagged": []})
    assert tables_holding("quite wrong") == []


def test_someone_elses_recall_is_as_missing_as_an_unknown_one(api, neighbour, stranger, recalled):
    assert rate(api, {"recall_id": str(uuid.uuid4())}, "bad").status_code == 404
    for other in (neighbour, stranger):
        other.store("I play chess.")
        assert rate(other, recalled, "bad").status_code == 404


@pytest.mark.parametrize(
    ("field", "value"),
    [("rating", "meh"), ("recall_id", "7"), ("comment", "x" * 2001), ("comment", "a\0"), ("x", 1)],
    ids=range(5),
)
def test_bad_input_is_named(api, field, value):
    body = {"recall_id": str(uuid.uuid4()), "rating": "bad", field: value}
    response = api.send("POST", "feedback", body)
    assert (response.status_code, response.json()["errors"][0]["field"]) == (400, field)
