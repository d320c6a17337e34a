"""Daily counts for the dashboard. They name no user, so they outlive erasure."""

from datetime import date

from django.db import connection, transaction
from django.utils import timezone

ADD_COUNTS = """
    INSERT INTO memories_dailycount (bot_id, day, name, count)
    SELECT %s, %s, name, count FROM unnest(%s::text[], %s::bigint[]) AS new (name, count)
    ORDER BY name
    ON CONFLICT (bot_id, day, name) DO UPDATE SET count = memories_dailycount.count + excluded.count
"""


def add_counts(bot_id: int, day: date, counts: dict[str, int]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(ADD_COUNTS, [bot_id, day, list(counts), list(counts.values())])


def tally(bot_id: int, **counts: int) -> None:
    """Counted after the commit, so that a bot's users never queue on its counters."""
    if counts := {name: count for name, count in counts.items() if count}:
        today = timezone.now().date()
        transaction.on_commit(lambda: add_counts(bot_id, today, counts), robust=True)
