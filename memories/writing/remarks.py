"""Acting on what users say about memory itself: "forget that", "you remembered that wrong"."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q

from accounts.models import EndUser
from memories.changes import Changes
from memories.flags import flag
from memories.language.terms import normalise, terms
from memories.models import FlagReason, Memory, Message, Role, Status
from memories.tally import tally
from memories.trash import MISREAD_GRACE, put_in_trash
from memories.vocabulary import load_vocabulary
from memories.writing.candidates import in_play, local_vectors, nearest_keys
from memories.writing.compare import named_by
from memories.writing.indexing import make_searchable
from memories.writing.proposals import Remark
from memories.writing.reconcile import claim_of

CANDIDATES = 30
JUST_NOW = timedelta(minutes=30)


@dataclass(frozen=True)
class Aim:
    """A remark, ready to be matched with memories without calling a model."""

    remark: Remark
    message: Message
    probe: Memory | None


def aim(user: EndUser, remark: Remark, message: Message) -> Aim:
    if remark.intent == "told" or not remark.target:
        return Aim(remark, message, None)
    probe = Memory(content=remark.target)
    make_searchable(user, [probe])
    return Aim(remark, message, probe)


def forget(changes: Changes, target: Aim) -> None:
    memories = _named(changes.user, target) if target.probe else _just_said(changes.user, target)
    for memory in memories:
        put_in_trash(changes, memory, MISREAD_GRACE)
    tally(changes.user.bot_id, user_deletions=len(memories))
    changes.flush()


def question_memories(changes: Changes, target: Aim, *, corrections: list[Memory]) -> None:
    """Flag the correction, or else the memory that was named, or else those just recalled."""
    user = changes.user
    memories = corrections or _named(user, target) or _just_recalled(user, target.message)
    flag(user=user, memories=memories, reason=FlagReason.WRONG, comment=target.remark.quote)


def _named(user: EndUser, target: Aim) -> list[Memory]:
    if (probe := target.probe) is None:
        return []
    near = Q(pk__in=nearest_keys(user, [probe], CANDIDATES))
    for word in terms(probe.content)[:10]:
        latest = user.memories.filter(content__icontains=word).order_by("-seq")[:CANDIDATES]
        near |= Q(pk__in=latest.values("pk"))
    # An old message that arrives late cannot mean what was said after it.
    near &= Q(last_said_at__lte=target.message.at)
    current = in_play(user, near)
    if not (memories := current + _former_values(user, near, probe.content, current)):
        return []
    vectors = local_vectors([probe, *memories])
    likeness = (vectors[1:] @ vectors[0]).tolist()
    candidates = list(zip(map(claim_of, memories), likeness, strict=True))
    chosen = named_by(probe.content, candidates, load_vocabulary(user.bot.vocabulary))
    return [] if chosen is None else [memories[chosen]]


def _former_values(user: EndUser, near: Q, words: str, current: list[Memory]) -> list[Memory]:
    """Words that name an old home must not be taken for the one that followed it."""
    still_said = normalise(" ".join(memory.content for memory in current))
    return [
        memory
        for memory in user.memories.filter(near, status=Status.SUPERSEDED)
        if (value := normalise(memory.value)) in normalise(words) and value not in still_said
    ]


def _just_said(user: EndUser, target: Aim) -> list[Memory]:
    message = target.message
    previous = message.earlier().filter(role=Role.USER, at__gte=message.at - JUST_NOW).last()
    return in_play(user, Q(sources__contains=[{"message": previous.pk}])) if previous else []


def _just_recalled(user: EndUser, message: Message) -> list[Memory]:
    recent = user.recalls.filter(created_at__range=(message.at - JUST_NOW, message.at))
    # The latest recall is usually the one for this very message.
    recall = recent.exclude(query=message.content).order_by("created_at").last()
    if recall is None:
        return []
    relevant = [result for result in recall.results if result["score"] is not None]
    return in_play(user, Q(pk__in=[result["id"] for result in relevant or recall.results]))
