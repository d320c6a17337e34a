"""Jobs that failed only because the LLM was out of reach run again once it answers."""

import threading
from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import EndUser
from accounts.users import lock_user
from memories.models import Job, JobStatus
from memories.providers.llm import llm_enabled, llm_outage
from memories.providers.remote import Unavailable
from memories.writing.queue import REPLAYED, enqueue

# A message that itself makes the LLM time out looks like an outage, and must not run for ever.
MOST_RESUMPTIONS = 2

_sweeping = threading.Lock()  # a hanging LLM gets one thread, not one for each sweep


def resume_jobs_of(user_id: int) -> Unavailable | None:
    """Before a user's next job, so that it cannot overtake them. Returns an outage that lasts."""
    if not (llm_enabled() and _stranded().filter(user=user_id).exists()):
        return None
    if not (outage := llm_outage()):
        _resume(EndUser.objects.get(pk=user_id))
    return outage


def resume_all_jobs() -> None:
    """For users who have said nothing since."""
    if not (llm_enabled() and _stranded().exists() and _sweeping.acquire(blocking=False)):
        return
    try:
        if not llm_outage():
            for user in EndUser.objects.filter(pk__in=_stranded().values("user")):
                with suppress(EndUser.DoesNotExist):
                    _resume(user)
    finally:
        _sweeping.release()


def _stranded() -> QuerySet[Job]:
    return Job.objects.filter(status=JobStatus.FAILED, outages__range=(1, MOST_RESUMPTIONS))


@transaction.atomic
def _resume(user: EndUser) -> None:
    lock_user(user)
    if _stranded().filter(user=user).update(**REPLAYED):
        enqueue(user)
