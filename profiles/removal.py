"""Removing a tag for good. Digests recognise its label and its facts when they come again."""

import hashlib
from uuid import UUID

from accounts.audit import audit
from accounts.models import EndUser
from memories.changes import changing
from memories.erasure import erase_memories
from memories.language.terms import normalise, terms
from memories.models import Memory
from profiles.models import Removal


def remove_tag(*, user: EndUser, tag_id: UUID, actor: str, with_memories: bool = False) -> int:
    """Returns how much was erased: the tag, and each memory that went with it."""
    with changing(user):
        tag = user.tags.get(pk=tag_id)
        ids = tag.memory_ids
        digests = {_digest("label", tag.label)}
        for memory in user.memories.light().filter(pk__in=ids):
            digests |= _digests_of(memory)
        removals = [Removal(user=user, digest=digest) for digest in digests]
        Removal.objects.bulk_create(removals, ignore_conflicts=True)
        tag.delete()
        audit("remove_tag", actor=actor, user=user, ids=[tag_id])
        return 1 + (erase_memories(user=user, ids=ids, actor=actor) if with_memories else 0)


class Removed:
    """What one user wants no tag for."""

    def __init__(self, user: EndUser) -> None:
        self._digests = set(user.removals.values_list("digest", flat=True))

    def has_label(self, label: str) -> bool:
        return _digest("label", label) in self._digests

    def has_fact(self, memory: Memory) -> bool:
        return bool(self._digests and self._digests & _digests_of(memory))


def _digests_of(memory: Memory) -> set[UUID]:
    digests = {_digest("sentence", memory.content)}
    if memory.attribute and memory.value:
        digests.add(_digest(f"attribute {memory.attribute}", memory.value))
    return digests


def _digest(scope: str, text: str) -> UUID:
    """The same whatever the order, case and endings of the words."""
    words = " ".join(sorted(set(terms(text)))) or normalise(text)
    digest = hashlib.blake2b(f"{scope}\n{words}".encode(), digest_size=16)
    return UUID(bytes=digest.digest())
