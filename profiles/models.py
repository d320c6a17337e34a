import uuid

from django.db import models

from accounts.models import EndUser
from memories.models import Memory


class Tag(models.Model):
    """A few words that sum up some of a user's memories."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(EndUser, models.CASCADE, related_name="tags")
    label = models.CharField(max_length=80)
    position = models.PositiveSmallIntegerField(default=0)


class Support(models.Model):
    """One memory that a tag rests on, at the version that was read."""

    tag = models.ForeignKey(Tag, models.CASCADE, related_name="supports")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="+")
    version = models.PositiveIntegerField()
