"""All that is held about a user. Apps above this one register their tables in `ready()`."""

from collections.abc import Callable
from typing import Any

from django.db.models import Model

from accounts.models import AuditEntry, EndUser, PortalLink, PortalSession
from memories import models
from memories.shapes import memory_json, moment

FORMAT = "ai-memory"
FORMAT_VERSION = 1

Section = Callable[[EndUser], Any]

sections: dict[str, Section] = {}
# A test checks this against Django's model registry, so that no table escapes.
exported_models: set[type[Model]] = {EndUser}


def exports(name: str, *tables: type[Model]) -> Callable[[Section], Section]:
    def register(section: Section) -> Section:
        sections[name] = section
        exported_models.update(tables)
        return section

    return register


def export_user(user: EndUser) -> dict[str, Any]:
    """Ready for orjson. A user who is not saved gives every section empty."""
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "user_id": user.external_id,
        "paused": user.paused,
        **{name: section(user) if user.pk else [] for name, section in sections.items()},
    }


@exports("memories", models.Memory, models.MemoryVersion)
def _memories(user: EndUser) -> list[dict[str, Any]]:
    memories = user.memories.light().select_related("summary_of").prefetch_related("versions")
    return [
        memory_json(memory)
        | {
            "last_said_at": moment(memory.last_said_at),
            "use_count": memory.use_count,
            "hold_reason": memory.hold_reason,
            "corrected": memory.corrected,
            "trashed_until": moment(memory.trashed_until),
            "status_before_trash": memory.status_before_trash,
            "superseded_by": memory.superseded_by_id,
            "newer_rival": memory.newer_rival_id,
            "group": memory.group_id,
            "summary_of": memory.summary_of and memory.summary_of.external_id,
            "earlier_versions": [edit.snapshot for edit in memory.versions.all()],
        }
        for memory in memories.order_by("seq")
    ]


@exports("conversations", models.Conversation)
def _conversations(user: EndUser) -> list[dict[str, Any]]:
    return [
        {
            "id": c.external_id,
            "summary": c.summary,
            "active_at": c.active_at,
            "finished": c.finished,
        }
        for c in user.conversations.order_by("pk")
    ]


@exports("messages", models.Message)
def _messages(user: EndUser) -> list[dict[str, Any]]:
    return [
        {
            "conversation_id": message.conversation and message.conversation.external_id,
            "id": message.external_id or None,
            "role": message.role,
            "content": message.content,
            "at": message.local_time,
            "remember": message.remember,
            "metadata": message.metadata,
            "valid_until": message.valid_until,
            "processed": message.processed,
            "summarised": bool(
                message.conversation and message.pk <= message.conversation.summarised_through
            ),
        }
        for message in user.messages.select_related("conversation")
    ]


@exports("seen_messages", models.SeenMessage)
def _seen_messages(user: EndUser) -> list[Any]:
    return list(user.seen_messages.order_by("digest").values_list("digest", flat=True))


@exports("jobs", models.Job, models.Turn)
def _jobs(user: EndUser) -> list[Any]:
    jobs = user.jobs.order_by("created_at")
    return list(jobs.values("id", "status", "created_at", "error", "changes", "tokens"))


@exports("recalls", models.RecallLog)
def _recalls(user: EndUser) -> list[Any]:
    fields = ("id", "created_at", "conversation_id", "query", "results", "rating", "comment")
    return list(user.recalls.order_by("created_at").values(*fields))


@exports("flags", models.Flag)
def _flags(user: EndUser) -> list[Any]:
    flags = models.Flag.objects.filter(memory__user=user).order_by("pk")
    return list(flags.values("memory_id", "reason", "comment", "created_at", "closed_at"))


@exports("sign_in_links", PortalLink)
def _links(user: EndUser) -> list[Any]:
    return list(user.portal_links.values("expires_at"))


@exports("sign_ins", PortalSession)
def _sign_ins(user: EndUser) -> list[Any]:
    return list(user.portal_sessions.values("created_at", "expires_at"))


@exports("audit", AuditEntry)
def _audit(user: EndUser) -> list[Any]:
    entries = AuditEntry.objects.filter(user_pk=user.pk).order_by("pk")
    return list(entries.values("at", "action", "object_ids"))
