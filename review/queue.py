"""Reading the queue. An item is a memory that has open flags and is not in the trash.

It stands where its leading flag does: the most urgent one, and of those the oldest.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Exists, Max, Min, OuterRef, Q, QuerySet

from memories.models import Flag, FlagReason, Memory, Status
from review.claims import live_claims, try_to_claim

URGENCY = {reason.value: urgency for urgency, reason in enumerate(FlagReason)}
CANDIDATES = 10

# One pass over the open flags. Each item's reasons become bits, so that it is counted once.
COUNT_ITEMS = """
    SELECT bot_id, reasons, count(*), min(since) FROM (
        SELECT min(bot_id) AS bot_id, bit_or(1 << urgency) AS reasons, min(created_at) AS since
        FROM memories_flag
        WHERE closed_at IS NULL AND bot_id = ANY(%s)
            AND memory_id NOT IN (SELECT id FROM memories_memory WHERE status = 'trashed')
        GROUP BY memory_id
    ) items GROUP BY bot_id, reasons
"""


@dataclass
class Counts:
    by_bot: Counter[int] = field(default_factory=Counter)
    by_reason: Counter[str] = field(default_factory=Counter)
    oldest: dict[int, datetime] = field(default_factory=dict)

    @property
    def total(self) -> int:
        return self.by_bot.total()


@dataclass
class Row:
    """An item as the list shows it."""

    memory: Memory
    reasons: list[str]
    since: datetime
    stamp: str
    place: str
    claimed_by: str


def stamp_of(memory: Memory, newest_flag: int) -> str:
    """What the moderator saw. A decision that brings back an older stamp is refused."""
    return f"{memory.version}-{memory.status}-{newest_flag}"


def count_items(bot_ids: Sequence[int]) -> Counts:
    counts = Counts()
    with connection.cursor() as cursor:
        cursor.execute(COUNT_ITEMS, [list(bot_ids)])
        for bot_id, reasons, count, since in cursor.fetchall():
            counts.by_bot[bot_id] += count
            counts.oldest[bot_id] = min(since, counts.oldest.get(bot_id, since))
            counts.by_reason.update({r: count for r, bit in URGENCY.items() if reasons >> bit & 1})
    return counts


def open_flags() -> QuerySet[Flag]:
    return Flag.objects.filter(closed_at=None)


def leading_flags(bot_ids: Sequence[int], reason: str = "") -> QuerySet[Flag]:
    """One flag for each item, in the queue's order."""
    flags = open_flags().filter(urgency=URGENCY[reason]) if reason else open_flags()
    ahead = flags.filter(
        Q(urgency__lt=OuterRef("urgency")) | Q(urgency=OuterRef("urgency"), pk__lt=OuterRef("pk")),
        memory=OuterRef("memory"),
    )
    trashed = Memory.objects.filter(status=Status.TRASHED)
    leading = flags.filter(~Exists(ahead), bot__in=bot_ids).exclude(memory__in=trashed)
    return leading.order_by("urgency", "pk")


def list_items(flags: QuerySet[Flag], *, after: str, limit: int) -> list[Row]:
    """`after` is the `place` of the last row of the page before."""
    if after:
        urgency, last_flag = map(int, after.split("-"))
        flags = flags.filter(Q(urgency__gt=urgency) | Q(pk__gt=last_flag), urgency__gte=urgency)
    leading = list(flags.values_list("memory", "urgency", "pk")[:limit])
    keys = [key for key, _, _ in leading]
    memories = Memory.objects.light().select_related("user__bot").in_bulk(keys)
    claims = dict(live_claims().filter(memory__in=keys).values_list("memory", "staff__username"))
    reasons: dict[UUID, list[tuple[str, datetime, int]]] = {}
    summary = open_flags().filter(memory__in=keys).values_list("memory", "reason")
    for key, *entry in summary.annotate(Min("created_at"), Max("pk")):
        reasons.setdefault(key, []).append(tuple(entry))
    rows = []
    for key, urgency, flag_id in leading:
        if key in memories and key in reasons:  # or it was decided between these queries
            names, times, flag_ids = zip(*reasons[key], strict=True)
            row = Row(
                memory=memories[key],
                reasons=sorted(names, key=URGENCY.__getitem__),
                since=min(times),
                stamp=stamp_of(memories[key], max(flag_ids)),
                place=f"{urgency}-{flag_id}",
                claimed_by=claims.get(key, ""),
            )
            rows.append(row)
    return rows


def claim_next(flags: QuerySet[Flag], *, staff: User, skipped: Collection[str]) -> UUID | None:
    """The first item that nobody else is looking at, now claimed."""
    taken = live_claims().exclude(staff=staff).values("memory")
    free = flags.exclude(memory__in=taken).exclude(memory__in=map(UUID, skipped))
    for key in free.values_list("memory", flat=True)[:CANDIDATES]:
        if try_to_claim(memory_id=key, staff=staff):
            return key
    return None
