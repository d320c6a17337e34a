from datetime import timedelta

import pytest

from accounts.models import AuditEntry
from memories.conversations.summaries import finish_idle_conversations
from memories.erasure import purge_memories
from memories.flags import flag
from memories.models import FlagReason, Memory
from memories.recall.cache import indexes
from memories.trash import restore_memories, trash_memories
from tests.support.api import run_jobs, tables_holding

FACTS = {
    "en": ("My sister lives in Tromsø", "Tromsø", "where does my sister live?"),
    "zh": ("我姐姐住在景德镇", "景德镇", "我姐姐住在哪里？"),
}


@pytest.fixture(params=FACTS)
def spread(request, api, time_machine):
    """A fact whose words have reached every place that can hold text."""
    sentence, word, question = FACTS[request.param]
    messages = [
        {"role": "user", "content": "I keep bees on my roof"},
        {"role": "user", "content": sentence},
        {"role": "assistant", "content": f"{word}! Noted."},
        *({"role": "user", "content": f"ok thanks {n}"} for n in range(11)),
    ]
    api.post("messages", messages=messages, conversation_id="first")
    run_jobs()
    api.say(f"how cold is {word} in winter?", conversation_id="second")
    memory = api.user.memories.get(content__contains=word)
    api.patch(f"memories/{memory.pk}", metadata={"place": word})
    api.patch(f"memories/{memory.pk}", importance=0.9)
    api.recall(question)
    api.recall(f"trains to {word}", conversation_id="first")
    flag(user=api.user, memories=[memory], reason=FlagReason.REPORT, comment=f"not {word}")
    time_machine.move_to(api.user.created_at + timedelta(hours=1))
    finish_idle_conversations()
    api.post("messages", messages=[{"role": "user", "content": sentence}])  # still queued
    assert len(tables_holding(word)) >= 5
    return memory, word, question


@pytest.mark.parametrize("scope", ["memory", "subject", "user"])
def test_the_words_are_in_no_table_and_do_not_come_back(api, spread, scope):
    memory, word, question = spread
    if scope == "memory":
        api.delete(f"memories/{memory.pk}")
    else:
        how = {"subject": "sister"} if scope == "subject" else {"all": True}
        assert api.post("erase", **how)["erased"] >= 1
    assert tables_holding(word) == []
    assert not indexes()

    run_jobs()
    finish_idle_conversations()
    assert tables_holding(word) == []
    assert word not in str(api.recall(question, conversation_id="first"))
    assert ("I keep bees on my roof" in api.contents()) == (scope != "user")


def test_erasing_a_conversation_takes_what_was_said_only_there(api):
    api.say("I am allergic to shellfish", conversation_id="kept")
    api.say("I am allergic to shellfish", conversation_id="gone", id="m1")
    api.say("I play the theremin", conversation_id="gone", id="m2")
    api.say("what is a quokka?", conversation_id="gone")
    api.recall("what is a quokka?")
    api.recall("and a wombat?", conversation_id="gone")

    assert api.post("erase", conversation_id="gone") == {"erased": 1}
    [memory] = api.get("memories")["results"]
    assert [source["conversation_id"] for source in memory["sources"]] == ["kept"]
    for word in ("theremin", "quokka", "wombat", "gone"):
        assert tables_holding(word) == []
    assert api.say("I play the theremin", conversation_id="gone", id="m2")["changes"] == []


def test_erasing_one_fact_keeps_the_rest_of_its_message(api):
    api.say("I am allergic to shellfish. My dog is called Waffles.", conversation_id="c")
    api.delete(f"memories/{api.user.memories.get(content__contains='Waffles').pk}")
    assert tables_holding("Waffles") == []
    [message] = api.recall("hi", conversation_id="c")["conversation"]["messages"]
    assert "shellfish" in message["content"]


def test_deleting_takes_older_values_and_purging_restores_them(api):
    cities = [
        api.store(f"I live in {c}", attribute="residence") for c in ("Ghent", "Porto", "Turku")
    ]
    purge_memories(user=api.user, ids=[cities[2]["id"]], actor="moderator")
    assert api.found("where do I live") == ["I live in Porto"]
    api.delete(f"memories/{cities[1]['id']}")
    assert not Memory.objects.exists()


def test_erasing_a_user_reaches_every_memory_and_nobody_elses(api, neighbour, stranger):
    api.post("memories", memories=[{"content": f"Note {n}"} for n in range(150)])
    neighbour.store("I like tea")
    stranger.store("I like jam")
    assert api.post("erase", all=True) == {"erased": 150}
    assert (neighbour.contents(), stranger.contents()) == (["I like tea"], ["I like jam"])
    api.store("I like rain")
    assert api.found("Note") == ["I like rain"]
    assert AuditEntry.objects.get(action="erase_user").actor == "@bot"


def test_erasing_everything_does_not_end_a_pause(api):
    api.store("I like tea")
    api.patch("user", paused=True)
    api.post("erase", all=True)
    assert api.get("user") == {"user_id": "user-1", "paused": True, "memory_count": 0}


def test_erasing_a_conversation_restores_what_it_replaced(api):
    api.say("I live in Leeds", conversation_id="a")
    for text in ("I live in Leeds", "I live in Hull now", "I live in York now"):
        api.say(text, conversation_id="b")

    assert api.post("erase", conversation_id="b") == {"erased": 2}
    [memory] = api.recall("where do I live?")["memories"]
    assert (memory["content"], memory["status"]) == ("I live in Leeds", "active")
    assert [source["conversation_id"] for source in memory["sources"]] == ["a"]
    assert tables_holding("York") == []


def test_erasing_a_conversation_joins_the_values_before_and_after_it(api):
    for city in ("Leeds", "York", "Bath"):
        api.say(f"I live in {city}", conversation_id=city)

    api.post("erase", conversation_id="York")
    [memory] = api.get("memories")["results"]
    leeds = api.user.memories.get(content="I live in Leeds")
    assert (memory["replaces"], str(leeds.superseded_by_id)) == (str(leeds.pk), memory["id"])


def test_a_deleted_value_outlasts_an_erased_conversation_in_the_trash(api):
    leeds, york = (
        api.store(f"I live in {city}", attribute="residence", conversation_id=city)["id"]
        for city in ("Leeds", "York")
    )
    trash_memories(user=api.user, ids=[york])

    api.post("erase", conversation_id="York")
    assert api.contents() == []
    restore_memories(user=api.user, ids=[leeds])
    assert api.contents() == ["I live in Leeds"]
