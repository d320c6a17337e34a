from django.utils import timezone

from accounts.models import EndUser
from profiles.models import Tag

# Raw, because it runs in every recall.
VISIBLE_TAGS = """
    SELECT tag.* FROM profiles_tag tag WHERE tag.user_id = %s AND NOT EXISTS (
        SELECT FROM profiles_support support
        JOIN memories_memory memory ON memory.id = support.memory_id
        WHERE support.tag_id = tag.id AND (
            memory.status <> 'active' OR memory.version <> support.version
            OR memory.valid_until <= %s
        )
    ) ORDER BY tag.position
"""


def visible_tags(user: EndUser) -> list[Tag]:
    """A tag shows only while all that it rests on is active and unedited."""
    return list(Tag.objects.raw(VISIBLE_TAGS, [user.pk, timezone.now()]))
