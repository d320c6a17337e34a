"""Which embedder a user's vectors come from: the local one, or a remote endpoint."""

import os
import time
from collections.abc import Sequence
from functools import cache

import numpy as np
from django.conf import settings
from pydantic import BaseModel

from accounts.models import EndUser
from memories.providers.minilm import Vectors, local_embedder
from memories.providers.remote import BadReply, Unavailable, calling, client
from memories.recall.query import Embedder

REMOTE = "remote:"
QUERY_TIMEOUT = 2.0
BATCH_TIMEOUT = 30.0
REST_SECONDS = 5.0
QUERY_CHARACTERS = 2000
WIDEST = 16_000  # pgvector's limit


class _Row(BaseModel):
    embedding: list[float]
    index: int = 0


class _Reply(BaseModel):
    data: list[_Row]


class RemoteEmbedder:
    """Named `remote:DIMENSIONS:MODEL`, which is all that is needed to call it again."""

    def __init__(self, name: str) -> None:
        self.name = name
        _, dimensions, self._model = name.split(":", 2)
        self._dimensions = int(dimensions or 0)
        self._width = self._dimensions
        self._resting_until = 0.0

    def embed_memories(self, texts: Sequence[str]) -> Vectors:
        size = settings.EMBEDDING_BATCH
        batches = (texts[start : start + size] for start in range(0, len(texts), size))
        return np.concatenate([self._request(batch, BATCH_TIMEOUT) for batch in batches])

    def embed_query(self, text: str) -> Vectors:
        vector: Vectors = self._request([text[-QUERY_CHARACTERS:]], QUERY_TIMEOUT)[0]
        return vector

    def _request(self, texts: Sequence[str], timeout: float) -> Vectors:
        # While the endpoint is down, only an occasional recall should wait to find that out.
        if time.monotonic() < self._resting_until:
            raise Unavailable("The embedder was down a moment ago.")
        try:
            return self._checked(self._fetch(texts, timeout), len(texts))
        except Unavailable:
            self._resting_until = time.monotonic() + REST_SECONDS
            raise

    def _fetch(self, texts: Sequence[str], timeout: float) -> list[list[float]]:
        from openai import omit

        if settings.EMBEDDING_URL:  # the LLM's key is not for another host
            endpoint = client(settings.EMBEDDING_URL, settings.EMBEDDING_KEY)
        else:
            key = settings.EMBEDDING_KEY or os.environ.get("OPENAI_API_KEY", "")
            endpoint = client(os.environ.get("OPENAI_BASE_URL"), key)
        with calling("The embedder"):
            response = endpoint.embeddings.with_raw_response.create(
                model=self._model,
                input=list(texts),
                dimensions=self._dimensions or omit,
                encoding_format="float",
                timeout=timeout,
            )
            rows = _Reply.model_validate_json(response.content).data
        return [row.embedding for row in sorted(rows, key=lambda row: row.index)]

    def _checked(self, rows: list[list[float]], count: int) -> Vectors:
        if len(rows) != count:
            raise BadReply(f"The embedder sent {len(rows)} vectors for {count} texts.")
        width = self._width or len(rows[0])
        if width > WIDEST:
            raise Unavailable(f"The embedder's vectors are {width:,} wide; at most {WIDEST:,} fit.")
        if any(len(row) != width for row in rows):
            raise BadReply(f"The embedder sent vectors that are not {width} wide.")
        vectors = np.array(rows, dtype=np.float32)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not (np.isfinite(lengths) & (lengths > 0)).all():
            raise BadReply("The embedder sent an empty vector.")
        self._width = width
        vectors /= lengths
        return vectors


@cache
def _remote(name: str) -> RemoteEmbedder:
    return RemoteEmbedder(name)


def configured_embedder() -> Embedder:
    if not settings.EMBEDDING_MODEL:
        return local_embedder()
    return _remote(f"{REMOTE}{settings.EMBEDDING_DIMENSIONS or ''}:{settings.EMBEDDING_MODEL}")


def embedder_for(user: EndUser) -> Embedder:
    """The one that the user's vectors came from, until they are moved to the configured one."""
    if not user.embedder or not settings.EMBEDDING_MODEL:
        return configured_embedder()  # once the setting is gone, no text leaves the machine
    return _remote(user.embedder) if user.embedder.startswith(REMOTE) else local_embedder()
