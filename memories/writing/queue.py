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
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from accounts.errors import Conflict
from accounts.models import Bot, EndUser
from accounts.users import lock_user
from memories.connection import release_connection
from memories.models import Job, JobStatus, Turn

logger = logging.getLogger(__name__)

JOIN_QUEUE = """
    INSERT INTO memories_turn (user_id, bot_id, due_at) VALUES (%s, %s, %s) ON CONFLICT DO NOTHING
"""

_waiting_places = threading.BoundedSemaphore(settings.WEB_THREADS // 2)


class LeaseLost(Exception):
    """Another worker has the user's turn now."""


def enqueue(user: EndUser) -> None:
    """Call it under the user's lock, in the transaction that makes a job pending."""
    with connection.cursor() as cursor:
        cursor.execute(JOIN_QUEUE, [user.pk, user.bot_id, timezone.now()])
        if cursor.rowcount:  # else a worker is on its way, and stays until nothing is due
            transaction.on_commit(wake_worker)


def wake_worker() -> None:
    try:
        current_app.send_task("memories.tasks.work")
    except Exception as error:  # noqa: BLE001 - each broker has its own; the job is safe either way
        logger.warning("No worker was woken (%s); the sweep will.", type(error).__name__)


def claim_turn() -> Turn | None:
    """Bots draw lots and their users queue, so that nobody's flood starves the others."""
    due = Turn.objects.filter(due_at__lte=timezone.now())
    bots = Bot.objects.filter(Exists(due.filter(bot=OuterRef("pk")))).order_by("?")
    for bot_id in bots.values_list("pk", flat=True):
        with transaction.atomic():
            free = due.filter(bot=bot_id).select_for_update(skip_locked=True)
            if turn := free.order_by("due_at").first():
                turn.lease, turn.due_at = uuid.uuid4(), _lease_end()
                turn.save(update_fields=["lease", "due_at"])
                return turn
    return None


def check_lease(turn: Turn) -> None:
    """Call it in each transaction that writes, so that a stalled worker's result is dropped."""
    if not _ours(turn).update(due_at=_lease_end()):
        raise LeaseLost


@contextmanager
def keeping_lease(turn: Turn) -> Iterator[None]:
    """Renew the lease for as long as this process lives, however slow the model is."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(settings.JOB_LEASE_SECONDS / 4):
            try:
                _ours(turn).update(due_at=_lease_end())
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
    if Job.objects.filter(user=turn.user_id, status=JobStatus.PENDING).exists():
        _ours(turn).update(lease=None, due_at=timezone.now() + timedelta(seconds=delay))
    else:
        _ours(turn).delete()


def replay_job(*, job: Job) -> None:
    """Run a failed job again, on those of its messages that were not yet read."""
    with transaction.atomic():
        lock_user(job.user)
        failed = Job.objects.filter(pk=job.pk, status=JobStatus.FAILED)
        if not failed.update(status=JobStatus.PENDING, attempts=0, error="", finished_at=None):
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


def _ours(turn: Turn) -> QuerySet[Turn]:
    return Turn.objects.filter(pk=turn.pk, lease=turn.lease)


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)
