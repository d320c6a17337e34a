"""Hot users' indexes, kept in each process and checked against the user's revision.

An index holds vectors and hashed words, never text.
"""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from cachetools import TTLCache
from django.conf import settings

from accounts.hot_sql import fetch
from accounts.models import EndUser
from memories.recall.index import Entry, UserIndex

OVERHEAD_BYTES = 6000  # an index's Python objects, which `nbytes` does not see

# The columns of `Entry`, and whether the memory belongs in the index at all.
ENTRIES = """
    SELECT seq,
        CASE WHEN embedder = %s THEN substring(halfvec_send(vector) FROM 5) END,
        terms, kind, status, core, subject, attribute,
        coalesce(hashtextextended(sources -> 0 ->> 'conversation_id', 0), 0),
        date_part('epoch', said_at),
        coalesce(event_date - '0001-01-01'::date + 1, 0),
        date_part('epoch', created_at),
        coalesce(date_part('epoch', valid_until), 'infinity'),
        importance,
        status = 'active' OR (status = 'superseded' AND NOT corrected)
    FROM memories_memory WHERE user_id = %s AND {condition}
"""


@dataclass(frozen=True)
class Cached:
    index: UserIndex
    embedder: str
    revision: int
    erasures: int


_lock = threading.Lock()
_loading = [threading.Lock() for _ in range(64)]


@cache
def indexes() -> TTLCache[int, Cached]:
    threading.Thread(target=_expire_idle, daemon=True).start()
    return TTLCache(
        maxsize=settings.INDEX_CACHE_MB * 2**20,
        ttl=settings.INDEX_CACHE_IDLE_SECONDS,
        getsizeof=lambda cached: cached.index.nbytes + OVERHEAD_BYTES,
    )


def index_for(user: EndUser, embedder: str) -> UserIndex:
    """At least as new as `user.revision`."""
    # One thread loads a cold user; the others wait for its result.
    with _loading[user.pk % len(_loading)]:
        with _lock:
            cached = indexes().get(user.pk)
        if cached is None or cached.embedder != embedder or cached.erasures < user.erasures:
            rows = _rows(user, embedder, "status IN ('active', 'superseded')")
            index = UserIndex.build([Entry._make(row[:-1]) for row in rows if row[-1]])
            cached = Cached(index, embedder, user.revision, user.erasures)
        elif cached.revision < user.revision:
            rows = _rows(user, embedder, "revision > %s", cached.revision)
            index = cached.index.updated(
                [Entry._make(row[:-1]) for row in rows if row[-1]],
                [row[0] for row in rows if not row[-1]],
            )
            cached = replace(cached, index=index, revision=user.revision)
        with _lock:
            indexes().pop(user.pk, None)
            if indexes().getsizeof(cached) <= indexes().maxsize:
                indexes()[user.pk] = cached  # anew, which restarts its idle time
        return cached.index


def passing_index(user: EndUser, embedder: str, seqs: Sequence[int]) -> UserIndex:
    """An index of just these memories, whatever their status, for one search."""
    entries = (Entry._make(row[:-1]) for row in _rows(user, embedder, "seq = ANY(%s)", list(seqs)))
    return UserIndex.build([e._replace(status="active", valid_until=float("inf")) for e in entries])


def drop_index(user: EndUser) -> None:
    with _lock:
        indexes().pop(user.pk, None)


def _rows(user: EndUser, embedder: str, condition: str, *values: object) -> list[tuple[Any, ...]]:
    return sorted(fetch(ENTRIES.format(condition=condition), [embedder, user.pk, *values]))


def _expire_idle() -> None:
    """The cache drops idle entries only when it is used, and a quiet process must let go too."""
    while True:
        time.sleep(30)
        with _lock:
            indexes().expire()
