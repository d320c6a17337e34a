import logging
import threading
from collections.abc import Callable, Sequence

from celery import shared_task

from memories.evaluation.calibration import calibrate_new_embedder
from memories.evaluation.daily import evaluate_today
from memories.providers.remote import ProviderError
from memories.upkeep.chores import FREQUENT, HOURLY, Chore, run_chore

logger = logging.getLogger(__name__)

SHIFT_SECONDS = 5  # for each chore, so that none starves the next

_tidying, _forgetting, _evaluating = threading.Lock(), threading.Lock(), threading.Lock()


@shared_task
def tidy() -> None:
    if _work_a_shift(FREQUENT, _tidying):
        tidy.delay()


@shared_task
def forget() -> None:
    if _work_a_shift(HOURLY, _forgetting):
        forget.delay()


@shared_task
def evaluate() -> None:
    with _evaluating:
        _try_shipped_set(evaluate_today)


@shared_task
def calibrate() -> None:
    if not _evaluating.locked():  # a slow embedder must not collect the worker's threads
        with _evaluating:
            _try_shipped_set(calibrate_new_embedder)


def _try_shipped_set(run: Callable[[], object]) -> None:
    try:
        run()
    except ProviderError as error:
        logger.warning("The shipped evaluation set will be run later: %s", error)


def _work_a_shift(chores: Sequence[Chore], running: threading.Lock) -> bool:
    """Whether to go on at once. A backlog takes only one of a worker's threads."""
    if not running.acquire(blocking=False):
        return False
    try:
        outcomes = [run_chore(chore, seconds=SHIFT_SECONDS) for chore in chores]
    finally:
        running.release()
    return any(outcome.out_of_time and not outcome.failed_steps for outcome in outcomes)
