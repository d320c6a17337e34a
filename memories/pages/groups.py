"""The headings that memories stand under, in words that anyone knows."""

from django.db.models import Case, Q, TextChoices, Value, When
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models import Kind, Status


class Group(TextChoices):
    """In the order of the page."""

    ALWAYS = "always", _("Always remembered")
    YOU = "you", _("About you")
    OTHERS = "others", _("People and things around you")
    LIKES = "likes", _("Likes and dislikes")
    GOALS = "goals", _("Plans and goals")
    HABITS = "habits", _("Habits and requests")
    EVENTS = "events", _("Events and dates")
    WAITING = "waiting", _("To be confirmed")
    PAST = "past", _("No longer current")


ORDER = list(Group)
NOT_IN_USE = (Group.WAITING, Group.PAST)


def place() -> Case:
    """A memory's group, as its index in `ORDER`. The first rule that fits wins."""
    rules = {
        Group.WAITING: Q(status=Status.HELD),
        Group.PAST: ~Q(status=Status.ACTIVE) | Q(valid_until__lte=timezone.now()),
        Group.ALWAYS: Q(core=True),
        Group.EVENTS: Q(kind=Kind.EVENT),
        Group.OTHERS: ~Q(subject__in=["", "user"]),
        Group.LIKES: Q(kind=Kind.PREFERENCE),
        Group.GOALS: Q(kind=Kind.GOAL),
        Group.HABITS: Q(kind=Kind.PROCEDURE),
    }
    cases = (When(rule, then=Value(ORDER.index(group))) for group, rule in rules.items())
    return Case(*cases, default=Value(ORDER.index(Group.YOU)))
