from uuid import uuid4

import pytest
from django.db import connection

from accounts.hot_sql import fetch
from accounts.users import ensure_user
from memories.models import Memory
from memories.recall import cache
from memories.recall.service import ROWS_BY_SEQ, search
from memories.writing.direct import store_memories


@pytest.fixture
def rows_loaded(monkeypatch):
    """How many rows each load of an index read."""
    counts, read = [], cache._rows
    monkeypatch.setattr(cache, "_rows", lambda *args: counts.append(len(r := read(*args))) or r)
    return counts


@pytest.fixture
def new_cache():
    yield cache.indexes.cache_clear
    cache.indexes.cache_clear()


def test_a_write_loads_only_what_changed_and_an_erasure_everything(api, rows_loaded):
    api.post("memories", memories=[{"content": f"Note {n}"} for n in range(20)])
    api.found("note")
    api.found("note")
    bees = api.store("I keep bees")
    assert api.found("bees")[0] == "I keep bees"
    kept = cache.indexes()[api.user.pk]
    api.delete(f"memories/{bees['id']}")
    cache.indexes()[api.user.pk] = kept  # as another process would still hold it
    assert "I keep bees" not in api.found("bees")
    assert rows_loaded == [20, 1, 20]


def test_the_cache_keeps_its_byte_cap_and_every_answer_stays_right(bot, settings, new_cache):
    settings.INDEX_CACHE_MB = 0.03
    new_cache()
    for number, size in enumerate([1, 1, 60, 1, 1, 1, 1]):
        user = ensure_user(bot, str(number))
        store_memories(user=user, items=[{"content": f"Box {number}-{n}"} for n in range(size)])
        assert search(user=user, query=f"{number}-0").hits[0].memory.content == f"Box {number}-0"
        assert cache.indexes().currsize <= 0.03 * 2**20
    assert 0 < len(cache.indexes()) < 6


def test_an_idle_index_is_let_go(api, settings, new_cache):
    settings.INDEX_CACHE_IDLE_SECONDS = 100
    new_cache()
    api.store("I keep bees")
    api.found("bees")
    indexes = cache.indexes()
    assert indexes.expire(indexes.timer() + 90) == []
    assert len(indexes.expire(indexes.timer() + 110)) == 1


def test_rows_are_read_by_their_own_index_for_a_user_whom_the_statistics_miss(api):
    api.store("I keep bees")
    row = Memory.objects.values().get()
    Memory.objects.bulk_create(Memory(**row | {"id": uuid4(), "seq": n}) for n in range(2, 1500))
    connection.cursor().execute("ANALYZE memories_memory")
    plan = fetch(f"EXPLAIN {ROWS_BY_SEQ._sql}", [api.user.pk + 1, list(range(12))])
    assert "one_memory_per_seq" in str(plan)
