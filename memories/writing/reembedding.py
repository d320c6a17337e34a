"""Moving a user to another embedder. Until the last moment, their old vectors answer."""

import time
from collections.abc import Callable, Sequence

import numpy as np
from django.db.models import Q, QuerySet

from accounts.models import EndUser
from memories.changes import changing
from memories.models import Memory
from memories.providers import embedding
from memories.providers.minilm import Vectors
from memories.providers.remote import Unavailable
from memories.recall.query import Embedder
from memories.writing.indexing import search_text

BATCH = 50
CATCH_UPS = 3  # after which the sweep embeds what a busy user wrote last
RETRIES = 3


def users_to_move(embedder: Embedder) -> QuerySet[EndUser]:
    """Those on another embedder, and those with vectors missing."""
    incomplete = Memory.objects.filter(embedder="").values("user")
    return EndUser.objects.filter(~Q(embedder__in=["", embedder.name]) | Q(pk__in=incomplete))


def memories_to_embed(embedder: Embedder) -> QuerySet[Memory]:
    return Memory.objects.exclude(embedder=embedder.name).only("content", "trigger")


def move_user(user: EndUser, embedder: Embedder, progress: Callable[[int], object]) -> None:
    """Embed outside the user's lock, then swap all their vectors at once.

    Raises `ProviderError`, which leaves the user as they were, or `EndUser.DoesNotExist`.
    """
    waiting = memories_to_embed(embedder).filter(user=user)
    made: dict[str, Vectors] = {}  # by text, so that an edited memory gets no outdated vector
    behind = list(waiting.values_list("pk", flat=True))
    for catch_ups_left in range(CATCH_UPS, -1, -1):
        for start in range(0, len(behind), BATCH):
            keys = behind[start : start + BATCH]
            # Read only now, so that words erased meanwhile are not sent out.
            texts = [search_text(memory) for memory in waiting.filter(pk__in=keys)]
            made.update(zip(texts, _embed(embedder, texts), strict=True))
            progress(len(keys))
        with changing(user) as changes:
            current = {memory.pk: search_text(memory) for memory in waiting.all()}
            behind = [key for key, text in current.items() if text not in made]
            if not (behind and catch_ups_left):
                vectors = {key: made[text] for key, text in current.items() if text in made}
                changes.swap_vectors(embedder.name, vectors)
                return


def _embed(embedder: Embedder, texts: Sequence[str], retries: int = RETRIES) -> list[Vectors]:
    """In half precision, as they are stored. A rate limit or a hiccup is waited out."""
    try:
        return list(embedder.embed_memories(texts).astype(np.float16)) if texts else []
    except Unavailable as error:
        if not retries:
            raise
        time.sleep(max(error.retry_after, embedding.REST_SECONDS))
        return _embed(embedder, texts, retries - 1)
