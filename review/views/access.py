"""Who may open a staff page. A stranger gets the sign-in form."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

View = Callable[..., HttpResponse]


class StaffRequest(HttpRequest):
    user: User


def staff_only(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if isinstance(request.user, User) and request.user.is_staff:
            return view(request, *args, **kwargs)
        back = request.get_full_path() if request.method == "GET" else reverse("staff:home")
        to_sign_in = redirect_to_login(back)
        # htmx would follow a redirect unseen, and put the form in the middle of the old page.
        from_htmx = "HX-Request" in request.headers
        return HttpResponseClientRedirect(to_sign_in.url) if from_htmx else to_sign_in

    return guarded


def admin_only(view: View) -> View:
    @staff_only
    @wraps(view)
    def guarded(request: StaffRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.user.is_superuser:
            return view(request, *args, **kwargs)
        return render(request, "review/admins_only.html", status=403)

    return guarded


def posted(request: HttpRequest) -> Any:
    """A form's data: none on a GET, and some on every POST, even one with no field."""
    return request.POST if request.method == "POST" else None
