from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from accounts import portal
from memories.pages.access import COOKIE, current_user


@require_http_methods(["GET", "HEAD", "POST"])
def open_link(request: HttpRequest, token: str) -> HttpResponse:
    link = portal.find_link(token)
    if link and request.method != "POST":
        response = render(request, "memories/pages/link.html", {"bot": link.user.bot.name})
    elif link and (sign_in := portal.spend_link(link)):
        response = _start_sign_in(request, sign_in)
    else:
        user = current_user(request)
        context = {"still_signed_in_to": user and user.bot.name}
        response = render(request, "memories/pages/link_spent.html", context, status=410)
    # Keeps the token out of Referer. `no-referrer` would blank Origin too, and fail the CSRF check.
    response["Referrer-Policy"] = "strict-origin"
    return response


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    portal.sign_out(request.COOKIES.get(COOKIE, ""))
    return without_cookie(redirect("me:signed_out"))


def without_cookie(response: HttpResponse) -> HttpResponse:
    response.delete_cookie(COOKIE, path=reverse("me:home"))
    return response


def _start_sign_in(request: HttpRequest, token: str) -> HttpResponse:
    portal.sign_out(request.COOKIES.get(COOKIE, ""))
    response = redirect("me:home")
    response.set_cookie(
        COOKIE,
        token,
        path=reverse("me:home"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response
