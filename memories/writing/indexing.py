"""What makes a memory findable: its keywords, its fingerprint and its vector."""

import hashlib
import logging
from collections.abc import Sequence
from typing import Any

from accounts.models import EndUser
from memories.changes import changing
from memories.language.terms import normalise, term_ids
from memories.models import Memory
from memories.providers.embedding import embedder_for
from memories.providers.remote import ProviderError
from memories.recall.query import Embedder

logger = logging.getLogger(__name__)

SEARCH_FIELDS = ("fingerprint", "terms", "vector", "embedder")


def search_text(memory: Memory) -> str:
    if memory.trigger in memory.content:
        return memory.content
    return f"{memory.trigger}: {memory.content}"


def fingerprint(content: str) -> int:
    plain = " ".join(normalise(content).split()).rstrip(".!。")
    return int.from_bytes(hashlib.blake2b(plain.encode(), digest_size=8).digest(), signed=True)


def embed(embedder: Embedder, memories: Sequence[Memory]) -> None:
    vectors = embedder.embed_memories([search_text(memory) for memory in memories])
    for memory, vector in zip(memories, vectors, strict=True):
        memory.vector, memory.embedder = vector, embedder.name


def make_searchable(user: EndUser, memories: Sequence[Memory]) -> None:
    """Call it outside any transaction. If the embedder is down, the vectors follow later."""
    for memory in memories:
        memory.fingerprint = fingerprint(memory.content)
        memory.terms = term_ids(search_text(memory))
        memory.vector, memory.embedder = None, ""
    try:
        if memories:
            embed(embedder_for(user), memories)
    except ProviderError as error:
        logger.warning("Storing %d memories without vectors: %s", len(memories), error)


def search_fields(memory: Memory) -> dict[str, Any]:
    return {name: getattr(memory, name) for name in SEARCH_FIELDS}


def fill_missing_vectors(*, most_users: int = 50, most_each: int = 500) -> None:
    waiting = Memory.objects.filter(embedder="")
    users = EndUser.objects.filter(pk__in=waiting.values("user"))
    for user in users.order_by("?")[:most_users]:  # so that one stuck user blocks nobody
        memories = list(waiting.filter(user=user)[:most_each])
        try:
            embed(embedder_for(user), memories)
            with changing(user) as changes:
                still = dict(waiting.filter(user=user).values_list("pk", "fingerprint"))
                for memory in memories:
                    if still.get(memory.pk) == memory.fingerprint:
                        changes.set(memory, vector=memory.vector, embedder=memory.embedder)
        except (ProviderError, EndUser.DoesNotExist) as error:
            logger.warning("Vectors are still missing: %s", error)
