"""One user over 52 weeks, with upkeep after each. `pytest -s` prints the figures."""

from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from memories.recall.fading import faded

CORE = {
    "en": [("My name is Noor", "name"), ("I am allergic to sesame", "allergy")],
    "zh": [("我叫林晓", "name"), ("我对芝麻过敏", "allergy")],
}
# Each fact with a question that needs it. The first four come up through the year; the rest fade.
FACTS = {
    "en": [
        ("I work as a ferry captain", "What is my job?"),
        ("I have a greyhound called Pixel", "What's my dog's name?"),
        ("I am learning the cello", "Which instrument am I learning?"),
        ("I drink oolong tea, never coffee", "What tea should I buy for myself?"),
        ("My sister lives in Tallinn", "Where does my sister live?"),
        ("I wear size 41 shoes", "What shoe size do I need?"),
        ("I grow tomatoes on my balcony", "What am I growing at home?"),
        ("My favourite author is Ursula Le Guin", "Recommend a book by my favourite writer"),
        ("I am saving up for a camper van", "What was I saving money for?"),
        ("I studied geology at university", "What did I study?"),
        ("I am afraid of flying", "How do I feel about planes?"),
        ("My laptop runs Fedora", "Which operating system is on my computer?"),
    ],
    "zh": [
        ("我是一名地铁司机", "我是做什么工作的？"),
        ("我养了一只叫豆包的柴犬", "我的狗叫什么？"),
        ("我在学古筝", "我在学什么乐器？"),
        ("我只喝普洱茶，不喝咖啡", "我该给自己买什么茶？"),
        ("我姐姐住在厦门", "我姐姐住哪儿？"),
        ("我穿39码的鞋", "我该买多大的鞋？"),
        ("我在阳台上种了草莓", "我在家里种了什么？"),
        ("我最喜欢的作家是汪曾祺", "推荐一本我最喜欢的作家的书"),
        ("我在攒钱买房车", "我存钱是为了什么？"),
        ("我大学学的是地质学", "我读的什么专业？"),
        ("我害怕坐飞机", "我对乘飞机是什么感觉？"),
        ("我的笔记本装的是Fedora", "我的电脑用什么系统？"),
    ],
}
UNRELATED = {
    "en": [
        "What is the boiling point of ethanol?",
        "Explain how a binary search works",
        "Who painted the Night Watch?",
        "Convert 30 miles to kilometres",
        "Why is the sky blue?",
        "When did the Roman Empire fall?",
        "Write a limerick about the moon",
        "How do vaccines work?",
        "What does inflation mean?",
        "Good morning!",
    ],
    "zh": [
        "乙醇的沸点是多少？",
        "解释一下二分查找",
        "《清明上河图》是谁画的？",
        "三十英里等于多少公里？",
        "天空为什么是蓝色的？",
        "唐朝是哪一年灭亡的？",
        "写一首关于月亮的诗",
        "疫苗的原理是什么？",
        "通货膨胀是什么意思？",
        "早上好！",
    ],
}
WEEKLY = {
    "en": {
        "twice": "Asked when parcel {n} will be delivered",
        "once": ["Had dinner with a neighbour", "Saw a film", "Repaired the gate", "Went skating"],
        "passing": "I am working late this week",
        "chat": "Thanks, that helps",
    },
    "zh": {
        "twice": "问了快递{n}什么时候送到",
        "once": ["和邻居吃了晚饭", "看了一场电影", "修好了院门", "去滑冰了"],
        "passing": "我这周要加班",
        "chat": "好的，谢谢",
    },
}


def rates(api, language):
    """Hit rate and false recall rate. Rolled back, since a recall revives what it finds."""

    def recalled(query):
        with transaction.atomic():
            reply = api.recall(query)
            transaction.set_rollback(True)
        assert {memory["content"] for memory in reply["core"]} == dict(CORE[language]).keys()
        return [memory["content"] for memory in reply["memories"]]

    hits = [fact in recalled(question) for fact, question in FACTS[language]]
    strays = [bool(recalled(query)) for query in UNRELATED[language]]
    return sum(hits) / len(hits), sum(strays) / len(strays)


def live_a_week(api, language, week):
    doings, now = WEEKLY[language], timezone.now()
    events = [doings["twice"].format(n=f"P{week}{n}") for n in range(2)] + [
        doings["once"][week % 4]
    ]
    memories = [{"content": content, "kind": "event"} for content in events]
    if week % 4 == 0:
        until = (now + timedelta(days=5)).isoformat()
        memories.append({"content": doings["passing"], "valid_until": until})
        api.say(doings["chat"], conversation_id=f"week-{week}")
    api.post("memories", memories=memories)
    api.recall(FACTS[language][week % 4][1])


@pytest.mark.parametrize("language", ["en", "zh"])
def test_recall_is_as_good_after_a_year(api, later, upkeep, language):
    for content, attribute in CORE[language]:
        api.store(content, attribute=attribute)
    api.post("memories", memories=[{"content": fact} for fact, _ in FACTS[language]])
    first_hits, first_strays = rates(api, language)

    grouped = 0
    for week in range(52):
        live_a_week(api, language, week)
        later(days=7)
        grouped += upkeep().get("grouping", 0)

    hits, strays = rates(api, language)
    memories = api.user.memories
    dimmed = memories.active().filter(faded(api.bot, timezone.now()))
    print(
        f"\n{language}: hit rate {first_hits:.0%} to {hits:.0%}, false recall rate"
        f" {first_strays:.0%} to {strays:.0%}; {memories.count()} memories, {grouped} grouped,"
        f" {dimmed.count()} faded, of which {dimmed.filter(kind='fact').count()} facts"
    )
    assert hits >= max(first_hits - 0.1, 0.8)
    assert strays <= first_strays + 0.1
    assert grouped >= 90
    assert dimmed.filter(kind="fact").exists()
    assert memories.filter(status="expired").count() == 13
    assert api.user.messages.count() == api.user.recalls.count() == 0
