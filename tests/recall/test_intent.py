import numpy as np
import pytest

from memories.providers.minilm import local_embedder
from memories.recall.intent import ADVICE, LINKS, PERSONAL, WEIGHTS, read_intent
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
    [
        ("my wife's birthday", {"partner"}),
        ("我妈和我哥", {"mother", "parents", "brother"}),
        ("me", set()),
    ],
)
def test_named_people_become_subjects(text, subjects):
    assert parse(text, embedder=None).intent.subjects == subjects


@pytest.mark.parametrize(
    ("text", "only_others"),
    [
        ("when does my aunt land", True),
        ("我的舅舅哪天到", True),
        ("my aunt asked when I land", False),
        ("舅舅问我哪天到", False),
        ("which team is on call", False),
    ],
)
def test_an_owner_is_not_the_person_asked_about(text, only_others):
    assert parse(text, embedder=None).intent.only_others == only_others


def test_links_name_only_what_the_vocabulary_has():
    vocabulary = load_vocabulary()
    lists = [*LINKS["related"], LINKS["standing"], LINKS["vague"], LINKS["household"]]
    assert set().union(*lists) <= {"", *vocabulary.attributes}
    assert set().union(*LINKS["kin"]) <= vocabulary.subjects.keys()


def test_examples_are_labelled_from_the_vocabulary():
    labels = set().union(*examples().values())
    assert labels - {PERSONAL, ADVICE} <= load_vocabulary().attributes.keys()


def test_training_reproduces_the_shipped_weights(tmp_path):
    train(tmp_path / "intent.npz")
    fresh, shipped = np.load(tmp_path / "intent.npz"), np.load(WEIGHTS)
    assert np.array_equal(fresh["features"], shipped["features"])
    for name in ("full_vector", "words_features"):
        assert np.corrcoef(fresh[name].ravel(), shipped[name].ravel())[0, 1] > 0.98
