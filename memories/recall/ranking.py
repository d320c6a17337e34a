"""The one ranking behind search and recall: a weighted sum of `signals`."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from memories.recall import signals
from memories.recall.admission import Clues, evidence
from memories.recall.index import Flags, Floats, Positions, UserIndex
from memories.recall.query import Query

# In standard deviations of similarity.
WEIGHTS = {
    "meaning": 1.0,
    "keywords": 4.0,
    "neighbours": 3.2,
    "reply": 0.4,
    "conversation": 0.4,
    "linked": 0.45,
    "topic": 3.0,
    "identifier": 12.0,
    "date": 6.0,
    "dated": 0.5,
    "when": 1.7,
    "attribute": 5.0,
    "subject": 2.0,
    "detail": 0.6,
    "freshness": 0.15,
    "importance": 0.15,
    "profile": 0.1,
}


class Match(NamedTuple):
    seq: int
    score: float  # orders the matches of one query; unbounded
    parts: dict[str, float]  # they add up to the score
    evidence: float  # from 0 to 1, and comparable between queries


def rank(
    index: UserIndex,
    query: Query,
    *,
    limit: int,
    allowed_seqs: Collection[int] | None = None,
    include_superseded: bool = False,
) -> list[Match]:
    """The best matches first; of two equals, the newer."""
    columns = index.columns
    eligible = columns.valid_until > query.now.timestamp()
    if not include_superseded:
        eligible &= columns.active
    if allowed_seqs is not None:
        eligible &= np.isin(columns.seq, list(allowed_seqs))
    if limit < 1 or not eligible.any():
        return []
    words = signals.word_matches(index, query)
    measured = measure(index, query, words, eligible)
    scores = np.zeros(len(index), np.float32)
    for name, values in measured.items():
        scores += np.float32(WEIGHTS[name]) * values
    best = _best(scores, np.flatnonzero(eligible), limit)
    parts = {name: (WEIGHTS[name] * values[best]).tolist() for name, values in measured.items()}
    strengths = evidence(_clues(index, query, words, measured, best), query.intent)
    return [
        Match(
            int(columns.seq[position]),
            float(scores[position]),
            {name: shares[place] for name, shares in parts.items() if shares[place]},
            float(strengths[place]),
        )
        for place, position in enumerate(best)
    ]


def measure(
    index: UserIndex, query: Query, words: signals.WordMatches, eligible: Flags
) -> dict[str, Floats | Flags]:
    """Each term of the ranking, before its weight."""
    columns = index.columns
    meaning = signals.meaning(index, query)
    direct = (meaning + WEIGHTS["keywords"] * words.keywords) * eligible
    dated = signals.tells_when(index)
    measured: dict[str, Floats | Flags] = {
        "meaning": meaning,
        "keywords": words.keywords,
        "neighbours": words.neighbours,
        "reply": signals.reply(direct, words.question, columns),
        "conversation": signals.best_of_conversation(direct, columns),
        "linked": signals.linked(direct, columns, query),
        "topic": words.topic,
        "identifier": words.identifier,
        "date": signals.date_match(columns, query),
        "dated": dated,
        "attribute": signals.attribute_match(columns, query),
        "subject": signals.subject_match(columns, query),
        "detail": signals.detail(columns),
        "freshness": signals.freshness(columns, query),
        "importance": columns.importance,
    }
    if query.asks_when:
        measured["when"] = dated
    if query.profile_terms:
        measured["profile"] = signals.profile_overlap(index, query)
    return measured


def _clues(
    index: UserIndex,
    query: Query,
    words: signals.WordMatches,
    measured: dict[str, Floats | Flags],
    positions: Positions,
) -> Clues:
    columns = index.columns.at(positions)
    return Clues(
        cosine=signals.cosines(index, query.vectors, positions),
        compared=columns.embedded & bool(query.vectors),
        coverage=words.coverage[positions],
        shared=words.shared[positions],
        identifier=words.identifier[positions] > 0,
        attribute=np.asarray(measured["attribute"][positions], np.float32),
        resemblance=signals.resemblance(index, query, positions),
        subject=measured["subject"][positions] > 0,
        date=np.asarray(measured["date"][positions], np.float32),
        another=signals.about_another(columns, query),
        off_topic=signals.off_topic(columns, query),
    )


def _best(scores: Floats, positions: Positions, limit: int) -> Positions:
    if len(positions) > limit:
        candidates = scores[positions]
        positions = positions[candidates >= np.partition(candidates, -limit)[-limit]]
    best: Positions = positions[np.lexsort((-positions, -scores[positions]))[:limit]]
    return best
