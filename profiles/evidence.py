"""The memories that tags may rest on: lasting, about the user, and not contradicted since."""

from collections.abc import Collection, Iterable
from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, Window
from django.db.models.functions import RowNumber

from accounts.models import EndUser
from memories.language.terms import terms
from memories.models import Flag, FlagReason, Kind, Memory
from memories.vocabulary import load_vocabulary

MOST_EVIDENCE = 60
PRIVATE = ("health", "finances", "belief", "phone", "email", "birthday", "weight")
PASSING = ("whereabouts", "appointment", "order")
OF_THE_USER = (
    Q(subject__in=("user", "")) & ~Q(kind=Kind.EVENT) & ~Q(attribute__in=PRIVATE + PASSING)
)


class Draft(NamedTuple):
    """A tag that is not yet saved."""

    label: str
    memories: list[Memory]

    @property
    def ids(self) -> set[UUID]:
        return {memory.pk for memory in self.memories}


def evidence_for(user: EndUser, *, also: Collection[UUID]) -> list[Memory]:
    """Newest first. Attributes take turns, so that a thousand likes leave room for one job.

    `also` names the memories behind today's tags, which stay in view however old they are.
    """
    lasting = user.memories.active().filter(OF_THE_USER, valid_until=None, newer_rival=None)
    turn = Window(RowNumber(), partition_by=F("attribute"), order_by=("-last_said_at", "-seq"))
    latest = lasting.annotate(turn=turn).order_by("turn", "-importance", "-seq")[:MOST_EVIDENCE]
    once_held = Flag.objects.filter(
        memory=OuterRef("pk"), reason__in=(FlagReason.SENSITIVE, FlagReason.INSTRUCTION)
    )
    chosen = lasting.filter(
        ~Exists(once_held), pk__in=[*latest.values_list("pk", flat=True), *also]
    )
    return _uncontradicted(user, chosen.light().order_by("-last_said_at", "-seq"))


def _uncontradicted(user: EndUser, newest_first: Iterable[Memory]) -> list[Memory]:
    """One value for a single-valued attribute, and one opinion of each thing."""
    vocabulary = load_vocabulary(user.bot.vocabulary)
    latest: dict[object, Memory] = {}
    kept = []
    for memory in newest_first:
        if vocabulary.is_single(memory.attribute):
            stands = latest.setdefault(memory.attribute, memory) is memory
        else:
            thing = frozenset(terms(memory.value)) or memory.pk
            stands = latest.setdefault(thing, memory).sentiment == memory.sentiment
        if stands:
            kept.append(memory)
    return kept
