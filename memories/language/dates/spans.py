"""Stretches of the calendar, and the arithmetic that both languages share."""

import re
import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import Enum, auto
from importlib.resources import files

from dateutil.relativedelta import relativedelta

WORDS = tomllib.loads(files("memories").joinpath("data/dates.toml").read_text(encoding="utf-8"))


class Unit(Enum):
    DAY = auto()
    WEEKEND = auto()
    WEEK = auto()
    MONTH = auto()
    YEAR = auto()
    STRETCH = auto()


class Tense(Enum):
    PAST = auto()
    FUTURE = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Span:
    """The days that an expression names, both ends included."""

    start: date
    end: date
    unit: Unit
    relative: bool = True
    """The same words would name other days if said later."""
    yearless: bool = False
    point: date | None = None
    """The best single day of a loose expression, such as "two months ago"."""


@dataclass(frozen=True)
class Clock:
    """When the words were said, and which way their sentence looks."""

    today: date
    tense: Tense
    asking: bool = False
    """The words are a query, for which "these few days" are the ones just gone."""

    def choose(self, candidate: Callable[[int], Span]) -> Span | None:
        """Pick among the previous (-1), current (0) and next (1) of something that repeats."""
        spans = []
        for step in (-1, 0, 1):
            with suppress(ValueError):  # Not every month has a 31st.
                spans.append(candidate(step))
        if self.tense is Tense.PAST:
            spans = [span for span in spans if span.start <= self.today]
        elif self.tense is Tense.FUTURE:
            spans = [span for span in spans if span.end >= self.today]
        return min(spans, key=self._distance, default=None)

    def _distance(self, span: Span) -> timedelta:
        return max(span.start - self.today, self.today - span.end, timedelta(0))

    def in_year(self, year: int | None, span_in: Callable[[int], Span]) -> Span | None:
        """Place a day, month or season in the year written, or else in the likeliest."""
        if year is not None:
            return replace(span_in(year), relative=False)
        span = self.choose(lambda step: span_in(self.today.year + step))
        return span and replace(span, relative=False, yearless=True)

    def shifted(self, unit: Unit, count: int) -> date:
        if unit is Unit.YEAR:
            return self.today + relativedelta(years=count)
        if unit is Unit.MONTH:
            return self.today + relativedelta(months=count)
        return self.today + timedelta(days=count if unit is Unit.DAY else 7 * count)

    def whole(self, unit: Unit, step: int) -> Span:
        """This (0), last (-1) or next (1) day, week, weekend, month or year."""
        inside = self.shifted(unit, step)
        monday = inside - timedelta(days=inside.weekday())
        match unit:
            case Unit.YEAR:
                return year_span(inside.year)
            case Unit.MONTH:
                return month_span(inside.year, inside.month)
            case Unit.WEEK:
                return Span(monday, monday + timedelta(days=6), unit)
            case Unit.WEEKEND:
                return Span(monday + timedelta(days=5), monday + timedelta(days=6), unit)
        return day_span(inside)

    def away(self, unit: Unit, count: int) -> Span:
        """So many units ago (negative) or from now."""
        point = self.shifted(unit, count)
        if unit in {Unit.DAY, Unit.WEEK}:
            return day_span(point)
        span = self.whole(unit, count)
        return replace(span, point=point) if unit is Unit.MONTH else span

    def stretch(self, unit: Unit, count: int) -> Span:
        """From today, so many units back (negative) or ahead."""
        first, last = sorted((self.today, self.shifted(unit, count)))
        return Span(first, last, Unit.STRETCH)

    def weekday(self, weekday: int, weeks: int) -> Span:
        return day_span(self.whole(Unit.WEEK, weeks).start + timedelta(days=weekday))

    def coming(self, candidate: Callable[[int], Span]) -> Span | None:
        """A bare weekday or weekend lies ahead, unless its sentence is in the past."""
        tense = Tense.PAST if self.tense is Tense.PAST else Tense.FUTURE
        return replace(self, tense=tense).choose(candidate)

    def day_of_month(self, day: int, months: int | None) -> Span | None:
        def candidate(step: int) -> Span:
            return day_span(self.shifted(Unit.MONTH, step).replace(day=day))

        return self.choose(candidate) if months is None else candidate(months)


Resolver = Callable[[re.Match[str], Clock], Span | None]
Rule = tuple[re.Pattern[str], Resolver]


def any_of(words: Iterable[str]) -> str:
    return "|".join(re.escape(word) for word in sorted(words, key=len, reverse=True))


def day_span(day: date) -> Span:
    return Span(day, day, Unit.DAY)


def month_span(year: int, month: int) -> Span:
    first = date(year, month, 1)
    return Span(first, first + relativedelta(day=31), Unit.MONTH)


def year_span(year: int) -> Span:
    return Span(date(year, 1, 1), date(year, 12, 31), Unit.YEAR)


def months_span(year: int, first_month: int, months: int = 3) -> Span:
    first = date(year, first_month, 1)
    return Span(first, first + relativedelta(months=months, days=-1), Unit.STRETCH)


def third_of(span: Span, third: int) -> Span:
    """The early (0), middle (1) or late (2) part."""
    days = (span.end - span.start).days + 1
    first, after = (span.start + timedelta(days=days * n // 3) for n in (third, third + 1))
    last = max(first, after - timedelta(days=1))
    return replace(span, start=first, end=last, unit=Unit.STRETCH, point=None)


def week_of(span: Span, number: int) -> Span:
    """The first (1), second (2) or last (-1) seven days."""
    six_days = timedelta(days=6)
    first = span.end - six_days if number < 0 else span.start + timedelta(weeks=number - 1)
    return replace(span, start=first, end=first + six_days, unit=Unit.WEEK, point=None)
