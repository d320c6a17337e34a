"""A memory that is long unused needs a stronger match. Worked out on reading, never stored.

Its idle time starts when it is stored, so imported history does not fade at once. Being recalled
or said again restarts it, and an event does not idle before its date.
"""

from datetime import datetime, timedelta

from django.db.models import Q

from accounts.models import Bot
from memories.models import Memory

WELL_USED = 3


def is_faded(memory: Memory, bot: Bot, now: datetime) -> bool:
    since = now - timedelta(days=bot.fade_after_days)
    touched = max(memory.created_at, memory.last_said_at, memory.last_used_at or memory.created_at)
    is_past = memory.event_date is None or memory.event_date < since.date()
    return not memory.core and memory.use_count < WELL_USED and touched < since and is_past


def faded(bot: Bot, now: datetime) -> Q:
    """`is_faded`, for the database."""
    since = now - timedelta(days=bot.fade_after_days)
    return (
        Q(core=False, use_count__lt=WELL_USED, created_at__lt=since, last_said_at__lt=since)
        & ~Q(last_used_at__gte=since)
        & ~Q(event_date__gte=since.date())
    )
