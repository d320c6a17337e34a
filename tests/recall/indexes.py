"""Indexes and queries for tests that need no database."""

from datetime import UTC, datetime
from functools import cache
from math import inf

from memories.language.terms import term_ids
from memories.providers.minilm import local_embedder
from memories.recall.index import Entry, UserIndex
from memories.recall.query import Query
from memories.recall.ranking import rank

NOW = datetime(2026, 9, 16, 12, tzinfo=UTC)
PLAIN = Entry(
    seq=0,
    vector=None,
    terms=b"",
    kind="fact",
    status="active",
    core=False,
    subject="",
    attribute="",
    conversation=0,
    said_at=NOW.timestamp(),
    event_day=0,
    stored_at=NOW.timestamp(),
    valid_until=inf,
    importance=0.7,
)


@cache
def memory(text, **fields):
    vector = local_embedder().embed_memories([text]).astype(">f2").tobytes()
    return PLAIN._replace(**{"vector": vector, "terms": term_ids(text)} | fields)


def index_of(*memories):
    """Each memory, an entry or a text, gets its place in the list as its seq."""
    entries = [memory(each) if isinstance(each, str) else each for each in memories]
    return UserIndex.build([entry._replace(seq=seq) for seq, entry in enumerate(entries)])


def parse(text, **options):
    return Query.parse(text, **{"embedder": local_embedder(), "now": NOW} | options)


def order(index, text, **options):
    return [match.seq for match in rank(index, parse(text, **options), limit=len(index))]
