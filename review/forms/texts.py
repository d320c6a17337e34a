"""Forms of one field."""

from django import forms
from django.utils.translation import gettext_lazy as _

from memories.models.memory import MAX_CONTENT
from review.bots import real_bots


class WordingForm(forms.Form):
    content = forms.CharField(
        label=_("New wording"), max_length=MAX_CONTENT, widget=forms.Textarea({"rows": 3})
    )


class RenameForm(forms.Form):
    external_id = forms.CharField(
        label=_("New user ID"),
        max_length=255,
        strip=False,
        help_text=_("The bot must use the new ID from then on."),
    )


class PlayForm(forms.Form):
    text = forms.CharField(max_length=MAX_CONTENT)


class ImitationForm(forms.Form):
    imitates = forms.ModelChoiceField(
        real_bots(),
        label=_("Vocabulary and prompt template"),
        required=False,
        empty_label=_("The defaults"),
    )
