import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.utils import timezone

from accounts.errors import Conflict
from accounts.models import AuditEntry, Bot
from memories.trash import restore_memories, trash_memories
from memories.vocabulary import load_vocabulary
from review import decisions
from review.items import find_item
from tests.staff.desk import add_flag, flagged, held
from tests.support.api import tables_holding

HOME = {"subject": "user", "attribute": load_vocabulary().attribute("lives in")}


def test_one_item_for_each_memory_the_most_urgent_and_oldest_first(api, stranger, moderator):
    flagged(api, "Checked.", "spot_check")
    twice = flagged(api, "Rated, then reported.", "bad_rating")
    flagged(api, "Reported early.", "report")
    add_flag(api, add_flag(api, twice, "report"), "report")
    flagged(api, "An order.", "instruction")
    flagged(stranger, "Another bot's.")
    api.store("Never flagged.")

    order = ["An order.", "Reported early.", "Rated, then reported.", "Checked."]
    assert moderator.queue() == order
    assert moderator.queue(reason="bad_rating") == ["Rated, then reported."]
    page = moderator.get("queue").context
    assert page["rows"][2].reasons == ["report", "bad_rating"]
    assert (page["total"], dict(page["reasons"])["report"]) == (4, 2)
    assert moderator.queue(bot=stranger.bot.pk, after="x", reason="x") == order


def test_pages_show_each_item_once(api, moderator):
    stored = api.post("memories", memories=[{"content": f"Note {n}."} for n in range(30)])
    for number, memory in enumerate(stored["results"]):
        add_flag(api, memory, "report" if number % 2 else "wrong")
    rest = moderator.queue(after=moderator.get("queue").context["next_place"])
    assert sorted(moderator.queue() + rest) == sorted(m["content"] for m in stored["results"])


def test_chat_feeds_the_queue_by_holds_complaints_and_spot_checks(api, moderator):
    api.say("I was diagnosed with type 2 diabetes.")
    api.store("I drink oolong tea every morning.")
    api.recall("Which tea do I drink?")
    api.say("You remembered that wrong.")
    Bot.objects.update(spot_check_rate=1)
    api.say("I work as a nurse.")
    rows = moderator.get("queue").context["rows"]
    assert [row.reasons for row in rows] == [["wrong"], ["sensitive"], ["spot_check"]]


def test_a_held_memory_is_recalled_only_after_approval(api, moderator):
    memory = api.say("I was diagnosed with type 2 diabetes.")["changes"][0]["memory"]
    assert "diabetes" not in api.recall("Do I have diabetes?")["prompt"]
    moderator.decide(memory, "approve")
    assert "diabetes" in api.recall("Do I have diabetes?")["prompt"]
    assert moderator.queue() == []


def test_approval_replaces_what_the_item_said_it_would(api, moderator):
    api.store("I live in Lisbon.", **HOME, value="Lisbon")
    memory = held(api, "I live in Porto.", **HOME, value="Porto")
    assert "I live in Lisbon." in moderator.get(f"queue/{memory['id']}").text
    moderator.decide(memory, "approve")
    assert api.contents() == ["I live in Porto."]


def test_a_purge_restores_what_it_had_replaced_and_leaves_no_trace(api, moderator):
    api.store("I live in Lisbon.", **HOME, value="Lisbon")
    memory = flagged(api, "I live in Atlantis.", **HOME, value="Atlantis")
    assert "A purge brings this back." in moderator.get(f"queue/{memory['id']}").text
    moderator.decide(memory, "purge")
    assert api.contents() == ["I live in Lisbon."]
    assert tables_holding("Atlantis") == []


def test_an_edit_is_masked_versioned_and_approved(api, moderator):
    memory = held(api, "I live above the bakery.")
    moderator.decide(memory, "edit", content="I like bread. My password is tulip-4821")
    after = api.get(f"memories/{memory['id']}")
    assert (after["status"], after["version"]) == ("active", 2)
    assert after["content"].startswith("I like bread.")
    assert tables_holding("tulip-4821") == []


def test_an_edit_does_not_outrank_what_the_user_said_since(api, moderator):
    memory = held(api, "I live in Porto, by the bakery.", **HOME, value="Porto")
    api.store("I live in Lisbon.", **HOME, value="Lisbon")
    moderator.decide(memory, "edit", content="I live in Porto.")
    assert api.contents() == ["I live in Lisbon."]


def test_an_empty_edit_decides_nothing(api, moderator):
    page = moderator.decide(flagged(api, "I play chess."), "edit", content=" ")
    assert "This field is required." in page.text
    assert moderator.queue() == ["I play chess."]


