"""Taking messages in: mask them, store them with a job, and wake a worker."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from accounts.models import EndUser
from accounts.users import lock_user
from memories.models import Conversation, Job, JobStatus, Message, Role, SeenMessage
from memories.recall.quoting import without_prompt_blocks
from memories.writing.masking import mask_dialogue, mask_json
from memories.writing.queue import enqueue

MAX_MESSAGES = 1000
MAX_MESSAGE = 100_000


@dataclass(frozen=True)
class Incoming:
    role: str
    content: str
    id: str = ""
    at: datetime | None = None


def receive_messages(
    *,
    user: EndUser,
    messages: Sequence[Incoming],
    conversation_id: str = "",
    remember: bool = True,
    metadata: Mapping[str, Any] | None = None,
    valid_until: datetime | None = None,
) -> Job:
    """Roles other than user and assistant are left out, and so are ids seen before.

    `metadata` and `valid_until` pass on to the memories that come of these messages.
    """
    metadata = mask_json(dict(metadata or {}), beside="\n".join(m.content for m in messages))
    messages = _masked(user, conversation_id, [m for m in messages if m.role in Role.values])
    with transaction.atomic():
        lock_user(user)
        # Ids are noted during a pause too, so that a resent history catches nothing up.
        messages = _first_sightings(user, conversation_id, messages)
        messages = [message for message in messages if message.content.strip()]
        if user.paused or not messages or not (remember or conversation_id):
            return Job.objects.create(user=user, status=JobStatus.DONE, finished_at=timezone.now())
        job = Job.objects.create(user=user)
        conversation = _touch_conversation(user, conversation_id) if conversation_id else None
        shared = {"remember": remember, "metadata": metadata, "valid_until": valid_until}
        Message.objects.bulk_create(_row(job, conversation, m, shared) for m in messages)
        enqueue(user)
    return job


def _masked(user: EndUser, conversation_id: str, messages: Sequence[Incoming]) -> list[Incoming]:
    """A bare "4417" is a secret only after the line before, which an earlier call may have sent."""
    thread = user.messages.filter(conversation__external_id=conversation_id or None)
    before = thread.values_list("role", "content").last() or (Role.USER, "")
    lines = [(message.role, without_prompt_blocks(message.content)) for message in messages]
    _, *texts = mask_dialogue([before, *lines])
    return [replace(m, content=text) for m, text in zip(messages, texts, strict=True)]


def _first_sightings(
    user: EndUser, conversation_id: str, messages: list[Incoming]
) -> list[Incoming]:
    digests = {m.id: message_digest(conversation_id, m.id) for m in messages if m.id}
    if not digests:
        return messages
    seen = user.seen_messages.filter(digest__in=digests.values())
    unseen = set(digests.values()) - set(seen.values_list("digest", flat=True))
    SeenMessage.objects.bulk_create(SeenMessage(user=user, digest=digest) for digest in unseen)
    fresh = []
    for message in messages:
        if not message.id or digests[message.id] in unseen:
            unseen.discard(digests.get(message.id))
            fresh.append(message)
    return fresh


def message_digest(conversation_id: str, message_id: str) -> UUID:
    ids = json.dumps([conversation_id, message_id]).encode()
    return UUID(bytes=hashlib.blake2b(ids, digest_size=16).digest())


def _touch_conversation(user: EndUser, conversation_id: str) -> Conversation:
    [conversation] = Conversation.objects.bulk_create(
        [Conversation(user=user, external_id=conversation_id)],
        update_conflicts=True,
        unique_fields=["user", "external_id"],
        update_fields=["active_at", "finished"],
    )
    return conversation


def _row(
    job: Job, conversation: Conversation | None, message: Incoming, shared: dict[str, Any]
) -> Message:
    now = timezone.now()
    at = message.at or now
    return Message(
        user=job.user,
        job=job,
        conversation=conversation,
        external_id=message.id,
        role=message.role,
        content=message.content,
        at=min(at, now),  # or a wrong clock would win every conflict for years
        utc_offset=at.utcoffset() or timedelta(),
        **shared,
    )
