"""Feeding staged batches to the services, one at a time and only while the user's queue is empty.

So a live message waits for one small job at most. Each step stands alone, so any worker, or the
command, takes up an import where another left it.
"""

import logging
import time
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

from django.db import InterfaceError, OperationalError
from django.utils import timezone

from accounts.errors import Conflict
from accounts.models import EndUser
from memories.changes import Overtaken
from memories.models import JobStatus, Status
from memories.writing.by_hand import add_by_hand
from memories.writing.direct import store_memories
from memories.writing.indexing import fill_missing_vectors
from memories.writing.intake import Incoming, receive_messages
from memories.writing.jobs import run_next_job
from transfer.imports import Ended, still_under_way, stop_import
from transfer.models import Batch, Format, Import, State, Stop
from transfer.restoring import restore

logger = logging.getLogger(__name__)

SHIFT_SECONDS = 2
LEASE = timedelta(seconds=30)
PROGRESS = ("state", "fed", "job", "learned", "held", "failed")


def advance_an_import(**which: Any) -> bool:
    """Work for a moment on the import that has waited longest. False when none is free."""
    now = timezone.now()
    due = Import.objects.filter(state=State.RUNNING, due_at__lte=now, **which)
    run = due.select_related("user__bot").order_by("due_at").first()
    if run is None or not due.filter(pk=run.pk).update(due_at=now + LEASE):
        return False
    end = time.monotonic() + SHIFT_SECONDS
    try:
        while run.state == State.RUNNING and time.monotonic() < end:
            with suppress(Conflict, Overtaken):  # a pause or an erasure, which the next step sees
                _step(run)
    except (Ended, EndUser.DoesNotExist):
        pass
    except (InterfaceError, OperationalError):
        raise  # the database is away, and the import goes on when it is back
    except Exception:
        logger.exception("Import %s broke.", run.pk)
        stop_import(run=run, why=Stop.FAULT)
    finally:
        Import.objects.filter(pk=run.pk, due_at=now + LEASE).update(due_at=timezone.now())
    return True


def _step(run: Import) -> None:
    with still_under_way(run):
        run.refresh_from_db(fields=PROGRESS)
        is_busy = run.user.jobs.filter(status=JobStatus.PENDING).exists()
        batch = None if is_busy else _feed_under_lock(run)
    if is_busy:
        if not run_next_job():  # anyone's, since this thread may be the only free one
            time.sleep(0.02)
    elif batch:
        _feed_memories(run, batch)
    elif run.format == Format.BACKUP:
        _embed(run.user)


def _feed_under_lock(run: Import) -> Batch | None:
    """Returns a batch of memories instead, since embedding them must hold no lock."""
    _count_last_job(run)
    batch = run.batches.first()
    if run.format == Format.BACKUP:
        restore(run)
        run.batches.all().delete()
        run.fed, run.state = run.total, State.DONE
    elif batch is None:
        run.state = State.DONE
    elif batch.section == "messages":
        _feed_messages(run, batch)
    run.save(update_fields=PROGRESS)
    return batch if batch and batch.section == "memories" and run.under_way else None


def _count_last_job(run: Import) -> None:
    if job := run.job:
        actions = [action for action, _ in job.changes]
        run.learned += actions.count("created") + actions.count("held")
        run.held += actions.count("held")
        run.failed += job.messages.filter(processed=False).count()
        run.job = None


def _feed_messages(run: Import, batch: Batch) -> None:
    user, name = run.user, batch.entries[0]["conversation_id"]
    messages = [
        Incoming(entry["role"], entry["content"], entry["id"], datetime.fromisoformat(entry["at"]))
        for entry in batch.entries
    ]
    conversation = user.conversations.filter(external_id=name)
    was_active = list(conversation.values_list("active_at", flat=True))
    run.job = receive_messages(user=user, messages=messages, conversation_id=name)
    # "Let's continue" means a conversation with this bot, and they all came after `created_at`.
    ended = min(max(message.at for message in messages if message.at), user.created_at)
    conversation.update(active_at=max([ended, *was_active]))
    run.fed += len(messages)
    batch.delete()


def _feed_memories(run: Import, batch: Batch) -> None:
    """A crash before the batch is deleted feeds it again, and then each memory is a repeat."""
    user, items = run.user, [_item(entry) for entry in batch.entries]
    last_seq, erasures = user.last_seq, user.erasures
    if run.by_end_user:
        stored = add_by_hand(user=user, items=items, hold_sensitive=True, erasures=erasures)
    else:
        stored = store_memories(user=user, items=items, erasures=erasures)
    new = {memory for memory in stored if memory.seq > last_seq}
    with still_under_way(run):
        if run.batches.filter(pk=batch.pk).delete()[0]:
            run.refresh_from_db(fields=PROGRESS)
            run.fed += len(items)
            run.learned += len(new)
            run.held += sum(memory.status == Status.HELD for memory in new)
            run.save(update_fields=PROGRESS)


def _item(entry: dict[str, Any]) -> dict[str, Any]:
    types = {"at": datetime, "valid_until": datetime, "event_date": date}
    return entry | {name: types[name].fromisoformat(entry[name]) for name in types.keys() & entry}


def _embed(user: EndUser) -> None:
    """If the embedder is down or this worker dies, the usual sweep makes the vectors."""
    waiting, before = user.memories.filter(embedder=""), None
    while (count := waiting.count()) not in (0, before):
        fill_missing_vectors()
        before = count
