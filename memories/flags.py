"""Reasons for staff to look at a memory. `review` works through them."""

from collections.abc import Iterable

from django.utils import timezone

from accounts.models import EndUser
from memories.models import Flag, FlagReason, Memory, RecallLog
from memories.writing.masking import mask


def flag(
    *,
    user: EndUser,
    memories: Iterable[Memory],
    reason: FlagReason,
    comment: str = "",
    recall: RecallLog | None = None,
) -> None:
    comment = "" if user.paused else mask(comment)
    urgency = list(FlagReason).index(reason)
    Flag.objects.bulk_create(
        Flag(
            memory_id=memory.pk,
            bot_id=user.bot_id,
            reason=reason,
            urgency=urgency,
            comment=comment,
            recall=recall,
        )
        for memory in memories
    )


def close_flags(memory: Memory, *reasons: FlagReason) -> None:
    """Close the open flags with these reasons, or all of them."""
    memory.flags.filter(closed_at=None, reason__in=reasons or FlagReason).update(
        closed_at=timezone.now()
    )
