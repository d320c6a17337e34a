import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ai_memory.api import requests


def said(content, **extra):
    return {"messages": [{"role": "user", "content": content, **extra}]}


def stored(**fields):
    return {"memories": [{"content": "I like tea", **fields}]}


@pytest.mark.parametrize(
    ("path", "body", "field", "cause"),
    [
        ("recall", {}, "query", "required"),
        ("recall", {"query": "a\0b"}, "query", "Null"),
        ("recall", {"query": "a\ud800"}, "query", "Surrogate"),
        ("recall", {"query": 7}, "query", "string"),
        ("recall", {"query": "a" * 100_001}, "query", "100000"),
        ("recall", {"query": "a", "limit": "5"}, "limit", "integer"),
        ("recall", {"query": "a", "top_k": 5}, "top_k", "Unknown"),
        ("recall", {"query": "a", "\udc00": 5}, "?", "Unknown"),
        ("recall", {"query": "a", "user_id": 12}, "user_id", "string"),
        ("recall", {"query": "a", "user_id": "a" * 256}, "user_id", "255"),
        ("search", {"query": "a", "filters": {"colour": "red"}}, "filters.colour", "Unknown"),
        ("search", {"query": "a", "filters": {"kind": "rumour"}}, "filters.kind", "choice"),
        ("messages", {"messages": []}, "messages", "empty"),
        ("messages", {"messages": "hello"}, "messages", "list"),
        ("messages", {"messages": [{}] * 1001}, "messages", "1000"),
        ("messages", said("hi", at="yesterday"), "messages[0].at", "format"),
        ("messages", said("hi", at="0001-01-01T00:00+08:00"), "messages[0].at", "year"),
        ("messages", said("hi", role="robot"), "messages[0].role", "choice"),
        ("messages", said([{"type": "text", "text": "\0"}]), "messages[0].content", "Null"),
        ("messages", said("hi") | {"wait": "yes"}, "wait", "boolean"),
        ("memories", stored(content="a" * 2001), "memories[0].content", "2000"),
        ("memories", stored(content="  "), "memories[0].content", "blank"),
        ("memories", stored(importance=2), "memories[0].importance", "0 to 1"),
        ("memories", stored(metadata=[1]), "memories[0].metadata", "object"),
        ("memories", stored(metadata={"a": ["\0"]}), "memories[0].metadata", "Null"),
        ("memories", stored(metadata={"\ud800": 1}), "memories[0].metadata", "Surrogate"),
        ("memories", stored(metadata={"a": 10**30}), "memories[0].metadata", "large"),
        ("erase", {}, None, "exactly one"),
        ("erase", {"all": False}, None, "exactly one"),
        ("erase", {"all": True, "subject": "pet"}, None, "exactly one"),
    ],
)
def test_an_error_names_the_field_and_the_cause(api, path, body, field, cause):
    response = api.send("POST", path, body)
    assert response.status_code == 400
    error = response.json()["errors"][0]
    assert error["field"] == field
    assert cause in error["cause"]
    assert api.user is None


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "JSON"),
        (b"[]", 400, "dictionary"),
        (b"null", 400, "No data"),
        (b'{"query": NaN}', 400, "JSON"),
        (b"\xff\xfe", 400, "JSON"),
        (b"[" * 100_000, 400, "nested"),
        (b" " * (5 * 2**20 + 1), 413, "5 MB"),
    ],
    ids=range(7),
)
def test_a_body_that_is_not_a_json_object(api, body, status, cause):
    response = api.client.post("/api/v1/recall/", body, "application/json")
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_other_mistakes_are_json_too(api):
    assert api.client.post("/api/v1/recall/", {"query": "a"}).status_code == 415
    assert "slash" in api.client.post("/api/v1/recall").json()["detail"]
    assert api.send("GET", "memories/42").status_code == 404
    assert api.send("GET", "memories", colour="red").json()["errors"][0]["field"] == "colour"
    assert api.send("GET", "memories", user_id="a\0").status_code == 400
    assert api.send("GET", "memories", cursor="nonsense").json()["detail"] == "Invalid cursor"


def test_one_bad_memory_stores_none(api):
    body = {"memories": [{"content": "I like tea"}, {"content": "", "kind": "fact"}]}
    assert api.send("POST", "memories", body).json()["errors"][0]["field"] == "memories[1].content"
    assert api.contents() == []


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)
CALLS = [
    ("recall", {"query": "tea"}, None, requests.Recall),
    ("search", {"query": "tea", "filters": {}}, "filters", requests.Filters),
    ("messages", said("hello"), "messages", requests.Message),
    ("memories", stored(), "memories", requests.NewMemory),
    ("erase", {}, None, requests.Erase),
]


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(call=st.sampled_from(CALLS), value=ANYTHING, data=st.data())
def test_no_value_in_any_field_is_a_server_error(api, user, call, value, data):
    path, body, inner, shape = call
    body = json.loads(json.dumps(body))
    target = body[inner] if inner else body
    target = target[0] if isinstance(target, list) else target
    target[data.draw(st.sampled_from(sorted(shape().fields)))] = value
    assert api.send("POST", path, body).status_code < 500


def test_no_parameter_is_silently_ignored(api):
    twice = api.client.get("/api/v1/memories/?user_id=u&kind=fact&kind=event")
    stray = api.send("POST", "recall", {"query": "tea"}, limit=3)
    assert [(r.status_code, r.json()["errors"][0]["field"]) for r in (twice, stray)] == [
        (400, "kind"),
        (400, "limit"),
    ]
