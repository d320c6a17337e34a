"""Times as programs, spreadsheets and people write them."""

import contextlib
import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any

from dateutil import parser, tz
from django.db.models import TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.errors import Invalid

YEARS = range(1900, 3000)
SPREADSHEET_DAYS = (10_000, 80_000)  # 1927 to 2119
SPREADSHEET_START = datetime(1899, 12, 30, tzinfo=UTC)
# dateutil fills gaps from a default, so two defaults show whether there were any.
DEFAULTS = (datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-02"))
NUMBER = re.compile(r"\d+([.,]\d+)?")
NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)[./-](\d\d?)[./-]\d{2,4}(?!\d)")
RESPELLINGS = [
    (re.compile(r"\s*[年月]\s*"), "-"),
    (re.compile(r"[日号秒]|分(?!\d)"), " "),
    (re.compile(r"[时点分](?=\d)"), ":"),
    (re.compile(r"上午\s*([\d:]+)"), r" \1 AM"),
    (re.compile(r"下午\s*([\d:]+)"), r" \1 PM"),
    (re.compile(r"(GMT|UTC)(?=[+-])"), ""),  # dateutil would read GMT+8 as west of Greenwich
]


class DateOrder(TextChoices):
    DAY_FIRST = "day-first", gettext_lazy("Day first: 31/12/2025")
    MONTH_FIRST = "month-first", gettext_lazy("Month first: 12/31/2025")


@dataclass(frozen=True)
class Calendar:
    """How to read what a file leaves open."""

    zone: tzinfo = UTC
    order: str = ""

    def moment(self, value: Any) -> datetime:
        text = unicodedata.normalize("NFKC", str(value)[:100]).strip()
        with contextlib.suppress(ValueError, OverflowError, OSError):
            time = _counted(text) or self._written(text)
            if time.year in YEARS and abs(time.utcoffset() or timedelta()) < timedelta(days=1):
                return time if time.tzinfo else time.replace(tzinfo=self.zone)
        raise Invalid(_("This is not a date. Write it as 2025-12-31 or 2025-12-31T18:30+08:00."))

    def _written(self, text: str) -> datetime:
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(text)
        for pattern, spelling in RESPELLINGS:
            text = pattern.sub(spelling, text)
        if (date := NUMERIC_DATE.search(text)) and not self.order:
            first, second = int(date[1]), int(date[2])
            if first != second and max(first, second) <= 12:
                cause = _(
                    "%s could have the day or the month first. "
                    "Choose the order of dates, or write the year first."
                )
                raise Invalid(cause % date[0])
        day_first = bool(date) and self.order == DateOrder.DAY_FIRST
        one, other = (
            parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
            for default in DEFAULTS
        )
        if one != other:
            raise ValueError
        return one


def _counted(text: str) -> datetime | None:
    """A spreadsheet's days, or Unix time in seconds or milliseconds."""
    if not NUMBER.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    if SPREADSHEET_DAYS[0] <= number <= SPREADSHEET_DAYS[1]:
        return (SPREADSHEET_START + timedelta(seconds=round(number * 86400))).replace(tzinfo=None)
    if 1e8 <= number < 1e13:
        return datetime.fromtimestamp(number if number < 1e11 else number / 1000, UTC)
    return None


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if name and offset is None:  # CST is Chicago's as well as China's
        raise Invalid(_("A time zone's letters are ambiguous. Write its offset, such as +08:00."))
    return None if offset is None else tz.tzoffset(None, offset)
