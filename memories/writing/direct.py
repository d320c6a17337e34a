"""The deliberate way in: a bot stores or edits a memory as given, with no gate and no hold."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from accounts.errors import Conflict
from accounts.models import EndUser
from memories.changes import Changes, changing
from memories.language import dates
from memories.models import Kind, Memory, MemoryVersion, Status
from memories.models.memory import MAX_CONTENT
from memories.shapes import memory_json
from memories.vocabulary import Vocabulary, load_vocabulary
from memories.writing.indexing import make_searchable, search_fields
from memories.writing.masking import mask, mask_json
from memories.writing.reconcile import add_repeat, resolve_conflicts

MAX_MEMORIES = 1000


def store_memories(
    *, user: EndUser, items: Sequence[Mapping[str, Any]], erasures: int | None = None
) -> list[Memory]:
    """One memory for each item: the new one, or the identical one that was there already.

    An item has `content`, and may have `at`, `conversation_id` and other fields of `Memory`.
    """
    refuse_if_paused(user)
    vocabulary = load_vocabulary(user.bot.vocabulary)
    drafts = [draft_from(item, vocabulary) for item in items]
    make_searchable(user, drafts)
    with changing(user, erasures=erasures) as changes:
        refuse_if_paused(user)
        shelf = _Shelf(changes, drafts, vocabulary)
        return [shelf.take(draft) for draft in drafts]


def edit_memory(
    *,
    user: EndUser,
    memory_id: UUID,
    values: Mapping[str, Any],
    version: int | None = None,
    hold: str = "",
) -> Memory:
    """Keep the id and raise the version. `hold` is a reason to hold the result for review."""
    vocabulary = load_vocabulary(user.bot.vocabulary)
    before = user.memories.light().get(pk=memory_id)
    values = _cleaned(
        {"attribute": before.attribute, "subject": before.subject, **values}, vocabulary
    )
    if "content" in values and before.value not in values["content"]:
        values.setdefault("value", "")  # it described the old sentence
    if values.get("kind") == Kind.EVENT and not values.get("event_date", before.event_date):
        values["event_date"] = _day_of(values.get("content", before.content), before.said_at)
    values = {name: value for name, value in values.items() if getattr(before, name) != value}
    if values.keys() & {"content", "trigger"}:
        worded = Memory(
            **{name: values.get(name, getattr(before, name)) for name in ("content", "trigger")}
        )
        make_searchable(user, [worded])
        values |= search_fields(worded) | {"last_said_at": timezone.now()}

    with changing(user) as changes:
        memory = user.memories.get(pk=memory_id)
        if memory.version != (version or before.version):
            raise Conflict(f"The memory is now at version {memory.version}.", field="version")
        if memory.status not in (Status.ACTIVE, Status.HELD):
            raise Conflict(f"A memory that is {memory.status} cannot be edited.")
        if not values:
            return memory
        MemoryVersion.objects.create(memory=memory, snapshot=memory_json(memory))
        changes.set(memory, **values, version=memory.version + 1)
        if hold:
            changes.hold(memory, hold)
        elif memory.status == Status.ACTIVE and values.keys() & {"subject", "attribute"}:
            _Shelf(changes, [memory], vocabulary).claim_slot(memory)
    return memory


def refuse_if_paused(user: EndUser) -> None:
    if user.paused:
        raise Conflict("This user has paused their memory.", field="user_id")


def _day_of(event: str, said_at: datetime) -> date:
    return dates.event_date(event, said_at) or said_at.date()


def draft_from(item: Mapping[str, Any], vocabulary: Vocabulary) -> Memory:
    values, now = _cleaned(item, vocabulary), timezone.now()
    at, conversation_id = values.pop("at", None) or now, values.pop("conversation_id", None)
    memory = Memory(**values, said_at=min(at, now), last_said_at=min(at, now))
    if "core" not in values:
        memory.core = vocabulary.is_core(memory.subject, memory.attribute)
    if memory.kind == Kind.EVENT and not memory.event_date:
        memory.event_date = _day_of(memory.content, at)
    if conversation_id:
        memory.sources = [{"conversation_id": conversation_id, "message_id": None, "quote": ""}]
    return memory


def _cleaned(item: Mapping[str, Any], vocabulary: Vocabulary) -> dict[str, Any]:
    """Masked, and with the subject and attribute as the vocabulary's keys."""
    values = dict(item)
    for name in values.keys() & {"content", "trigger"}:
        values[name] = mask(values[name])[:MAX_CONTENT]
    if "metadata" in values:
        values["metadata"] = mask_json(values["metadata"], beside=item.get("content", ""))
    attribute = values["attribute"] = vocabulary.attribute(mask(values.get("attribute", "")))[:100]
    subject = vocabulary.subject(mask(values.get("subject", "")))[:100]
    values["subject"] = subject or ("user" if attribute else "")
    if value := values.get("value"):
        # A value is a secret when the sentence or the attribute says so.
        hidden = value in item.get("content", "") and value not in values["content"]
        values["value"] = "" if hidden else mask_json({attribute: value})[attribute]
        if not hidden and values["value"] != value and "content" in values:
            values["content"] = values["content"].replace(value, values["value"])[:MAX_CONTENT]
    return values


class _Shelf:
    """The memories that a batch could be identical to, or could supersede."""

    def __init__(self, changes: Changes, drafts: Sequence[Memory], vocabulary: Vocabulary) -> None:
        self._changes, self._vocabulary = changes, vocabulary
        self._by_sentence: dict[int, list[Memory]] = defaultdict(list)
        self._by_slot: dict[tuple[str, str], list[Memory]] = defaultdict(list)
        slots = {draft.attribute for draft in drafts if vocabulary.is_single(draft.attribute)}
        stored = changes.user.memories.light().filter(
            Q(
                fingerprint__in=[d.fingerprint for d in drafts],
                status__in=[Status.ACTIVE, Status.SUPERSEDED],
            )
            | Q(attribute__in=slots, status=Status.ACTIVE)
        )
        for memory in stored.exclude(pk__in=[d.pk for d in drafts if d.seq]):
            self._by_sentence[memory.fingerprint].append(memory)
            self._by_slot[memory.subject, memory.attribute].append(memory)

    def take(self, draft: Memory) -> Memory:
        for twin in self._by_sentence[draft.fingerprint]:
            if _is_identical(draft, twin):
                if twin.status == Status.ACTIVE:
                    add_repeat(self._changes, twin, draft)
                return twin
        self._changes.add(draft)
        self._by_sentence[draft.fingerprint].append(draft)
        self.claim_slot(draft)
        return draft

    def claim_slot(self, memory: Memory) -> None:
        if self._vocabulary.is_single(memory.attribute):
            slot = self._by_slot[memory.subject, memory.attribute]
            resolve_conflicts(self._changes, memory, slot)
            slot[:] = [other for other in (*slot, memory) if other.status == Status.ACTIVE]


def _is_identical(draft: Memory, twin: Memory) -> bool:
    current = twin.status_at(timezone.now()) == Status.ACTIVE
    same_triple = all(
        getattr(draft, name) in ("", getattr(twin, name))
        for name in ("subject", "attribute", "value")
    )
    # An outdated value that is sent again with its own old time is not news either.
    known = current or draft.said_at == twin.said_at
    return known and same_triple and draft.event_date == twin.event_date
