"""Search and recall: the index chooses, and PostgreSQL has the last word on every row."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from accounts.hot_sql import HotQuery
from accounts.models import EndUser
from memories.conversations.outdating import conversation_ids
from memories.models import Kind, Memory, Status
from memories.providers.embedding import embedder_for
from memories.providers.remote import ProviderError
from memories.recall.admission import RECENT_RELIEF, admit
from memories.recall.cache import index_for, passing_index
from memories.recall.fading import is_faded
from memories.recall.filters import filtered
from memories.recall.query import Embedder, Query
from memories.recall.ranking import Match, rank
from memories.recall.thresholds import thresholds_for

MOST_CORE = 10
SPARE_CANDIDATES = 15
RECENT = timedelta(days=7)

# One lookup for each. Given `seq = ANY(...)`, PostgreSQL reads all the rows of a user whom its
# statistics do not know.
ROWS_BY_SEQ = HotQuery(
    Memory,
    """WHERE id = ANY(ARRAY(
        SELECT (SELECT id FROM memories_memory WHERE user_id = %s AND seq = wanted)
        FROM unnest(%s::bigint[]) wanted
    ))""",
    defer=("vector", "terms"),
)


@dataclass
class Hit:
    memory: Memory
    score: float = 0.0  # orders one query's hits
    evidence: float = 1.0  # from 0 to 1, comparable between queries
    parts: dict[str, float] = field(default_factory=dict)
    left_out: str = ""  # why it did not reach the prompt


@dataclass
class Found:
    hits: list[Hit] = field(default_factory=list)
    core: list[Memory] = field(default_factory=list)
    passed_over: list[Hit] = field(default_factory=list)
    degraded: bool = False  # the embedder was down, so only words were matched
    resumes: bool = False  # the query says "let's continue"


def search(
    *, user: EndUser, query: str, limit: int = 10, filters: Mapping[str, Any] | None = None
) -> Found:
    """The ranking alone: no threshold and no side effect. `query` must be masked."""
    embedder = embedder_for(user)
    parsed, degraded = _parse(query, embedder)
    status = (filters or {}).get("status", Status.ACTIVE)
    seqs = list(filtered(user, filters).values_list("seq", flat=True)) if filters else None
    if seqs is not None and status != Status.ACTIVE:
        index = passing_index(user, embedder.name, seqs)
    else:
        index = index_for(user, embedder.name)
    matches = rank(index, parsed, limit=limit, allowed_seqs=seqs)
    rows = _rows(user, [match.seq for match in matches])
    hits = [hit for hit in _hits(matches, rows) if hit.memory.status_at(parsed.now) == status]
    return Found(hits, degraded=degraded)


def recall(
    *,
    user: EndUser,
    query: str,
    limit: int = 5,
    context: str = "",
    profile: Sequence[str] = (),
    explain: bool = False,
) -> Found:
    """Core memories, and those that the masked `query` gives enough evidence for."""
    embedder = embedder_for(user)
    parsed, degraded = _parse(query, embedder, context=context, profile=profile)
    index, now = index_for(user, embedder.name), parsed.now
    thresholds = thresholds_for(embedder.name)

    core_seqs = index.core_seqs(now.timestamp())[:MOST_CORE]
    wanted = limit + len(core_seqs) + SPARE_CANDIDATES
    matches = rank(index, parsed, limit=wanted, include_superseded=parsed.about_past)
    matches = [match for match in matches if match.seq not in core_seqs]
    if not explain:  # spare reading rows that cannot get in
        floor = min(thresholds.values()) - RECENT_RELIEF
        matches = [match for match in matches if match.evidence >= floor][: 2 * limit]
    rows = _rows(user, [*core_seqs, *(match.seq for match in matches)])

    core = [rows[seq] for seq in core_seqs if seq in rows and _is_usable(rows[seq], now)]
    found = Found(core=core, degraded=degraded, resumes=parsed.resumes)
    candidates = _hits(matches, rows)
    for hit in candidates:
        hit.left_out = _objection(hit, user, parsed, thresholds)
    _choose(found, _with_stand_ins(user, _summaries_last(candidates), now), limit)
    return found


def _parse(text: str, embedder: Embedder, **hints: Any) -> tuple[Query, bool]:
    now = timezone.now()
    try:
        return Query.parse(text, embedder=embedder, now=now, **hints), False
    except ProviderError:
        return Query.parse(text, embedder=None, now=now, **hints), True


def _rows(user: EndUser, seqs: Collection[int]) -> dict[int, Memory]:
    return {m.seq: m for m in ROWS_BY_SEQ.all(user.pk, seqs)} if seqs else {}


def _hits(matches: Sequence[Match], rows: Mapping[int, Memory]) -> list[Hit]:
    return [Hit(rows[m.seq], m.score, m.evidence, m.parts) for m in matches if m.seq in rows]


def _is_usable(memory: Memory, now: datetime) -> bool:
    return memory.status_at(now) == Status.ACTIVE


def _is_recent(memory: Memory, now: datetime) -> bool:
    day = memory.event_date or memory.said_at.date()
    return memory.kind == Kind.EVENT and abs(now.date() - day) <= RECENT


def _objection(hit: Hit, user: EndUser, query: Query, thresholds: Mapping[str, float]) -> str:
    memory, now = hit.memory, query.now
    former = query.about_past and memory.status == Status.SUPERSEDED and not memory.corrected
    if not (former or _is_usable(memory, now)):
        return "not_active"
    recent = _is_recent(memory, now)
    if not admit(hit, kind=memory.kind, recent=recent, faded=False, thresholds=thresholds):
        return "weak_match"
    faded = is_faded(memory, user.bot, now)
    if not admit(hit, kind=memory.kind, recent=recent, faded=faded, thresholds=thresholds):
        return "faded"
    return ""


def _summaries_last(hits: list[Hit]) -> list[Hit]:
    """A conversation's summary quotes its memories, so it stands back when one of them matches."""
    admitted = [hit for hit in hits if not hit.left_out]
    matched = conversation_ids([hit.memory for hit in admitted if not hit.memory.summary_of_id])
    for hit in admitted:
        if hit.memory.summary_of_id and conversation_ids([hit.memory]) & matched:
            hit.left_out = "said_already"
    return sorted(hits, key=lambda hit: bool(hit.memory.summary_of_id))


