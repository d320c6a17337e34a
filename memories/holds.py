"""Releasing a held memory, and holding one that was in use."""

from collections.abc import Iterable
from uuid import UUID

from accounts.audit import audit
from accounts.errors import Conflict
from accounts.models import EndUser
from memories.changes import changing
from memories.flags import close_flags
from memories.models import FlagReason, HoldReason, Memory, Status
from memories.writing.reconcile import Reconciler

STAFF_ONLY = (HoldReason.INSTRUCTION, HoldReason.BAD_RATING)


def release_memory(*, user: EndUser, memory_id: UUID) -> Memory:
    """Put a held memory to use. Any other is returned as it is."""
    with changing(user) as changes:
        memory = user.memories.get(pk=memory_id)
        if memory.status == Status.HELD:
            changes.set(memory, hold_reason="")
            Reconciler(changes, [memory]).reinstate(memory)
    return memory


def confirm_memory(*, user: EndUser, memory_id: UUID) -> Memory:
    """The user agrees that something sensitive about them is remembered."""
    with changing(user):
        if user.memories.get(pk=memory_id).hold_reason in STAFF_ONLY:
            raise Conflict("Only staff can release this memory.")
        memory = release_memory(user=user, memory_id=memory_id)
        close_flags(memory, FlagReason.SENSITIVE)
        audit("confirm", actor="@user", user=user, ids=[memory.pk])
    return memory


def hold_memories(*, user: EndUser, ids: Iterable[UUID], reason: HoldReason) -> None:
    with changing(user) as changes:
        for memory in user.memories.light().filter(pk__in=ids, status=Status.ACTIVE):
            changes.hold(memory, reason)
