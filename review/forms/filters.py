"""Forms that narrow a list. They read the query string."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from accounts.models import Bot
from review.bots import real_bots
from review.labels import ACTIONS, REASONS, STATUSES

LARGEST_KEY = 2**63 - 1


class Filter(forms.Form):
    def chosen(self, name: str) -> Any:
        """None for a value that is refused; the page shows why."""
        self.is_valid()
        return self.cleaned_data.get(name)


class BotFilter(Filter):
    bot = forms.ModelChoiceField(
        real_bots(), label=_("Bot"), required=False, empty_label=_("All bots")
    )

    def bots(self) -> QuerySet[Bot]:
        among: QuerySet[Bot] = self.fields["bot"].queryset.all()  # type: ignore[attr-defined]
        return among.filter(pk=bot.pk) if (bot := self.chosen("bot")) else among

    def bot_ids(self) -> list[int]:
        return list(self.bots().values_list("pk", flat=True))


class QueueFilter(BotFilter):
    reason = forms.ChoiceField(choices=list(REASONS.items()), required=False)
    after = forms.RegexField(r"^[0-9]-[0-9]{1,18}$", required=False)

    def __init__(self, data: Any, *, among: QuerySet[Bot]) -> None:
        super().__init__(data)
        self.fields["bot"].queryset = among  # type: ignore[attr-defined]


class PeriodFilter(BotFilter):
    days = forms.TypedChoiceField(
        label=_("Period"),
        choices=[(30, _("Last 30 days")), (7, _("Last 7 days")), (90, _("Last 90 days"))],
        coerce=int,
        required=False,
    )


class UserFilter(BotFilter):
    q = forms.CharField(label=_("User ID"), required=False, max_length=255)
    field_order = ["q"]


class MemoryFilter(Filter):
    q = forms.CharField(label=_("Words"), required=False, max_length=200)
    status = forms.ChoiceField(
        label=_("Status"), choices=[("", _("Any status")), *STATUSES.items()], required=False
    )


class AuditFilter(BotFilter):
    actor = forms.CharField(label=_("Who"), required=False, max_length=150)
    action = forms.ChoiceField(
        label=_("Action"), choices=[("", _("Any action")), *ACTIONS.items()], required=False
    )
    memory = forms.UUIDField(label=_("Memory ID"), required=False)
    since = forms.DateField(
        label=_("From"), required=False, widget=forms.DateInput({"type": "date"})
    )
    until = forms.DateField(label=_("To"), required=False, widget=forms.DateInput({"type": "date"}))
    user = forms.IntegerField(
        required=False, min_value=1, max_value=LARGEST_KEY, widget=forms.HiddenInput
    )
