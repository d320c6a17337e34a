"""The stored memories that a new one could repeat or replace: by triple, wording and meaning."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from uuid import UUID

import numpy as np
from django.db import connection
from django.db.models import Q
from django.utils import timezone
from pgvector import HalfVector

from accounts.models import EndUser
from memories.models import Memory, Status
from memories.providers.minilm import Vectors, local_embedder
from memories.vocabulary import Vocabulary

IN_PLAY = (Status.ACTIVE, Status.HELD)
NEAREST = 8
MOST_IN_SLOT = 20

NEAREST_KEYS = """
    WITH own AS MATERIALIZED (
        SELECT id, vector FROM memories_memory
        WHERE user_id = %s AND embedder = %s AND status IN ('active', 'held')
            AND summary_of_id IS NULL
    )
    SELECT DISTINCT near.id FROM unnest(%s::halfvec[]) AS new (vector), LATERAL (
        SELECT id FROM own WHERE vector_dims(own.vector) = vector_dims(new.vector)
        ORDER BY own.vector <#> new.vector LIMIT %s
    ) near
"""


def nearest_keys(user: EndUser, memories: Sequence[Memory], each: int = NEAREST) -> list[UUID]:
    embedded = [memory for memory in memories if memory.embedder]
    if not embedded or not user.last_seq:
        return []
    vectors = [HalfVector(_array(memory)).to_text() for memory in embedded]
    with connection.cursor() as cursor:
        cursor.execute(NEAREST_KEYS, [user.pk, embedded[0].embedder, vectors, each])
        return [key for (key,) in cursor.fetchall()]


def in_play(user: EndUser, condition: Q) -> list[Memory]:
    found = user.memories.filter(condition, status__in=IN_PLAY, summary_of=None)
    return list(found.exclude(valid_until__lte=timezone.now()).order_by("seq"))


def local_vectors(memories: Sequence[Memory]) -> Vectors:
    """Judging likeness needs one scale, so it is the local embedder's whichever one searches."""
    local = local_embedder()
    foreign = [memory.content for memory in memories if memory.embedder != local.name]
    made = iter(local.embed_memories(foreign) if foreign else ())
    return np.array([_array(m) if m.embedder == local.name else next(made) for m in memories])


def _array(memory: Memory) -> Vectors:
    vector = memory.vector
    return np.asarray(vector.to_numpy() if isinstance(vector, HalfVector) else vector, np.float32)


class Candidates:
    """Loaded once for a batch of incoming memories, which are candidates for each other too."""

    def __init__(
        self,
        user: EndUser,
        incoming: Sequence[Memory],
        vocabulary: Vocabulary,
        also: Iterable[UUID],
    ) -> None:
        self._vocabulary = vocabulary
        condition = (
            Q(pk__in=[*nearest_keys(user, incoming), *also])
            | Q(fingerprint__in=[memory.fingerprint for memory in incoming])
            | Q(attribute__in={m.attribute for m in incoming if vocabulary.is_single(m.attribute)})
            | Q(
                attribute__in={m.attribute for m in incoming if m.attribute},
                value__in={m.value for m in incoming if m.value},
            )
        )
        own = {memory.pk for memory in incoming}
        stored = [memory for memory in in_play(user, condition) if memory.pk not in own]
        self._all = [*stored, *incoming]
        self._rows = {memory.pk: row for row, memory in enumerate(self._all)}
        self._vectors = local_vectors(self._all)
        self._present = np.zeros(len(self._all), dtype=bool)
        self._rows_by_key: dict[object, list[int]] = defaultdict(list)
        for memory in stored:
            self.add(memory)

    def add(self, memory: Memory) -> None:
        self._present[self._rows[memory.pk]] = True
        for key in self._keys(memory):
            self._rows_by_key[key].append(self._rows[memory.pk])

    def near(self, memory: Memory, also: Iterable[UUID | None]) -> list[tuple[Memory, float]]:
        """With their likeness to `memory`, the most alike first."""
        likeness = np.where(self._present, self._vectors @ self._vectors[self._rows[memory.pk]], -2)
        rows = {
            int(row)
            for row in np.argpartition(-likeness, min(NEAREST, len(likeness) - 1))[:NEAREST]
        }
        rows.update(self._rows[key] for key in also if key is not None and key in self._rows)
        for key in self._keys(memory):
            rows.update(self._rows_by_key[key][-MOST_IN_SLOT:])
        return [
            (self._all[row], float(likeness[row]))
            for row in sorted(rows, key=lambda row: -likeness[row])
            if self._present[row] and self._all[row].status in IN_PLAY
        ]

    def _keys(self, memory: Memory) -> list[object]:
        value = "" if self._vocabulary.is_single(memory.attribute) else memory.value or memory.pk
        return [memory.fingerprint, (memory.subject, memory.attribute, value)]
