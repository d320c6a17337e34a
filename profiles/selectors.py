from typing import Any

from django.db.models import prefetch_related_objects
from django.utils import timezone

from accounts.models import EndUser
from profiles.models import Tag

# Raw, because it runs in every recall.
SOUND_TAGS = """
    SELECT tag.* FROM profiles_tag tag WHERE tag.user_id = %s AND (
        SELECT bool_and(
            memory.status = 'active' AND memory.version = support.version
            AND memory.newer_rival_id IS NULL AND coalesce(memory.valid_until > %s, true)
        )
        FROM profiles_support support
        JOIN memories_memory memory ON memory.id = support.memory_id
        WHERE support.tag_id = tag.id
    ) ORDER BY tag.position
"""


def visible_tags(user: EndUser) -> list[Tag]:
    """A tag shows only while all that it rests on is active and unedited, and not in a pause."""
    return [] if user.paused else list(Tag.objects.raw(SOUND_TAGS, [user.pk, timezone.now()]))


def supported_tags(user: EndUser) -> list[Tag]:
    """The visible tags, with `memory_ids` loaded."""
    tags = visible_tags(user)
    prefetch_related_objects(tags, "supports")
    return tags


def tag_json(tag: Tag) -> dict[str, Any]:
    return {"id": tag.pk, "label": tag.label, "memory_ids": tag.memory_ids}
