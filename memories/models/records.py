"""What is recorded about memories: recalls, flags, counts and thresholds."""

import uuid

from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import Bot, EndUser
from memories.models.memory import Memory


class Rating(models.TextChoices):
    GOOD = "good"
    BAD = "bad"


class RecallLog(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(EndUser, models.CASCADE, related_name="recalls", db_index=False)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    conversation_id = models.CharField(max_length=255, blank=True)
    query = models.TextField(blank=True)
    results = models.JSONField(default=list, help_text="[{id, score}]; core has no score.")
    found = models.PositiveSmallIntegerField(default=0, help_text="Memories beside core.")
    milliseconds = models.FloatField(default=0)
    rating = models.CharField(max_length=4, choices=Rating, blank=True)
    comment = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index("user", "created_at", name="recalls_by_user")]


class FlagReason(models.TextChoices):
    """Most urgent first."""

    INSTRUCTION = "instruction"
    REPORT = "report"
    WRONG = "wrong"
    SENSITIVE = "sensitive"
    BAD_RATING = "bad_rating"
    SPOT_CHECK = "spot_check"


class Flag(models.Model):
    """One reason for staff to look at a memory."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="flags")
    bot = models.ForeignKey(Bot, models.CASCADE, related_name="+", db_index=False)
    reason = models.CharField(max_length=12, choices=FlagReason)
    urgency = models.PositiveSmallIntegerField(help_text="0 is the most urgent.")
    recall = models.ForeignKey(RecallLog, models.SET_NULL, null=True, related_name="flags")
    comment = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index("urgency", "id", name="flag_queue", condition=Q(closed_at=None)),
        ]


class DailyCount(models.Model):
    """How often something happened to a bot on a day. It names no user."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="counts", db_index=False)
    day = models.DateField()
    name = models.CharField(max_length=40)
    count = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint("bot", "day", "name", name="one_count_a_day")]


class Calibration(models.Model):
    """Admission thresholds by kind, for one embedder."""

    embedder = models.CharField(max_length=255, unique=True)
    thresholds = models.JSONField()
    updated_at = models.DateTimeField(auto_now=True)


class Evaluation(models.Model):
    """A day's run of the shipped evaluation set."""

    day = models.DateField(unique=True)
    embedder = models.CharField(max_length=255)
    hit_rate = models.FloatField()
    false_recall_rate = models.FloatField()
    gate_accuracy = models.FloatField()
