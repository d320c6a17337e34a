"""A secret is masked also where it is said again without its label."""

import pytest

from tests.support.api import run_jobs, tables_holding

ECHOES = [
    ("My password is Otter77x", "Understood, Otter77x it is.", "Otter77x"),
    ("我的密码是Otter77x", "好的，Otter77x记下了。", "Otter77x"),
    ("My PIN is 58203917", "Thanks. 58203917 should work now.", "58203917"),
    ("验证码是73920518", "收到73920518，请稍等。", "73920518"),
]


def post(api, *lines, **options):
    messages = [{"role": role, "content": content} for role, content in lines]
    api.post("messages", messages=messages, conversation_id="c", **options)
    run_jobs()


def last_line(api):
    return api.recall("", conversation_id="c")["conversation"]["messages"][-1]["content"]


@pytest.mark.parametrize(("said", "reply", "secret"), ECHOES)
def test_a_reply_in_the_same_call(api, said, reply, secret):
    post(api, ("user", said), ("assistant", reply))
    assert tables_holding(secret) == []


@pytest.mark.parametrize(("said", "reply", "secret"), ECHOES)
def test_a_reply_in_a_later_call(api, said, reply, secret):
    post(api, ("user", said))
    post(api, ("assistant", reply))
    assert tables_holding(secret) == []


def test_a_reply_to_a_bare_answer(api):
    post(api, ("assistant", "What is your PIN?"))
    post(api, ("user", "58203917"), ("assistant", "I tried 58203917."))
    assert tables_holding("58203917") == []


@pytest.mark.parametrize("calls", [1, 2])
def test_the_other_numbers_of_a_reply_stay(api, calls):
    lines = [
        ("user", "My PIN is 5820, and I paid 1299 yesterday"),
        ("assistant", "I see the 1299. Your order number is 482113."),
    ]
    for batch in [lines] if calls == 1 else [lines[:1], lines[1:]]:
        post(api, *batch)
    assert last_line(api) == lines[1][1]


def test_metadata_that_repeats_the_sentence(api):
    memory = api.store("My password is Otter77x", metadata={"seen": ["Otter77x"], "n": 3})
    assert memory["metadata"] == {"seen": ["[password]"], "n": 3}


def test_a_sentence_that_repeats_a_secret_value(api):
    memory = api.store("Signs in with Otter77x", attribute="password", value="Otter77x")
    assert memory["content"] == "Signs in with [password]"
    assert tables_holding("Otter77x") == []
