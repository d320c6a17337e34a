"""The one way to write memories: under the user's lock, raising their revision."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.db import connection, transaction
from django.utils import timezone
from pgvector import HalfVector

from accounts.models import EndUser
from accounts.users import lock_user
from memories.conversations.outdating import outdate_summaries
from memories.flags import flag
from memories.models import FlagReason, HoldReason, Memory, Status
from memories.providers.embedding import embedder_for
from memories.providers.minilm import Vectors
from memories.tally import tally
from memories.upkeep.dissolving import dissolve_groups

SET_VECTOR = "UPDATE memories_memory SET vector = %s, embedder = %s, revision = %s WHERE id = %s"


class Overtaken(Exception):
    """Something was erased since the work began, so its result may hold erased words."""


class Changes:
    """Collects one transaction's writes, so that a thousand new memories are one INSERT."""

    def __init__(self, user: EndUser) -> None:
        self.user = user
        self.log: list[tuple[str, Memory]] = []
        self._new: dict[UUID, Memory] = {}
        self._changed: dict[UUID, tuple[Memory, set[str]]] = {}
        self._retired: dict[UUID, Memory] = {}

    def add(self, memory: Memory) -> None:
        self.user.last_seq += 1
        memory.user, memory.seq = self.user, self.user.last_seq
        self._new[memory.pk] = memory

    def set(self, memory: Memory, **values: Any) -> None:
        leaves_use = values.get("status", Status.ACTIVE) != Status.ACTIVE
        if memory.status == Status.ACTIVE and (leaves_use or "version" in values):
            self._retired[memory.pk] = memory
        for name, value in values.items():
            setattr(memory, name, value)
        if memory.pk not in self._new:
            self._changed.setdefault(memory.pk, (memory, set()))[1].update(values)

    def note(self, action: str, memory: Memory) -> None:
        self.log.append((action, memory))

    def hold(self, memory: Memory, reason: str) -> None:
        self.set(memory, status=Status.HELD, hold_reason=reason)
        if reason != HoldReason.BAD_RATING:  # which has its own flag, with the recall
            why = (
                FlagReason.INSTRUCTION if reason == HoldReason.INSTRUCTION else FlagReason.SENSITIVE
            )
            flag(user=self.user, memories=[memory], reason=why)

    def swap_vectors(self, embedder: str, vectors: Mapping[UUID, Vectors]) -> None:
        """Move the user to `embedder`. The sweep makes the vectors that are not given."""
        self.flush()
        user = self.user
        user.revision, user.embedder = user.revision + 1, embedder
        rows = [
            (HalfVector(vector).to_text(), embedder, user.revision, key)
            for key, vector in vectors.items()
        ]
        with connection.cursor() as cursor:
            cursor.executemany(SET_VECTOR, rows)
        self._drop_vectors_except(embedder)
        EndUser.objects.filter(pk=user.pk).update(revision=user.revision, embedder=embedder)

    def flush(self) -> None:
        """Write what is collected. Needed only before a query that must see it."""
        if not (self._new or self._changed):
            return
        user, now = self.user, timezone.now()
        user.revision += 1
        self._keep_one_embedder()
        retired = list(self._retired.values())
        for event in outdate_summaries(user, retired):
            self.set(event, status=Status.EXPIRED)
        for memory in self._new.values():
            memory.revision = user.revision
        Memory.objects.bulk_create(self._new.values(), batch_size=250)
        for memory, names in self._changed.values():
            memory.revision = user.revision
            if not names <= {"vector", "embedder"}:  # a new vector is no change to the memory
                memory.updated_at = now
            memory.save(update_fields=[*names, "revision", "updated_at"])
        for memory in retired:
            if memory.status != Status.ACTIVE:
                hidden = Memory.objects.filter(newer_rival=memory)
                hidden.update(newer_rival=memory.superseded_by_id)
        dissolve_groups(user, retired)
        EndUser.objects.filter(pk=user.pk).update(
            revision=user.revision, last_seq=user.last_seq, embedder=user.embedder, changed_at=now
        )
        tally(user.bot_id, memories_written=len(self._new))
        self._new, self._changed, self._retired = {}, {}, {}

    def _keep_one_embedder(self) -> None:
        """Drop any other embedder's vectors; the sweep makes new ones."""
        name = embedder_for(self.user).name
        if self.user.embedder not in ("", name):
            self._drop_vectors_except(name)
        self.user.embedder = name
        embedded = [memory for memory, names in self._changed.values() if "vector" in names]
        for memory in (*self._new.values(), *embedded):
            if memory.embedder != name:
                memory.vector, memory.embedder = None, ""

    def _drop_vectors_except(self, embedder: str) -> None:
        self.user.memories.exclude(embedder=embedder).update(vector=None, embedder="")


@contextmanager
def changing(user: EndUser, *, erasures: int | None = None) -> Iterator[Changes]:
    """Slow work passes the `user.erasures` that it saw before it read any text."""
    with transaction.atomic():
        lock_user(user)
        if erasures not in (None, user.erasures):
            raise Overtaken
        changes = Changes(user)
        yield changes
        changes.flush()
