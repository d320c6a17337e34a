import pytest

from memories.vocabulary import load_vocabulary
from memories.writing.compare import Relation, named_by
from memories.writing.proposals import Claim
from tests.extractor.speaking import cosine, heard, judge, only


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I live in Ghent", "我住在太原"),
        ("I love liquorice", "I can't stand liquorice anymore"),
        ("我喜欢喝豆浆", "以前喜欢豆浆，现在不喜欢了"),
        ("I love drinking coffee", "我不喜欢喝咖啡"),
        ("I'm vegetarian", "I'm not vegetarian any more"),
        ("I use Emacs", "I switched from Emacs to Helix"),
        ("My favourite fruit is mango", "My favorite fruit is lychee"),
        ("我的预算是三千", "预算改成六千了"),
        ("My brother lives in Ayr", "My brother moved to Perth"),
        ("I have a cat", "I have a cat named Fig"),
    ],
)
def test_a_change_or_an_added_detail_supersedes(old, new):
    assert judge(old, new) is Relation.CONFLICTS


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I love rowing", "I really enjoy rowing"),
        ("I'm allergic to walnuts", "I have a walnut allergy"),
        ("我住在太原", "我家在太原"),
        ("I have a cat named Fig", "I have a cat"),
        ("I live in Beijing", "我住在北京"),
    ],
)
def test_a_paraphrase_repeats(old, new):
    assert judge(old, new) is Relation.REPEATS


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("My favourite fruit is mango", "My favourite city is Riga"),
        ("I live in Ghent", "I used to live in Graz"),
        ("I live in Ghent", "I'm in Malmö this week"),
        ("I live in Ghent", "I live in a tiny flat"),
        ("I live in Ghent", "I don't live in Graz"),
        ("I drive a Fiat Panda", "My car is green"),
        ("My colleague Ines lives in Faro", "My colleague Piet lives in Delft"),
        ("我同事小郑住在海淀", "我同事老方住在朝阳"),
        ("My order number is 55120", "My order number is 55102"),
        ("I'm allergic to walnuts", "I'm allergic to latex"),
        ("I love drinking coffee", "我不喜欢喝茶"),
        ("I love cheese", "I don't like blue cheese"),
        ("I like figs and plums", "I don't like plums anymore"),
    ],
)
def test_compatible_facts_coexist(old, new):
    assert judge(old, new) is Relation.UNRELATED


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I'm planning a trip to Crete", "I'm actually planning a trip to Oslo with Maja"),
        ("I'm thinking of building a shed", "I'm thinking of buying some new garden tools"),
        ("I love folk music", "I've actually been enjoying a lot of piano music lately"),
        ("I love the Louvre", "I can't wait to see the Louvre again"),
        ("I'm keen on kimchi", "I've never made kimchi"),
        ("我打算学游泳", "我其实打算学吉他"),
    ],
)
def test_a_turn_of_phrase_neither_retires_nor_hides_a_memory(old, new):
    verdicts = {judge(old, proposal) for proposal in heard(new).proposals}
    assert verdicts == {Relation.UNRELATED}


def test_a_full_stop_does_not_hide_what_was_replaced():
    assert judge("I use Emacs", "I use Helix instead of Emacs.") is Relation.CONFLICTS


def test_another_way_of_doing_one_thing_is_a_rival():
    old = Claim(content="I take the bus to work", attribute="habit", value="take the bus")
    new = Claim(content="I cycle to work now", attribute="habit", value="cycle")
    old.subject = new.subject = "user"
    assert judge(old, new) is Relation.RIVALS


def test_triples_from_an_llm_are_compared_across_languages():
    old = Claim(content="Works at Barco", subject="user", attribute="employer", value="Barco")
    new = Claim(content="用户在海尔工作", subject="user", attribute="employer", value="海尔")
    assert judge(old, new) is Relation.CONFLICTS


@pytest.mark.parametrize(
    ("target", "expected"),
    [("fencing", 0), ("where I live", 1), ("my employer", 2), ("like", None), ("skiing", None)],
)
def test_only_a_clearly_named_memory_is_chosen(target, expected):
    said = ["I like fencing", "I live in Ghent", "I work at Barco", "I like figs"]
    candidates = [(only(text), cosine(text, target)) for text in said]
    assert named_by(target, candidates, load_vocabulary()) == expected
