"""Deleting with a way back. Upkeep erases what has lain in the trash past its time."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from accounts.audit import audit
from accounts.models import EndUser
from memories.changes import Changes, changing
from memories.history import predecessors
from memories.models import Memory, Status
from memories.tally import tally
from memories.writing.reconcile import Reconciler

UNDO_GRACE = timedelta(minutes=10)
MISREAD_GRACE = timedelta(days=7)


def trash_memories(*, user: EndUser, ids: Iterable[UUID], wrong: bool = False) -> list[Memory]:
    """The user deletes these. Marked as wrong, they give way to what they had replaced."""
    with changing(user) as changes:
        memories = list(user.memories.light().filter(pk__in=ids).exclude(status=Status.TRASHED))
        if wrong:
            withdraw(changes, memories)
        _trash_with_chains(changes, memories, UNDO_GRACE)
        audit("trash", actor="@user", user=user, ids=[memory.pk for memory in memories])
        tally(user.bot_id, user_deletions=len(memories))
    return memories


def put_in_trash(changes: Changes, memory: Memory, grace: timedelta) -> None:
    _trash_with_chains(changes, [memory], grace)
    changes.note("trashed", memory)


def withdraw(changes: Changes, memories: Sequence[Memory]) -> None:
    """These were never true: what they replaced stands again. The caller then removes them."""
    replaced = changes.user.memories.filter(superseded_by__in=memories, status=Status.SUPERSEDED)
    # A value that was itself corrected as an error never returns.
    returning = list(replaced.filter(corrected=False).exclude(pk__in=[m.pk for m in memories]))
    if not returning:
        return
    statuses = [memory.status for memory in memories]
    for memory in memories:
        changes.set(memory, status=Status.EXPIRED, replaces=None)  # out of the way meanwhile
    changes.flush()
    _reinstate(changes, returning)
    for memory, status in zip(memories, statuses, strict=True):
        changes.set(memory, status=status)


def recently_deleted(user: EndUser) -> QuerySet[Memory]:
    """What can be restored, without the older values that went along."""
    trashed = user.memories.filter(status=Status.TRASHED, trashed_until__gt=timezone.now())
    return trashed.exclude(superseded_by__status=Status.TRASHED)


def restore_memories(*, user: EndUser, ids: Iterable[UUID]) -> list[Memory]:
    with changing(user) as changes:
        memories = list(recently_deleted(user).filter(pk__in=ids))
        returning = [m for m in memories if m.status_before_trash == Status.ACTIVE]
        together = {memory.trashed_until for memory in memories}
        chains = [older for older in predecessors(memories) if older.trashed_until in together]
        for memory in (*memories, *chains):
            status = memory.status_before_trash
            changes.set(memory, status=status, status_before_trash="", trashed_until=None)
        _reinstate(changes, returning)
        audit("restore", actor="@user", user=user, ids=[memory.pk for memory in memories])
    return memories


def _reinstate(changes: Changes, memories: list[Memory]) -> None:
    if memories:
        reconciler = Reconciler(changes, memories)
        for memory in sorted(memories, key=lambda memory: memory.last_said_at):
            reconciler.reinstate(memory)
        changes.flush()


def _trash_with_chains(changes: Changes, memories: Sequence[Memory], grace: timedelta) -> None:
    until = timezone.now() + grace
    for memory in (*memories, *predecessors(memories)):
        if memory.status != Status.TRASHED:
            before = memory.status
            changes.set(
                memory, status=Status.TRASHED, status_before_trash=before, trashed_until=until
            )
