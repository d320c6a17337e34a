"""Facts that a polite, wordy message tells only in passing."""

import pytest

from tests.extractor.speaking import contents, heard


@pytest.mark.parametrize(
    ("asked", "kept"),
    [
        ("Can I varnish my desk, which I built in May?", "I built my desk in May"),
        ("Will the tent I bought last week stand a gale?", "I bought the tent last week"),
        ("我上个月买的那盆龟背竹要不要换盆？", "我上个月买了龟背竹"),
    ],
)
def test_what_a_question_takes_for_granted_is_kept(asked, kept):
    assert contents(asked) == [kept]


@pytest.mark.parametrize(
    "asked",
    [
        "Translate this: will the tent I bought last week stand a gale?",
        "Is the snippet I pasted yesterday correct?",
    ],
)
def test_a_question_about_material_grants_nothing(asked):
    assert contents(asked) == []


def test_it_is_stored_with_what_it_stands_for():
    [stored] = contents("Can you help me with my watch? I bought it in Bern two years ago.")
    assert stored == "My watch: I bought it in Bern two years ago"
    [stored] = contents("I have a rowing machine. I bought it second-hand from a gym in March.")
    assert "rowing machine" in stored
    assert "March" in stored


def test_a_feeling_about_an_unnamed_thing_is_not_stored():
    assert contents("I absolutely love them") == []


def test_the_topic_of_an_unpunctuated_question_is_not_stored():
    assert contents("痛风一般有什么症状") == []


@pytest.mark.parametrize(
    ("said", "detail"),
    [
        ("I recently attended a talk on soil, which really made me wonder what matters", "soil"),
        ("上个月去大同看了云冈石窟。那些佛像是哪个朝代的？", "云冈"),
    ],
)
def test_news_outlasts_the_comment_or_question_after_it(said, detail):
    assert any(detail in content for content in contents(said))


@pytest.mark.parametrize(
    ("question", "answer", "kept"),
    [
        ("Could you tell me where you live?", "Tartu", ["I live in Tartu"]),
        ("Do you mind me asking what you do for a living?", "a cooper", ["I work as a cooper"]),
        ("您是在珠海做设计的吧？", "先看看报价", []),
    ],
)
def test_an_answer_is_read_against_a_polite_question_or_a_guess(question, answer, kept):
    assert contents(answer, question=question) == kept


@pytest.mark.parametrize("said", ["im getting a TypeError in my loop", "我这边一启动就报错"])
def test_an_error_report_is_not_stored(said):
    assert contents(said) == []


def test_a_polite_request_to_forget_is_one():
    [remark] = heard("Would you mind forgetting my shoe size?").remarks
    assert (remark.intent, remark.target) == ("forget", "shoe size")
