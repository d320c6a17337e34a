"""Fit the classifier to the examples, and measure it on families that it has not seen."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import mean
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from memories.language.terms import language_of
from memories.language.words import words
from memories.writing.local.classifier import KINDS, Classifier, Vector
from memories.writing.local.corpus import BLANK, DEFAULTS, Example, with_blanks_filled
from memories.writing.local.features import clause_features, word_features

Arrays = dict[str, NDArray[Any]]
Embed = Callable[[str], Vector]

# How far each head leans on the vector rather than on words. Topics live in the vector, and
# grammar (a question, a denial, a past tense) in words.
VECTOR_SHARE = {
    "label": 0.6,
    "subject": 0.4,
    "attribute": 0.7,
    "polarity": 0.6,
    "sensitivity": 0.9,
    "time": 0.4,
}
LOOSENESS = 20.0  # scikit-learn's C
FOLDS = 5


def train(examples: Sequence[Example], embed: Embed) -> Arrays:
    examples = with_blanks_filled(examples)
    vectors = np.array([embed(example.text) for example in examples])
    features = [clause_features(words(example.text)) for example in examples]
    names = _common(features)
    matrix = _matrix(features, names)
    classes, weights, biases = [], [], []
    for head, share in VECTOR_SHARE.items():
        rows = [row for row, example in enumerate(examples) if _teaches(example, head)]
        inputs = sparse.hstack([vectors[rows] * share, matrix[rows]], "csr", np.float32)
        model = LogisticRegression(C=LOOSENESS, max_iter=300)
        model.fit(inputs, [examples[row].labels[head] for row in rows])
        model.coef_[:, : vectors.shape[1]] *= share
        classes += [f"{head} {name}" for name in model.classes_]
        weights.append(model.coef_)
        biases.append(model.intercept_)
    by_vector, by_word = np.split(np.vstack(weights).T.astype(np.float32), [vectors.shape[1]])
    scale = np.abs(by_word).max() / 127
    return {
        "classes": _packed(classes),
        "features": _packed(names),
        "word_weights": np.round(by_word / scale).astype(np.int8),
        "word_scale": np.array(scale),
        "vector_weights": by_vector,
        "bias": np.concatenate(biases).astype(np.float32),
        **_train_tagger(examples),
    }


def evaluate(examples: Sequence[Example], embed: Embed) -> dict[str, float]:
    """Accuracy on one fifth of the families, after training on the others."""
    held = {e.family for e in examples if zlib.crc32(e.family.encode()) % FOLDS == 0}
    model = Classifier(train([e for e in examples if e.family not in held], embed))
    results: dict[str, list[bool]] = {}
    for example in examples:
        if example.family in held and BLANK not in example.text:
            for name, right in _marks(model, example, embed(example.text)).items():
                results.setdefault(name, []).append(right)
    return {name: mean(marks) for name, marks in sorted(results.items())}


def _marks(model: Classifier, example: Example, vector: Vector) -> dict[str, bool]:
    reading, language = model.read(example.text, vector), language_of(example.text)
    if example.labels["label"] not in KINDS:
        return {f"{language} junk skipped": reading.worth < 0.5}
    marks = {head: reading.best(head) == example.labels[head] for head in DEFAULTS}
    marks[f"{language} facts kept"] = reading.worth >= 0.5
    marks["kind"] = reading.best("label", KINDS) == example.labels["label"]
    if example.labels["sensitivity"] != "none":
        marks["sensitive noticed"] = reading.heads["sensitivity"]["none"] < 0.5
    if example.value:
        found = model.value(example.text, example.labels["attribute"])
        value = example.text[slice(*example.value)]
        marks["value overlaps"] = found in value or value in found
    return marks


def _teaches(example: Example, head: str) -> bool:
    return head in ("label", "sensitivity") or example.labels["label"] in KINDS


def _train_tagger(examples: Sequence[Example]) -> Arrays:
    features, inside = [], []
    for example in examples:
        if example.value:
            clause, (start, end) = words(example.text), example.value
            found = word_features(clause, example.labels["attribute"])
            features += [dict.fromkeys(names, 1.0) for names in found]
            inside += [word.start < end and word.end > start for word in clause]
    names = _common(features)
    model = LogisticRegression(C=0.5, max_iter=300).fit(_matrix(features, names), inside)
    return {
        "tags": _packed([*names, "bias"]),
        "tag_weights": np.append(model.coef_[0], model.intercept_).astype(np.float16),
    }


def _common(features: Iterable[Mapping[str, float]]) -> list[str]:
    counts = Counter(name for found in features for name in found)
    return sorted(name for name, count in counts.items() if count > 1)


def _matrix(features: Sequence[Mapping[str, float]], names: Sequence[str]) -> Any:
    return DictVectorizer(dtype=np.float32).fit([dict.fromkeys(names, 1)]).transform(features)


def _packed(lines: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)
