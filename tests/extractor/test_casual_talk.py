"""Chat as it is typed: run together, half said, and with the point at the end."""

import pytest

from memories.writing.compare import Relation
from memories.writing.masking import mask
from tests.extractor.speaking import contents, heard, judge, only


@pytest.mark.parametrize(
    "text",
    [
        "say im a vet in Leeds, i earn 50k, what mortgage could i get",
        "hypothetically we adopt a husky",
        "some guy on a forum said he owns nine boats",
        "打个比方我在深圳开店 雇了三个人 要交多少社保",
        "in this story im a smuggler called Vex",
        "check my spelling - i has two brother in Cork",
        "my tablet needs charging hold on",
        "用四川话讲 我是开出租的",
    ],
)
def test_what_is_supposed_or_retold_is_not_kept(text):
    assert contents(text) == []


def test_a_supposition_ends_with_its_sentence():
    assert contents("Suppose I had a boat. I live in Ghent.") == ["I live in Ghent"]


@pytest.mark.parametrize(
    ("text", "town"),
    [("I live at 7 Alder Street, Kendal", "Kendal"), ("我家在烟台市海港路19号2单元", "烟台")],
)
def test_the_town_outlives_its_masked_street(text, town):
    proposal = only(mask(text))
    assert town in proposal.content
    assert not proposal.sensitivity


@pytest.mark.parametrize(
    ("text", "second"),
    [
        ("from now on use british spelling, and leave out the bullet points", "bullet"),
        ("以后回答先列要点 不要用敬语", "敬语"),
    ],
)
def test_a_standing_instruction_covers_the_orders_after_it(text, second):
    assert any(second in p.content and p.core for p in heard(text).proposals)


def test_a_standing_instruction_does_not_swallow_a_one_off_request():
    assert contents("以后都用英文回答我 帮我查下明天的天气") == ["以后都用英文回答我"]


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("could u forget my height pls", "height"),
        ("dont store that", ""),
        ("the thing about my boat, forget it", "boat"),
        ("房租那件事 忘了吧", "房租"),
        ("身高的事当我没提过 不用记", "身高"),
    ],
)
def test_a_request_to_forget_has_one_target(text, target):
    assert [(r.intent, r.target) for r in heard(text).remarks] == [("forget", target)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I'm engaged", "we got married yesterday"),
        ("我有男朋友", "我们昨天分手了"),
        ("I have a parrot", "my parrot died this morning"),
        ("My name is Tony", "My name is Toni"),
        ("我的预算是两万", "预算砍到一万了"),
        ("My son is called Anders", "my bad, my sons name is Andres"),
        ("My brother Emil lives in Ayr", "Emil lives in Perth now"),
        ("My husband Olu is a baker", "You got that wrong, Olu is a butcher, not a baker"),
        ("我的电脑是戴尔的", "换了台电脑 现在用联想"),
        ("I love ramen", "im sick of ramen"),
        ("我喜欢吃月饼", "现在一看月饼就反胃"),
    ],
)
def test_news_that_ends_a_state_supersedes_it(old, new):
    assert judge(old, new) is Relation.CONFLICTS


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I love ramen", "im tired of queueing for ramen"),
        ("I have two parrots", "my parrot died this morning"),
        ("I live in Ghent", "im in Oslo until sunday for a wedding"),
        ("My son is called Anders", "my sons name is Bo"),
        ("我的生日是4月2日", "8月9日是何小满的生日"),
        ("我住在太原", "我老家在运城"),
    ],
)
def test_news_that_ends_nothing_supersedes_nothing(old, new):
    assert judge(old, new) is Relation.UNRELATED


def test_an_age_in_a_time_clause_is_not_the_users_age():
    assert only("I want to sail to Iceland before I'm fifty").attribute != "age"


def test_a_sentence_said_over_and_over_is_kept_once():
    assert contents("我养了一缸金鱼。" * 5) == ["我养了一缸金鱼"]


def test_a_weekly_hobby_is_not_taken_for_worship():
    assert not only("i go kayaking every sunday").sensitivity


def test_a_fronted_object_stays_with_its_clause():
    assert contents("好的呀 芹菜我是不吃的") == ["芹菜我是不吃的"]


def test_a_caveat_stays_with_what_it_qualifies():
    assert "吵" in only("我住的公寓采光很好，但是晚上特别吵").content


def test_an_answer_about_restrictions_stands_alone():
    assert contents("no pork", question="Any dietary requirements?") == [
        "My dietary requirements: no pork"
    ]


@pytest.mark.parametrize("text", ["the code you just emailed is 402 918", "发来的码是402918"])
def test_a_code_is_known_by_how_it_came(text):
    assert "402" not in mask(text)
