"""Memories, their history and jobs, as mem0's client expects them."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import accumulate
from typing import Any
from uuid import uuid5

from ai_memory.mem0.filters import LABELS
from memories.history import history_of
from memories.models import Job, JobStatus, Memory
from memories.recall.service import Hit
from memories.shapes import job_json, memory_json

JOB_STATUSES: dict[str, str] = {
    JobStatus.PENDING: "PENDING",
    JobStatus.DONE: "SUCCEEDED",
    JobStatus.FAILED: "FAILED",
}
EVENTS = {"created": "ADD", "superseded": "DELETE", "trashed": "DELETE", "held": "HELD"}


def memory_shape(memory: Memory, user_id: str) -> dict[str, Any]:
    ours, metadata = memory_json(memory), dict(memory.metadata)
    labels = {name: _first(metadata.pop(key, None)) for name, key in LABELS.items()}
    last_moment = memory.valid_until and memory.valid_until - timedelta(microseconds=1)
    return {
        "id": ours["id"],
        "memory": ours["content"],
        "user_id": user_id,
        "run_id": _first([source["conversation_id"] for source in memory.sources]),
        **labels,
        "metadata": metadata,
        "categories": [ours["kind"]],
        "status": ours["status"],
        "expiration_date": last_moment and last_moment.date(),
        "created_at": ours["said_at"],
        "updated_at": ours["updated_at"],
    }


def scored_shapes(hits: Sequence[Hit], user_id: str) -> list[dict[str, Any]]:
    """The ranking weighs more than evidence does, so each score is capped by the one before."""
    scores = accumulate((hit.evidence for hit in hits), min)
    return [
        memory_shape(hit.memory, user_id) | {"score": score}
        for hit, score in zip(hits, scores, strict=True)
    ]


def history_shape(memory: Memory) -> list[dict[str, Any]]:
    entries: list[dict[str, Any]] = []
    before = None
    for version in history_of(memory):
        entries.append(
            {
                "id": uuid5(memory.pk, f"{version['id']}/{version['version']}"),
                "memory_id": version["id"],
                "old_memory": before,
                "new_memory": version["content"],
                "event": "UPDATE" if entries else "ADD",
                "created_at": version["said_at" if version["version"] == 1 else "updated_at"],
            }
        )
        before = version["content"]
    return entries


def change_shape(action: str, memory: dict[str, Any]) -> dict[str, Any]:
    event = EVENTS.get(action, "NONE")
    return {"id": memory["id"], "event": event, "data": {"memory": memory["content"]}}


def event_shape(job: Job) -> dict[str, Any]:
    ours = job_json(job)
    return {
        "id": ours["job_id"],
        "event_type": "ADD",
        "status": JOB_STATUSES[job.status],
        "results": [change_shape(change["action"], change["memory"]) for change in ours["changes"]],
        "error": ours["error"],
    }


def _first(values: Any) -> Any:
    return values[0] if isinstance(values, list) and values else None
