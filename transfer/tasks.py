"""Celery's entry points. They take no user text, and hold no logic."""

from celery import shared_task

from transfer import imports
from transfer.feeding import advance_an_import


@shared_task
def advance_imports() -> None:
    """Queues up again after each shift, so that other tasks get a thread."""
    if advance_an_import():
        advance_imports.delay()


@shared_task
def tidy_imports() -> None:
    imports.tidy_imports()
