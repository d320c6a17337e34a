from datetime import timedelta

import pytest
from django.utils import timezone

from memories.holds import confirm_memory, hold_memories
from memories.models import HoldReason, Memory
from memories.trash import restore_memories, trash_memories
from profiles.local_tags import local_drafts
from tests.profiles.tagging import likes, lives_in, rebuilt, shown


@pytest.mark.parametrize(
    ("content", "attribute", "value", "sentiment", "label"),
    [
        ("I'm a nurse", "occupation", "a nurse", "neutral", "Nurse"),
        ("I'm an iOS developer", "occupation", "iOS developer", "neutral", "iOS developer"),
        ("I don't eat pork", "diet", "pork", "neutral", "Avoids pork"),
        ("I hate olives", "likes", "olives", "negative", "Dislikes olives"),
        ("Keep answers brief", "reply_length", "", "neutral", "Prefers short answers"),
        ("我是做跨境电商的", "occupation", "跨境电商", "neutral", "做跨境电商"),
        ("我是一名小学老师", "occupation", "一名小学老师", "neutral", "小学老师"),
        ("我不吃辣", "diet", "不吃辣", "neutral", "不吃辣"),
        ("我是金卡会员", "membership", "金卡会员", "neutral", "金卡会员"),
        ("我不喜欢香菜", "likes", "香菜", "negative", "不喜欢香菜"),
        ("I'm not allergic to nuts", "allergy", "nuts", "negative", None),
        ("I'm no longer vegan", "diet", "vegan", "neutral", None),
        ("I used to love jazz", "likes", "jazz", "positive", None),
        ("I can't get enough of sushi", "likes", "sushi", "positive", None),
        ("Your answers are too short", "reply_length", "short", "neutral", None),
        ("I like it when it rains", "likes", "it when it rains", "positive", None),
        ("I want to learn Dutch before May", "goal", "learn Dutch before", "neutral", None),
        ("我不住在上海了", "residence", "上海", "neutral", None),
        ("我喜欢这个", "likes", "这个", "positive", None),
    ],
)
def test_only_what_is_true_and_reads_well_becomes_a_label(
    content, attribute, value, sentiment, label
):
    memory = Memory(content=content, attribute=attribute, value=value, sentiment=sentiment)
    assert [draft.label for draft in local_drafts([memory], ())] == ([label] if label else [])


def test_a_conversation_becomes_tags_that_reach_the_prompt(api, neighbour, stranger):
    memory = api.say("I live in Lisbon")["changes"][0]["memory"]
    api.say("我喜欢爬山")
    tags = rebuilt(api)
    assert set(tags) == {"Lives in Lisbon", "喜欢爬山"}
    assert tags["Lives in Lisbon"]["memory_ids"] == [memory["id"]]
    assert "Lives in Lisbon" in api.recall("What is a prime number?")["prompt"]
    assert shown(neighbour) == shown(stranger) == {}


def test_tags_keep_their_ids_and_places_as_more_is_said(api):
    for thing in ("chess", "tea", "jazz"):
        likes(api, thing)
    before = rebuilt(api)
    pile = [
        {"content": f"I like game {n}", "attribute": "likes", "value": f"game {n}"}
        for n in range(70)
    ]
    api.post("memories", memories=pile)
    lives_in(api, "Oslo")
    after = rebuilt(api)
    assert after.pop("Lives in Oslo")
    assert after == before


def test_there_are_ten_at_most(api):
    for attribute, verb in (
        ("likes", "like"),
        ("tool", "use"),
        ("language", "speak"),
        ("favourite", "love"),
    ):
        for value in ("Dutch", "Greek", "Polish"):
            api.store(f"I {verb} {value}", attribute=attribute, value=value)
    assert len(rebuilt(api)) == 10


def test_the_newer_of_two_opposites_wins(api):
    likes(api, "coffee", sentiment="positive", at="2026-01-01T00:00:00Z")
    assert list(rebuilt(api)) == ["Likes coffee"]
    api.store("I hate coffee", attribute="likes", value="coffee", sentiment="negative")
    assert list(rebuilt(api)) == ["Dislikes coffee"]


def test_a_tag_hides_the_moment_that_its_memory_changes(api):
    lives_in(api, "Oslo")
    chess, tea = likes(api, "chess"), likes(api, "tea")
    before = rebuilt(api)
    lives_in(api, "Bergen")
    api.patch(f"memories/{chess['id']}", content="I like checkers")
    trash_memories(user=api.user, ids=[tea["id"]])
    assert shown(api) == {}
    restore_memories(user=api.user, ids=[tea["id"]])
    assert shown(api) == {"Likes tea": before["Likes tea"]}
    assert set(rebuilt(api)) == {"Lives in Bergen", "Likes tea"}


def test_no_tag_from_what_is_passing_sensitive_or_about_someone_else(api):
    lives_in(api, "Chengdu", valid_until=(timezone.now() + timedelta(days=3)).isoformat())
    likes(api, "opera", subject="sister")
    api.store("I use insulin for my diabetes", attribute="tool", value="insulin")
    held = likes(api, "Sunday mornings")
    hold_memories(user=api.user, ids=[held["id"]], reason=HoldReason.RELIGION)
    assert rebuilt(api) == {}
    confirm_memory(user=api.user, memory_id=held["id"])
    assert rebuilt(api) == {}


def test_a_pause_hides_tags_and_builds_none(api):
    lives_in(api, "Oslo")
    before = rebuilt(api)
    likes(api, "chess")
    api.patch("user", paused=True)
    assert rebuilt(api) == {}
    api.patch("user", paused=False)
    assert shown(api) == before
