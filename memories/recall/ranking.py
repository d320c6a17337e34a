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
    "keywords": 2.7,
    "neighbours": 1.6,
    "reply": 1.3,
    "conversation": 0.5,
    "topic": 1.8,
    "identifier": 8.0,
    "date": 4.5,
    "when": 1.5,
    "attribute": 3.0,
    "subject": 1.5,
    "detail": 0.5,
    "freshness": 0.1,
    "importance": 0.1,
    "profile": 0.05,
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
    measured, clues = measure(index, query, eligible)
    scores = np.zeros(len(index), np.float32)
    for name, values in measured.items():
        scores += np.float32(WEIGHTS[name]) * values
    best = _best(scores, np.flatnonzero(eligible), limit)
    parts = {name: (WEIGHTS[name] * values[best]).tolist() for name, values in measured.items()}
    strengths = evidence(Clues._make(clue[best] for clue in clues), query.intent.personal)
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
    index: UserIndex, query: Query, eligible: Flags
) -> tuple[dict[str, Floats | Flags], Clues]:
    """Each term of the ranking before its weight, and the absolute clues for admission."""
    columns = index.columns
    cosines = signals.similarity(index, query)
    meaning = signals.standardised(cosines, columns.embedded)
    words = signals.word_matches(index, query)
    direct = np.where(eligible, meaning + WEIGHTS["keywords"] * words.keywords, 0)
    attribute = signals.attribute_match(columns, query)
    subject = signals.subject_match(columns, query)
    date = signals.date_match(columns, query)
    measured: dict[str, Floats | Flags] = {
        "meaning": meaning,
        "keywords": words.keywords,
        "neighbours": words.neighbours,
        "reply": words.reply,
        "conversation": signals.best_of_conversation(direct, columns),
        "topic": words.topic,
        "identifier": words.identifier,
        "date": date,
        "attribute": attribute,
        "subject": subject,
        "detail": np.log1p(columns.length),
        "freshness": signals.freshness(columns, query),
        "importance": columns.importance,
        "profile": signals.profile_overlap(index, query),
    }
    if query.asks_when:
        measured["when"] = signals.tells_when(index)
    compared = columns.embedded & bool(query.vectors)
    clues = Clues(
        cosines, compared, words.coverage, words.shared, words.identifier, attribute, subject, date
    )
    return measured, clues


def _best(scores: Floats, positions: Positions, limit: int) -> Positions:
    if len(positions) > limit:
        candidates = scores[positions]
        positions = positions[candidates >= np.partition(candidates, -limit)[-limit]]
    best: Positions = positions[np.lexsort((-positions, -scores[positions]))[:limit]]
    return best
