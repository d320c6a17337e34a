import pytest

from memories.models import Memory
from memories.providers import embedding
from memories.writing.indexing import fill_missing_vectors
from tests.support.llm import Reply, embeddings


@pytest.fixture
def remote(llm_server, settings, monkeypatch):
    settings.EMBEDDING_MODEL, settings.EMBEDDING_URL = "org/model:v2", llm_server.url
    monkeypatch.setattr(embedding, "REST_SECONDS", 0)
    embedding._remote.cache_clear()
    return llm_server


def test_texts_go_in_batches_with_only_the_options_that_are_set(api, remote, settings, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-llms-key")
    settings.EMBEDDING_BATCH = 4
    api.post("memories", memories=[{"content": f"Shelf number {n}"} for n in range(10, 19)])
    assert [len(request.body["input"]) for request in remote.requests] == [4, 4, 1]
    assert api.found("Shelf number 13")[0] == "Shelf number 13"
    for request in remote.requests:
        assert request.body["model"] == "org/model:v2"
        assert "dimensions" not in request.body
        assert "the-llms-key" not in request.headers["authorization"]


def test_its_key_and_width_can_be_set(api, remote, settings):
    settings.EMBEDDING_KEY, settings.EMBEDDING_DIMENSIONS = "its-key", 32
    api.store("I keep bees")
    assert remote.requests[0].headers["authorization"] == "Bearer its-key"
    assert len(Memory.objects.get().vector) == 32


def test_headers_for_the_llms_host_stay_away_from_it(api, remote, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: for-llm\nX-Gateway-Key: for-llm")
    monkeypatch.setenv("OPENAI_ORG_ID", "for-llm")
    api.store("I keep bees")
    assert "for-llm" not in str(remote.requests[0].headers)


def test_it_never_sees_a_secret(api, remote):
    api.store("My password is hunter2Secret")
    api.recall("is my password hunter2Secret?")
    api.found("my password is hunter2Secret")
    assert len(remote.requests) == 3
    assert "hunter2" not in remote.heard


@pytest.mark.parametrize(
    "fault",
    [
        Reply(status=500),
        Reply(status=429),
        Reply({"error": "with status 200"}),
        Reply(b"<html>"),
        Reply({"data": []}),
        Reply({"data": [{"embedding": [0.0] * 64}]}),
        lambda request: embeddings(request, width=48),
    ],
    ids=["500", "429", "error body", "not JSON", "no vector", "zero vector", "other width"],
)
def test_while_it_fails_recall_uses_words_and_says_so_and_no_write_is_lost(api, remote, fault):
    api.store("I am allergic to shellfish", core=True)
    remote.embed = fault
    api.store("My bicycle is a green Brompton")
    answer = api.recall("what colour is my Brompton bicycle?")
    assert answer["degraded"]
    assert "shellfish" in answer["prompt"]
    assert "green Brompton" in answer["prompt"]

    remote.embed = embeddings
    fill_missing_vectors()
    assert not Memory.objects.filter(vector=None).exists()
    answer = api.post("search", query="my green bicycle", explain=True)
    assert not answer["degraded"]
    assert answer["results"][0]["explain"]["parts"]["meaning"] > 0


def test_a_dead_endpoint_is_not_asked_on_every_recall(api, remote, monkeypatch):
    api.store("I keep bees")
    monkeypatch.setattr(embedding, "REST_SECONDS", 60)
    remote.embed = Reply(status=503)
    assert all(api.recall(f"bees {n}")["degraded"] for n in range(3))
    assert len(remote.requests) == 2


def test_a_user_keeps_their_embedder_when_the_setting_changes(api, neighbour, request):
    api.store("I keep bees")
    remote = request.getfixturevalue("remote")
    api.store("I own a canoe")
    assert api.found("boat")[0] == "I own a canoe"
    assert remote.requests == []
    neighbour.store("I like tea")
    assert neighbour.user.embedder != api.user.embedder


def test_once_the_setting_is_gone_no_text_is_sent_and_vectors_are_not_mixed(api, remote, settings):
    api.store("I own a canoe")
    settings.EMBEDDING_MODEL = ""
    assert api.found("canoe") == ["I own a canoe"]
    api.say("I keep bees on my roof")
    fill_missing_vectors()
    assert api.found("boat")[0] == "I own a canoe"
    assert len(set(Memory.objects.values_list("embedder", flat=True))) == 1
    assert len(remote.requests) == 1


def test_vectors_too_wide_for_pgvector_are_refused_with_the_cause(api, remote, caplog):
    remote.embed = lambda request: embeddings(request, width=16_001)
    api.store("I keep bees")
    assert "16,001 wide" in caplog.text
    assert Memory.objects.get().vector is None
