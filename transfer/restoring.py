"""Putting our own export back, in one transaction, so that no link between memories dangles.

It adds what the user lacks and overwrites nothing. Every id in the file is translated to a row
of this user, so a file can point at nobody else's.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any
from uuid import UUID, uuid4

from django.db.models import Model

from accounts.users import set_paused
from memories.changes import Changes, changing
from memories.language.terms import term_ids
from memories.models import (
    Conversation,
    Flag,
    FlagReason,
    Job,
    Memory,
    MemoryVersion,
    Message,
    Role,
    SeenMessage,
    Status,
)
from memories.vocabulary import load_vocabulary
from memories.writing.indexing import fingerprint, search_text
from memories.writing.queue import enqueue
from memories.writing.reconcile import resolve_conflicts
from profiles.models import MOST_TAGS, Removal, Support, Tag
from transfer.known import other_id
from transfer.models import Import

LINKS = ("replaces", "superseded_by", "newer_rival", "group")
APART = {"id", "sources", "summary_of", "earlier_versions", *LINKS}


def restore(run: Import) -> None:
    """The memories come without vectors, since no model is called under a lock."""
    with changing(run.user) as changes:
        restorer = _Restorer(run, changes)
        restorer.add_conversations()
        restorer.add_messages()
        restorer.add_memories()
        restorer.add_flags()
        restorer.add_tags()
        restorer.add_digests()
        restorer.settle_conflicts()
        if run.batches.filter(section="paused").exists():
            set_paused(user=run.user, paused=True)


class _Restorer:
    def __init__(self, run: Import, changes: Changes) -> None:
        self._run, self._changes, self._user = run, changes, run.user
        self._last_seq = run.user.last_seq
        self._conversations = dict(run.user.conversations.values_list("external_id", "pk"))
        self._older_conversations = set(self._conversations.values())
        self._new_ids: dict[UUID, UUID] = {}
        for records in self._batches("memories"):
            self._new_ids |= self._free_ids(Memory, [UUID(record["id"]) for record in records])
        copies = {UUID(old): UUID(own) for pairs in self._batches("copies") for old, own in pairs}
        self._ids = copies | self._new_ids

    def add_conversations(self) -> None:
        for records in self._batches("conversations"):
            new = {
                name: Conversation(user=self._user, external_id=name, **record)
                for record in records
                if (name := record.pop("id")) not in self._conversations
            }
            Conversation.objects.bulk_create(new.values())
            self._conversations |= {name: row.pk for name, row in new.items()}

    def add_messages(self) -> None:
        summarised: dict[Any, int] = {}
        for records in self._batches("messages"):
            rows = Message.objects.bulk_create(map(self._message, records))
            summarised |= {
                row.conversation_id: row.pk
                for row, record in zip(rows, records, strict=True)
                if record["summarised"] and row.conversation_id not in self._older_conversations
            }
        for key, through in summarised.items():
            self._user.conversations.filter(pk=key).update(summarised_through=through)
        unread = self._user.messages.filter(processed=False, job=None)
        for conversation in set(unread.values_list("conversation", flat=True)):
            unread.filter(conversation=conversation).update(job=Job.objects.create(user=self._user))
            enqueue(self._user)

    def add_memories(self) -> None:
        summarised: set[int | None] = {*self._user.memories.values_list("summary_of", flat=True)}
        for records in self._batches("memories"):
            versions = []
            for record in records:
                memory = self._memory(record)
                conversation = self._conversations.get(record["summary_of"])
                memory.summary_of_id = None if conversation in summarised else conversation
                summarised.add(conversation)
                self._changes.add(memory)
                self._run.held += memory.status == Status.HELD
                versions += [self._version(memory, edit) for edit in record["earlier_versions"]]
            self._changes.flush()
            MemoryVersion.objects.bulk_create(versions)
        self._run.learned += len(self._new_ids)

    def add_flags(self) -> None:
        for records in self._batches("flags"):
            Flag.objects.bulk_create(
                Flag(
                    **record | {"memory_id": key},
                    bot_id=self._user.bot_id,
                    urgency=FlagReason.values.index(record["reason"]),
                )
                for record in records
                if (key := self._new_ids.get(UUID(record["memory_id"])))
            )

    def add_tags(self) -> None:
        """A user who had memories already gets tags from the next rebuild, of old and new."""
        if self._user.tags.exists():
            return
        records = next(self._batches("tags"), [])[:MOST_TAGS]
        by_id = {UUID(record["id"]): record for record in records}
        for position, (old, key) in enumerate(self._free_ids(Tag, list(by_id)).items()):
            ids = [self._new_ids.get(UUID(name)) for name in by_id[old]["memory_ids"]]
            if ids and all(ids):
                tag = self._user.tags.create(id=key, label=by_id[old]["label"], position=position)
                Support.objects.bulk_create(
                    Support(tag=tag, memory=memory, version=memory.version)
                    for memory in self._user.memories.light().filter(pk__in=filter(None, ids))
                )

    def add_digests(self) -> None:
        for digests in self._batches("seen_messages"):
            seen = [SeenMessage(user=self._user, digest=digest) for digest in digests]
            SeenMessage.objects.bulk_create(seen, ignore_conflicts=True)
        for digests in self._batches("removed_tags"):
            removals = [Removal(user=self._user, digest=digest) for digest in digests]
            Removal.objects.bulk_create(removals, ignore_conflicts=True)

    def settle_conflicts(self) -> None:
        """Where the user had a value of their own, the one that was said last stands."""
        vocabulary = load_vocabulary(self._user.bot.vocabulary)
        active = self._user.memories.light().active().exclude(attribute="")
        slots = defaultdict(list)
        for memory in active.filter(seq__lte=self._last_seq):
            if vocabulary.is_single(memory.attribute):
                slots[memory.subject, memory.attribute].append(memory)
        for memory in active.filter(seq__gt=self._last_seq, attribute__in=[a for _, a in slots]):
            resolve_conflicts(self._changes, memory, slots[memory.subject, memory.attribute])

    def _batches(self, section: str) -> Iterator[list[Any]]:
        batches = self._run.batches.filter(section=section)
        return batches.values_list("entries", flat=True).iterator(chunk_size=4)

    def _free_ids(self, model: type[Model], keys: list[UUID]) -> dict[UUID, UUID]:
        """Each keeps its id unless that is taken."""
        choices = {key: (key, other_id(self._user, key), uuid4()) for key in keys}
        rows = model._default_manager.filter(pk__in=[k for ks in choices.values() for k in ks])
        taken = set(rows.values_list("pk", flat=True))
        return {key: next(k for k in choices[key] if k not in taken) for key in keys}

    def _own(self, name: str | None) -> UUID | None:
        return self._ids.get(UUID(name)) if name else None

    def _message(self, record: dict[str, Any]) -> Message:
        at = datetime.fromisoformat(record["at"])
        same = ("role", "content", "remember", "processed", "metadata", "valid_until")
        return Message(
            user=self._user,
            conversation_id=self._conversations.get(record["conversation_id"]),
            external_id=record["id"] or "",
            at=at,
            utc_offset=at.utcoffset() or timedelta(),
            **{name: record[name] for name in same},
        )

    def _memory(self, record: dict[str, Any]) -> Memory:
        memory = Memory(
            id=self._own(record["id"]),
            sources=[source | {"message": self._key_of(source)} for source in record["sources"]],
            **{f"{link}_id": self._own(record[link]) for link in LINKS},
            **{name: value for name, value in record.items() if name not in APART},
        )
        memory.fingerprint = fingerprint(memory.content)
        memory.terms = term_ids(search_text(memory))
        return memory

    def _version(self, memory: Memory, snapshot: dict[str, Any]) -> MemoryVersion:
        replaces = self._own(snapshot["replaces"])
        ids = {"id": str(memory.pk), "replaces": replaces and str(replaces)}
        return MemoryVersion(memory=memory, snapshot=snapshot | ids)

    def _key_of(self, source: dict[str, Any]) -> int | str | None:
        """Summaries and erasure find a memory's message, and its siblings, by this key."""
        if not source["quote"]:
            return None
        conversation, name = source["conversation_id"], source["message_id"] or ""
        for key, content in self._said.get((conversation, name), ()):
            if name or source["quote"] in content:
                return key
        return f"{conversation}/{name}"  # the message is gone

    @cached_property
    def _said(self) -> dict[tuple[str | None, str], list[tuple[int, str]]]:
        said = defaultdict(list)
        fields = ("conversation__external_id", "external_id", "pk", "content")
        messages = self._user.messages.filter(role=Role.USER).values_list(*fields)
        for conversation, name, key, content in messages.iterator():
            said[conversation, name].append((key, "" if name else content))
        return said
