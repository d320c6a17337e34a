"""Turning short-lived recall logs, and the state of the queues, into daily counts."""

from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta

from django.db import connection, transaction
from django.db.models import Count, QuerySet
from django.utils import timezone

from memories.models import Job, JobStatus
from memories.tally import add_counts
from review.bots import real_bots
from review.models import RecallsCounted
from review.queue import count_items

# A log is stamped just before it is written, by a web host's clock. Younger ones may be missing.
SETTLING = timedelta(seconds=30)
BEGINNING = datetime.fromtimestamp(0, UTC)
# Percentiles cannot be added up over days or bots, but a histogram can. In milliseconds.
LATENCY_STEPS = [0, 2, 4, 6, 8, 10, 15, 20, 30, 40, 50, 75, 100, 150, 250, 500, 1000, 2500, 10_000]
PEAKS = ("peak_queue_seconds", "peak_pending_jobs")

COUNT_RECALLS = """
    SELECT bot_id, log.created_at::date, width_bucket(milliseconds, %s::float8[]),
        count(*), count(*) FILTER (WHERE found = 0)
    FROM memories_recalllog log JOIN accounts_enduser owner ON owner.id = log.user_id
    WHERE log.created_at > %s AND log.created_at <= %s
    GROUP BY 1, 2, 3
"""
RAISE_PEAK = """
    INSERT INTO memories_dailycount AS old (bot_id, day, name, count) VALUES (%s, %s, %s, %s)
    ON CONFLICT (bot_id, day, name) DO UPDATE SET count = greatest(old.count, excluded.count)
"""


def latency_name(step: int) -> str:
    return f"recalls_from_{step}_ms"


def count_recalls(after: datetime, through: datetime) -> dict[tuple[int, date], Counter[str]]:
    counts: dict[tuple[int, date], Counter[str]] = defaultdict(Counter)
    with connection.cursor() as cursor:
        cursor.execute(COUNT_RECALLS, [LATENCY_STEPS, after, through])
        for bot_id, day, bucket, recalls, empty in cursor.fetchall():
            step = latency_name(LATENCY_STEPS[bucket - 1])
            counts[bot_id, day].update({"recalls": recalls, "recalls_empty": empty, step: recalls})
    return counts


@transaction.atomic
def roll_up_recalls() -> datetime:
    """Count each log once. Returns the moment after which logs are not yet counted."""
    marks = RecallsCounted.objects.select_for_update()
    mark, _ = marks.get_or_create(pk=1, defaults={"through": BEGINNING})
    if (settled := timezone.now() - SETTLING) > mark.through:
        for (bot_id, day), counts in count_recalls(mark.through, settled).items():
            add_counts(bot_id, day, counts)
        mark.through = settled
        mark.save()
    return mark.through


def pending_jobs() -> QuerySet[Job]:
    return Job.objects.filter(status=JobStatus.PENDING)


def record_peaks() -> None:
    now = timezone.now()
    oldest = count_items(list(real_bots().values_list("pk", flat=True))).oldest
    ages = [(bot_id, int((now - since).total_seconds())) for bot_id, since in oldest.items()]
    backlogs = pending_jobs().values_list("user__bot").annotate(Count("pk"))
    rows = [
        (bot_id, now.date(), name, value)
        for name, values in zip(PEAKS, (ages, list(backlogs)), strict=True)
        for bot_id, value in values
    ]
    with connection.cursor() as cursor:
        cursor.executemany(RAISE_PEAK, rows)
