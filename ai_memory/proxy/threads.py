"""The proxy's own threads for database work, so that a burst of chats takes none of the API's."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar

from accounts.models import EndUser
from memories.connection import release_connection

logger = logging.getLogger(__name__)

T = TypeVar("T")

# Apart, so that recalls stuck on a remote embedder cannot keep a chat from starting.
QUICK_WORK = ThreadPoolExecutor(2, "proxy")
RECALLS = ThreadPoolExecutor(16, "proxy-recall")
# A user always gets the same one, which keeps a reply behind its turn.
WRITERS = [ThreadPoolExecutor(1, "proxy-writer") for _ in range(4)]


async def run(pool: ThreadPoolExecutor, work: Callable[..., T], /, *args: Any) -> T:
    def run_and_release() -> T:
        try:
            return work(*args)
        finally:
            release_connection()

    return await asyncio.wrap_future(pool.submit(copy_context().run, run_and_release))


def write_later(user_id: str, work: Callable[[], None]) -> None:
    def write() -> None:
        try:
            work()
        except EndUser.DoesNotExist:
            pass  # erased meanwhile
        except Exception:
            logger.exception("A chat message could not be stored.")
        finally:
            release_connection()

    WRITERS[hash(user_id) % len(WRITERS)].submit(copy_context().run, write)
