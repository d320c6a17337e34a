"""The ways in which a memory can match a query, each measured for all memories at once."""

from datetime import date, datetime, timedelta
from functools import cache
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memories.language.dates import Period
from memories.language.terms import (
    QUESTION_MARK,
    TIME_MARK,
    TOPIC_MARK,
    hashed,
    term_id,
)
from memories.recall.index import Columns, Flags, Floats, Positions, UserIndex
from memories.recall.intent import LINKS
from memories.recall.query import Query
from memories.vocabulary import load_vocabulary

DAY = 86_400
EPOCH_DAY = date(1970, 1, 1).toordinal()
YEAR_DAYS = 365.2425
# A user with few memories is taken to have this many more, unrelated to the query.
PRIOR_MEMORIES = 4
PRIOR_SPREAD = 0.1
UNMATCHED = 0.6  # how far a word that no memory holds dilutes those that match
LENGTH_PENALTY = 0.15
FULL_DETAIL = 16  # content words, past which length counts against a memory, not for it
TELLING_DAYS = 7  # how long after an event people tend to mention it
INCIDENTAL_DATE = 0.15
MOST_PERIODS = 4
ANCHORS = 2  # as many as a comparison has sides
HALF_LIFE_DAYS, EVENT_HALF_LIFE_DAYS = 30, 7


class WordMatches(NamedTuple):
    keywords: Floats
    neighbours: Floats
    question: Flags  # the memory is itself a question
    topic: Flags  # the memory opens with a word of the query
    identifier: Floats
    coverage: Floats  # the share of the query's words that the memory holds
    shared: Floats  # how many it holds


def meaning(index: UserIndex, query: Query) -> Floats:
    """Similarity in standard deviations, so that one weight suits every embedder and user."""
    embedded = index.columns.embedded
    if not (query.vectors and embedded.any()):
        return np.zeros(len(index), np.float32)
    similarity = np.maximum.reduce(
        [index.products(index.contrasted(vector)) for vector in query.vectors]
    )
    count = int(np.count_nonzero(embedded))
    deviations = (similarity - similarity.sum() / count) * embedded
    squares = float(deviations @ deviations) + PRIOR_MEMORIES * PRIOR_SPREAD**2
    scores: Floats = deviations / (squares / (count + PRIOR_MEMORIES)) ** 0.5
    return scores


def cosines(index: UserIndex, vectors: list[Floats], positions: Positions) -> Floats:
    """Plain similarity, which unlike `meaning` does not depend on the other memories."""
    if not (vectors and index.width):
        return np.zeros(len(positions), np.float32)
    best: Floats = (index.vectors_at(positions) @ np.transpose(vectors)).max(axis=1)
    return best


def word_matches(index: UserIndex, query: Query) -> WordMatches:
    """BM25 for sentences, where a word seldom repeats, scaled so that long queries weigh alike."""
    columns, keywords = index.columns, list(query.keywords)
    held = index.holding(hashed(keywords))
    counts = np.array([np.count_nonzero(row) for row in held], np.float32)
    found, population = counts > 0, len(index) + PRIOR_MEMORIES + 1
    emphasis = np.fromiter(query.keywords.values(), np.float32) * np.log(
        population / (counts + 0.5)
    )
    scale = np.sqrt(np.square(emphasis * np.where(found, 1, UNMATCHED), dtype=np.float32).sum() + 1)
    shares = emphasis[found] / scale
    held = held[found]
    table = held.astype(np.float32)
    excess_length = np.maximum(columns.length / FULL_DETAIL - 1, 0)
    own = shares @ table / (1 + LENGTH_PENALTY * excess_length)

    borrowed = _borrowed(held, columns)
    question, *topics = index.holding(
        hashed([QUESTION_MARK, *(TOPIC_MARK + keywords[row] for row in np.flatnonzero(found))])
    )
    codes = np.array([keyword in query.identifiers for keyword in keywords], bool)[found]
    # A word that one memory alone holds counts as 1, however many memories there are.
    shared = emphasis[found] @ table / log(population / 1.5)
    return WordMatches(
        keywords=own,
        neighbours=shares @ borrowed.astype(np.float32) / 2,
        question=question,
        topic=np.any(topics, axis=0) if topics else np.zeros(len(index), bool),
        identifier=(codes / np.sqrt(counts[found])) @ table,
        coverage=np.divide(shared, max(sum(query.keywords.values()), 1), dtype=np.float32),
        shared=shared,
    )


