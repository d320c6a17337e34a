"""Admins add staff, say what they may see, and remove them."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.errors import Conflict
from review.forms.staff import AccessForm, NewStaffForm
from review.staff import add_staff, assign_staff, remove_staff, reset_password
from review.views.access import StaffRequest, admin_only, posted


@admin_only
def team(request: StaffRequest) -> HttpResponse:
    form = NewStaffForm(posted(request))
    if form.is_valid():
        link = add_staff(**form.cleaned_data, actor=request.user.username)
        return _hand_over(request, form.cleaned_data["username"], link)
    members = User.objects.order_by("-is_superuser", "username").prefetch_related("bots")
    return render(request, "review/team.html", {"form": form, "members": members})


@admin_only
def member(request: StaffRequest, staff_pk: int) -> HttpResponse:
    staff = get_object_or_404(User, pk=staff_pk)
    now = {"admin": staff.is_superuser, "bots": staff.bots.all()}
    form = AccessForm(posted(request), initial=now)
    if form.is_valid():
        try:
            assign_staff(staff=staff, **form.cleaned_data, actor=request.user.username)
        except Conflict as refusal:
            form.add_error("admin", str(refusal))
        else:
            messages.success(request, _("Saved."))
            return redirect("staff:home" if staff == request.user else "staff:team")
    return render(request, "review/member.html", {"member": staff, "form": form})


@admin_only
@require_POST
def reset(request: StaffRequest, staff_pk: int) -> HttpResponse:
    staff = get_object_or_404(User, pk=staff_pk)
    link = reset_password(staff=staff, actor=request.user.username)
    return _hand_over(request, staff.username, link)


@admin_only
@require_POST
def remove(request: StaffRequest, staff_pk: int) -> HttpResponse:
    try:
        remove_staff(staff=get_object_or_404(User, pk=staff_pk), actor=request.user.username)
    except Conflict as refusal:
        messages.error(request, str(refusal))
    return redirect("staff:team")


def _hand_over(request: StaffRequest, name: str, link: str) -> HttpResponse:
    return render(request, "review/member_link.html", {"name": name, "link": link})
