"""Small heads over a clause's vector and word features, and a tagger that finds its value."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memories.language.words import words
from memories.providers.minilm import local_embedder
from memories.writing.local.features import (
    TOPIC_CUES,
    clause_features,
    standard_form,
    word_features,
)

WEIGHTS = Path(__file__).parent / "weights.npz"
KINDS = ("fact", "preference", "goal", "procedure", "event")
INTENTS = ("forget", "wrong", "told")

Vector = NDArray[np.float32]


@dataclass(frozen=True)
class Reading:
    """For each head, the probability of each of its classes."""

    heads: dict[str, dict[str, float]]
    topics: frozenset[str] = frozenset()  # the sensitive ones that its words touch on

    def chance(self, *labels: str) -> float:
        return sum(self.heads["label"][label] for label in labels)

    def best(self, head: str, among: Iterable[str] = ()) -> str:
        return max(among or self.heads[head], key=self.heads[head].__getitem__)

    def sure(self, head: str, at_least: float, otherwise: str) -> str:
        best = self.best(head)
        return best if self.heads[head][best] >= at_least else otherwise

    @property
    def worth(self) -> float:
        return self.chance(*KINDS)


class Classifier:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.classes = [name.split() for name in _lines(arrays["classes"])]
        self.rows = {name: row for row, name in enumerate(_lines(arrays["features"]))}
        self.word_weights = arrays["word_weights"] * arrays["word_scale"]
        self.vector_weights, self.bias = arrays["vector_weights"], arrays["bias"]
        self.hidden_weights = arrays["hidden_weights"].astype(np.float32)
        self.hidden_bias = arrays["hidden_bias"]
        self.output_weights = arrays["output_weights"].astype(np.float32)
        self.tagger = dict(zip(_lines(arrays["tags"]), arrays["tag_weights"].tolist(), strict=True))
        self.heads: dict[str, list[int]] = {}
        for column, (head, _) in enumerate(self.classes):
            self.heads.setdefault(head, []).append(column)

    def read(self, text: str, vector: Vector) -> Reading:
        """`text` is in standard form, and `vector` is that form's."""
        features = clause_features(words(text))
        known = sorted(features.keys() & self.rows.keys())
        rows = [self.rows[name] for name in known]
        scores = np.array([features[name] for name in known]) @ self.word_weights[rows]
        scores += vector @ self.vector_weights + self.bias
        hidden = np.maximum(vector @ self.hidden_weights + self.hidden_bias, 0)
        scores += hidden @ self.output_weights
        heads = {}
        for head, columns in self.heads.items():
            odds = np.exp(scores[columns] - scores[columns].max())
            names = (self.classes[column][1] for column in columns)
            heads[head] = dict(zip(names, (odds / odds.sum()).tolist(), strict=True))
        topics = (topic for topic, name in TOPIC_CUES.items() if f"cue {name}" in features)
        return Reading(heads, frozenset(topics))

    def value(self, text: str, attribute: str) -> str:
        """The run of words with the highest total score."""
        clause = words(text)
        best, found, total, first = -np.inf, "", 0.0, 0
        for at, features in enumerate(word_features(clause, attribute)):
            if total <= 0:
                total, first = 0.0, at
            total += self.tagger["bias"] + sum(self.tagger.get(f, 0) for f in sorted(features))
            if total > best and clause[at].tag != "Mark":
                best, found = total, text[clause[first].start : clause[at].end]
        return found


@cache
def classifier() -> Classifier:
    with np.load(WEIGHTS) as arrays:
        return Classifier(arrays)


def read(texts: Iterable[str]) -> dict[str, Reading]:
    forms = {text: standard_form(text) for text in texts}
    vectors = local_embedder().embed(list(forms.values()))
    return {
        text: classifier().read(form, vector)
        for (text, form), vector in zip(forms.items(), vectors, strict=True)
    }


def _lines(array: NDArray[Any]) -> list[str]:
    return array.tobytes().decode().split("\n")
