import json

import pytest

from tests.support.api import tables_holding


def test_one_result_for_each_input_in_order_and_searchable_at_once(api):
    contents = ["I keep bees", "我会弹古筝", "I keep bees"]
    results = api.post("memories", memories=[{"content": c} for c in contents])["results"]
    assert [memory["content"] for memory in results] == contents
    assert results[0]["id"] == results[2]["id"]
    assert api.found("乐器 古筝")[0] == "我会弹古筝"


def test_an_omitted_triple_is_not_inferred_and_nothing_is_held(api):
    memory = api.store("I was diagnosed with diabetes")
    assert (memory["status"], memory["subject"], memory["attribute"]) == ("active", "", "")


def test_an_event_is_identical_only_on_the_same_date(api):
    monday = api.store("Went swimming", kind="event", at="2026-03-02T23:30:00-05:00")
    again = api.store("Went swimming", kind="event", at="2026-03-02T08:00:00-05:00")
    tuesday = api.store("Went swimming", kind="event", at="2026-03-03T08:00:00-05:00")
    assert monday["id"] == again["id"] != tuesday["id"]
    assert monday["event_date"] == "2026-03-02"


def test_a_single_valued_attribute_supersedes_across_languages(api):
    old = api.store("I live in Leeds", attribute="lives in", value="Leeds")
    api.store("My sister lives in York", subject="sister", attribute="residence", value="York")
    new = api.store("我住在成都", subject="我", attribute="住在", value="成都")
    assert new["replaces"] == old["id"]
    assert api.contents() == ["My sister lives in York", "我住在成都"]
    assert api.contents(status="superseded") == ["I live in Leeds"]


def test_an_unknown_attribute_is_multi_valued_until_the_bot_says_otherwise(api):
    api.store("Seat 4A", attribute="seat")
    api.store("Seat 9C", attribute="seat")
    assert len(api.contents()) == 2
    api.bot.vocabulary = {"attributes": {"seat": {"single": True, "zh": ["座位"]}}}
    api.bot.save()
    api.store("座位 1A", attribute="座位")
    assert api.contents() == ["座位 1A"]


def test_the_time_of_saying_decides_and_an_old_value_sent_twice_is_stored_once(api):
    api.store("I live in Oslo", attribute="residence", at="2026-06-01T00:00:00Z")
    late = [
        api.store("I live in Bern", attribute="residence", at="2025-01-01T00:00Z") for _ in "ab"
    ]
    assert late[0]["status"] == "superseded"
    assert late[0]["id"] == late[1]["id"]
    assert api.contents() == ["I live in Oslo"]


def test_a_passing_state_supersedes_nothing_and_lapses(api, time_machine):
    time_machine.move_to("2026-05-01T00:00Z")
    api.store("I live in Oslo", attribute="residence")
    api.store("I live in a hotel in Rome", attribute="residence", valid_until="2026-05-08T00:00Z")
    assert len(api.found("where do I live")) == 2
    time_machine.move_to("2026-05-09T00:00Z")
    assert api.found("where do I live") == api.contents() == ["I live in Oslo"]
    assert api.found("Rome", filters={"status": "expired"}) == ["I live in a hotel in Rome"]


def test_secrets_are_masked_in_every_field(api):
    memory = api.store(
        "My card is 4111 1111 1111 1111",
        attribute="password",
        value="hunter2Secret",
        metadata={"note": ["card 4111111111111111"], "password": "hunter2Secret"},
    )
    api.patch(f"memories/{memory['id']}", content="My password is hunter2Secret")
    api.recall("is 4111 1111 1111 1111 my card?")
    assert (
        tables_holding("4111 1111")
        == tables_holding("4111111111111111")
        == tables_holding("hunter2")
        == []
    )