def reply(direct: Floats, question: Flags, columns: Columns) -> Floats:
    """An answer is as relevant as the question just before it."""
    return _from_neighbour(np.maximum(direct, 0) * question, columns, -1)


def linked(direct: Floats, columns: Columns, query: Query) -> Floats:
    """What else is known of whoever or whatever the best matches are about.

    "What does the one from Cork do?" finds who is from Cork, and needs that person's job too.
    """
    scores, nobody = np.zeros(len(direct), np.float32), {term_id("user"), term_id("")}
    asked = set(map(term_id, [*query.keywords, ""]))
    for anchor in np.argpartition(direct, -min(ANCHORS, len(direct)))[-ANCHORS:]:
        subject, opening = columns.subject[anchor], columns.opening[anchor]
        same = (columns.subject == subject) & (subject not in nobody)
        if opening not in asked:  # a word of the query has counted already
            same |= columns.opening == opening
        rarity = (1 - np.count_nonzero(same) / len(same)) ** 2
        scores = np.maximum(scores, same * np.float32(direct[anchor] * rarity))
    scores[direct.argmax()] = scores.max()  # so that no link alone overtakes the best match
    return scores * np.float32(1 - query.intent.advice)


def detail(columns: Columns) -> Floats:
    return np.log1p(np.minimum(columns.length, FULL_DETAIL))


def tells_when(index: UserIndex) -> Flags:
    dated: Flags = index.holding(hashed([TIME_MARK]))[0] | (index.columns.event_day > 0)
    return dated


def profile_overlap(index: UserIndex, query: Query) -> Flags:
    return np.asarray(index.holding(hashed(query.profile_terms)).any(axis=0))


def attribute_match(columns: Columns, query: Query) -> Floats:
    """How likely the query needs each memory's attribute, of the person whom it asks about."""
    chances = np.zeros(len(columns.seq), np.float32)
    if not query.intent.needs:
        return chances
    for attribute, chance in query.intent.needs.items():
        chances[columns.attribute == term_id(attribute)] = chance
    own_share = np.float32(0.5 if query.intent.only_others else 1)
    own = _among(columns.subject, ["user", ""]) * own_share
    match: Floats = chances * np.maximum(own, subject_match(columns, query))
    return match


def subject_match(columns: Columns, query: Query) -> Flags:
    return _among(columns.subject, list(query.intent.subjects))


def about_another(columns: Columns, query: Query) -> Flags:
    """The query is about somebody, and the memory about somebody else."""
    if not query.intent.only_others:
        return np.zeros(len(columns.seq), bool)
    named_only = _among(columns.subject, [*query.intent.subjects, ""])
    return ~(named_only | _among(columns.attribute, LINKS["household"]))


def resemblance(index: UserIndex, query: Query, positions: Positions) -> Floats:
    """For a memory with no telling attribute, how much it reads like the one asked for."""
    unlabelled = _among(index.columns.attribute[positions], LINKS["vague"])
    return np.maximum(cosines(index, query.directions, positions), 0) * unlabelled


def off_topic(columns: Columns, query: Query) -> Floats:
    """How surely the query asks for one attribute, where the memory fills another slot."""
    certainty = np.float32(max(query.intent.attributes.values(), default=0))
    fitting = _among(columns.attribute, list(query.intent.needs))
    single = (columns.attribute == _single_attributes()[:, None]).any(axis=0)
    return np.asarray((single & ~fitting) * certainty)


