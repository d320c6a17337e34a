"""Each recall leaves a log, and marks the memories that it used."""

from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone
from psycopg.types.json import Jsonb

from accounts.hot_sql import fetch
from accounts.models import EndUser
from memories.models import Memory
from memories.recall.service import Hit

QUERY_CHARACTERS = 2000

# One round trip that waits for nothing: not for rows that a writer holds, nor for the disk,
# since a crash would cost only a moment's logs. An erasure or pause since the recall began
# leaves no log.
LOG_RECALL = """
    WITH used AS (
        UPDATE memories_memory SET last_used_at = %(now)s, use_count = use_count + 1
        WHERE id IN (
            SELECT id FROM memories_memory WHERE id = ANY(%(used)s::uuid[])
            FOR NO KEY UPDATE SKIP LOCKED
        )
    )
    INSERT INTO memories_recalllog (
        id, user_id, created_at, conversation_id, query, results, found, milliseconds,
        rating, comment
    )
    SELECT %(id)s, id, %(now)s, %(conversation)s, %(query)s, %(results)s, %(found)s, %(ms)s, '', ''
    FROM accounts_enduser WHERE id = %(user)s AND erasures = %(erasures)s AND NOT paused
    FOR KEY SHARE
    RETURNING set_config('synchronous_commit', 'off', true)
"""


def log_recall(
    *,
    recall_id: UUID,
    user: EndUser,
    conversation_id: str,
    query: str,
    core: Sequence[Memory],
    hits: Sequence[Hit],
    milliseconds: float,
) -> None:
    results = [{"id": str(memory.pk), "score": None} for memory in core] + [
        {"id": str(hit.memory.pk), "score": round(hit.score, 3)} for hit in hits
    ]
    values = {
        "id": recall_id,
        "user": user.pk,
        "erasures": user.erasures,
        "now": timezone.now(),
        "used": [memory.pk for memory in (*core, *(hit.memory for hit in hits))],
        "conversation": conversation_id,
        "query": query[-QUERY_CHARACTERS:],
        "results": Jsonb(results),
        "found": len(hits),
        "ms": milliseconds,
    }
    fetch(LOG_RECALL, values)
