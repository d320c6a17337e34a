"""What users say about memory itself."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.models import DailyCount, Flag
from memories.trash import restore_memories
from tests.pipeline.talk import actions, converse, found, item, memory_of, tell

LYON, CATS = "I live in Lyon", "I have two cats"


def remark(api, llm, text, intent, target="", *items, **options):
    llm.script(found(*items, remarks=[{"quote": text, "intent": intent, "target": target}]))
    return api.say(text, **options)


@pytest.mark.parametrize(
    ("facts", "request_"),
    [
        ((LYON, CATS), "Forget that I live in Lyon"),
        (("我住在杭州", "我养了两只猫"), "请忘掉我住在杭州这件事"),
    ],
)
def test_forget_trashes_the_one_that_is_named_for_a_week(api, time_machine, facts, request_):
    converse(api, *facts)
    job = api.say(request_)
    assert (actions(job), api.contents()) == (["trashed"], [facts[1]])
    time_machine.move_to(timezone.now() + timedelta(days=6))
    assert restore_memories(user=api.user, ids=[memory_of(job)["id"]])
    assert api.contents() == list(facts)


def test_a_bare_forget_means_what_was_just_said_in_that_conversation(api):
    converse(api, LYON, (CATS, "Lovely!"))
    converse(api, "I work as a nurse", conversation_id="another")
    converse(api, "Please forget what I just said")
    assert api.contents(status="trashed") == [CATS]


def test_but_not_what_was_said_long_ago(api):
    api.say(LYON, at="2024-01-01T00:00:00Z")
    assert api.say("Please forget what I just said")["changes"] == []


def test_forgetting_follows_the_order_of_speaking_within_a_call(api):
    converse(api, LYON, "Forget that I live in Lyon", CATS, "I live in Oslo")
    assert (api.contents(), api.contents(status="trashed")) == ([CATS, "I live in Oslo"], [LYON])


@pytest.mark.parametrize("target", ["my boat", "my allergy"])
def test_nothing_goes_unless_one_memory_is_clearly_named(api, llm, target):
    for text in (LYON, "I have an allergy to cats", "I have an allergy to dogs"):
        api.store(text)
    assert remark(api, llm, f"Please forget about {target}", "forget", target)["changes"] == []


def test_naming_a_former_value_spares_the_current_one(api, llm):
    for city in ("Lyon", "Oslo"):
        api.store(f"I live in {city}", attribute="residence", value=city)
    job = remark(api, llm, "Forget that I lived in Lyon", "forget", "I lived in Lyon")
    assert (api.contents(), memory_of(job)["content"]) == (["I live in Oslo"], LYON)


def test_an_old_forget_does_not_reach_what_was_said_later(api):
    api.say(LYON)
    api.say("Forget that I live in Lyon", at="2024-01-01T00:00:00Z")
    assert api.contents() == [LYON]


def test_a_correction_replaces_for_good_and_is_flagged(api, llm):
    tell(api, llm, LYON, attribute="residence", value="Lyon")
    oslo = item("I live in Oslo", attribute="residence", value="Oslo")
    remark(api, llm, "You remembered that wrong, I live in Oslo", "wrong", "", oslo)
    assert api.contents() == ["I live in Oslo"]
    assert "Lyon" not in api.recall("where did I live before?")["prompt"]
    assert [(f.reason, f.memory.content) for f in Flag.objects.all()] == [("wrong", oslo["quote"])]


def test_a_bare_complaint_flags_what_the_last_answer_used(api, llm):
    api.store(LYON)
    api.store(CATS)
    api.recall("how many cats do I have?", limit=1)
    api.recall("You remembered that wrong")
    remark(api, llm, "You remembered that wrong", "wrong")
    assert [flag.memory.content for flag in Flag.objects.all()] == [CATS]
    assert api.contents() == [LYON, CATS]


def test_i_already_told_you_is_counted_and_the_fact_kept(
    api, llm, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        remark(api, llm, f"I already told you, {CATS}", "told", "", item(CATS))
    counts = dict(DailyCount.objects.values_list("name", "count"))
    assert (api.contents(), counts["already_told"], counts["llm_tokens"]) == ([CATS], 1, 100)
