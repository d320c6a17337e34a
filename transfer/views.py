"""The import page and the CSV download, once for end users and once for admins."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_safe

from accounts.audit import audit
from accounts.errors import Refusal
from accounts.models import EndUser
from accounts.users import ensure_user
from memories.pages.access import render_page, signed_in
from review.views.access import StaffRequest, admin_only
from transfer.forms import ConsoleForm, UploadForm
from transfer.imports import stop_import
from transfer.models import END_USER, Import, Stop
from transfer.readers.files import MAX_UPLOAD, MB, too_large
from transfer.spreadsheet import memories_csv
from transfer.uploads import import_upload

View = Callable[..., HttpResponse]

RECENT = 15


def size_limited(view: View) -> View:
    """The CSRF middleware would store the whole upload first, so the view checks that itself."""

    @csrf_exempt
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if int(request.META.get("CONTENT_LENGTH") or 0) > MAX_UPLOAD + MB:
            plain = "text/plain; charset=utf-8"
            return HttpResponse(too_large(MAX_UPLOAD), content_type=plain, status=413)
        return view(request, **arguments)

    return guarded


@size_limited
@signed_in
@csrf_protect
def mine(request: HttpRequest, user: EndUser) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid() and (run := _start(form, user, END_USER)):
        return redirect("transfer:my_import", run.pk)
    latest = user.imports.filter(actor=END_USER, dry_run=False).order_by("created_at").last()
    shown = None if form.errors else latest
    return render_page(request, user, "transfer/mine.html", form=form, run=shown)


@signed_in
def my_import(request: HttpRequest, user: EndUser, import_id: UUID) -> HttpResponse:
    run = get_object_or_404(user.imports, actor=END_USER, pk=import_id)
    if request.method == "POST":
        stop_import(run=run, why=Stop.ASKED)
        return redirect("transfer:my_import", run.pk)
    return render_page(request, user, "transfer/mine.html", form=UploadForm(), run=run)


@signed_in
@require_safe
def my_csv(request: HttpRequest, user: EndUser) -> HttpResponse:
    return _csv(user)


@size_limited
@admin_only
@csrf_protect
def console(request: StaffRequest) -> HttpResponse:
    if request.method != "POST":
        return _console_page(request, ConsoleForm(initial=request.GET.dict()))
    form = ConsoleForm(request.POST, request.FILES)
    if form.is_valid():
        user = ensure_user(form.cleaned_data["bot"], form.cleaned_data["user_id"])
        if run := _start(form, user, request.user.username):
            return redirect("transfer:console_import", run.pk)
    return _console_page(request, form)


@admin_only
def console_import(request: StaffRequest, import_id: UUID) -> HttpResponse:
    run = get_object_or_404(Import.objects.select_related("user__bot"), pk=import_id)
    if request.method == "POST":
        stop_import(run=run, why=Stop.ASKED)
        return redirect("transfer:console_import", run.pk)
    form = ConsoleForm(initial={"bot": run.user.bot, "user_id": run.user.external_id})
    return _console_page(request, form, run)


@admin_only
@require_safe
def user_csv(request: StaffRequest, user_pk: int) -> HttpResponse:
    user = get_object_or_404(EndUser, pk=user_pk)
    audit("export_user", actor=request.user.username, user=user)
    return _csv(user)


def _start(form: UploadForm, user: EndUser, actor: str) -> Import | None:
    options = {name: form.cleaned_data[name] for name in ("dry_run", "date_order")}
    try:
        return import_upload(user=user, upload=form.cleaned_data["file"], actor=actor, **options)
    except Refusal as refusal:
        form.add_error(None, str(refusal))
        return None


def _console_page(
    request: HttpRequest, form: ConsoleForm, run: Import | None = None
) -> HttpResponse:
    runs = Import.objects.filter(dry_run=False).select_related("user__bot").defer("refusals")
    context = {"form": form, "run": run, "recent": runs.order_by("-created_at")[:RECENT]}
    return render(request, "transfer/console.html", context)


def _csv(user: EndUser) -> HttpResponse:
    return HttpResponse(
        memories_csv(user),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, "memories.csv")},
    )
