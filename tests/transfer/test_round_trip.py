import csv
import json
import re

import pytest

from accounts.users import ensure_user
from memories.changes import changing
from memories.conversations.summaries import finish_conversation, roll_summary
from memories.trash import MISREAD_GRACE, put_in_trash
from profiles.building import rebuild_profile
from tests.support.api import run_jobs, tables_holding
from tests.transfer.bringing import bring, exported, sample
from transfer.models import Stop
from transfer.spreadsheet import memories_csv

RESTORED = (
    *("paused", "memories", "conversations", "messages", "seen_messages", "flags"),
    *("tags", "removed_tags"),
)
ID = re.compile(r'"[0-9a-f]{8}-[0-9a-f-]{27}"')


def restored(export):
    return {name: export[name] for name in RESTORED}


def without_ids(export):
    """Each id as the number of its first appearance, so that the links still count."""
    numbers = {}
    for tag in export["tags"]:
        tag["memory_ids"] = len(tag["memory_ids"])
    text = json.dumps(restored(export))
    return json.loads(ID.sub(lambda id_: str(numbers.setdefault(id_[0], len(numbers))), text))


@pytest.fixture
def backup(api):
    """A user with some of everything."""
    api.say("I live in Lyon.", at="2024-01-05T10:00:00+01:00", id="m1", conversation_id="c1")
    api.say("我搬到成都了。", at="2024-06-05T10:00:00+08:00", conversation_id="c2")
    api.say("I was diagnosed with diabetes.", id="m3", conversation_id="c2")
    api.say("I work as a nurse. I am vegetarian.", id="m4", conversation_id="c3")
    tea = api.store("Likes tea", kind="preference", metadata={"from": "app"})
    api.patch(f"memories/{tea['id']}", content="Likes green tea")
    old = api.store("Owns a scooter")
    with changing(user := api.user) as changes:
        put_in_trash(changes, user.memories.get(pk=old["id"]), MISREAD_GRACE)
    conversation = api.user.conversations.get(external_id="c3")
    roll_summary(conversation, through=conversation.messages.last().pk)
    finish_conversation(api.user.conversations.get(external_id="c3"))
    rebuild_profile(api.user)
    api.post("erase", tag_id=api.get("profile")["tags"][0]["id"])
    export = exported(api.user)
    assert {m["status"] for m in export["memories"]} == {"active", "superseded", "held", "trashed"}
    assert all(export[name] for name in RESTORED[1:])
    return export


def test_an_erased_user_comes_back_exactly(api, bot, backup):
    found_before = api.found("hot drinks")
    api.post("erase", all=True)
    run = bring(ensure_user(bot, "user-1"), json.dumps(backup | {"paused": True}))
    assert not run.refused
    assert restored(exported(api.user)) == restored(backup) | {"paused": True}
    api.patch("user", paused=False)
    assert not api.user.memories.filter(embedder="").exists()
    assert api.found("hot drinks") == found_before
    assert "Likes green tea" in found_before
    rebuild_profile(api.user)
    labels = [tag["label"] for tag in api.get("profile")["tags"]]
    assert labels == [tag["label"] for tag in backup["tags"]]


def test_a_copy_gets_its_own_ids_and_adds_nothing_anywhere_twice(api, stranger, backup):
    bring(ensure_user(stranger.bot, "user-1"), json.dumps(backup))
    copy = exported(stranger.user)
    assert not {m["id"] for m in copy["memories"]} & {m["id"] for m in backup["memories"]}
    for user, file in [(stranger.user, backup), (api.user, backup), (api.user, copy)]:
        assert bring(user, json.dumps(file)).total == 0
    assert restored(exported(api.user)) == restored(backup)
    assert restored(exported(stranger.user)) == restored(copy)
    assert without_ids(copy) == without_ids(backup)


def test_an_edited_export_reaches_nobody_else_and_is_masked(api, user, neighbour):
    theirs = neighbour.store("Not yours")["id"]
    export = json.loads(sample("export-1.json"))
    export["memories"][0] |= {"superseded_by": theirs, "content": "My password is otter-Zebra9"}
    export["memories"][-1]["kind"] = "rumour"
    export["flags"][0]["memory_id"] = export["tags"][0]["memory_ids"][0] = theirs
    run = bring(user, json.dumps(export))
    assert [reason for _, reason in run.refusals] == ["“kind” is missing or not valid."]
    assert theirs not in json.dumps(exported(user))
    assert not exported(neighbour.user)["flags"] + tables_holding("otter-Zebra9")


def test_format_version_1_still_opens(api, user):
    bring(user, sample("export-1.json"))
    original, now = json.loads(sample("export-1.json")), exported(api.user)
    for section in ("memories", "conversations", "messages", "flags", "tags"):
        for then, today in zip(original[section], now[section], strict=True):
            assert {name: today[name] for name in then} == then


def test_an_export_that_is_cut_short_restores_nothing(api, user):
    assert bring(user, sample("export-1.json")[:-200]).stop == Stop.UNREADABLE
    assert api.contents() == []


@pytest.mark.parametrize(("version", "cause"), [(99, "Upgrade"), ("1", "not valid")])
def test_an_unknown_format_version_is_refused_with_its_cause(user, version, cause):
    export = json.loads(sample("export-1.json")) | {"format_version": version}
    assert cause in bring(user, json.dumps(export)).error


def test_an_old_export_replaces_no_newer_fact(api, user):
    api.say("I live in Madrid.")
    bring(user, sample("export-1.json"))
    assert api.contents(attribute=api.user.memories.get(seq=1).attribute) == ["I live in Madrid"]


def test_messages_that_were_not_yet_read_are_read_after_restoring(api, neighbour, user):
    neighbour.post("messages", messages=[{"role": "user", "content": "I live in Graz."}])
    bring(user, json.dumps(exported(neighbour.user)))
    run_jobs()
    assert api.contents() == ["I live in Graz"]


def test_csv_is_safe_in_a_spreadsheet_and_imports_back(api, bot, neighbour):
    contents = ['=HYPERLINK("a","b")', "-x", "'@home", '我爱"吃",辣\n和甜']
    for content in contents:
        api.store(content, kind="preference", value="+cmd", metadata={"键": 1}, core=True)
    data = memories_csv(api.user)
    assert data.startswith(b"\xef\xbb\xbf")
    rows = csv.reader(data.decode("utf-8-sig").splitlines(keepends=True))
    assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]

    bring(ensure_user(bot, "user-2"), data, "memories.csv")
    same = ("content", "kind", "value", "metadata", "core", "said_at", "importance")
    theirs, ours = (
        [[m[n] for n in same] for m in exported(a.user)["memories"]] for a in (api, neighbour)
    )
    assert theirs == ours
    assert bring(api.user, data, "memories.csv").total == 0
