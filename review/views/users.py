"""An admin looks after one end user. Every look at their memories is audited."""

from uuid import UUID

import orjson
from django.contrib import messages
from django.db.models import QuerySet
from django.db.models.functions import Length
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.audit import audit
from accounts.errors import Conflict
from accounts.models import EndUser
from accounts.users import rename_user
from memories.erasure import erase_user
from memories.export import export_user
from memories.history import history_of
from profiles.selectors import visible_tags
from review.bots import real_bots
from review.forms.filters import MemoryFilter, UserFilter
from review.forms.texts import RenameForm
from review.views.access import StaffRequest, admin_only, posted
from review.views.paging import page_of

RECALLS_A_PAGE = 20


@admin_only
def users(request: StaffRequest) -> HttpResponse:
    form = UserFilter(request.GET)
    found = _users().filter(bot__in=form.bot_ids()).order_by("-pk")
    if words := form.chosen("q"):
        # The shortest first, so that user "7" is not buried under "17" and "700".
        found = found.filter(external_id__icontains=words).order_by(Length("external_id"), "-pk")
    return render(request, "review/users.html", {"form": form, "page": page_of(found, request)})


@admin_only
def memories(request: StaffRequest, user_pk: int) -> HttpResponse:
    user, form = _user(user_pk), MemoryFilter(request.GET)
    found = user.memories.light().filter(content__icontains=form.chosen("q") or "")
    if status := form.chosen("status"):
        found = found.with_status(status)
    page = page_of(found.order_by("-seq"), request)
    audit("view_memories", actor=request.user.username, user=user, ids=[m.pk for m in page.rows])
    context = {"person": user, "form": form, "page": page, "tags": visible_tags(user)}
    return render(request, "review/user_memories.html", context)


@admin_only
def history(request: StaffRequest, user_pk: int, memory_id: UUID) -> HttpResponse:
    user = _user(user_pk)
    memory = get_object_or_404(user.memories.light(), pk=memory_id)
    audit("view_history", actor=request.user.username, user=user, ids=[memory.pk])
    context = {"person": user, "memory": memory, "versions": history_of(memory)}
    return render(request, "review/user_history.html", context)


@admin_only
def recalls(request: StaffRequest, user_pk: int) -> HttpResponse:
    user = _user(user_pk)
    page = page_of(user.recalls.order_by("-created_at"), request, RECALLS_A_PAGE)
    keys = {result["id"] for log in page.rows for result in log.results}
    used = {str(memory.pk): memory for memory in user.memories.light().filter(pk__in=keys)}
    logs = [
        (log, [(used[r["id"]], r["score"]) for r in log.results if r["id"] in used])
        for log in page.rows
    ]
    audit("view_recalls", actor=request.user.username, user=user, ids=used)
    return render(request, "review/user_recalls.html", {"person": user, "page": page, "logs": logs})


@admin_only
def manage(request: StaffRequest, user_pk: int) -> HttpResponse:
    user = _user(user_pk)
    form = RenameForm(posted(request), initial={"external_id": user.external_id})
    if form.is_valid():
        try:
            rename_user(user=user, external_id=form.cleaned_data["external_id"])
        except Conflict:
            form.add_error("external_id", _("Another user of this bot has this ID."))
        else:
            audit("rename_user", actor=request.user.username, user=user)
            messages.success(request, _("Renamed."))
            return redirect("staff:user_manage", user.pk)
    return render(request, "review/user_manage.html", {"person": user, "form": form})


@admin_only
@require_POST
def export(request: StaffRequest, user_pk: int) -> HttpResponse:
    user = _user(user_pk)
    audit("export_user", actor=request.user.username, user=user)
    return HttpResponse(
        orjson.dumps(export_user(user), option=orjson.OPT_INDENT_2),
        content_type="application/json",
        headers={"Content-Disposition": f'attachment; filename="user-{user.pk}.json"'},
    )


@admin_only
@require_POST
def erase(request: StaffRequest, user_pk: int) -> HttpResponse:
    erase_user(user=_user(user_pk), actor=request.user.username)
    messages.success(request, _("The user is erased."))
    return redirect("staff:users")


def _users() -> QuerySet[EndUser]:
    return EndUser.objects.filter(bot__in=real_bots()).select_related("bot")


def _user(user_pk: int) -> EndUser:
    return get_object_or_404(_users(), pk=user_pk)
