"""Dates written in figures alone."""

import re
from datetime import date

from memories.language.dates.spans import Clock, Rule, Span, day_span, month_span

YEAR = r"(?:19|20)\d\d"
_OPEN = r"(?<![a-z\d#/_-])(?<!\d\.)(?<!version )(?<!版本)(?<!order )(?<!单号)"
_CLOSE = r"(?![a-su-z\d/_]|[.-]\d)"


def _year_first(match: re.Match[str], clock: Clock) -> Span | None:
    month, day = int(match["month"]), int(match["day"])
    return clock.in_year(int(match["year"]), lambda year: day_span(date(year, month, day)))


def _year_last(match: re.Match[str], clock: Clock) -> Span | None:
    month, day = sorted((int(match["first"]), int(match["second"])))
    if day <= 12 and day != month:
        return None  # 01/02 is January in one country and February in another.
    written = int(match["year"]) if match["year"] else None
    return clock.in_year(written, lambda year: day_span(date(year, month, day)))


def _month(match: re.Match[str], clock: Clock) -> Span | None:
    return clock.in_year(int(match["year"]), lambda year: month_span(year, int(match["month"])))


RULES: list[Rule] = [
    (re.compile(_OPEN + pattern + _CLOSE), resolver)
    for pattern, resolver in [
        (
            rf"(?P<year>{YEAR})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
            _year_first,
        ),
        (
            rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<year>{YEAR})",
            _year_last,
        ),
        (
            r"(?:(?<=\bon )|(?<=until ))(?P<first>\d\d?)/(?P<second>\d\d?)(?P<year>)",
            _year_last,
        ),
        (rf"(?P<year>{YEAR})-(?P<month>\d\d)", _month),
    ]
]
