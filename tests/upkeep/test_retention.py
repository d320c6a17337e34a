from datetime import timedelta
from io import StringIO
from itertools import product

import pytest
from django.core.management import call_command
from django.utils import timezone

from accounts.models import Bot
from memories.models import Memory
from memories.recall.fading import faded, is_faded
from memories.trash import trash_memories
from memories.upkeep.chores import CHORES, Chore, run_chore
from memories.upkeep.retention import preview
from tests.support.api import run_jobs, tables_holding


def in_days(days):
    return (timezone.now() + timedelta(days=days)).isoformat()


def is_fading(api):
    return is_faded(api.user.memories.get(), api.bot, timezone.now())


def test_by_default_a_passing_state_expires_and_nothing_is_deleted(api, later, upkeep):
    api.store("I am in Chengdu this week", valid_until=in_days(7))
    api.store("Went to the dentist", kind="event")
    api.store("I play the oboe")
    later(days=1000)
    assert upkeep() == {"expiry": 1}
    assert upkeep() == {}
    assert api.contents() == ["Went to the dentist", "I play the oboe"]
    assert api.contents(status="expired") == ["I am in Chengdu this week"]


def test_the_trash_is_erased_only_after_its_grace(api, later, upkeep):
    api.say("I live in Tromso", conversation_id="c")
    memory = api.say("I moved to Narvik", conversation_id="c")["changes"][0]["memory"]
    trash_memories(user=api.user, ids=[memory["id"]])
    later(minutes=9)
    assert upkeep() == {}
    later(minutes=2)
    assert upkeep() == {"trash": 2}
    assert tables_holding("Tromso") == tables_holding("Narvik") == []


def test_an_unused_memory_fades_and_a_match_or_a_repeat_revives_it(api, later):
    api.store("I play the oboe", at="2015-01-01T00:00:00Z")
    assert not is_fading(api)
    later(days=91)
    assert is_fading(api)
    assert api.recall("Do I play the oboe?")["memories"]
    assert not is_fading(api)
    later(days=91)
    assert is_fading(api)
    api.store("I play the oboe")
    assert not is_fading(api)


def test_the_database_and_recall_agree_on_what_has_faded(api, bot):
    api.store("I play the oboe")
    now = timezone.now()
    old = now - timedelta(days=100)
    options = {
        "core": (False, True),
        "use_count": (2, 3),
        "created_at": (old, now),
        "last_said_at": (old, now),
        "last_used_at": (None, old, now),
        "event_date": (None, old.date(), now.date()),
    }
    verdicts = []
    for values in product(*options.values()):
        Memory.objects.update(**dict(zip(options, values, strict=True)))
        verdicts.append(is_faded(Memory.objects.light().get(), bot, now))
        assert Memory.objects.filter(faded(bot, now)).exists() == verdicts[-1]
    assert sum(verdicts) == 4


@pytest.fixture
def aged(api, stranger, later):
    for each in (api, stranger):
        each.store("Went to the dentist", kind="event")
        each.store("I play the oboe")
    api.store("My name is Ada", attribute="name", value="Ada")
    api.store("My wedding", kind="event", event_date=in_days(400)[:10])
    api.store("I keep bees")
    for _ in range(3):
        api.recall("Do I keep bees?", limit=1)
    later(days=200)
    api.store("Flew to Rome", kind="event", at="2020-01-01T00:00:00Z")


def test_the_preview_of_an_unsaved_policy_is_what_then_goes(api, stranger, bot, aged, upkeep):
    assert preview(bot) == {"events": 0, "faded": 0}
    bot.delete_faded_after_days = 120
    assert preview(bot) == {"events": 0, "faded": 0}
    bot.delete_faded_after_days = 90
    assert preview(bot) == {"events": 0, "faded": 2}
    bot.delete_events_after_days = 7
    assert preview(bot) == {"events": 1, "faded": 1}
    assert "deletion by policy" not in upkeep()
    bot.save()
    assert upkeep() == {"deletion by policy": 2}
    assert set(api.contents()) == {"My name is Ada", "My wedding", "I keep bees", "Flew to Rome"}
    assert len(stranger.contents()) == 2


def test_deletion_waits_for_unread_messages(api, aged, upkeep):
    Bot.objects.update(delete_faded_after_days=1)
    api.post("messages", messages=[{"role": "user", "content": "I play the oboe"}])
    upkeep()
    run_jobs()
    upkeep()
    assert "I play the oboe" in api.contents()


def test_a_dry_run_counts_and_changes_nothing(api, aged):
    Bot.objects.update(delete_events_after_days=7)
    before, dry, real = api.get("export"), StringIO(), StringIO()
    call_command("upkeep", "--dry-run", stdout=dry)
    assert api.get("export") == before
    call_command("upkeep", stdout=real)
    assert real.getvalue() == dry.getvalue().replace("due", "done")
    assert "Went to the dentist" not in api.contents()


def test_a_run_that_is_cut_short_is_finished_by_the_next(api, neighbour, later):
    for each in (api, neighbour):
        each.store("I am away", valid_until=in_days(1))
    later(days=2)
    [expiry] = [chore for chore in CHORES if chore.name == "expiry"]
    assert [run_chore(expiry, seconds=0).done for _ in range(3)] == [1, 1, 0]


def test_a_failing_step_does_not_stop_the_next():
    outcome = run_chore(Chore("trouble", int, lambda: iter([lambda: 1 // 0, lambda: 3])))
    assert (outcome.done, outcome.failed_steps) == (3, 1)
