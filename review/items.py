"""One item, with all that a moderator needs to decide on it."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Max, QuerySet
from django.utils import timezone

from accounts.models import AuditEntry
from memories.changes import Changes
from memories.history import history_of
from memories.models import Flag, Memory, Status
from memories.writing.reconcile import Reconciler
from review.bots import bots_of
from review.queue import open_flags, stamp_of

DECISIONS = ("approve", "edit_and_approve", "purge")
MOST_FLAGS = 20
# Longer than a sign-in lasts, so it covers any page that is still open.
RECENTLY = timedelta(days=1)


@dataclass
class Item:
    memory: Memory
    stamp: str

    @property
    def editable(self) -> bool:
        return self.memory.status in (Status.ACTIVE, Status.HELD)

    def flags(self) -> QuerySet[Flag]:
        return open_flags().filter(memory=self.memory).select_related("recall")

    def shown_flags(self) -> QuerySet[Flag]:
        return self.flags().order_by("urgency", "-pk")[:MOST_FLAGS]

    def replaced(self) -> QuerySet[Memory]:
        return self.memory.replaced.filter(status=Status.SUPERSEDED).defer("vector", "terms")

    def would_replace(self) -> list[Memory]:
        if self.memory.status != Status.HELD:
            return []
        return Reconciler(Changes(self.memory.user), [self.memory]).would_replace(self.memory)

    def history(self) -> list[dict[str, Any]]:
        return [entry for entry in history_of(self.memory) if entry["status"] != Status.TRASHED]

    def earlier_decisions(self) -> QuerySet[AuditEntry]:
        return _decisions_on(self.memory.pk).filter(user_pk=self.memory.user_id)[:MOST_FLAGS]


def find_item(*, memory_id: UUID, staff: User) -> Item | None:
    """Another bot's item, an unflagged memory and a deleted one all look the same."""
    memories = Memory.objects.filter(user__bot__in=bots_of(staff)).exclude(status=Status.TRASHED)
    memory = memories.select_related("user__bot").filter(pk=memory_id).first()
    newest = open_flags().filter(memory=memory_id).aggregate(newest=Max("pk"))["newest"]
    return Item(memory, stamp_of(memory, newest)) if memory and newest else None


def recent_decision(*, memory_id: UUID, staff: User) -> AuditEntry | None:
    """Why an item may have left the queue."""
    recent = _decisions_on(memory_id).filter(at__gt=timezone.now() - RECENTLY)
    return recent.filter(bot__in=bots_of(staff)).first()


def _decisions_on(memory_id: UUID) -> QuerySet[AuditEntry]:
    entries = AuditEntry.objects.filter(action__in=DECISIONS, object_ids__contains=[str(memory_id)])
    return entries.order_by("-at")
