"""Memories and jobs as JSON, for the API and the export. Plain code: it runs in every recall."""

from datetime import datetime
from typing import Any

from django.utils import timezone

from memories.models import Job, Memory


def moment(time: datetime | None) -> str | None:
    return time.isoformat().replace("+00:00", "Z") if time else None


def memory_json(memory: Memory) -> dict[str, Any]:
    return {
        "id": str(memory.pk),
        "content": memory.content,
        "kind": memory.kind,
        "status": memory.status_at(timezone.now()),
        "core": memory.core,
        "subject": memory.subject,
        "attribute": memory.attribute,
        "value": memory.value,
        "importance": memory.importance,
        "sentiment": memory.sentiment,
        "trigger": memory.trigger,
        "said_at": moment(memory.said_at),
        "event_date": memory.event_date and memory.event_date.isoformat(),
        "valid_until": moment(memory.valid_until),
        "version": memory.version,
        "replaces": memory.replaces_id and str(memory.replaces_id),
        "sources": [
            {name: source[name] for name in ("conversation_id", "message_id", "quote")}
            for source in memory.sources
        ],
        "metadata": memory.metadata,
        "created_at": moment(memory.created_at),
        "updated_at": moment(memory.updated_at),
        "last_used_at": moment(memory.last_used_at),
    }


def job_json(job: Job) -> dict[str, Any]:
    """Its changes show each memory as it is now, and leave out any that was erased since."""
    memories = Memory.objects.light().filter(pk__in=[key for _, key in job.changes])
    shown = {str(memory.pk): memory_json(memory) for memory in memories} if job.changes else {}
    return {
        "job_id": str(job.pk),
        "status": job.status,
        "changes": [
            {"action": action, "memory": shown[key]} for action, key in job.changes if key in shown
        ],
        "error": job.error or None,
        "refused": job.refused,
        "tokens": job.tokens,
    }
