import numpy as np
import pytest

from memories.providers.minilm import local_embedder
from memories.recall.intent import ADVICE, PERSONAL, WEIGHTS, read_intent
from memories.recall.intent_training import examples, train
from memories.vocabulary import load_vocabulary
from tests.recall.indexes import parse


@pytest.mark.parametrize(
    ("text", "personal", "advice"),
    [
        ("suggest a weekend away for us", True, True),
        ("帮我推荐一款背包", True, True),
        ("what is my desk number", True, False),
        ("我的车牌号是多少", True, False),
        ("explain how glaciers move", False, False),
        ("解释一下什么是熵", False, False),
    ],
)
@pytest.mark.parametrize("options", [{}, {"embedder": None}])
def test_the_sort_of_query_is_told_with_or_without_its_vector(text, personal, advice, options):
    intent = parse(text, **options).intent
    assert (intent.personal > 0.5, intent.advice > 0.5) == (personal, advice)


def test_another_embedders_vector_is_never_read():
    text = "what is my desk number"
    assert read_intent(text, local_embedder().embed_query(text), "remote") == read_intent(
        text, None, ""
    )


@pytest.mark.parametrize(
    ("text", "subjects"),
    [("my wife's birthday", {"partner"}), ("我妈和我哥", {"mother", "brother"}), ("me", set())],
)
def test_named_people_become_subjects(text, subjects):
    assert parse(text, embedder=None).intent.subjects == subjects


def test_examples_are_labelled_from_the_vocabulary():
    labels = set().union(*examples().values())
    assert labels - {PERSONAL, ADVICE} <= load_vocabulary().attributes.keys()


def test_training_reproduces_the_shipped_weights(tmp_path):
    train(tmp_path / "intent.npz")
    fresh, shipped = np.load(tmp_path / "intent.npz"), np.load(WEIGHTS)
    assert np.array_equal(fresh["features"], shipped["features"])
    for name in ("full_vector", "words_features"):
        assert np.corrcoef(fresh[name].ravel(), shipped[name].ravel())[0, 1] > 0.98
