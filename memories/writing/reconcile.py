"""Fitting a memory in among the others. When unsure, keep both: losing a true fact is worse."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from memories.changes import Changes
from memories.models import Memory, Status
from memories.vocabulary import load_vocabulary
from memories.writing.candidates import Candidates
from memories.writing.compare import Relation, relation
from memories.writing.gist import Gist, found_in
from memories.writing.proposals import Claim, Proposal

MOST_SOURCES = 50
# Below this cosine two sentences are about different matters, whatever an LLM says.
ONE_MATTER = 0.2


def claim_of(memory: Memory) -> Claim:
    return Claim(**{field.name: getattr(memory, field.name) for field in fields(Claim)})


def add_repeat(changes: Changes, twin: Memory, repeat: Memory) -> None:
    sources = twin.sources + [source for source in repeat.sources if source not in twin.sources]
    del sources[1:-MOST_SOURCES]  # the first telling, and the latest ones
    values: dict[str, object] = {"sources": sources}
    if repeat.metadata:
        values["metadata"] = _merged(twin.metadata, repeat.metadata)
    if repeat.last_said_at > twin.last_said_at:
        values |= {"last_said_at": repeat.last_said_at, "newer_rival": None}
        if twin.valid_until:
            values["valid_until"] = repeat.valid_until
    changes.set(twin, **values)
    changes.note("repeated", twin)


def _merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """New keys are added and lists are joined; any other value stays as it was."""
    lists = (k for k in old if isinstance(old[k], list) and isinstance(new.get(k), list))
    return new | old | {k: old[k] + [item for item in new[k] if item not in old[k]] for k in lists}


def _order_of_saying(memory: Memory) -> tuple[datetime, int]:
    return memory.last_said_at, memory.seq


def supersede(changes: Changes, old: Memory, new: Memory, *, corrected: bool = False) -> None:
    changes.set(old, status=Status.SUPERSEDED, superseded_by=new, corrected=corrected)
    if new.replaces_id is None:
        changes.set(new, replaces=old)


def resolve_conflicts(
    changes: Changes, memory: Memory, others: Iterable[Memory], *, corrects: bool = False
) -> None:
    """What was said last stands. A passing state retires no lasting one."""
    others = [
        other
        for other in others
        if other.status == Status.ACTIVE and bool(other.valid_until) == bool(memory.valid_until)
    ]
    latest = max(others, key=_order_of_saying, default=None)
    if latest and _order_of_saying(latest) > _order_of_saying(memory):
        supersede(changes, memory, latest)
        return
    for other in sorted(others, key=_order_of_saying, reverse=True):
        supersede(changes, other, memory, corrected=corrects)
        changes.note("superseded", other)


class Reconciler:
    def __init__(
        self, changes: Changes, incoming: Sequence[Memory], *, also: Iterable[UUID] = ()
    ) -> None:
        self._changes = changes
        self._vocabulary = load_vocabulary(changes.user.bot.vocabulary)
        self._candidates = Candidates(changes.user, incoming, self._vocabulary, also)

    def take(self, memory: Memory, proposal: Proposal | None = None) -> Memory:
        """Store a new memory, or return the one that it repeats."""
        related = self._related(memory, proposal)
        corrects = bool(proposal and proposal.corrects)
        for twin in related[Relation.REPEATS]:
            add_repeat(self._changes, twin, memory)
            if twin.status == Status.ACTIVE and not memory.hold_reason:
                self._stand(twin, related, corrects=corrects)  # "back to tea, no more coffee"
            return twin
        self._changes.add(memory)
        self._candidates.add(memory)
        if memory.hold_reason:
            self._changes.hold(memory, memory.hold_reason)
            self._changes.note("held", memory)
        else:
            self._changes.note("created", memory)
            self._stand(memory, related, corrects=corrects)
        return memory

    def reinstate(self, memory: Memory) -> None:
        """Make a stored memory active, among whatever was said while it was away."""
        related = self._related(memory, None)
        self._changes.set(memory, status=Status.ACTIVE, superseded_by=None, corrected=False)
        self._candidates.add(memory)
        for twin in related[Relation.REPEATS]:
            if twin.status == Status.ACTIVE and twin.seq > memory.seq:
                add_repeat(self._changes, twin, memory)
                supersede(self._changes, memory, twin)
                return
        self._stand(memory, related, corrects=False)

    def would_replace(self, memory: Memory) -> list[Memory]:
        conflicts = self._related(memory, None)[Relation.CONFLICTS]
        older = [other for other in conflicts if _order_of_saying(other) < _order_of_saying(memory)]
        return [other for other in older if other.status == Status.ACTIVE]

    def _stand(
        self, memory: Memory, related: dict[Relation, list[Memory]], *, corrects: bool
    ) -> None:
        resolve_conflicts(self._changes, memory, related[Relation.CONFLICTS], corrects=corrects)
        for rival in related[Relation.RIVALS]:
            if memory.status == rival.status == Status.ACTIVE:
                older, newer = sorted((rival, memory), key=_order_of_saying)
                self._changes.set(older, newer_rival=newer)

    def _related(self, memory: Memory, proposal: Proposal | None) -> dict[Relation, list[Memory]]:
        repeats, replaces = (proposal.repeats, proposal.replaces) if proposal else (None, None)
        related: dict[Relation, list[Memory]] = {kind: [] for kind in Relation}
        if memory.summary_of_id:
            return related  # it quotes other memories, and claims nothing of its own
        claim = claim_of(memory)
        if proposal:  # whose quote may name what it replaces
            claim = replace(proposal, **vars(claim))
        for old, likeness in self._candidates.near(memory, also=(repeats, replaces)):
            verdict = relation(
                claim, claim_of(old), similarity=likeness, vocabulary=self._vocabulary
            )
            # The LLM sees what rules cannot, but may not merge or retire across these lines.
            is_close = old.subject in ("", memory.subject) and likeness >= ONE_MATTER
            if old.pk == replaces and is_close and old.fingerprint != memory.fingerprint:
                verdict = Relation.CONFLICTS
            elif old.pk == repeats and is_close and verdict != Relation.CONFLICTS:
                verdict = Relation.REPEATS if self._adds_no_detail(memory, old) else verdict
            if not (verdict == Relation.REPEATS and self._would_hide(memory, old)):
                related[verdict].append(old)
        return related

    def _gist(self, memory: Memory) -> Gist:
        return Gist(claim_of(memory), self._vocabulary)

    def _would_hide(self, new: Memory, old: Memory) -> bool:
        """A harmless fact must not vanish into a held memory that says more."""
        is_lesser = old.status == Status.HELD and not new.hold_reason
        return is_lesser and bool(self._gist(old).beyond(self._gist(new)))

    def _adds_no_detail(self, new: Memory, old: Memory) -> bool:
        said, known = self._gist(new), self._gist(old)
        is_translation = said.language != known.language  # which spells names differently
        return (
            said.numbers <= known.numbers
            and (is_translation or found_in(said.particulars, known.text) == said.particulars)
            and new.event_date in (None, old.event_date)
            and bool(new.valid_until) == bool(old.valid_until)
        )
