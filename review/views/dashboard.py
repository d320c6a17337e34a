from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from memories.models import Evaluation
from review.bots import real_bots
from review.figures import measures
from review.figures.charts import chart_of, evaluation_charts
from review.figures.reading import Totals, read_period
from review.figures.recording import pending_jobs
from review.forms.filters import PeriodFilter
from review.jobs import failed_jobs
from review.queue import count_items
from review.views.access import StaffRequest, admin_only

DEFAULT_DAYS = 30


@admin_only
def dashboard(request: StaffRequest) -> HttpResponse:
    form = PeriodFilter(request.GET)
    bots = dict(form.bots().values_list("pk", "name"))
    period = read_period(list(bots), form.chosen("days") or DEFAULT_DAYS)
    first, last = min(period.by_day), max(period.by_day)
    runs = list(Evaluation.objects.filter(day__range=(first, last)).order_by("day"))
    groups = {
        _("The two signs to watch"): measures.SIGNS,
        _("Writing"): measures.WRITING,
        _("Recalling"): measures.RECALLING,
        _("Waiting"): measures.WAITING,
    }
    context = {
        "form": form,
        "has_bots": real_bots().exists(),
        "now": _right_now(list(bots)),
        "first": first,
        "last": last,
        "groups": [(name, [chart_of(m, period) for m in group]) for name, group in groups.items()],
        "runs": runs,
        "evaluation": evaluation_charts(runs, period),
        "by_run": [(f"{run.day} {run.embedder}", _rates(run)) for run in reversed(runs)],
        "measures": measures.DAILY,
        "by_bot": [(name, _cells(period.by_bot[key])) for key, name in bots.items()],
        "by_day": [(str(day), _cells(totals)) for day, totals in reversed(period.by_day.items())],
    }
    return render(request, "review/dashboard.html", context)


def _right_now(bot_ids: list[int]) -> dict[str, Any]:
    counts = count_items(bot_ids)
    return {
        "items": counts.total,
        "oldest": min(counts.oldest.values(), default=None),
        "pending": pending_jobs().filter(user__bot__in=bot_ids).count(),
        "failed": failed_jobs(bot_ids).count(),
    }


def _cells(totals: Totals) -> list[str]:
    return [measure.cell(totals) for measure in measures.DAILY]


def _rates(run: Evaluation) -> list[str]:
    return [measures.percent(getattr(run, name)) for name in measures.EVALUATED]
