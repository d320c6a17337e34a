"""What the dashboard shows, each worked out from a day's, a bot's or a period's totals."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from review.figures.reading import Totals
from review.figures.recording import LATENCY_STEPS, latency_name

Formula = Callable[[Totals], float | None]
NOTHING = "–"


def number(value: float) -> str:
    return f"{value:,.0f}"


def percent(value: float) -> str:
    return f"{value * 100:.3g}%" if 0.001 <= value < 1 else f"{value:,.0%}"


def milliseconds(value: float) -> str:
    return f"{value:,.0f} ms"


def duration(seconds: float) -> str:
    if seconds >= 2 * 86_400:
        return gettext("%(count)d days") % {"count": seconds // 86_400}
    if seconds >= 3600:
        return gettext("%(count)d h") % {"count": seconds // 3600}
    return gettext("%(count)d min") % {"count": seconds // 60}


def share(part: str, whole: str) -> Formula:
    return lambda totals: totals[part] / totals[whole] if totals[whole] else None


def latency(rank: float) -> Formula:
    """A percentile, interpolated within its step of the histogram."""

    def percentile(totals: Totals) -> float | None:
        if not (left := totals["recalls"] * rank):
            return None
        for low, high in pairwise(LATENCY_STEPS):
            if left <= (count := totals[latency_name(low)]):
                return low + (high - low) * left / count
            left -= count
        return LATENCY_STEPS[-1]

    return percentile


@dataclass(frozen=True)
class Measure:
    title: StrOrPromise
    hint: StrOrPromise
    formula: Formula
    unit: Callable[[float], str] = number
    line: bool = False  # a level rather than an amount
    rate: Formula | None = None
    rate_note: StrOrPromise = ""

    def show(self, value: float | None) -> str:
        return NOTHING if value is None else self.unit(value)

    def show_rate(self, totals: Totals) -> str:
        rate = self.rate(totals) if self.rate else None
        return "" if rate is None else percent(rate)

    def cell(self, totals: Totals) -> str:
        shown, rate = self.show(self.formula(totals)), self.show_rate(totals)
        return f"{shown} ({rate})" if rate else shown


SIGNS = [
    Measure(
        _("Deleted by users"),
        _("When this climbs, writing is too eager."),
        itemgetter("user_deletions"),
        rate=share("user_deletions", "memories_written"),
        rate_note=_("{rate} of memories written"),
    ),
    Measure(
        _("“I already told you”"),
        _("When this climbs, recall is too weak."),
        itemgetter("already_told"),
        rate=share("already_told", "messages"),
        rate_note=_("{rate} of messages"),
    ),
]
WRITING = [
    Measure(
        _("Memories written"), _("From chat, the API and pages."), itemgetter("memories_written")
    ),
    Measure(
        _("Skipped by the gate"),
        _("Messages with nothing to remember."),
        share("messages_skipped", "messages"),
        percent,
        line=True,
    ),
    Measure(_("LLM tokens"), _("None with the local extractor."), itemgetter("llm_tokens")),
]
RECALLING = [
    Measure(_("Recalls"), _("Through every interface."), itemgetter("recalls")),
    Measure(
        _("Empty recalls"),
        _("Nothing beyond core memories."),
        share("recalls_empty", "recalls"),
        percent,
        line=True,
    ),
    Measure(
        _("Recall latency"),
        _("95 of 100 recalls were faster."),
        latency(0.95),
        milliseconds,
        line=True,
    ),
]
WAITING = [
    Measure(
        _("Queue age"),
        _("The longest that an item had waited for review."),
        itemgetter("peak_queue_seconds"),
        duration,
    ),
    Measure(
        _("Job backlog"),
        _("The most jobs waiting at once for one bot."),
        itemgetter("peak_pending_jobs"),
    ),
]
DAILY = [*SIGNS, *WRITING, *RECALLING, *WAITING]
EVALUATED = {
    "hit_rate": (_("Hit rate"), _("Questions that found their memory.")),
    "false_recall_rate": (_("False recalls"), _("Unrelated questions that found something.")),
    "gate_accuracy": (_("Gate accuracy"), _("Messages rightly kept or skipped.")),
}
