"""A summary of similar events counts and quotes them, so it goes as soon as one of them changes."""

from collections.abc import Iterable

from accounts.models import EndUser
from memories.models import Memory


def dissolve_groups(user: EndUser, members: Iterable[Memory]) -> None:
    """Call it under the user's lock, after raising their revision. Upkeep regroups the rest."""
    if groups := {member.group_id for member in members if member.group_id}:
        user.memories.filter(group__in=groups).update(group=None, revision=user.revision)
        user.memories.filter(pk__in=groups).only("pk").delete()
        user.erasures += 1  # a cached index learns of a deleted row in no other way
        EndUser.objects.filter(pk=user.pk).update(erasures=user.erasures)
