"""The daily counts of a period, added up by day and by bot."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from django.db import transaction
from django.db.models import Max, Sum
from django.utils import timezone

from memories.models import DailyCount
from review.figures.recording import PEAKS, SETTLING, count_recalls, roll_up_recalls

Totals = Counter[str]


@dataclass
class Period:
    by_day: dict[date, Totals]
    by_bot: dict[int, Totals] = field(default_factory=lambda: defaultdict(Counter))
    whole: Totals = field(default_factory=Counter)


@transaction.atomic
def read_period(bot_ids: Sequence[int], days: int) -> Period:
    """Up to this moment. The roll-up's lock is kept, so that no recall is seen twice or missed."""
    now, counted_through = timezone.now(), roll_up_recalls()
    first = now.date() - timedelta(days=days - 1)
    period = Period({first + timedelta(days=offset): Counter() for offset in range(days)})
    counts = DailyCount.objects.filter(bot__in=bot_ids, day__range=(first, now.date()))
    for column, groups in (("day", period.by_day), ("bot", period.by_bot)):
        added = counts.values_list(column, "name").annotate(Sum("count"), Max("count"))
        for key, name, total, peak in added:
            groups[key][name] = peak if name in PEAKS else int(total)
    for (bot_id, day), latest in count_recalls(counted_through, now + SETTLING).items():
        if bot_id in bot_ids and day in period.by_day:
            period.by_day[day].update(latest)
            period.by_bot[bot_id].update(latest)
    for totals in period.by_day.values():
        period.whole.update(totals)
    for name in PEAKS:
        period.whole[name] = max(totals[name] for totals in period.by_day.values())
    return period
