import uuid

from django.db import models
from django.db.models import Q
from django.db.models.functions import Now
from django.utils import timezone

from accounts.models import Bot, EndUser


class JobStatus(models.TextChoices):
    PENDING = "pending"
    DONE = "done"
    FAILED = "failed"


class Job(models.Model):
    """The work that one call's messages need. This row is the truth; Celery only wakes workers."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(EndUser, models.CASCADE, related_name="jobs")
    status = models.CharField(max_length=8, choices=JobStatus, default=JobStatus.PENDING)
    # The database's clock, so that the order holds across web hosts.
    created_at = models.DateTimeField(db_default=Now(), db_index=True)
    finished_at = models.DateTimeField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    outages = models.PositiveSmallIntegerField(
        default=0, db_default=0, help_text="How often in a row it failed with the LLM out of reach."
    )
    error = models.TextField(blank=True, help_text="The cause; never user text.")
    changes = models.JSONField(default=list, help_text="[[action, memory id]]")
    refused = models.JSONField(default=list, help_text="Why proposals were dropped.")
    tokens = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index("user", "created_at", name="job_queue", condition=Q(status="pending")),
            models.Index("finished_at", name="job_failures", condition=Q(status="failed")),
        ]


class Turn(models.Model):
    """A user's place in the queue, there while they have pending jobs.

    A worker leases it by moving `due_at` ahead, so a dead worker's turn simply falls due again.
    """

    user = models.OneToOneField(EndUser, models.CASCADE, primary_key=True, related_name="turn")
    bot = models.ForeignKey(Bot, models.CASCADE, related_name="+", db_index=False)
    due_at = models.DateTimeField(default=timezone.now)
    lease = models.UUIDField(null=True)

    class Meta:
        indexes = [models.Index("bot", "due_at", name="turn_order")]
