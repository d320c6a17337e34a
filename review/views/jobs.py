from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from review.forms.filters import BotFilter
from review.jobs import failed_jobs, replay_jobs
from review.views.access import StaffRequest, admin_only
from review.views.paging import page_of

MOST_AT_ONCE = 500


@admin_only
def jobs(request: StaffRequest) -> HttpResponse:
    form = BotFilter(request.GET)
    failed = failed_jobs(form.bot_ids())
    context = {"form": form, "page": page_of(failed, request), "count": failed.count()}
    return render(request, "review/jobs.html", context | {"most": MOST_AT_ONCE})


@admin_only
@require_POST
def replay(request: StaffRequest, job_id: UUID | None = None) -> HttpResponse:
    """One job, or the oldest of those that the filter shows."""
    failed = failed_jobs(BotFilter(request.GET).bot_ids()).order_by("created_at")
    chosen = failed.filter(pk=job_id) if job_id else failed[:MOST_AT_ONCE]
    count = replay_jobs(jobs=chosen, actor=request.user.username)
    messages.success(request, _("Queued again: %(count)d.") % {"count": count})
    return redirect(reverse("staff:jobs", query={"bot": request.GET.get("bot", "")}))
