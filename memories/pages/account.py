"""What concerns the whole of a user's memory: pausing it, downloading it and erasing it."""

import orjson
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.models import EndUser
from accounts.users import set_paused
from memories.erasure import erase_user
from memories.export import export_user
from memories.pages.access import render_page, signed_in
from memories.pages.signing_in import without_cookie


@signed_in
@require_safe
def settings(request: HttpRequest, user: EndUser) -> HttpResponse:
    return render_page(request, user, "memories/pages/settings.html")


@signed_in
@require_POST
def pause(request: HttpRequest, user: EndUser, paused: bool) -> HttpResponse:
    set_paused(user=user, paused=paused)
    if not paused:
        messages.success(request, _("Memory is on again."))
    return redirect("me:home")


@signed_in
@require_safe
def download(request: HttpRequest, user: EndUser) -> HttpResponse:
    return HttpResponse(
        orjson.dumps(export_user(user), option=orjson.OPT_INDENT_2),
        content_type="application/json",
        headers={"Content-Disposition": content_disposition_header(True, "memories.json")},
    )


@signed_in
def erase(request: HttpRequest, user: EndUser) -> HttpResponse:
    if request.POST.get("understood"):
        erase_user(user=user, actor="@user")
        return without_cookie(redirect("me:erased"))
    counts = {"memory_count": user.memories.count(), "message_count": user.messages.count()}
    return render_page(request, user, "memories/pages/erase.html", **counts)
