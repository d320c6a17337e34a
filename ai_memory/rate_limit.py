"""A token bucket for each API key, in this process's memory: every web process counts alone."""

import threading
import time
from dataclasses import dataclass

from django.conf import settings


@dataclass(slots=True)
class Bucket:
    bot_id: int
    tokens: float
    filled_at: float


# Only keys that proved valid get one, so a stranger cannot make this grow.
_buckets: dict[str, Bucket] = {}
_lock = threading.Lock()


def spend(key: str) -> bool:
    """Count one request. False when the key has used up its second's worth."""
    if (bucket := _buckets.get(key)) is None:
        return True
    with _lock:
        now, rate = time.monotonic(), settings.RATE_LIMIT
        bucket.tokens = min(rate, bucket.tokens + (now - bucket.filled_at) * rate)
        bucket.filled_at = now
        if bucket.tokens < 1:
            return False
        bucket.tokens -= 1
        return True


def start_counting(key: str, bot_id: int) -> None:
    if key not in _buckets:
        _buckets[key] = Bucket(bot_id, settings.RATE_LIMIT - 1, time.monotonic())


def last_bot_of(key: str) -> int | None:
    """Whose key this was when it was first used. It proves nothing: the key may be revoked."""
    return bucket.bot_id if (bucket := _buckets.get(key)) else None
