from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from memories.models.memory import MAX_CONTENT
from memories.pages.groups import Group


class _Text(forms.CharField):
    def to_python(self, value: Any) -> str | None:
        # A browser counts a line break as one character, and sends it as two.
        return super().to_python(value and value.replace("\r\n", "\n"))


class _Keys(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[Any]:
        return [forms.UUIDField().clean(key) for key in value or ()]


def _box(rows: int) -> forms.Textarea:
    return forms.Textarea({"rows": rows, "autofocus": True, "dir": "auto"})


class SentenceForm(forms.Form):
    content = _Text(
        max_length=MAX_CONTENT,
        widget=_box(3),
        error_messages={"required": _("Write a sentence first.")},
    )


class EditForm(SentenceForm):
    version = forms.IntegerField(min_value=1, widget=forms.HiddenInput)


class ReportForm(forms.Form):
    comment = _Text(max_length=500, required=False, widget=_box(2))


class ScopeForm(forms.Form):
    subject = forms.CharField(max_length=100, required=False, strip=False)
    conversation = forms.CharField(max_length=255, required=False, strip=False)


class FilterForm(ScopeForm):
    q = forms.CharField(max_length=200, required=False)
    group = forms.ChoiceField(choices=Group, required=False)


class DeleteForm(ScopeForm):
    id = _Keys(required=False)


class RestoreForm(forms.Form):
    id = _Keys(required=False)
    # What was deleted together leaves the trash together, so that time names any number of them.
    batch = forms.DateTimeField(required=False)


def parameters(form_class: type[forms.Form], data: QueryDict) -> dict[str, Any]:
    """For values that our own links and buttons send, where a fault is not the user's to mend."""
    form = form_class(data)
    if not form.is_valid():
        raise BadRequest(f"Unusable parameters: {', '.join(form.errors)}.")
    return form.cleaned_data
