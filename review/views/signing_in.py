from contextlib import suppress

from django.contrib import messages
from django.contrib.auth import login, logout, update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.audit import audit
from accounts.errors import Conflict
from review.claims import release_claims
from review.forms.staff import FirstAdminForm, SignInForm
from review.staff import admins, find_link, use_link
from review.views.access import StaffRequest, posted, staff_only


class SignIn(LoginView):
    form_class = SignInForm
    template_name = "review/sign_in.html"
    next_page = "staff:home"
    extra_context = {"has_admin": lambda: admins().exists()}

    def form_valid(self, form: SignInForm) -> HttpResponse:  # type: ignore[override]
        audit("sign_in", actor=form.get_user().get_username())
        return super().form_valid(form)

    def form_invalid(self, form: SignInForm) -> HttpResponse:  # type: ignore[override]
        status = 429 if form.has_error("__all__", "throttled") else 200
        return self.render_to_response(self.get_context_data(form=form), status=status)


@staff_only
def home(request: StaffRequest) -> HttpResponse:
    return redirect("staff:dashboard" if request.user.is_superuser else "staff:queue")


@staff_only
@require_POST
def sign_out(request: StaffRequest) -> HttpResponse:
    release_claims(request.user)
    logout(request)
    return redirect("staff:sign_in")


def welcome(request: HttpRequest, token: str) -> HttpResponse:
    """Only a valid POST spends the link, so that a chat app's preview does not."""
    if link := find_link(token):
        data = posted(request)
        form = SetPasswordForm(link.staff, data) if link.staff else FirstAdminForm(data)
        if not form.is_valid():
            return render(request, "review/welcome.html", {"form": form, "invited": link.staff})
        with suppress(Conflict):
            use_link(link=link, staff=(staff := form.save(commit=False)))
            login(request, staff)
            return redirect("staff:home")
    messages.error(request, _("This link has expired or was already used."))
    return redirect("staff:sign_in")


@staff_only
def account(request: StaffRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, posted(request))
    if not form.is_valid():
        return render(request, "review/account.html", {"form": form})
    update_session_auth_hash(request, form.save())
    audit("set_password", actor=request.user.username, ids=[request.user.pk])
    messages.success(request, _("Password changed. Your other browsers are signed out."))
    return redirect("staff:account")
