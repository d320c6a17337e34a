"""Repeats, changes and conflicts. Plain sentences go to the local extractor, others to the fake."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.pipeline.talk import actions, memory_of, post, tell
from tests.support.api import run_jobs

LYON, OSLO, GHENT = (f"I live in {city}" for city in ("Lyon", "Oslo", "Ghent"))
JANUARY, FEBRUARY, MARCH = (f"2024-0{month}-10T12:00:00Z" for month in (1, 2, 3))


def test_a_repeat_adds_a_source_and_deletes_nothing(api):
    api.say(LYON, id="m1")
    job = api.say("i live in Lyon!", id="m2")
    assert (actions(job), api.contents()) == (["repeated"], [LYON])
    assert [source["message_id"] for source in memory_of(job)["sources"]] == ["m1", "m2"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (LYON, OSLO),
        (LYON, "我住在杭州"),
        ("My name is Anna", "My name is Beatrix"),
        ("I love coffee", "I hate coffee"),
        ("我喜欢吃香菜", "我不喜欢吃香菜"),
    ],
)
def test_a_new_value_supersedes_and_history_shows_both(api, old, new):
    before = memory_of(api.say(old))
    job = api.say(new)
    assert (actions(job), api.contents()) == (["created", "superseded"], [new])
    assert memory_of(job)["replaces"] == before["id"]
    history = api.get(f"memories/{before['id']}/history")["results"]
    assert [(m["content"], m["status"]) for m in history] == [(old, "superseded"), (new, "active")]


@pytest.mark.parametrize(
    "facts",
    [
        (LYON, "My sister lives in Oslo"),
        ("I am allergic to peanuts", "I am allergic to shellfish"),
        ("I love coffee", "I love tea", "I have two cats"),
    ],
)
def test_compatible_facts_coexist(api, facts):
    for fact in facts:
        api.say(fact)
    assert api.contents() == list(facts)


def test_the_time_of_saying_decides_not_arrival(api):
    api.say(LYON, at=JANUARY)
    api.say(LYON, at=MARCH)
    api.say(OSLO, at=FEBRUARY)
    assert (api.contents(), api.contents(status="superseded")) == ([LYON], [OSLO])


def test_a_tie_goes_by_message_order(api):
    said = [{"role": "user", "content": text, "at": JANUARY} for text in (LYON, OSLO, LYON, GHENT)]
    api.post("messages", messages=said)
    run_jobs()
    assert api.contents() == [GHENT]
    api.say(OSLO, at=JANUARY)
    assert api.contents() == [OSLO]


def test_a_future_time_counts_as_now(api):
    api.say(LYON, at="2999-01-01T00:00:00Z")
    api.say(OSLO)
    assert api.contents() == [OSLO]


def test_an_earlier_value_can_return(api):
    post(api, LYON, OSLO)
    post(api, LYON)
    run_jobs()
    assert (api.contents(), api.contents(status="superseded")) == ([LYON], [LYON, OSLO])


def test_a_passing_state_replaces_nothing_and_expires(api, llm, time_machine):
    tell(api, llm, LYON, attribute="lives in", value="Lyon")
    end = timezone.now() + timedelta(days=5)
    stay = "I am living in Oslo for a course"
    tell(api, llm, stay, attribute="residence", valid_until=f"{end:%F}", replaces=LYON)
    assert api.contents() == [LYON, stay]
    time_machine.move_to(end + timedelta(days=1))
    assert (api.contents(), api.contents(status="expired")) == ([LYON], [stay])


@pytest.mark.parametrize("text", ["I ran a marathon yesterday", "我昨天跑了一场马拉松"])
@pytest.mark.parametrize("by_llm", [False, True])
def test_yesterday_is_counted_from_the_messages_own_time(api, request, text, by_llm):
    at = "2024-03-08T00:30:00+08:00"  # still the 7th in UTC
    if by_llm:
        llm = request.getfixturevalue("llm")
        job = tell(api, llm, text, at=at, kind="event", event_date="2026-01-01")
    else:
        job = api.say(text, at=at)
    assert memory_of(job)["event_date"] == "2024-03-07"
    assert "2024" in memory_of(job)["content"]


def test_the_llm_may_merge_a_paraphrase(api, llm):
    tell(api, llm, "I am a keen cyclist")
    job = tell(api, llm, "I really love riding my bike", repeats="I am a keen cyclist")
    assert actions(job) == ["repeated"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("My order number is 88120", "My order number is 88121"),
        ("I work with Priya", "I work with Marta"),
    ],
)
def test_but_not_different_numbers_or_names(api, llm, old, new):
    tell(api, llm, old)
    tell(api, llm, new, repeats=old)
    assert api.contents() == [old, new]


def test_the_llm_may_retire_what_rules_cannot(api, llm):
    tell(api, llm, "I love steak")
    tell(api, llm, "I have become a vegetarian", replaces="I love steak")
    assert api.contents() == ["I have become a vegetarian"]


@pytest.mark.parametrize(
    ("new", "subject"), [("I am allergic to penicillin", "user"), ("My mum lives in Oslo", "mum")]
)
def test_but_nothing_of_another_matter_or_person(api, llm, new, subject):
    tell(api, llm, LYON)
    tell(api, llm, new, subject=subject, replaces=LYON)
    assert api.contents() == [LYON, new]


def test_when_unsure_both_stay_and_recall_shows_the_newer(api, llm):
    old, new = "I drink coffee in the morning", "I switched to tea in the morning"
    tell(api, llm, old, attribute="habit", value="coffee")
    tell(api, llm, new, attribute="habit", value="tea")

    def recalled():
        reply = api.recall("what do I drink in the morning?")
        return [memory["content"] for memory in reply["memories"]]

    assert (api.contents(), recalled()) == ([old, new], [new])
    tell(api, llm, old, attribute="habit", value="coffee")
    assert old in recalled()


def test_who_the_user_is_and_how_to_answer_them_are_core(api, llm):
    tell(api, llm, "My name is Anna", attribute="name")
    tell(api, llm, "Always answer me in bullet points", kind="procedure", attribute="instruction")
    tell(api, llm, "My cousin is allergic to nuts", subject="cousin", attribute="allergy")
    core = {memory["content"] for memory in api.recall("what is 2 + 2?")["core"]}
    assert core == {"My name is Anna", "Always answer me in bullet points"}


def test_a_procedure_is_found_by_its_trigger(api, llm):
    rule = "Always book me an aisle seat"
    fields = {"kind": "procedure", "attribute": "instruction", "trigger": "buying flight tickets"}
    assert not memory_of(tell(api, llm, rule, **fields))["core"]
    assert rule in api.recall("I am buying flight tickets to Rome")["prompt"]
