from datetime import UTC, datetime

import pytest

from memories.holds import hold_memories
from memories.models import HoldReason, Memory
from memories.trash import trash_memories
from tests.support.api import tables_holding


@pytest.fixture(autouse=True)
def _in_may(time_machine):
    time_machine.move_to(datetime(2030, 5, 15, tzinfo=UTC))


def happened(api, content, day, month=3):
    return api.store(content, kind="event", at=f"2030-{month:02}-{day:02}T12:00:00Z")


def asked(api, days, month=3):
    return [happened(api, f"Asked when order A{d}77 will be delivered", d, month) for d in days]


def summaries():
    return list(Memory.objects.filter(members__isnull=False).distinct().order_by("event_date"))


def test_a_run_gets_one_summary_and_its_events_stay_findable(api, upkeep):
    asked(api, range(1, 11))
    asked(api, range(1, 4), month=4)
    happened(api, "Went swimming at the lake", 5)
    assert upkeep() == {"grouping": 10}
    assert upkeep() == {}
    [summary] = summaries()
    assert summary.content.startswith("10 similar events in March 2030, such as: Asked when order")
    assert "A777" in api.found("order A777")[0]
    assert "A777" in api.recall("What about order A777?")["prompt"]
    recalled = api.recall("Have I asked when my orders will be delivered?")["memories"]
    assert summary.content in [memory["content"] for memory in recalled]
    assert sum(memory["event_date"] < "2030-04" for memory in recalled) == 2


def test_a_chinese_run_is_summed_up_in_chinese(api, upkeep):
    for day in range(1, 6):
        happened(api, f"问了订单{day}88的快递什么时候到", day)
    upkeep()
    assert summaries()[0].content.startswith("2030年3月有 5 件类似的事，例如：问了订单")


def test_a_latecomer_joins_its_group(api, upkeep):
    asked(api, range(1, 6))
    upkeep()
    [before] = summaries()
    asked(api, [20])
    assert upkeep() == {"grouping": 1}
    [after] = summaries()
    assert (after.pk, after.content[:9], after.event_date.day) == (before.pk, "6 similar", 20)


def test_plans_and_other_peoples_events_are_not_counted_in(api, upkeep):
    asked(api, range(1, 5))
    api.store(
        "Asked when the order will be delivered",
        kind="event",
        subject="sister",
        at="2030-03-09T00:00:00Z",
    )
    for day in range(20, 26):
        api.store("Piano lesson", kind="event", event_date=f"2030-05-{day}")
    assert upkeep() == {}


@pytest.mark.parametrize(
    "change",
    [
        lambda api, key: api.delete(f"memories/{key}"),
        lambda api, key: api.patch(f"memories/{key}", content="Baked a cake"),
        lambda api, key: trash_memories(user=api.user, ids=[key]),
        lambda api, key: hold_memories(user=api.user, ids=[key], reason=HoldReason.BAD_RATING),
    ],
    ids=["erased", "edited", "trashed", "held"],
)
def test_a_summary_goes_with_any_member_and_is_written_anew(api, upkeep, change):
    events = asked(api, range(1, 7))
    upkeep()
    api.found("order")
    change(api, events[2]["id"])
    assert tables_holding("similar events") == []
    assert len(api.found("When will the order be delivered?", limit=5)) == 5
    assert upkeep() == {"grouping": 5}
    assert summaries()[0].content.startswith("5 similar events")


def test_a_deleted_summary_leaves_the_events_and_does_not_return(api, upkeep):
    asked(api, range(1, 6))
    upkeep()
    api.delete(f"memories/{summaries()[0].pk}")
    happened(api, "Went swimming at the lake", 5)
    assert upkeep() == {}
    assert len(api.contents()) == 6
