import pytest

from memories.recall.admission import DEFAULT_THRESHOLDS, admit
from memories.recall.ranking import Match, rank
from tests.recall.indexes import index_of, memory, parse

# A memory, its attribute, and a query that needs it.
CASES = [
    ("signed with Norvane in spring", "employer", "remind me which outfit I work for"),
    ("pottery is my thing", "likes", "how do I like to pass an evening"),
    ("mushrooms are disgusting", "likes", "which vegetables should go in my omelette"),
    ("一直买38的", "shoe_size", "凉鞋我该拿多大的"),
    ("现在定居青岛", "residence", "which town am I living in"),
    ("parcel 55102-QX is still not here", "order", "is anything I bought overdue"),
    ("when I say retro, list three wins and one risk", "instruction", "retro for this sprint"),
    ("写会议纪要的时候先列待办", "instruction", "把今天的会议纪要写一下"),
]
UNRELATED = [
    "how do I pad a number with zeros",
    "who composed the Four Seasons",
    "what is 312 minus 87",
    "thanks a lot",
    "长江流经哪些省份",
    "怎么用二分法求方程的根",
    "",
]
EVERYTHING = [memory(text, subject="user", attribute=attribute) for text, attribute, _ in CASES]


def admitted(index, text, **options):
    return [
        match.seq
        for match in rank(index, parse(text, **options), limit=20)
        if admit(match, kind="fact", recent=False, faded=False, thresholds=DEFAULT_THRESHOLDS)
    ][:5]


@pytest.mark.parametrize("seq", range(len(CASES)))
def test_a_needed_memory_is_admitted_alone_or_among_others(seq):
    query = CASES[seq][2]
    assert admitted(index_of(EVERYTHING[seq]), query) == [0]
    assert seq in admitted(index_of(*EVERYTHING), query)


@pytest.mark.parametrize("query", UNRELATED)
def test_an_unrelated_query_admits_nothing(query):
    assert admitted(index_of(EVERYTHING[0]), query) == []
    assert admitted(index_of(*EVERYTHING), query) == []
    assert admitted(index_of(*EVERYTHING), query, embedder=None) == []


def test_a_personal_question_that_nothing_answers_admits_nothing():
    assert admitted(index_of(*EVERYTHING), "what is my library card's PIN") == []


@pytest.mark.parametrize("attribute", ["employer", "occupation", "work"])
@pytest.mark.parametrize("query", ["What do I do for a living?", "我是做什么的", "我在哪家公司"])
def test_related_attributes_answer_for_each_other(attribute, query):
    job = memory("我在义乌做跨境电商", subject="user", attribute=attribute)
    assert admitted(index_of(job), query) == [0]


@pytest.mark.parametrize(
    ("text", "attribute", "query"),
    [
        ("ground floors only, stairs are my enemy", "likes", "find me a room in Graz for Sunday"),
        ("想在年底前读完二十本", "goal", "这个假期怎么安排比较好"),
    ],
)
def test_a_standing_wish_reaches_a_request_that_it_does_not_resemble(text, attribute, query):
    assert admitted(index_of(memory(text, subject="user", attribute=attribute)), query) == [0]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("which town is my uncle in", []),
        ("我外婆多大岁数", []),
        ("我家孩子多大了", [1]),
        ("my uncle wonders which town I live in", [0]),
    ],
)
def test_what_is_known_of_one_person_does_not_answer_for_another(query, expected):
    index = index_of(
        memory("现在定居青岛", subject="user", attribute="residence"),
        memory("Tilly just turned nine", subject="daughter", attribute="age"),
    )
    assert admitted(index, query) == expected


@pytest.mark.parametrize("attribute", ["", "detail"])
def test_a_memory_without_an_attribute_answers_if_it_reads_like_one(attribute):
    index = index_of(
        memory("The boiler was serviced", attribute=attribute),
        memory("我在一家律所做助理", attribute=attribute),
    )
    assert admitted(index, "我是做什么的") == [1]


def test_one_attribute_does_not_answer_for_an_unrelated_one():
    index = index_of(memory("my boots are a 44", subject="user", attribute="shoe_size"))
    assert admitted(index, "how tall am I") == []


@pytest.mark.parametrize("query", ["55102-QX", "where is my parcel"])
def test_words_alone_admit_while_the_embedder_is_down(query):
    assert admitted(index_of(*EVERYTHING), query, embedder=None) == [5]


def test_a_recent_event_needs_less_and_a_faded_memory_more():
    def passes(evidence, *, recent=False, faded=False):
        match = Match(1, 0, {}, evidence)
        return admit(match, kind="event", recent=recent, faded=faded, thresholds={"event": 0.7})

    assert (passes(0.68), passes(0.68, recent=True)) == (False, True)
    assert (passes(0.72), passes(0.72, faded=True)) == (True, False)
