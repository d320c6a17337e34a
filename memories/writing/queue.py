"""Whose job runs next. Users take turns, one job at a time and in order, under a lease."""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from celery import current_app
from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from accounts.errors import Conflict
from accounts.models import EndUser
from accounts.users import lock_user
from memories.connection import release_connection
from memories.models import Job, JobStatus, Turn

logger = logging.getLogger(__name__)

# These run for every message, and the ORM takes longer to build one than PostgreSQL to run it.
JOIN_QUEUE = """
    INSERT INTO memories_turn (user_id, bot_id, due_at) VALUES (%s, %s, %s) ON CONFLICT DO NOTHING
"""
CLAIM_TURN = """
    WITH bots AS MATERIALIZED (
        SELECT id FROM accounts_bot bot
        WHERE EXISTS (SELECT FROM memories_turn WHERE bot_id = bot.id AND due_at <= %(now)s)
        ORDER BY random()
    )
    UPDATE memories_turn SET lease = %(lease)s, due_at = %(end)s
    WHERE user_id = (
        SELECT first.user_id FROM bots, LATERAL (
            SELECT user_id FROM memories_turn WHERE bot_id = bots.id AND due_at <= %(now)s
            ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED
        ) first
        LIMIT 1
    )
    RETURNING *
"""
MOVE_TURN = "UPDATE memories_turn SET lease = %s, due_at = %s WHERE user_id = %s AND lease = %s"
LEAVE_QUEUE = """
    DELETE FROM memories_turn turn WHERE user_id = %s AND lease = %s
    AND NOT EXISTS (SELECT FROM memories_job WHERE user_id = turn.user_id AND status = 'pending')
"""

REPLAYED = {"status": JobStatus.PENDING, "attempts": 0, "error": "", "finished_at": None}

_waiting_places = threading.BoundedSemaphore(settings.WEB_THREADS // 2)


class LeaseLost(Exception):
    """Another worker has the user's turn now."""


def enqueue(user: EndUser) -> None:
    """Call it under the user's lock, in the transaction that makes a job pending."""
    # If the user is queued already, a worker is on its way, and it stays until nothing is due.
    if _changes_a_row(JOIN_QUEUE, user.pk, user.bot_id, timezone.now()):
        transaction.on_commit(wake_worker)


def wake_worker() -> None:
    try:
        current_app.send_task("memories.tasks.work")
    except Exception as error:  # noqa: BLE001 - each broker has its own; the job is safe either way
        logger.warning("No worker was woken (%s); the sweep will.", type(error).__name__)


def claim_turn() -> Turn | None:
    """Bots draw lots and their users queue, so that nobody's flood starves the others."""
    terms = {"now": timezone.now(), "lease": uuid.uuid4(), "end": _lease_end()}
    return next(iter(Turn.objects.raw(CLAIM_TURN, terms)), None)


def check_lease(turn: Turn) -> None:
    """Call it in each transaction that writes, so that a stalled worker's result is dropped."""
    if not _renew(turn):
        raise LeaseLost


@contextmanager
def keeping_lease(turn: Turn) -> Iterator[None]:
    """Renew the lease for as long as this process lives, however slow the model is."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(settings.JOB_LEASE_SECONDS / 4):
            try:
                _renew(turn)
            except DatabaseError:
                logger.warning("A lease could not be renewed.")
            finally:
                release_connection()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def end_turn(turn: Turn, *, delay: float = 0) -> None:
    """Go to the back of the queue, or leave it. Call it under the user's lock."""
    ours, due_at = (turn.user_id, turn.lease), timezone.now() + timedelta(seconds=delay)
    if not (_changes_a_row(LEAVE_QUEUE, *ours) or _changes_a_row(MOVE_TURN, None, due_at, *ours)):
        raise LeaseLost


def replay_job(*, job: Job) -> None:
    """Run a failed job again, on those of its messages that were not yet read."""
    with transaction.atomic():
        lock_user(job.user)
        failed = Job.objects.filter(pk=job.pk, status=JobStatus.FAILED)
        if not failed.update(**REPLAYED, outages=0):
            raise Conflict("Only a failed job can be replayed.")
        enqueue(job.user)
    job.refresh_from_db()


def wait_for(job: Job) -> None:
    """Return when the job ends or time is up; at once, if half the web threads wait already."""
    if job.status != JobStatus.PENDING or not _waiting_places.acquire(blocking=False):
        return
    try:
        start = time.monotonic()
        pending = Job.objects.filter(pk=job.pk, status=JobStatus.PENDING)
        while (waited := time.monotonic() - start) < settings.JOB_WAIT_SECONDS:
            release_connection()
            time.sleep(min(0.015 + waited / 10, 0.5))
            if not pending.exists():
                job.refresh_from_db()
                return
    finally:
        _waiting_places.release()


def _renew(turn: Turn) -> bool:
    return _changes_a_row(MOVE_TURN, turn.lease, _lease_end(), turn.user_id, turn.lease)


def _changes_a_row(statement: str, *values: int | datetime | uuid.UUID | None) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return bool(cursor.rowcount)


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)