def test_an_edit_keeps_the_id_and_a_stale_version_is_refused(api):
    path = f"memories/{api.store('I play the oboe', value='oboe')['id']}"
    edited = api.patch(path, content="I play the banjo", version=1)
    assert (edited["version"], edited["value"]) == (2, "")
    assert api.recall("do I play the banjo?")["memories"][0]["content"] == "I play the banjo"
    stale = api.send("PATCH", path, {"content": "I play the harp", "version": 1})
    assert (stale.status_code, stale.json()["errors"][0]["field"]) == (409, "version")
    assert api.patch(path, content="I play the banjo")["version"] == 2


def test_metadata_cannot_move_a_memory_to_another_owner(api, neighbour):
    memory = api.store("I like tea")
    api.patch(f"memories/{memory['id']}", metadata={"user_id": neighbour.user_id})
    assert (api.contents(), neighbour.contents()) == (["I like tea"], [])


def test_history_shows_edits_and_supersessions_from_either_end(api):
    first = api.store("I live in Leds", attribute="residence")
    api.patch(f"memories/{first['id']}", content="I live in Leeds")
    last = api.store("I live in York", attribute="residence")
    for memory in (first, last):
        versions = api.get(f"memories/{memory['id']}/history")["results"]
        assert [v["content"][10:] for v in versions] == ["Leds", "Leeds", "York"]


def test_pages_cover_every_memory_once(api):
    api.post("memories", memories=[{"content": f"Note {n}"} for n in range(25)])
    page, seen = api.get("memories", page_size=10), []
    while seen.extend(page["results"]) or page["next"]:
        page = api.client.get(page["next"]).json()
    assert [memory["content"] for memory in seen] == [f"Note {n}" for n in range(24, -1, -1)]


@pytest.mark.parametrize(
    "filters",
    [
        {"kind": "event"},
        {"subject": "妈妈"},
        {"attribute": "经历"},
        {"sentiment": "positive"},
        {"core": True},
        {"conversation_id": "trip"},
        {"date_from": "2025-03-01", "date_to": "2025-03-01"},
        {"said_before": "2026-01-01T00:00:00Z"},
        {"metadata": {"app": "diary"}},
    ],
    ids=lambda filters: next(iter(filters)),
)
def test_a_filter_applies_before_ranking_and_to_lists(api, filters):
    api.post("memories", memories=[{"content": f"I drink green tea, cup {n}"} for n in range(5)])
    api.store(
        "Mum climbed a volcano",
        **{"kind": "event", "subject": "mum", "attribute": "experience", "sentiment": "positive"},
        **{"core": True, "conversation_id": "trip", "at": "2025-03-01T10:00:00Z"},
        metadata={"app": "diary", "page": 3},
    )
    in_query = {k: json.dumps(v) if k == "metadata" else v for k, v in filters.items()}
    assert api.found("green tea", filters=filters, limit=1) == ["Mum climbed a volcano"]
    assert api.contents(**in_query) == ["Mum climbed a volcano"]


def test_renaming_a_user_moves_everything_unless_the_id_is_taken(api, neighbour):
    api.store("I like tea")
    neighbour.store("I like coffee")
    taken = api.send("PATCH", "user", {"new_user_id": neighbour.user_id, "paused": True})
    assert (taken.status_code, api.user.paused) == (409, False)
    assert api.patch("user", new_user_id="signed-up")["memory_count"] == 1
    assert api.contents() == []
    api.user_id = "signed-up"
    assert api.found("tea") == ["I like tea"]


def test_a_paused_user_cannot_be_written_to_or_searched(api):
    api.store("I like tea")
    api.patch("user", paused=True)
    assert (
        api.send("POST", "memories", {"memories": [{"content": "I like jam"}]}).status_code == 409
    )
    assert api.found("tea") == []
    assert api.contents() == ["I like tea"]


def test_a_memory_that_becomes_an_event_gets_its_date(api):
    memory = api.store("I ran a marathon yesterday", at="2025-03-10T09:00:00Z")
    assert api.patch(f"memories/{memory['id']}", kind="event")["event_date"] == "2025-03-09"
