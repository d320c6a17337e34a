"""Celery's entry points. They take no user text, and hold no logic."""

import threading
import time

from celery import shared_task
from django.conf import settings

from memories.conversations.summaries import finish_idle_conversations
from memories.writing import indexing, outages
from memories.writing.jobs import run_next_job
from memories.writing.queue import wake_worker

SHIFT_SECONDS = 2

# The worker has a few threads more than this, for the periodic tasks.
_shifts = threading.BoundedSemaphore(settings.WORKER_THREADS)


@shared_task
def work() -> None:
    """Run due jobs for a moment. A wake-up that finds all hands busy is dropped: none pile up."""
    if not _shifts.acquire(blocking=False):
        return
    try:
        end = time.monotonic() + SHIFT_SECONDS
        while (found := run_next_job()) and time.monotonic() < end:
            pass
    finally:
        _shifts.release()
    if found:
        wake_worker()


@shared_task
def resume_jobs() -> None:
    outages.resume_all_jobs()


@shared_task
def fill_missing_vectors() -> None:
    indexing.fill_missing_vectors()


@shared_task
def finish_conversations() -> None:
    finish_idle_conversations()
