"""Jobs that failed, and running them again."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from django.db.models import QuerySet

from accounts.audit import audit
from accounts.errors import Conflict
from accounts.models import EndUser
from memories.models import Job, JobStatus
from memories.writing.queue import replay_job


def failed_jobs(bot_ids: Sequence[int]) -> QuerySet[Job]:
    failed = Job.objects.filter(status=JobStatus.FAILED, user__bot__in=bot_ids)
    return failed.select_related("user__bot").order_by("-finished_at")


def replay_jobs(*, jobs: Iterable[Job], actor: str) -> int:
    """How many were queued again. One that was replayed or erased meanwhile is passed over."""
    count = 0
    for job in jobs:
        with suppress(Conflict, EndUser.DoesNotExist, Job.DoesNotExist):
            replay_job(job=job)
            audit("replay_job", actor=actor, user=job.user, ids=[job.pk])
            count += 1
    return count
