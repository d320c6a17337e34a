from datetime import timedelta

import pytest
from django.utils import timezone

from memories.models import Message
from memories.writing.by_hand import add_by_hand, reword_by_hand
from memories.writing.intake import Incoming, receive_messages
from tests.pipeline.talk import actions, converse, memory_of, post
from tests.support.api import run_jobs, tables_holding

CARD = "4111 1111 1111 1111"
SECRET = f"I live in Lyon and my card number is {CARD}"

WAYS_IN = {
    "message": lambda api: api.say(SECRET),
    "assistant": lambda api: api.say("I live in Lyon", after=f"Your card is {CARD}."),
    "parts": lambda api: api.say([{"type": "text", "text": SECRET}]),
    "unremembered": lambda api: api.say(SECRET, remember=False, conversation_id="chat"),
    "metadata": lambda api: post(api, "I live in Lyon", metadata={"card": CARD}),
    "memory": lambda api: api.store(SECRET, value=CARD),
    "edit": lambda api: api.patch(f"memories/{api.store('Hi')['id']}", content=SECRET),
    "query": lambda api: api.recall(SECRET),
    "by hand": lambda api: add_by_hand(user=api.user, items=[{"content": SECRET}]),
    "reworded": lambda api: reword_by_hand(
        memory_id=api.store("Hi")["id"], user=api.user, content=SECRET, version=1
    ),
}


@pytest.mark.parametrize("send", WAYS_IN.values(), ids=WAYS_IN)
def test_a_secret_is_masked_on_every_way_in_and_the_rest_counts(api, user, send):
    send(api)
    assert tables_holding(CARD) == []
    assert tables_holding("Lyon")


def test_a_bare_secret_is_known_by_the_question_of_an_earlier_call(api):
    converse(api, ("我要改密码", "请告诉我短信验证码是多少？"))
    converse(api, "739104")
    assert "739104" not in str(api.get("export"))


def test_a_short_answer_is_read_with_the_question_of_an_earlier_call(api):
    converse(api, ("hello", "Where do you live?"))
    converse(api, "Lyon", conversation_id="another")
    assert api.contents() == []
    converse(api, "Lyon")
    assert api.contents() == ["I live in Lyon"]


def test_an_id_is_read_once_even_after_its_text_is_gone(api):
    first = api.say("I live in Lyon", id="m1", conversation_id="chat")
    assert memory_of(first)["sources"] == [
        {"conversation_id": "chat", "message_id": "m1", "quote": "I live in Lyon"}
    ]
    api.delete(f"memories/{memory_of(first)['id']}")
    Message.objects.all().delete()
    assert api.say("I live in Lyon", id="m1", conversation_id="chat")["changes"] == []
    assert actions(api.say("I live in Lyon", id="m1", conversation_id="other")) == ["created"]


def test_an_id_is_read_once_within_a_call_and_belongs_to_its_user(api, neighbour):
    twice = [{"role": "user", "content": "I live in Lyon", "id": "m1"}] * 2
    for caller in (api, neighbour):
        caller.post("messages", messages=twice)
        assert caller.user.messages.count() == 1


def test_nothing_is_stored_in_a_pause_or_caught_up_after_it(api, user):
    api.patch("user", paused=True)
    assert api.say("I live in Lyon", id="m1", conversation_id="chat")["status"] == "done"
    api.patch("user", paused=False)
    api.say("I live in Lyon", id="m1", conversation_id="chat")
    assert tables_holding("Lyon") == []


def test_unremembered_words_feed_the_window_only(api, llm):
    api.say("I live in Lyon", remember=False, conversation_id="chat")
    api.say("I have two cats", remember=False)
    assert (api.contents(), llm.requests, tables_holding("two cats")) == ([], [], [])
    window = api.recall("so?", conversation_id="chat")["conversation"]["messages"]
    assert window == [{"role": "user", "content": "I live in Lyon"}]


def test_only_the_user_is_believed(api):
    roles = ("system", "tool", "assistant")
    api.post("messages", messages=[{"role": role, "content": "I live in Lyon"} for role in roles])
    run_jobs()
    assert api.contents() == []


def test_our_own_prompt_block_is_not_learned_again(api):
    api.say("I am allergic to shellfish")
    block = api.recall("what should I eat?")["prompt"]
    job = api.say(f"{block}\nI have two cats")
    assert actions(job) == ["created"]
    assert api.contents() == ["I am allergic to shellfish", "I have two cats"]


def test_a_long_message_is_read_to_its_end(api):
    job = api.say(
        ("What is the capital of Peru? " * 4000)[:99_900] + "? By the way, I live in Lyon"
    )
    assert [change["memory"]["content"] for change in job["changes"]] == ["I live in Lyon"]


def test_metadata_and_an_end_pass_on_to_the_memory(api, user):
    end = timezone.now() + timedelta(days=3)
    for agent in "ab":
        said = [Incoming("user", "I have two cats")]
        labels = {"agents": [agent], "first": agent}
        receive_messages(user=user, messages=said, metadata=labels, valid_until=end)
    run_jobs()
    memory = user.memories.get()
    assert (memory.metadata, memory.valid_until) == ({"agents": ["a", "b"], "first": "a"}, end)
    assert tables_holding("agents") == ["public.memories_memory"]