@pytest.mark.parametrize("change", ["edited", "flagged again", "replaced"])
def test_a_decision_on_a_changed_item_is_refused_and_keeps_the_typing(api, moderator, change):
    memory = flagged(api, "I live in Porto.", **HOME, value="Porto")
    stamp = moderator.open(memory)
    if change == "edited":
        api.patch(f"memories/{memory['id']}", content="I live in Braga.")
    elif change == "replaced":
        api.store("I live in Faro.", **HOME, value="Faro")
    else:
        add_flag(api, memory, "wrong")
    page = moderator.decide(memory, "edit", stamp, content="My careful wording.")
    assert page.status_code == 409
    assert "changed after you opened it" in page.text
    assert "My careful wording." in page.text
    assert len(moderator.queue()) == 1


def test_a_claim_turns_others_away_until_it_lapses(api, moderator, colleague):
    first, second = flagged(api, "First."), flagged(api, "Second.")
    moderator.open(first)
    assert colleague.post("queue/start").context["memory"].content == second["content"]
    assert "moderator is reviewing" in colleague.decide(first, "purge").text
    assert api.contents() == ["First.", "Second."]
    with time_machine.travel(timezone.now() + timedelta(minutes=6)):
        colleague.decide(first, "purge")
    assert api.contents() == ["Second."]


def test_of_simultaneous_decisions_one_is_applied(transactional_db, api, moderator, colleague):
    key = flagged(api, "I play chess.")["id"]
    stamp = find_item(memory_id=key, staff=moderator.staff).stamp
    together = threading.Barrier(4)

    def attempt(decide, desk):
        together.wait()
        try:
            decide(memory_id=key, stamp=stamp, staff=desk.staff)
        except Conflict:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(4) as pool:
        verdicts = [decisions.approve] * 3 + [decisions.purge]
        assert sum(pool.map(attempt, verdicts, [moderator, colleague] * 2)) == 1
    assert AuditEntry.objects.filter(action__in=["approve", "purge"]).count() == 1


def test_skipped_items_stay_and_the_run_keeps_its_filter(api, moderator):
    first, second = flagged(api, "First.", "wrong"), flagged(api, "Second.", "wrong")
    flagged(api, "Of another kind.")

    def skip(memory):
        address = f"/staff/queue/{memory['id']}/?reason=wrong"
        return moderator.client.post(address, {"action": "skip"}).url

    assert skip(first) == f"/staff/queue/{second['id']}/?reason=wrong"
    assert skip(second) == "/staff/queue/?reason=wrong"
    assert len(moderator.queue()) == 3


def test_an_item_that_its_user_deleted_disappears(api, moderator):
    memory = flagged(api, "I play chess.")
    stamp = moderator.open(memory)
    trash_memories(user=api.user, ids=[memory["id"]])
    page = moderator.decide(memory, "approve", stamp)
    assert "Your decision was not applied." in page.text
    assert "chess" not in page.text
    assert (moderator.queue(), moderator.get("queue").context["total"]) == ([], 0)
    restore_memories(user=api.user, ids=[memory["id"]])
    assert moderator.queue() == ["I play chess."]


def test_bulk_actions_pass_over_what_is_stale_or_another_bots(api, stranger, moderator, admin):
    stale = flagged(api, "Stale.")
    flagged(api, "Fresh.")
    flagged(stranger, "Another bot's.")
    items = [f"{row.memory.pk}:{row.stamp}" for row in admin.get("queue").context["rows"]]
    add_flag(api, stale, "wrong")
    page = moderator.post("queue/bulk", action="purge", items=[*items, "nonsense"]).text
    assert "Purged: 1." in page
    assert "Left alone: 3" in page
    assert admin.queue() == ["Stale.", "Another bot's."]


def test_a_moderator_cannot_open_an_unflagged_memory(api, moderator):
    assert moderator.get(f"queue/{api.store('I play chess.')['id']}").status_code == 404


def test_views_and_decisions_are_in_a_filterable_log(api, stranger, moderator, admin):
    memory = flagged(api, "I play chess.")
    moderator.queue()
    moderator.decide(memory, "approve")
    for tab in ("", "/recalls", f"/memories/{memory['id']}"):
        admin.get(f"users/{api.user.pk}{tab}")

    def actions(**query):
        return [entry.action for entry in admin.get("audit", **query).context["page"].rows][::-1]

    assert actions(actor="moderator") == ["view_queue", "view_item", "approve"]
    assert actions(actor="admin") == ["view_memories", "view_recalls", "view_history"]
    today = timezone.now().date()
    assert actions(memory=memory["id"], action="approve", since=today, until=today) == ["approve"]
    assert actions(bot=stranger.bot.pk) == actions(until="2020-01-01") == actions(since="x") == []
    assert len(actions(user=api.user.pk)) == 6
    assert "chess" not in admin.get("audit").text
