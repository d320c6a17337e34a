"""Dates in English and Chinese text, resolved from the time and offset at which it was said."""

from dataclasses import dataclass
from datetime import date, datetime, time

from dateutil.relativedelta import relativedelta

from memories.language.dates.mentions import Mention, find_mentions, pin_for
from memories.language.dates.spans import Tense, Unit
from memories.language.folding import fold
from memories.language.terms import HAN

__all__ = [
    "Period",
    "event_date",
    "named_periods",
    "pin_dates",
    "valid_until",
    "without_relative_dates",
]


@dataclass(frozen=True)
class Period:
    """Days named in a query, both ends included. A `yearless` one stands for any year."""

    start: date
    end: date
    yearless: bool = False


def event_date(text: str, said_at: datetime) -> date | None:
    """The day that a statement is about. A whole week, month or year is not a day."""
    today = said_at.date()
    days = []
    for mention in _particular_mentions(text, today):
        span = mention.span
        day = span.start if span.unit in {Unit.DAY, Unit.WEEKEND} else span.point
        if day and mention.follows("rescheduled"):
            return day
        if day:
            days.append(day)
    # "Today I heard that the exam is on Friday" is about Friday.
    return next((day for day in days if day != today), today) if days else None


def valid_until(text: str, said_at: datetime) -> datetime | None:
    """The last second of a passing state, or None when the text names no end."""
    today = said_at.date()
    mentions = _particular_mentions(text, today)
    ends = [mention.span.end for mention in mentions if _is_an_end(mention)] or [
        mention.span.end for mention in mentions if _is_a_duration(mention, today)
    ]
    return datetime.combine(max(ends), time(23, 59, 59), said_at.tzinfo) if ends else None


def named_periods(text: str, now: datetime) -> list[Period]:
    """The periods that a query names. Without a cue, a question looks back."""
    periods: list[Period] = []
    previous = None
    for mention in find_mentions(fold(text), now.date(), asking=True):
        span = mention.span
        period = Period(span.start, span.end, span.yearless)
        if previous and previous.runs_to(mention):
            period = _joined(periods.pop(), period)
        periods.append(period)
        previous = mention
    return list(dict.fromkeys(periods))


def without_relative_dates(text: str, now: datetime) -> str:
    """Its "last week" is not the one that an older text meant, so the words must not match."""
    for mention in reversed(find_mentions(fold(text), now.date(), asking=True)):
        if mention.span.relative and not mention.recurs:
            text = f"{text[: mention.start]} {text[mention.end :]}"
    return text


def pin_dates(text: str, said_at: datetime) -> str:
    """Add its date after each relative expression, so that the text stays true on a later day."""
    pinned = _pinned(text, said_at.date())
    # A pin can part two expressions that ran together, and so bring the second to light.
    return text if pinned == text else _pinned(pinned, said_at.date())


def _pinned(text: str, today: date) -> str:
    pieces, copied = [], 0
    for mention in _particular_mentions(text, today):
        possessive = mention.text.startswith("'s", mention.end)
        if mention.span.relative and not mention.pinned:
            end = mention.end + (2 if possessive else 0)
            pin = pin_for(mention.span, in_chinese=bool(HAN.search(mention.words)))
            pieces += [text[copied:end], pin]
            copied = end
    return "".join(pieces) + text[copied:]


def _joined(first: Period, last: Period) -> Period:
    start = first.start
    if first.yearless and not last.yearless:  # "From March to May 2023".
        start += relativedelta(year=last.end.year)
        start -= relativedelta(years=start > last.end)
    return Period(min(start, last.start), last.end, first.yearless and last.yearless)


def _particular_mentions(text: str, today: date) -> list[Mention]:
    return [mention for mention in find_mentions(fold(text), today) if not mention.recurs]


def _is_an_end(mention: Mention) -> bool:
    if mention.follows("rescheduled"):
        return False
    return mention.follows("ends_before") or mention.precedes("ends_after")


def _is_a_duration(mention: Mention, today: date) -> bool:
    span = mention.span
    if (
        not span.relative
        or span.end < today
        or (span.start < today == span.end and span.unit is Unit.STRETCH)
    ):
        return False
    # 了 also marks a state that has just begun, so only English can be told to be over.
    if mention.tense is Tense.PAST and mention.words.isascii() and span.unit is not Unit.STRETCH:
        return False
    if mention.follows("starts_before") or mention.precedes("starts_after"):
        return False
    return span.start <= today or span.unit is Unit.WEEKEND or mention.follows("throughout")
