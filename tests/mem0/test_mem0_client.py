"""mem0's own client, against the running service."""

import os
import uuid
from datetime import UTC, datetime

import pytest

from tests.support.service import wait_for


@pytest.fixture(scope="module")
def connect(service, tmp_path_factory):
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(tmp_path_factory.mktemp("mem0")))
    from mem0 import MemoryClient  # it reads those as it is imported

    return lambda key: MemoryClient(api_key=key, host=f"{service.url}/mem0")


@pytest.fixture(scope="module")
def mem0(connect, service):
    return connect(service.key)


@pytest.fixture
def name():
    return f"team/小林 {uuid.uuid4()}"


def store(mem0, name, text, **options):
    return mem0.add(text, user_id=name, infer=False, **options)["results"][0]["id"]


def learn(mem0, messages, **options):
    path = f"/v1/event/{mem0.add(messages, **options)['event_id']}/"
    wait_for(lambda: mem0.client.get(path).json()["status"] == "SUCCEEDED")
    return mem0.client.get(path).json()["results"]


def listed(mem0, name, **filters):
    return [m["memory"] for m in mem0.get_all(filters={"user_id": name, **filters})["results"]]


def refusal(call, *arguments, **options):
    from mem0.exceptions import MemoryError

    with pytest.raises(MemoryError) as raised:
        call(*arguments, **options)
    return raised.value.debug_info["status_code"], raised.value.message


def test_a_wrong_key_is_explained(connect):
    with pytest.raises(ValueError, match="unknown or revoked"):
        connect("aim_wrong")


@pytest.mark.parametrize("infer", [True, False])
def test_every_option_of_add_reaches_the_memory(mem0, name, infer):
    said = datetime(2024, 3, 1, tzinfo=UTC)
    mem0.add(
        "I am allergic to sesame.",
        filters={"user_id": name, "run_id": "r-1"},
        agent_id="chef",
        app_id="kitchen",
        metadata={"channel": "web"},
        timestamp=int(said.timestamp()),
        expiration_date="2900-01-31",
        infer=infer,
    )
    [memory] = wait_for(lambda: mem0.get_all(filters={"user_id": name})["results"])
    assert memory == mem0.get(memory["id"])
    expected = {
        "user_id": name,
        "run_id": "r-1",
        "agent_id": "chef",
        "app_id": "kitchen",
        "metadata": {"channel": "web"},
        "created_at": "2024-03-01T00:00:00Z",
        "expiration_date": "2900-01-31",
    }
    assert expected.items() <= memory.items()


def test_a_changed_fact_replaces_the_old_and_history_shows_both(mem0, name):
    assert learn(mem0, "Hello there!", user_id=name) == []
    [first] = learn(mem0, "I live in Porto", user_id=name)
    learn(mem0, "I live in Leeds", user_id=name)
    assert listed(mem0, name) == ["I live in Leeds"]
    assert [(h["event"], h["old_memory"], h["new_memory"]) for h in mem0.history(first["id"])] == [
        ("ADD", None, "I live in Porto"),
        ("UPDATE", "I live in Porto", "I live in Leeds"),
    ]


def test_secrets_are_masked_without_infer_too(mem0, name):
    exchange = [
        {"role": "assistant", "content": "What is your PIN?"},
        {"role": "user", "content": "7391"},
    ]
    mem0.add(exchange, user_id=name, infer=False)
    assert len(found := listed(mem0, name)) == 2
    assert "7391" not in str(found)


def test_search_scores_fall_and_respect_the_threshold(mem0, name):
    for text in ("我养了一只叫豆豆的猫。", "I play the cello.", "My car is a blue Volvo."):
        store(mem0, name, text)
    scope = {"AND": [{"user_id": name}]}
    results = mem0.search("我的猫叫什么？", filters=scope)["results"]
    scores = [result["score"] for result in results]
    assert "豆豆" in results[0]["memory"]
    assert [1, *scores, 0] == sorted([1, *scores, 0], reverse=True)
    for option in ({"threshold": scores[0]}, {"top_k": 1}):
        assert mem0.search("我的猫叫什么？", filters=scope, **option)["results"] == results[:1]


def test_filters_narrow_a_listing(mem0, name):
    store(mem0, name, "Tea", agent_id="a", run_id="r", timestamp="2024-03-01T15:00:00Z")
    store(mem0, name, "Jazz", agent_id="b", metadata={"topic": "music"})
    assert listed(mem0, name, agent_id="a") == listed(mem0, name, run_id={"in": ["r"]}) == ["Tea"]
    assert listed(mem0, name, created_at={"gte": "2024-03-01", "lte": "2024-03-01"}) == ["Tea"]
    assert listed(mem0, name, metadata={"topic": "music"}) == ["Jazz"]
    assert listed(mem0, name, categories=["event"]) == []
    store(mem0, name, "Tea", agent_id="b")
    assert listed(mem0, name, agent_id="b") == ["Jazz", "Tea"]
    page = mem0.get_all(filters={"user_id": name}, page=2, page_size=1)
    assert (page["count"], page["next"], page["results"][0]["memory"]) == (2, None, "Tea")


