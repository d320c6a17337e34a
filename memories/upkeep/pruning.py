"""Working material that has served its purpose: messages, logs, comments, jobs and sign-ins."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import Bot
from memories.conversations.summaries import IDLE, finish_conversation, roll_summary
from memories.models import Conversation, Flag, Job, JobStatus, Message, RecallLog
from memories.upkeep.steps import Step, in_batches

JOB_LIFE = timedelta(days=7)


def delete(rows: QuerySet[Any]) -> int:
    """Rows that someone is working on are left for the next round."""
    with transaction.atomic():
        free = rows.select_for_update(skip_locked=True, of=["self"]).values_list("pk", flat=True)
        _, counts = rows.filter(pk__in=list(free)).only("pk").delete()
    return counts.get(rows.model._meta.label, 0)


def old_messages() -> QuerySet[Message]:
    """A failed job's unread messages stay, since replaying it needs them."""
    return Message.objects.filter(_past_raw_text_hours("user__bot"), processed=True)


def drop_messages() -> Iterator[Step]:
    # Nothing new is stored about a paused user, not even a summary.
    ready = Q(conversation=None) | Q(user__paused=True)
    yield from in_batches(old_messages().filter(ready), delete)
    ends = old_messages().exclude(ready).values_list("conversation").annotate(Max("pk")).order_by()
    for key, through in list(ends):
        yield partial(_summarise_and_drop, key, through)


def _summarise_and_drop(key: int, through: int) -> int:
    """The rolling summary takes them in first, so that the conversation can be taken up again."""
    conversation = Conversation.objects.select_related("user__bot").get(pk=key)
    if conversation.user.paused:
        return 0
    if not conversation.finished and conversation.active_at <= timezone.now() - IDLE:
        finish_conversation(conversation)
    roll_summary(conversation, through=through)
    summarised = Q(conversation=key, pk__lte=F("conversation__summarised_through"))
    return delete(old_messages().filter(summarised))


def old_recall_logs() -> QuerySet[RecallLog]:
    under_review = Flag.objects.filter(recall=OuterRef("pk"), closed_at=None)
    return RecallLog.objects.filter(_past_raw_text_hours("user__bot"), ~Exists(under_review))


def old_comments() -> QuerySet[Flag]:
    closed = Flag.objects.filter(_past_raw_text_hours("bot"), closed_at__isnull=False)
    return closed.exclude(comment="")


def clear_comments(flags: QuerySet[Flag]) -> int:
    return flags.update(comment="")


def old_jobs() -> QuerySet[Job]:
    since = timezone.now() - JOB_LIFE
    unread = Message.objects.filter(job=OuterRef("pk"), processed=False)
    ended = Job.objects.filter(created_at__lt=since, finished_at__lt=since)
    return ended.exclude(status=JobStatus.PENDING).exclude(Exists(unread))


def _past_raw_text_hours(path_to_bot: str) -> Q:
    now = timezone.now()
    past = Q(pk__in=[])
    for hours in Bot.objects.values_list("raw_text_hours", flat=True).distinct():
        policy = Q(**{f"{path_to_bot}__raw_text_hours": hours})
        past |= policy & Q(created_at__lt=now - timedelta(hours=hours))
    return past
