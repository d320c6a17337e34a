"""The geometry of the dashboard's SVG charts, in a box of 100 by 100."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from django.utils.html import format_html_join
from django_stubs_ext import StrOrPromise

from memories.models import Evaluation
from review.figures.measures import EVALUATED, NOTHING, Measure, percent
from review.figures.reading import Period

BAR_SHARE = 0.7


@dataclass
class Chart:
    title: StrOrPromise
    hint: StrOrPromise
    values: Mapping[date, float | None]
    unit: Callable[[float], str]
    headline: str
    note: str = ""
    line: bool = False

    def __post_init__(self) -> None:
        self.highest = max((value or 0 for value in self.values.values()), default=0)
        self.top = self.unit(self.highest) if self.highest else ""
        self.step = 100 / len(self.values)

    def bars(self) -> str:
        width = self.step * BAR_SHARE
        return "".join(
            f"M{x - width / 2:.2f} 100V{y:.1f}h{width:.2f}V100z" for x, y in self._points()
        )

    def trend(self) -> str:
        return " ".join(f"{x:.2f},{y:.1f}" for x, y in self._points())

    def dots(self) -> str:
        return "".join(f"M{x:.2f} {y:.1f}h0" for x, y in self._points())

    def tooltips(self) -> str:
        """A column for each day. There are up to a thousand on a page, too many for a template."""
        columns = (
            (round(place * self.step, 2), round(self.step, 2), day, self.unit(value))
            for place, (day, value) in enumerate(self.values.items())
            if value
        )
        column = '<rect x="{}" width="{}" height="100"><title>{}: {}</title></rect>'
        return format_html_join("", column, columns)

    def _points(self) -> list[tuple[float, float]]:
        return [
            ((place + 0.5) * self.step, 100 - 100 * value / (self.highest or 1))
            for place, value in enumerate(self.values.values())
            if value is not None
        ]


def chart_of(measure: Measure, period: Period) -> Chart:
    rate = measure.show_rate(period.whole)
    return Chart(
        title=measure.title,
        hint=measure.hint,
        values={day: measure.formula(totals) for day, totals in period.by_day.items()},
        unit=measure.unit,
        headline=measure.show(measure.formula(period.whole)),
        note=rate and measure.rate_note.format(rate=rate),
        line=measure.line,
    )


def evaluation_charts(runs: Sequence[Evaluation], period: Period) -> list[Chart]:
    """`runs` are those of the period, oldest first. The headline is the latest."""
    return [
        Chart(
            title=title,
            hint=hint,
            values=dict.fromkeys(period.by_day) | {run.day: getattr(run, name) for run in runs},
            unit=percent,
            headline=percent(getattr(runs[-1], name)) if runs else NOTHING,
            line=True,
        )
        for name, (title, hint) in EVALUATED.items()
    ]
