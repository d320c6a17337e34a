"""Running a job: batch by batch, with retries, to an end that is either done or visibly failed."""

import contextlib
import logging
from collections.abc import Iterator

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from accounts.models import EndUser
from accounts.users import lock_user
from memories.changes import Overtaken
from memories.conversations.summaries import roll_summary
from memories.models import Conversation, Job, JobStatus, Message, Role, Turn
from memories.providers.llm import llm_enabled
from memories.providers.remote import BadReply, ProviderError, Unavailable
from memories.writing.outages import resume_jobs_of
from memories.writing.pipeline import read_messages
from memories.writing.queue import LeaseLost, claim_turn, end_turn, keeping_lease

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
        outage = resume_jobs_of(turn.user_id)
        pending = Job.objects.filter(user=turn.user_id, status=JobStatus.PENDING)
        job = pending.select_related("user__bot").order_by("created_at").first()
        fault = _attempt(job, turn, outage) if job else None
        with transaction.atomic():
            lock_user(job.user if job else turn.user)
            end_turn(turn, delay=_conclude(job, fault) if job else 0)
    return True


def _attempt(job: Job, turn: Turn, outage: Unavailable | None) -> ProviderError | None:
    if job.attempts > len(settings.JOB_RETRY_SECONDS):
        return ProviderError("The worker stopped each time that it ran this job.")
    job.attempts += 1  # counted first, so that a job that kills its worker ends too
    Job.objects.filter(pk=job.pk).update(attempts=job.attempts)
    if outage:
        return outage
    try:
        while True:
            with contextlib.suppress(Overtaken):
                return _read_all(job, turn)
            job.user.refresh_from_db()  # and start over, from what the erasure has left
    except (EndUser.DoesNotExist, LeaseLost):
        raise
    except Exception as error:
        logger.exception("Job %s broke.", job.pk)
        return ProviderError(f"An internal error ({type(error).__name__}); see the worker's log.")


def _read_all(job: Job, turn: Turn) -> ProviderError | None:
    messages = list(job.messages.filter(processed=False).select_related("conversation"))
    fault = None
    for batch in _batches(messages, attempt=job.attempts):
        fault = read_messages(job, turn, batch) or fault
        if fault and not isinstance(fault, BadReply):  # a refused batch must not cost the others
            return fault
    if messages and (conversation := messages[0].conversation):
        conversation.user = job.user
        with contextlib.suppress(Overtaken, Conversation.DoesNotExist):  # the next job catches up
            roll_summary(conversation)
    return fault


def _batches(messages: list[Message], *, attempt: int) -> Iterator[list[Message]]:
    most, room = LLM_BATCH if llm_enabled() else LOCAL_BATCH
    if llm_enabled() and attempt > 2:
        most = 1  # in case one message spoils its batch
    batch: list[Message] = []
    used = 0
    for message in messages:
        size = len(message.content) if message.role == Role.USER else 0
        if batch and (len(batch) == most or used + size > room):
            yield batch
            batch, used = [], 0
        batch.append(message)
        used += size
    if batch:
        yield batch


def _conclude(job: Job, fault: ProviderError | None) -> float:
    """Record how the attempt ended, and return the seconds until the user's next turn."""
    row, delays = Job.objects.filter(pk=job.pk), settings.JOB_RETRY_SECONDS
    if fault and job.attempts <= len(delays):
        row.update(error=str(fault))
        return float(max(delays[job.attempts - 1], fault.retry_after))
    status = JobStatus.FAILED if fault else JobStatus.DONE
    outages = job.outages + 1 if isinstance(fault, Unavailable) else 0
    row.update(status=status, error=str(fault or ""), outages=outages, finished_at=timezone.now())
    return 0