def date_match(columns: Columns, query: Query) -> Floats:
    """1 for an event in a period that the query names, or for what was said in it or soon after."""
    match, today = np.zeros(len(columns.seq), np.float32), query.now.date()
    for period in query.periods[:MOST_PERIODS]:
        happened = (columns.event_day > 0) & (_days_after(columns.event_day, period) == 0)
        if period.yearless or period.end < today:
            delay = _days_after(_days_said(columns, query.now), period)
            told = np.exp(-np.abs(delay) / TELLING_DAYS) * (delay >= 0)
            match = np.maximum.reduce([match, happened, told])
        else:
            # "Today" is not about whatever else was said today, and "this year" narrows little.
            is_wide = period.start <= today and (period.end - period.start).days > TELLING_DAYS
            match = np.maximum(match, happened * np.float32(INCIDENTAL_DATE if is_wide else 1))
    # In "I was ill yesterday, what should I eat?" the date is only background.
    return match * np.float32(1 - (1 - INCIDENTAL_DATE) * query.intent.advice)


def freshness(columns: Columns, query: Query) -> Floats:
    days = (np.maximum(query.now.timestamp() - columns.said_at, 0) / DAY).astype(np.float32)
    half_lives = days / np.where(columns.event, EVENT_HALF_LIFE_DAYS, HALF_LIFE_DAYS)
    return np.exp2(-np.minimum(half_lives, 30), dtype=np.float32)


def best_of_conversation(scores: Floats, columns: Columns) -> Floats:
    """For each memory, the best score in its unbroken stretch of one conversation."""
    starts = np.flatnonzero(~_has_neighbour(columns, -1))
    lengths = np.diff(starts, append=len(scores))
    return np.maximum.reduceat(scores, starts).repeat(lengths)


def _borrowed(held: Flags, columns: Columns) -> NDArray[np.uint8]:
    """For a word that a memory lacks: 2 if the one before has it, 1 if another nearby has."""
    previous = _from_neighbour(held, columns, -1)
    nearby = previous.copy()
    for offset in (-2, 1, 2):
        nearby |= _from_neighbour(held, columns, offset)
    return np.asarray((nearby.view(np.uint8) + previous) * ~held)


def _days_said(columns: Columns, now: datetime) -> NDArray[np.int32]:
    local = columns.said_at + (now.utcoffset() or timedelta()).total_seconds()
    return (local / DAY).astype(np.int32) + EPOCH_DAY


def _days_after(days: NDArray[np.int32], period: Period) -> Floats:
    """0 within the period, negative before it."""
    since_start = (days - period.start.toordinal()).astype(np.float32)
    if period.yearless:
        years = np.floor((since_start + 1) / YEAR_DAYS)
        since_start -= np.round(years * YEAR_DAYS)
    after: Floats = since_start - since_start.clip(0, (period.end - period.start).days)
    return after


@cache
def _single_attributes() -> NDArray[np.uint32]:
    vocabulary = load_vocabulary()
    return hashed(filter(vocabulary.is_single, vocabulary.attributes))


def _among(ids: NDArray[np.uint32], names: list[str]) -> Flags:
    among = np.zeros(len(ids), bool)
    for name in names:
        among |= ids == term_id(name)
    return among


def _has_neighbour(columns: Columns, offset: int) -> Flags:
    conversation = columns.conversation
    same: Flags = (_shifted(conversation, offset) == conversation) & (conversation != 0)
    return same


def _from_neighbour(values: np.ndarray, columns: Columns, offset: int) -> np.ndarray:
    return np.asarray(_shifted(values, offset) * _has_neighbour(columns, offset))


def _shifted(values: np.ndarray, offset: int) -> np.ndarray:
    """At each place along the last axis, the value that lies `offset` further on, or zero."""
    shifted = np.zeros_like(values)
    if offset > 0:
        shifted[..., :-offset] = values[..., offset:]
    else:
        shifted[..., -offset:] = values[..., :offset]
    return shifted
