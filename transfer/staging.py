"""Reading a file to its end: masking each entry, leaving out what is known, storing the rest.

The file itself is never stored. A dry run does all of this but the storing.
"""

import hashlib
import json
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from datetime import datetime, timedelta
from typing import Any

import orjson
from django.db.models import Min
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.errors import Invalid
from memories.conversations.window import conclusion
from memories.models import Role
from memories.recall.quoting import without_prompt_blocks
from memories.vocabulary import load_vocabulary
from memories.writing.direct import draft_from
from memories.writing.masking import mask
from transfer.imports import Ended, still_under_way, stop_import
from transfer.known import Known
from transfer.models import Batch, Format, Import, Skip, State, Stop
from transfer.readers.entries import Entry, Noted, Refused, Said, Saved, Skipped
from transfer.readers.files import Part
from transfer.readers.formats import Reader
from transfer.readers.moments import Calendar
from transfer.voice import in_users_voice

logger = logging.getLogger(__name__)

BATCH = 20  # a live message waits for at most one of these
SAVED_BATCH = 250
ROUND = 500
ROUND_SECONDS = 1
MOST_REFUSALS = 1000
TEXTS = {"content", "trigger", "subject", "attribute", "value", "metadata"}
# No check for instructions reads these, and metadata is the bot's own.
NOT_FROM_END_USERS = {"subject", "attribute", "value", "metadata", "conversation_id"}


def stage(
    *,
    run: Import,
    parts: Sequence[Part],
    calendar: Calendar,
    on_progress: Callable[[], object] = lambda: None,
) -> None:
    """Leaves the import running, or else stopped with its cause."""
    user_id, may_restore = run.user.external_id, not run.by_end_user
    reader = Reader(parts, user_id=user_id, calendar=calendar, may_restore=may_restore)
    try:
        stager = _Stager(run)
        for entry in reader.entries():
            stager.take(entry)
            if stager.is_due():
                run.format = reader.format
                stager.flush()
                on_progress()
            time.sleep(0)  # lets a web process's other threads have the interpreter
        if not (run.total or run.refused or run.skipped or stager.waiting):
            raise Invalid(_("The file holds no memories and no messages."))
        run.format = reader.format
        stager.flush(State.DONE if run.dry_run else State.RUNNING)
    except Ended:
        pass
    except Invalid as error:
        stop_import(run=run, why=Stop.UNREADABLE, error=str(error))
    except Exception:
        logger.exception("Import %s broke while reading.", run.pk)
        stop_import(run=run, why=Stop.FAULT)


class _Stager:
    def __init__(self, run: Import) -> None:
        self.waiting: list[Said | Noted | Saved] = []
        self._run, self._known = run, Known(run.user)
        self._vocabulary = load_vocabulary(run.user.bot.vocabulary)
        self._undated = _before_everything(run)
        self._last_said: dict[str, Said] = {}
        self._batch_times: dict[str, datetime] = {}
        self._flushed = time.monotonic()

    def take(self, entry: Entry) -> None:
        match entry:
            case Skipped(reason, count):
                self._skip(reason, count)
            case Refused(place, reason):
                self._run.refused += 1
                if self._run.refused <= MOST_REFUSALS:
                    self._run.refusals.append([place, reason])
            case Said():
                self.waiting.append(self._masked_message(entry))
            case Noted():
                self.waiting.append(self._masked_memory(entry))
            case Saved():
                self.waiting.append(entry)

    def is_due(self) -> bool:
        return len(self.waiting) >= ROUND or time.monotonic() - self._flushed > ROUND_SECONDS

    def flush(self, state: State = State.READING) -> None:
        run, new = self._run, self._known.without(self.waiting)
        sections = [_section(entry) for entry in new]
        self._skip(Skip.KNOWN, len(self.waiting) - len(new) + sections.count("copies"))
        run.messages += sections.count("messages")
        run.memories += sections.count("memories")
        run.state, run.due_at = state, timezone.now()
        with still_under_way(run):
            if not run.dry_run:
                Batch.objects.bulk_create(self._batches(new))
            run.save()
        self.waiting, self._flushed = [], time.monotonic()

    def _skip(self, reason: Skip, count: int) -> None:
        if count:
            self._run.skipped[reason] = self._run.skipped.get(reason, 0) + count

    def _masked_message(self, said: Said) -> Said:
        name = said.conversation_id
        before = self._last_said.pop(name, None) or Said("", "", at=self._undated)
        is_answer = (before.role, said.role) == (Role.ASSISTANT, Role.USER)
        text = mask(without_prompt_blocks(said.content), question=before.content * is_answer)
        # From masked words, since a digest of a short secret would give it away. The message
        # before it tells one "yes" from the next.
        key = said.id or _digest(before.id, said.role, text, said.at and said.at.timestamp())
        said = self._last_said[name] = replace(said, id=key, content=text, at=said.at or before.at)
        if len(self._last_said) > ROUND:
            del self._last_said[next(iter(self._last_said))]
        if self._run.by_end_user and not name.startswith(("chatgpt:", "claude:")):
            name = f"upload:{name}"[:255]  # an end user may not write in the bot's conversations
        text = conclusion(text) if said.role == Role.ASSISTANT else text
        return replace(said, conversation_id=name, content=text)

    def _masked_memory(self, noted: Noted) -> Noted:
        draft = draft_from(noted.item, self._vocabulary)
        if noted.item.keys() <= {"content", "at"}:  # a bare line, as other assistants list them
            # Masked again, since some secrets show only in the first person.
            draft.content = mask(in_users_voice(draft.content))
        item = noted.item | {name: getattr(draft, name) for name in noted.item.keys() & TEXTS}
        barred = NOT_FROM_END_USERS if self._run.by_end_user else set()
        return Noted({name: value for name, value in item.items() if name not in barred})

    def _batches(self, entries: Sequence[Said | Noted | Saved]) -> list[Batch]:
        groups: dict[tuple[str, str | None], list[Any]] = defaultdict(list)
        for entry in entries:
            match entry:
                case Said():
                    groups["messages", entry.conversation_id].append(asdict(entry))
                case Noted():
                    groups["memories", None].append({"at": self._undated} | entry.item)
                case Saved():
                    groups[entry.section, None].append(entry.record)
        size = SAVED_BATCH if self._run.format == Format.BACKUP else BATCH
        return [
            Batch(
                source=self._run,
                section=section,
                at=self._undated if name is None else self._place_of(name, records[start]["at"]),
                entries=orjson.loads(orjson.dumps(records[start : start + size])),
            )
            for (section, name), records in groups.items()
            for start in range(0, len(records), size)
        ]

    def _place_of(self, conversation_id: str, at: datetime) -> datetime:
        """Conversations go oldest first, but each one's messages in the order of the file."""
        self._batch_times[conversation_id] = max(at, self._batch_times.get(conversation_id, at))
        return self._batch_times[conversation_id]


def _before_everything(run: Import) -> datetime:
    """The time for an entry that has none: it may be years old, so it must win no conflict."""
    oldest = run.user.memories.aggregate(at=Min("said_at"))["at"] or run.user.created_at
    return min(oldest, run.user.created_at) - timedelta(seconds=1)


def _section(entry: Said | Noted | Saved) -> str:
    if isinstance(entry, Saved):
        return entry.section
    return "messages" if isinstance(entry, Said) else "memories"


def _digest(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).hexdigest()
