"""A memory that is long unused needs a stronger match. Worked out on reading, never stored."""

from datetime import datetime, timedelta

from accounts.models import Bot
from memories.models import Memory

WELL_USED = 3


def is_faded(memory: Memory, bot: Bot, now: datetime) -> bool:
    # From when it was stored, not said, so that imported history does not fade at once.
    unused = now - (memory.last_used_at or memory.created_at)
    rarely_used = memory.use_count < WELL_USED
    return not memory.core and rarely_used and unused > timedelta(days=bot.fade_after_days)
