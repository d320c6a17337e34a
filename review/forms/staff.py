from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, BaseUserCreationForm, UsernameField
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from review.bots import real_bots
from review.throttle import WINDOW, forgive, may_try


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": _("That name and password do not match."),
        "throttled": _("Too many attempts. Try again in %(minutes)d minutes."),
    }

    def clean(self) -> dict[str, Any]:
        if self.errors or self.request is None:
            return self.cleaned_data
        name = self.cleaned_data["username"]
        if not may_try(name, self.request.META.get("REMOTE_ADDR", "")):
            wait = {"minutes": WINDOW.total_seconds() // 60}
            raise forms.ValidationError(self.error_messages["throttled"], "throttled", wait)
        cleaned = super().clean()
        forgive(name)
        return cleaned


class NameForm(forms.ModelForm[User]):
    class Meta:
        model = User
        fields = ["username"]
        field_classes = {"username": UsernameField}
        help_texts = {"username": ""}

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if name.startswith("@"):  # the audit log's mark for actors that are not staff
            raise forms.ValidationError(_("A name cannot start with @."))
        if User.objects.filter(username__iexact=name).exists():
            raise forms.ValidationError(_("Someone already has this name."))
        return name


class FirstAdminForm(NameForm, BaseUserCreationForm[User]):
    pass


class AccessForm(forms.Form):
    admin = forms.BooleanField(
        label=_("Admin"),
        required=False,
        help_text=_("Sees every bot and user, and manages keys, policies and staff."),
    )
    bots = forms.ModelMultipleChoiceField(
        real_bots(),
        label=_("Moderates"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("A moderator sees only the flagged memories of these bots."),
    )


class NewStaffForm(NameForm, AccessForm):
    pass
