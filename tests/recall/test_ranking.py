from datetime import UTC, date, datetime
from itertools import product
from math import isfinite

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.recall.ranking import rank
from tests.recall.indexes import NOW, index_of, memory, order, parse

OTHERS = (
    "I collect postcards",
    "The boiler was serviced",
    "我每天坐公交上班",
    "My desk faces south",
)


def said(*day):
    return datetime(*day, 12, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("I play the cello", "我会什么乐器"),
        ("我养了两只兔子", "what animals do I keep"),
        ("我的護照在保險箱裡", "护照放哪了"),
    ],
)
def test_a_match_crosses_languages_and_scripts(stored, query):
    assert order(index_of(stored, *OTHERS), query)[0] == 0


@pytest.mark.parametrize("conversation", [0, 1])
@pytest.mark.parametrize(
    ("names", "stored", "query"),
    [
        ([f"TK-5520{n}" for n in range(8)], "Ticket {} is about a login", "any news on {}?"),
        ([f"ana.{n}@example.org" for n in "bcd"], "{} signs the forms", "who is {}"),
        ([*map("".join, product("周吴郑", ["文博", "文静", "子涵"]))], "{}借走了梯子", "{}借了啥"),
        ([*map(" ".join, product(["Ida", "Ivo"], ["Berg", "Borg"]))], "I owe {} lunch", "{}?"),
    ],
)
def test_the_exact_one_wins_among_near_twins(names, stored, query, conversation):
    index = index_of(*(memory(stored.format(name), conversation=conversation) for name in names))
    assert [order(index, query.format(name))[0] for name in names] == list(range(len(names)))


def test_a_neighbour_counts_only_within_its_conversation():
    index = index_of(
        memory("It cost forty euros", conversation=1),
        memory("I had the piano tuned", conversation=2),
        memory("It cost forty euros", conversation=2),
        memory("It cost forty euros", conversation=3),
    )
    ranked = order(index, "how much was tuning the piano")
    assert ranked.index(2) < min(ranked.index(0), ranked.index(3))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("which concert did I go to in March 2025", 0),
        ("我六月看了什么演出", 1),
        ("which concert was on 2 February 2026", 2),
    ],
)
def test_a_named_date_chooses_among_like_events(query, expected):
    text = "I went to a concert"
    index = index_of(
        memory(text, said_at=said(2025, 3, 9)),
        memory(text, said_at=said(2026, 6, 20)),
        memory(text, event_day=date(2026, 2, 2).toordinal()),
        text,
    )
    assert order(index, query)[0] == expected


@pytest.mark.parametrize("query", ["{} today?", "I skipped lunch yesterday. {}?", "{} this year?"])
def test_a_date_in_passing_does_not_favour_everything_from_that_time(query):
    index = index_of(
        memory("I love spicy noodles", said_at=said(2025, 1, 1)),
        memory("The roof was repaired", event_day=date(2026, 3, 3).toordinal()),
        *(memory(other, said_at=said(2026, 9, 15)) for other in OTHERS),
        *OTHERS,
    )
    assert order(index, query.format("Which dish should I try cooking"))[0] == 0


def test_the_person_asked_about_comes_first():
    index = index_of(
        memory("works as a baker", subject="user", attribute="occupation"),
        memory("works as a welder", subject="father", attribute="occupation"),
    )
    assert order(index, "what is my trade")[0] == 0
    assert order(index, "我爸是干什么的")[0] == 1


@pytest.mark.parametrize("handicap", [{"said_at": said(2026, 1, 1)}, {"importance": 0.6}])
def test_freshness_and_importance_break_ties(handicap):
    index = index_of("I drink oolong", memory("I drink oolong", **handicap))
    assert order(index, "which tea do I drink") == [0, 1]


def test_of_two_equal_matches_the_one_that_says_when_comes_first():
    undated = memory("I joined a choir")
    index = index_of(undated._replace(event_day=date(2026, 2, 2).toordinal()), undated)
    assert order(index, "which choir") == [0, 1]


def test_a_question_that_describes_somebody_reaches_what_else_is_known_of_them():
    index = index_of(
        memory("My cousin grew up in Cork", subject="cousin"),
        memory("My cousin is a welder", subject="cousin", attribute="occupation"),
        memory("My boss is a welder", subject="boss", attribute="occupation"),
        memory("My friend is a welder", subject="friend", attribute="occupation"),
        *OTHERS,
    )
    assert order(index, "what is the job of the one who grew up in Cork")[:2] == [0, 1]


def test_a_question_that_describes_an_event_reaches_what_else_is_known_of_it():
    alike = memory("为期三天").vector
    lengths = [memory(f"{event}为期三天", vector=alike) for event in ("龙舟赛", "灯会", "车展")]
    index = index_of("龙舟赛在佛山举办", *lengths, *OTHERS)
    assert order(index, "在佛山举办的活动为期几天")[:2] == [0, 1]


def test_small_terms_do_not_bury_a_better_match():
    index = index_of(
        memory("I drink oolong tea", said_at=said(2019, 1, 1), importance=0),
        memory("I drink cider at festivals", importance=1),
    )
    best, other = rank(index, parse("which tea do I like", profile=["festival goer"]), limit=2)
    assert best.seq == 0
    assert other.parts["profile"] > 0


def test_only_eligible_memories_are_ranked():
    index = index_of(
        "I row",
        memory("I row", status="superseded"),
        memory("I row", valid_until=NOW.timestamp() - 1),
        "I knit",
    )

    def seqs(**options):
        return {match.seq for match in rank(index, parse("rowing"), limit=9, **options)}

    assert seqs() == {0, 3}
    assert seqs(include_superseded=True) == {0, 1, 3}
    assert seqs(allowed_seqs=[1, 3]) == {3}
    assert seqs(allowed_seqs=[]) == set()


def test_keywords_suffice_when_either_side_has_no_vector():
    text = "The spare fuse is in the shed"
    assert order(index_of(text, *OTHERS), "where is the fuse", embedder=None)[0] == 0
    assert order(index_of(memory(text, vector=None), *OTHERS), "where is the fuse")[0] == 0


@settings(max_examples=40)
@given(st.text(max_size=30), st.integers(0, 4), st.integers(0, 5))
def test_any_query_gives_ordered_scores_that_their_parts_explain(text, size, limit):
    index = index_of(*(memory(other, conversation=1) for other in OTHERS[:size]))
    matches = rank(index, parse(text), limit=limit)
    assert len(matches) == min(size, limit)
    assert matches == sorted(matches, key=lambda match: -match.score)
    for match in matches:
        assert isfinite(match.score)
        assert sum(match.parts.values()) == pytest.approx(match.score, abs=1e-3)
        assert 0 <= match.evidence <= 1
