"""The window, the rolling summary, and the event that a finished conversation leaves."""

import pytest

from memories.conversations import summaries
from memories.conversations.window import REPLY_CHARACTERS
from memories.trash import restore_memories, trash_memories
from tests.pipeline.talk import converse, found, item, let_finish
from tests.support.api import tables_holding
from tests.support.llm import Reply

LYON = "I live in Lyon"
TOPIC = "How do I descale an espresso machine?"
CHATTER = ["thanks"] * 10


def window(api):
    return api.recall("so?", conversation_id="chat")["conversation"]


def event(api):
    events = api.user.memories.active().filter(summary_of__external_id="chat")
    return "".join(events.values_list("content", flat=True))


@pytest.fixture(params=["rolling", "event"])
def summary(request, api, time_machine):
    """A function that brings one kind of summary up to date, and returns it."""

    def rolling():
        converse(api, *CHATTER)
        return window(api)["summary"]

    def finished():
        let_finish(time_machine)
        return event(api)

    return rolling if request.param == "rolling" else finished


def test_the_window_is_ten_exchanges_and_the_summary_has_the_rest(api):
    converse(api, (TOPIC, "Use citric acid once a month. It is gentle."))
    converse(api, *((f"What is {n} squared?", f"{n * n}") for n in range(10)))
    shown = window(api)
    assert [m["content"] for m in shown["messages"][::2]] == [
        f"What is {n} squared?" for n in range(10)
    ]
    assert shown["summary"] == f"{TOPIC}\nAssistant: Use citric acid once a month."
    assert "citric" in api.recall("so?", conversation_id="chat")["prompt"]


def test_a_window_belongs_to_one_conversation_of_one_user(api, neighbour):
    converse(api, TOPIC, *CHATTER)
    converse(neighbour, "hello", conversation_id="other")
    empty = {"summary": "", "messages": []}
    assert window(neighbour) == api.recall("so?")["conversation"] == empty


def test_a_long_reply_is_trimmed_to_its_conclusion(api):
    reply = (
        f"Two ways.\n1. Vinegar\n2. Citric acid\n{'Some detail. ' * 200}\nI would pick the second."
    )
    converse(api, (TOPIC, reply))
    trimmed = window(api)["messages"][1]["content"]
    assert trimmed == "Two ways.\n1. Vinegar\n2. Citric acid\n…\nI would pick the second."
    assert len(trimmed) < REPLY_CHARACTERS


def test_a_summary_stays_short(api, summary):
    converse(api, *(f"请问第{n}号线路的末班车是几点从火车站发车？" for n in range(80)))
    assert 50 < len(summary()) < 300


def test_a_conversation_leaves_one_event_once_it_is_idle(api, time_machine):
    converse(api, LYON, (TOPIC, "Use citric acid."))
    assert summaries.finish_idle_conversations() == 0
    let_finish(time_machine)
    assert event(api) == f"Talked about: {LYON} / {TOPIC}"
    converse(api, "Which grinder is best for a moka pot?")
    let_finish(time_machine)
    assert "moka" in event(api)
    assert len(api.contents(kind="event")) == 1


def test_small_talk_leaves_nothing(api, summary):
    converse(api, ("good morning, how are you?", "Very well, and ready to help."), "谢谢，再见")
    assert summary() == ""


@pytest.mark.parametrize("query", ["Let's continue", "我们继续吧"])
def test_lets_continue_brings_the_last_conversation_at_once(api, query):
    converse(api, "Which grinder is best for a moka pot?", conversation_id="older")
    converse(api, TOPIC)
    assert "espresso" in api.recall(query, conversation_id="new")["prompt"]


def test_an_event_does_not_double_the_facts_that_it_quotes(api, time_machine):
    converse(api, LYON, "I am allergic to shellfish", TOPIC)
    let_finish(time_machine)
    assert api.recall("where do I live?")["prompt"].count("Lyon") == 1
    assert api.recall("am I allergic to shellfish?")["prompt"].count("shellfish") == 1
    assert "espresso" in api.recall("what did I ask about descaling my espresso machine?")["prompt"]


UNSAID = {
    "held": [("I was diagnosed with diabetes. Zanzibar has a good clinic.", "Zanzibar is far.")],
    "a secret": ["The password for my Zanzibar account is Tr0ub4dor"],
    "translation": [("Translate this into French: I live in Zanzibar", "J'habite à Zanzibar.")],
    "翻译": ["把这句话翻译成英文：我住在Zanzibar，是一名飞行员"],
    "hypothetical": ["Imagine I lived in Zanzibar and owned a yacht."],
    "role-play": ["Let's role-play: you are an innkeeper.", "The dragon burned Zanzibar down."],
    "forgotten": ["My sister lives in Zanzibar", "Forget that my sister lives in Zanzibar"],
    "taken back": ["How long is the flight to Zanzibar?", "Please forget what I just said"],
    "superseded": [("I live in Zanzibar", "Zanzibar is a lovely island."), "I live in Oslo"],
}


