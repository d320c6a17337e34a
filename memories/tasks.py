"""Celery's entry points. They take no user text, and hold no logic."""

import time

from celery import shared_task

from memories.conversations.summaries import finish_idle_conversations
from memories.writing import indexing
from memories.writing.jobs import run_next_job
from memories.writing.queue import wake_worker

SHIFT_SECONDS = 2


@shared_task
def work() -> None:
    """Run due jobs for a moment, then queue up again so that other tasks get a thread."""
    end = time.monotonic() + SHIFT_SECONDS
    while run_next_job():
        if time.monotonic() > end:
            return wake_worker()
    return None


@shared_task
def fill_missing_vectors() -> None:
    indexing.fill_missing_vectors()


@shared_task
def finish_conversations() -> None:
    finish_idle_conversations()
