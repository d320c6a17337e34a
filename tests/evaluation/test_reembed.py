import numpy as np
import pytest
from django.core.management import CommandError

from memories.models import Calibration, Memory
from memories.providers.embedding import configured_embedder
from memories.writing import reembedding
from memories.writing.indexing import fill_missing_vectors
from memories.writing.reembedding import move_user
from tests.support.llm import Reply, embeddings

REMOTE = "remote::other"


@pytest.fixture
def calibrated(db):
    Calibration.objects.create(embedder=REMOTE, thresholds={})


def assert_all_moved():
    embedder = configured_embedder()
    for memory in Memory.objects.all():
        assert memory.embedder == memory.user.embedder == embedder.name
        assert np.allclose(memory.vector, embedder.embed_memories([memory.content])[0], atol=1e-3)


def meaning(api, query):
    return api.post("search", query=query, explain=True)["results"][0]["explain"]["parts"][
        "meaning"
    ]


def test_users_move_there_and_back_and_their_memories_stay_the_same(run, api, go_remote, settings):
    api.store("I own a canoe")
    api.store("I keep bees")
    before = api.get("memories")
    remote = go_remote()
    assert "1 users, 2 memories" in run("reembed", "--dry-run")
    assert remote.requests == []
    assert "Calibrated" in run("reembed")
    assert_all_moved()
    assert meaning(api, "my canoe") > 0
    assert "0 users, 0 memories" in run("reembed")

    settings.EMBEDDING_MODEL = ""
    assert api.found("canoe")[0] == "I own a canoe"  # which caches an index without vectors
    run("reembed")
    assert_all_moved()
    assert meaning(api, "boat") > 0
    assert api.get("memories") == before


def test_writes_edits_and_erasures_during_the_move_count(api, go_remote, monkeypatch):
    monkeypatch.setattr(reembedding, "BATCH", 1)
    stored = [api.store(text) for text in ("I own a canoe", "I keep bees", "I play the oboe")]
    remote, spared = go_remote(), []

    def meanwhile(_count):
        if spared:
            return
        first, second, third = sorted(stored, key=lambda m: m["content"] not in remote.heard)
        api.patch(f"memories/{first['id']}", content="I sail a dinghy")
        Memory.objects.filter(pk=second["id"]).delete()
        spared.append(second["content"])
        api.store("I grow tomatoes")
        assert api.found("vegetables")[0] == "I grow tomatoes"
        assert third["content"] in api.contents()

    move_user(api.user, configured_embedder(), meanwhile)
    assert spared[0] not in remote.heard
    assert Memory.objects.count() == 3
    assert_all_moved()


def test_a_user_who_never_stops_writing_still_moves(api, go_remote):
    api.store("I own a canoe")
    go_remote()
    numbers = iter(range(10, 99))
    move_user(api.user, configured_embedder(), lambda _: api.store(f"Shelf {next(numbers)}"))
    assert api.user.embedder == REMOTE
    fill_missing_vectors()
    assert_all_moved()


@pytest.mark.parametrize("status", [503, 400])
def test_it_goes_on_where_it_failed(run, api, neighbour, go_remote, calibrated, status):
    api.store("I keep bees")
    neighbour.store("I own a canoe")
    remote = go_remote()
    remote.embed = lambda r: Reply(status=status) if "canoe" in str(r.body) else embeddings(r)
    with pytest.raises(CommandError, match="Run the command again"):
        run("reembed")
    assert api.user.embedder == REMOTE
    assert neighbour.user.embedder != REMOTE
    assert neighbour.found("boat") == ["I own a canoe"]

    remote.embed = embeddings
    remote.requests.clear()
    remote.script(Reply(status=429))
    run("reembed")
    assert "bees" not in remote.heard
    assert_all_moved()


def test_a_user_who_is_erased_meanwhile_does_not_return(api, go_remote):
    api.store("I keep bees")
    go_remote()
    user = api.user
    with pytest.raises(type(user).DoesNotExist):
        move_user(user, configured_embedder(), lambda _: api.user.delete())
    assert not Memory.objects.exists()
