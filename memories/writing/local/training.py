"""Fit the classifier to the examples, and measure it on families that it has not seen."""

import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import block_diag
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from memories.language.terms import language_of
from memories.language.words import words
from memories.writing.local.classifier import KINDS, Classifier, Vector
from memories.writing.local.corpus import BLANK, DEFAULTS, Example, with_blanks_filled
from memories.writing.local.features import clause_features, standard_form, word_features
from memories.writing.local.sensitivity import sensitivity_of

Arrays = dict[str, NDArray[Any]]
Embed = Callable[[str], Vector]

# How far each head leans on the vector rather than on words. Topics live in the vector, and
# grammar (a question, a denial, a past tense) in words.
VECTOR_SHARE = {
    "label": 0.6,
    "subject": 0.4,
    "attribute": 1.0,
    "polarity": 0.6,
    "sensitivity": 0.9,
    "time": 0.4,
}
LOOSENESS = 20.0  # scikit-learn's C

# These heads also take the vote of a network with one hidden layer, which sees only the vector.
NETWORKED = ("label", "attribute", "sensitivity")
NETWORK_VOTE = 0.3
HIDDEN_UNITS = 256
VECTOR_GAIN = 8  # a unit vector's components are too small for the network to learn from quickly

FOLDS = 5


@dataclass
class Head:
    classes: list[str]
    weights: Vector  # the vector's rows, then the word features'
    bias: Vector
    hidden_weights: Vector
    hidden_bias: Vector
    output_weights: Vector


def train(examples: Sequence[Example], embed: Embed) -> Arrays:
    examples = with_blanks_filled(examples)
    forms = [standard_form(example.text) for example in examples]
    vectors = np.array([embed(form) for form in forms])
    features = [clause_features(words(form)) for form in forms]
    names = _common(features)
    matrix = _matrix(features, names)
    heads = []
    for head in VECTOR_SHARE:
        rows = [row for row, example in enumerate(examples) if _teaches(example, head)]
        labels = [examples[row].labels[head] for row in rows]
        heads.append(_train_head(head, vectors[rows], matrix[rows], labels))
    by_vector, by_word = np.split(np.hstack([h.weights for h in heads]), [vectors.shape[1]])
    scale = np.abs(by_word).max() / 127
    return {
        "classes": _packed(name for h in heads for name in h.classes),
        "features": _packed(names),
        "word_weights": np.round(by_word / scale).astype(np.int8),
        "word_scale": np.array(scale),
        "vector_weights": by_vector,
        "bias": np.concatenate([h.bias for h in heads]),
        "hidden_weights": np.hstack([h.hidden_weights for h in heads]).astype(np.float16),
        "hidden_bias": np.concatenate([h.hidden_bias for h in heads]),
        "output_weights": block_diag(*(h.output_weights for h in heads)).astype(np.float16),
        **_train_tagger(examples),
    }


def _train_head(name: str, vectors: Vector, matrix: Any, labels: Sequence[str]) -> Head:
    width, share = vectors.shape[1], VECTOR_SHARE[name]
    linear = LogisticRegression(C=LOOSENESS, max_iter=300)
    linear.fit(sparse.hstack([vectors * share, matrix], "csr", np.float32), labels)
    linear.coef_[:, :width] *= share
    classes = [f"{name} {label}" for label in linear.classes_]
    if name not in NETWORKED:
        no_units = (np.zeros(shape, np.float32) for shape in ((width, 0), 0, (0, len(classes))))
        return Head(classes, linear.coef_.T, linear.intercept_, *no_units)
    network = MLPClassifier(
        (HIDDEN_UNITS,), alpha=0.05, learning_rate_init=0.002, max_iter=25, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopped early
        network.fit(vectors * VECTOR_GAIN, labels)
    return Head(
        classes,
        weights=linear.coef_.T * (1 - NETWORK_VOTE),
        bias=linear.intercept_ * (1 - NETWORK_VOTE) + network.intercepts_[1] * NETWORK_VOTE,
        hidden_weights=network.coefs_[0] * VECTOR_GAIN,
        hidden_bias=network.intercepts_[0],
        output_weights=network.coefs_[1] * NETWORK_VOTE,
    )


def evaluate(examples: Sequence[Example], embed: Embed) -> dict[str, float]:
    """Accuracy on one fifth of the families, after training on the others."""
    held = {e.family for e in examples if zlib.crc32(e.family.encode()) % FOLDS == 0}
    model = Classifier(train([e for e in examples if e.family not in held], embed))
    results: dict[str, list[bool]] = {}
    for example in examples:
        if example.family in held and BLANK not in example.text:
            for name, right in _marks(model, example, embed).items():
                results.setdefault(name, []).append(right)
    return {name: mean(marks) for name, marks in sorted(results.items())}


def _marks(model: Classifier, example: Example, embed: Embed) -> dict[str, bool]:
    form = standard_form(example.text)
    reading, language = model.read(form, embed(form)), language_of(example.text)
    if example.labels["label"] not in KINDS:
        return {f"{language} junk skipped": reading.worth < 0.5}
    marks = {head: reading.best(head) == example.labels[head] for head in DEFAULTS}
    marks[f"{language} facts kept"] = reading.worth >= 0.5
    marks["kind"] = reading.best("label", KINDS) == example.labels["label"]
    if example.labels["sensitivity"] != "none":
        marks["sensitive noticed"] = bool(sensitivity_of(reading))
    else:
        marks["harmless not held"] = not sensitivity_of(reading)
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
