"""Whether a query is one that knowledge of its author could help, and what it asks about.

A linear model answers; `intent_training` fits it on model-labelled queries.
"""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from itertools import pairwise
from typing import Any, Self

import numpy as np

from memories.language.terms import HAN, hashed, normalise, stem, words
from memories.providers.minilm import NAME as LOCAL_EMBEDDER
from memories.recall.index import Floats
from memories.vocabulary import load_vocabulary

WEIGHTS = files("memories") / "data/intent.npz"
PERSONAL, ADVICE = "personal", "advice"
LIKELY = 0.05  # attributes less likely than this are left out
LINKS: dict[str, Any] = tomllib.loads(
    (files("memories") / "data/intent_links.toml").read_text("utf-8")
)
RELATED_SHARE = 0.3
STANDING_CHANCE = 0.06
SELF = frozenset({"i", "me", "myself", "我"})


@dataclass(frozen=True)
class Intent:
    personal: float  # the probability that personal context could help
    advice: float  # that the request is open-ended, so that a loosely related memory could help
    attributes: dict[str, float]  # the probability that each is needed for the answer
    subjects: frozenset[str]  # whom it names, beside the user
    only_others: bool  # it names somebody, and the user at most as an owner: "my aunt"

    @cached_property
    def needs(self) -> dict[str, float]:
        """The attributes asked for, and with less chance those that could serve as well."""
        needs = dict.fromkeys(LINKS["standing"], STANDING_CHANCE * self.advice)
        for name, chance in self.attributes.items():
            for other in _linked("related", name):
                share = 1 if other == name else RELATED_SHARE
                needs[other] = max(needs.get(other, 0), share * chance)
        return {name: chance for name, chance in needs.items() if chance >= 0.01}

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
            bool(intents) and all(intent.only_others for intent in intents),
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
    subjects = _subjects(spoken)
    only_others = bool(subjects - {"company"}) and not _names_the_user(spoken)
    return Intent(personal, advice, likely, subjects, only_others)


def distinctive(vector: Floats, embedder_name: str) -> Floats:
    """Without the direction that all short remarks share, which makes any two look alike."""
    if embedder_name != LOCAL_EMBEDDER:
        return vector
    common = _model()["common_direction"]
    rest: Floats = vector - (vector @ common) * common
    return rest


def attribute_directions(intent: Intent, embedder_name: str) -> list[Floats]:
    """Where texts about each attribute asked for lie, each as long as its chance."""
    if embedder_name != LOCAL_EMBEDDER:
        return []
    return [_directions()[name] * chance for name, chance in intent.attributes.items()]


def word_features(spoken: Iterable[str]) -> list[str]:
    """Words, their pairs and Chinese characters. Stop words stay: "my" says much."""
    stems = ["0" if word.isdigit() else stem(word) for word in spoken]
    pairs = [f"{first} {second}" for first, second in pairwise(["<start>", *stems])]
    return list(dict.fromkeys([*stems, *pairs, *HAN.findall("".join(stems))]))


def feature_value(count: int) -> float:
    return float(max(count, 1) ** -0.5)


def _subjects(spoken: Sequence[str]) -> frozenset[str]:
    # The segmenter joins 我 to a relative, as in 我妈.
    named = (_subjects_by_word().get(word.removeprefix("我"), ()) for word in spoken)
    return frozenset[str]().union(*named)


@cache
def _subjects_by_word() -> dict[str, set[str]]:
    return {
        normalise(word): _linked("kin", key)
        for key, spellings in load_vocabulary().subjects.items()
        if key not in {"user", "other"}
        for word in (key, *spellings["en"], *spellings["zh"])
    }


def _names_the_user(spoken: Sequence[str]) -> bool:
    """The 我 of 我的猫 and 我家孩子 is only an owner."""
    return any(
        word in SELF and not (word == "我" and _subjects(spoken[place + 1 : place + 3]))
        for place, word in enumerate(spoken)
    )


def _linked(table: str, name: str) -> set[str]:
    return {name}.union(*(group for group in LINKS[table] if name in group))


@cache
def _directions() -> dict[str, Floats]:
    weights = _model()["full_vector"]
    units = (weights / np.linalg.norm(weights, axis=0)).T
    return dict(zip(_model()["labels"].tolist(), units, strict=True))


@cache
def _model() -> dict[str, np.ndarray]:
    with WEIGHTS.open("rb") as file:
        return dict(np.load(file))
