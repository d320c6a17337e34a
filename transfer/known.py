"""What a user has already, so that importing twice adds nothing and a dry run can say so."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID, uuid5

from django.db.models import Q

from accounts.models import EndUser
from memories.models import Kind, Memory, Status
from memories.writing.indexing import fingerprint
from memories.writing.intake import message_digest
from transfer.readers.entries import Noted, Said, Saved

ROUNDING = timedelta(minutes=1)  # a spreadsheet drops the seconds


class Known:
    def __init__(self, user: EndUser) -> None:
        self._user = user
        self._in_file: set[int] = set()

    def without(self, entries: Sequence[Said | Noted | Saved]) -> list[Said | Noted | Saved]:
        said = [entry for entry in entries if isinstance(entry, Said)]
        noted = [entry for entry in entries if isinstance(entry, Noted)]
        saved = [entry for entry in entries if isinstance(entry, Saved)]
        return [*self._unseen(said), *self._unnoted(noted), *self._unrestored(saved)]

    def _unseen(self, messages: list[Said]) -> list[Said]:
        digests = [message_digest(said.conversation_id, said.id) for said in messages]
        rows = self._user.seen_messages.filter(digest__in=digests)
        seen = set(rows.values_list("digest", flat=True))
        return [
            said
            for said, digest in zip(messages, digests, strict=True)
            if digest not in seen and self._is_first(digest)
        ]

    def _unnoted(self, notes: list[Noted]) -> list[Noted]:
        marks = [fingerprint(noted.item["content"]) for noted in notes]
        twins = defaultdict(list)
        for memory in self._user.memories.light().filter(fingerprint__in=marks):
            twins[memory.fingerprint].append(memory)
        return [
            noted
            for noted, mark in zip(notes, marks, strict=True)
            if not any(_covers(twin, noted.item) for twin in twins[mark])
            and self._is_first((mark, *map(noted.item.get, ("at", "event_date", "subject"))))
        ]

    def _unrestored(self, saved: list[Saved]) -> list[Saved]:
        """A known memory is left as a pair of ids, since the new ones may point at it."""
        memories = [entry.record for entry in saved if entry.section == "memories"]
        messages = [entry.record for entry in saved if entry.section == "messages"]
        copies = self._copies(memories)
        times = [datetime.fromisoformat(message["at"]) for message in messages]
        stored = self._user.messages.filter(at__in=times)
        told = set(stored.values_list("conversation__external_id", "external_id", "role", "at"))
        return [
            *(entry for entry in saved if entry.section not in ("memories", "messages")),
            *(
                Saved("messages", m)
                for m, at in zip(messages, times, strict=True)
                if (m["conversation_id"], m["id"] or "", m["role"], at) not in told
            ),
            *(
                Saved("copies", [m["id"], str(copies[m["id"]])])
                if m["id"] in copies
                else Saved("memories", m)
                for m in memories
                if self._is_first(m["id"])
            ),
        ]

    def _copies(self, records: Sequence[Mapping[str, Any]]) -> dict[str, UUID]:
        """By id, by the id that an earlier import gave it, or by its words and time of storing."""
        keys = {r["id"]: (UUID(r["id"]), other_id(self._user, UUID(r["id"]))) for r in records}
        marks = {
            r["id"]: (fingerprint(r["content"]), datetime.fromisoformat(r["created_at"]))
            for r in records
        }
        stored = self._user.memories.filter(
            Q(pk__in=[key for pair in keys.values() for key in pair])
            | Q(fingerprint__in=[mark for mark, _ in marks.values()])
        )
        own: dict[Hashable, UUID] = {}
        for key, mark, created_at in stored.values_list("pk", "fingerprint", "created_at"):
            own[key] = own[mark, created_at] = key
        return {
            name: own[sign] for name in keys for sign in (marks[name], *keys[name]) if sign in own
        }

    def _is_first(self, key: Hashable) -> bool:
        before = len(self._in_file)
        self._in_file.add(hash(key))
        return len(self._in_file) > before


def other_id(user: EndUser, key: UUID) -> UUID:
    """The id for a copy of a row whose own id someone else holds. The same at each import."""
    return uuid5(key, str(user.pk))


def _covers(twin: Memory, item: Mapping[str, Any]) -> bool:
    """Whether the item tells nothing that this memory of the same words does not."""
    if twin.status == Status.TRASHED or item.get("event_date") not in (None, twin.event_date):
        return False
    if item.get("subject") not in (None, "", twin.subject):
        return False
    if (at := item.get("at")) is None:
        return True
    if twin.kind == Kind.EVENT:  # the same words on another day are another event
        return bool(abs(at - twin.said_at) < ROUNDING)
    return bool(at < twin.last_said_at + ROUNDING)
