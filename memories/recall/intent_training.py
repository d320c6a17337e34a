"""Fit the weights that `intent` reads: `python -m memories.recall.intent_training`."""

import tomllib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import django
import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from memories.language.terms import hashed, words
from memories.providers.minilm import local_embedder
from memories.recall.index import Flags, Floats
from memories.recall.intent import ADVICE, PERSONAL, WEIGHTS, feature_value, word_features
from memories.vocabulary import load_vocabulary

GENERAL = "general"
BROAD: dict[str, Any] = {"C": 10, "class_weight": "balanced"}
ATTRIBUTE: dict[str, Any] = {"C": 60, "class_weight": {False: 1, True: 15}}
VECTOR_SCALE = 2.5  # against the words; chosen by cross-validation


def examples() -> dict[str, set[str]]:
    """Each query with its labels, and "my ..." for each spelling of an attribute that they use."""
    groups = tomllib.loads((files("memories") / "data/intent_examples.toml").read_text("utf-8"))
    labelled: dict[str, set[str]] = {}
    for group, lines in groups.items():
        labels = set() if group == GENERAL else {PERSONAL, *group.split()}
        for query in lines.strip().replace("\n", " | ").split(" | "):
            labelled.setdefault(query, set()).update(labels)
    attributes = load_vocabulary().attributes
    for key in sorted(set().union(*labelled.values()) & attributes.keys()):
        for language, mine in (("en", "my "), ("zh", "我的")):
            for spelling in attributes[key][language]:
                labelled.setdefault(mine + spelling, set()).update((PERSONAL, key))
    return labelled


def fit(labelled: dict[str, set[str]], vectors: Floats) -> dict[str, Any]:
    labels = sorted(set().union(*labelled.values()))
    truth = np.array([[label in own for own in labelled.values()] for label in labels])
    rows = [hashed(word_features(words(query))) for query in labelled]
    features, columns = np.unique(np.concatenate(rows), return_inverse=True)
    counts = [len(row) for row in rows]
    values = np.repeat([feature_value(count) for count in counts], counts)
    by_words = sparse.csr_matrix((values, columns, np.cumsum([0, *counts])))
    word_weights, word_bias = _head(by_words, labels, truth)
    full_weights, full_bias = _head(
        sparse.hstack([by_words, vectors * VECTOR_SCALE]).tocsr(), labels, truth
    )
    return {
        "labels": np.array(labels),
        "features": features,
        "common_direction": vectors.sum(axis=0) / np.linalg.norm(vectors.sum(axis=0)),
        "words_features": word_weights.astype(np.float16),
        "words_bias": word_bias,
        "full_features": full_weights[: len(features)].astype(np.float16),
        "full_vector": full_weights[len(features) :] * VECTOR_SCALE,
        "full_bias": full_bias,
    }


def train(target: Path = Path(str(WEIGHTS))) -> None:
    labelled = examples()
    np.savez_compressed(target, **fit(labelled, local_embedder().embed_memories(list(labelled))))


def _head(inputs: Any, labels: Sequence[str], truth: Flags) -> tuple[Floats, Floats]:
    fits = [
        LogisticRegression(
            **(BROAD if label in {PERSONAL, ADVICE} else ATTRIBUTE),
            solver="liblinear",
            intercept_scaling=5,
        ).fit(inputs, answers)
        for label, answers in zip(labels, truth, strict=True)
    ]
    # Rounding to a sixteenth costs no accuracy and lets the file compress.
    weights = np.array([np.round(each.coef_[0] * 16) / 16 for each in fits], np.float32)
    return weights.T, np.array([each.intercept_[0] for each in fits], np.float32)


if __name__ == "__main__":
    django.setup()
    train()
