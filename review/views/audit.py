from django.db.models import OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import render

from accounts.models import AuditEntry, EndUser
from review.forms.filters import AuditFilter
from review.models import Playground
from review.views.access import StaffRequest, admin_only
from review.views.paging import page_of

LOOKUPS = {
    "bot": "bot",
    "actor": "actor",
    "action": "action",
    "user": "user_pk",
    "since": "at__date__gte",
    "until": "at__date__lte",
}


@admin_only
def audit_log(request: StaffRequest) -> HttpResponse:
    form = AuditFilter(request.GET)
    wanted = {lookup: form.chosen(name) for name, lookup in LOOKUPS.items() if form.chosen(name)}
    if memory_id := form.chosen("memory"):
        wanted["object_ids__contains"] = [str(memory_id)]
    entries = AuditEntry.objects.filter(**wanted).exclude(bot__in=Playground.objects.values("bot"))
    names = EndUser.objects.filter(pk=OuterRef("user_pk")).values("external_id")
    entries = entries.select_related("bot").annotate(user_id=Subquery(names)).order_by("-pk")
    page = page_of(entries if form.is_valid() else entries.none(), request)
    return render(request, "review/audit.html", {"form": form, "page": page})
