import pytest

from memories.recall.query import MAX_KEYWORDS, PASSAGE_CHARACTERS
from tests.recall.indexes import index_of, order, parse

MEMORIES = ("My bicycle is a green Brompton", "The cabin has a sauna", "I sing in a choir")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("which team was I on before?", True),
        ("what car did I use to drive", True),
        ("what was my old number", True),
        ("我以前用什麼手機", True),
        ("我之前在哪个部门", True),
        ("what should I eat before a run?", False),
        ("which team am I on?", False),
        ("睡觉之前喝什么好", False),
        ("原来是这样啊", False),
    ],
)
def test_questions_about_the_past(text, expected):
    assert parse(text, embedder=None).about_past is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Let’s pick up where we stopped", True),
        ("ok, carry on", True),
        ("where were we?", True),
        ("咱们接着昨天的说", True),
        ("上回聊到哪儿了", True),
        ("what does continue do in a loop", False),
        ("help me with my resume", False),
        ("resume tips", False),
        ("房价会继续涨吗", False),
    ],
)
def test_requests_to_resume(text, expected):
    assert parse(text, embedder=None).resumes is expected


@pytest.mark.parametrize("follow_up", ["and the other one?", "那另一个呢"])
def test_a_follow_up_borrows_from_the_conversation(follow_up):
    for seq, context in enumerate(["Which folding bike is lighter?", "小屋里有桑拿房吗"]):
        assert order(index_of(*MEMORIES), follow_up, context=context)[0] == seq


def test_a_query_that_stands_alone_ignores_the_conversation():
    text = "Which pieces could our choir perform at Easter?"
    assert parse(text, context="Which folding bike is lighter?").keywords == parse(text).keywords


@pytest.mark.parametrize(
    "layout", ["{filler} {request}", "{filler} {request} Thanks!", "{request} {filler}"]
)
def test_a_long_query_finds_what_it_asks_for(layout):
    filler = "The ledger lists invoices in the order of their arrival. " * 1700
    text = layout.format(filler=filler, request="What colour is my bicycle?")
    assert order(index_of(*MEMORIES), text)[0] == 0


@pytest.mark.parametrize("text", ["choir \ud83d 合唱\udc00", "choir\0合唱\0团"])
def test_broken_characters_do_not_hide_the_rest(text):
    assert order(index_of(*MEMORIES), text)[0] == 2


def test_a_long_query_is_bounded_in_cost():
    class Recorder:
        name, read = "recorder", 0

        def embed_query(self, text):
            self.read += len(text)
            return [3.0, 4.0]

    recorder = Recorder()
    query = parse(" ".join(f"w{number}" for number in range(15_000)), embedder=recorder)
    assert recorder.read <= 2 * PASSAGE_CHARACTERS
    assert len(query.keywords) <= MAX_KEYWORDS


@pytest.mark.parametrize(
    ("digression", "question"),
    [
        ("My aunt rang yesterday. Anyway, what I really want to know is: ", "who fixed the gate?"),
        ("昨天舅舅來了，聊了半天。哎，其實我想問的是，", "院门是谁修的？"),
    ],
)
def test_a_digression_before_the_real_question_is_left_out(digression, question):
    whole, alone = parse(digression + question), parse(question)
    assert (whole.keywords, whole.intent, whole.periods) == (alone.keywords, alone.intent, [])


def test_a_question_that_leans_on_what_came_before_keeps_it():
    assert "gate" in parse("The gate was fixed. My real question is who paid for it?").keywords


def test_a_relative_date_is_matched_as_a_period_and_not_by_its_words():
    query = parse("Which seeds did I sow two weeks ago?")
    assert query.periods
    assert set(query.keywords) == {"seed", "sow"}
