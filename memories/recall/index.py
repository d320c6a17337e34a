"""One user's memories as arrays, for exact search.

An index never changes: an update makes a new one, so readers need no lock. Vectors and keywords,
the bulk of it, sit in a large base segment that updates share and a small tail that they copy.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from memories.language.terms import TERM_ID, term_id

HALF_FLOAT = np.dtype(">f2")
ID_SIZE = TERM_ID.itemsize
MAX_LOOSE_SLOTS = 256  # tail and dead slots, past which the segments are merged
SAMPLE_SIZE = 128  # memories that stand for all in `contrasted`
SAMPLE_DAMPING = 5

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Positions = NDArray[np.intp]


class Entry(NamedTuple):
    seq: int  # unique, rising with insertion
    vector: bytes | None  # big-endian float16; None without a vector of the current embedder
    terms: bytes  # from `term_ids`
    kind: str
    status: str  # "active" or "superseded"
    core: bool
    subject: str
    attribute: str
    conversation: int  # a 64-bit hash, 0 for none
    said_at: float
    event_day: int  # a date's ordinal, 0 for none
    stored_at: float
    valid_until: float  # inf for none
    importance: float


class Columns(NamedTuple):
    """One array for each field, in the order of insertion. Names are held as their `term_id`."""

    seq: NDArray[np.int64]
    slot: Positions  # where the segments hold the memory, counting on from base to tail
    embedded: Flags
    length: Floats  # in content words
    opening: NDArray[np.uint32]  # the first content word, which tends to name the topic
    event: Flags
    active: Flags
    core: Flags
    subject: NDArray[np.uint32]
    attribute: NDArray[np.uint32]
    conversation: NDArray[np.int64]
    said_at: NDArray[np.float64]
    event_day: NDArray[np.int32]
    valid_until: NDArray[np.float64]
    importance: Floats

    @classmethod
    def of(cls, entries: Sequence[Entry], first_slot: int) -> Self:
        transposed = zip(*entries, strict=True) if entries else [()] * len(Entry._fields)
        field: dict[str, Any] = dict(zip(Entry._fields, transposed, strict=True))
        name_id = lru_cache(maxsize=None)(term_id)
        heads = np.array(field["terms"], f"S{2 * ID_SIZE}")  # cut or padded to two ids each
        length, opening = heads.view(TERM_ID).reshape(-1, 2).T
        return cls(
            seq=np.array(field["seq"], np.int64),
            slot=np.arange(first_slot, first_slot + len(entries)),
            embedded=np.fromiter(map(bool, field["vector"]), bool),
            length=length.astype(np.float32),
            opening=opening.copy(),
            event=np.array([kind == "event" for kind in field["kind"]], bool),
            active=np.array([status == "active" for status in field["status"]], bool),
            core=np.array(field["core"], bool),
            subject=np.fromiter(map(name_id, field["subject"]), np.uint32),
            attribute=np.fromiter(map(name_id, field["attribute"]), np.uint32),
            conversation=np.array(field["conversation"], np.int64),
            said_at=np.array(field["said_at"], np.float64),
            event_day=np.array(field["event_day"], np.int32),
            valid_until=np.array(field["valid_until"], np.float64),
            importance=np.array(field["importance"], np.float32),
        )

    def at(self, positions: Positions) -> "Columns":
        arrays: Sequence[NDArray[Any]] = self
        return Columns._make(array.take(positions) for array in arrays)

    def joined(self, other: "Columns") -> "Columns":
        pairs: Iterable[tuple[Any, Any]] = zip(self, other, strict=True)
        return Columns._make(np.concatenate(pair) for pair in pairs)


@dataclass(frozen=True)
class Segment:
    vectors: Floats  # a unit row for each slot, or zeros; no columns until some slot has a vector
    terms: NDArray[np.uint32]  # sorted
    holders: NDArray[np.int32]  # the slot that holds each of `terms`

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> Self:
        size = _common_width({len(entry.vector or b"") for entry in entries})
        packed = b"".join(entry.vector or bytes(size) for entry in entries)
        vectors = np.frombuffer(packed, HALF_FLOAT).astype(np.float32)
        vectors = vectors.reshape(len(entries), size // HALF_FLOAT.itemsize)
        vectors /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-9)[:, None]
        keywords = [entry.terms[ID_SIZE:] for entry in entries]
        terms = np.frombuffer(b"".join(keywords), TERM_ID)
        counts = [len(ids) // ID_SIZE for ids in keywords]
        holders = np.arange(len(entries), dtype=np.int32).repeat(counts)
        order = terms.argsort()
        return cls(vectors, terms[order], holders[order])

    def __len__(self) -> int:
        return len(self.vectors)

    @property
    def nbytes(self) -> int:
        return self.vectors.nbytes + self.terms.nbytes + self.holders.nbytes

    def joined(self, other: "Segment") -> "Segment":
        width = _common_width({self.vectors.shape[1], other.vectors.shape[1]})
        vectors = [
            part.vectors if part.vectors.size else np.zeros((len(part), width), np.float32)
            for part in (self, other)
        ]
        places = self.terms.searchsorted(other.terms)
        return Segment(
            np.concatenate(vectors),
            np.insert(self.terms, places, other.terms),
            np.insert(self.holders, places, other.holders + len(self)),
        )

    def at(self, slots: Positions) -> "Segment":
        renumbered = np.full(len(self), -1, np.int32)
        renumbered[slots] = np.arange(len(slots))
        holders = renumbered[self.holders]
        return Segment(self.vectors[slots], self.terms[holders >= 0], holders[holders >= 0])

    def products(self, vector: Floats) -> Floats:
        return self.vectors @ vector if self.vectors.size else np.zeros(len(self), np.float32)

    def mark_holders(self, terms: NDArray[np.uint32], table: Flags) -> None:
        starts, ends = self.terms.searchsorted(terms), self.terms.searchsorted(terms, "right")
        for row in np.flatnonzero(ends > starts):
            table[row][self.holders[starts[row] : ends[row]]] = True


@dataclass(frozen=True)
class UserIndex:
    columns: Columns
    base: Segment
    tail: Segment

    @classmethod
    def build(cls, entries: Sequence[Entry]) -> Self:
        ordered = sorted(entries, key=lambda entry: entry.seq)
        return cls(Columns.of(ordered, 0), Segment.of(ordered), Segment.of([]))

    def updated(self, upserts: Sequence[Entry], removed_seqs: Collection[int]) -> "UserIndex":
        """A new index. A removed memory is out of reach at once, and out of RAM after a merge."""
        columns = self.columns.joined(Columns.of(upserts, len(self.base) + len(self.tail)))
        order = columns.seq.argsort(kind="stable")
        seqs = columns.seq[order]
        newest = np.ones(len(seqs), bool)
        newest[:-1] = seqs[:-1] != seqs[1:]
        columns = columns.at(order[newest & ~np.isin(seqs, list(removed_seqs))])
        tail = self.tail.joined(Segment.of(upserts))
        dead = len(self.base) + len(tail) - len(columns.seq)
        if len(tail) + dead <= MAX_LOOSE_SLOTS:
            return UserIndex(columns, self.base, tail)
        base = self.base.joined(tail).at(columns.slot)
        return UserIndex(columns._replace(slot=np.arange(len(base))), base, Segment.of([]))

    def __len__(self) -> int:
        return len(self.columns.seq)

    @property
    def width(self) -> int:
        """0 until some memory has a vector."""
        return _common_width({self.base.vectors.shape[1], self.tail.vectors.shape[1]})

    @property
    def nbytes(self) -> int:
        damping = min(len(self), SAMPLE_SIZE) ** 2 * np.dtype(np.float32).itemsize
        columns = sum(column.nbytes for column in self.columns)
        return self.base.nbytes + self.tail.nbytes + columns + damping

    def core_seqs(self, now: float) -> list[int]:
        """Core memories in force at this epoch time: the most important first, then the newest."""
        columns = self.columns
        core = np.flatnonzero(columns.core & columns.active & (columns.valid_until > now))
        order = np.lexsort((-columns.said_at[core], -columns.importance[core]))
        return [int(seq) for seq in columns.seq[core[order]]]

    def products(self, vector: Floats) -> Floats:
        """Each memory's dot product with a vector; 0 for a memory without one."""
        by_slot = np.concatenate([self.base.products(vector), self.tail.products(vector)])
        return by_slot.take(self.columns.slot)

    def vectors_at(self, positions: Positions) -> Floats:
        slots = self.columns.slot[positions]
        vectors = np.zeros((len(slots), self.width), np.float32)
        for segment, own in ((self.base, slots), (self.tail, slots - len(self.base))):
            if segment.vectors.size:
                inside = (own >= 0) & (own < len(segment))
                vectors[inside] = segment.vectors[own[inside]]
        return vectors

    def contrasted(self, vector: Floats) -> Floats:
        """A query's vector with less of what many memories share, since that singles none out.

        This is whitening by a sample of the user's vectors, through the Woodbury identity.
        """
        _common_width({self.width, len(vector)})
        positions, damping = self._sample
        sample = self.vectors_at(positions)
        rest = (vector - damping @ (sample @ vector) @ sample).astype(np.float32, copy=False)
        return rest * (np.linalg.norm(vector) / max(np.linalg.norm(rest), np.float32(1e-9)))

    @cached_property
    def _sample(self) -> tuple[Positions, Floats]:
        embedded = np.flatnonzero(self.columns.embedded)
        positions = embedded[:: max(1, -(-len(embedded) // SAMPLE_SIZE))].copy()
        sample = self.vectors_at(positions)
        overlaps = sample @ sample.T + SAMPLE_DAMPING * np.eye(len(sample), dtype=np.float32)
        return positions, np.linalg.inv(overlaps).astype(np.float32)

    def holding(self, terms: NDArray[np.uint32]) -> Flags:
        """A row for each term, a column for each memory."""
        by_slot = np.zeros((len(terms), len(self.base) + len(self.tail)), bool)
        self.base.mark_holders(terms, by_slot)
        self.tail.mark_holders(terms, by_slot[:, len(self.base) :])
        return by_slot.take(self.columns.slot, axis=1)


def _common_width(widths: set[int]) -> int:
    if len(widths - {0}) > 1:
        raise ValueError("Vectors of different widths cannot be compared: the embedders differ.")
    return max(widths, default=0)
