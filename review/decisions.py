"""Deciding on an item: once, and only on the item as the moderator saw it."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from accounts.audit import audit
from accounts.errors import Conflict
from accounts.models import EndUser
from memories.changes import changing
from memories.erasure import purge_memories
from memories.flags import close_flags
from memories.holds import release_memory
from memories.models import Memory
from memories.writing.direct import edit_memory
from review.claims import rival_claim, try_to_claim
from review.items import Item, find_item
from review.models import Claim


def approve(*, memory_id: UUID, stamp: str, staff: User) -> None:
    with _deciding(memory_id, stamp, staff) as memory:
        _accept(memory, "approve", staff)


def edit_and_approve(*, memory_id: UUID, stamp: str, staff: User, content: str) -> None:
    with _deciding(memory_id, stamp, staff) as memory:
        edited = edit_memory(user=memory.user, memory_id=memory_id, values={"content": content})
        # The user has said nothing new, so the rewording must not outrank what they said since.
        with changing(memory.user) as changes:
            changes.set(edited, last_said_at=memory.last_said_at)
        _accept(memory, "edit_and_approve", staff)


def purge(*, memory_id: UUID, stamp: str, staff: User) -> None:
    with _deciding(memory_id, stamp, staff) as memory:
        purge_memories(user=memory.user, ids=[memory_id], actor=staff.username)


def take_over(*, memory_id: UUID, staff: User) -> None:
    """Claim an item although someone else has. Their decision is then the one refused."""
    memory = _still_queued(memory_id, staff).memory
    try_to_claim(memory_id=memory_id, staff=staff, take_over=True)
    audit("take_over", actor=staff.username, user=memory.user, ids=[memory_id])


def _still_queued(memory_id: UUID, staff: User) -> Item:
    if (item := find_item(memory_id=memory_id, staff=staff)) is None:
        raise Conflict(_("This item is no longer in the queue."))
    return item


def _accept(memory: Memory, action: str, staff: User) -> None:
    release_memory(user=memory.user, memory_id=memory.pk)
    close_flags(memory)
    Claim.objects.filter(memory=memory).delete()
    audit(action, actor=staff.username, user=memory.user, ids=[memory.pk])


@contextmanager
def _deciding(memory_id: UUID, stamp: str, staff: User) -> Iterator[Memory]:
    """Checks the item under its user's lock, which every other writer takes too."""
    with transaction.atomic():
        owner = EndUser.objects.filter(memories=memory_id)
        owner.select_for_update(of=["self"], no_key=True).first()
        item = _still_queued(memory_id, staff)
        if claim := rival_claim(memory_id=memory_id, staff=staff):
            raise Conflict(_("%(name)s is reviewing this item.") % {"name": claim.staff.username})
        if item.stamp != stamp:
            raise Conflict(_("This item changed after you opened it. Look at it again."))
        yield item.memory
