"""Whether a query is one that knowledge of its author could help, and what it asks about.

A linear model answers; `intent_training` fits it on model-labelled queries.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Self

import numpy as np

from memories.language.terms import HAN, hashed, stem, words
from memories.providers.minilm import NAME as LOCAL_EMBEDDER
from memories.recall.index import Floats
from memories.vocabulary import load_vocabulary

WEIGHTS = files("memories") / "data/intent.npz"
PERSONAL, ADVICE = "personal", "advice"
LIKELY = 0.05  # attributes less likely than this are left out


@dataclass(frozen=True)
class Intent:
    personal: float  # the probability that personal context could help
    advice: float  # that the request is open-ended, so that a loosely related memory could help
    attributes: dict[str, float]  # the probability that each is needed for the answer
    subjects: frozenset[str]  # whom it names, beside the user

    @classmethod
    def combined(cls, intents: Sequence[Self]) -> Self:
        attributes: dict[str, float] = {}
        for intent in intents:
            for name, chance in intent.attributes.items():
                attributes[name] = max(chance, attributes.get(name, 0))
        return cls(
            max((intent.personal for intent in intents), default=0),
            max((intent.advice for intent in intents), default=0),
            attributes,
            frozenset(subject for intent in intents for subject in intent.subjects),
        )


def read_intent(text: str, vector: Floats | None, embedder_name: str) -> Intent:
    """Only the local embedder's vector can be read; with any other, the words decide."""
    spoken = list(words(text))
    model = _model()
    features = hashed(word_features(spoken))
    rows = model["features"].searchsorted(features) % len(model["features"])
    rows = rows[model["features"][rows] == features]
    head = "full" if vector is not None and embedder_name == LOCAL_EMBEDDER else "words"
    logits = model[f"{head}_features"][rows].sum(axis=0, dtype=np.float32)
    logits = logits * feature_value(len(features)) + model[f"{head}_bias"]
    if head == "full":
        logits += vector @ model["full_vector"]
    chances = dict(zip(model["labels"].tolist(), (1 / (1 + np.exp(-logits))).tolist(), strict=True))
    personal, advice = chances.pop(PERSONAL), chances.pop(ADVICE)
    likely = {name: chance for name, chance in chances.items() if chance >= LIKELY}
    return Intent(personal, advice, likely, _subjects(spoken))


def distinctive(vector: Floats, embedder_name: str) -> Floats:
    """Without the direction that all short remarks share, which makes any two look alike."""
    if embedder_name != LOCAL_EMBEDDER:
        return vector
    common = _model()["common_direction"]
    rest: Floats = vector - (vector @ common) * common
    return rest


def word_features(spoken: Iterable[str]) -> list[str]:
    """Words, their pairs and Chinese characters. Stop words stay: "my" says much."""
    stems = ["0" if word.isdigit() else stem(word) for word in spoken]
    pairs = [f"{first} {second}" for first, second in pairwise(["<start>", *stems])]
    return list(dict.fromkeys([*stems, *pairs, *HAN.findall("".join(stems))]))


def feature_value(count: int) -> float:
    return float(max(count, 1) ** -0.5)


def _subjects(spoken: Sequence[str]) -> frozenset[str]:
    vocabulary = load_vocabulary()
    # The segmenter joins 我 to a relative, as in 我妈.
    keys = {vocabulary.subject(word.removeprefix("我")) for word in spoken}
    return frozenset(keys & vocabulary.subjects.keys() - {"user", "other"})


@cache
def _model() -> dict[str, np.ndarray]:
    with WEIGHTS.open("rb") as file:
        return dict(np.load(file))
