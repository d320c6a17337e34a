"""A bot passes on what its user thought of an answer."""

from uuid import UUID

from django.db import transaction

from accounts.models import EndUser
from accounts.users import lock_user
from memories.flags import flag
from memories.holds import hold_memories
from memories.models import FlagReason, HoldReason, Rating, Status
from memories.writing.masking import mask

MAX_COMMENT = 2000


def rate_recall(*, user: EndUser, recall_id: UUID, rating: str, comment: str = "") -> list[UUID]:
    """The memories that a bad rating flags. Sending it again flags none of them twice."""
    comment = mask(comment)
    with transaction.atomic():
        lock_user(user)
        if user.paused:
            return []
        recall = user.recalls.get(pk=recall_id)
        user.recalls.filter(pk=recall_id).update(rating=rating, comment=comment or recall.comment)
        if rating == Rating.GOOD:
            return []
        keys = [UUID(result["id"]) for result in recall.results]
        used = user.memories.light().exclude(status=Status.TRASHED).in_bulk(keys)
        flagged = set(recall.flags.values_list("memory", flat=True))
        fresh = [memory for key, memory in used.items() if key not in flagged]
        flag(user=user, memories=fresh, reason=FlagReason.BAD_RATING, recall=recall)
        if user.bot.hold_on_bad_rating:
            hold_memories(user=user, ids=[m.pk for m in fresh], reason=HoldReason.BAD_RATING)
    return [key for key in keys if key in used]
