import pytest
from psycopg import Cursor

from memories.models import Calibration, Memory, RecallLog, Status
from memories.recall.service import MOST_CORE
from memories.recall.thresholds import thresholds_for
from memories.trash import trash_memories


def contents(memories):
    return [memory["content"] for memory in memories]


@pytest.fixture
def person(api):
    api.store("I am allergic to shellfish", attribute="allergy")
    api.store("我在义乌做跨境电商", attribute="occupation")
    api.store("I have a cat called Biscuit", attribute="pet")
    api.store("I go bouldering every Thursday", kind="procedure", attribute="habit")
    return api


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("我是做什么工作的？", "我在义乌做跨境电商"),
        ("what do I do for a living?", "我在义乌做跨境电商"),
        ("我的猫叫什么名字？", "I have a cat called Biscuit"),
        (
            "Lorem ipsum dolor sit amet. " * 3000 + "What is my cat called?",
            "I have a cat called Biscuit",
        ),
    ],
    ids=range(4),
)
def test_a_fitting_question_in_either_language_finds_it(person, query, expected):
    answer = person.recall(query)
    assert contents(answer["memories"])[0] == expected
    assert expected in answer["prompt"]


@pytest.mark.parametrize(
    "query", ["What is the boiling point of nitrogen?", "勾股定理怎么证明", ""]
)
def test_an_unrelated_query_recalls_core_only(person, query):
    answer = person.recall(query)
    assert (contents(answer["core"]), answer["memories"]) == (["I am allergic to shellfish"], [])


def test_past_the_cap_core_memories_compete_on_relevance(api):
    rules = [{"content": f"Rule {n}", "core": True, "importance": 0.9} for n in range(MOST_CORE)]
    api.post("memories", memories=rules)
    api.store("I am allergic to wasp stings", core=True, importance=0.7)
    answer = api.recall("am I allergic to wasp stings?")
    assert len(answer["core"]) == MOST_CORE
    assert contents(answer["memories"]) == ["I am allergic to wasp stings"]


def test_a_question_about_the_past_brings_the_old_value_marked_unless_it_was_an_error(api):
    old = api.store("I live in Leeds", attribute="residence")
    api.store("I live in York", attribute="residence")
    assert "Leeds" not in api.recall("where do I live?")["prompt"]
    assert "no longer true" in api.recall("where did I live before?")["prompt"]
    Memory.objects.filter(pk=old["id"]).update(corrected=True)
    assert "Leeds" not in api.recall("where did I live before?")["prompt"]


def test_a_procedure_is_found_by_its_trigger(person):
    person.store("Put the VAT on its own line", kind="procedure", trigger="drafting an invoice")
    assert "VAT" in person.recall("help me draft an invoice")["prompt"]


def test_the_window_helps_a_follow_up(person):
    turns = [
        {"role": "user", "content": "which food should I get for the cat?"},
        {"role": "assistant", "content": "Two cat foods: a dry one and a wet one."},
    ]
    person.post("messages", messages=turns, conversation_id="c", remember=False)
    assert "Biscuit" not in person.recall("and the second one?")["prompt"]
    answer = person.recall("and the second one?", conversation_id="c")
    assert "Biscuit" in answer["prompt"]
    assert answer["conversation"]["messages"] == turns


def test_events_come_after_facts(api):
    api.store("Took the cat to the vet", kind="event")
    api.store("My cat is a tabby")
    kinds = [m["kind"] for m in api.recall("I took my cat to the vet, remember?")["memories"]]
    assert kinds == ["fact", "event"]


def test_explain_shows_the_shares_and_why_the_others_are_missing(person):
    answer = person.recall("What is my cat called?", explain=True)
    best = answer["memories"][0]
    assert sum(best["explain"]["parts"].values()) == pytest.approx(best["score"], abs=1e-3)
    assert {m["explain"]["left_out"] for m in answer["left_out"]} == {"weak_match"}
    for options, reason in [({"limit": 0}, "limit"), ({"max_tokens": 10}, "token_budget")]:
        left_out = person.recall("What is my cat called?", explain=True, **options)["left_out"]
        assert {m["id"]: m["explain"]["left_out"] for m in left_out}[best["id"]] == reason


def test_recall_is_logged_and_marks_use_but_search_is_not(person):
    person.found("cat")
    assert not Memory.objects.exclude(last_used_at=None).exists()
    answer = person.recall("What is my cat called?")
    log = RecallLog.objects.get(pk=answer["recall_id"])
    used = {str(key) for key in Memory.objects.filter(use_count=1).values_list("pk", flat=True)}
    assert used == {result["id"] for result in log.results}
    assert used == {memory["id"] for memory in answer["core"] + answer["memories"]}


def test_nothing_is_recalled_or_logged_during_a_pause(person):
    person.patch("user", paused=True)
    assert person.recall("What is my cat called?")["prompt"] == ""
    assert not RecallLog.objects.exists()


def test_the_database_has_the_last_word_over_the_cache(person):
    person.recall("warm up")
    Memory.objects.update(status=Status.HELD)  # behind the cache's back
    assert person.recall("What is my cat called?")["prompt"] == ""


def test_a_deleted_memory_is_gone_from_the_very_next_recall(person):
    [cat, *_] = person.recall("What is my cat called?")["memories"]
    trash_memories(user=person.user, ids=[cat["id"]])
    assert "Biscuit" not in person.recall("What is my cat called?")["prompt"]


def test_of_two_rivals_the_newer_is_shown(api):
    older, newer = api.store("My gym is on Mill Lane"), api.store("I train at the boathouse")
    Memory.objects.filter(pk=older["id"]).update(newer_rival=newer["id"])
    assert contents(api.recall("where is my gym?")["memories"]) == [newer["content"]]


def test_calibrated_thresholds_are_used(person):
    Calibration.objects.create(embedder=person.user.embedder, thresholds={"fact": 1.1})
    thresholds_for.cache_clear()
    assert "Biscuit" not in person.recall("What is my cat called?")["prompt"]


def test_a_recall_costs_five_queries(person, monkeypatch):
    person.post("memories", memories=[{"content": f"My cat caught mouse {n}"} for n in range(30)])
    person.recall("warm up")
    queries, execute = [], Cursor.execute
    monkeypatch.setattr(Cursor, "execute", lambda *a, **k: queries.append(a) or execute(*a, **k))
    assert len(person.recall("What did my cat catch?")["memories"]) == 5
    assert len(queries) == 5  # key, user, tags, rows, log
