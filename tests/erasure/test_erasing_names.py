"""Erasure follows the names in a memory."""

import pytest

from tests.support.api import tables_holding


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
