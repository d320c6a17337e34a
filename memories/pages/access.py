"""Who is looking at a page. End users have a cookie of their own, apart from staff sessions."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django_htmx.http import HttpResponseClientRedirect

from accounts.models import EndUser
from accounts.portal import find_sign_in
from memories.models import Memory

COOKIE = "memory_manager"

Page = Callable[..., HttpResponse]


def signed_in(view: Page) -> Page:
    """Calls `view(request, user, ...)`."""

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if (user := current_user(request)) is None:
            return _leave_for(request, "me:signed_out")
        # Opening another bot's link takes the cookie over. A tab left open from before must not
        # act on the new account, so each form and htmx request says whose page it came from.
        meant_for = request.headers.get("X-Account") or request.POST.get("account")
        if meant_for and meant_for != _account_mark(user):
            return _leave_for(request, "me:switched")
        try:
            return view(request, user, **arguments)
        except EndUser.DoesNotExist:  # erased while the view ran
            return _leave_for(request, "me:signed_out")
        except Memory.DoesNotExist:
            raise Http404 from None

    return guarded


def current_user(request: HttpRequest) -> EndUser | None:
    sign_in = find_sign_in(request.COOKIES.get(COOKIE, ""))
    return sign_in.user if sign_in else None


def render_page(request: HttpRequest, user: EndUser, template: str, **context: Any) -> HttpResponse:
    """For templates that extend memories/pages/layout.html."""
    shared = {"bot": user.bot.name, "paused": user.paused, "account": _account_mark(user)}
    return render(request, template, shared | context)


def list_address(request: HttpRequest) -> str:
    """The list of memories, with the search, filters and page that the request came from."""
    home = reverse("me:home")
    came_from = urlsplit(request.headers.get("Referer", ""))
    return f"{home}?{came_from.query}" if came_from.path == home and came_from.query else home


def _account_mark(user: EndUser) -> str:
    return salted_hmac("memory manager account", str(user.pk)).hexdigest()[:16]


def _leave_for(request: HttpRequest, name: str) -> HttpResponse:
    # htmx would follow a redirect unseen, and put the answer in the middle of the old page.
    if "HX-Request" in request.headers:
        return HttpResponseClientRedirect(reverse(name))
    return redirect(name)
