"""Running a job: batch by batch, with retries, to an end that is either done or visibly failed."""

import contextlib
import logging
from collections.abc import Iterator

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from accounts.models import EndUser
from accounts.users import lock_user
from memories.changes import Overtaken
from memories.conversations.summaries import roll_summary
from memories.models import Conversation, Job, JobStatus, Turn
from memories.providers.llm import llm_enabled
from memories.providers.remote import BadReply, ProviderError
from memories.tally import tally
from memories.writing.pipeline import read_messages
from memories.writing.queue import LeaseLost, check_lease, claim_turn, end_turn, keeping_lease

logger = logging.getLogger(__name__)

# Messages and characters in a batch. The LLM's fits a small model's context with its reply.
LOCAL_BATCH = (100, 50_000)
LLM_BATCH = (12, 3000)


def run_next_job() -> bool:
    """False when no job is due."""
    if (turn := claim_turn()) is None:
        return False
    # An erased user has taken their job along, and a lost turn is another worker's.
    with contextlib.suppress(EndUser.DoesNotExist, LeaseLost), keeping_lease(turn):
        user = EndUser.objects.select_related("bot").get(pk=turn.user_id)
        job = user.jobs.filter(status=JobStatus.PENDING).order_by("created_at").first()
        fault = _attempt(job, turn) if job else None
        with transaction.atomic():
            lock_user(user)
            check_lease(turn)
            end_turn(turn, delay=_conclude(job, fault) if job else 0)
    return True


def _attempt(job: Job, turn: Turn) -> ProviderError | None:
    if job.attempts > len(settings.JOB_RETRY_SECONDS):
        return ProviderError("The worker stopped each time that it ran this job.")
    job.attempts += 1  # counted first, so that a job that kills its worker ends too
    Job.objects.filter(pk=job.pk).update(attempts=job.attempts)
    try:
        return _read_all(job, turn)
    except (EndUser.DoesNotExist, LeaseLost):
        raise
    except Exception as error:
        logger.exception("Job %s broke.", job.pk)
        return ProviderError(f"An internal error ({type(error).__name__}); see the worker's log.")


def _read_all(job: Job, turn: Turn) -> ProviderError | None:
    fault = None
    for keys in _batches(job):
        try:
            _read_batch(job, turn, keys)
        except ProviderError as error:
            fault = error
            Job.objects.filter(pk=job.pk).update(tokens=F("tokens") + error.tokens)
            tally(job.user.bot_id, llm_tokens=error.tokens)
            if not isinstance(error, BadReply):  # one refused batch must not cost the others
                break
    if conversation := Conversation.objects.filter(messages__job=job).first():
        conversation.user = job.user
        with contextlib.suppress(Overtaken):  # the next job rolls it further
            roll_summary(conversation)
    return fault


def _read_batch(job: Job, turn: Turn, keys: list[int]) -> None:
    while True:
        # After an erasure the batch is read again, from messages that have been scrubbed.
        with contextlib.suppress(Overtaken):
            return read_messages(job, turn, keys)


def _batches(job: Job) -> Iterator[list[int]]:
    most, room = LLM_BATCH if llm_enabled() else LOCAL_BATCH
    if llm_enabled() and job.attempts > 2:
        most = 2  # an exchange at a time, in case one message spoils its batch
    batch: list[int] = []
    used = 0
    for key, content in job.messages.filter(processed=False).values_list("pk", "content"):
        if batch and (len(batch) == most or used + len(content) > room):
            yield batch
            batch, used = [], 0
        batch.append(key)
        used += len(content)
    if batch:
        yield batch


def _conclude(job: Job, fault: ProviderError | None) -> float:
    """Record how the attempt ended, and return the seconds until the user's next turn."""
    row, delays = Job.objects.filter(pk=job.pk), settings.JOB_RETRY_SECONDS
    if fault and job.attempts <= len(delays):
        row.update(error=str(fault))
        return float(max(delays[job.attempts - 1], fault.retry_after))
    status = JobStatus.FAILED if fault else JobStatus.DONE
    row.update(status=status, error=str(fault or ""), finished_at=timezone.now())
    return 0
