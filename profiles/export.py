"""The profile's part of a user's export."""

from typing import Any

from accounts.models import EndUser
from memories.export import exports
from profiles.models import Profile, Removal, Support, Tag
from profiles.selectors import tag_json


@exports("tags", Tag, Support, Profile)
def _tags(user: EndUser) -> list[dict[str, Any]]:
    return [tag_json(tag) for tag in user.tags.prefetch_related("supports").order_by("position")]


@exports("removed_tags", Removal)
def _removed_tags(user: EndUser) -> list[Any]:
    return list(user.removals.order_by("digest").values_list("digest", flat=True))
