"""Erasure follows the names in a memory."""

import pytest

from tests.support.api import run_jobs, tables_holding


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("My cousin Ingrid restores violins", "ingrid"),
        ("Ingrid plays chess", "Ingrid"),
        ("我表哥赵明远在修小提琴", "赵明远"),
    ],
)
def test_a_name_erases_what_is_filed_under_a_relation(api, content, name):
    api.store(content, subject="cousin")
    api.store("My cousin Ingridur sails", subject="cousin")

    assert api.post("erase", subject=name) == {"erased": 1}
    assert api.contents() == ["My cousin Ingridur sails"]


@pytest.mark.parametrize(
    ("content", "subject"),
    [("I am afraid of Ingrid's dog", "user"), ("My brother works with Ingrid", "brother")],
)
def test_a_name_leaves_the_memories_about_others(api, content, subject):
    api.store(content, subject=subject)
    assert api.post("erase", subject="Ingrid") == {"erased": 0}


@pytest.mark.parametrize(
    ("content", "asked", "name"),
    [
        ("Keeps a gecko called Pistachio in the study", "Can Pistachio eat figs?", "Pistachio"),
        ("每年冬天都去漠河看极光", "漠河冷吗？", "漠河"),
    ],
)
def test_a_name_goes_from_the_window_with_its_memory(api, content, asked, name):
    memory = api.store(content)
    api.say(asked, conversation_id="c")

    api.delete(f"memories/{memory['id']}")
    assert tables_holding(name) == []


def test_a_name_stays_while_another_memory_holds_it(api):
    memory = api.store("Keeps a gecko called Pistachio in the study")
    api.store("Takes Pistachio to the vet in spring")
    api.say("Can Pistachio eat figs?", conversation_id="c")

    api.delete(f"memories/{memory['id']}")
    [message] = api.recall("", conversation_id="c")["conversation"]["messages"]
    assert message["content"] == "Can Pistachio eat figs?"


def waiting(api, text):
    api.post("messages", messages=[{"role": "user", "content": text}], conversation_id="w")


@pytest.mark.parametrize("is_read", [True, False])
@pytest.mark.parametrize(
    ("content", "asked", "name"),
    [
        ("我同事小满喜欢爬山", "送小满什么礼物好？", "小满"),
        ("我表哥向南在修小提琴", "向南几点到？", "向南"),
        ("我女儿叫朵朵", "朵朵能吃芒果吗？", "朵朵"),
        ("我儿子豆豆怕黑", "豆豆能吃芒果吗？", "豆豆"),
        ("我的牙医叫牛奔", "牛奔靠谱吗？", "牛奔"),
        ("我的导师是钱多多", "怎么给钱多多写邮件？", "钱多多"),
        ("我同事张一一爱跑步", "張一一几点到？", "一一"),
        ("我欠老万一顿饭", "老万爱吃什么？", "老万"),
        ("我和田甜合租", "田甜几点到？", "田甜"),
        ("我同事田甜会弹琴", "要不要和田甜吃饭？", "田甜"),
        ("我同事李明会弹琴", "要给李明天天送饭吗？", "李明"),
    ],
)
def test_a_chinese_name_goes_however_it_is_segmented(api, content, asked, name, is_read):
    memory = api.store(content)
    waiting(api, asked)
    if is_read:
        run_jobs()

    api.delete(f"memories/{memory['id']}")
    assert [m.content for m in api.user.messages.all() if name in m.content] == []


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("我朋友方圆在银行上班", "方圆"),
        ("温暖是我的大学同学", "温暖"),
        ("我同事覃思予会弹琴", "思予"),
    ],
)
def test_a_name_that_may_be_a_plain_word_goes_from_what_was_read(api, content, name):
    memory = api.store(content)
    api.say(f"{name}几点到？", conversation_id="c")

    api.delete(f"memories/{memory['id']}")
    assert tables_holding(name) == []


@pytest.mark.parametrize(
    ("content", "unread"),
    [
        ("我室友高兴养了一只猫", "我很高兴换了新工作"),
        ("我同事周末加班", "我周末喜欢爬山"),
        ("我同事李明会弹琴", "我的行李明天到"),
        ("我儿子天天打游戏", "我天天骑车上班"),
        ("我妈老吃咸菜", "我老吃外卖"),
        ("我跟妈妈学做菜", "我妈妈是护士"),
        ("我喜欢喝白茶", "我在福鼎卖白茶"),
        ("我对柳絮过敏", "我儿子吃虾过敏"),
    ],
)
def test_a_guessed_name_costs_no_unread_fact(api, content, unread):
    memory = api.store(content)
    waiting(api, unread)

    api.delete(f"memories/{memory['id']}")
    assert api.user.messages.get().content == unread


def test_a_subject_goes_however_it_is_segmented(api):
    waiting(api, "我和田甜合租")
    api.post("erase", subject="田甜")
    assert tables_holding("田甜") == []
