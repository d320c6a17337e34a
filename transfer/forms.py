from typing import Any

from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.translation import gettext_lazy as _

from accounts.models import Bot
from review.bots import real_bots
from transfer.readers.files import MAX_UPLOAD, too_large
from transfer.readers.moments import DateOrder


class UploadForm(forms.Form):
    file = forms.FileField(label=_("Choose a file"), required=False)
    text = forms.CharField(
        label=_("Or paste a list, one memory to a line"),
        required=False,
        widget=forms.Textarea({"rows": 4}),
    )
    date_order = forms.ChoiceField(
        label=_("Order of dates such as 01/02/2025"),
        required=False,
        choices=[("", _("Tell me if a date is unclear")), *DateOrder.choices],
    )
    dry_run = forms.BooleanField(required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        limit = {"data-limit": MAX_UPLOAD, "data-too-large": too_large(MAX_UPLOAD)}
        self.fields["file"].widget.attrs |= limit

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if not self.errors and bool(values["file"]) == bool(values["text"]):
            raise forms.ValidationError(_("Choose a file or paste a list: one of the two."))
        if values.get("text"):
            values["file"] = SimpleUploadedFile("pasted.txt", values["text"].encode("utf-8-sig"))
        return values


class ConsoleForm(UploadForm):
    bot: forms.ModelChoiceField[Bot] = forms.ModelChoiceField(
        real_bots(), label=_("Bot"), empty_label=_("Choose a bot")
    )
    user_id = forms.CharField(label=_("User ID"), max_length=255)
