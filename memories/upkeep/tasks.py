import threading
from collections.abc import Sequence

from celery import shared_task

from memories.upkeep.chores import FREQUENT, HOURLY, Chore, run_chore

SHIFT_SECONDS = 5  # for each chore, so that none starves the next

_tidying, _forgetting = threading.Lock(), threading.Lock()


@shared_task
def tidy() -> None:
    if _work_a_shift(FREQUENT, _tidying):
        tidy.delay()


@shared_task
def forget() -> None:
    if _work_a_shift(HOURLY, _forgetting):
        forget.delay()


def _work_a_shift(chores: Sequence[Chore], running: threading.Lock) -> bool:
    """Whether to go on at once. A backlog takes only one of a worker's threads."""
    if not running.acquire(blocking=False):
        return False
    try:
        outcomes = [run_chore(chore, seconds=SHIFT_SECONDS) for chore in chores]
    finally:
        running.release()
    return any(outcome.out_of_time and not outcome.failed_steps for outcome in outcomes)
