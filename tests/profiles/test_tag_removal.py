from profiles.models import Support, Tag
from tests.profiles.tagging import likes, lives_in, rebuilt, shown
from tests.support.api import tables_holding


def test_a_tag_removed_alone_leaves_its_memory_and_stays_away(api):
    lives_in(api, "Oslo")
    assert api.post("erase", tag_id=rebuilt(api)["Lives in Oslo"]["id"]) == {"erased": 1}
    assert api.contents() == ["I live in Oslo"]
    likes(api, "chess")
    assert list(rebuilt(api)) == ["Likes chess"]
    lives_in(api, "Bergen")
    assert "Lives in Bergen" in rebuilt(api)


def test_it_stays_away_when_said_again_though_no_word_of_it_was_kept(api):
    likes(api, "falconry")
    tag = rebuilt(api)["Likes falconry"]
    assert api.post("erase", tag_id=tag["id"], with_memories=True) == {"erased": 2}
    assert tables_holding("falconry") == []
    api.store("I much prefer Falconry", attribute="likes", value="Falconry")
    assert rebuilt(api) == {}


def test_someone_elses_tag_is_not_found(api, neighbour):
    for each in (api, neighbour):
        likes(each, "chess")
    tag = rebuilt(api)["Likes chess"]
    assert neighbour.send("POST", "erase", {"tag_id": tag["id"]}).status_code == 404
    api.post("erase", tag_id=tag["id"])
    assert list(rebuilt(neighbour)) == ["Likes chess"]


def test_erasing_one_of_its_memories_erases_the_tag(api):
    first = likes(api, "falconry")
    api.store("I really enjoy falconry", attribute="likes", value="falconry")
    lives_in(api, "Oslo")
    assert len(rebuilt(api)["Likes falconry"]["memory_ids"]) == 2
    api.delete(f"memories/{first['id']}")
    assert [tag.label for tag in Tag.objects.all()] == ["Lives in Oslo"]
    assert Support.objects.count() == 1
    assert "Likes falconry" in rebuilt(api)


def test_tags_are_exported_and_go_with_their_user(api):
    lives_in(api, "Oslo")
    likes(api, "chess")
    api.post("erase", tag_id=rebuilt(api)["Likes chess"]["id"])
    export = api.get("export")
    assert export["tags"] == list(shown(api).values())
    assert export["removed_tags"]
    api.post("erase", all=True)
    assert tables_holding("Oslo") == []
