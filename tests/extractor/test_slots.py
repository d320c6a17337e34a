"""A sentence that only sounds like a home, a job or a number must not replace the real one."""

import pytest

from memories.writing.compare import Relation
from tests.extractor.speaking import contents, heard, judge


@pytest.mark.parametrize(
    ("known", "said"),
    [
        ("I live in Leeds", "I'm thinking of staying in the Trastevere district"),
        ("I live in Leeds", "I stayed at the Grand Hotel in Vienna"),
        ("I live in Leeds", "I'm considering moving to Denver"),
        ("I live in Leeds", "I'm also worried about the rain in Bergen"),
        ("我住在合肥", "我在考虑搬去厦门"),
        ("I work as a vet", "From now on, you are a chemistry tutor"),
        ("My email is ana@example.com", "I'll send a short message to the landlord"),
        ("My phone number is 415 555 0134", "#204817"),
        ("My phone number is 415 555 0134", "0.41522013, 0.55501342, 0.13400871"),
        ("I live in Leeds", "We saw them live with a full orchestra in Glasgow"),
        ("I live in Leeds", "I'm shocked by the cost of living in Zurich"),
        ("I'm 41", "Only $35"),
        ("I study at McGill", "I went to Quebec once"),
        ("I drive a Fiat Panda", "My scooter is a Vespa GTS 300"),
        ("I drive a Fiat Panda", "My car is filthy"),
        ("My laptop is a ThinkPad", "I'd prefer a laptop with a matte screen"),
        ("I'm on the Pro plan", "I'm drafting my marketing plan"),
        ("我开的是卡罗拉", "我想买一辆特斯拉"),
        ("我开的是卡罗拉", "我周六试驾了一台蔚来ET5"),
        ("I drive a Fiat Panda", "In Crete we hired a Suzuki Jimny, and I drove it everywhere"),
        ("我住在合肥", "五一去厦门玩了三天，住在鼓浪屿。那边几月最热？"),
        ("我的手机是小米14", "手机进水了"),
        ("我是兽医", "年会上我临时当了一回摄影师"),
        ("我的手机是小米14", "我给我妈换了一部华为nova 12"),
    ],
)
def test_a_true_fact_outlives_talk_on_its_topic(known, said):
    assert Relation.CONFLICTS not in [judge(known, new) for new in heard(said).proposals]


@pytest.mark.parametrize(
    ("known", "said"),
    [
        ("I live in Leeds", "We moved to Denver last month"),
        ("I live in Leeds", "im based in Porto now"),
        ("我住在合肥", "我搬到厦门了"),
        ("我的车是大众宝来", "老车卖了，提了辆吉利星越"),
        ("I'm on your Solo plan", "We're on the Studio plan now"),
        ("I track my runs in Strava", "I switched to Runkeeper for my runs"),
        ("我特别爱喝黄酒", "黄酒喝伤了，现在一点都不喜欢了"),
        ("Call me Bartholomew", "scratch that, i go by Bart now"),
        ("I work as a vet", "I retrained and now I'm a midwife"),
    ],
)
def test_real_news_still_replaces_it(known, said):
    assert Relation.CONFLICTS in [judge(known, new) for new in heard(said).proposals]


def test_what_describes_a_thing_is_not_said_of_the_speaker():
    stored = contents("I bought a new bike last week, a lovely green tourer that I really enjoy")
    assert "bike" in stored[0]
    assert not any(content.startswith("I am") for content in stored)


def test_a_list_of_things_is_not_said_of_the_speaker():
    assert not any("I am" in c for c in contents("I'm bringing a tent, a stove, and a lamp"))
    assert "I am a nurse" in contents("I'm 34, a nurse, and I live in Hull")


@pytest.mark.parametrize(
    "said",
    [
        "I'll always rinse the rice first from now on",
        "I'll make sure to keep my e-mails short and polite",
        "I don't want to sound rude to my neighbours",
        "That cream is really soothing my skin",
        "我以后一定会少说废话",
    ],
)
def test_only_a_rule_for_the_replies_or_an_allergy_reaches_every_prompt(said):
    assert not [proposal.content for proposal in heard(said).proposals if proposal.core]