def _with_stand_ins(user: EndUser, hits: list[Hit], now: datetime) -> list[Hit]:
    """A newer rival speaks for the older; a group's summary for all but its best member."""
    groups: set[UUID | None] = set()
    stand_ins: dict[int, UUID] = {}
    for place, hit in enumerate(hits):
        memory = hit.memory
        singled_out = hit.parts.keys() & {"identifier", "date"} or _is_recent(memory, now)
        repeats_group = memory.group_id in groups and not singled_out
        if not hit.left_out and (
            key := memory.newer_rival_id or (repeats_group and memory.group_id)
        ):
            stand_ins[place] = key
        if not hit.left_out and memory.group_id:
            groups.add(memory.group_id)
    if not stand_ins:
        return hits
    rows = user.memories.light().in_bulk(stand_ins.values())
    result = []
    for place, hit in enumerate(hits):
        if place in stand_ins and (row := rows.get(stand_ins[place])) and _is_usable(row, now):
            result.append(Hit(row, hit.score, hit.evidence, hit.parts))
            hit.left_out = "newer_rival" if hit.memory.newer_rival_id else "grouped"
        result.append(hit)
    return result


def _choose(found: Found, candidates: list[Hit], limit: int) -> None:
    taken = {memory.pk for memory in found.core}
    for hit in candidates:
        if hit.memory.pk in taken:
            continue
        if not hit.left_out and len(found.hits) == limit:
            hit.left_out = "limit"
        if hit.left_out:
            found.passed_over.append(hit)
        else:
            found.hits.append(hit)
            taken.add(hit.memory.pk)
    found.hits.sort(key=lambda hit: hit.memory.kind == Kind.EVENT)