def test_update_keeps_the_id_the_owner_and_the_agent(mem0, name):
    key = store(mem0, name, "I like tea.", agent_id="a", expiration_date="2900-01-01")
    new = mem0.update(key, text="I like mate.", metadata={"user_id": "x"}, expiration_date=None)
    assert (new["id"], new["user_id"], new["agent_id"]) == (key, name, "a")
    assert (new["metadata"], new["expiration_date"]) == ({"user_id": "x"}, None)
    assert [entry["new_memory"] for entry in mem0.history(key)] == ["I like tea.", "I like mate."]
    mem0.delete(key)
    assert refusal(mem0.get, key)[0] == 404


def test_each_deletion_takes_what_it_names_and_no_more(mem0, service, name):
    store(mem0, f"{name}-2", "Chess")
    for text, options in {"Tea": {"run_id": "r"}, "Jazz": {"agent_id": "a"}, "Golf": {}}.items():
        store(mem0, name, text, **options)
    mem0.delete_all(user_id=name, run_id="r")
    assert listed(mem0, name) == ["Golf", "Jazz"]
    mem0.add("I am allergic to sesame.", user_id=name, agent_id="a")
    assert mem0.delete_all(filters={"user_id": name, "agent_id": "a"})["erased"] == 2
    assert listed(mem0, name) == ["Golf"]
    for delete in (mem0.delete_all, mem0.delete_users):
        learn(mem0, "I live in Porto", user_id=name)
        delete(user_id=name)
        assert "Porto" not in service.client.get("/api/v1/export/", params={"user_id": name}).text
    assert listed(mem0, f"{name}-2") == ["Chess"]


def test_a_deletion_without_one_concrete_user_is_refused(mem0, name):
    store(mem0, name, "Tea")
    for call, options in [
        (mem0.reset, {}),
        (mem0.delete_users, {"agent_id": "a"}),
        (mem0.delete_users, {"user_id": "*"}),
        (mem0.delete_all, {"user_id": None}),
        (mem0.delete_all, {"user_id": ""}),
        (mem0.delete_all, {"user_id": "*"}),
        (mem0.delete_all, {"user_id": ["other", name]}),
        (mem0.delete_all, {"agent_id": "a"}),
        (mem0.delete_all, {"user_id": name, "topic": "tea"}),
        (mem0.delete_all, {"user_id": name, "filters": {"user_id": "other"}}),
        (mem0.delete_all, {"filters": {"user_id": name, "run_id": None}}),
        (mem0.delete_all, {"filters": {"OR": [{"user_id": name}, {"user_id": "other"}]}}),
        (mem0.delete_all, {"filters": "{'user_id'"}),
    ]:
        assert refusal(call, **options)[0] == 400, options
    assert listed(mem0, name) == ["Tea"]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"filters": {}}, "user_id"),
        ({"filters": {"user_id": "u", "NOT": [{"run_id": "r"}]}}, "NOT"),
        ({"filters": {"user_id": {"ne": "u"}}}, "user_id"),
        ({"filters": {"user_id": "u", "metadata": {"n": {"gt": 1}}}}, "metadata"),
        ({"filters": {"user_id": "u", "created_at": {"gte": "soon"}}}, "created_at"),
        ({"filters": {"AND": ["u"]}}, "filters"),
        ({"categories": ["hobbies"]}, "categories"),
        ({"rerank": True}, "rerank"),
        ({"fields": ["memory"]}, "fields"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(mem0, options, named):
    status, detail = refusal(mem0.search, "tea", **{"filters": {"user_id": "u"}} | options)
    assert (status, detail.partition(":")[0]) == (400, named)


def test_other_calls_and_options_are_refused(mem0, name):
    assert "not supported" in refusal(mem0.batch_delete, [])[1]
    assert "timestamp" in refusal(mem0.add, "Tea", user_id=name, timestamp=1_700_000_000_000)[1]
    assert "custom_instr" in refusal(mem0.add, "Tea", user_id=name, custom_instructions="x")[1]
    assert "2,000" in refusal(mem0.add, "x" * 2001, user_id=name, infer=False)[1]


def test_bad_feedback_flags_the_memory(mem0, service, name):
    key = store(mem0, name, "Tea")
    for verdict, reason in (("positive", "Spot on"), ("negative", "It was coffee")):
        assert mem0.feedback(key, verdict, reason)["feedback"] == verdict.upper()
    export = service.client.get("/api/v1/export/", params={"user_id": name}).json()
    assert [flag["comment"] for flag in export["flags"] if flag["comment"]] == ["It was coffee"]


def test_a_pause_stops_adding_and_searching(mem0, service, name):
    store(mem0, name, "Tea")
    service.client.patch("/api/v1/user/", params={"user_id": name}, json={"paused": True})
    assert learn(mem0, "I live in Porto", user_id=name) == []
    assert refusal(store, mem0, name, "Jazz")[0] == 409
    assert mem0.search("Tea", filters={"user_id": name})["results"] == []


def test_another_bot_reaches_nothing_by_id_or_by_name(mem0, connect, service, name):
    key, event = store(mem0, name, "Tea"), mem0.add("Hello", user_id=name)["event_id"]
    rival = connect(service.create_key("mem0-rival"))
    for call in (rival.get, rival.history, rival.delete):
        assert refusal(call, key)[0] == 404
    assert refusal(rival.update, key, text="Mine")[0] == 404
    assert refusal(rival.feedback, key, "negative")[0] == 404
    assert rival.client.get(f"/v1/event/{event}/").status_code == 404
    rival.delete_users(user_id=name)
    assert (listed(rival, name), listed(mem0, name)) == ([], ["Tea"])
