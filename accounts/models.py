"""Who is who: bots, their keys, their end users, and what staff did."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone


class Bot(models.Model):
    """The tenant, with its policy."""

    name = models.CharField(max_length=100, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    moderators = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="bots", blank=True)

    prompt_template = models.TextField(blank=True)
    vocabulary = models.JSONField(default=dict, blank=True)
    hold_on_bad_rating = models.BooleanField(default=False)
    spot_check_rate = models.FloatField(
        default=0.01, validators=[MinValueValidator(0), MaxValueValidator(1)]
    )
    raw_text_hours = models.PositiveSmallIntegerField(
        default=72, validators=[MinValueValidator(1), MaxValueValidator(72)]
    )
    fade_after_days = models.PositiveSmallIntegerField(
        default=90, validators=[MinValueValidator(1)]
    )
    # Deletion is opt-in: empty means never.
    delete_events_after_days = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1)]
    )
    delete_faded_after_days = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1)]
    )

    def __str__(self) -> str:
        return self.name


class ApiKey(models.Model):
    bot = models.ForeignKey(Bot, models.CASCADE, related_name="keys")
    digest = models.CharField(max_length=64, unique=True)
    prefix = models.CharField(max_length=12, help_text="Enough to tell keys apart.")
    created_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True)


class EndUser(models.Model):
    """A person who talks to one bot. Everything remembered hangs from this row."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="users", db_index=False)
    external_id = models.CharField(max_length=255)
    paused = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    # Caches and work in flight compare these counters to learn that they are out of date.
    revision = models.BigIntegerField(default=0)
    erasures = models.BigIntegerField(default=0)
    changed_at = models.DateTimeField(null=True, db_index=True)
    last_seq = models.BigIntegerField(default=0)
    grouped_through = models.BigIntegerField(
        db_default=0, default=0, help_text="The revision up to which events were grouped."
    )
    # Users move to a new embedder one at a time, so each one's vectors stay comparable.
    embedder = models.CharField(max_length=255, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint("bot", "external_id", name="one_user_per_id")]


class PortalLink(models.Model):
    """A single-use way into the memory manager."""

    user = models.ForeignKey(EndUser, models.CASCADE, related_name="portal_links")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField(db_index=True)


class PortalSession(models.Model):
    """A browser that is signed in to the memory manager."""

    user = models.ForeignKey(EndUser, models.CASCADE, related_name="portal_sessions")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(db_index=True)


class AuditEntry(models.Model):
    """Ids and actions, never text. It outlives what it names, so it holds no foreign key to it."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    actor = models.CharField(max_length=150, db_index=True)
    action = models.CharField(max_length=40, db_index=True)
    bot = models.ForeignKey(Bot, models.SET_NULL, null=True, related_name="+")
    user_pk = models.BigIntegerField(null=True, db_index=True)
    object_ids = ArrayField(models.CharField(max_length=40), default=list)