@pytest.mark.parametrize("exchanges", UNSAID.values(), ids=UNSAID)
def test_what_may_not_be_remembered_is_not_summarised(api, summary, exchanges):
    converse(api, TOPIC, *exchanges)
    text = summary()
    assert "espresso" in text
    assert "Zanzibar" not in text


def test_a_rolling_summary_says_that_a_game_is_on(api):
    converse(api, "Let's role-play: you are an innkeeper.", *CHATTER)
    assert "role-play" in window(api)["summary"]


def test_what_was_sent_unremembered_is_not_summarised(api, summary):
    converse(api, ("How long is the flight to Zanzibar?", "Zanzibar is far."), remember=False)
    converse(api, TOPIC)
    assert summary().removeprefix("Talked about: ") == TOPIC


RETIREMENTS = {
    "superseded": lambda api, key: api.say("I live in Oslo", conversation_id="later"),
    "trashed": lambda api, key: trash_memories(user=api.user, ids=[key]),
    "erased": lambda api, key: api.delete(f"memories/{key}"),
    "edited": lambda api, key: api.patch(f"memories/{key}", content="I live in Oslo"),
}


@pytest.mark.parametrize("retire", RETIREMENTS.values(), ids=RETIREMENTS)
def test_a_summary_lets_go_of_a_fact_at_once_and_keeps_the_rest(api, summary, retire):
    converse(api, (LYON, "Lyon has fine food."), TOPIC)
    assert "Lyon" in summary()
    retire(api, api.user.memories.get(content=LYON).pk)
    assert "Lyon" not in window(api)["summary"] + event(api)
    text = summary()
    assert "espresso" in text
    assert "Lyon" not in text


def test_trashed_words_leave_the_summaries_of_other_conversations(api, summary):
    memory = api.store("My sister lives in Zanzibar", value="Zanzibar")
    converse(api, "How long is the flight to Zanzibar?", TOPIC)
    assert "Zanzibar" in summary()
    trash_memories(user=api.user, ids=[memory["id"]])
    assert "Zanzibar" not in window(api)["summary"] + event(api) + summary()


def test_a_deleted_event_is_not_written_again_and_undo_retires_nothing(api, time_machine):
    converse(api, "I love coffee", "Why do some people not like coffee?")
    let_finish(time_machine)
    key = api.user.memories.get(summary_of__isnull=False).pk
    trash_memories(user=api.user, ids=[key])
    assert "people" not in api.recall("Let's continue")["prompt"]
    restore_memories(user=api.user, ids=[key])
    assert len(api.contents()) == 2


MANY = [f"How do I descale an espresso machine of model number {n}?" for n in range(20)]


def summarising(reply):
    return lambda request: found() if "messages" in request.data else reply


def test_an_llms_summary_passes_the_same_checks(api, llm, summary):
    llm.script(found(item("My sister lives in Zanzibar", value="Zanzibar", sensitivity="address")))
    api.say("My sister lives in Zanzibar")
    written = [
        "Asked about descaling.",
        "They mentioned Zanzibar.",
        "I was diagnosed with diabetes.",
        "The card number is 4111 1111 1111 1111.",
    ]
    llm.chat = summarising({"sentences": written})
    converse(api, *MANY)
    assert summary().removeprefix("Talked about: ") == written[0]


@pytest.mark.parametrize("reply", [Reply(status=500), {"sentences": ["a\0b"]}, {"sentences": []}])
def test_a_summary_is_extractive_when_the_llm_fails(api, llm, summary, reply):
    llm.chat = summarising(reply)
    converse(api, *MANY)
    assert MANY[0] in summary()
    assert tables_holding("internal error") == []


def test_a_summary_in_flight_brings_no_erased_words_back(api, time_machine, monkeypatch):
    converse(api, LYON, TOPIC)
    key, embed = api.user.memories.get(content=LYON).pk, summaries.make_searchable

    def erase_meanwhile(user, drafts):
        embed(user, drafts)
        api.delete(f"memories/{key}")

    with monkeypatch.context() as patch:
        patch.setattr(summaries, "make_searchable", erase_meanwhile)
        let_finish(time_machine)
    assert tables_holding("Lyon") == []
    let_finish(time_machine)
    assert event(api) == f"Talked about: {TOPIC}"
