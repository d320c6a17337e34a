"""What time does to memories: expiry, the end of the trash, and the deletion a bot opts into."""

from collections.abc import Iterator, Mapping
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import Bot, EndUser
from memories.changes import changing
from memories.models import Kind, Memory, Status
from memories.recall.fading import faded
from memories.upkeep.steps import Step, erase, user_by_user


def lapsed() -> QuerySet[Memory]:
    return Memory.objects.filter(status=Status.ACTIVE, valid_until__lte=timezone.now())


def expire(user: EndUser, due: QuerySet[Memory]) -> int:
    with changing(user) as changes:
        memories = list(due.defer("vector", "terms"))
        for memory in memories:
            changes.set(memory, status=Status.EXPIRED)
    return len(memories)


def overdue_trash() -> QuerySet[Memory]:
    return Memory.objects.filter(status=Status.TRASHED, trashed_until__lte=timezone.now())


def preview(bot: Bot) -> dict[str, int]:
    """How many `events` and `faded` memories the policy would delete now; it may be unsaved."""
    return {kind: memories.count() for kind, memories in _unwanted(bot).items()}


def count_unwanted() -> int:
    return sum(sum(preview(bot).values()) for bot in _deleting_bots())


def delete_unwanted() -> Iterator[Step]:
    for bot in _deleting_bots():
        # The policy is checked again at each step, so that switching it off stops a long run.
        same_policy = Q(
            user__bot__fade_after_days=bot.fade_after_days,
            user__bot__delete_events_after_days=bot.delete_events_after_days,
            user__bot__delete_faded_after_days=bot.delete_faded_after_days,
        )
        for memories in _unwanted(bot).values():
            # Erasure scrubs like words from stored messages, and these are not read yet.
            yield from user_by_user(memories.filter(same_policy, user__turn=None), erase)


def _deleting_bots() -> QuerySet[Bot]:
    return Bot.objects.exclude(delete_events_after_days=None, delete_faded_after_days=None)


def _unwanted(bot: Bot) -> Mapping[str, QuerySet[Memory]]:
    """No memory is of both kinds. A group's summary is of neither: it goes with its members."""
    now = timezone.now()
    memories = Memory.objects.filter(
        ~Exists(Memory.objects.filter(user=OuterRef("user"), group=OuterRef("pk"))),
        user__bot=bot.pk,
        status__in=(Status.ACTIVE, Status.EXPIRED),
        core=False,
    )
    unwanted = {"events": memories.none(), "faded": memories.none()}
    if bot.delete_events_after_days:
        since = now - timedelta(days=bot.delete_events_after_days)
        old = Q(kind=Kind.EVENT, created_at__lt=since, last_said_at__lt=since)
        old &= ~Q(event_date__gte=since.date()) & ~Q(valid_until__gte=now)
        unwanted["events"], memories = memories.filter(old), memories.exclude(old)
    if bot.delete_faded_after_days:
        since = now - timedelta(days=bot.delete_faded_after_days)
        unwanted["faded"] = memories.filter(faded(bot, since))
    return unwanted
