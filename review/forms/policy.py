import json
from typing import Any

import orjson
from django import forms
from django.utils.translation import gettext_lazy as _

from accounts.models import Bot
from profiles.prompt import validate_template
from review.bots import POLICY

MAX_TEMPLATE = 2000
MAX_VOCABULARY = 100_000
MAX_WORD = 100
SWITCHES = {"subjects": ("unique",), "attributes": ("single", "core")}
LANGUAGES = ("en", "zh")
DELETION = ("fade_after_days", "delete_events_after_days", "delete_faded_after_days")
VOCABULARY_EXAMPLE = {"attributes": {"plan": {"single": True, "en": ["plan"], "zh": ["套餐"]}}}


def validate_vocabulary(vocabulary: Any) -> None:
    """The shape of memories/data/vocabulary.toml."""
    if not isinstance(vocabulary, dict) or vocabulary.keys() - SWITCHES.keys():
        raise forms.ValidationError(_("Give an object with “subjects”, “attributes” or both."))
    for table, entries in vocabulary.items():
        _require(isinstance(entries, dict), table, _("must be an object"))
        for key, entry in entries.items():
            _require(_is_word(key), table, _("each key must have 1 to 100 characters"))
            _require(isinstance(entry, dict), f"{table}.{key}", _("must be an object"))
            _validate_entry(entry, f"{table}.{key}", SWITCHES[table])


def _validate_entry(entry: dict[str, Any], place: str, switches: tuple[str, ...]) -> None:
    known = (*switches, *LANGUAGES)
    unknown = _("may hold only %(names)s") % {"names": ", ".join(known)}
    _require(all(name in known for name in entry), place, unknown)
    for name, value in entry.items():
        if name in switches:
            _require(isinstance(value, bool), f"{place}.{name}", _("must be true or false"))
        else:
            words = isinstance(value, list) and all(map(_is_word, value))
            _require(words, f"{place}.{name}", _("must be a list of words"))


def _is_word(word: Any) -> bool:
    return isinstance(word, str) and word.isprintable() and 0 < len(word.strip()) <= MAX_WORD


def _require(condition: bool, place: str, fault: object) -> None:
    if not condition:
        raise forms.ValidationError(f"{place}: {fault}")


class VocabularyField(forms.CharField):
    def clean(self, value: Any) -> Any:
        try:
            vocabulary = orjson.loads(super().clean(value) or "{}")
        except orjson.JSONDecodeError as error:
            fault = _("This is not valid JSON: see line %(line)d.")
            raise forms.ValidationError(fault, params={"line": error.lineno}) from None
        validate_vocabulary(vocabulary)
        return vocabulary

    def prepare_value(self, value: Any) -> str:
        if value and not isinstance(value, str):
            return json.dumps(value, ensure_ascii=False, indent=2)
        return value or ""


class NewBotForm(forms.ModelForm[Bot]):
    class Meta:
        model = Bot
        fields = ["name"]
        labels = {"name": _("Bot name")}
        help_texts = {"name": _("Its users see this name in their memory manager.")}
        error_messages = {"name": {"unique": _("Another bot has this name.")}}


class PolicyForm(NewBotForm):
    prompt_template = forms.CharField(
        label=_("Prompt template"),
        required=False,
        max_length=MAX_TEMPLATE,
        validators=[validate_template],
        widget=forms.Textarea({"rows": 5, "class": "code"}),
        help_text=_("Name each of $profile, $core, $memories and $summary. Empty is the default."),
        error_messages={
            "dollar": _("A lone $ must be written as $$."),
            "unknown": _("$%(name)s is not a section."),
            "missing": _("$%(name)s is missing."),
            "frame": _("Leave out the user_memory tags; they are always added."),
        },
    )
    vocabulary = VocabularyField(
        label=_("Extra vocabulary"),
        max_length=MAX_VOCABULARY,
        required=False,
        widget=forms.Textarea(
            {
                "rows": 5,
                "class": "code",
                "placeholder": json.dumps(VOCABULARY_EXAMPLE, ensure_ascii=False),
            }
        ),
        help_text=_("JSON. A new value of a “single” attribute replaces the old one."),
    )

    class Meta(NewBotForm.Meta):
        fields = ["name", *POLICY]
        labels = NewBotForm.Meta.labels | {
            "hold_on_bad_rating": _("Hold memories after a bad rating"),
            "spot_check_rate": _("Spot-check share"),
            "raw_text_hours": _("Keep messages and queries (hours)"),
            "fade_after_days": _("Fade unused memories after (days)"),
            "delete_events_after_days": _("Delete events after (days)"),
            "delete_faded_after_days": _("Delete faded memories after (days)"),
        }
        help_texts = NewBotForm.Meta.help_texts | {
            "hold_on_bad_rating": _("Otherwise they stay in use while they wait for review."),
            "spot_check_rate": _("From 0 to 1: 0.01 sends one new memory in 100 to review."),
            "raw_text_hours": _("From 1 to 72."),
            "fade_after_days": _("A faded memory needs a stronger match."),
            "delete_events_after_days": _("Empty means never."),
            "delete_faded_after_days": _("Empty means never."),
        }

    def clean_prompt_template(self) -> str:
        return str(self.cleaned_data["prompt_template"]).replace("\r\n", "\n")

    def deletion_terms(self) -> str:
        """Names the terms when they would delete more than the saved ones; otherwise empty."""
        shortened = {
            name
            for name in DELETION
            if (days := self.cleaned_data[name]) and days < (self.initial[name] or days + 1)
        }
        if not self.cleaned_data["delete_faded_after_days"]:
            shortened.discard("fade_after_days")
        return "/".join(str(self.cleaned_data[name]) for name in DELETION) if shortened else ""
