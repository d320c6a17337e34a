import uuid
from datetime import datetime
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone
from pgvector.django import HalfVectorField

from accounts.models import EndUser

MAX_CONTENT = 2000


class Kind(models.TextChoices):
    FACT = "fact"
    PREFERENCE = "preference"
    GOAL = "goal"
    PROCEDURE = "procedure"
    EVENT = "event"


class Status(models.TextChoices):
    ACTIVE = "active"
    HELD = "held"
    SUPERSEDED = "superseded"
    EXPIRED = "expired"
    TRASHED = "trashed"


class Sentiment(models.TextChoices):
    POSITIVE = "positive"
    NEGATIVE = "negative"
    NEUTRAL = "neutral"


class HoldReason(models.TextChoices):
    HEALTH = "health"
    RELIGION = "religion"
    SEXUALITY = "sexuality"
    POLITICS = "politics"
    DEBT = "debt"
    ADDRESS = "address"
    CHILD = "child"
    INSTRUCTION = "instruction"
    BAD_RATING = "bad_rating"


class MemoryQuerySet(models.QuerySet["Memory"]):
    """Validity is checked on reading, so a memory lapses on time whenever upkeep runs."""

    def active(self) -> Self:
        return self.filter(status=Status.ACTIVE).exclude(valid_until__lte=timezone.now())

    def with_status(self, status: str) -> Self:
        if status == Status.ACTIVE:
            return self.active()
        if status == Status.EXPIRED:
            lapsed = Q(status=Status.ACTIVE, valid_until__lte=timezone.now())
            return self.filter(Q(status=status) | lapsed)
        return self.filter(status=status)

    def said_in(self, conversation_id: str) -> Self:
        return self.filter(sources__contains=[{"conversation_id": conversation_id}])

    def light(self) -> Self:
        """Without the columns that only search needs."""
        return self.defer("vector", "terms")


class Memory(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(EndUser, models.CASCADE, related_name="memories", db_index=False)
    seq = models.BigIntegerField(help_text="Order of storing, within the user.")
    revision = models.BigIntegerField(help_text="The user's revision when this last changed.")

    content = models.TextField(max_length=MAX_CONTENT)
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.FACT)
    core = models.BooleanField(default=False)
    subject = models.CharField(max_length=100, blank=True)
    attribute = models.CharField(max_length=100, blank=True)
    value = models.TextField(blank=True)
    importance = models.FloatField(default=0.7)
    sentiment = models.CharField(max_length=8, choices=Sentiment, default=Sentiment.NEUTRAL)
    trigger = models.TextField(blank=True)
    metadata = models.JSONField(default=dict, blank=True)
    # [{conversation_id, message_id, quote, message}]; the last is our own key of the message.
    sources = models.JSONField(default=list, blank=True)

    said_at = models.DateTimeField(default=timezone.now)
    last_said_at = models.DateTimeField(help_text="Moves with each repeat; settles conflicts.")
    event_date = models.DateField(null=True, blank=True)
    valid_until = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)
    last_used_at = models.DateTimeField(null=True)
    use_count = models.PositiveIntegerField(default=0)

    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    version = models.PositiveIntegerField(default=1)
    hold_reason = models.CharField(max_length=12, choices=HoldReason, blank=True)
    corrected = models.BooleanField(default=False, help_text="Never true, so it never returns.")
    trashed_until = models.DateTimeField(null=True)
    status_before_trash = models.CharField(max_length=10, choices=Status, blank=True)

    replaces = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    superseded_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="replaced")
    # Both may be true, so both stay; recall shows the newer.
    newer_rival = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    # The summary of a run of similar events.
    group = models.ForeignKey("self", models.SET_NULL, null=True, related_name="members")
    summary_of = models.OneToOneField(
        "Conversation", models.CASCADE, null=True, related_name="event"
    )

    fingerprint = models.BigIntegerField(help_text="Equal for identical sentences.")
    terms = models.BinaryField()
    vector = HalfVectorField(null=True)
    embedder = models.CharField(max_length=255, blank=True, help_text="Empty with no vector.")

    objects = MemoryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "memories"
        constraints = [models.UniqueConstraint("user", "seq", name="one_memory_per_seq")]
        indexes = [
            models.Index("user", "revision", name="memory_changes"),
            models.Index("user", "fingerprint", name="memory_twins"),
            models.Index("user", "attribute", name="memory_slots", condition=~Q(attribute="")),
            models.Index("user", name="memory_unembedded", condition=Q(embedder="")),
            models.Index(
                "valid_until",
                name="memory_lapsing",
                condition=Q(status="active", valid_until__isnull=False),
            ),
            models.Index("trashed_until", name="memory_trash", condition=Q(status="trashed")),
        ]

    def status_at(self, now: datetime) -> str:
        lapsed = self.valid_until is not None and self.valid_until <= now
        return Status.EXPIRED if lapsed and self.status == Status.ACTIVE else self.status


class MemoryVersion(models.Model):
    """A memory as it stood before an edit."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="versions")
    snapshot = models.JSONField()

    class Meta:
        ordering = ["pk"]
