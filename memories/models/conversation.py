from datetime import datetime, timedelta
from datetime import timezone as fixed_zone

from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import EndUser


class Role(models.TextChoices):
    USER = "user"
    ASSISTANT = "assistant"


class Conversation(models.Model):
    user = models.ForeignKey(EndUser, models.CASCADE, related_name="conversations", db_index=False)
    external_id = models.CharField(max_length=255)
    summary = models.TextField(blank=True, help_text="Of the messages that left the window.")
    summarised_through = models.BigIntegerField(default=0, help_text="A message's key.")
    active_at = models.DateTimeField(default=timezone.now)
    finished = models.BooleanField(default=False, help_text="Idle, and summarised as an event.")

    class Meta:
        constraints = [
            models.UniqueConstraint("user", "external_id", name="one_conversation_per_id")
        ]
        indexes = [models.Index("active_at", name="conversation_open", condition=Q(finished=False))]


class Message(models.Model):
    """Masked working material, dropped once it is processed, summarised and old."""

    user = models.ForeignKey(EndUser, models.CASCADE, related_name="messages")
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, null=True, related_name="messages"
    )
    job = models.ForeignKey("Job", models.SET_NULL, null=True, related_name="messages")
    external_id = models.CharField(max_length=255, blank=True)
    role = models.CharField(max_length=10, choices=Role)
    content = models.TextField()
    at = models.DateTimeField()
    utc_offset = models.DurationField(default=timedelta)
    remember = models.BooleanField(default=True)
    # For the memories that come of it.
    metadata = models.JSONField(default=dict)
    valid_until = models.DateTimeField(null=True)
    processed = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        ordering = ["pk"]

    @property
    def local_time(self) -> datetime:
        return self.at.astimezone(fixed_zone(self.utc_offset))

    def earlier(self) -> "models.QuerySet[Message]":
        """The messages before this one, in its conversation or likewise in none."""
        return Message.objects.filter(
            user=self.user_id, conversation=self.conversation_id, pk__lt=self.pk
        )


class SeenMessage(models.Model):
    """A digest of a message's ids, kept after its text is gone so that a resend is ignored."""

    user = models.ForeignKey(EndUser, models.CASCADE, related_name="seen_messages", db_index=False)
    digest = models.UUIDField()

    class Meta:
        constraints = [models.UniqueConstraint("user", "digest", name="one_sighting")]
