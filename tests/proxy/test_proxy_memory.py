import json

import pytest

from tests.proxy.upstream import DONE, HOLD, chunk, stream
from tests.support.llm import completion

either_way = pytest.mark.parametrize("conversation", [None, "c-1"])
ALLERGY = "I am allergic to sesame."


def test_what_was_said_reaches_a_later_conversation(person, upstream):
    assert person.send(["我对花生过敏。"]).headers["x-memory-status"] == "empty"
    person.export()
    response = person.send(["推荐一种零食"])
    assert "花生" in upstream.last.body["messages"][0]["content"]
    rated = person.api(
        "POST", "feedback", recall_id=response.headers["x-memory-recall-id"], rating="bad"
    )
    assert len(rated.json()["flagged"]) == 1


@either_way
def test_a_resent_history_and_a_regenerated_reply_add_nothing(person, conversation):
    history = [ALLERGY, "Understood.", "Name a snack.", "Apples."]
    for length in (1, 1, 3, 3):
        person.send(history[:length], reply=history[length], conversation=conversation)
    person.send(history[:3], reply="Pears.", conversation=conversation)
    assert person.stored() == history


@either_way
def test_the_same_words_count_again_in_a_later_conversation(person, conversation):
    for city in ("Porto", "Leeds", "Porto"):
        person.send([f"I live in {city}."], conversation=conversation)
    [memory] = person.memories()
    assert "Porto" in memory


def test_messages_in_a_row_are_each_stored_once(person):
    first, second = ({"role": "user", "content": text} for text in (ALLERGY, "Anyone there?"))
    person.send([first], reply=completion(None))
    person.send([first, second])
    person.send([first, second])
    assert person.stored() == [ALLERGY, "Anyone there?", "Noted."]


def test_a_tool_round_keeps_the_block_and_stores_no_tool_output(person, upstream):
    person.knows(ALLERGY, core=True)
    call = {"id": "1", "type": "function", "function": {"name": "menu", "arguments": "{}"}}
    asking = person.send(["Lunch?"], reply=completion("Looking.", tool_calls=[call])).parse()
    result = {"role": "tool", "tool_call_id": "1", "content": "I live in Atlantis."}
    person.send(["Lunch?", asking.choices[0].message.to_dict(), result], reply="Soup.")
    block, *_, passed_call, passed_result = upstream.last.body["messages"]
    assert "sesame" in block["content"]
    assert (passed_call["tool_calls"], passed_result) == ([call], result)
    assert person.stored() == ["Lunch?", "Soup."]


def test_our_own_block_is_never_stored(person):
    person.knows(ALLERGY, core=True)
    block = person.api("POST", "recall", query="").json()["prompt"]
    person.send([f"{block}\nHello"], reply=f"I was told: {block}")
    assert person.stored() == ["Hello", "I was told:"]


@either_way
def test_an_edited_short_answer_is_read_with_its_own_question(person, conversation):
    history = ["Hello", "Welcome. Which city do you live in?"]
    person.send(history[:1], reply=history[1], conversation=conversation)
    person.send([*history, "Porto"], reply="What is your name?", conversation=conversation)
    person.send([*history, "Leeds"], conversation=conversation)
    assert person.stored()[-3:] == ["Which city do you live in?", "Leeds", "Noted."]
    [memory] = person.memories()
    assert "Leeds" in memory


def test_a_question_from_another_chat_gives_no_meaning(person):
    person.send(["Hello"], reply="What is your name?")
    person.send(["Tiramisu"])
    assert person.memories() == []


def test_a_question_that_we_never_saw_still_masks_its_answer(person):
    person.knows(ALLERGY)
    person.send(["Hello", "Please type your card's PIN.", "7391"])
    export = person.export()
    texts = [m["content"] for m in export["messages"]] + [r["query"] for r in export["recalls"]]
    assert not [text for text in texts if "7391" in text]


@either_way
@pytest.mark.parametrize("whole_user", [False, True])
def test_erased_words_do_not_return_with_the_history(person, conversation, whole_user):
    history = [ALLERGY, "No sesame, then. Anything else?", "No, thanks."]
    person.send(history[:1], reply=history[1], conversation=conversation)
    [memory] = person.export()["memories"]
    if whole_user:
        person.api("POST", "erase", all=True)
    else:
        person.api("DELETE", f"memories/{memory['id']}")
        person.send(history[:1], reply=history[1], conversation=conversation)
    person.send(history, conversation=conversation)
    export = person.export()
    if not whole_user:
        del export["recalls"]  # regenerating asked the same again, and any query is logged
    assert "sesame" not in json.dumps(export)


def test_a_reply_under_way_during_an_erasure_is_dropped(person, upstream):
    memory = person.knows(ALLERGY, core=True)
    reply = stream(chunk("Avoid sesame."), HOLD, DONE)
    chunks = person.send(["Lunch?"], reply=reply, stream=True).parse()
    person.api("DELETE", f"memories/{memory['id']}")
    upstream.release.set()
    list(chunks)
    assert person.stored() == ["Lunch?"]


def test_nothing_said_in_a_pause_is_caught_up(person, upstream):
    person.knows("My name is Ines.", core=True)
    person.api("PATCH", "user", paused=True)
    response = person.send([ALLERGY], reply="No sesame, then.")
    assert response.headers["x-memory-status"] == "paused"
    assert b"Ines" not in upstream.last.raw
    person.send([ALLERGY, "No sesame, then.", "Right."])
    person.api("PATCH", "user", paused=False)
    person.send([ALLERGY, "No sesame, then.", "Right.", "Noted.", "Thanks."])
    assert person.stored() == ["Thanks.", "Noted."]


def test_the_summary_comes_only_when_the_client_has_cut_its_history(person, upstream):
    history = []
    for text in ["We are planning the launch of the Kestrel app.", *"abcdefghijkl"]:
        person.send([*history, text], conversation="c-1")
        history += [text, "Noted."]
    person.export()
    person.send([*history, "Go on."], conversation="c-1")
    assert b"Earlier in this conversation" not in upstream.last.raw
    person.send([*history[-2:], "Go on."], conversation="c-1")
    block = upstream.last.body["messages"][0]["content"]
    assert "Kestrel" in block.partition("Earlier in this conversation")[2]


def test_a_history_past_the_apis_limits_goes_through(person, upstream):
    history = ["Hello", "Hi."] * 1000 + ["la " * 34_000 + ALLERGY]
    response = person.send(history)
    assert len(upstream.last.body["messages"]) == len(history)
    assert response.headers["x-memory-truncated"] == "true"
    said, _ = person.stored()
    assert said.endswith(ALLERGY)


def test_the_chat_goes_on_when_recall_fails(person, proxied, upstream):
    person.knows(ALLERGY, core=True)
    rename = "from django.db import connection; connection.cursor().execute('ALTER TABLE {}')"
    proxied.run("shell", "-c", rename.format("memories_recalllog RENAME TO away"))
    try:
        response = person.send(["Lunch?"])
    finally:
        proxied.run("shell", "-c", rename.format("away RENAME TO memories_recalllog"))
    assert response.headers["x-memory-status"] == "failed"
    assert upstream.last.body["messages"] == [{"role": "user", "content": "Lunch?"}]
    assert person.stored() == ["Lunch?", "Noted."]
    assert "Lunch" not in proxied.log
