"""What a query asks for, worked out once and without looking at any memory."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from memories.language.dates import Period, named_periods, without_relative_dates
from memories.language.folding import fold
from memories.language.terms import FRAMING_WORDS, fragments, is_identifier, normalise, stem, terms
from memories.recall.index import Floats
from memories.recall.intent import Intent, attribute_directions, distinctive, read_intent

CUES = {
    name: re.compile("|".join(patterns))
    for name, patterns in tomllib.loads(
        (files("memories") / "data/query_cues.toml").read_text("utf-8")
    ).items()
}
SENTENCE_BREAK = re.compile(r"(?<=[.?!])\s+|(?<=[。？！\n])")
PASSAGE_CHARACTERS = 400
MAX_KEYWORDS = 96
FOLLOW_UP_TERMS = 3  # a query with more content words stands on its own
BACKGROUND_WEIGHT = 0.8
VAGUE_WEIGHT = 0.5
FRAGMENT_WEIGHT = 0.4
FRAMING_WEIGHT = 0.4
FRAMING_TERMS = frozenset(map(stem, FRAMING_WORDS))


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    def embed_query(self, text: str) -> Floats: ...

    def embed_memories(self, texts: Sequence[str]) -> Floats: ...


class Passage(NamedTuple):
    text: str
    weight: float


@dataclass(frozen=True)
class Query:
    now: datetime
    vectors: list[NDArray[np.float32]]  # one for each passage, as long as its weight
    directions: list[Floats]  # of the attributes that it asks for
    keywords: dict[str, float]
    identifiers: frozenset[str]
    profile_terms: list[str]
    periods: list[Period]
    intent: Intent
    asks_when: bool
    about_past: bool
    resumes: bool

    @classmethod
    def parse(
        cls,
        text: str,
        *,
        embedder: Embedder | None,
        now: datetime,
        context: str = "",
        profile: Sequence[str] = (),
    ) -> Self:
        """Without an embedder, the query is matched by its words alone."""
        passages = _passages(text.strip(), context.strip())
        vectors, intents = [], []
        for passage in passages:
            vector = None
            if embedder:
                vector = _unit(embedder.embed_query(passage.text))
                vectors.append(_unit(distinctive(vector, embedder.name)) * passage.weight)
            intents.append(read_intent(passage.text, vector, embedder.name if embedder else ""))
        keywords, intent = _keywords(passages, now), Intent.combined(intents)
        request = passages[0].text if passages else ""
        plain = normalise(request).replace("’", "'")
        return cls(
            now=now,
            vectors=vectors,
            directions=attribute_directions(intent, embedder.name if embedder else ""),
            keywords=keywords,
            identifiers=frozenset(filter(_is_code, keywords)),
            profile_terms=terms(" ".join(profile)[:PASSAGE_CHARACTERS]),
            periods=named_periods(request, now),
            intent=intent,
            asks_when=bool(CUES["asks_when"].search(plain)),
            about_past=bool(CUES["about_past"].search(plain)),
            resumes=bool(CUES["resumes"].search(plain)),
        )


def _passages(text: str, context: str) -> list[Passage]:
    """The request, then any background. A long text makes its request at the end or the start."""
    text = _after_digression(text)
    if len(text) > PASSAGE_CHARACTERS:
        return [
            Passage(_last_sentence(text[-PASSAGE_CHARACTERS:]), 1),
            Passage(text[:PASSAGE_CHARACTERS], BACKGROUND_WEIGHT),
        ]
    if context and text and _follows_up(text):
        own_weight = 1 if len(terms(text)) > 1 else VAGUE_WEIGHT
        return [Passage(text, own_weight), Passage(context[-PASSAGE_CHARACTERS:], 1)]
    return [Passage(text, 1)] if text else []


def _after_digression(text: str) -> str:
    """What follows "what I really want to ask is", if that can stand alone."""
    ending = text[-PASSAGE_CHARACTERS:]
    turns = list(CUES["turns"].finditer(fold(ending)))
    question = ending[turns[-1].end() :].lstrip(" ,:，：") if turns else ""
    return question if len(terms(question)) > 1 and not _follows_up(question) else text


def _last_sentence(text: str) -> str:
    """With those before it, while it says as little as "Any ideas? Thanks!" does."""
    ending = ""
    for sentence in reversed(SENTENCE_BREAK.split(text)):
        ending = f"{sentence} {ending}"
        if len(terms(ending)) >= FOLLOW_UP_TERMS:
            break
    return ending.strip()


def _follows_up(text: str) -> bool:
    return len(terms(text)) <= FOLLOW_UP_TERMS and bool(CUES["follows_up"].search(normalise(text)))


def _keywords(passages: Sequence[Passage], now: datetime) -> dict[str, float]:
    weights: dict[str, float] = {}
    for passage, weight in passages:
        text = without_relative_dates(passage, now)
        for term in terms(text):
            weights.setdefault(term, weight * (FRAMING_WEIGHT if term in FRAMING_TERMS else 1))
        for fragment in fragments(text):
            weights.setdefault(fragment, weight * FRAGMENT_WEIGHT)
    kept = sorted(weights, key=lambda keyword: (not _is_code(keyword), -weights[keyword]))
    return {keyword: weights[keyword] for keyword in kept[:MAX_KEYWORDS]}


def _is_code(keyword: str) -> bool:
    """Longer than a year or a quantity, so that a match is no accident."""
    return len(keyword) > 4 and is_identifier(keyword)


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector, np.float32) / max(float(np.linalg.norm(vector)), 1e-9)
