"""Staff's own records. None holds an end user's words: the queue itself is `memories.Flag`."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from accounts.models import Bot
from memories.models import Memory


class Claim(models.Model):
    """A moderator is looking at this item, so that others pass over it."""

    memory = models.OneToOneField(Memory, models.CASCADE, primary_key=True, related_name="claim")
    staff = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()


class PasswordLink(models.Model):
    """A single-use way to choose a password. With no `staff`, it makes the first admin."""

    staff = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class SignInAttempt(models.Model):
    """One that has not succeeded. Both are keyed digests: people type passwords as names."""

    name = models.CharField(max_length=64, db_index=True)
    address = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(default=timezone.now)


class Playground(models.Model):
    """An admin's test user lives in a keyless bot of its own, out of every real bot's reach."""

    staff = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    bot = models.OneToOneField(Bot, models.CASCADE, related_name="playground")
    imitates = models.ForeignKey(Bot, models.SET_NULL, null=True, related_name="+")


class RecallsCounted(models.Model):
    """One row: the moment up to which recall logs are in the daily counts."""

    through = models.DateTimeField()
