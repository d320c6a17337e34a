from typing import Any

from django.db.models import prefetch_related_objects
from django.utils import timezone

from accounts.hot_sql import HotQuery
from accounts.models import EndUser
from profiles.models import Tag

# Subqueries, since they are quicker to plan than a join, and this runs in every recall.
SOUND_TAGS = HotQuery(
    Tag,
    """
    WHERE own.user_id = %s AND (
        SELECT bool_and((
            SELECT status = 'active' AND version = support.version
                AND newer_rival_id IS NULL AND coalesce(valid_until > %s, true)
            FROM memories_memory WHERE id = support.memory_id
        ))
        FROM profiles_support support WHERE support.tag_id = own.id
    ) ORDER BY own.position
    """,
)


def visible_tags(user: EndUser) -> list[Tag]:
    """A tag shows only while all that it rests on is active and unedited, and not in a pause."""
    return [] if user.paused else SOUND_TAGS.all(user.pk, timezone.now())


def supported_tags(user: EndUser) -> list[Tag]:
    """The visible tags, with `memory_ids` loaded."""
    tags = visible_tags(user)
    prefetch_related_objects(tags, "supports")
    return tags


def tag_json(tag: Tag) -> dict[str, Any]:
    return {"id": tag.pk, "label": tag.label, "memory_ids": tag.memory_ids}
